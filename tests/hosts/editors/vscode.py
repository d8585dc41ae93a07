"""Runs VS Code (code-server, in Chromium) with the packaged extension, and works it as a user would."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import BrowserContext, Locator, Page, expect

from hosts.browser import chromium
from hosts.editors import project

SETTINGS = {
    # The default on the desktop. In a browser, files are saved as they are typed in.
    "files.autoSave": "off",
    # These keep VS Code off the network. Its built-in extensions do not heed --disable-telemetry.
    "extensions.autoCheckUpdates": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    # These only keep the chat pane and the welcome page from taking the keyboard.
    "chat.disableAIFeatures": True,
    "workbench.startupEditor": "none",
}

# How this computer reaches its package index.
_FOR_INSTALLERS = re.compile(r"UV_|PIP_|SSL_CERT_|(HTTPS?|NO)_PROXY$", re.IGNORECASE)

# A notification fades, so each error and warning is noted as it appears.
_NOTE_COMPLAINTS = """
window.complaints = new Set();
new MutationObserver(() => {
  for (const item of document.getElementsByClassName('notification-list-item')) {
    const text = item.querySelector('.notification-list-item-message').textContent;
    const icon = item.querySelector('.notification-list-item-icon');
    if (text && icon.matches('.codicon-error, .codicon-warning')) window.complaints.add(text);
  }
  // A command of VS Code's own that fails says so in a dialog, which then swallows the keys of a test.
  const failure = document.querySelector('.monaco-dialog-box:has(.codicon-dialog-error)');
  if (failure) window.complaints.add(failure.querySelector('.dialog-message-container').textContent);
}).observe(document, { childList: true, subtree: true });
"""

# Playwright focuses a box and then types, so an editor that opens in between would get the text.
_FILL_QUICK_INPUT = """text => {
  const box = document.querySelector('.quick-input-widget input[type=text]');
  if (!box?.checkVisibility()) return false;
  box.focus();
  box.value = text;
  box.dispatchEvent(new Event('input', { bubbles: true }));
  return true;
}"""

# Finds a row and clicks it in one step. Slow results redraw the list, so a pointer could hit another row.
_CLICK_CHOICE = """label => {
  const names = [...document.querySelectorAll('.quick-input-widget .label-name')];
  const name = names.find((it) => it.checkVisibility() && it.textContent === label);
  name?.click();
  return Boolean(name);
}"""

# Types a name and enters it in one step. The box also renames the file as it loses the keyboard.
_ENTER_NAME = """([old, name]) => {
  const box = document.querySelector('.explorer-folders-view input');
  if (box?.value !== old) return false;
  box.value = name;
  box.dispatchEvent(new Event('input', { bubbles: true }));
  box.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', keyCode: 13, bubbles: true }));
  return true;
}"""

# Finds a notification's button, and clicks it if asked to.
_FIND_NOTIFICATION_BUTTON = """([words, label, shouldClick]) => {
  const button = [...document.querySelectorAll('.notification-list-item')]
    .filter((it) => it.checkVisibility() && it.textContent.includes(words))
    .flatMap((it) => [...it.querySelectorAll('.monaco-button')])
    .find((it) => it.textContent === label);
  if (shouldClick) button?.click();
  return Boolean(button);
}"""

# VS Code passes each message from its socket through a FileReader.
_HOLD_ANSWERS = """() => {
  const [read, held] = [FileReader.prototype.readAsArrayBuffer, []];
  FileReader.prototype.readAsArrayBuffer = function (blob) { held.push(() => read.call(this, blob)); };
  window.releaseAnswers = () => {
    FileReader.prototype.readAsArrayBuffer = read;
    held.forEach((it) => it());
  };
  window.heldAnswers = held;
}"""

# Timers that are set together then run far apart, as they may on a busy computer.
_SPREAD_TIMERS = """() => {
  const punctual = (window.punctualTimeout = window.setTimeout.bind(window));
  let waiting = 0;
  window.setTimeout = (run, delay, ...values) => {
    if (delay !== 0) return punctual(run, delay, ...values);
    if (!waiting) punctual(() => (waiting = 0));
    return punctual(run, 200 * waiting++, ...values);
  };
}"""


class Window:
    def __init__(self, page: Page, root: Path) -> None:
        self.page, self.root = page, root
        self.keyboard = page.keyboard
        self._expected: list[str] = []

    def _quick_input(self) -> Locator:
        """Return the palette or the picker that is open. A closed one keeps its text and its rows."""
        return self.page.locator(".quick-input-widget:visible")

    def _attempt(self, script: str, argument: object, seconds: float) -> bool:
        """Run a script until it says that it has acted, and return whether it did so in time.

        Playwright's own timeout can fall after an action has taken effect, and a retry would then repeat it.
        """
        deadline = time.monotonic() + seconds
        while not self.page.evaluate(script, argument):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    def _fill(self, text: str) -> None:
        assert self._attempt(_FILL_QUICK_INPUT, text, 30), f"no box is open to type {text} in"

    def _choose(self, typed: str, label: str, seconds: float) -> bool:
        is_typed = self._attempt(_FILL_QUICK_INPUT, typed, seconds)
        return is_typed and self._attempt(_CLICK_CHOICE, label, seconds)

    def _from_palette(self, typed: str, label: str) -> None:
        """Try again if an editor closed the palette as it opened, or a command was not yet there."""

        def is_chosen() -> bool:
            self.keyboard.press("F1")
            if self._choose(typed, label, 5):
                return True
            self.keyboard.press("Escape")
            return False

        assert any(is_chosen() for _ in range(5)), f"the palette does not offer {label}"

    def command(self, title: str) -> None:
        self._from_palette(f">{title}", title)

    def open(self, path: str) -> None:
        self._from_palette(path, Path(path).name)
        self.shows(path)

    def keep_open(self, *paths: str) -> None:
        """Gives each file a tab that the next one does not replace."""
        for path in paths:
            self.open(path)
            self.keyboard.press("Control+k")
            self.keyboard.press("Enter")
            expect(self.tabs(".active").locator(".italic")).to_have_count(0)

    def line(self, words: str) -> Locator:
        return self.page.locator(".editor-instance .view-line", has_text=words)

    def shows(self, path: str) -> None:
        expect(
            self.page.locator(f".editor-instance .monaco-editor.focused[data-uri$='/{path}']")
        ).to_be_visible()

    def pick(self, question: str, label: str, typed: str = "") -> None:
        expect(self._quick_input().get_by_placeholder(question)).to_be_visible()
        assert self._choose(typed or label, label, 30), f"the list does not offer {label}"

    def choices(self) -> Locator:
        return self._quick_input().locator(".monaco-list-row")

    def asks(self, question: str) -> None:
        expect(self._quick_input().locator(".quick-input-message")).to_contain_text(question)

    def answer(self, question: str, text: str) -> None:
        self.asks(question)
        expect(self._quick_input().locator("input[type=text]")).to_be_focused()
        self.keyboard.insert_text(text)
        self.keyboard.press("Enter")

    def action_menu(self, title: str) -> Locator:
        """VS Code drops a request for actions if the diagnostics change meanwhile, so ask until it opens."""
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title)

        if not row.is_visible():
            self.keyboard.press("Control+.")

        def opened() -> bool:
            with suppress(AssertionError):
                expect(row).to_be_visible(timeout=2000)
                return True
            self.keyboard.press("Escape")
            self.command("Quick Fix...")  # The key would run the first action of a menu that has just opened.
            return False

        project.eventually(opened, True)
        return row

    def action(self, title: str) -> None:
        row = self.action_menu(title)
        row.hover(force=True)  # The menu ignores clicks until the mouse has moved over it.
        row.click()

    def type_at_top(self, path: str, text: str) -> None:
        self.open(path)
        self.keyboard.press("Control+Home")
        self.keyboard.insert_text(text)
        expect(self.tabs(".active.dirty")).to_be_visible()

    def go_to(self, line: int, column: int) -> None:
        self.keyboard.press("Control+g")
        self._fill(f":{line}:{column}")
        expect(self._quick_input().locator(".label-name").first).to_contain_text(f"line {line}")
        self.keyboard.press("Enter")
        expect(self._quick_input()).to_have_count(0)
        expect(self.position()).to_contain_text(f"Ln {line},")

    def position(self) -> Locator:
        return self.page.locator("#status\\.editor\\.selection")

    def hover(self, line: int, column: int, words: str) -> Locator:
        """Waits for a hover with these words. One closes if the editor is redrawn, so ask until it shows."""
        hover = self.page.locator(".editor-instance .monaco-hover:visible")
        self.go_to(line, column)
        for _ in range(5):
            self.command("Show or Focus Hover")
            with suppress(AssertionError):
                expect(hover).to_contain_text(words, timeout=5000)
                break
            self.keyboard.press("Escape")
        expect(hover).to_contain_text(words)
        return hover

    def listed(self, typed: str) -> Locator:
        """The rows that the quick-open box has for a query, such as `@` for the file's symbols."""
        self.keyboard.press("F1")
        self._fill(typed)
        return self.choices()

    def rename_heading(self, title: str) -> None:
        self.keyboard.press("F2")
        box = self.page.locator(".rename-box input")
        expect(box).to_be_focused()
        box.fill(title)
        self.keyboard.press("Enter")

    def _explorer(self) -> Locator:
        return self.page.locator(".explorer-folders-view")

    def focus_explorer(self) -> None:
        """Give the explorer the keyboard.

        VS Code's command for this fails with a dialog if the focused row's file has just moved.
        """
        tree = self._explorer().get_by_role("tree", name="Files Explorer")
        tree.focus()
        expect(tree).to_be_focused()

    def _reveal(self, path: str) -> None:
        """Focus the open file's row. A file that has just moved may have none yet, so ask until it has."""
        row = self._explorer().locator(".monaco-list:focus .focused")
        for _ in range(5):
            self.command("File: Reveal Active File in Explorer View")
            with suppress(AssertionError):
                expect(row).to_have_text(Path(path).name, timeout=5000)
                break
        expect(row).to_have_text(Path(path).name)

    def rename(self, path: str, name: str, via: str | None = None) -> None:
        """Rename in the explorer. A folder is reached from `via`, a file in it."""
        self.open(via or path)

        def is_entered() -> bool:
            """The explorer may yet reveal the open file again, or be redrawn for a change on the disk."""
            self._reveal(via or path)
            if (self.root / path).is_dir():
                self.keyboard.press("ArrowLeft")
            self.keyboard.press("F2")
            if self._attempt(_ENTER_NAME, [Path(path).name, name], 5):
                return True
            self.keyboard.press("Escape")
            return False

        assert any(is_entered() for _ in range(3)), f"{path} cannot be renamed"

    def agree(self, words: str) -> None:
        """Answer the question that the server asks before what cannot be undone."""
        expect(self.dialog()).to_contain_text(words)
        self.button("Yes").click()

    def wait_until_idle(self) -> None:
        """Wait until the status bar shows no work. It shows only the newest, which may hide a command's."""
        expect(self.page.locator("#status\\.progress")).to_be_hidden()

    @contextmanager
    def busy(self) -> Iterator[None]:
        self.page.evaluate(_SPREAD_TIMERS)
        try:
            yield
        finally:
            self.page.evaluate("() => { window.setTimeout = window.punctualTimeout; }")

    @contextmanager
    def answered_late(self, key: str) -> Iterator[None]:
        """Press a key, and do the block before the extension is heard, as on a slow connection."""
        self.page.evaluate(_HOLD_ANSWERS)
        try:
            self.keyboard.press(key)
            self.page.wait_for_function("heldAnswers.length")
            yield
        finally:
            self.page.evaluate("releaseAnswers()")

    def advice(self) -> Locator:
        return self.page.locator(".statusbar-item[id$='.advice'] a")

    def dialog(self) -> Locator:
        return self.page.locator(".monaco-dialog-box")

    def button(self, label: str) -> Locator:
        places = self.page.locator(".monaco-dialog-box, .notification-toast")
        return places.get_by_role("button", name=label, exact=True)

    def answer_notification(self, words: str, label: str, *, only_look: bool = False) -> None:
        """Press a notification's button. VS Code may put a toast away at once, into its list."""
        self._expected.append(words)

        def is_found() -> bool:
            if self._attempt(_FIND_NOTIFICATION_BUTTON, [words, label, not only_look], 3):
                return True
            self.command("Notifications: Show Notifications")
            return False

        project.eventually(is_found, True, seconds=60)

    def suggestions(self) -> Locator:
        return self.page.locator(".suggest-widget.visible .monaco-list-row")

    def problems(self, summary: str | re.Pattern[str]) -> None:
        expect(self.page.locator("#status\\.problems a")).to_have_attribute("aria-label", summary)

    def complains(self, words: str) -> Locator:
        """Waits for an error or a warning that the test means to cause."""
        self._expected.append(words)
        expect(self.message(words)).to_be_visible()
        return self.message(words)

    def other_complaints(self) -> list[str]:
        """The errors and warnings since the last call that no test has waited for."""
        if self.page.locator("#status\\.notifications .codicon-bell-dot, .notification-toast").count():
            self.command("Notifications: Show Notifications")  # Only three are on show at a time.
            self.command("Notifications: Clear All Notifications")
            expect(self.page.locator(".notification-list-item:visible")).to_have_count(0)
        seen = self.page.evaluate("() => { const all = [...complaints]; complaints.clear(); return all; }")
        expected, self._expected = self._expected, []
        return [it for it in seen if not any(words in it for words in expected)]

    def finish(self) -> None:
        """Ends a test in a shared window, which must have nothing unsaved and no unexpected complaint."""
        self.keyboard.press("Escape")
        self.wait_until_idle()  # A command opens a moved note only after the files are written.
        complaints = self.other_complaints()
        try:
            message = f"A file is left unsaved. VS Code's complaints: {complaints}"
            expect(self.tabs(".dirty"), message).to_have_text([], timeout=5000)
        finally:
            for left in reversed(range(self.tabs(".dirty").count())):
                self.tabs(".dirty").first.click()
                self.command("View: Revert and Close Editor")
                expect(self.tabs(".dirty")).to_have_count(left)
            project.eventually(self._close_all, 0)
            expect(self._quick_input()).to_have_count(0)
        assert not complaints, complaints

    def _close_all(self) -> int:
        """Close all editors, and return how many are left. A moved file's new tab may open just after."""
        self.keyboard.press("Control+k")
        self.keyboard.press("Control+w")
        with suppress(AssertionError):
            expect(self.tabs()).to_have_count(0, timeout=3000)
        return self.tabs().count()

    def trust(self) -> None:
        self.page.locator(".monaco-dialog-box").get_by_role("button", name="Yes, I trust").click()

    def wait_for_server(self, *, of_several_roots: bool = False) -> None:
        """Ask the server something. Until it has started, a key such as F2 does nothing."""
        self.command("Agent Notes: Show Stale Mentions")
        if of_several_roots:
            self.pick("Which project?", self.root.name)
        expect(self.message("No mention is stale")).to_be_visible()
        self.finish()

    def distrust(self) -> None:
        self.page.locator(".monaco-dialog-box").get_by_role("button", name="No, I don't trust").click()

    def lenses(self) -> Locator:
        self.page.mouse.move(0, 0)  # Or the tooltip of a tab under the pointer would cover them.
        return self.page.locator(".editor-instance .codelens-decoration a")

    def hints(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-hint")

    def infos(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-info")

    def errors(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-error")

    def message(self, words: str) -> Locator:
        return self.page.locator(".notification-toast", has_text=words)

    def view(self, title: str) -> Locator:
        return self.page.locator(".sidebar .pane", has=self.page.locator(".pane-header h3", has_text=title))

    def rows(self, view: str = "Notes") -> Locator:
        """The labels in a view, from the top."""
        return self.view(view).locator(".monaco-list-row .label-name")

    def search_notes(self, words: str) -> None:
        self.command("Agent Notes: Search Notes")
        expect(self._quick_input().locator(".quick-input-message")).to_contain_text("Search the titles")
        self._fill(words)

    def row_menu(self, label: str) -> Locator:
        self.rows().get_by_text(label, exact=True).click(button="right")
        return self.page.locator(".monaco-menu .action-label:not(.separator)")

    def row_action(self, label: str, title: str) -> None:
        entry = self.row_menu(label).get_by_text(title, exact=True)
        entry.hover()
        self.keyboard.press("Enter")  # A menu ignores a click that comes at once.

    def status(self, words: str) -> Locator:
        return self.page.locator(".statusbar-item", has_text=words)

    def tabs(self, state: str = "") -> Locator:
        return self.page.locator(f".tabs-container .tab{state}")


class Host:
    """One code-server and one browser, which open one window at a time."""

    def __init__(self, browser: BrowserContext, address: str, home: Path) -> None:
        self._browser, self._address, self._home = browser, address, home
        self.activated = home / "activated"
        """The first folder on the extension's PATH. It is there only while a test links it to a `.venv`."""
        self.programs = home / "bin"
        """The next one."""
        self.copies = home / "User/globalStorage/agent-notes.agent-notes/engines"
        """Where the extension installs `an`."""

    @contextmanager
    def window(
        self,
        root: Path,
        settings: Mapping[str, object] | None = None,
        program: str | None = "an",
        workspace: Path | None = None,
    ) -> Iterator[Window]:
        """Opens on `root`, or on the `.code-workspace` file `workspace`, and asks whether to trust it.

        `program` is what VS Code finds on its PATH as `an`.
        """
        assert not self._browser.pages, "the settings and the PATH are those of the window that is open"
        shutil.rmtree(self.copies, ignore_errors=True)
        link = self.programs / "an"
        link.unlink(missing_ok=True)
        if program:
            link.symlink_to(str(shutil.which(program)))
        _configure(self._home, settings or {})
        with self._browser.new_page() as page:
            page.goto(f"{self._address}/?" + (f"workspace={workspace}" if workspace else f"folder={root}"))
            files = page.locator(".explorer-folders-view").get_by_text("docs").first
            try:
                expect(files).to_be_visible(timeout=30_000)
            except AssertionError:  # Now and then code-server opens a workspace without its folders.
                page.reload()
                expect(files).to_be_visible(timeout=90_000)
            yield Window(page, root)
            page.goto("about:blank")  # A page that is only closed leaves its extensions running.


def _configure(home: Path, settings: Mapping[str, object]) -> None:
    project.write(home, {"User/settings.json": json.dumps({**SETTINGS, **settings})})


@contextmanager
def running(home: Path) -> Iterator[Host]:
    """`home` is an empty folder for all that VS Code keeps."""
    launcher = Path(project.program("AN_TEST_CODE_SERVER", "code-server"))
    vsix = Path(__file__).parents[3] / "dist/agent-notes.vsix"
    if not vsix.is_file():
        pytest.fail(f"{vsix} is missing: run scripts/build, or .ci/editors")
    _configure(home, {})
    project.write(home, {"Machine/settings.json": json.dumps(SETTINGS), "config.yaml": "auth: none\n"})
    (home / "bin").mkdir()
    (home / "bin/git").symlink_to(project.program("AN_TEST_GIT", "git"))
    # conda-forge's launcher splits its arguments at spaces, and needs its own Node on PATH.
    entry = launcher.parents[1] / "share/code-server/out/node/entry.js"
    command = [launcher.with_name("node"), entry] if entry.exists() else [launcher]
    command += ["--config", home / "config.yaml", "--user-data-dir", home, "--extensions-dir", home / "ext"]
    others = [it for it in os.get_exec_path() if not shutil.which("an", path=it)]
    # With VSCODE_CLI, no login shell is asked for its environment, so the extension sees this PATH.
    environment = {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(home / "activated"), str(home / "bin"), *others]),
        "VSCODE_CLI": "1",
    }
    environment |= {"EXTENSIONS_GALLERY": "{}", "LANG": "C.UTF-8"}
    environment |= {name: value for name, value in os.environ.items() if _FOR_INSTALLERS.match(name)}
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
        with chromium() as browser:
            # Nothing is clicked while it moves, and drawing that without a graphics card is slow.
            context = browser.new_context(viewport={"width": 1200, "height": 720}, reduced_motion="reduce")
            context.add_init_script(_NOTE_COMPLAINTS)
            address = re.compile(r"listening on (http://127\.0\.0\.1:\d+)")
            project.eventually(lambda: bool(address.search(log.read_text())), True)
            yield Host(context, address.findall(log.read_text())[0], home)
    finally:
        os.killpg(server.pid, signal.SIGKILL)  # Extension hosts can outlive their page.
        server.wait()
