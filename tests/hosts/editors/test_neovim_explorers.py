"""A rename in a file explorer repairs the links, and saves them as any other change does."""

import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

from hosts.editors import neovim, project
from hosts.editors.neovim import Neovim
from hosts.editors.project import (
    CACHE,
    CACHE_ZH,
    GUIDE,
    POLLING,
    ROUTER,
    ROUTES,
    WINDOWS,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")

RENAMED = CACHE.replace("cache-tiles", "keep-tiles")

# What oil.nvim, snacks.nvim and nvim-lsp-file-operations do by default: they ask the running servers,
# wait a second, and apply the answer to buffers that they do not save. Only oil.nvim has the two events.
EXPLORER = """(function(old, new, is_oil)
  local function announce(event)
    local actions = { { type = 'move', src_url = 'oil://' .. old, dest_url = 'oil://' .. new } }
    if is_oil then
      vim.api.nvim_exec_autocmds('User', { pattern = event, data = { actions = actions } })
    end
  end
  announce('OilActionsPre')
  local params = { files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } } }
  local clients = vim.lsp.get_clients({ method = 'workspace/willRenameFiles' })
  for _, client in ipairs(clients) do
    local answer = client:request_sync('workspace/willRenameFiles', params, 1000, 0)
    vim.lsp.util.apply_workspace_edit(answer.result, client.offset_encoding)
  end
  assert(vim.uv.fs_stat(new) or vim.uv.fs_rename(old, new))
  for _, client in ipairs(clients) do
    client:notify('workspace/didRenameFiles', params)
  end
  announce('OilActionsPost')
end)"""


@pytest.fixture
def root(tmp_path: Path) -> Path:
    root = project.create(tmp_path.resolve() / "地图 app")
    project.write(root, project.WITH_CODE)
    return root


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


def rename(nvim: Neovim, old: str, new: str, *, is_oil: bool = True) -> None:
    nvim.lua(f"{EXPLORER}('{nvim.root / old}', '{nvim.root / new}', {str(is_oil).lower()})")


def test_oil_moves_a_note_and_a_folder_before_any_file_is_open(nvim: Neovim, root: Path) -> None:
    folder = os.path.dirname(POLLING)
    for old, new in ((CACHE, RENAMED), (folder, folder.replace("feature", "process"))):
        expected = after_shell(root, "move", old, new)
        rename(nvim, old, new)
        becomes(root, expected)
    assert nvim.listed() == ["[No Name]"]


def test_renaming_code_rewrites_and_saves_the_note_that_names_it(nvim: Neovim, root: Path) -> None:
    before = (root / ROUTES).read_text()
    nvim.open(ROUTES)
    for old, new, path in ((ROUTER, "src/routing.py", "src/routing.py"), ("src", "lib", "lib/routing.py")):
        rename(nvim, old, new)
        assert (root / ROUTES).read_text() == before.replace(ROUTER, path) == nvim.text(ROUTES) + "\n"
    assert (nvim.listed(), nvim.buffers("bufmodified")) == ([ROUTES], [])


def test_another_explorer_waits_for_a_slow_server_and_typing_is_not_saved(nvim: Neovim, root: Path) -> None:
    before, expected = project.tree(root), after_shell(root, "move", CACHE, RENAMED)
    nvim.open(CACHE_ZH)
    nvim.open(GUIDE)
    nvim.type("ggA and more<Esc>")
    server = nvim.server_pid()
    os.kill(server, signal.SIGSTOP)
    threading.Timer(1.3, os.kill, [server, signal.SIGCONT]).start()
    rename(nvim, CACHE, RENAMED, is_oil=False)
    assert project.tree(root) == expected | {GUIDE: before[GUIDE]}
    assert RENAMED in nvim.text(GUIDE)
    assert nvim.advice()[0].startswith(f"{GUIDE}|1| not saved")
    assert nvim.buffers() == [RENAMED.replace(".md", ".zh.md"), GUIDE]


def test_a_rename_that_a_command_made_before_is_repaired_too(nvim: Neovim, root: Path) -> None:
    before, expected = project.tree(root), after_shell(root, "move", GUIDE, "docs/manual.md")
    nvim.keys(":setfiletype neo-tree<CR>")
    eventually(lambda: nvim.lua("#vim.lsp.get_clients()"), 1)
    nvim.open(GUIDE)
    nvim.keys(":An move docs/manual.md<CR>")
    becomes(root, expected)
    eventually(lambda: len(nvim.said()), 1)
    nvim.open(POLLING)
    rename(nvim, "docs/manual.md", GUIDE, is_oil=False)
    becomes(root, before)
    rename(nvim, GUIDE, "docs/manual.md", is_oil=False)
    becomes(root, expected)


def test_a_hook_that_reports_a_rename_afterwards_repairs_it_once(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "move", GUIDE, "guide.md")
    nvim.open(POLLING)
    (root / GUIDE).rename(root / "guide.md")
    for _ in range(2):
        rename(nvim, GUIDE, "guide.md", is_oil=False)
        becomes(root, expected)


def test_links_that_cannot_be_repaired_are_not_passed_over_in_silence(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.keys(f":view {WINDOWS}<CR>")
    eventually(nvim.server, True)
    rename(nvim, GUIDE, "docs/manual.md")
    assert nvim.warning().endswith(f"the links were not repaired: {WINDOWS} is open in a read-only buffer")
    assert (root / WINDOWS).read_bytes() == before[WINDOWS]
