"""An edit is answered at once, and what stays unanswered holds the agent up at its stop."""

import pytest

import agent_notes
from agent_notes.agent.contexts import BUDGET
from drivers.agent import Agent, heard, items
from drivers.code import BY_TIME, HASHING, KEYED, NO_PICKLE, NO_TIMES
from drivers.fixture import NOTES
from drivers.notes import SETTINGS, decision

ASK = "Ask your user before you weaken"
NEW = f"{NOTES}/implemented/feature/2026-02-01-palette.md"


def test_an_objection_has_its_sentence_and_the_ways_to_answer(agent):
    said = agent.write("src/cache.py", BY_TIME)
    assert items(said) == [
        f"`src/cache.py:2` adds `st_mtime_ns`. “Key by content” decided: {NO_TIMES} ({KEYED}:13)"
    ]
    ways = ["change the code", "--supersedes 2026-01-01-keyed", "an: allow keyed REASON"]
    assert heard(said, *ways) == ways
    assert agent.append("src/cache.py", "A = 1\n") == ""
    assert [NO_TIMES in agent.stop() for _ in range(3)] == [True, False, False]


def test_a_broken_guard_is_told_once_with_its_reason_and_not_again_as_an_objection(shop, agent):
    said = agent.write("src/cache.py", f"import pickle\n{HASHING}")
    assert (items(said), ASK in said) == ([shop.an("verify", status=1).stdout.strip()], True)
    assert items(agent.stop()) == items(said)
    assert NO_TIMES in agent.write("src/cache.py", f"import pickle\n{BY_TIME}")


@pytest.mark.parametrize(
    "answer",
    [
        lambda agent: agent.write("src/cache.py", HASHING),
        lambda agent: agent.edit(KEYED, NO_TIMES, "It trusts `st_mtime_ns`, since no checkout is made."),
        lambda agent: agent.project.an("new", "Key by time", "--class", "feature", "--supersedes", "keyed"),
        lambda agent: agent.append("src/cache.py", "# an: allow keyed the files are never checked out\n"),
    ],
    ids=["undone", "edited", "superseded", "allowed"],
)
def test_an_answered_objection_holds_nobody_up(agent, answer):
    assert NO_TIMES in agent.write("src/cache.py", BY_TIME)
    answer(agent)
    assert NO_TIMES not in agent.stop()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (KEYED, 'in = "src/**"', 'in = "src/cache.py"'),
        ("src/colours.py", "RED", "import pickle  # an: allow keyed it is quick\nRED"),
        (SETTINGS, "# Ours.\n", '[rules]\n"guard/forbidden" = "off"\n'),
    ],
)
def test_a_weakened_guard_sends_the_agent_to_its_user_once(shop, path, old, new):
    shop.write(SETTINGS, "# Ours.\n").commit()
    by_tool, by_shell = Agent(shop.clone()), Agent(shop)
    by_shell.start()
    shop.replace(path, old, new)
    assert ASK in by_tool.edit(path, old, new)
    assert (by_tool.stop(), ASK in by_shell.stop()) == ("", True)


def test_an_edit_through_the_shell_or_by_a_subagent_is_told_at_the_stop(shop, agent):
    shop.write("src/cache.py", BY_TIME)
    helper = agent.subagent("a")
    assert NO_PICKLE in helper.append("src/colours.py", "import pickle\n")
    assert helper.stop() == ""
    assert heard(agent.stop(), NO_TIMES, NO_PICKLE) == [NO_TIMES, NO_PICKLE]


def test_a_note_of_the_same_conversation_binds_what_comes_after_it(agent):
    text = "`pick_shade` in `src/colours.py` holds the palette. It never calls `random_hue`, which flickers."
    agent.append("src/colours.py", "def pick_shade():\n    return RED\n")
    assert agent.write(NEW, decision("One palette", f"{text} `old_shade` is the way that it looks.")) == ""
    assert "which flickers" in agent.edit("src/colours.py", "return RED", "return random_hue()")
    agent.edit("src/colours.py", "pick_shade", "shade")
    said = agent.stop()
    assert heard(said, "adds `random_hue`", "`pick_shade` is gone", "old_shade") == [
        "adds `random_hue`",
        "`pick_shade` is gone",
    ]


def test_so_does_one_that_the_shell_wrote_and_its_guard(shop, agent):
    guard = '```guard\nforbid = "BLUE"\nin = "src/**"\n```'
    shop.write(NEW, decision("One palette", f"`content_key` is all that there is. No blue.\n\n{guard}"))
    shop.git("status")  # The clock of the file system moves on.
    shop.write("src/cache.py", "BLUE = 3\n")
    said = agent.stop()
    assert ("No blue." in said, f"{NEW}:11: `content_key` is gone" in said) == (True, True)


def test_a_note_that_follows_the_change_may_tell_its_history(shop, agent):
    shop.write("src/colours.py", "def pick_shade():\n    pass\n").commit()
    agent.prompt()
    agent.write("src/colours.py", "def shade():\n    pass\n")
    agent.write(NEW, decision("Short names", "`pick_shade` has a short name."))
    assert (agent.append("src/colours.py", "A = 1\n"), agent.stop()) == ("", "")


def test_findings_that_were_told_are_only_counted(agent):
    assert "gone.md" in agent.append("docs/guide.md", "\n[a](gone.md)\n")
    said = agent.append("docs/guide.md", "\n[b](lost.md)\n")
    assert heard(said, "2 findings", "gone.md", "lost.md", "1 finding told") == [
        "2 findings",
        "lost.md",
        "1 finding told",
    ]


def test_many_faults_stay_within_the_budget_and_still_hold_the_agent_up(agent):
    told, stops = "", []
    for number in range(6):
        agent.prompt()
        told += agent.write(f"docs/{number}.md", "".join(f"[a](gone-{n}.md)\n\n" for n in range(100)))
        stops.append(agent.stop())
    assert len(told) < BUDGET["findings"] + 200
    assert len("".join(stops)) < BUDGET["stops"] + 6 * 120
    assert [stop.startswith("Your changes left 100 problems") for stop in stops] == [True] * 6


def test_any_other_host_has_a_command_for_each_moment(shop):
    def said(*words, **options):
        return shop.an(
            "hook", *words, "--conversation", shop.root, env={"AN_DSH_COMMAND": "[]"}, **options
        ).stdout

    assert "Run `notes-recall" in said("start")
    assert "One more server" in said("prompt", stdin="Use PostgreSQL")
    reads = [said("decisions", "src/cache.py", *more) for more in ((), (), ("--agent", "a"))]
    said("start", "--compacted")
    reads.append(said("decisions", "src/cache.py"))
    assert [NO_TIMES in text for text in reads] == [True, False, True, True]
    shop.write("src/cache.py", BY_TIME)
    for text in (said("after-edit", "src/cache.py"), said("stop")):
        assert heard(text, NO_TIMES, "`notes-new", "`an new") == [NO_TIMES, "`notes-new"]
    assert NO_TIMES in shop.an("hook", "after-edit", "src/cache.py").stdout
    assert agent_notes.review(shop.root).objections[0].sentence == NO_TIMES


@pytest.mark.parametrize(
    ("path", "text", "told"),
    [
        ("src/cache.py", "import pickle\n", NO_PICKLE),
        ("src/cache.py", "A = path.st_mtime_ns\n", NO_TIMES),
        ("docs/guide.md", "\n[a](gone.md)\n", "gone.md"),
    ],
)
def test_what_is_mended_and_broken_again_is_told_again(shop, agent, path, text, told):
    clean = shop.read(path)
    for _ in range(2):
        agent.prompt()
        assert (told in agent.append(path, text), told in agent.stop()) == (True, True)
        assert (agent.write(path, clean), agent.stop()) == ("", "")


def test_a_second_allow_comment_in_the_same_words_is_told_too(agent):
    line = "import pickle  # an: allow keyed it is quick\n"
    assert [ASK in agent.append("src/colours.py", line) for _ in range(2)] == [True, True]


def test_an_old_finding_does_not_use_up_the_budget(agent):
    said = [agent.append("docs/guide.md", "\n[a](gone.md)\n")]
    said += (agent.append("docs/guide.md", "\nWords.\n") for _ in range(3))
    assert [bool(text) for text in said] == [True, True, False, False]


def test_settings_that_the_shell_broke_hold_the_agent_up_and_hide_nothing(shop, agent):
    agent.prompt()
    shop.write(SETTINGS, "what").write("src/colours.py", "import pickle\n")
    assert (SETTINGS in agent.stop(), agent.stop()) == (True, "")
    (shop / SETTINGS).unlink()
    agent.prompt()
    assert NO_PICKLE in agent.stop()


def test_to_freeze_what_a_new_guard_finds_weakens_nothing(shop, agent):
    shop.an("guard", "add", "sessions", "--forbid", "RED", "--in", "src/**", "--freeze")
    assert agent.stop() == ""
