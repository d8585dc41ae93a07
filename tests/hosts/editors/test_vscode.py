"""Real VS Code with the packaged extension."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.editors import project, vscode
from hosts.editors.project import (
    CACHE,
    GUIDE,
    LABELS,
    POLLING,
    PROMOTED,
    RASTER,
    SCRATCH,
    SCRIPTING,
    VECTOR,
    after_shell,
    becomes,
    eventually,
)
from hosts.editors.vscode import Window


class TestTrusted:
    """A window is slow to open, so these share one. Each changes a note of its own."""

    @pytest.fixture(scope="class")
    @staticmethod
    def shared(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
        folder = tmp_path_factory.mktemp("vscode").resolve()
        settings = {"security.workspace.trust.enabled": False}
        with vscode.window(project.create(folder / "maps"), folder / "home", settings) as window:
            yield window

    @pytest.fixture
    def code(self, shared: Window, tmp_path: Path) -> Iterator[Window]:
        yield shared
        shared.page.screenshot(path=tmp_path / "window.png")  # For whoever has to explain a failure.
        shared.keyboard.press("Escape")
        expect(shared.tabs(".dirty")).to_have_count(0)

    def test_a_broken_link_is_underlined_and_completion_writes_a_good_one(self, code: Window) -> None:
        code.open(SCRATCH)
        code.keyboard.press("Control+End")
        code.keyboard.insert_text("\n🎉 [旧](gone.md)")
        expect(code.errors()).to_have_count(1)
        code.keyboard.press("F8")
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

    def test_the_promote_action_writes_what_the_shell_does(self, code: Window) -> None:
        expected = after_shell(code.root, "promote", CACHE)
        code.open(CACHE)
        code.action("Promote to implemented")
        becomes(code.root, expected)
        expect(code.page.locator(f".monaco-editor[data-uri$='/{PROMOTED}']")).to_be_visible()
        expect(code.page.locator("#status\\.problems a")).to_have_attribute("aria-label", "No Problems")

    def test_the_reject_action_asks_for_the_reason(self, code: Window) -> None:
        expected = after_shell(code.root, "reject", POLLING, "--reason", "太耗电 🔋")
        code.open(POLLING)
        code.action("Reject this proposal")
        code.answer("Why is this proposal rejected?", "太耗电 🔋")
        becomes(code.root, expected)

    def test_reclassify_then_promote_from_the_palette(self, code: Window) -> None:
        moved = SCRIPTING.replace("feature", "process")
        expected = after_shell(code.root, "move", SCRIPTING, moved)
        code.open(SCRIPTING)
        code.command("Agent Notes: Reclassify Note")
        code.pick("Class", "process")
        becomes(code.root, expected)

        expected = after_shell(code.root, "promote", moved)
        code.command("Agent Notes: Promote to Implemented")
        becomes(code.root, expected)

    def test_archive_closes_the_old_tab(self, code: Window) -> None:
        expected = after_shell(code.root, "archive", RASTER)
        code.open(RASTER)
        code.action("Archive and seal this note")
        becomes(code.root, expected)
        code.shows(RASTER.replace("implemented", "archived"))
        expect(code.tabs().filter(has_text=Path(RASTER).name)).to_have_count(1)

    def test_new_opens_the_note(self, code: Window) -> None:
        expected = after_shell(code.root, "new", "Offline search 离线搜索", "--class", "feature")
        (created,) = expected.keys() - project.tree(code.root).keys()
        code.command("Agent Notes: New Note")
        code.answer("Title of the new note", "Offline search 离线搜索")
        code.pick("Class", "feature")
        code.pick("Lifecycle", "proposed")
        becomes(code.root, expected)
        expect(code.tabs(".active")).to_contain_text(Path(created).name)

    def test_a_rename_in_the_explorer_repairs_and_saves_the_links(self, code: Window) -> None:
        expected = after_shell(code.root, "move", GUIDE, "docs/more/manual.md")
        code.rename(GUIDE, "more/manual.md")
        becomes(code.root, expected)

    def test_a_note_renamed_in_the_explorer_takes_its_companions(self, code: Window) -> None:
        expected = after_shell(code.root, "move", LABELS, LABELS.replace("labels", "names"))
        code.rename(LABELS, Path(LABELS).name.replace("labels", "names"))
        becomes(code.root, expected)

    def test_an_action_that_cannot_be_done_says_why(self, code: Window) -> None:
        taken = code.root / VECTOR.replace("feature", "testing")
        code.open(VECTOR)
        code.action_menu("Reclassify as testing")
        taken.parent.mkdir()
        taken.write_bytes((code.root / VECTOR).read_bytes())
        before = project.tree(code.root)
        code.action("Reclassify as testing")
        expect(code.message("exists")).to_be_visible()
        assert project.tree(code.root) == before
        shutil.rmtree(taken.parent)
        code.command("Notifications: Clear All Notifications")

    def test_a_restarted_server_shows_a_refusal(self, code: Window) -> None:
        before = project.tree(code.root)
        code.open(VECTOR)
        code.command("Agent Notes: Restart Server")
        code.command("Agent Notes: Promote to Implemented")
        expect(code.message("already")).to_contain_text("Agent Notes:")
        assert project.tree(code.root) == before


def test_the_workspace_s_own_program_runs_only_once_it_is_trusted(tmp_path: Path) -> None:
    root, ran, tools = project.create(tmp_path.resolve() / "maps"), tmp_path / "ran", tmp_path / "bin"
    (root / GUIDE).unlink()
    own = root / ".venv/bin/an"
    own.parent.mkdir(parents=True)
    own.write_text(f"#!/bin/sh\n: > '{ran}'\nexec '{shutil.which('an')}' \"$@\"\n")
    own.chmod(0o755)
    (root / ".vscode").mkdir()
    (root / ".vscode/settings.json").write_text('{"an.command": [".venv/bin/an"]}')
    tools.mkdir()
    (tools / "git").symlink_to(project.program("AN_TEST_GIT", "git"))

    with vscode.window(root, tmp_path / "home", {}, path=str(tools)) as code:
        expect(code.message('cannot find "an"')).to_contain_text("uv tool install")
        assert not ran.exists()
        code.command("Workspaces: Manage Workspace Trust")
        code.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust").first.click()
        expect(code.page.locator("#status\\.problems a")).to_have_attribute("aria-label", "Errors: 1")
        assert ran.exists()
