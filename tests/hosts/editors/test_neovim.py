"""What the Neovim plugin does when nothing is in its way."""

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
    RASTER,
    SCRATCH,
    VECTOR,
    WINDOWS,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")


@pytest.fixture
def root(tmp_path: Path) -> Path:
    return project.create(tmp_path.resolve() / "地图 app")


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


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
    nvim.pick("Promote to Implemented")
    becomes(root, expected)
    assert expected[WINDOWS].decode().startswith(f"\ufeff# 😀 [缓存](../{PROMOTED}#decision)\r\n")
    assert nvim.file() == PROMOTED
    assert nvim.buffers() == sorted(it.replace("proposed", "implemented") for it in (*others, CACHE))
    assert nvim.buffers("bufmodified") == []
    assert nvim.text(PROMOTED) == expected[PROMOTED].decode()
    eventually(nvim.error_count, 0)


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
    nvim.pick("Reject Proposal")
    eventually(lambda: nvim.lua("vim.fn.getcmdprompt()"), "Why is this proposal rejected? ")
    nvim.keys("太耗电 🔋<CR>")
    becomes(root, expected)


def test_archive_drops_the_old_buffer_and_reloads_those_that_link_to_it(nvim: Neovim, root: Path) -> None:
    expected, archived = after_shell(root, "archive", RASTER), RASTER.replace("implemented", "archived")
    nvim.open(GUIDE)
    nvim.open(RASTER)
    nvim.keys(":split<CR>gra")
    nvim.pick("Archive Note")
    nvim.answer("y")
    becomes(root, expected)
    eventually(nvim.buffers, [archived, GUIDE])
    assert nvim.file() == archived
    assert nvim.lua("#vim.fn.win_findbuf(vim.fn.bufnr())") == 2
    assert nvim.text(GUIDE) == expected[GUIDE].decode()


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
    assert "has unsaved changes" in nvim.warning()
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
    assert "cannot find `no-such-an`; install it with `uv tool install" in nvim.warning()


def test_advice_goes_to_the_quickfix_window_and_leaves_the_cursor_alone(nvim: Neovim) -> None:
    nvim.open(CACHE)
    nvim.keys(":An promote<CR>")
    eventually(lambda: len(nvim.said()), 1)
    assert "Acceptance criteria" in "\n".join(nvim.advice())
    assert nvim.file() == PROMOTED


def test_renaming_a_heading_that_a_sealed_note_links_to_gives_notice(nvim: Neovim, root: Path) -> None:
    link = b"There is no [map](../../../../docs/scratch.md#maps)."
    (root / SCRATCH).write_bytes(b"# Scratch\n\n## Maps\n")
    (root / RASTER).write_bytes((root / RASTER).read_bytes().replace(b"There is no map.", link))
    project.an(root, "archive", RASTER)
    nvim.open(SCRATCH)
    nvim.keys("G$grn")
    eventually(lambda: nvim.lua("vim.fn.getcmdprompt()"), "New Name: ")
    nvim.keys("<C-u>Charts<CR>")
    eventually(nvim.said, ["Renamed to “Charts”"])
    assert RASTER.replace("implemented", "archived") in "\n".join(nvim.advice())


def test_archiving_an_unwritten_note_asks_each_time(nvim: Neovim, root: Path) -> None:
    known = project.tree(root).keys()
    project.an(root, "new", "Night mode", "--class", "feature", "--lifecycle", "implemented")
    before = project.tree(root)
    (created,) = before.keys() - known
    nvim.open(created)
    nvim.keys(":An archive<CR>")
    nvim.answer("<Esc>")
    nvim.keys(":An archive<CR>")
    nvim.question()
    assert project.tree(root) == before
    nvim.answer("y")
    eventually(nvim.file, created.replace("implemented", "archived"))


def test_fix_all_works_on_what_was_typed_while_its_menu_was_open(nvim: Neovim, root: Path) -> None:
    (root / SCRATCH).write_bytes(b"# Scratch\n\nOne line\nand another.\n")
    nvim.open(SCRATCH)
    eventually(lambda: len(nvim.errors()), 1)
    nvim.keys(":lua vim.lsp.buf.code_action({ context = { only = { 'source.fixAll' } } })<CR>")
    (title,) = nvim.menu()
    nvim.type("ggo<CR>Typed.<Esc>")
    nvim.pick(title)
    eventually(lambda: nvim.text(SCRATCH), "# Scratch\n\nTyped.\n\nOne line and another.")


def test_an_empty_reason_is_refused_in_words(nvim: Neovim, root: Path) -> None:
    before = project.tree(root)
    nvim.open(POLLING)
    nvim.keys(":An reject<CR>")
    nvim.prompt()
    nvim.keys(" <CR>")
    assert "reason" in nvim.warning()
    assert project.tree(root) == before


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"], ids=["none", "lf", "crlf"])
def test_a_fix_within_the_current_file_is_left_to_the_user_to_save(
    nvim: Neovim, root: Path, ending: str
) -> None:
    wrapped = "\ufeff# 草稿 🎉\n\nOne line\nand 🎉 another.".replace("\n", ending or "\n") + ending
    (root / SCRATCH).write_bytes(wrapped.encode())
    before, expected = project.tree(root), after_shell(root, "fix")
    nvim.open(SCRATCH)
    eventually(lambda: len(nvim.errors()), 1)
    nvim.keys("Ggra")
    nvim.pick("Join")
    eventually(lambda: nvim.buffers("bufmodified"), [SCRATCH])
    assert project.tree(root) == before
    nvim.keys(":write<CR>")
    becomes(root, expected)
