"""The lane tools, the panel's route and a fork."""

import json

import pytest

import agent_notes
from hosts.dsh.harness import FAULTY_WHEEL, NEWEST, on

LATER = "deferred_work"
# test_panel.py covers the third release, through its page.
on_both_wheels = on(FAULTY_WHEEL, NEWEST)


@pytest.fixture
def conversation(web, workspace):
    conversation = web.open(workspace)
    conversation.turn(text="Should we use WAL mode?", message_id="first")
    assert conversation.panel("panel-folder", folder="notes")["ok"]
    return conversation


def notes(conversation):
    return conversation.panel("panel-state")["data"]["notes"]


def quote(conversation, words, message):
    return conversation.panel("panel-quote", lane=LATER, quote=words, message=message, text=words)["data"][
        "note"
    ]


def test_nothing_is_written_until_the_user_has_chosen_a_folder(web, workspace):
    turn = web.open(workspace).turn(
        ("lanes-add", {"lane": LATER, "text": "A"}), ("skill", {"name": "conversation-lanes"})
    )
    assert "must first choose" in turn.results[0]
    assert "When to capture" in turn.results[1]
    assert not (workspace / "notes").exists()
    assert not [name for name in turn.tools if name.startswith("panel-") or name == "lanes-delete"]


def test_the_model_adds_reads_edits_and_closes(conversation, workspace):
    _, read = conversation.turn(("lanes-add", {"lane": LATER, "text": "Try 它"}), ("lanes-read", {})).results
    [note] = notes(conversation)
    assert all(it in read for it in (note["key"], note["note_version"], "Try 它"))
    edit = {"key": note["key"], "version": note["note_version"]}
    _, stale = conversation.turn(
        ("lanes-edit", edit | {"text": "Mine"}), ("lanes-edit", edit | {"text": "Late"})
    ).results
    assert stale.endswith("Mine")
    conversation.turn(("lanes-close", edit | {"version": notes(conversation)[0]["note_version"]}))
    assert "\n✅ Mine\n" in (workspace / f"notes/{LATER}/{conversation.id}.md").read_text(encoding="utf-8")


@on_both_wheels
def test_a_quote_leads_back_to_its_message(conversation):
    asked, replied = quote(conversation, "WAL mode", "first"), quote(conversation, "Done", "1:1")
    first, second = conversation.turn(
        *(("lanes-source", {"key": it["key"]}) for it in (asked, replied))
    ).results
    assert "from the user: Should we use WAL mode?\nAfter, assistant: Done." in first
    assert "from the assistant: Done.\nBefore, user: Should we use WAL mode?" in second
    assert not conversation.panel("panel-quote", lane=LATER, quote="WAL", message="no-such-message")["ok"]


def test_another_conversation_opens_only_for_the_request_that_names_it(web, workspace, conversation):
    conversation.panel("lanes-add", lane=LATER, text="Theirs")
    other, read = web.open(workspace), ("lanes-read", {"session": conversation.id})
    as_the_host = ("lanes-read", {"context": {"session": conversation.id}})
    assert "Theirs" not in "".join(other.turn(read, as_the_host).results)
    assert "Theirs" in other.turn(read, text=f"Read the notes of {conversation.id}.").results[0]
    assert "another conversation" in other.turn(read).results[0]


@on_both_wheels
def test_attached_notes_go_once_with_the_next_message_as_they_then_are(conversation, workspace):
    note = quote(conversation, "WAL mode", "first")
    assert conversation.panel("panel-attach", keys=[note["key"]])["attached"] == [note["key"]]
    conversation.panel("lanes-edit", key=note["key"], version=note["note_version"], text="Edited since")
    assert "Referenced Notes (1)\n- Note 1\n  Note content: Edited since" in conversation.turn().prompt
    assert conversation.turn().prompt.count("Referenced Notes") == 1
    conversation.panel("panel-attach", keys=[note["key"]])
    agent_notes.Conversation(workspace, conversation.id, directory="notes").delete(note["key"])
    assert "none could be sent" in conversation.turn().prompt


@on_both_wheels
@pytest.mark.parametrize("waiting_for", ["tool list", "panel-attach"])
def test_stop_keeps_the_message_and_its_notes(web, conversation, waiting_for):
    key = quote(conversation, "WAL mode", "first")["key"]
    conversation.panel("panel-attached", add=[key])
    with web.dsh.slow_engine(waiting_for) as wait:
        web.ask("send", id=conversation.id, text="Sent and stopped")
        wait()
        web.ask("stop", id=conversation.id)
    web.ask("idle", id=conversation.id)
    assert conversation.panel("panel-attached")["attached"] == [key]
    prompt = conversation.turn().prompt
    assert (prompt.count("Sent and stopped"), prompt.count("Note content: WAL mode")) == (1, 1)
    assert conversation.fork().turn().prompt.count("Sent and stopped") == 1


@on_both_wheels
def test_stop_keeps_a_first_message_that_has_no_notes(web, workspace):
    conversation = web.open(workspace)
    with web.dsh.slow_engine("hook start") as wait:
        web.ask("send", id=conversation.id, text="Sent and stopped")
        wait()
        web.ask("stop", id=conversation.id)
    web.ask("idle", id=conversation.id)
    prompt = conversation.turn().prompts[-1]
    assert prompt.count("Sent and stopped") == 1
    assert prompt.index("You are a coding agent") < prompt.index("Sent and stopped")


def test_a_deleted_attachment_or_a_missing_folder_drops_no_other(conversation, workspace):
    keys = [quote(conversation, words, "first")["key"] for words in ("WAL", "mode")]
    conversation.panel("panel-attached", add=keys)
    agent_notes.Conversation(workspace, conversation.id, directory="notes").delete(keys[0])
    (workspace / "notes").rename(workspace / "away")
    assert "They stay attached" in conversation.turn().prompt
    assert conversation.panel("panel-attached")["attached"] == keys
    (workspace / "away").rename(workspace / "notes")
    prompt = conversation.turn().prompt
    assert "Referenced Notes (1)\n- Note 1\n  Note content: mode" in prompt
    assert "1 other note" in prompt
    assert conversation.panel("panel-attached")["attached"] == []


@on_both_wheels
def test_a_fork_carries_what_it_saw(conversation):
    fork = conversation.fork()
    conversation.turn(text="And on NFS?", message_id="after-the-fork")
    quote(conversation, "WAL mode", "first")
    quote(conversation, "NFS", "after-the-fork")
    offer = fork.panel("panel-state")["data"]["fork"]
    assert {"lane": LATER, "eligible": 1, "left_behind": 1, "occupied": False} in offer["offers"]
    assert fork.panel("panel-carry", lanes=[LATER], version=offer["version"])["ok"]
    [copy] = notes(fork)
    assert (copy["text"], fork.panel("panel-state")["data"]["fork"]) == ("WAL mode", None)
    source, _ = fork.turn(
        ("lanes-source", {"key": copy["key"]}),
        ("lanes-edit", {"key": copy["key"], "version": copy["note_version"], "text": "The fork's own"}),
    ).results
    assert "Should we use WAL mode?" in source
    assert [it["text"] for it in notes(conversation)] == ["WAL mode", "NFS"]


@on_both_wheels
def test_the_route_answers_only_the_logged_in_page_and_only_about_lanes(web, conversation):
    body = json.dumps(
        {"session": conversation.id, "request": "lanes-add", "args": {"lane": LATER, "text": "A"}}
    )
    assert web.post(body.encode())[0] == 401
    assert web.post(body.encode(), Cookie=web.cookie, Origin="http://other.invalid")[0] == 403
    for bad in (b"{", b"null", body.replace(conversation.id, "../../out").encode()):
        assert json.loads(web.post(bad, Cookie=web.cookie)[1])["ok"] is False
    assert "not a request" in conversation.panel("notes-fix")["text"]
    assert "not a request" in conversation.panel("panel-attached", add=5)["text"]
    assert "1 MiB" in conversation.panel("lanes-add", lane=LATER, text="a" * (2**20 + 1))["text"]
    assert notes(conversation) == []
