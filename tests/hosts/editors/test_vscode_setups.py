"""Real VS Code as some users have it: several roots, tidying on save, and Restricted Mode."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.editors import project
from hosts.editors.project import GUIDE, after_shell, becomes, tree
from hosts.editors.vscode import Host, Window
from hosts.editors.vscode_cases import Case

pytestmark = pytest.mark.xdist_group("vscode-setups")

PROMOTE = "Agent Notes: Promote to Implemented"
TIDYING = {
    "editor.formatOnSave": True,
    "files.insertFinalNewline": True,
    "files.trimFinalNewlines": True,
    "files.trimTrailingWhitespace": True,
}


class TestTwoRootsThatTidyOnSave:
    @pytest.fixture(scope="class")
    @staticmethod
    def shared(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
        folder = tmp_path_factory.mktemp("vscode").resolve()
        roots = [project.create(folder / name) for name in ("first", "second")]
        workspace = folder / "both.code-workspace"
        folders = ("first", "second", "first/docs")
        workspace.write_text(json.dumps({"folders": [{"path": path} for path in folders]}))
        settings = TIDYING | {"files.readonlyInclude": {"src/locked/**": True}}
        with host.window(roots[1], settings, workspace=workspace) as window:
            window.trust()
            window.wait_for_server(of_several_roots=True)
            yield window

    def test_each_root_is_checked_and_changed_by_itself(self, code: Window) -> None:
        first, case = code.root.with_name("first"), Case(code.root)
        (first / "docs/broken.md").write_text(f"[In the other root](../{case.note})\n")
        before, expected = tree(first), after_shell(code.root, "promote", case.note)
        code.problems("Errors: 1")
        code.open(case.note)
        code.command(PROMOTE)
        becomes(code.root, expected)
        assert tree(first) == before
        (first / "docs/broken.md").unlink()
        code.problems("No Problems")

    def test_each_root_is_listed_once_and_a_new_note_goes_to_the_active_one(self, code: Window) -> None:
        first, case = code.root.with_name("first"), Case(code.root)
        before = tree(first)
        code.command("Agent Notes: Show the Decisions About This File")
        expect(code.rows()).to_contain_text(["first", "Proposed", "second", "Proposed"])
        expect(code.rows().get_by_text("Poll for traffic")).to_have_count(0)
        code.search_notes("traffic")
        code.keyboard.press("Enter")
        expect(code.rows()).to_have_text(["first", "Poll for traffic", "second", "Poll for traffic"])
        code.rows().nth(1).click()
        expect(code.tabs(".active")).to_contain_text(Path(project.POLLING).name)
        code.open(case.page)
        plus = code.view("Notes").locator(".pane-header").get_by_role("button", name="New Note")
        for title in ("Active", "Chosen"):
            code.view("Notes").hover()
            plus.click()
            if title == "Chosen":
                expect(code.choices().locator(".label-name")).to_have_text(["first", "second"])
                code.pick("Which project?", "second")
            code.answer("Title of the new note", title)
            code.pick("Class", "feature")
            code.pick("Lifecycle", "proposed")
            expect(code.tabs(".active.dirty")).to_contain_text(f"{title.lower()}.md")
            code.command("File: Revert File")
            code.finish()
            (created,) = code.root.rglob(f"*-{title.lower()}.md")
            created.unlink()
        assert tree(first) == before
        code.command("View: Show Explorer")

    def test_crlf_files_are_saved_untidied_through_undo(self, code: Window) -> None:
        case = Case(code.root, newline="\r\n")
        # JSON has a formatter built in, which Markdown has not.
        (code.root / "src/index.json").write_bytes(f'{{"note":\r\n"{case.note}"}}'.encode())
        before, after = tree(code.root), after_shell(code.root, "promote", case.note)
        assert before["src/index.json"] != after["src/index.json"]
        code.open("src/index.json")
        code.open(case.note)
        code.command(PROMOTE)
        becomes(code.root, after)
        code.shows(case.promoted)
        code.keyboard.press("Control+z")
        becomes(code.root, before)
        code.shows(case.note)
        expect(code.tabs(".dirty")).to_have_count(0)

    def test_a_heading_rename_is_saved_untidied(self, code: Window) -> None:
        case = Case(code.root, newline="\r\n")
        expected = case.with_heading("Usage")
        code.open(case.page)
        code.go_to(5, 5)
        code.rename_heading("Usage")
        becomes(code.root, expected)
        expect(code.page.locator("#status\\.editor\\.mode")).to_have_text("Markdown")

    def test_a_file_that_is_read_only_in_the_editor_stops_the_change(self, code: Window) -> None:
        case = Case(code.root)
        (code.root / "src/locked").mkdir()
        shutil.copy(code.root / case.source, code.root / "src/locked/copy.py")
        before = tree(code.root)
        code.open(case.note)
        code.command(PROMOTE)
        code.complains("src/locked/copy.py is read-only")
        assert tree(code.root) == before


def test_restricted_mode_promotes_with_the_user_s_own_program(host: Host, tmp_path: Path) -> None:
    root = project.create(tmp_path.resolve() / "maps")
    expected = after_shell(root, "promote", project.CACHE)
    with host.window(root) as code:
        code.distrust()
        code.open(project.CACHE)
        code.action("Promote to Implemented")
        becomes(root, expected)
        expect(code.page.locator("#status\\.workspaceTrust")).to_contain_text("Restricted Mode")
        code.finish()


def test_the_workspace_s_own_program_runs_only_once_it_is_trusted(host: Host, tmp_path: Path) -> None:
    root, ran = project.create(tmp_path.resolve() / "maps"), tmp_path / "ran"
    (root / GUIDE).unlink()
    own = root / ".venv/bin/an"
    own.parent.mkdir(parents=True)
    own.write_text(f"#!/bin/sh\n: > '{ran}'\nexec '{shutil.which('an')}' \"$@\"\n")
    own.chmod(0o755)
    (root / ".vscode").mkdir()
    (root / ".vscode/settings.json").write_text('{"an.command": [".venv/bin/an"]}')

    with host.window(root, program=None) as code:
        code.distrust()
        code.status("Set up Agent Notes").click()
        expect(code.dialog()).to_contain_text("only once you trust the workspace")
        code.keyboard.press("Escape")
        assert not ran.exists()
        code.command("Workspaces: Manage Workspace Trust")
        code.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust").first.click()
        code.problems("Errors: 1")
        assert ran.exists()
        expect(code.status("Set up Agent Notes")).to_have_count(0)
        code.finish()


def test_restricted_mode_passes_over_the_workspace_s_programs_on_the_path(host: Host, tmp_path: Path) -> None:
    root, ran = project.create(tmp_path.resolve() / "maps"), tmp_path / "ran"
    (root / GUIDE).unlink()
    (root / ".venv/bin").mkdir(parents=True)
    for name in ("an", "git"):
        own = root / ".venv/bin" / name
        own.write_text(f"#!/bin/sh\n: > '{ran}'\nexec '{shutil.which(name)}' \"$@\"\n")
        own.chmod(0o755)
    host.activated.symlink_to(root / ".venv/bin")
    try:
        with host.window(root) as code:
            code.distrust()
            code.problems("Errors: 1")
            assert not ran.exists()
            code.finish()
    finally:
        host.activated.unlink()
