"""What the model is told without asking: at the start, a prompt, a read, an edit and the stop."""

import json
import os
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from drivers.code import BY_TIME, GUARDED_DECISION, HASHING, KEYED
from drivers.notes import decision
from hosts.dsh.harness import on_every_release
from hosts.dsh.model import SUBAGENT, Turn
from hosts.dsh.samples import BROKEN, DECIDED, DECISION, SOURCE, write, write_decision
from hosts.programs import program, publish, run

READ = "read", {"file_path": SOURCE}
FAULT = "docs/guide.md:3:16: links/missing-file"


def edit(old: str, new: str):
    return "edit", {"file_path": SOURCE, "old_string": old, "new_string": new}


@pytest.fixture
def workspace(workspace):
    """Committed, with a source file that has a decision behind it."""
    write_decision(workspace)
    publish(workspace)
    return workspace


def engine_says(workspace, *hook: str) -> str:
    """What a hook tells some other conversation."""
    argv = program("an"), "hook", *hook, "--conversation", uuid.uuid4().hex, "--format", "json"
    text = json.loads(run(*argv, cwd=workspace, env=os.environ | {"AN_DSH_COMMAND": "[]"}))["text"]
    assert text
    return text


@on_every_release
def test_each_conversation_is_told_of_the_notes_once(web, workspace):
    greeting = engine_says(workspace, "start")
    conversation = web.open(workspace)
    assert [it.count(greeting) for it in conversation.turn(READ).prompts] == [1, 1]
    assert conversation.turn().prompt.count(greeting) == 1
    assert conversation.fork().turn().prompt.count(greeting) == 1
    assert web.open(workspace / "src").turn().prompt.count(greeting) == 1


@on_every_release
def test_a_files_decisions_come_once_and_before_its_edit(web, workspace):
    decisions = engine_says(workspace, "decisions", SOURCE)
    assert DECISION in decisions
    turn = web.open(workspace).turn(READ, edit("3", "4"), edit("4", "5"))
    # The second request is the one that the model answers with its first edit.
    assert [it.count(decisions) for it in turn.prompts] == [0, 1, 1, 1]
    assert decisions not in "".join(turn.results)
    assert "5" in (workspace / SOURCE).read_text()
    assert decisions in web.open(workspace).turn(READ).prompts[1]


def test_a_write_without_a_read_brings_the_decisions_too(web, workspace):
    decisions, before = engine_says(workspace, "decisions", SOURCE), (workspace / SOURCE).read_text()
    turn = web.open(workspace).turn(
        ("write", {"file_path": "src/unrelated.py", "content": "print()\n"}),
        ("write", {"file_path": SOURCE, "content": "Unread.\n"}),
    )
    assert [it.count(decisions) for it in turn.prompts] == [0, 0, 1]
    assert (workspace / SOURCE).read_text() == before  # dsh itself refuses such a write.


@on_every_release
def test_the_model_hears_what_it_broke_before_it_stops_and_only_once(web, workspace):
    write(workspace, "docs/older.md", BROKEN)
    conversation = web.open(workspace)
    turn = conversation.turn(
        ("write", {"file_path": "docs/guide.md", "content": BROKEN}), READ, edit("retry_budget", "tries")
    )
    *_, at_first_reply, after_it = turn.prompts
    assert len(turn.requests) == len(turn.calls) + 2
    told = after_it.removeprefix(at_first_reply)
    assert told.startswith("\nDone.")
    assert FAULT in told
    assert DECIDED in told and "retry_budget" in told
    assert "older.md" not in told
    assert len(conversation.turn().requests) == 1


def test_a_turn_is_held_up_only_for_a_new_fault_however_it_was_made(web, workspace):
    write(workspace, "docs/older.md", BROKEN)
    conversation = web.open(workspace)
    turn = conversation.turn(("write", {"file_path": "docs/guide.md", "content": "# A guide\n"}))
    assert len(turn.requests) == 2
    write(workspace, "docs/users.md", BROKEN)  # The user's, between two turns.
    turn = web.dsh.model.script()
    turn.hold = threading.Event()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(web.ask, "prompt", id=conversation.id, text="Go.")
        assert turn.asked.wait(60)
        write(workspace, "docs/guide.md", BROKEN)  # As the shell tool would.
        turn.hold.set()
    assert not asking.result()
    assert [(FAULT in it, "users.md" in it) for it in turn.prompts] == [(False, False), (True, False)]


@on_every_release
def test_a_prompt_brings_its_rejection_and_an_edit_its_objection_and_its_guard(web, workspace):
    write(workspace, KEYED, decision("Key by content", GUARDED_DECISION, "**Memcached.** A second server."))
    write(workspace, "src/cache.py", HASHING)
    publish(workspace)
    conversation = web.open(workspace)
    turn = conversation.turn(
        ("read", {"file_path": "src/cache.py"}),
        ("write", {"file_path": "src/cache.py", "content": BY_TIME}),
        ("write", {"file_path": "src/keys.py", "content": "import pickle\n"}),
        text="Move the cache to Memcached",
    )
    told = ["A second server.", "Must stay so", "adds `st_mtime_ns`", "guard/forbidden", "left 2 problems"]
    assert [[text for text in told if text in it] for it in turn.prompts] == [told[: n + 1] for n in range(5)]
    assert "`notes-new " in turn.results[1]
    assert "`an new" not in turn.results[1]


@on_every_release
def test_a_subagent_and_a_compacted_context_hear_for_themselves(web, workspace):
    decisions, conversation = engine_says(workspace, "decisions", SOURCE), web.open(workspace)
    subagent = web.dsh.model.subagent = Turn([READ])
    conversation.turn(("subagent", {"description": "Look", "prompt": SUBAGENT, "run_in_background": False}))
    deadline = time.monotonic() + 60
    while len(subagent.requests) < 2 and time.monotonic() < deadline:  # dsh 0.2 does not wait for it.
        time.sleep(0.1)
    assert [it.count(decisions) for it in subagent.prompts] == [0, 1]
    assert [it.count(decisions) for it in conversation.turn(READ, READ).prompts[:3]] == [0, 1, 1]
    web.ask("lengthen", id=conversation.id, count=200)
    assert conversation.command("/compact")["kind"] == "success"
    prompts = conversation.turn(READ).prompts
    assert [(it.count(decisions), it.count("keeps its decisions")) for it in prompts] == [(0, 1), (1, 1)]


@on_every_release
def test_a_stopped_first_prompt_loses_neither_the_greeting_nor_its_rejection(web, workspace):
    conversation = web.open(workspace)
    with web.dsh.slow_engine("hook start") as wait:
        web.ask("send", id=conversation.id, text="Use a deadline instead of the retries")
        wait()
        web.ask("stop", id=conversation.id)
    web.ask("idle", id=conversation.id)
    prompt = conversation.turn().prompts[-1]
    assert (prompt.count("keeps its decisions"), prompt.count("cut off slow uploads")) == (1, 1)
    assert conversation.fork().turn().prompt.count("keeps its decisions") == 1
