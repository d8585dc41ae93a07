"""Real VS Code with default settings, and a server that is slow or dead or a file that cannot be written."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosts.editors import project, vscode_relay
from hosts.editors.project import after_shell, becomes, eventually, tree
from hosts.editors.vscode import Host, Window
from hosts.editors.vscode_cases import TYPED, Case

pytestmark = pytest.mark.xdist_group("vscode-faults")

BROKEN = "[gone](gone.md)\n\n"
PROMOTE = "Agent Notes: Promote to Implemented"


@pytest.fixture(scope="module")
def shared(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Window]:
    folder = tmp_path_factory.mktemp("vscode").resolve()
    relay = [sys.executable, vscode_relay.__file__, str(folder), str(shutil.which("an"))]
    (folder / "an").write_text(f'#!/bin/sh\nexec {shlex.join(relay)} "$@"\n')
    (folder / "an").chmod(0o755)
    with host.window(project.create(folder / "maps"), program=str(folder / "an")) as window:
        window.trust()
        window.wait_for_server()
        yield window


@contextmanager
def first_edit_held(code: Window, start: Callable[[], None]) -> Iterator[None]:
    """Starts a change, and does the block between the server's planning and VS Code's getting the edit."""
    hold, held = code.root.with_name("hold"), code.root.with_name("held")
    held.unlink(missing_ok=True)
    hold.touch()
    try:
        start()
        eventually(held.exists, True)
        yield
    finally:
        hold.unlink()


def test_typing_while_a_command_runs_stops_all_of_it(case: Case, code: Window) -> None:
    before = tree(code.root)
    code.open(case.note)
    with first_edit_held(code, lambda: code.command(PROMOTE)):
        code.type_at_top(case.source, TYPED)
    code.complains(f"{case.source} changed while this was planned")
    assert tree(code.root) == before
    expect(code.tabs(".dirty")).to_have_count(1)

    code.keyboard.press("Control+s")
    becomes(code.root, before | {case.source: TYPED.encode() + before[case.source]})


def test_a_write_by_another_program_while_a_command_runs_stops_all_of_it(case: Case, code: Window) -> None:
    code.open(case.note)
    with first_edit_held(code, lambda: code.command(PROMOTE)):
        (code.root / case.source).write_bytes(TYPED.encode() + (code.root / case.source).read_bytes())
        before = tree(code.root)
    code.complains(f"{case.source} changed while this was planned")
    assert tree(code.root) == before


def test_a_write_by_another_program_while_a_rename_is_planned_is_kept(case: Case, code: Window) -> None:
    written = TYPED.encode() + (code.root / case.source).read_bytes()
    with first_edit_held(code, lambda: code.rename(case.note, Path(case.renamed).name)):
        (code.root / case.source).write_bytes(written)
    code.complains(f"the links were not repaired: {case.source} changed")
    eventually((code.root / case.renamed).exists, True)
    assert (code.root / case.source).read_bytes() == written


def test_a_doubled_command_runs_once(case: Case, code: Window) -> None:
    expected = after_shell(code.root, "promote", case.note)
    code.open(case.note)
    with first_edit_held(code, lambda: code.command(PROMOTE)):
        code.command(PROMOTE)
    becomes(code.root, expected)


def test_a_read_only_file_is_named_and_nothing_changes(case: Case, code: Window) -> None:
    before = tree(code.root)
    (code.root / case.page).chmod(0o444)
    code.open(case.note)
    code.command(PROMOTE)
    expect(code.complains("read-only")).to_contain_text(case.page)
    assert tree(code.root) == before


def test_huge_binary_and_foreign_files_are_not_sent(case: Case, code: Window) -> None:
    cited = f"# {project.GONE}\n"
    unsent = {
        "src/huge.txt": cited.encode() + b"A line of text.\n" * 35_000,
        "src/binary.txt": cited.encode() * 20 + b"\0",
        "src/latin.txt": cited.encode() + b"caf\xe9\n",
        "plain/foreign.txt": cited.encode(),
    }
    (code.root / "plain").mkdir()
    subprocess.run(["git", "init", "--quiet"], cwd=code.root / "plain", check=True)
    for path, data in unsent.items():
        (code.root / path).write_bytes(data)
        code.open(path)
    code.type_at_top(case.source, cited)
    expect(code.hints()).to_have_count(1)
    received = code.root.with_name("received").read_text(encoding="utf-8")
    assert [it for it in (*unsent, case.source) if f'/{it}"' in received] == [case.source]
    code.command("File: Revert File")
    shutil.rmtree(code.root / "plain")
    for path in unsent:
        (code.root / path).unlink(missing_ok=True)


def kill_server(code: Window) -> None:
    """Waits for a server that has not been killed yet, and kills it."""
    record = code.root.with_name("pid")
    eventually(lambda: record.exists() and bool(record.read_text()), True)
    pid = int(record.read_text())
    record.unlink()
    os.kill(pid, signal.SIGKILL)


def marks(code: Window, errors: int) -> None:
    """Wait until the open file has this many errors, and the project has no other.

    The total alone proves nothing, since the server may have seen a case that was half written.
    """
    expect(code.errors()).to_have_count(errors)
    code.problems(f"Errors: {errors}")


def test_a_dead_server_comes_back_and_knows_what_was_typed_meanwhile(case: Case, code: Window) -> None:
    expected = after_shell(code.root, "promote", case.note)
    code.type_at_top(case.page, BROKEN)
    marks(code, 1)
    for errors in (2, 3):
        kill_server(code)
        code.keyboard.insert_text(BROKEN)
        marks(code, errors)

    kill_server(code)
    code.complains("the server keeps stopping")
    code.keyboard.insert_text(BROKEN)
    code.open(case.note)
    code.command(PROMOTE)
    code.complains(f"{case.page} has unsaved changes")
    code.problems("Errors: 4")
    code.button("Save").click()
    eventually(lambda: tree(code.root), expected | {case.page: 4 * BROKEN.encode() + expected[case.page]})
