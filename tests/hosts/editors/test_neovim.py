"""Real headless Neovim with editors/neovim, driven by keystrokes."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from hosts.editors import project
from hosts.editors.project import (
    CACHE,
    CACHE_ZH,
    GUIDE,
    POLLING,
    PROMOTED,
    RASTER,
    SCRATCH,
    VECTOR,
    WINDOWS,
    after_shell,
    becomes,
    eventually,
)

REPOSITORY = Path(__file__).parents[3]

# A user who strips trailing spaces on save. Menus and messages are kept where a test can see them.
HABITS = """
vim.api.nvim_create_autocmd('BufWritePre', { command = [[silent! %s/ \\+$//e]] })
vim.g.said = ''
vim.notify = function(message) vim.g.said = vim.g.said .. message .. '\\n' end
vim.ui.select = function(items, options, done)
  _G.menu = vim.tbl_map(options.format_item or tostring, items)
  _G.pick = function(index) _G.menu = nil; done(items[index]) end
end
"""


class Neovim:
    def __init__(self, program: str, socket: str, root: Path) -> None:
        self._remote = [program, "--clean", "--headless", "--server", socket]
        self.root = root

    def _call(self, *arguments: str) -> str:
        done = subprocess.run(
            [*self._remote, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def keys(self, keys: str) -> None:
        self._call("--remote-send", keys)

    def lua(self, expression: str) -> Any:
        quoted = f"vim.json.encode({{ {expression} }})".replace("'", "''")
        return next(iter(json.loads(self._call("--remote-expr", f"luaeval('{quoted}')"))), None)

    def file(self) -> str:
        return os.path.relpath(self.lua("vim.api.nvim_buf_get_name(0)") or "/", self.root)

    def open(self, path: str) -> None:
        self.keys(f":edit {path}<CR>")
        eventually(self.file, path)
        eventually(self.server, True)

    def server(self) -> bool:
        return bool(self.lua("#vim.lsp.get_clients({ name = 'an', bufnr = 0 })"))

    def pick(self, title: str) -> None:
        eventually(lambda: title in (self.lua("_G.menu") or ()), True)
        self.lua(f"_G.pick({self.lua('_G.menu').index(title) + 1})")

    def errors(self) -> list[list[Any]]:
        """The rule and the underlined text of each error in the current buffer."""
        return self.lua(
            "vim.tbl_map(function(it) return { it.code, vim.fn.getline(it.lnum + 1)"
            ":sub(it.col + 1, it.end_col) } end, vim.diagnostic.get(0, { severity = 1 }))"
        )

    def said(self, words: str) -> None:
        eventually(lambda: words if words in (said := self.lua("vim.g.said")) else said, words)

    def buffers(self, which: str = "bufloaded") -> list[str]:
        names = self.lua(
            f"vim.tbl_map(function(it) return it.name end, vim.fn.getbufinfo({{ {which} = 1 }}))"
        )
        return sorted(os.path.relpath(it, self.root) for it in names if it)


def documented_setup() -> str:
    """The Lua in the manual, which is thereby tested as it is printed."""
    blocks = (REPOSITORY / "docs/editors.md").read_text(encoding="utf-8").split("```lua\n")[1:]
    setup = "".join(it.partition("```")[0] for it in blocks)
    return setup.replace("/path/to/clone", REPOSITORY.as_posix())


@pytest.fixture
def root(tmp_path: Path) -> Path:
    return project.create(tmp_path.resolve() / "地图 app")


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    program = project.program("AN_TEST_NVIM", "nvim")
    with tempfile.TemporaryDirectory() as home:  # Short, as the path of a socket must be.
        init, socket = Path(home, "init.lua"), Path(home, "socket")
        init.write_text(documented_setup() + HABITS, encoding="utf-8")
        folders = {f"XDG_{it}_HOME": str(tmp_path / it) for it in ("CONFIG", "DATA", "STATE", "CACHE")}
        process = subprocess.Popen(
            [program, "--headless", "-n", "-i", "NONE", "-u", init, "--listen", socket],
            cwd=root,
            env=os.environ | folders,
            stdin=subprocess.DEVNULL,
        )
        try:
            eventually(socket.exists, True)
            editor = Neovim(program, str(socket), root)
            eventually(lambda: editor.lua("vim.v.vim_did_enter"), 1)
            yield editor
            assert not re.search(r"E\d+:|Error|traceback", editor.lua("vim.fn.execute('messages')"))
        finally:
            process.terminate()
            process.wait(30)


def test_a_broken_link_is_underlined_and_completion_writes_a_good_one(nvim: Neovim, root: Path) -> None:
    nvim.open(SCRATCH)
    nvim.keys("GA [旧](gone.md)<Esc>")
    eventually(nvim.errors, [["links/missing-file", "gone.md"]])

    nvim.keys("uGA [瓦片](")
    offered = "vim.tbl_map(function(it) return it.abbr end, vim.fn.complete_info().items)"
    eventually(lambda: "Poll for traffic" in nvim.lua(offered), True)
    nvim.keys("矢量")
    eventually(lambda: nvim.lua(offered), ["Draw vector tiles 矢量瓦片"])
    nvim.keys("<C-n><C-y>)<Esc>:write<CR>")
    eventually(lambda: (root / SCRATCH).read_bytes().decode(), f"# Scratch\n\n草稿 🎉 [瓦片](../{VECTOR})\n")
    eventually(nvim.errors, [])
    project.an(root, "verify")


def test_completion_fills_an_empty_note_with_the_whole_skeleton(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "new", "Night mode", "--class", "feature")
    (created,) = expected.keys() - project.tree(root).keys()
    nvim.open(created)
    nvim.keys("i#")
    eventually(lambda: nvim.lua("vim.fn.pumvisible()"), 1)
    nvim.keys("<C-n><C-y>")
    eventually(lambda: "## Risks" in nvim.lua("vim.fn.getline(1, '$')"), True)
    assert "\n".join(nvim.lua("vim.fn.getline(1, '$')")).rstrip() == expected[created].decode().rstrip()


def test_a_change_on_disk_updates_the_diagnostics(nvim: Neovim, root: Path) -> None:
    nvim.open(WINDOWS)
    (root / GUIDE).rename(root / "docs/away.md")
    eventually(nvim.errors, [["links/missing-file", "guide.md"]])
    (root / "docs/away.md").rename(root / GUIDE)
    eventually(nvim.errors, [])


@pytest.mark.parametrize("others", [[], [GUIDE, WINDOWS, CACHE_ZH]], ids=["alone", "others-open"])
def test_the_promote_action_writes_what_the_shell_does(nvim: Neovim, root: Path, others: list[str]) -> None:
    expected = after_shell(root, "promote", CACHE)
    for path in (*others, CACHE):
        nvim.open(path)
    nvim.keys("gra")
    nvim.pick("Promote to implemented")
    becomes(root, expected)
    assert expected[WINDOWS].decode().startswith(f"\ufeff# 😀 [缓存](../{PROMOTED}#decision)\r\n")
    assert nvim.file() == PROMOTED
    assert nvim.buffers() == sorted(it.replace("proposed", "implemented") for it in (*others, CACHE))
    assert nvim.buffers("bufmodified") == []
    assert "written" not in nvim.lua("vim.fn.execute('messages')")
    assert nvim.lua("{ vim.bo.fixendofline, vim.o.eventignore }") == [True, ""]
    eventually(lambda: nvim.lua("#vim.diagnostic.get(nil, { severity = 1 })"), 0)


def test_promote_then_reclassify_ignore_editorconfig(nvim: Neovim, root: Path) -> None:
    (root / "docs/.editorconfig").write_text("[*]\nend_of_line = lf\ncharset = utf-8\n")
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>")
    becomes(root, expected)

    expected = after_shell(root, "move", PROMOTED, PROMOTED.replace("architecture", "feature"))
    nvim.keys(":An reclassify<CR>")
    nvim.pick("feature")
    becomes(root, expected)


def test_a_quick_fix_finishes_a_move_made_by_hand(nvim: Neovim, root: Path) -> None:
    moved = POLLING.replace("proposed", "implemented")
    (root / POLLING).rename(root / moved)
    expected = after_shell(root, "promote", moved)
    nvim.open(moved)
    nvim.keys("gra")
    nvim.pick("Promote: finish the move to implemented")
    becomes(root, expected)


def test_the_reject_action_asks_for_the_reason(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "reject", POLLING, "--reason", "太耗电 🔋")
    nvim.open(POLLING)
    nvim.keys("gra")
    nvim.pick("Reject this proposal")
    eventually(lambda: nvim.lua("vim.fn.getcmdprompt()"), "Why is this proposal rejected? ")
    nvim.keys("太耗电 🔋<CR>")
    becomes(root, expected)


def test_archive_drops_the_old_buffer_and_reloads_those_that_link_to_it(nvim: Neovim, root: Path) -> None:
    expected, archived = after_shell(root, "archive", RASTER), RASTER.replace("implemented", "archived")
    nvim.open(GUIDE)
    nvim.open(RASTER)
    nvim.keys(":split<CR>gra")
    nvim.pick("Archive and seal this note")
    becomes(root, expected)
    eventually(nvim.buffers, [archived, GUIDE])
    assert nvim.file() == archived
    assert nvim.lua("vim.fn.winnr('$')") == 2
    assert nvim.lua(f"vim.fn.getbufline('{GUIDE}', 1, '$')") == expected[GUIDE].decode().split("\n")


def test_new_works_before_any_file_is_open(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "new", "Offline search 离线搜索", "--class", "feature")
    (created,) = expected.keys() - project.tree(root).keys()
    nvim.keys(":An new Offline search 离线搜索<CR>")
    nvim.pick("feature")
    nvim.pick("proposed")
    becomes(root, expected)
    eventually(nvim.file, created)
    eventually(nvim.server, True)
    assert nvim.lua("#vim.lsp.get_clients()") == 1


def test_a_refusal_is_shown_and_changes_nothing(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.open(RASTER)
    nvim.keys("GAMore.<Esc>:An archive<CR>")
    nvim.said("has unsaved changes")
    assert project.tree(root) == before


def test_restart_attaches_a_new_server(nvim: Neovim) -> None:
    nvim.open(SCRATCH)
    ids = "vim.tbl_map(function(it) return it.id end, vim.lsp.get_clients({ bufnr = 0 }))"
    (old,) = nvim.lua(ids)
    nvim.keys(":An restart<CR>")
    eventually(lambda: nvim.lua(ids), [old + 1])
    nvim.keys("GA [旧](gone.md)<Esc>")
    eventually(nvim.errors, [["links/missing-file", "gone.md"]])


def test_a_missing_program_is_met_with_how_to_install_it(nvim: Neovim) -> None:
    nvim.keys(":lua vim.lsp.config('an', { cmd = { 'no-such-an', 'lsp' } })<CR>:An new<CR>")
    nvim.said("cannot find `no-such-an`; install it with `uv tool install")
