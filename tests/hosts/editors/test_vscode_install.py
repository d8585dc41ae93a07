"""Real VS Code with no `an` on its PATH, where installing the extension is the whole set-up."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.editors import project
from hosts.editors.project import eventually
from hosts.editors.vscode import Host, Window

pytestmark = pytest.mark.xdist_group("vscode-setups")

RESTART = "Agent Notes: Restart Server"
INSTALL = "Agent Notes: Install the Extension's Own Copy of an"
SET_UP = "Set up Agent Notes"
CAUSE = "the index is out of reach"
BROKEN = {"docs/broken.md": "[gone](gone.md)\n"}


@pytest.fixture
def uv(host: Host) -> Iterator[Path]:
    yield host.programs / "uv"
    (host.programs / "uv").unlink(missing_ok=True)


def script(program: Path, text: str) -> None:
    program.write_text(f"#!/bin/sh\n{text}\n")
    program.chmod(0o755)


def running_from(folder: Path) -> bool:
    def command(process: Path) -> bytes:
        try:
            return process.read_bytes()
        except OSError:
            return b""

    return any(bytes(folder / "bin/an") + b"\0lsp" in command(it) for it in Path("/proc").glob("*/cmdline"))


def offer(code: Window, words: str, label: str) -> None:
    """Press a button in the dialog that offers the install."""
    expect(code.dialog()).to_contain_text(words)
    expect(code.button("Install")).to_be_visible()
    code.dialog().get_by_role("button", name=label, exact=True).click()
    expect(code.dialog()).to_have_count(0)


def cancel_and_fail(code: Window, host: Host, uv: Path) -> None:
    script(uv, "exec sleep 600")
    code.status(SET_UP).click()
    offer(code, 'cannot find "an"', "Install")
    code.answer_notification("making an environment", "Cancel", only_look=True)
    code.command(INSTALL)  # A second click starts no second.
    code.command("Agent Notes: Undo the Last Change")  # Its answer shows that the extension has had both.
    code.complains("there is no change to undo")
    assert len(list(host.copies.iterdir())) == 1
    code.answer_notification("making an environment", "Cancel")
    eventually(lambda: list(host.copies.iterdir()), [])

    script(uv, f"echo 'error: {CAUSE}' >&2; exit 2")
    code.command(RESTART)
    offer(code, 'cannot find "an"', "Install")
    code.answer_notification(CAUSE, "Try Again", only_look=True)
    assert list(host.copies.iterdir()) == []


def test_from_nothing_to_a_diagnostic_and_through_an_upgrade(host: Host, uv: Path, tmp_path: Path) -> None:
    root = tmp_path.resolve() / "maps"
    project.create(root)
    project.write(root, BROKEN)
    with host.window(root, program=None) as code:
        code.trust()
        cancel_and_fail(code, host, uv)
        script(uv, f"exec '{project.program('AN_TEST_UV', 'uv')}' \"$@\"")
        code.answer_notification(CAUSE, "Try Again")
        eventually(lambda: len(list(host.copies.glob("*/ready"))), 1, seconds=180)
        code.problems("Errors: 1")
        expect(code.status(SET_UP)).to_have_count(0)
        (first,) = host.copies.iterdir()
        assert running_from(first)

        # An install that is cut short leaves a copy without its mark. An old `an` gets the offer too.
        (first / "ready").unlink()
        (host.programs / "an").symlink_to(project.older_an(tmp_path))
        code.command(RESTART)
        offer(code, "is version 0.1.0, too old", "Cancel")
        assert not running_from(first)

        # An earlier extension carried another wheel, and so left a copy under another name.
        earlier = host.copies / "0123456789-earlier"
        shutil.copytree(first / "bin", earlier / "bin", symlinks=True)
        (earlier / "ready").touch()
        code.command(RESTART)
        eventually(lambda: len(list(host.copies.glob("*/ready"))), 2, seconds=180)
        (second,) = set(host.copies.iterdir()) - {first, earlier}
        eventually(lambda: running_from(second), True)

        # A project with no notes.
        shutil.rmtree(root / ".agents")
        code.command("Agent Notes: Show the Decisions About This File")
        expect(code.view("Notes")).to_contain_text("This project has no notes yet.")
        project.write(root, project.ADR)
        expect(code.rows()).to_have_text(["Implemented", "ADR-0001: Use metres"])
        code.command("Agent Notes: Import Decision Records")
        code.answer("The folder of records", "docs/adr")
        code.agree("Import")
        eventually(lambda: [path for path in project.ADR if (root / path).exists()], [])
        expect(code.rows()).to_have_text(["Implemented", "ADR-0001: Use metres"])
        code.finish()


def test_no_warning_is_left_after_an_install_from_the_palette(host: Host, uv: Path, tmp_path: Path) -> None:
    root = project.create(tmp_path.resolve() / "maps")
    project.write(root, BROKEN)
    script(uv, f"exec '{project.program('AN_TEST_UV', 'uv')}' \"$@\"")
    with host.window(root, program=None) as code:
        code.trust()
        expect(code.status(SET_UP)).to_be_visible()
        code.command(INSTALL)
        eventually(lambda: len(list(host.copies.glob("*/ready"))), 1, seconds=180)
        code.problems("Errors: 1")
        expect(code.status(SET_UP)).to_have_count(0)
        expect(code.dialog()).to_have_count(0)
        code.finish()  # This fails if there was a warning.
