"""Neovim's pickers, its help and health check, and the install from a git URL."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from hosts.editors import neovim, project
from hosts.editors.neovim import REPOSITORY, Neovim
from hosts.editors.project import (
    LABELS,
    MAILING,
    RASTER,
    ROUTER,
    ROUTES,
    SCRATCH,
    VECTOR,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")


@pytest.fixture
def root(tmp_path: Path) -> Path:
    project.write(tmp_path / "maps", project.WITH_CODE)
    return project.create(tmp_path.resolve() / "maps")


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


def health(nvim: Neovim) -> str:
    nvim.keys(":silent checkhealth an<CR>")
    eventually(lambda: nvim.lua("vim.bo.filetype"), "checkhealth")
    report = nvim.text("%")
    nvim.keys(":bwipeout<CR>")
    eventually(lambda: nvim.lua("vim.bo.filetype") != "checkhealth", True)
    return report


def test_the_pickers_open_a_note(nvim: Neovim) -> None:
    nvim.keys(":An list<CR>")
    assert "Walk the graph [superseded · feature]" in nvim.menu()
    nvim.pick("Place labels")
    eventually(nvim.file, LABELS)

    nvim.keys(":An list blur<CR>")
    assert nvim.menu() == ["Draw vector tiles 矢量瓦片 [implemented · feature]"]
    nvim.pick("Draw vector")
    eventually(nvim.file, VECTOR)
    nvim.keys(":An list zeppelin<CR>")
    eventually(nvim.said, ["No note matches."])

    for command in ("An why", "6An why"):
        nvim.open(ROUTER)
        nvim.keys(f":{command}<CR>")
        nvim.pick("Contract the road graph")
        eventually(nvim.file, ROUTES)


def test_a_note_s_whole_life(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "supersede", RASTER, "--by", VECTOR)
    nvim.open(RASTER)
    nvim.keys(":An supersede<CR>")
    assert not any("raster" in it for it in nvim.menu())
    nvim.pick("Draw vector tiles")
    becomes(root, expected)

    expected = after_shell(root, "delete", RASTER, "--into", VECTOR, "--yes")
    nvim.keys(":An merge vector-tiles<CR>")
    nvim.answer("y")
    becomes(root, expected)
    eventually(nvim.listed, [VECTOR])

    expected = after_shell(root, "supersede", VECTOR, "--by", ROUTES, "--partial")
    nvim.open(VECTOR)
    nvim.keys(":An actions<CR>")
    nvim.pick("Mark as Superseded in Part")
    nvim.pick("Contract the road graph")
    becomes(root, expected)

    expected = after_shell(root, "reopen", MAILING)
    nvim.open(MAILING)
    nvim.keys(":An reopen<CR>")
    becomes(root, expected)

    project.write(root, project.ADR)
    expected = after_shell(root, "import", "docs/adr")
    nvim.keys(":An import docs/adr<CR>")
    nvim.answer("y")
    becomes(root, expected)


def test_a_missing_or_old_program_is_named(nvim: Neovim, tmp_path: Path) -> None:
    nvim.lua("vim.lsp.config('an', { cmd = { 'no-such-an', 'lsp' } })")
    assert "ERROR cannot find `no-such-an`" in health(nvim)
    nvim.lua(f"vim.lsp.config('an', {{ cmd = {{ '{project.older_an(tmp_path)}', 'lsp' }} }})")
    assert "WARNING `an` 0.1.0 is too old" in health(nvim)
    nvim.open(SCRATCH)
    assert "`an` 0.1.0 is too old" in nvim.warning()


def test_another_program_called_an_gets_one_message(nvim: Neovim, tmp_path: Path) -> None:
    other, calls = tmp_path / "an", tmp_path / "calls"
    other.write_text(f"#!/bin/sh\necho \"$@\" >>'{calls}'\necho 'an 1.2 - 2 July 2014'\n")
    other.chmod(0o755)
    nvim.lua(f"vim.lsp.config('an', {{ cmd = {{ '{other}', 'lsp' }} }})")
    nvim.open(ROUTER)
    assert f"`{other}` is another program than Agent Notes" in nvim.warning()
    for path in (SCRATCH, VECTOR):
        nvim.keys(f":silent edit {path}<CR>")
        eventually(nvim.file, path)
    assert (nvim.lua("_G.warned"), calls.read_text()) == ([], "--version\n")
    assert "is another program" in health(nvim)

    nvim.lua("vim.lsp.config('an', { cmd = { 'an', 'lsp' } })")
    nvim.keys(":An restart<CR>")
    eventually(nvim.server, True)


def test_arguments_complete(nvim: Neovim, root: Path) -> None:
    project.write(root, {"old records/first one/1.md": "# One\n", "old records/index.md": "# Index\n"})
    nvim.open(RASTER)
    nvim.keys(":cd src<CR>")
    for typed, completed in {
        "recl": "reclassify",
        "reclassify arch": "reclassify architecture",
        "merge vector": f"merge {VECTOR}",
        "supersede 矢量": f"supersede {VECTOR}",
        "move docs/gu": "move docs/guide.md",
        "import old records/": "import old records/first one/",
    }.items():
        nvim.keys(f":An {typed}<Tab>")
        eventually(lambda: nvim.lua("vim.fn.getcmdline()"), f"An {completed}")
        nvim.keys("<C-\\><C-n>")


def test_vim_pack_installs_it_from_a_git_url(root: Path, tmp_path: Path) -> None:
    remote = tmp_path / "agent-notes"
    for folder in ("plugin", "editors/neovim"):
        shutil.copytree(REPOSITORY / folder, remote / folder)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", remote]
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Plugin"]):
        subprocess.run([*git, *arguments], check=True)
    project.write(root, {SCRATCH: "[gone](gone.md)\n"})

    with neovim.running(root, tmp_path, remote.as_uri()) as nvim:
        nvim.open(SCRATCH)
        eventually(nvim.errors, [["links/missing-file", "gone.md"]])
        report = health(nvim)
        assert "A server is running" in report
        assert "ERROR" not in report and "WARNING" not in report

        nvim.keys(":help an<CR>")
        eventually(lambda: Path(nvim.file()).name, "an.txt")
        names = nvim.lua("vim.fn.getcompletion('An ', 'cmdline')")
        listed = json.loads((REPOSITORY / "editors/neovim/lua/an/commands.json").read_bytes())
        assert set(names) > {it["name"] for it in listed}
        assert [it for it in names if f"\n:An {it} " not in nvim.text("%")] == []
