"""A read brings the sentences that bind the file, once in each context and within its budget."""

import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import agent_notes
from agent_notes.agent import warming
from agent_notes.agent.contexts import BUDGET
from drivers.agent import Agent, heard
from drivers.code import HASHED, KEYED, LOGS, NO_PICKLE, NO_TIMES, REDIS
from drivers.fixture import NOTES
from drivers.notes import PROPOSED, decision, proposal
from drivers.project import AN


def test_a_read_brings_the_limits_with_what_was_chosen(agent):
    head, *lines = agent.read("src/cache.py").split("\n")
    assert "limits on your change, and not tasks" in head
    assert lines == [
        f"- “Key by content” ({KEYED})",
        f"  Chosen: {HASHED}",
        f"  A guard forbids `import pickle` in `src/**`: {NO_PICKLE}",
        f"  Must stay so: {NO_TIMES}",
        "  Rejected alternative: Keying by file size. Edits keep the size.",
    ]
    assert (agent.read("src/cache.py"), agent.append("src/cache.py", "A = 1\n")) == ("", "")


@pytest.mark.parametrize("start", ["Those", "They", "Their"])
def test_a_sentence_that_needs_the_one_before_it_is_not_told_alone(shop, agent, start):
    text = f"`src/rows.py` sorts the rows. The old helpers are gone. {start} never call `sort_rows`."
    shop.write(f"{NOTES}/implemented/feature/2026-02-01-rows.md", decision("Sorted rows", text=text))
    said = agent.read(shop.write("src/rows.py", "def sort_rows():\n    pass\n") and "src/rows.py")
    assert heard(said, "sorts the rows", "never call") == ["sorts the rows"]


def test_a_guard_binds_a_file_that_its_note_never_names_and_is_told_once(shop, agent):
    assert heard(agent.read("src/colours.py"), HASHED, NO_PICKLE, NO_TIMES) == [HASHED, NO_PICKLE]
    assert agent.read(shop.write("src/shapes.py", "SIDES = 3\n") and "src/shapes.py") == ""
    assert heard(agent.read("src/cache.py"), HASHED, NO_PICKLE, NO_TIMES) == [NO_TIMES]


@pytest.mark.parametrize("path", ["docs/guide.md", "src", "src/gone.py", "../outside.py", KEYED])
def test_what_no_decision_binds_brings_nothing(agent, path):
    assert agent.read(path) == ""


def test_a_rejection_binds_and_a_proposal_is_no_task(shop, agent):
    shop.write(PROPOSED, proposal(idea="`tools/jobs.py` gets a dashboard."))
    said = agent.read(shop.write("tools/jobs.py", f"# See {REDIS}.\n") and "tools/jobs.py")
    assert heard(said, "jobs must survive a restart", "dashboard", PROPOSED) == [
        "jobs must survive a restart"
    ]


def test_a_note_says_what_has_replaced_a_part_of_it(shop, agent):
    newer = f"{NOTES}/implemented/feature/2026-02-01-short-keys.md"
    agent_notes.supersede(shop.write(newer, decision("Short keys")).root, KEYED, newer, partial=True)
    assert f"in part replaced by {newer}" in agent.read("src/cache.py")


def test_each_context_hears_for_itself_and_again_after_a_compaction(agent):
    listeners = [agent.subagent("a"), agent.subagent("b"), agent]
    assert [HASHED in one.read("src/cache.py") for one in listeners * 2] == [True] * 3 + [False] * 3
    assert (agent.start("resume"), agent.read("src/cache.py")) == ("", "")
    assert "Agent Notes" in agent.start("compact")
    assert [HASHED in one.read("src/cache.py") for one in listeners] == [False, False, True]


def test_a_subagent_with_no_name_is_known_by_the_call_that_runs_it(agent):
    for _ in range(2):
        agent.send("BeforeTool", tool_name="invoke_agent")
        assert [HASHED in agent.read("src/cache.py") for _ in range(2)] == [True, False]
        agent.send("AfterTool", tool_name="invoke_agent")
    assert HASHED in agent.read("src/cache.py")
    agent.send("BeforeTool", tool_name="invoke_agent")
    agent.prompt("I stopped it. Go on.")
    assert agent.read("src/cache.py") == ""


def test_much_reading_stays_within_the_budget_and_silences_no_guard(shop):
    files = [f"lib/part_{number}.py" for number in range(55)]
    for number, path in enumerate(files):
        text = f"`{path}` keeps {'all of its work ' * 12}in one place."
        note = f"{NOTES}/implemented/feature/2026-02-01-part-{number}.md"
        shop.write(note, decision(f"Part {number} {'of the whole ' * 10}", text, f"**Splitting.** {text}"))
        shop.write(path, "A = 1\n")
    shop.commit()
    agent = Agent(shop)
    said = [agent.read(path) for path in files]
    assert "Chosen:" in said[0]
    *_, brief, last = filter(None, said)
    assert ("Part" in brief, "Chosen:" in brief, "`an why PATH`" in last, said[-1]) == (True, False, True, "")
    assert len("".join(said)) <= BUDGET["decisions"] + len(last)
    assert NO_PICKLE in agent.append("src/colours.py", "import pickle\n")
    agent.start("compact")
    assert "Chosen:" in agent.read(files[-1])


def test_a_large_unread_project_is_read_in_the_background(shop):
    shop.write(LOGS, decision("Rotate logs", "`rotate_logs` runs at midnight."))
    for number in range(warming._MAX_UNREAD):
        shop.write(f"lib/{number}.py", f"N = {number}\n")
    shop.write("lib/logs.py", "def rotate_logs():\n    pass\n").commit()
    agent = Agent(shop)
    assert (agent.read("lib/logs.py"), HASHED in agent.read("src/cache.py")) == ("", True)
    deadline = time.monotonic() + 60
    while not (said := agent.read("lib/logs.py")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert LOGS in said


def test_guards_that_do_not_fit_or_come_later_are_told_at_the_next_read(shop, agent):
    assert HASHED in agent.read("src/colours.py")
    reason = "It was slow " * 20
    bans = [f"{reason}{n}.\n\n```guard\nforbid = 'ban_{n}_'\nin = 'src/**'\n```" for n in range(18)]
    for part in range(2):
        shop.write(
            f"{NOTES}/implemented/feature/2026-02-01-bans-{part}.md",
            decision("Bans", "\n\n".join(bans[part::2])),
        )
    said = [agent.read("src/colours.py") for _ in range(6)]
    assert ["".join(said).count(f"`ban_{n}_`") for n in range(18)] == [1] * 18
    assert said[-1] == ""


def test_reads_at_the_same_time_tell_a_note_once(shop, agent):
    def read(path):
        return shop.an("hook", "decisions", path, "--conversation", agent.session).stdout

    with ThreadPoolExecutor(4) as pool:
        said = "".join(pool.map(read, ["src/cache.py", "src/colours.py"] * 2))
    assert (said.count(NO_PICKLE), said.count(NO_TIMES)) == (1, 1)


def test_a_hook_with_nothing_new_to_say_loads_neither_the_rules_nor_the_searches(shop, without_coverage):
    event = {"session_id": "quiet", "tool_name": "Edit", "tool_input": {"file_path": "src/cache.py"}}
    command = (sys.executable, "-X", "importtime", *AN[1:], "hook", "claude", "PreToolUse")
    first, second = (shop.run(*command, stdin=json.dumps(event)) for _ in range(2))
    heavy = r" (click|agent_notes\.(?:check|retrieval|objections))\n"
    assert "Key by content" in first.stdout
    assert re.findall(heavy, first.stderr)
    assert (second.stdout, re.findall(heavy, second.stderr)) == ("", [])
