"""Writing a note in Neovim, and keeping it true to the code."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from hosts.editors import neovim, project
from hosts.editors.neovim import Neovim
from hosts.editors.project import (
    GUIDE,
    NOTES,
    POLLING,
    RASTER,
    SCRATCH,
    VECTOR,
    after_shell,
    becomes,
    eventually,
)

pytestmark = pytest.mark.xdist_group("neovim")

KEYED = f"{NOTES}/implemented/feature/2026-01-01-keyed.md"
SOURCE = "src/cache.py"
NEVER = "It never calls `st_mtime_ns`, which a checkout resets."
NO_PICKLE = "Nothing imports `pickle`: a cache must not run code."
DECISION = f"`content_key` in `{SOURCE}` hashes a file's bytes. {NEVER}"
DECLARATION = "def content_key(path):"
NOTICE = "Run :An stale to see where."
FILES = {
    KEYED: f"""\
# Agent Note: Key the cache by content

Status: implemented

## Problem

A checkout empties the cache.

## Decision

{DECISION}

{NO_PICKLE}

```guard
forbid = "import pickle"
in = "src/**"
```

## Alternatives considered

**Do nothing.** The problem stays.

## Consequences

Each file is read once more.
""",
    SOURCE: f"import hashlib\n\n\n{DECLARATION}\n    return hashlib.sha1(path.read_bytes()).hexdigest()\n",
}


def commit(root: Path) -> None:
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", root]
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *arguments], check=True)


@pytest.fixture
def root(tmp_path: Path) -> Path:
    root = project.create(tmp_path.resolve() / "地图 app")
    project.write(root, FILES)
    commit(root)
    return root


@pytest.fixture
def nvim(root: Path, tmp_path: Path) -> Iterator[Neovim]:
    with neovim.running(root, tmp_path) as editor:
        yield editor


def complete(nvim: Neovim, parts: list[str], label: str) -> None:
    """Takes an entry of the menu. Neovim opens that only after a pause, so the keys come in `parts`."""
    for part in parts:
        nvim.type(part)
        eventually(lambda: nvim.offered() != [], True)
    eventually(lambda: nvim.offered()[:1], [label])
    nvim.keys("<C-n><C-y>")


def test_a_broken_guard_leads_to_its_note_and_can_be_allowed(nvim: Neovim, root: Path) -> None:
    nvim.open(SOURCE)
    nvim.type("ggoimport pickle<Esc>")
    eventually(nvim.errors, [["guard/forbidden", "import pickle"]])
    nvim.keys("<C-w>d")
    eventually(lambda: NO_PICKLE in " ".join(nvim.screen()), True)
    assert "2026-01-01-keyed.md:15" in "".join(nvim.screen())

    nvim.keys("0gra")
    nvim.pick("Open the decision")
    eventually(nvim.file, KEYED)
    eventually(nvim.line, "```guard")

    nvim.keys("<C-o>gra")
    nvim.pick("Allow this line")
    nvim.prompt()
    nvim.keys("only 100% | trusted files<CR>")
    eventually(nvim.errors, [])
    assert "an: allow keyed only 100% | trusted files" in nvim.text(SOURCE)
    assert (root / SOURCE).read_text() == FILES[SOURCE]


def test_an_objection_is_marked_and_starts_the_note_that_supersedes(nvim: Neovim, root: Path) -> None:
    nvim.open(SOURCE)
    nvim.type("GC    return path.stat().st_mtime_ns<Esc>")
    eventually(lambda: nvim.marked("drift/objection"), ["    return path.stat().st_mtime_ns"])
    assert "never calls" in nvim.lua("vim.diagnostic.get(0)[1].message")
    nvim.keys("0gra")
    nvim.pick("Supersede")
    nvim.prompt()
    nvim.keys("Key by time<CR>")
    eventually(lambda: nvim.file().endswith("key-by-time.md"), True)
    assert "keyed.md" in (root / nvim.file()).read_text()


def test_a_note_is_started_from_the_code_that_it_names(nvim: Neovim, root: Path) -> None:
    nvim.open(SOURCE)
    eventually(nvim.clients, ["an-sources"])
    nvim.keys("4Gwgra")
    nvim.pick("Start a note about this code")
    nvim.prompt()
    nvim.keys("Hash faster<CR>")
    nvim.pick("feature")
    nvim.pick("proposed")
    eventually(lambda: nvim.file().endswith("hash-faster.md"), True)
    assert f"`{SOURCE}`" in (root / nvim.file()).read_text()


def test_a_lasting_notice_leads_to_the_stale_mention_and_its_fix(nvim: Neovim) -> None:
    nvim.open(SOURCE)
    eventually(nvim.clients, ["an-sources"])
    nvim.keys(":%s/content_key/content_digest/<CR>:silent write<CR>")
    nvim.shows(NOTICE)
    assert nvim.file() == SOURCE
    nvim.keys(":only<CR>:tabnew<CR>:echo 'Later'<CR>")
    nvim.shows("Later")
    nvim.shows(NOTICE)

    nvim.keys(":tabclose<CR>:An stale<CR>")
    eventually(lambda: len(nvim.advice()), 1)
    assert "content_key" in nvim.advice()[0]
    nvim.shows(NOTICE, 0)
    nvim.keys(":silent cfirst<CR>")
    eventually(lambda: nvim.marked("drift/stale-mention"), [DECISION])
    nvim.keys("gra")
    (fix,) = (it for it in nvim.menu() if "content_digest" in it)
    nvim.pick(fix)
    eventually(nvim.line, DECISION.replace("content_key", "content_digest"))
    eventually(lambda: nvim.marked("drift/stale-mention"), [])
    assert len(nvim.advice()) == 1


def test_the_notice_goes_with_its_cause_and_the_review_lists_objections(nvim: Neovim, root: Path) -> None:
    nvim.open(SCRATCH)
    project.write(root, {SOURCE: "def key_of(path):\n    return path.stat().st_mtime_ns\n"})
    nvim.shows(NOTICE)
    nvim.keys(":An review<CR>")
    eventually(
        lambda: any(it.startswith(f"{SOURCE}|2") and "never calls" in it for it in nvim.advice()), True
    )
    assert nvim.listed() == [SCRATCH]

    project.write(root, FILES)
    nvim.shows(NOTICE, 0)
    nvim.keys(":An review<CR>")
    eventually(nvim.advice, [])


def test_a_guard_s_lens_lists_its_matches_and_a_broken_block_is_marked(nvim: Neovim, root: Path) -> None:
    project.write(root, {"src/old.py": "import os\nimport pickle\n"})
    nvim.open(KEYED)
    nvim.shows("Guard: Matches 1 line")
    nvim.keys("/^```guard<CR>grx")
    eventually(lambda: [it.partition(" ")[0] for it in nvim.advice()], ["src/old.py|2"])
    nvim.type('jf"a(<Esc>')
    eventually(lambda: [rule.partition("/")[0] for rule, _ in nvim.errors()], ["guard"])


def test_a_code_span_has_a_declaration_even_after_a_wrapped_one(nvim: Neovim, root: Path) -> None:
    project.write(root, {"src/other.py": "class Stranger:\n    def content_key(self): ...\n"})
    nvim.open(KEYED)
    nvim.keys("/content_key<CR>K")
    nvim.shows(DECLARATION)
    nvim.type("GoRun `an verify<CR>--all` and then `content_key`.<Esc>")
    nvim.keys("Fk<C-]>")
    eventually(nvim.file, SOURCE)
    assert nvim.line() == DECLARATION
    nvim.shows("Decision: Key the cache by content")
    nvim.keys("gggrx")
    eventually(nvim.file, KEYED)
    eventually(nvim.line, DECISION)


def test_a_typo_gets_a_suggestion(nvim: Neovim) -> None:
    nvim.open(POLLING)
    nvim.type("GA It calls `content_kye`.<Esc>")
    eventually(lambda: len(nvim.marked("drift/misspelled")), 1)
    nvim.keys("Fkgra")
    (fix,) = (it for it in nvim.menu() if "content_key" in it)
    nvim.pick(fix)
    eventually(nvim.line, "More code to keep. It calls `content_key`.")


def test_names_paths_and_a_guard_complete(nvim: Neovim) -> None:
    nvim.open(KEYED)
    nvim.shows("Guard: ")  # The code has been read.
    complete(nvim, ["Gcc`", "conte"], "content_key")
    complete(nvim, ["` in `", "cache", "."], SOURCE)
    complete(nvim, ["`, see [it](", "cache", "."], "cache.py")
    assert nvim.line().startswith(f"`content_key` in `{SOURCE}`, see")
    eventually(lambda: nvim.line().endswith(f"(../../../../{SOURCE}"), True)

    complete(nvim, [")<CR><CR>```g<C-x><C-o>"], "guard: forbid")
    eventually(
        lambda: nvim.text(KEYED).endswith(""")\n\n```guard\nforbid = 'expression'\nin = "src/**"\n```"""),
        True,
    )


def test_a_new_note_opens_as_a_snippet_in_a_bilingual_project(nvim: Neovim, root: Path) -> None:
    project.write(root, {".agents/an.toml": "[notes]\nrequire-translations = true\n"})
    nvim.keys(":An new Pay $5 {once}<CR>")
    nvim.pick("feature")
    nvim.pick("proposed")
    eventually(lambda: nvim.lua("vim.fn.mode()"), "s")
    note = nvim.file()
    assert note.endswith("pay-5-once.md")
    assert nvim.text("%") + "\n" == (root / note).read_text()
    assert (nvim.listed(), nvim.buffers("bufmodified")) == ([note], [])

    nvim.type("It costs.")
    nvim.keys("<Tab>")
    eventually(lambda: nvim.lua("vim.fn.mode()"), "s")
    nvim.keys("Pay.<Esc>")
    eventually(lambda: "## Problem\n\nIt costs.\n\n## Proposal\n\nPay.\n\n## " in nvim.text("%"), True)


def test_quick_fixes_finish_their_job(nvim: Neovim) -> None:
    nvim.open(KEYED)
    whole = nvim.text(KEYED)
    for mistake, title in (
        ("/^## Consequences<CR>i#<Esc>", "Make"),
        ("/^## Problem<CR>2dd", "Add"),
        ("GciW[Each](gone.md)<Esc>", "Remove"),
    ):
        nvim.type(mistake)
        eventually(lambda: nvim.errors() != [], True)
        nvim.keys("gg]dgra")
        nvim.pick(title)
        eventually(lambda: nvim.text(KEYED), whole)
        eventually(nvim.errors, [])


def without_notes(root: Path) -> Path:
    project.write(root, {SOURCE: FILES[SOURCE], "README.md": "# Young\n\nOne line\nand another.\n"})
    commit(root)
    return root


def test_a_first_note_leaves_the_readme_alone_and_takes_up_the_open_code(tmp_path: Path) -> None:
    root = without_notes(tmp_path.resolve() / "young")
    with neovim.running(root, tmp_path) as nvim:
        nvim.open(SOURCE)
        nvim.keys(":An new Key by content<CR>")
        nvim.pick("feature")
        nvim.pick("implemented")
        eventually(lambda: nvim.file().endswith("key-by-content.md"), True)
        eventually(lambda: nvim.lua(f"#vim.lsp.get_clients({{ bufnr = vim.fn.bufnr('{SOURCE}') }})"), 1)
        assert "README" not in project.an(root, "verify")


def test_a_project_is_set_up_and_adopted_without_the_shell(tmp_path: Path) -> None:
    root = without_notes(tmp_path.resolve() / "young")
    with neovim.running(root, tmp_path) as nvim:
        nvim.open("README.md")
        nvim.keys(":An init<CR>")
        eventually(lambda: len(nvim.said()), 1)
        project.an(root, "verify")

        project.write(root, {KEYED: FILES[KEYED].replace("## Consequences", "## Aftermath")})
        eventually(lambda: nvim.error_count() > 0, True)
        nvim.keys(":An adopt<CR>")
        eventually(nvim.error_count, 0)
        project.an(root, "verify")


def test_archiving_waits_for_a_yes_and_the_sealed_note_refuses_a_rename(nvim: Neovim, root: Path) -> None:
    project.an(root, "supersede", RASTER, "--by", VECTOR)
    before, expected = project.tree(root), after_shell(root, "archive", RASTER)
    nvim.open(RASTER)
    nvim.keys("gra")
    assert not nvim.menu()[0].startswith(("Archive", "Delete"))
    nvim.pick("Archive Note")
    assert "Archive“Drawrastertiles”?" in nvim.question()
    nvim.answer("1<CR>")
    assert project.tree(root) == before

    nvim.keys(":An archive<CR>")
    nvim.answer("y")
    becomes(root, expected)
    eventually(nvim.listed, [RASTER.replace("implemented", "archived")])
    eventually(nvim.server, True)
    nvim.keys("/^## Decision<CR>wgrn")
    assert "seal" in nvim.warning()
    nvim.keys("gg/vector-tiles<CR><C-]>")
    eventually(nvim.file, VECTOR)
    assert project.tree(root) == expected


def test_a_supersession_is_withdrawn_and_a_refusal_comes_before_any_question(
    nvim: Neovim, root: Path
) -> None:
    before = project.tree(root)
    project.an(root, "supersede", RASTER, "--by", VECTOR)
    nvim.open(RASTER)
    nvim.keys(":An withdraw<CR>")
    becomes(root, before)

    nvim.keys(":An reject<CR>")
    assert "`an " not in nvim.warning()
    assert nvim.lua("vim.fn.mode()") == "n"


def test_fix_saves_hidden_buffers_and_lists_no_others(nvim: Neovim, root: Path) -> None:
    project.write(root, dict.fromkeys([SCRATCH, "docs/closed.md"], "# Page\n\nOne line\nand another.\n"))
    expected = after_shell(root, "fix")
    nvim.open(SCRATCH)
    nvim.open(GUIDE)
    nvim.keys(":An fix<CR>")
    becomes(root, expected)
    assert nvim.text(SCRATCH) == "# Page\n\nOne line and another."
    assert (nvim.listed(), nvim.buffers("bufmodified")) == ([GUIDE, SCRATCH], [])
