"""The lanes' tools, given a conversation's log as the host gives it."""

import json
import subprocess
import sys

import pytest

import agent_notes
from agent_notes import Conversation

PARENT, OTHER = "session-0001", "session-0002"


def log(*texts):
    return [
        {"type": "user/message", "seq": seq, "data": {"id": f"m-{seq}", "content": text}}
        for seq, text in enumerate(texts)
    ]


def call(project, tool, caller, events, **arguments):
    given = json.dumps({"context": {"session": caller, "events": events}, **arguments})
    return project.json("tool", "call", tool, stdin=given)


@pytest.fixture
def key(project):
    agent_notes.lanes_folder(project.root, "notes")
    return Conversation(project.root, PARENT).add("L3", "Check it", quote="WAL", message_id="m-1").note.key


@pytest.mark.parametrize(
    ("said", "is_read"),
    [([f"Read {PARENT}."], True), ([f"Read {PARENT}.", "Go on."], False), ([f"Read {PARENT}9."], False)],
)
def test_another_conversation_is_read_only_while_the_user_names_it(project, key, said, is_read):
    answer = call(project, "lanes-read", OTHER, log(*said), session=PARENT)
    assert (answer["ok"], "Check it" in answer["text"]) == (is_read, is_read)


def test_a_note_leads_back_to_its_message_and_to_no_lookalike(project, key):
    answer = call(project, "lanes-source", PARENT, log("Hello", "Use **WAL**", "Why?"), key=key)
    assert (answer["data"]["status"], answer["data"]["message_id"]) == ("exact", "m-1")
    assert "Before, user: Hello\nAfter, user: Why?" in answer["text"]
    assert call(project, "lanes-source", PARENT, log("Use WAL"), key=key)["data"]["status"] == "unavailable"


def test_an_attachment_has_the_text_and_the_quote(project, key):
    lines = Conversation(project.root, PARENT).attachment([key]).split("\n")
    assert lines[2:4] == ["  Note content: Check it", "  Source selection: WAL"]


def test_the_lock_of_a_program_that_has_ended_is_taken_over(project, key):
    ended = subprocess.check_output([sys.executable, "-c", "import os; print(os.getpid())"], text=True)
    lock = f"notes/knowledge_candidate/{PARENT}.md.lock"
    project.write(lock, f"{ended}0\n")
    assert Conversation(project.root, PARENT).close(key).note.closed
    assert not (project / lock).exists()
