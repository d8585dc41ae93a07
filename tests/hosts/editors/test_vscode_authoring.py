"""Real VS Code with default settings, as a note is written and as the code that it speaks of changes."""

import re
from collections.abc import Iterator

import pytest
from playwright.sync_api import expect

from hosts.editors import project, vscode_cache
from hosts.editors.project import after_shell, becomes, eventually, tree
from hosts.editors.vscode import Host, Window
from hosts.editors.vscode_cache import CODE, DISKS, FILES, KEYED, SOURCE, TAPE, TITLE

pytestmark = [pytest.mark.xdist_group("vscode-authoring"), pytest.mark.usefixtures("from_the_commit")]

NOTICE = "1 note names code that your changes removed"


@pytest.fixture(scope="module")
def shared(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
    with host.window(vscode_cache.create(tmp_path_factory.mktemp("vscode").resolve() / "cache")) as window:
        window.trust()
        window.wait_for_server()
        yield window


def saved(code: Window, path: str, text: str) -> None:
    code.keyboard.press("Control+s")
    eventually((code.root / path).read_text, text)


def new_note(code: Window, words: str) -> str:
    """Wait for the note whose file name has these words to open, and return its path."""
    expect(code.tabs(".active.dirty")).to_contain_text(f"{words}.md")
    (path,) = (path for path in tree(code.root) if words in path)
    code.shows(path)
    return path


# True to the code


def test_an_unsaved_line_that_breaks_a_guard_is_an_error_until_it_is_allowed(code: Window) -> None:
    code.type_at_top(SOURCE, "import pickle\n")
    code.problems("Errors: 1")
    expect(code.lenses()).to_have_count(1)  # It would push the hover's line down.
    hover = code.hover(1, 9, "a cache must not run code")
    hover.get_by_text(re.compile(r"keyed\.md\(")).click()
    code.shows(KEYED)

    code.open(SOURCE)
    code.go_to(1, 9)
    code.action("Allow this line")
    code.answer("Why may this code go against the note?", "only our own files")
    expect(code.line("only our own files")).to_be_visible()
    code.problems("No Problems")
    assert (code.root / SOURCE).read_text() == CODE
    code.command("File: Revert File")


def test_an_objection_is_marked_and_starts_the_note_that_supersedes_the_decision(code: Window) -> None:
    code.open(SOURCE)
    code.go_to(5, 12)
    code.keyboard.press("Shift+End")
    code.keyboard.insert_text("path.stat().st_mtime_ns")
    expect(code.infos()).to_have_count(1)
    code.hover(5, 14, "It never calls `st_mtime_ns`")
    code.keyboard.press("Escape")
    code.keyboard.press("Control+s")

    code.command("Agent Notes: Review the Changes Against the Decisions")
    expect(code.choices()).to_have_text([re.compile(f"{TITLE}.*{SOURCE}:5.*never calls")])
    code.keyboard.press("Enter")
    code.action(f"Supersede “{TITLE}”")
    code.answer("Title of the new note", "Trust the clock")
    path = new_note(code, "trust-the-clock")
    assert f"`content_key` (`{SOURCE}`)" in (code.root / path).read_text()
    assert "Superseded by" in (code.root / KEYED).read_text()
    code.command("File: Revert File")


def test_a_renamed_function_raises_a_notice_that_leads_to_the_fix(code: Window) -> None:
    for path in (SOURCE, "lib/other.py"):
        (code.root / path).write_text(FILES[path].replace("content_key", "digest_of"))
    code.status(NOTICE).click()
    expect(code.choices()).to_have_text([re.compile(f"{TITLE}.*content_key")])
    code.keyboard.press("Escape")
    code.command("Agent Notes: Show Stale Mentions")
    code.choices().filter(has_text=TITLE).click()
    code.shows(KEYED)
    expect(code.infos()).to_have_count(1)
    expect(code.status(NOTICE)).to_be_visible()

    code.action("Write `digest_of`")
    expect(code.line("digest_of")).to_be_visible()
    saved(code, KEYED, FILES[KEYED].replace("content_key", "digest_of"))
    expect(code.status(NOTICE)).to_have_count(0)


def test_a_typo_gets_a_suggestion(code: Window) -> None:
    code.open(TAPE)
    code.go_to(11, 1)
    code.keyboard.insert_text("Call `content_kye` first. ")
    expect(code.infos()).to_have_count(1)
    code.action("Write `content_key`")
    expect(code.line("content_key")).to_be_visible()
    saved(code, TAPE, FILES[TAPE].replace("Write a tape", "Call `content_key` first. Write a tape"))


def test_a_guard_s_lens_follows_the_typing_and_a_broken_guard_is_marked(code: Window) -> None:
    code.open(KEYED)
    code.go_to(16, 18)
    code.keyboard.press("Control+Shift+ArrowRight")
    code.keyboard.insert_text("hashlib")
    code.lenses().filter(has_text=re.compile(r"Guard: .*\b1 (line|place|match)")).click()
    expect(code.choices()).to_have_text([re.compile(f"{SOURCE}:1.*import hashlib")])
    code.keyboard.press("Escape")
    code.go_to(16, 18)
    code.keyboard.insert_text("(")
    expect(code.errors().first).to_be_attached()
    code.command("File: Revert File")


@pytest.mark.parametrize(
    ("old", "name", "new"), [(SOURCE, "store.py", "src/store.py"), ("src", "core", "core/cache.py")]
)
def test_a_rename_of_code_rewrites_its_notes_in_the_same_undo(
    code: Window, old: str, name: str, new: str
) -> None:
    before = tree(code.root)
    code.rename(old, name, via=SOURCE)
    eventually(lambda: f"`{new}`" in (code.root / KEYED).read_text(), True)
    code.problems("No Problems")
    expect(code.tabs()).to_have_count(1)
    code.focus_explorer()
    code.keyboard.press("Control+z")
    becomes(code.root, before)


def test_a_code_span_shows_and_opens_the_declaration_that_the_note_is_about(code: Window) -> None:
    code.open(KEYED)
    code.hover(11, 5, "def content_key(path):")
    code.keyboard.press("Escape")
    code.keyboard.press("F12")
    code.shows(SOURCE)
    expect(code.position()).to_contain_text("Ln 4,")
    code.lenses().filter(has_text=TITLE).click()
    code.shows(KEYED)
    expect(code.position()).to_contain_text("Ln 11,")


# Writing


def test_names_paths_and_a_guard_complete_as_they_are_typed(code: Window) -> None:
    code.open(TAPE)
    code.keyboard.press("Control+End")
    code.keyboard.press("Enter")
    for typed, offered in (
        ("`content_k", "content_key"),
        ("` `src/ca", SOURCE),
        ("` [it](cache.p", "cache.py"),
    ):
        code.keyboard.type(typed, delay=150)
        expect(code.suggestions().and_(code.page.locator(".focused"))).to_contain_text(offered)
        code.keyboard.press("Enter")
        code.keyboard.press("End")
    code.keyboard.type("\n\n```g", delay=150)
    code.keyboard.press("Control+Space")
    code.suggestions().filter(has_text="guard: forbid-path").click()
    code.keyboard.insert_text("tapes/**")
    written = (
        f'`content_key` `{SOURCE}` [it](../../../../{SOURCE})\n\n```guard\nforbid-path = "tapes/**"\n```'
    )
    saved(code, TAPE, f"{FILES[TAPE]}\n{written}")


def test_a_note_started_from_the_code_has_a_stop_in_each_section(code: Window) -> None:
    code.open(SOURCE)
    code.go_to(5, 5)
    code.action("Start a note about this code")
    code.answer("Title of the new note", "Hash faster $1")
    code.pick("Class", "feature")
    code.pick("Lifecycle", "implemented")
    path = new_note(code, "hash-faster-1")
    answers = ["Slow.", "Use xxhash.", "Waiting does not help.", "One library more."]
    for answer in answers:
        code.keyboard.insert_text(answer)
        code.keyboard.press("Tab")
    answers[1] = f"`content_key` (`{SOURCE}`): {answers[1]}"
    headings = ["Problem", "Decision", "Alternatives considered", "Consequences"]
    sections = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in zip(headings, answers, strict=True))
    saved(code, path, f"# Agent Note: Hash faster $1\n\nStatus: implemented\n{sections}")


def test_quick_fixes_finish_their_job(code: Window) -> None:
    broken = FILES[TAPE].replace("## Problem", "### Problem").replace("a tape", "[a tape](gone.md)")
    project.write(code.root, {TAPE: broken.replace("## Consequences\n\n", "")})
    code.open(TAPE)
    for line, title in ((5, "Make it ## Problem"), (11, "Remove the link"), (17, "Add ## Consequences")):
        code.go_to(line, 8)
        code.action(title)
        expect(code.tabs(".dirty")).to_have_count(1)
        code.keyboard.press("Control+s")
        expect(code.tabs(".dirty")).to_have_count(0)
    becomes(code.root, {path: text.encode() for path, text in FILES.items()})


# No slips


def test_a_supersession_is_withdrawn_from_the_light_bulb(code: Window) -> None:
    before = tree(code.root)
    project.an(code.root, "supersede", TAPE, "--by", DISKS)
    code.open(TAPE)
    code.action_menu("Withdraw Supersession")
    bulb = code.page.locator(".action-widget .monaco-list-row.action .title").all_inner_texts()
    code.action("Withdraw Supersession")
    becomes(code.root, before)

    project.an(code.root, "supersede", TAPE, "--by", DISKS)
    code.search_notes("tape")
    code.keyboard.press("Enter")
    expect(code.rows()).to_have_text(["Back up to disks", "Back up to tape"])
    expect(code.view("Notes")).to_contain_text("superseded")
    expect(code.row_menu("Back up to tape")).to_have_text(bulb)
    code.keyboard.press("Escape")
    code.command("Agent Notes: Clear the Search")


def test_the_menu_of_a_row_that_has_gone_leaves_the_open_note_alone(code: Window) -> None:
    code.open(TAPE)
    code.search_notes("disks")
    code.keyboard.press("Enter")
    expect(code.rows()).to_have_text(["Back up to disks"])
    entry = code.row_menu("Back up to disks").get_by_text("Reclassify Note", exact=True)
    (code.root / DISKS).unlink()
    expect(code.rows()).to_have_count(0)
    entry.hover()
    code.keyboard.press("Enter")
    code.complains("choose the note again")
    code.command("Agent Notes: Clear the Search")


def test_a_command_that_must_be_refused_asks_nothing(code: Window) -> None:
    code.open(TAPE)
    code.command("Agent Notes: Reject Proposal")
    code.complains("implemented")
    expect(code.page.locator(".quick-input-widget")).to_be_hidden()


def test_archiving_asks_first_and_the_sealed_note_keeps_its_links_and_its_headings(code: Window) -> None:
    project.an(code.root, "supersede", TAPE, "--by", DISKS)
    before, expected = tree(code.root), after_shell(code.root, "archive", TAPE)
    code.open(TAPE)
    for key in ("Enter", "Escape"):
        code.command("Agent Notes: Archive Note")
        expect(code.dialog()).to_contain_text("cannot be brought back")
        expect(code.button("No")).to_be_focused()
        code.keyboard.press(key)
        expect(code.dialog()).to_have_count(0)
        code.wait_until_idle()
    assert tree(code.root) == before

    code.action("Archive Note")
    code.agree("cannot be brought back")
    becomes(code.root, expected)
    archived = TAPE.replace("implemented", "archived")
    code.shows(archived)
    expect(code.tabs()).to_have_count(1)

    lines = expected[archived].decode().split("\n")
    code.go_to(lines.index("## Decision") + 1, 5)
    code.keyboard.press("F2")
    code.complains("is sealed in the archive")
    expect(code.position()).to_contain_text("Col 5")
    code.keyboard.press("Home")  # The editor still has the keyboard, which a rename box would take.
    expect(code.position()).to_contain_text("Col 1")
    expect(code.page.locator(".rename-box input")).to_be_hidden()
    line = next(number for number, text in enumerate(lines) if "disks.md" in text)
    code.go_to(line + 1, lines[line].index("disks.md"))
    code.keyboard.press("F12")
    code.shows(DISKS)
    assert tree(code.root) == expected


def test_many_notes_of_one_class_are_not_folded(code: Window) -> None:
    (code.root / KEYED).unlink()
    project.write(code.root, {TAPE.replace("tape", f"tape-{number}"): FILES[TAPE] for number in range(20)})
    code.command("Agent Notes: Show the Decisions About This File")
    expect(code.rows().get_by_text("Back up to tape").nth(1)).to_be_visible()
    code.command("View: Show Explorer")
