"""When code moves, the notes that name it follow."""

import pytest

import agent_notes
from drivers.guards import block
from drivers.notes import ARCHIVED, IMPLEMENTED, decision

FILES = ("src/db/pool.py", "src/db/util.py", "src/web/util.py", "src/dbx/a.py", "src/web/app.json", "util.py")


@pytest.fixture
def code(project):
    for path in FILES:
        project.write(path, f"name = {path!r}\n")
    return project


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        (
            "src/db/pool.py",
            "src/db/pools.py",
            "`./src/db/pool.py:3` `pool.py::get`",
            "`./src/db/pools.py:3` `pools.py::get`",
        ),
        ("src/db/pool.py", "src/web/pool.py", "`pool.py` `db/pool.py`", "`pool.py` `web/pool.py`"),
        ("src/db", "src/store", "`../../../../src/db/pool.py`", "`../../../../src/store/pool.py`"),
        (
            "src/db",
            "src/store",
            "`python src/db/pool.py --in=src/db`",
            "`python src/store/pool.py --in=src/store`",
        ),
        (
            "src/db",
            "src/store",
            "We renamed `a.py` to `src/db/pool.py`.",
            "We renamed `a.py` to `src/db/pool.py`.",
        ),
        ("util.py", "tools.py", "`src/web/` has its own `util.py`.", "`src/web/` has its own `util.py`."),
        ("src/web/app.json", "src/web/a.json", "It reads your `app.json`.", "It reads your `app.json`."),
        ("src/web/app.json", "src/web/a.json", "`src/web` has an `app.json`.", "`src/web` has an `a.json`."),
        ("src/db/pool.py", "src/dbx/util.py", "`pool.py`", "`src/dbx/util.py`"),
        ("src/db/util.py", "src/db/tools.py", "`util.py` `db/util.py`", "`util.py` `db/tools.py`"),
        (
            "src/db",
            "src/store",
            "`src/db/` `src/db/*.py` `src/dbx/a.py` `db`",
            "`src/store/` `src/store/*.py` `src/dbx/a.py` `db`",
        ),
        ("src/db", "src/store", "`src/db/` <!-- an: ignore-stale -->", "`src/db/` <!-- an: ignore-stale -->"),
        (
            "src/db",
            "src/store",
            block("forbid = 'src/db'\nin = [\n  'src/db/**',\n]\nexcept = \"src/db/pool.py\""),
            block("forbid = 'src/db'\nin = [\n  'src/store/**',\n]\nexcept = \"src/store/pool.py\""),
        ),
        ("src/db", "src/store", block("forbid-path = 'src/db/**'"), block("forbid-path = 'src/db/**'")),
        (
            "src/db",
            "src/store",
            block("forbid-path = 'src/db/old/**'"),
            block("forbid-path = 'src/store/old/**'"),
        ),
    ],
)
def test_only_what_means_the_moved_path_is_rewritten(code, old, new, before, after):
    code.write(IMPLEMENTED, decision(text=before)).commit()
    assert agent_notes.move(code.root, old, new).advice == []
    assert code.read(IMPLEMENTED) == decision(text=after)
    assert agent_notes.review(code.root).weakened == []


def test_a_scope_that_is_cut_down_during_a_move_is_still_a_weakening(code):
    code.write(IMPLEMENTED, decision(text=block("forbid = 'redis'\nin = 'src/db/**'"))).commit()
    agent_notes.move(code.root, "src/db", "src/store")
    code.replace(IMPLEMENTED, "src/store/**", "src/store/*.py")
    assert [one.what[:7] for one in agent_notes.review(code.root).weakened] == ["narrows"]


def test_a_sealed_note_keeps_its_bytes(code):
    code.write(IMPLEMENTED, decision(text="`src/db/pool.py`")).commit()
    agent_notes.archive(code.root, ["cache"])
    sealed = code.read(ARCHIVED)
    agent_notes.move(code.root, "src/db", "src/store")
    assert code.read(ARCHIVED) == sealed
