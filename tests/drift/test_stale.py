import shutil

import pytest

import agent_notes
from drivers.code import CACHE, KEYED, LOGS, REDIS, WAL
from drivers.notes import PROPOSED, decision, note, proposal, translation_of
from drivers.project import Project


def stale(project):
    return [(found.mention, found.renamed_to) for found in agent_notes.stale(project.root).stale]


def drop_rotation(project):
    return project.write("src/logs.py", "").commit()


def test_a_lost_name_has_its_commit_and_a_foreign_one_is_left_alone(shop):
    commit = drop_rotation(shop)
    shop.commit()
    place = {"path": LOGS, "line": 11, "title": "Rotate logs"}
    wanted = [{**place, "mention": "rotate_logs", "commit": commit, "renamed_to": None}]
    assert shop.json("stale")["stale"] == shop.json("stale")["stale"] == wanted


def test_a_mention_written_with_or_after_the_loss_is_deliberate(shop):
    shop.replace(WAL, "SQLite", "See `rotate_logs`. SQLite")
    drop_rotation(shop)
    shop.replace(KEYED, "live in", "and `rotate_logs` live in").commit()
    assert [found.path for found in agent_notes.stale(shop.root).stale] == [LOGS]


def test_a_note_is_followed_through_its_own_moves(shop):
    drop_rotation(shop)
    agent_notes.move(shop.root, LOGS, LOGS.replace("feature/2026-01-01-logs", "process/2026-01-01-rotation"))
    assert stale(shop) == [("rotate_logs", None)]
    shop.commit()
    assert stale(shop) == [("rotate_logs", None)]


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("`rotate_logs` removes the oldest file.", True),
        ("The timer was dropped. `rotate_logs()` runs daily.", True),
        ("- A timer was dropped\n- `rotate_logs` runs daily", True),
        ("Old files are dropped by\n`rotate_logs`.", True),
        ("We remove `rotate_logs`.", False),
        ("There is no `rotate_logs`.", False),
        ("`rotate_logs` is\nno longer called.", False),
        ("不再调用 `rotate_logs`。", False),
        ("| Name |\n|---|\n| `rotate_logs` |", False),
        ("```\n`rotate_logs`\n```", False),
        ("`rotate_logs` runs. <!-- an: ignore-stale -->", False),
        ("<!-- an: ignore-stale-note -->\n\n`rotate_logs` runs.", False),
        ("`rotate_logs` runs, with no `<!-- an: ignore-stale -->`.", True),
    ],
)
def test_a_sentence_may_speak_of_the_past_or_opt_out(shop, text, is_stale):
    shop.write(LOGS, decision("Logs", text, "**Calling `rotate_logs` twice.** Slow."))
    shop.replace(REDIS, "Keep sessions", "With `rotate_logs`, keep sessions").commit()
    drop_rotation(shop)
    assert len(stale(shop)) == is_stale


def test_a_chain_of_renames_is_followed_and_its_end_is_checked(shop):
    for old, new in (("src/cache.py", "src/store.py"), ("src", "lib")):
        shop.git("mv", old, new)
        shop.commit()
    assert stale(shop) == [("src/cache.py", "lib/store.py")]
    shop.git("rm", "-q", "lib/store.py")
    assert ("src/cache.py", None) in stale(shop)


def test_fix_rewrites_renamed_paths_in_both_languages_and_keeps_the_rest(shop):
    def written(folder, file):
        english = f"See `{folder}/` and `{file}:3`. It was never in `logs.py`."
        sections = {
            "问题": "慢。",
            "决策": f"见 `{folder}/` 和 `{file}:3`。从未在 `logs.py`。",
            "备选": "无。",
            "后果": "无。",
        }
        texts = {LOGS: decision("Logs", english), translation_of(LOGS): note("日志", "implemented", sections)}
        return {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in texts.items()}

    for path, text in written("src", "logs.py").items():
        shop.write(path, text)
    agent_notes.pair(shop.root, [LOGS])
    shop.commit()
    shop.git("mv", "src", "lib")
    shop.commit()
    shop.git("mv", "lib/logs.py", "lib/rotation.py")
    assert shop.an("stale", "--fix", "--dry-run").stdout.startswith("diff --git")
    shop.an("stale", "--fix")
    assert {path: shop.read(path) for path in written("", "")} == written("lib", "rotation.py")
    assert (stale(shop), shop.rules()) == ([], [])


def test_a_shallow_clone_or_no_git_gives_what_can_be_told(shop, tmp_path):
    shop.git("rm", "-q", "src/cache.py")
    shop.commit()
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "clone")
    shutil.rmtree(shop / ".git")
    for project, says in ((Project(tmp_path / "clone"), "git fetch --unshallow"), (shop, "no git history")):
        assert (stale(project), says in project.an("stale").stderr) == ([("src/cache.py", None)], True)


def test_a_proposal_is_idle_from_its_last_commit(shop):
    shop.write(PROPOSED, proposal()).commit("2020-01-01T12:00:00")
    [idle] = shop.json("stale")["idle"]
    assert (idle["path"], idle["days"] > 2000) == (PROPOSED, True)
    assert shop.json("stale", "--idle-days", idle["days"] + 1)["idle"] == []
    assert shop.replace(PROPOSED, "slow", "slower").json("stale")["idle"] == []


def test_long_work_reports_progress(shop):
    drop_rotation(shop)
    heard = []
    agent_notes.stale(shop.root, progress=heard.append)
    assert [*dict.fromkeys(task for task, _, _ in heard)] == [
        "Reading the notes",
        "Searching the code",
        "Reading the history",
    ]
    assert heard[-1] == ("Reading the history", 0, 1)


def test_a_file_that_was_split_is_left_to_an_author(shop):
    first, _, rest = CACHE.partition("\n\n\n")
    (shop / "src/cache.py").unlink()
    shop.write("src/keys.py", first).write("src/evict.py", rest).commit()
    assert stale(shop) == [("src/cache.py", None)]


@pytest.mark.parametrize(
    ("old", "new", "form"),
    [
        ("Dockerfile", "Containerfile", "`{}` pins it."),
        ("src/my file.py", "src/our file.py", "See `{}`."),
        ("src/a.py", "src/b.py", "See `{}::content_key`."),
        ("src/a.py", "src/b.py", "[`{0}`](../../../../{0})"),
        ("src/a.py", "src/b.py", "`{}` 删除过期条目。"),
    ],
)
def test_every_way_to_name_a_file_is_followed(shop, old, new, form):
    shop.write(old, "# " + "large " * 900_000 + "\ncontent_key = 1\n").write(
        WAL, decision("It", form.format(old))
    ).commit()
    assert WAL in [found.path for found in agent_notes.why(shop.root, old) if found.strong]
    shop.git("mv", old, new)
    agent_notes.fix_stale(shop.root)
    assert shop.read(WAL) == decision("It", form.format(new))


@pytest.mark.parametrize(
    "old",
    ["My App/a.py", "app/(shop)/[id]/a.tsx", "[lang]/$id.tsx", "C#/R&D, old/a.cs", "कैश/a.py", "copy (1).txt"],
)
def test_an_odd_path_is_stale_once_it_is_gone(shop, old):
    shop.write(old, "depth = 1\n").write(WAL, decision("It", f"See `{old}:1`.")).commit()
    assert stale(shop) == []
    shop.git("mv", old, "src/new home.py")
    assert [found["mention"] for found in shop.json("review", "--base", "HEAD")["stale"]] == [f"{old}:1"]
    agent_notes.fix_stale(shop.root)
    assert "new home.py:1`." in shop.read(WAL)


def test_without_history_an_odd_path_is_told_from_a_command_or_a_pattern(shop):
    text = (
        "See `My App/(shop)/b.py`, `src/cache.py --to b.py`, `src/{a,b}.py`, `src/*.py` and `src/a.md#b.c`."
    )
    shutil.rmtree(shop.write("My App/a.py", "").write(WAL, decision("It", text)) / ".git")
    assert stale(shop) == [("My App/(shop)/b.py", None)]


@pytest.mark.parametrize("is_committed", [False, True])
def test_fix_names_the_command_for_renamed_paths_only_while_that_would_help(shop, is_committed):
    drop_rotation(shop)
    assert "stale --fix" not in shop.an("fix").stderr
    shop.git("mv", "src/cache.py", "src/store.py")
    if is_committed:
        shop.commit()
    assert "`an stale --fix` rewrites 1 mention of code that has moved." in shop.an("fix").stderr
    assert "stale --fix" not in shop.an("fix", LOGS).stderr
    shop.an("stale", "--fix")
    assert "stale --fix" not in shop.an("fix").stderr
