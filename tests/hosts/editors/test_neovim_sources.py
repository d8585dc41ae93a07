"""What Neovim shows between the code and the notes, and what it leaves to the language's own server."""

import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from drivers import records
from hosts.editors import neovim, project
from hosts.editors.neovim import Neovim
from hosts.editors.project import (
    DECISION,
    GONE,
    MAILING,
    POLLING,
    ROUTER,
    ROUTES,
    SHARING,
    VECTOR,
    WALKING,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")

LENSES = f"{DECISION} | Decision: Draw vector tiles 矢量瓦片"
DEFAULTS = "{ vim.bo.omnifunc, vim.bo.tagfunc, vim.bo.formatexpr, vim.fn.maparg('K', 'n') }"

# Stands for the language's own server, and notes what it is asked.
OTHER_SERVER = """vim.lsp.start({ name = 'other', cmd = function()
  _G.asked = {}
  local offers = {
    renameProvider = true, documentFormattingProvider = true, hoverProvider = true, codeLensProvider = {},
  }
  return {
    request = function(method, _, done)
      table.insert(_G.asked, method)
      done(nil, method == 'initialize' and { capabilities = offers } or nil)
      return true
    end,
    notify = function() return true end,
    is_closing = function() return false end,
    terminate = function() end,
  }
end })"""


@pytest.fixture
def root(tmp_path: Path) -> Path:
    root = project.create(tmp_path.resolve() / "地图 app")
    project.write(root, project.WITH_CODE)
    return root


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


def test_a_lens_names_the_decision_opens_it_and_follows_the_disk(nvim: Neovim, root: Path) -> None:
    nvim.open(ROUTER)
    eventually(lambda: nvim.screen()[:2], [LENSES, "import heapq"])
    nvim.type("Go<Esc>yy60pG")
    nvim.shows(DECISION, 0)
    nvim.keys("gg")
    nvim.shows(DECISION)
    nvim.type("Oimport os<Esc>")
    eventually(lambda: nvim.screen()[:2], [LENSES, "import os"])
    (root / ROUTES).write_text((root / ROUTES).read_text().replace("Contract the", "Shrink the"))
    nvim.shows("Decision: Shrink the road graph")

    nvim.keys("grx")
    nvim.pick("Decision: Shrink")
    eventually(nvim.file, ROUTES)
    eventually(nvim.server, True)
    nvim.keys("/contract_graph<CR><C-]>")
    eventually(nvim.file, ROUTER)
    assert nvim.lua("vim.fn.getline('.')") == "def contract_graph(roads):"
    assert len(nvim.lua("vim.api.nvim_get_proc_children(vim.fn.getpid())")) == 1


def test_the_lens_is_on_show_again_on_returning_to_a_buffer(nvim: Neovim) -> None:
    nvim.open(ROUTER)
    nvim.shows(DECISION)
    nvim.keys("4G")
    for way_back in (":buffer router<CR>", ":bprevious<CR>", "<C-^>", "<C-o>"):
        nvim.open(POLLING)
        nvim.keys(way_back)
        eventually(lambda: nvim.screen()[:2], [LENSES, "import heapq"])

    nvim.type("Go<Esc>yy60pG")
    nvim.shows(DECISION, 0)
    nvim.keys("4G")
    nvim.shows(DECISION)
    nvim.keys("<C-e>")
    eventually(lambda: nvim.screen()[0], "import heapq")


def test_files_opened_before_the_first_note_get_their_lens(tmp_path: Path) -> None:
    root = tmp_path.resolve() / "young"
    project.write(root, {ROUTER: project.WITH_CODE[ROUTER]})
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    with neovim.running(root, tmp_path) as nvim:
        nvim.open(ROUTER)
        nvim.keys(":split other.py<CR>")
        eventually(nvim.file, "other.py")
        assert nvim.lua("#vim.lsp.get_clients()") == 0
        project.write(root, {ROUTES: project.WITH_CODE[ROUTES]})
        nvim.keys("<C-w>p")
        nvim.shows(DECISION)
        assert nvim.lua("#vim.lsp.get_clients({ bufnr = vim.fn.bufnr('other.py') })") == 1


def test_a_repository_with_only_decision_records_gets_lenses_guards_and_a_list(tmp_path: Path) -> None:
    root = tmp_path.resolve() / "records"
    project.write(root, {**records.RECORDS, records.CODE: records.SEARCH})
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    with neovim.running(root, tmp_path) as nvim:
        nvim.open(records.CODE)
        nvim.shows("Decision: ADR-0002: Search with Lunr")
        nvim.type("Goimport elastic<Esc>")
        eventually(nvim.error_count, 1)
        nvim.keys("u:An list<CR>")
        nvim.pick("ADR-0004: Index zeppelins [unknown")
        eventually(nvim.file, records.ODD)


def test_a_note_shows_its_successor_or_a_close_rejection(nvim: Neovim) -> None:
    nvim.open(WALKING)
    eventually(lambda: nvim.screen()[0], "Superseded by: Contract the road graph")
    nvim.open(SHARING)
    nvim.shows("Rejected on a close topic: Send each")

    nvim.keys(":lua vim.lsp.codelens.enable()<CR>")
    eventually(lambda: len(nvim.lua("vim.lsp.codelens.get({ bufnr = 0 })")), 1)
    nvim.shows("Rejected on a close topic: Send each")  # Once, though Neovim now draws it.
    nvim.keys(f"{nvim.lua('vim.lsp.codelens.get({ bufnr = 0 })[1].lens.range.start.line') + 1}Ggrx")
    eventually(nvim.file, MAILING)


def test_a_citation_has_hover_definition_and_hints_as_it_is_typed(nvim: Neovim) -> None:
    nvim.open(ROUTER)
    nvim.type(f"Go# {GONE}<CR>{WALKING}<Esc>")
    eventually(nvim.hints, ["refs/missing-note", "refs/superseded-note"])
    nvim.keys("3G$:lua vim.lsp.buf.hover()<CR>")
    nvim.shows("Draw vector tiles 矢量瓦片.")  # The Decision, which ends as a sentence does.
    nvim.type("u")
    eventually(nvim.hints, [])
    nvim.keys("3G$:lua vim.lsp.buf.definition()<CR>")
    eventually(nvim.file, VECTOR)


def test_the_defaults_and_the_language_s_own_server_are_left_alone(nvim: Neovim) -> None:
    nvim.keys(":setfiletype python<CR>")
    eventually(lambda: nvim.lua("vim.bo.filetype"), "python")
    defaults = nvim.lua(DEFAULTS)
    nvim.open(ROUTER)
    nvim.shows(DECISION)
    assert nvim.lua(DEFAULTS) == defaults

    nvim.lua(OTHER_SERVER)
    assert nvim.clients() == ["an-sources", "other"]
    for method in ("completion", "rename", "formatting", "documentSymbol", "references"):
        filters = f"{{ bufnr = 0, name = 'an-sources', method = 'textDocument/{method}' }}"
        assert nvim.lua(f"#vim.lsp.get_clients({filters})") == 0
    nvim.keys(":lua vim.lsp.buf.format(); vim.lsp.buf.rename('other')<CR>3G$K")
    nvim.shows("Draw vector tiles 矢量瓦片.")  # The Decision, which ends as a sentence does.
    methods = ["initialize", *(f"textDocument/{it}" for it in ("formatting", "rename", "hover"))]
    assert (nvim.lua("_G.asked"), nvim.lua("_G.menu")) == (methods, None)


def test_huge_binary_and_foreign_files_are_not_sent(nvim: Neovim, root: Path) -> None:
    cited = f"# {GONE}\n".encode()
    files = {
        "huge.py": cited + b"pass\n" * 110_000,
        "tile.bin": cited + b"\0\1\2",
        "latin.py": cited + b"# caf\xe9\n",
        "../plain/main.py": cited,
        ".git/COMMIT_EDITMSG": cited,
    }
    (root.parent / "plain/.git").mkdir(parents=True)
    for path, data in files.items():
        (root / path).write_bytes(data)
        nvim.open(path)
    (root / "BUILDING").write_bytes(cited)
    nvim.open("BUILDING")  # It has no file type.
    eventually(nvim.hints, ["refs/missing-note"])
    served = "vim.tbl_map(function(it) return vim.tbl_count(it.attached_buffers) end, vim.lsp.get_clients())"
    assert sorted(nvim.lua(served)) == [0, 1]

    nvim.type(":silent read huge.py<CR>")
    eventually(nvim.clients, [])
    eventually(nvim.hints, [])


def test_the_setting_is_switched_by_a_restart(nvim: Neovim) -> None:
    nvim.open(ROUTER)
    nvim.type(f"Go# {GONE}<Esc>")
    eventually(nvim.hints, ["refs/missing-note"])
    nvim.keys(":lua vim.g.an_source_files = false<CR>:An restart<CR>")
    nvim.shows(DECISION, 0)
    nvim.open(WALKING)
    nvim.shows("Superseded by: Contract")
    assert nvim.lua("vim.lsp.get_clients({ bufnr = 0 })[1].config.init_options.sourceFiles") is False
    nvim.open(ROUTER)
    assert (nvim.clients(), nvim.hints()) == ([], [])

    nvim.keys(":lua vim.g.an_source_files = nil<CR>:An restart<CR>gg")
    nvim.shows(DECISION)
    eventually(nvim.hints, ["refs/missing-note"])


def test_the_next_server_gets_what_was_typed_while_there_was_none(nvim: Neovim, root: Path) -> None:
    nvim.open(ROUTER)
    nvim.shows(DECISION)
    os.kill(nvim.server_pid(), signal.SIGKILL)
    assert "Client an quit" in nvim.warning()
    eventually(nvim.clients, [])
    nvim.shows(DECISION, 0)
    nvim.type(f"Go# {GONE}<Esc>")
    nvim.keys(":An restart<CR>")
    eventually(nvim.hints, ["refs/missing-note"])
    nvim.shows(DECISION)
    nvim.type("u")
    eventually(nvim.hints, [])

    nvim.keys(":lsp restart<CR>")
    nvim.type("<C-r>")
    eventually(nvim.hints, ["refs/missing-note"])


def test_a_change_is_planned_on_typing_that_was_just_saved(nvim: Neovim, root: Path) -> None:
    before = (root / ROUTER).read_bytes()
    (root / ROUTER).write_bytes(before + f"# {POLLING}\n".encode())
    expected = after_shell(root, "promote", POLLING)
    (root / ROUTER).write_bytes(before)
    nvim.open(POLLING)
    nvim.open(ROUTER)
    nvim.shows(DECISION)
    nvim.keys(f"Go# {POLLING}<Esc>:silent noautocmd write<CR><C-^>:An promote<CR>")
    becomes(root, expected)
