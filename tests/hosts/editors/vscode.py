"""Runs VS Code (code-server, in Chromium) with the packaged extension, and works it as a user would."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

from hosts.browser import chromium
from hosts.editors import project

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "explorer.compactFolders": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


class Window:
    def __init__(self, page: Page, root: Path) -> None:
        self.page, self.root = page, root
        self.keyboard = page.keyboard

    def _quick_input(self) -> Locator:
        return self.page.locator(".quick-input-widget")

    def _choose(self, opener: str | None, typed: str, label: str) -> None:
        if opener:
            self.keyboard.press(opener)
        self._quick_input().locator("input[type=text]").fill(typed)
        exact = re.compile(f"^{re.escape(label)}$")
        self._quick_input().locator(".label-name", has_text=exact).first.click()

    def command(self, title: str) -> None:
        self._choose("F1", f">{title}", title)

    def open(self, path: str) -> None:
        self._choose("F1", path, Path(path).name)
        self.shows(path)

    def shows(self, path: str) -> None:
        expect(
            self.page.locator(f".editor-instance .monaco-editor.focused[data-uri$='/{path}']")
        ).to_be_visible()

    def pick(self, question: str, label: str) -> None:
        expect(self._quick_input().get_by_placeholder(question)).to_be_visible()
        self._choose(None, label, label)

    def answer(self, question: str, text: str) -> None:
        expect(self._quick_input().locator(".quick-input-message")).to_contain_text(question)
        self.keyboard.insert_text(text)
        self.keyboard.press("Enter")

    def action_menu(self, title: str) -> Locator:
        """VS Code drops a request for actions if the diagnostics change meanwhile, so ask until it opens."""
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title)

        def opened() -> bool:
            if not row.is_visible():
                self.keyboard.press("Escape")
                self.keyboard.press("Control+.")
                with suppress(AssertionError):
                    expect(row).to_be_visible(timeout=2000)
            return row.is_visible()

        project.eventually(opened, True)
        return row

    def action(self, title: str) -> None:
        row = self.action_menu(title)
        row.hover(force=True)  # The menu ignores clicks until the mouse has moved over it.
        row.click()

    def rename(self, path: str, name: str) -> None:
        """In the explorer, accepting the edits that come with it."""
        explorer = self.page.locator(".explorer-folders-view")
        self.open(path)
        self.command("File: Reveal Active File in Explorer View")
        expect(explorer.locator(".monaco-list:focus .focused")).to_have_text(Path(path).name)
        self.keyboard.press("F2")
        explorer.locator("input").fill(name)
        self.keyboard.press("Enter")
        self.page.locator(".monaco-dialog-box").get_by_role("button", name="OK").click()

    def errors(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-error")

    def message(self, words: str) -> Locator:
        return self.page.locator(".notification-toast", has_text=words)

    def tabs(self, state: str = "") -> Locator:
        return self.page.locator(f".tabs-container .tab{state}")


@contextmanager
def window(
    root: Path, home: Path, settings: Mapping[str, object], path: str | None = None
) -> Iterator[Window]:
    """`home` is an empty folder for all that VS Code keeps. `path` replaces the PATH that it is given."""
    launcher = Path(project.program("AN_TEST_CODE_SERVER", "code-server"))
    vsix = Path(
        os.environ.get("AN_TEST_VSIX") or Path(__file__).parents[3] / "editors/vscode/agent-notes.vsix"
    )
    if not vsix.is_file():
        pytest.fail(f"{vsix} is missing: run `npm run package` in editors/vscode, or run .ci/editors")
    for scope in ("User", "Machine"):
        (home / scope).mkdir(parents=True)
        (home / scope / "settings.json").write_text(json.dumps({**SETTINGS, **settings}))
    (home / "config.yaml").write_text("auth: none\n")
    # conda-forge's launcher splits its arguments at spaces, and needs its own Node on PATH.
    entry = launcher.parents[1] / "share/code-server/out/node/entry.js"
    command = [launcher.with_name("node"), entry] if entry.exists() else [launcher]
    command += ["--config", home / "config.yaml", "--user-data-dir", home, "--extensions-dir", home / "ext"]
    # With VSCODE_CLI, no login shell is asked for its environment, so the extension sees this PATH.
    environment = {"HOME": str(home), "PATH": path or os.environ["PATH"], "VSCODE_CLI": "1"}
    environment |= {"EXTENSIONS_GALLERY": "{}", "LANG": "C.UTF-8"}
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True)

    command += [
        "--bind-addr",
        "127.0.0.1:0",
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-proxy",
    ]
    log = home / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, start_new_session=True)
    try:
        address = re.compile(r"listening on (http://127\.0\.0\.1:\d+)")
        project.eventually(lambda: bool(address.search(log.read_text())), True)
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 720})
            page.goto(f"{address.findall(log.read_text())[0]}/?folder={root}")
            expect(page.locator(".explorer-folders-view").get_by_text("docs")).to_be_visible(timeout=90_000)
            yield Window(page, root)
    finally:
        os.killpg(server.pid, signal.SIGKILL)  # Extension hosts outlive their page.
        server.wait()
