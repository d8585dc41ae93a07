"""Real VS Code in a project that has no notes yet, on a computer that has another program called `an`."""

import re
import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import expect

import agent_notes
from drivers import records
from hosts.editors import project, vscode_cache
from hosts.editors.project import after_shell, becomes, eventually
from hosts.editors.vscode import Host, Window
from hosts.editors.vscode_cache import CODE, FILES, KEYED, SOURCE, TITLE

pytestmark = [pytest.mark.xdist_group("vscode-faults"), pytest.mark.usefixtures("from_the_commit")]

WITHOUT_NOTES = {SOURCE: CODE, "README.md": "# Cache\n\nSee [the plan](plan.md).\n", "docs/logo.txt": "C\n"}


@pytest.fixture(scope="module")
def shared(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
    folder = tmp_path_factory.mktemp("vscode").resolve()
    (folder / "an").write_text("#!/bin/sh\necho pls\necho slp\n")  # As Debian's, which finds anagrams.
    (folder / "an").chmod(0o755)
    root = vscode_cache.create(folder / "cache", WITHOUT_NOTES | {".gitignore": ".venv\n"})
    (root / ".venv/bin").mkdir(parents=True)
    (root / ".venv/bin/an").symlink_to(str(shutil.which("an")))
    with host.window(root, program=str(folder / "an")) as window:
        window.trust()
        yield window


def test_an_open_source_file_is_marked_once_a_first_note_appears(code: Window) -> None:
    code.type_at_top(SOURCE, "import pickle\n")
    project.write(code.root, {KEYED: FILES[KEYED]})
    expect(code.errors()).to_have_count(1)
    expect(code.lenses()).to_have_text([f"Decision: {TITLE}"])
    code.command("File: Revert File")


def test_decision_records_alone_give_a_lens_a_guard_and_rows(code: Window) -> None:
    project.write(code.root, {**records.RECORDS, records.CODE: records.SEARCH})
    code.type_at_top(records.CODE, "import elastic\n")
    expect(code.errors()).to_have_count(1)
    expect(code.lenses()).to_have_text(["Decision: ADR-0002: Search with Lunr"])
    code.command("File: Revert File")
    code.command("Agent Notes: Show the Decisions About This File")
    expect(code.rows()).to_contain_text(["Of Unknown Standing", "ADR-0004: Index zeppelins"])


def test_the_other_program_gets_one_message_if_there_is_no_better(code: Window) -> None:
    own = code.root / ".venv/bin"
    own.rename(own.with_name("away"))
    try:
        code.command("Agent Notes: Restart Server")
        expect(code.dialog()).to_contain_text("It may be another program of that name")
        expect(code.button("Install")).to_be_visible()
        expect(code.status("Set up Agent Notes")).to_be_visible()
    finally:
        own.with_name("away").rename(own)
    code.button("Try Again").click()
    expect(code.status("Set up Agent Notes")).to_have_count(0)
    expect(code.page.locator(".notification-toast")).to_have_count(0)


def test_the_walkthrough_ticks_only_what_was_done(code: Window) -> None:
    expected = {*after_shell(code.root, "init"), ".agents/an-baseline.json"}  # That excuses the README.
    code.command("Welcome: Open Walkthrough...")
    code.choices().filter(has_text="Get Started with Agent Notes").click()
    steps = code.page.locator(".getting-started-step")
    done = steps.filter(has=code.page.locator(".codicon.complete")).locator(".step-title")
    steps.get_by_role("button", name="Start", exact=True).click()
    expect(done).to_have_text(["Start Agent Notes"])

    code.command("Agent Notes: New Note")
    code.asks("Title of the new note")
    code.keyboard.press("Escape")
    steps.filter(has_text="Set up the project").click()
    steps.get_by_role("button", name="Set Up", exact=True).click()
    eventually(lambda: set(project.tree(code.root)), expected)
    expect(done).to_have_text(["Start Agent Notes", "Set up the project"])


def test_a_note_from_elsewhere_turns_the_readme_red_until_the_project_is_adopted(code: Window) -> None:
    project.write(code.root, {KEYED: FILES[KEYED]})
    expected = after_shell(code.root, "adopt")
    code.open("README.md")
    code.problems("Errors: 1")
    code.go_to(3, 18)
    code.action("Adopt the Existing Notes and Docs")
    becomes(code.root, expected)
    code.problems("No Problems")


def test_a_first_note_from_the_empty_view_finds_no_fault_in_older_docs(code: Window) -> None:
    code.command("Agent Notes: Show the Decisions About This File")
    expect(code.view("Notes").locator(".monaco-link")).to_have_text(["set it up", "adopt"])
    code.view("Notes").locator(".welcome-view").get_by_role("button", name="New Note").click()
    code.answer("Title of the new note", "Begin")
    code.pick("Class", "feature")
    code.pick("Lifecycle", "proposed")
    expect(code.tabs(".active.dirty")).to_contain_text("begin.md")
    expect(code.rows()).to_contain_text(["Begin"])
    code.problems(re.compile("^Warnings"))
    assert agent_notes.verify(code.root).ok
    code.command("File: Revert File")
