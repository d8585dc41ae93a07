import pytest

import agent_notes
from drivers.code import CACHE, KEYED, LOGS, REDIS, WAL
from drivers.notes import PROPOSED, SETTINGS, decision, proposal


@pytest.fixture
def branch(shop):
    shop.git("checkout", "-qb", "work")
    return shop


def changes(project):
    return [(note.path, note.change) for note in agent_notes.review(project.root).notes]


def test_it_is_empty_when_there_is_nothing_to_say(branch):
    branch.write("src/colours.py", "RED = 3\n").write("README.md", "About `src/cache.py` and content keys.\n")
    branch.write(WAL, branch.read(WAL).replace("\n", "\r\n"))
    for form in ("text", "markdown", "github"):
        assert branch.an("review", "--strict", "--format", form).stdout == ""
    assert branch.json("review")["related"] == []


def test_what_undoes_a_decision_comes_first(branch):
    branch.replace(KEYED, "Runs are slow.", "Runs crawl.").replace(REDIS, "one more server", "never mind")
    branch.replace(LOGS, "A checkout resets them.", "They would do.")
    (branch / WAL).unlink()
    assert changes(branch) == [(WAL, "deleted"), (LOGS, "edited"), (REDIS, "edited"), (KEYED, "edited")]
    text = branch.an("review").stdout
    assert text.startswith("Decisions undone or reworded\n  Deleted “Use a write-ahead log”")
    assert "its reason was “one more server”, and is now “never mind”" in text
    assert "rewords or drops the rejected alternative “Timestamps." in text


def test_a_new_note_does_not_hide_a_deleted_one(branch):
    (branch / LOGS).unlink()
    other = LOGS.replace("logs", "fonts")
    branch.write(other, decision("Use one font", "It is a serif.")).commit()
    assert changes(branch) == [(LOGS, "deleted"), (other, "added")]


def test_each_transition_is_named(shop):
    link = "[Logs](../../implemented/feature/2026-01-01-logs.md)"
    shop.write(PROPOSED, proposal()).write(PROPOSED.replace("cache", "other"), proposal("Other"))
    shop.replace(REDIS, "Runs are slow.", link).commit()
    shop.git("checkout", "-qb", "work")
    agent_notes.promote(shop.root, ["03-01-cache"])
    agent_notes.reject(shop.root, "other", "no")
    agent_notes.archive(shop.root, ["wal"])
    agent_notes.move(shop.root, LOGS, LOGS.replace("logs", "rotation"))
    shop.replace(KEYED, "## Problem", "> Superseded by [it](2026-01-01-rotation.md).\n\n## Problem")
    found = agent_notes.review(shop.root).notes
    assert sorted(note.change for note in found) == [
        "archived",
        "edited",
        "moved",
        "promoted",
        "rejected",
        "superseded",
    ]
    assert [(note.path, note.undoes) for note in found if note.links_only or note.undoes] == [(REDIS, "")]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_moved_file_and_a_dropped_name_leave_mentions_stale(branch, is_committed):
    (branch / "src/cache.py").unlink()
    branch.write("src/store.py", CACHE.replace("evict_oldest", "trim"))
    commit = branch.commit() if is_committed else None
    found = agent_notes.review(branch.root)
    assert [(one.path, one.mention, one.commit, one.renamed_to) for one in found.stale] == [
        (KEYED, "Cache.evict_oldest()", commit, None),
        (KEYED, "src/cache.py", commit, "src/store.py"),
    ]
    assert [(near.path, near.files, near.updated) for near in found.related[:1]] == [
        (KEYED, ["src/store.py"], False)
    ]
    branch.an("review")
    assert (
        f"::warning file={KEYED},line=11,"
        in branch.an("review", "--strict", "--format", "github", status=1).stdout
    )
    branch.replace(KEYED, "evict_oldest", "trim").replace(KEYED, "cache.py", "store.py")
    assert branch.json("review", "--strict")["related"][0]["updated"] is True


def test_a_name_that_only_moved_is_not_stale(branch):
    branch.write("src/logs.py", "").write("src/colours.py", "def rotate_logs():\n    pass\n")
    assert agent_notes.review(branch.root).stale == []


def test_the_default_branchs_later_work_is_not_the_changes(branch):
    branch.git("checkout", "-q", "main")
    (branch / WAL).unlink()
    branch.commit()
    branch.git("checkout", "-q", "work")
    assert changes(branch) == []


def test_a_new_proposal_gets_its_nearest_rejections_until_it_links_to_them(branch):
    branch.write(PROPOSED, proposal("Redis for sessions", "Put them in a Redis server."))
    [first, *_] = agent_notes.review(branch.root).rejections
    assert (first.path, first.proposal) == (REDIS, PROPOSED)
    branch.replace(PROPOSED, "Runs are slow.", "[Unlike before](../../rejected/feature/2026-01-01-redis.md).")
    assert REDIS not in [found.path for found in agent_notes.review(branch.root).rejections]


def test_a_setting_requires_a_note(branch):
    branch.write(SETTINGS, '[review]\nrequire-note = ["src/col*"]\n').write("src/colours.py", "RED = 3\n")
    assert branch.json("review")["unexplained"] == ["src/colours.py"]
    branch.an("review", "--strict", status=1)
    branch.replace(WAL, "SQLite", "All is red, and SQLite").an("review", "--strict")


def test_a_title_stays_text_in_the_summary(branch):
    branch.write(LOGS.replace("logs", "x"), decision(r"\<img src=x> \[a\](b) @team #12 https://a.b"))
    item = next(
        line for line in branch.an("review", "--format", "markdown").stdout.split("\n") if "Added" in line
    )
    assert r"\<img src=x\> \[a\](b) " in item
    assert [live for live in ("@team", "#12", "https://") if live in item] == []


def test_a_project_below_the_top_sees_only_its_own_folder(empty):
    empty.write(f"pkg/{LOGS}", decision("Logs", "It is in `src/logs.py`.")).write("pkg/src/logs.py", CACHE)
    empty.write("src/logs.py", "x = 1\n").commit()
    empty.git("mv", "pkg/src/logs.py", "pkg/src/log.py")
    [found] = agent_notes.review(empty / "pkg").stale
    assert (found.path, found.renamed_to) == (LOGS, "src/log.py")
    empty.commit()
    assert agent_notes.stale(empty / "pkg").stale[0].renamed_to == "src/log.py"


def test_without_a_base_it_says_what_is_wrong(project):
    project.write(LOGS, decision())
    assert "git cannot be used here" in project.an("review", status=2).stderr
    project.git("init", "-q", "-b", "odd")
    assert changes(project) == [(LOGS, "added")]
    assert "is not a commit" in project.an("review", "--base", "nope", status=2).stderr


def test_a_replaced_decision_is_no_mere_edit_and_a_large_file_loses_nothing(branch):
    branch.replace(WAL, "SQLite runs in WAL mode.", "We keep plain files.").replace(LOGS, "midnight", "noon")
    branch.write("src/cache.py", "# Padding.\n" * 500_000 + CACHE)
    found = agent_notes.review(branch.root)
    assert [note.undoes[:16] for note in found.notes] == ["its decision was", ""]
    assert found.stale == []


def test_an_edit_to_an_unrelated_note_is_not_the_note_that_is_required(branch):
    branch.write(SETTINGS, '[review]\nrequire-note = ["src/col*"]\n').write("src/colours.py", "RED = 3\n")
    branch.replace(WAL, "runs", "always runs")
    assert branch.json("review")["unexplained"] == ["src/colours.py"]
    branch.replace(LOGS, "at midnight", "at midnight, with `src/colours.py`")
    assert branch.json("review")["unexplained"] == []


def test_a_new_decision_meets_a_rejection_and_a_copy_its_original(branch):
    again, copy, other = (LOGS.replace("logs", name) for name in ("again", "copy", "other"))
    branch.write(again, decision("Keep sessions in Redis", "A Redis server holds the sessions."))
    branch.write(copy, branch.read(WAL).replace("Use a write-ahead log", "Log ahead"))
    branch.write(other, decision("Name each server by its rack", "A server has no other name."))
    review = agent_notes.review(branch.root)
    assert [(one.proposal, one.path) for one in review.rejections] == [(again, REDIS)]
    assert [(one.path, one.original) for one in review.copies] == [(copy, WAL)]
    said = branch.an("review").stdout
    assert [said.count(path) for path in (again, copy, other)] == [1, 1, 1]


def test_a_gone_name_is_one_item_and_nearby_decisions_wait_for_their_flag(branch):
    for number in range(5):
        branch.write(LOGS.replace("logs", f"n{number}"), decision(f"N{number}", "`rotate_logs` is called."))
    branch.commit()
    branch.replace("src/logs.py", "rotate_logs", "turn_logs").replace("src/cache.py", "data", "given")
    said = branch.an("review", "--base", "HEAD").stdout
    assert (said.count("`rotate_logs` is gone"), "and 3 more places" in said, "near" in said) == (
        1,
        True,
        False,
    )
    assert "Decisions near the changed code" in branch.an("review", "--base", "HEAD", "--nearby").stdout


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_a_stale_mention_names_its_decision(branch, form):
    branch.replace("src/logs.py", "rotate_logs", "turn_logs")
    said = branch.an("review", "--base", "HEAD", "--format", form).stdout
    assert "“Rotate logs” is out of date: `rotate_logs` is gone" in said


def test_a_shallow_clone_of_one_branch_says_that_it_has_no_base(branch):
    branch.write("src/colours.py", "RED = 3\n").commit()
    clone = branch.clone("--filter=blob:limit=9m", "--depth=1")
    assert "knows no default branch" in clone.an("review").stderr
