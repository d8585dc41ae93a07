"""Adding the bundle to the headless profile, finding its engine, and removing it."""

import json
import os
import sys
from pathlib import Path

import pytest

from drivers.project import REPO
from hosts.dsh.harness import PACKAGE, Dsh, on_every_release
from hosts.dsh.samples import BROKEN, SEALED
from hosts.programs import program, run

WRITE = "write", {"file_path": "docs/guide.md", "content": BROKEN}
VERIFY = "notes-verify", {}


@pytest.fixture
def headless(dsh, bundle_url) -> Dsh:
    dsh.plugin("headless", "add", bundle_url)
    return dsh


def bundle_folder(dsh: Dsh) -> Path:
    return (dsh.home / "profiles/headless/node_modules" / PACKAGE).resolve()


def test_the_manuals_install_block_only_installs():
    page = (REPO / "docs/dsh.md").read_text(encoding="utf-8")
    block = page.split("## Install\n")[1].split("```shell\n")[1].split("```")[0]
    assert [line.split()[4] for line in block.splitlines()] == ["add"]


def test_the_bundle_has_the_engines_version():
    version = json.loads((REPO / "package.json").read_text())["version"]
    assert run(program("an"), "--version").split() == ["an", version]


@on_every_release
def test_add_then_remove(dsh, bundle_url, workspace):
    """With no page, and no presets. The lanes outlive the bundle."""
    before = dsh.config("headless")
    dsh.plugin("headless", "add", bundle_url)
    dsh.provide_engine()
    dsh.provide("uvx", "exit 9")
    run(program("an"), "lane", "folder", "notes", env=dsh.env, cwd=workspace)
    turn = dsh.headless(
        workspace,
        WRITE,
        VERIFY,
        ("write", {"file_path": SEALED, "content": "Gone.\n"}),
        ("lanes-add", {"lane": "deferred_work", "text": "Kept"}),
    )
    written, verified, refused, _ = turn.results
    assert written.count("links/missing-file") == 1
    assert "links/missing-file" in turn.prompts[-1].rpartition("Done.")[2]
    assert len(turn.requests) == len(turn.calls) + 2
    assert "links/missing-file" in verified
    assert "is sealed" in refused
    assert "note-workflow" in turn.prompt

    dsh.plugin("headless", "remove", PACKAGE)
    assert dsh.config("headless") == before
    assert not list(dsh.home.rglob(f"{PACKAGE}*"))
    assert PACKAGE not in (dsh.home / "profiles/headless/package.json").read_text()
    runs = dsh.engine_runs(workspace)
    turn = dsh.headless(workspace, ("write", {"file_path": "docs/other.md", "content": BROKEN}))
    assert not [name for name in turn.tools if name.startswith("notes-")]
    assert "note-workflow" not in turn.prompt
    assert dsh.engine_runs(workspace) == runs
    [lane] = workspace.glob("notes/deferred_work/*.md")
    assert "\nKept\n" in lane.read_text()


def test_with_no_engine_a_tool_says_how_to_install_it(headless, workspace):
    verified, written = headless.headless(workspace, VERIFY, WRITE).results
    assert f'pipx install "{bundle_folder(headless)}"' in verified
    assert "Install uv" in verified
    assert (workspace / "docs/guide.md").read_text() == BROKEN
    assert "Agent Notes" not in written


def test_uv_runs_the_bundled_engine_when_the_one_on_path_does_not_fit(headless, workspace, empty):
    headless.provide("an", 'echo "an 99.0.0"')
    for name in ("uvx", "dirname", "realpath"):  # uv's launch scripts use the last two.
        (headless.bin / name).symlink_to(program(name))
    headless.env |= {
        "HOME": str(Path.home()),  # For the user's choice of package index.
        "UV_CACHE_DIR": str(headless.folder.parent / "uv-cache"),
        "UV_PYTHON": os.path.realpath(sys.executable),
    }
    turn = headless.headless(workspace, WRITE, VERIFY, ("notes-new", {"title": "Zip", "class": "feature"}))
    assert ["links/missing-file" in it for it in turn.results[:2]] == [True, True], turn.results
    assert list(workspace.glob(".agents/notes/proposed/feature/*-zip.md"))

    turn = headless.headless(empty, VERIFY, ("skill", {"name": "note-workflow"}))
    refusal, skill = turn.results
    assert "`/notes-init`" in refusal
    assert f"`uvx --offline --quiet --from {bundle_folder(headless)} an adopt`" in refusal
    assert '`notes-show {"note": "NOTE"}`' in skill
    assert "`an " not in turn.prompts[-1]


def test_the_setting_comes_first_and_is_not_replaced_when_it_fails(headless, workspace):
    def verify(command: str | list[str]) -> str:
        patch = [{"id": "an-engine", "config": {"command": command}}]
        return headless.headless(workspace, VERIFY, patch=patch).results[0]

    headless.provide("an", 'echo "$*" >> "$0.log"; echo "an 0.1.0"')
    verify(["sh", str(headless.provide_engine("chosen"))])
    assert "tool call notes-verify --format json" in headless.engine_runs(workspace)
    result = verify("no-such-engine")
    assert "no-such-engine" in result and "`command` setting" in result
    assert not (headless.bin / "an.log").exists()


def test_a_crashing_engine_is_reported_and_blocks_no_edit(headless, workspace):
    version = run(program("an"), "--version").strip()
    headless.provide("an", f'[ "$1" = --version ] && echo "{version}" && exit; echo "It broke." >&2; exit 1')
    turn = headless.headless(workspace, VERIFY, WRITE)
    assert "exited with 1: It broke." in turn.results[0]
    assert [it.count("It broke.") for it in turn.prompts] == [0, 1, 1]
    assert (workspace / "docs/guide.md").exists()
