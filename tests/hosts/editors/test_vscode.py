"""Real VS Code with the packaged extension and default settings, in one window, which is slow to open."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.editors import project
from hosts.editors.project import (
    CACHE,
    DECISION,
    GONE,
    GUIDE,
    LABELS,
    MAILING,
    POLLING,
    PROMOTED,
    RASTER,
    ROUTER,
    ROUTES,
    SCRATCH,
    SCRIPTING,
    SHARING,
    VECTOR,
    WALKING,
    after_shell,
    becomes,
    eventually,
    tree,
)
from hosts.editors.vscode import Host, Window
from hosts.editors.vscode_cases import TYPED, Case

pytestmark = pytest.mark.xdist_group("vscode")

PROMOTE = "Agent Notes: Promote to Implemented"


@pytest.fixture(scope="module")
def shared(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
    folder = tmp_path_factory.mktemp("vscode").resolve()
    project.write(folder / "maps", project.WITH_CODE)
    with host.window(project.create(folder / "maps")) as window:
        window.trust()
        window.wait_for_server()
        yield window


def test_symbols_definitions_and_references_are_each_offered_once(case: Case, code: Window) -> None:
    """This comes first, and its references do, since they need a window in which no page has closed.

    VS Code's own Markdown server fails to list references if a file closes while it does so. If a file is
    deleted just as it closes, which every test's tidying can cause, it fails from then on.
    """
    code.open(case.source)
    expect(code.lenses().first).to_be_visible()  # So the server is running.
    code.open(case.page)
    expect(code.page.locator(".breadcrumbs-control")).to_contain_text("# Page")  # And so is VS Code's own.
    title = code.page.locator(".peekview-title .meta")
    for line, column, command, summary in (
        (5, 5, "Peek References", "References (3)"),  # The heading and its two links.
        (7, 12, "Peek Definition", "Definitions (1)"),
        (3, 12, "Peek Definition", "Definitions (1)"),
    ):
        code.go_to(line, column)
        code.command(command)
        expect(title).to_contain_text(summary)
        code.keyboard.press("Escape")

    expect(code.listed("@")).to_have_text([re.compile("Page"), re.compile("How to use")])
    code.keyboard.press("Escape")
    expect(code.listed("#Draw vector")).to_have_count(1)


def test_a_broken_link_is_underlined_and_completion_writes_a_good_one(code: Window) -> None:
    code.open(SCRATCH)
    code.keyboard.press("Control+End")
    code.keyboard.insert_text("\n🎉 [旧](gone.md)")
    expect(code.errors()).to_have_count(1)
    code.keyboard.press("Alt+F8")  # F8 alone may go to another file, whose problem an earlier test left.
    expect(code.page.locator(".marker-widget")).to_contain_text("links/missing-file")
    code.keyboard.press("Escape")

    code.keyboard.press("Control+End")
    code.keyboard.press("Shift+Home")
    code.keyboard.insert_text("🎉 [瓦片]")
    code.keyboard.type("(vector", delay=50)
    first = code.page.locator(".suggest-widget .monaco-list-row.focused")
    expect(first).to_contain_text("Draw vector tiles 矢量瓦片")
    expect(first).to_contain_text("implemented · feature")
    code.keyboard.press("Enter")
    code.keyboard.press("Control+s")
    written = f"# Scratch\n\n草稿 🎉\n\n🎉 [瓦片](../{VECTOR})"
    eventually(lambda: (code.root / SCRATCH).read_bytes().decode(), written)
    expect(code.errors()).to_have_count(0)


def test_the_promote_action_writes_what_the_shell_does(code: Window) -> None:
    expected = after_shell(code.root, "promote", CACHE)
    code.open(CACHE)
    code.action("Promote to Implemented")
    becomes(code.root, expected)
    expect(code.page.locator(f".monaco-editor[data-uri$='/{PROMOTED}']")).to_be_visible()
    code.problems("No Problems")


def test_the_reject_action_asks_for_the_reason(code: Window) -> None:
    expected = after_shell(code.root, "reject", POLLING, "--reason", "太耗电 🔋")
    code.open(POLLING)
    code.action("Reject Proposal")
    code.answer("Why is this proposal rejected?", "")
    code.answer("This cannot be left empty", "太耗电 🔋")
    becomes(code.root, expected)


def test_reclassify_then_promote_from_the_palette(code: Window) -> None:
    moved = SCRIPTING.replace("feature", "process")
    expected = after_shell(code.root, "move", SCRIPTING, moved)
    code.open(SCRIPTING)
    code.command("Agent Notes: Reclassify Note")
    code.pick("Class", "process")
    becomes(code.root, expected)
    code.shows(moved)

    expected = after_shell(code.root, "promote", moved)
    code.command(PROMOTE)
    becomes(code.root, expected)
    code.shows(moved.replace("proposed", "implemented"))


def test_new_opens_the_note(code: Window) -> None:
    expected = after_shell(code.root, "new", "Offline search 离线搜索", "--class", "feature")
    (created,) = expected.keys() - tree(code.root).keys()
    code.command("Agent Notes: New Note")
    code.answer("Title of the new note", "Offline search 离线搜索")
    code.pick("Class", "feature")
    code.pick("Lifecycle", "proposed")
    becomes(code.root, expected)
    expect(code.tabs(".active.dirty")).to_contain_text(Path(created).name)
    code.keyboard.press("Control+s")
    expect(code.tabs(".dirty")).to_have_count(0)
    assert tree(code.root) == expected
    (code.root / created).unlink()  # Its prompts are warnings, which later tests would count.


def test_a_rename_in_the_explorer_repairs_and_saves_the_links(code: Window) -> None:
    expected = after_shell(code.root, "move", GUIDE, "docs/more/manual.md")
    code.rename(GUIDE, "more/manual.md")
    becomes(code.root, expected)


def test_a_note_renamed_in_the_explorer_takes_its_companions(code: Window) -> None:
    expected = after_shell(code.root, "move", LABELS, LABELS.replace("labels", "names"))
    code.rename(LABELS, Path(LABELS).name.replace("labels", "names"))
    becomes(code.root, expected)


def test_an_action_that_cannot_be_done_says_why(code: Window) -> None:
    taken = code.root / VECTOR.replace("feature", "testing")
    code.open(VECTOR)
    code.action("Reclassify Note")
    taken.parent.mkdir()
    taken.write_bytes((code.root / VECTOR).read_bytes())
    before = tree(code.root)
    code.pick("Class", "testing")
    code.complains("exists")
    assert tree(code.root) == before
    shutil.rmtree(taken.parent)


def test_a_restarted_server_shows_a_refusal(code: Window) -> None:
    before = tree(code.root)
    code.open(VECTOR)
    code.command("Agent Notes: Restart Server")
    code.command(PROMOTE)
    expect(code.complains("already")).to_contain_text("Agent Notes:")
    assert tree(code.root) == before


# Between the code and the notes


def test_the_view_opens_whole_on_a_busy_computer(code: Window) -> None:
    with code.busy():
        code.command("Agent Notes: Show the Decisions About This File")
        expect(code.rows()).to_contain_text(["Proposed", "Send each", "Implemented", "Contract the road"])


def test_the_view_follows_the_disk_and_shows_the_decisions_about_the_open_file(code: Window) -> None:
    code.open(ROUTER)
    code.command("Agent Notes: Show the Decisions About This File")
    expect(code.rows().first).to_have_text("Proposed")
    expect(code.view("Notes").locator(".label-description")).to_contain_text(["feature · 2026-02-20"])
    code.rows("Decisions About This File").get_by_text("Contract the road graph").click()
    expect(code.tabs(".active")).to_contain_text(Path(ROUTES).name)
    expect(code.rows("Decisions About This File")).to_have_text(["Walk the graph"])

    code.search_notes("zeppelin")
    expect(code.view("Notes")).to_contain_text("No note matches.")
    code.keyboard.press("Enter")
    added = code.root / VECTOR.replace("vector-tiles", "airships")
    title = "$(bug) <b>Zeppelin</b> [routes](command:x)"
    added.write_text(project.FILES[RASTER].replace("Draw raster tiles", f"`{title}`"))
    expect(code.rows()).to_have_text([title])
    added.unlink()
    expect(code.rows()).to_have_count(0)
    code.command("Agent Notes: Clear the Search")
    expect(code.rows().first).to_have_text("Proposed")


def test_many_notes_are_folded_by_class(code: Window) -> None:
    many = {RASTER.replace("raster", f"kind-{number}"): project.FILES[RASTER] for number in range(20)}
    project.write(code.root, many)
    code.command("Agent Notes: Show the Decisions About This File")
    expect(code.rows()).to_contain_text(["Implemented", "feature", "Rejected"])
    expect(code.rows().get_by_text("Draw raster tiles")).to_have_count(0)
    for path in many:
        (code.root / path).unlink()
    expect(code.rows().get_by_text("Draw raster tiles")).to_have_count(1)


def test_a_note_is_superseded_from_the_view(code: Window) -> None:
    old, new = (VECTOR.replace("vector-tiles", name) for name in ("ferry-lists", "ferry-feeds"))
    titles = {old: "List the ferries", new: "Fetch $(sync) ferries"}
    for path, title in titles.items():
        project.write(code.root, {path: project.FILES[RASTER].replace("Draw raster tiles", title)})
    expected = after_shell(code.root, "supersede", old, "--by", new)
    code.search_notes("ferries")
    code.keyboard.press("Enter")
    expect(code.rows()).to_have_count(2)
    expect(code.row_menu(titles[old])).to_have_text(
        [
            "Mark as Superseded",
            "Mark as Superseded in Part",
            "Reclassify Note",
            "Archive Note",
            "Delete Note",
            "Delete Note, Merged into Another",
        ]
    )
    code.keyboard.press("Escape")
    code.row_action(titles[old], "Mark as Superseded")
    code.pick("The note that replaces this one", titles[new], typed="ferry-feeds")
    becomes(code.root, expected)
    expect(code.rows()).to_have_text([titles[new], titles[old]])
    expect(code.view("Notes")).to_contain_text("superseded")
    expect(code.tabs(".active")).to_contain_text(Path(old).name)

    expected = after_shell(code.root, "delete", old, "--into", new, "--yes")
    code.row_action(titles[old], "Delete Note, Merged into Another")
    code.pick("The note that now holds", titles[new], typed="ferry-feeds")
    code.agree("cannot undo")
    becomes(code.root, expected)
    expect(code.rows()).to_have_text([titles[new]])
    code.command("View: Show Explorer")


def test_a_lens_opens_its_note_and_a_code_span_leads_back(code: Window) -> None:
    code.open(ROUTER)
    expect(code.lenses()).to_have_text([DECISION, "Decision: Draw vector tiles 矢量瓦片"])
    text = (code.root / ROUTES).read_bytes()
    (code.root / ROUTES).write_bytes(text.replace(b"Contract the", b"Shrink the"))
    expect(code.lenses().first).to_have_text("Decision: Shrink the road graph")
    (code.root / ROUTES).write_bytes(text)
    code.lenses().filter(has_text=DECISION).click()
    code.shows(ROUTES)
    code.go_to(9, 5)
    code.keyboard.press("F12")
    code.shows(ROUTER)
    expect(code.position()).to_contain_text("Ln 6,")

    for path, title, target in (
        (WALKING, "Superseded by: Contract the road graph", ROUTES),
        (SHARING, "Rejected on a close topic: Send each", MAILING),
    ):
        code.open(path)
        code.lenses().filter(has_text=title).click()
        code.shows(target)


def test_a_citation_is_followed_and_checked_as_it_is_typed(code: Window) -> None:
    code.type_at_top(ROUTER, f"# {GONE}\n# {WALKING}\n")
    expect(code.hints()).to_have_count(2)
    expect(code.page.locator(".view-overlays [class*=TextEditorDecorationType]")).to_have_count(2)
    hover = code.hover(2, 20, "Walk the graph")
    expect(hover).to_contain_text("this note is superseded by")
    code.keyboard.press("Escape")
    code.keyboard.press("F12")
    code.shows(WALKING)

    code.open(ROUTER)
    expect(code.listed(">Rename Symbol").filter(has_text="Rename Symbol")).to_have_count(0)
    expect(code.listed("@")).to_have_text([re.compile("does not provide symbol information")])
    code.keyboard.press("Escape")
    code.command("File: Revert File")
    expect(code.hints()).to_have_count(0)


def test_the_setting_is_switched_while_a_source_file_has_typing(code: Window) -> None:
    code.type_at_top(ROUTER, f"# {GONE}\n")
    expect(code.hints()).to_have_count(1)
    expect(code.lenses().first).to_have_text(DECISION)
    project.write(code.root, {".vscode/settings.json": '{"an.sourceFiles": false}'})
    try:
        expect(code.lenses()).to_have_count(0)
        code.open(WALKING)
        expect(code.lenses()).to_contain_text(["Superseded by"])  # So the new server is running.
        code.open(ROUTER)
        code.keyboard.insert_text(f"# {GONE}\n")
        expect(code.hints()).to_have_count(0)
        expect(code.lenses()).to_have_count(0)
    finally:
        shutil.rmtree(code.root / ".vscode")
    expect(code.hints()).to_have_count(2)
    expect(code.lenses().first).to_have_text(DECISION)
    code.command("File: Revert File")


# Unsaved typing


def test_typing_in_other_files_gets_the_edit_and_is_saved_only_on_request(case: Case, code: Window) -> None:
    before, expected = tree(code.root), after_shell(code.root, "promote", case.note)
    code.type_at_top(case.source, TYPED)
    code.type_at_top(case.skill, TYPED)
    code.open(case.note)
    code.action("Promote to Implemented")
    expect(code.complains("unsaved changes")).to_contain_text(case.source)
    assert tree(code.root) == expected | {it: before[it] for it in (case.source, case.skill)}

    code.button("Save").click()
    becomes(code.root, expected | {it: TYPED.encode() + expected[it] for it in (case.source, case.skill)})


def test_typing_in_a_source_file_survives_a_rename_in_the_explorer(case: Case, code: Window) -> None:
    before, expected = tree(code.root), after_shell(code.root, "move", case.note, case.renamed)
    code.type_at_top(case.source, TYPED)
    code.rename(case.note, Path(case.renamed).name)
    code.complains(f"{case.source} has unsaved changes")
    assert tree(code.root) == expected | {case.source: before[case.source]}

    code.button("Save").click()
    becomes(code.root, expected | {case.source: TYPED.encode() + expected[case.source]})


def test_a_heading_rename_saves_no_typing(case: Case, code: Window) -> None:
    before, expected = tree(code.root), case.with_heading("Usage")
    code.type_at_top(case.skill, TYPED)
    code.open(case.page)
    code.go_to(5, 5)
    code.rename_heading("Usage")
    code.complains(f"{case.skill} has unsaved changes")
    assert tree(code.root) == expected | {case.skill: before[case.skill]}

    code.button("Save").click()
    becomes(code.root, expected | {case.skill: TYPED.encode() + expected[case.skill]})


# Undo


def settles(code: Window, expected: dict[str, bytes]) -> None:
    becomes(code.root, expected)
    expect(code.tabs(".dirty")).to_have_count(0)
    code.problems("No Problems")


def test_a_promotion_and_its_undo_open_no_other_tab(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    # A note that an extension has opened stays loaded after it has moved.
    code.open(case.source)
    code.lenses().filter(has_text="Cache map tiles").first.click()
    code.shows(case.note)
    code.command("View: Close Other Editors in Group")
    for _ in range(2):
        code.command(PROMOTE)
        settles(code, after)
        code.shows(case.promoted)
        expect(code.tabs()).to_have_count(1)
        code.keyboard.press("Control+z")
        settles(code, before)
        code.shows(case.note)
        expect(code.tabs()).to_have_count(1)


def test_a_burst_of_undo_and_redo_leaves_every_file_written(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    code.keep_open(case.source, case.page, case.note)
    code.command(PROMOTE)
    eventually(lambda: tree(code.root), after)
    code.shows(case.promoted)
    for key in ("Control+z", "Control+y") * 4:
        code.keyboard.press(key)
    settles(code, before)
    code.shows(case.note)
    code.open(case.source)
    expect(code.line(case.note)).to_be_visible()


def test_an_undo_leaves_alone_the_file_that_the_user_has_gone_on_to(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    code.keep_open(case.page, case.source, case.note)
    code.command(PROMOTE)
    settles(code, after)
    code.shows(case.promoted)
    for path in (case.page, case.source):
        code.open(path)
        expect(code.line("implemented")).to_be_visible()
    code.type_at_top(case.source, "Q")
    code.keyboard.press("Control+z")  # VS Code sends a command's first use only after an answer.
    expect(code.tabs(".dirty")).to_have_count(0)
    code.type_at_top(case.source, "Q")
    code.keyboard.press("Backspace")
    code.keyboard.press("Control+s")
    settles(code, after)

    with code.answered_late("Control+z"):
        code.keyboard.press("Alt+1")
        code.shows(case.page)
    code.keyboard.press("Control+z")  # The promotion is still the last that happened here.
    settles(code, before)


def test_undo_from_a_linking_file_takes_back_later_typing_first(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "reject", case.note, "--reason", "slow")
    code.open(case.note)
    code.command("Agent Notes: Reject Proposal")
    code.answer("Why is this proposal rejected?", "slow")
    settles(code, after)
    code.type_at_top(case.source, "Q")
    code.keyboard.press("ArrowLeft")
    code.keyboard.press("Delete")
    code.keyboard.press("Control+z")
    expect(code.line("Qimport os")).to_be_visible()
    code.keyboard.press("Control+z")
    settles(code, after)
    code.keyboard.press("Control+z")
    settles(code, before)


def test_typing_is_undone_after_a_change_was_undone_and_made_again(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    code.open(case.note)
    for is_last in (False, True):
        code.command(PROMOTE)
        settles(code, after)
        code.shows(case.promoted)
        if is_last:
            code.type_at_top(case.promoted, "hello")
            code.keyboard.press("Control+z")
            expect(code.line("hello")).to_have_count(0)
            settles(code, after)
        code.keyboard.press("Control+z")
        settles(code, before)
        code.shows(case.note)


def test_undo_of_a_reclassification(case: Case, code: Window) -> None:
    moved = case.note.replace("feature", "bug-fix")
    before, after = tree(code.root), after_shell(code.root, "move", case.note, moved)
    code.open(case.note)
    code.command("Agent Notes: Reclassify Note")
    code.pick("Class", "bug-fix")
    settles(code, after)
    code.shows(moved)
    code.keyboard.press("Control+z")
    settles(code, before)
    code.shows(case.note)


def test_undo_of_a_heading_rename_goes_on_to_earlier_typing(case: Case, code: Window) -> None:
    original = tree(code.root)
    code.type_at_top(case.page, "未保存")
    code.keyboard.press("Control+s")
    settles(code, original | {case.page: "未保存".encode() + original[case.page]})
    before, after = tree(code.root), case.with_heading("Usage")
    code.go_to(5, 5)
    code.rename_heading("Usage")
    settles(code, after)
    code.keyboard.press("Control+z")
    settles(code, before)
    code.keyboard.press("Control+z")
    expect(code.line("未保存")).to_have_count(0)
    code.keyboard.press("Control+s")
    settles(code, original)


def test_undo_and_redo_in_the_explorer(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "move", case.note, case.renamed)
    code.rename(case.note, Path(case.renamed).name)
    settles(code, after)
    code.focus_explorer()
    for key, expected in (("Control+z", before), ("Control+y", after)):
        code.keyboard.press(key)
        settles(code, expected)


def test_undo_in_the_explorer_of_a_file_whose_own_links_changed(case: Case, code: Window) -> None:
    name = f"deeper/{Path(case.page).name}"
    before, after = tree(code.root), after_shell(code.root, "move", case.page, f"docs/{name}")
    code.rename(case.page, name)
    settles(code, after)
    code.focus_explorer()
    code.keyboard.press("Control+z")
    settles(code, before)


def test_undo_of_a_note_that_moved_with_unsaved_typing(case: Case, code: Window) -> None:
    before = tree(code.root)
    code.open(case.note)
    code.keyboard.press("Control+End")
    code.keyboard.insert_text("\nTyped.\n")
    code.command(PROMOTE)
    code.complains(f"{case.promoted} has unsaved changes")
    code.shows(case.promoted)
    code.keyboard.press("Control+z")
    eventually(lambda: tree(code.root), before)
    code.shows(case.note)
    code.command("File: Save All Files")
    eventually(lambda: tree(code.root), before | {case.note: before[case.note] + b"\nTyped.\n"})


def test_undo_saves_no_typing(case: Case, code: Window) -> None:
    before = tree(code.root)
    code.type_at_top(case.source, TYPED)
    code.open(case.note)
    code.command(PROMOTE)
    code.complains(f"{case.source} has unsaved changes")
    code.open(case.promoted)
    code.keyboard.press("Control+z")
    becomes(code.root, before)
    code.shows(case.note)
    expect(code.tabs(".dirty")).to_have_count(1)

    code.command("File: Save All Files")
    becomes(code.root, before | {case.source: TYPED.encode() + before[case.source]})


def test_undo_asks_before_it_leaves_a_file_behind(case: Case, code: Window) -> None:
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    code.open(case.note)
    code.command(PROMOTE)
    settles(code, after)
    code.type_at_top(case.source, TYPED)
    code.open(case.promoted)
    code.keyboard.press("Control+z")
    code.complains(f"{case.source} changed since, so nothing was undone")
    assert tree(code.root) == after

    code.button("Undo in the Other Files").click()
    code.complains(f"{case.source} changed in the meantime")
    assert tree(code.root) == before | {case.source: after[case.source]}
    code.open(case.source)
    code.command("File: Revert File")


def test_safe_fixes_to_a_hidden_file_are_saved_and_can_be_undone(case: Case, code: Window) -> None:
    skill = code.root / case.skill
    skill.write_text(skill.read_text().replace("/proposed/", "/rejected/"))
    before, after = tree(code.root), after_shell(code.root, "fix")
    assert [path for path in after if after[path] != before[path]] == [case.skill]
    code.open(case.page)
    code.command("Agent Notes: Apply All Safe Fixes in the Project")
    settles(code, after)
    expect(code.tabs()).to_have_count(1)
    code.command("Agent Notes: Undo the Last Change")
    eventually(lambda: tree(code.root), before)


# Beside VS Code's own Markdown features


def test_a_skill_is_checked_as_it_is_typed(case: Case, code: Window) -> None:
    code.open(case.skill)
    expect(code.page.locator("#status\\.editor\\.mode")).to_have_text("Skill")
    code.keyboard.press("Control+End")
    code.keyboard.insert_text("\n[gone](gone.md)")
    expect(code.errors()).to_have_count(1)
    code.keyboard.press("Alt+F8")  # F8 alone may go to another file, whose problem an earlier test left.
    expect(code.page.locator(".marker-widget")).to_contain_text("links/missing-file")
    code.command("File: Revert File")
    expect(code.errors()).to_have_count(0)


def test_completion_goes_on_after_a_space_and_has_each_heading_once(case: Case, code: Window) -> None:
    code.type_at_top(case.page, "\n")
    code.keyboard.press("ArrowUp")
    code.keyboard.type("[a](draw vec", delay=100)
    expect(code.suggestions()).to_have_text([re.compile("Draw vector tiles")])
    code.keyboard.press("Enter")
    code.keyboard.type("#conseq", delay=100)
    expect(code.suggestions()).to_have_text([re.compile("consequences")])
    for _ in "conseq":
        code.keyboard.press("Backspace")
    code.keyboard.type("cons alt", delay=100)
    expect(code.suggestions()).to_have_text([re.compile("alternatives-considered")])
    code.keyboard.press("Escape")
    code.command("File: Revert File")


def test_an_action_still_runs_if_the_problems_change_under_its_menu(case: Case, code: Window) -> None:
    expected = after_shell(code.root, "promote", case.note)
    code.open(case.note)
    row = code.action_menu("Promote to Implemented")
    (code.root / case.page).rename(code.root.parent / "away.md")
    expect(code.errors().first).to_be_attached()
    (code.root.parent / "away.md").rename(code.root / case.page)
    code.problems("No Problems")
    row.hover(force=True)
    row.click()
    eventually(lambda: tree(code.root), expected)


def test_a_title_in_a_message_is_no_link(code: Window) -> None:
    path, title = POLLING.replace("poll-for-traffic", "run"), "[Run](command:agentNotes.restart)"
    project.write(code.root, {path: project.FILES[POLLING].replace("Poll for traffic", f"`{title}`")})
    code.open(path)
    code.command(PROMOTE)
    code.shows(path.replace("proposed", "implemented"))
    expect(code.advice()).to_have_attribute("aria-label", re.compile(r"\[Run\]"))
    code.advice().click()
    expect(code.dialog()).to_contain_text("(command:agentNotes.restart)")
    expect(code.dialog().locator(".dialog-message-container a")).to_have_count(0)
    code.button("Dismiss").click()
    expect(code.advice()).to_have_count(0)
    (code.root / path.replace("proposed", "implemented")).unlink()


def test_what_is_left_for_review_is_shown_until_the_change_is_undone(case: Case, code: Window) -> None:
    script = code.root / case.source.replace(".py", ".sh")
    script.write_text(f"git show v1:{case.note}\n")
    before, after = tree(code.root), after_shell(code.root, "promote", case.note)
    code.open(case.note)
    code.command(PROMOTE)
    eventually(lambda: tree(code.root), after)
    expect(code.advice()).to_have_text("3 places to review")
    code.advice().click()
    expect(code.dialog()).to_contain_text("was written as a plan")
    lines = code.dialog().locator(".dialog-message-detail").inner_text().splitlines()
    headings = [line for line in lines if line and not line.startswith("Line ")]
    assert headings == [Path(case.note).name, Path(case.note).with_suffix(".zh.md").name, script.name]

    code.button("Go to a Place").click()
    code.pick("Open a place", f"src/{script.name}:1")
    code.shows(f"src/{script.name}")
    expect(code.advice()).to_be_visible()
    code.open(case.promoted)
    code.keyboard.press("Control+z")
    eventually(lambda: tree(code.root), before)
    code.shows(case.note)
    expect(code.advice()).to_have_count(0)
    expect(code.page.locator(".notification-toast")).to_have_count(0)
