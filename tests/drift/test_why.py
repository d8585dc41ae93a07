import shutil

import pytest

import agent_notes
from agent_notes.source import names
from drivers.code import CACHE, KEYED, LOGS, REDIS, WAL
from drivers.notes import IMPLEMENTED, decision


def strong(project, *asked):
    return [(found.path, found.reason) for found in agent_notes.why(project.root, asked) if found.strong]


def test_each_strong_result_says_why_it_is_there(shop):
    shop.write("src/db.py", f"# See {WAL}.\n")
    assert strong(shop, "src/db.py") == [(WAL, "`db.py` cites it")]
    assert strong(shop, "src/cache.py") == [(KEYED, "names `src/cache.py`")]
    assert strong(shop, "src/logs.py") == [(LOGS, "names `rotate_logs`")]
    assert {path for path, _ in strong(shop, "src/logs.py", "src/db.py")} == {LOGS, WAL}


def test_a_file_without_a_decision_is_not_given_one(shop):
    shop.write("src/modes.py", "# In this mode, SQLite is not used.\n").replace(
        WAL, "WAL mode", "WAL mode, in `src/`"
    )
    assert strong(shop, "src/modes.py") == strong(shop, "src/colours.py") == []
    assert shop.an("why", "src/modes.py").stdout.startswith(
        "No decision is known for this. These are only weak"
    )


def test_much_shared_vocabulary_is_strong(shop):
    words = "tide harbour anchor pilot berth ferry crane cargo buoy quay draught keel mooring ballast"
    shop.write(IMPLEMENTED, decision("Port", words)).write("src/port.go", f"// {words}\n").commit()
    assert strong(shop, "src/port.go") == [(IMPLEMENTED, "similar words")]


def test_a_name_that_many_files_declare_points_at_none(shop):
    for name in "ab":
        shop.write(f"src/{name}.py", f"def rotate_logs({name}):\n    pass\n")
    shop.commit()
    assert strong(shop, "src/logs.py") == []


def test_the_end_of_a_path_counts_only_if_one_file_has_it(shop):
    shop.replace(WAL, "SQLite", "`colours.py`")
    assert strong(shop, "src/colours.py") == [(WAL, "names `colours.py`")]
    shop.write("web/colours.py", "BLUE = 3\n").commit()
    assert strong(shop, "src/colours.py") == []


def test_a_line_gives_the_decision_of_its_function(shop):
    shop.write("src/all.py", "def rotate_logs():\n    pass\n" + "\n" * 40 + "def content_key():\n    pass\n")
    assert strong(shop, "src/all.py:2") == [(LOGS, "names `rotate_logs`")]
    assert strong(shop, "src/all.py:44:5") == [(KEYED, "names `content_key`")]
    assert "has 44 lines" in shop.an("why", "src/all.py:45", status=2).stderr


def test_a_name_is_looked_up_from_any_folder(shop):
    for name in ("evict_oldest", "Cache.evict_oldest()"):
        assert shop.json("why", name, cwd="src")["results"][0]["path"] == KEYED
    assert shop.json("why", "cache.py:1", cwd="src")["results"][0]["path"] == KEYED
    assert strong(shop, "GREEN") == []


@pytest.mark.parametrize(
    "slip", ["src/cahce.py", "scr/cache.py", "cache.py", "src/cache.py.py", "src/cach.py:3"]
)
def test_a_mistyped_path_gets_a_suggestion(shop, slip):
    done = shop.an("why", slip, status=2)
    assert (done.stdout, "did you mean src/cache.py?" in done.stderr) == ("", True)


def test_a_file_that_is_gone_still_gives_the_notes_that_name_it(shop):
    (shop / "src/cache.py").unlink()
    assert strong(shop, "src/cache.py") == [(KEYED, "names `src/cache.py`, which does not exist")]


def test_a_note_gives_its_links_in_and_a_folder_what_names_its_files(shop):
    shop.replace(WAL, "SQLite", "[Not Redis](../../rejected/feature/2026-01-01-redis.md), but SQLite")
    shop.replace(LOGS, "midnight", "midnight, see `.agents/notes/rejected/feature/`")
    assert [(found.path, found.reason) for found in agent_notes.why(shop.root, REDIS)] == [
        (WAL, "links to it")
    ]
    assert strong(shop, "src") == [(KEYED, "names `src/cache.py`")]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + CACHE.replace("\n", "\r\n").encode(),
        b"# \xe9\n" + CACHE.encode(),
    ],
)
def test_code_is_read_however_it_is_saved_and_without_git(shop, data):
    (shop / "src/cache.py").unlink()
    shutil.rmtree(shop / ".git")
    assert strong(shop.write("src/new.py", data), "src/new.py")[0][0] == KEYED


def test_a_successor_comes_before_the_note_that_it_replaced(shop):
    shop.replace(KEYED, "## Problem", "> Superseded by [the log](2026-01-01-wal.md).\n\n## Problem")
    found = agent_notes.why(shop.root, "src/cache.py")
    assert [(result.path, result.superseded_by) for result in found[:2]] == [(WAL, None), (KEYED, WAL)]


@pytest.mark.parametrize(
    "line",
    [
        "export async function packRuns(a) {",
        "func (s *Store) packRuns(n int) error {",
        "    pub(crate) fn packRuns<T>(a: T) {",
        "    public static async Task<int> packRuns(int n)",
        "static inline int *packRuns(void) {",
        "  packRuns(a: number): void {",
        "packRuns = 3",
    ],
)
def test_a_declaration_is_found_in_any_language(line):
    assert names.declared_compounds(f"{line}\n    return otherName(1);\n") == {"packRuns"}


@pytest.mark.parametrize("state", ["unstaged", "staged", "committed"])
def test_a_renamed_file_keeps_its_decisions(shop, state):
    shop.write("src/keys.py", "depth = 1\n").write(WAL, decision("It", "See `src/keys.py`.")).commit()
    (shop / "src/keys.py").rename(shop / "src/ids.py")
    if state == "staged":
        shop.git("add", "-A")
    if state == "committed":
        shop.commit()
    assert strong(shop, "src/ids.py") == strong(shop, "src/ids.py:1") == [(WAL, "names `src/keys.py`")]
    assert strong(shop, "src/colours.py") == []


def test_a_file_keeps_the_decisions_of_each_old_path_that_is_still_vacant(shop):
    shop.write("src/a.py", "depth = 1\n").write(WAL, decision("It", "See `src/a.py`."))
    shop.write(LOGS, decision("Logs", "See `b.py`.")).commit()
    shop.git("mv", "src/a.py", "src/b.py")
    shop.commit()
    shop.git("mv", "src/b.py", "src/c.py")
    assert {path for path, _ in strong(shop, "src/c.py")} == {WAL, LOGS}
    shop.commit()
    shop.write("src/a.py", "width = 2\n")
    assert strong(shop, "src/c.py") == [(LOGS, "names `b.py`")]


def test_history_is_not_read_while_every_named_file_exists(shop, monkeypatch):
    monkeypatch.delattr("agent_notes.source.renames.former_paths")
    assert strong(shop, "src/cache.py") == [(KEYED, "names `src/cache.py`")]
