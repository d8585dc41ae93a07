"""How a guard starts, is frozen, and ends."""

import json

import pytest

import agent_notes
from agent_notes import CannotRun, Refused
from drivers.editor import editing
from drivers.fixture import NOTES
from drivers.guards import BAN, NO_SLEEP, REASON, block, breaches, guarded
from drivers.notes import PROPOSED, REJECTED, decision, note, proposal, rejection, translation_of

LATER = f"{NOTES}/implemented/feature/2026-02-01-later.md"


@pytest.fixture
def plain(project):
    project.write(NO_SLEEP, decision("Wait on events", REASON)).write(LATER, decision("Poll"))
    project.write("src/a.py", "x = 1\n").commit()
    return project


def add(project, **options):
    return agent_notes.add_guard(project.root, "no-sleep", **({"forbid": r"sleep\("} | options))


def test_a_guard_goes_below_its_reason_in_each_language(plain):
    alternatives = "- **Timestamps.** They reset.\n- **`sleep` in a loop.** It hides a race.\n- **Luck.** No."
    plain.write(NO_SLEEP, decision("Wait on events", "Wait.", alternatives).replace("\n", "\r\n"))
    sections = {"问题": "慢。", "决定": "等待。", "备选方案": "- 甲。\n- 乙。\n- 丙。", "后果": "少。"}
    plain.write(translation_of(NO_SLEEP), note("等待", "implemented", sections))
    agent_notes.pair(plain.root, [NO_SLEEP])
    add(plain, scope=["src/**"])
    written = "\n  ```guard\n  forbid = 'sleep\\('\n  in = \"src/**\"\n  ```\n"
    assert f"It hides a race.{written}- **Luck".replace("\n", "\r\n") in plain.read(NO_SLEEP)
    assert f"- 乙。{written}- 丙。" in plain.read(translation_of(NO_SLEEP))
    [found] = agent_notes.list_guards(plain.root)
    assert (found.reason, found.files, plain.rules()) == ("`sleep` in a loop. It hides a race.", 1, [])


def test_a_rejections_guard_gives_why_it_lost(plain):
    plain.write(REJECTED, rejection(reason="it goes stale"))
    agent_notes.add_guard(plain.root, "cache", forbid='it\'s "odd"')
    [found] = plain.write("src/a.py", 'it\'s "odd"').errors()
    assert ": it goes stale (see" in found.message


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"forbid": "x ="}, Refused, "src/a.py:1"),
        ({"scope": ["lib/**"]}, Refused, "there is no file"),
        ({"forbid": "("}, CannotRun, "not a regular expression"),
        ({"require": "x"}, CannotRun, "exactly one of"),
    ],
)
def test_a_guard_that_cannot_hold_is_refused(plain, options, error, cause):
    before = plain.files()
    with pytest.raises(error, match=cause):
        add(plain, **options)
    assert plain.files() == before


def test_frozen_breaches_are_counted_and_the_new_one_is_shown(plain):
    plain.write("src/a.py", "sleep(1)\nsleep(2)\n")
    add(plain, freeze=True)
    assert breaches(plain.write("src/a.py", "sleep(3)\nsleep(1)\nsleep(2)\n")) == ["src/a.py:1"]
    [listed] = agent_notes.list_guards(plain.root)
    assert (listed.breaches, listed.frozen, listed.allows) == (1, 2, 0)
    plain.write("src/a.py", "sleep(0.1)\nsleep(2)\n").replace(NO_SLEEP, "'sleep", r"'\bsleep")
    report = agent_notes.verify(plain.root)
    assert (report.violations, report.advice) == ([], [])
    plain.commit()
    agent_notes.move(plain.root, "no-sleep", "events")
    agent_notes.move(plain.root, "src/a.py", "src/b.py")
    assert breaches(plain) == []
    plain.write("src/b.py", "sleep(2)\n").an("baseline", "prune")
    assert breaches(plain.write("src/b.py", "sleep(2)\nsleep(2)\n")) == ["src/b.py:2"]


def test_a_required_file_can_move_within_its_scope(plain):
    plain.write(NO_SLEEP, guarded("require = 'x ='\nin = 'src/**'"))
    assert agent_notes.move(plain.root, "src/a.py", "src/b.py").review == []


@pytest.mark.parametrize(
    "command",
    [
        ("supersede", "no-sleep", "--by", "later"),
        ("new", "Poll often", "--lifecycle", "implemented", "--supersedes", "no-sleep"),
        ("archive", "no-sleep"),
        ("delete", "no-sleep"),
        ("delete", "no-sleep", "--into", "later"),
    ],
)
def test_a_command_that_ends_a_guard_says_so(plain, command):
    plain.write(NO_SLEEP, guarded()).commit()
    assert "ends the guard of “Wait on events” that forbids `sleep\\(`" in plain.an(*command).stderr
    assert plain.write("src/a.py", "sleep(1)\n").errors() == []


def test_a_guard_that_was_carried_over_or_partly_superseded_goes_on(plain):
    plain.write(NO_SLEEP, guarded()).commit()
    assert "guard" not in plain.an("supersede", "no-sleep", "--by", "later", "--partial").stderr
    plain.write(LATER, plain.read(LATER) + f"\n{block(BAN)}\n").commit()
    assert "guard" not in plain.an("delete", "no-sleep", "--into", "later").stderr
    assert breaches(plain.write("src/a.py", "sleep(1)\n")) == ["src/a.py:1"]


def test_a_proposals_guard_waits_and_is_disarmed_by_its_rejection(plain):
    plain.write(PROPOSED, proposal(idea=f"Never wait.\n\n{block(BAN)}")).write("src/a.py", "sleep(1)\n")
    assert breaches(plain) == []
    with pytest.raises(Refused, match=r"src/a.py:1: guard/forbidden"):
        agent_notes.promote(plain.root, ["cache"])
    assert "now plain code" in plain.an("reject", "cache", "--reason", "we must wait").stderr
    assert (f"```toml\n{BAN}\n```" in plain.read(REJECTED), breaches(plain)) == (True, [])


def test_show_status_and_the_tools_know_the_guards(plain):
    asked = json.dumps({"note": "no-sleep", "forbid": "sleep", "in": ["src/**"]})
    assert plain.json("tool", "call", "notes-guard-add", stdin=asked)["ok"]
    plain.write("src/a.py", "sleep(1)\nsleep(2)  # an: allow no-sleep it must\n")
    assert "forbids `sleep` in `src/**`: 1 file, 1 breach, 1 allowed" in plain.an("show", "no-sleep").stdout
    assert plain.an("status").stdout.split("\n")[0].endswith("; 1 guard")
    [listed] = plain.json("tool", "call", "notes-guard-list", stdin="{}")["data"]["guards"]
    assert (listed["in"], listed["breaches"]) == (["src/**"], 1)


def test_a_frozen_breach_excuses_no_other_guards(plain):
    add(plain, forbid="redis")
    add(plain.write("src/a.py", "sleep(1)\n"), freeze=True)
    assert breaches(plain.write("src/a.py", "import redis\n")) == ["src/a.py:1"]


def test_the_name_of_an_ignored_note_stays_out_of_the_baseline(plain):
    plain.git("rm", "-q", "--cached", NO_SLEEP)
    with pytest.raises(Refused, match="ignore"):
        add(plain.write(".gitignore", "*no-sleep*\n").write("src/a.py", "sleep(1)\n"), freeze=True)


def test_allow_comments_follow_a_rename_and_a_merge(plain):
    plain.write(NO_SLEEP, guarded()).write("src/a.py", b"sleep(1)  # an: allow no-sleep caf\xe9\r\n").commit()
    plain.an("move", "no-sleep", "events")
    assert (plain / "src/a.py").read_bytes() == b"sleep(1)  # an: allow events caf\xe9\r\n"
    plain.write(LATER, plain.read(LATER) + f"\n{block(BAN)}\n").commit()
    plain.an("delete", "events", "--into", "later")
    assert (b"allow later caf" in (plain / "src/a.py").read_bytes(), plain.rules()) == (True, [])


def test_a_second_expression_is_refused_and_not_dropped(plain):
    said = plain.an("guard", "add", "no-sleep", "--forbid", "a", "--forbid", "b", status=2).stderr
    assert "one expression" in said


def test_a_guard_parts_no_list_from_its_opening_and_is_never_quoted(plain):
    plain.write(NO_SLEEP, decision("Wait on events", "Nothing may `sleep`:\n\n- Events.\n- Signals."))
    add(plain)
    assert "`sleep`:\n\n- Events.\n  ```guard" in plain.read(NO_SLEEP)
    plain.commit()
    plain.an("delete", "no-sleep")
    assert "Events. Signals.”" in plain.an("review", "--base", "HEAD").stdout


async def test_an_editor_is_told_of_a_breach(plain):
    plain.write(NO_SLEEP, guarded()).write("src/a.py", "sleep(1)\n")
    async with editing(plain) as editor:
        await editor.agrees_with_verify()
        assert editor.rules() == {"src/a.py": ["guard/forbidden"]}
