"""Neovim loses nothing and saves nothing unasked when something is in the way of a change."""

import os
import re
import resource
import signal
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
    PROMOTED,
    SCRATCH,
    WINDOWS,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")

SOURCE = "src/cache.py"
SOURCE_TEXT = f"import time\n\n# 缓存 🗺️: see {CACHE}\ncompute_timeout(retries=3)\n"
POLLED = POLLING.replace("proposed", "implemented")

# Runs a command at the last moment: the server has planned, and its edit has arrived.
MEANWHILE = """(function()
  local handlers = vim.lsp.get_clients({{ name = 'an' }})[1].handlers
  local handle = handlers['{method}']
  handlers['{method}'] = function(...)
    handlers['{method}'] = handle
    vim.cmd([[{command}]])
    return handle(...)
  end
end)()"""


@pytest.fixture
def root(tmp_path: Path) -> Path:
    root = project.create(tmp_path.resolve() / "地图 app")
    (root / SOURCE).parent.mkdir(exist_ok=True)
    (root / SOURCE).write_bytes(SOURCE_TEXT.encode())
    return root


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


def promote(nvim: Neovim) -> None:
    said = len(nvim.said())
    nvim.keys(":An promote<CR>")
    eventually(lambda: nvim.lua("#_G.said + #_G.warned") > said, True)
    assert nvim.lua("_G.warned") == []


def rename_heading(nvim: Neovim, old: str, new: str) -> None:
    nvim.keys(f"gg/^## {old}<CR>wgrn")
    eventually(lambda: nvim.lua("vim.fn.getcmdprompt()"), "New Name: ")
    nvim.keys(f"<C-u>{new}<CR>")


def test_unsaved_typing_in_a_source_file_is_kept_and_not_saved(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    nvim.open(SOURCE)
    nvim.type("ggOfirst = '一'<CR>second = 2<Esc>")
    nvim.open(CACHE)
    promote(nvim)
    assert project.tree(root) == expected | {SOURCE: SOURCE_TEXT.encode()}
    assert nvim.buffers("bufmodified") == [SOURCE]
    assert nvim.advice()[0].startswith(f"{SOURCE}|1| not saved")

    nvim.keys(":silent wall<CR>")
    becomes(root, expected | {SOURCE: "first = '一'\nsecond = 2\n".encode() + expected[SOURCE]})


def test_a_note_with_unsaved_typing_moves_without_being_saved(nvim: Neovim, root: Path) -> None:
    before, expected = project.tree(root), after_shell(root, "promote", POLLING)
    nvim.open(POLLING)
    nvim.type("GA 草稿.<Esc>")
    promote(nvim)
    assert project.tree(root) == expected | {POLLED: before[POLLING]}
    assert nvim.buffers("bufmodified") == nvim.buffers("buflisted") == [POLLED]

    nvim.keys(":silent write<CR>")
    becomes(root, expected | {POLLED: expected[POLLED].replace(b"keep.", "keep. 草稿.".encode())})


def test_unsaved_typing_keeps_a_bom_crlf_and_no_final_newline(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    for path in (WINDOWS, GUIDE):
        nvim.open(path)
        nvim.type("ggo<CR>草稿 🎉<Esc>")
    nvim.open(CACHE)
    promote(nvim)
    nvim.keys(":silent noautocmd wall<CR>")
    typed = {
        path: expected[path].replace(ending.encode(), f"{ending * 2}草稿 🎉{ending}".encode(), 1)
        for path, ending in ((WINDOWS, "\r\n"), (GUIDE, "\n"))
    }
    becomes(root, expected | typed)


def test_a_buffer_that_is_not_utf8_does_not_hold_up_a_change(nvim: Neovim, root: Path) -> None:
    (root / "tile.bin").write_bytes(b"\xff\x00\xed\xa0\x80")
    expected = after_shell(root, "promote", CACHE)
    nvim.keys(":silent edit ++bin tile.bin<CR>")
    nvim.type("Atyped<Esc>")
    nvim.open(CACHE)
    promote(nvim)
    becomes(root, expected)


def test_a_final_newline_that_neovim_added_on_saving_stays(nvim: Neovim, root: Path) -> None:
    nvim.open(GUIDE)
    nvim.keys(":silent write<CR>")
    eventually(lambda: (root / GUIDE).read_bytes()[-1:], b"\n")
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    promote(nvim)
    becomes(root, expected)


@pytest.mark.parametrize("path", [SOURCE, WINDOWS, CACHE_ZH])
def test_a_buffer_that_is_behind_the_disk_loses_none_of_it(nvim: Neovim, root: Path, path: str) -> None:
    nvim.open(path)
    nvim.open(CACHE)
    (root / path).write_bytes((root / path).read_bytes().replace("缓存".encode(), "代理写的缓存".encode()))
    project.an(root, "pair", CACHE)
    expected = after_shell(root, "promote", CACHE)
    promote(nvim)
    becomes(root, expected)
    assert nvim.buffers("bufmodified") == []


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (f"call appendbufline('{SOURCE}', 0, 'typed = 1')", SOURCE),
        ("call append(0, 'typed')", CACHE),
    ],
    ids=["source", "note"],
)
def test_typing_while_a_command_runs_stops_it(nvim: Neovim, root: Path, command: str, path: str) -> None:
    before = project.tree(root)
    nvim.open(SOURCE)
    nvim.open(CACHE)
    nvim.lua(MEANWHILE.format(method="workspace/applyEdit", command=command))
    nvim.keys("gra")
    nvim.pick("Promote to Implemented")
    assert nvim.warning() == f"Agent Notes: {path} changed while the command ran; try again"
    assert project.tree(root) == before
    assert nvim.text(path).partition("\n")[2] == before[path].decode().rstrip("\n")


def test_typing_just_after_a_command_lands_where_the_cursor_was(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>GA")
    eventually(lambda: len(nvim.said()), 1)
    nvim.keys(" Typed.<Esc>")
    eventually(lambda: nvim.text(PROMOTED), expected[PROMOTED].decode() + " Typed.")


def test_an_edit_that_arrives_in_the_command_line_window_is_refused(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>q:")
    assert "command-line window" in nvim.warning()
    assert project.tree(root) == before


def test_a_write_by_another_program_while_a_command_runs_stops_it(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.open(CACHE)
    nvim.lua(
        MEANWHILE.format(method="workspace/applyEdit", command=f"call writefile(['x'], '{SOURCE}', 'a')")
    )
    nvim.keys(":An promote<CR>")
    assert f"{SOURCE} changed while" in nvim.warning()
    assert project.tree(root) == before | {SOURCE: before[SOURCE] + b"x\n"}


def test_a_heading_rename_follows_the_same_rules(nvim: Neovim, root: Path) -> None:
    (root / SCRATCH).write_bytes("# Scratch\n\n## 草稿 one\n\nText.\n".encode())
    linking = "# 链接 🎉\r\n\r\n见 🚦 [it](scratch.md#草稿-{})"
    for name in ("clean", "typed"):
        (root / f"docs/{name}.md").write_bytes(linking.format("one").encode())
    before = project.tree(root)
    nvim.open("docs/typed.md")
    nvim.type("ggo<CR>Typed.<Esc>")
    nvim.open(SCRATCH)

    nvim.lua(MEANWHILE.format(method="textDocument/rename", command="call setbufline('typed.md', 3, '改.')"))
    rename_heading(nvim, "草稿", "草稿 two")
    assert "docs/typed.md changed while" in nvim.warning()
    assert project.tree(root) == before

    rename_heading(nvim, "草稿", "草稿 two")
    renamed = {
        SCRATCH: before[SCRATCH].replace(b"one", b"two"),
        "docs/clean.md": linking.format("two").encode(),
    }
    eventually(lambda: project.tree(root), before | renamed)
    assert nvim.text("docs/typed.md") == "# 链接 🎉\n\n改.\n\n见 🚦 [it](scratch.md#草稿-two)"
    assert nvim.advice()[0].startswith("docs/typed.md|1| not saved")


@pytest.mark.parametrize("how", ["killed", "stopped"])
def test_a_command_replaces_a_dead_server(nvim: Neovim, root: Path, how: str) -> None:
    expected = after_shell(root, "promote", POLLING)
    nvim.open(SCRATCH)
    nvim.open(POLLING)
    if how == "killed":
        os.kill(nvim.server_pid(), signal.SIGKILL)
        assert "Client an quit" in nvim.warning()
    else:
        nvim.keys(":lsp stop<CR>")
    eventually(nvim.server, False)
    nvim.type("/^路况<CR>O我打的一段话。<CR><Esc>")
    promote(nvim)
    nvim.keys(":silent write<CR>")
    becomes(
        root,
        expected | {POLLED: expected[POLLED].replace("路况".encode(), "我打的一段话。\n\n路况".encode())},
    )

    # Neovim has stopped watching the note, which changed while it had no server, but not the other buffer.
    for path in (POLLED, SCRATCH):
        nvim.keys(f":silent buffer {path}<CR>GA [旧](gone.md)<Esc>")
        eventually(nvim.file, path)
        eventually(nvim.errors, [["links/missing-file", "gone.md"]])
        nvim.keys("u")
        eventually(nvim.errors, [])


def test_a_server_that_dies_at_work_is_reported_and_replaced(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    server = nvim.server_pid()
    os.kill(server, signal.SIGSTOP)
    nvim.keys(":An promote<CR>")
    pending = "vim.inspect(vim.lsp.get_clients()[1].requests)"
    eventually(lambda: "executeCommand" in nvim.lua(pending), True)
    os.kill(server, signal.SIGKILL)
    assert "the server ended before it answered" in nvim.warning() + nvim.warning()
    promote(nvim)
    becomes(root, expected)


def test_restart_replaces_a_server_that_hangs(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    os.kill(nvim.server_pid(), signal.SIGSTOP)
    nvim.keys(":An promote<CR>:An restart<CR>")
    assert "the server ended before it answered" in nvim.warning()
    promote(nvim)
    becomes(root, expected)


def test_a_doubled_command_applies_once(nvim: Neovim, root: Path) -> None:
    expected = after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    # The third comes just after the first has ended.
    again = "vim.schedule(function() vim.cmd('An promote'); vim.g.repeated = true end)"
    nvim.lua(
        f"vim.api.nvim_create_autocmd('FileType', {{ pattern = 'qf', callback = function() {again} end }})"
    )
    nvim.keys(":An promote<CR>:An promote<CR>")
    eventually(lambda: nvim.lua("vim.g.repeated"), True)
    becomes(root, expected)
    assert len(nvim.said()) == 1


@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
def test_a_read_only_file_stops_the_change(nvim: Neovim, root: Path, is_open: bool) -> None:
    before = project.tree(root)
    (root / WINDOWS).chmod(0o444)
    for path in [WINDOWS] * is_open + [CACHE]:
        nvim.open(path)
    nvim.keys(":An promote<CR>")
    assert re.search(f"{WINDOWS} .*read-only", nvim.warning())
    assert project.tree(root) == before
    assert (nvim.file(), nvim.buffers("bufmodified")) == (CACHE, [])


def test_a_read_only_buffer_stops_the_change(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.keys(f":view {GUIDE}<CR>")
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>")
    assert nvim.warning() == f"Agent Notes: {GUIDE} is open in a read-only buffer"
    assert project.tree(root) == before


def test_a_write_that_fails_half_way_is_taken_back(nvim: Neovim, root: Path) -> None:
    (root / SOURCE).write_bytes(SOURCE_TEXT.encode() + b"pass\n" * 40_000)
    before = project.tree(root)
    nvim.open(CACHE)
    # Like a full disk, this lets the file grow by no byte. The note has moved by then.
    nvim.lua("vim.uv.new_signal():start('sigxfsz', function() end)")
    resource.prlimit(nvim.pid(), resource.RLIMIT_FSIZE, (len(before[SOURCE]), len(before[SOURCE])))
    nvim.keys(":An promote<CR>")
    assert nvim.warning() == f"Agent Notes: {SOURCE} cannot be changed: file too large"
    assert project.tree(root) == before
    assert not (root / PROMOTED).parent.exists()
    assert (nvim.file(), nvim.buffers("bufmodified")) == (CACHE, [])


@pytest.mark.parametrize("here_too", [False, True], ids=["there", "here-too"])
def test_a_file_that_is_open_in_another_neovim_stops_the_change(
    nvim: Neovim, root: Path, tmp_path: Path, here_too: bool
) -> None:
    before, expected = project.tree(root), after_shell(root, "promote", CACHE)
    if here_too:
        nvim.open(SOURCE)
    nvim.open(CACHE)
    with neovim.running(root, tmp_path) as other:
        other.keys(f":edit {SOURCE}<CR>")
        eventually(other.file, SOURCE)
        if here_too:
            assert "W325" in other.warning()
        nvim.keys(":An promote<CR>")
        assert f"{SOURCE} is open in another Neovim" in nvim.warning()
        assert project.tree(root) == before
        other.keys(":bdelete<CR>")
        eventually(other.buffers, [])
    promote(nvim)
    becomes(root, expected)


def test_typing_that_a_crash_left_in_a_swap_file_stops_the_change(
    nvim: Neovim, root: Path, tmp_path: Path
) -> None:
    before = project.tree(root)
    with neovim.running(root, tmp_path) as other:
        other.open(SOURCE)
        other.type("Otyped = 1<Esc>:silent preserve<CR>")
        swap = other.lua("vim.fn.swapname('%')")
    eventually(lambda: nvim.lua(f"vim.fn.swapinfo([[{swap}]]).pid"), 0)
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>")
    assert f"{SOURCE} has unsaved changes in a swap file" in nvim.warning()
    assert project.tree(root) == before


def test_redo_after_undo_leaves_the_promotion_whole(nvim: Neovim, root: Path) -> None:
    before, expected = project.tree(root), after_shell(root, "promote", CACHE)
    nvim.open(CACHE)
    promote(nvim)
    nvim.type("u")
    assert nvim.text(PROMOTED) == before[CACHE].decode()
    eventually(lambda: nvim.errors() != [], True)
    nvim.type("<C-r>")
    eventually(nvim.error_count, 0)
    assert nvim.buffers("bufmodified") == []
    becomes(root, expected)


@pytest.mark.parametrize("note", [POLLING, CACHE], ids=["single", "translated"])
@pytest.mark.parametrize("save", ["", ":silent write<CR>"], ids=["unsaved", "saved"])
def test_after_undo_an_action_leads_back(nvim: Neovim, root: Path, note: str, save: str) -> None:
    before = project.tree(root)
    nvim.open(note)
    promote(nvim)
    nvim.type(f"u{save}")
    nvim.keys("gg2jgra")
    nvim.pick("Move back to proposed")
    eventually(lambda: len(nvim.said()), 2)
    assert any(it.startswith(f"{note}|1| not saved") for it in nvim.advice()) == (not save)
    nvim.keys(":silent wall<CR>")
    becomes(root, before)
    eventually(nvim.error_count, 0)
