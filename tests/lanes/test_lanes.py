import json
import os
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import agent_notes
from agent_notes import Conversation
from agent_notes.formats.lanes import blocks
from drivers.checks import refused, scratch
from drivers.project import AN

PARENT, CHILD = "session-0001", "session-0002"
LANE = f"notes/deferred_work/{PARENT}.md"

FOREIGN = f"""\
Free text, kept.
--- dsh-note v1 begin
dsh-meta host: codex
dsh-meta item-key: ik-a
dsh-meta kind: source-aware
dsh-meta origin: {PARENT}
dsh-meta snapshot-length: 3
dsh-meta comment-length: 4
dsh-meta source-payload: {{"sessionId":"{PARENT}","messageId":"m-1"}}
--- dsh-body
用😀字note
--- dsh-note v1 end

--- dsh-note v1 begin
dsh-meta kind: source-independent
dsh-meta origin: {PARENT}
dsh-meta body-length: 2
--- dsh-body
The length is wrong.
--- dsh-note v1 end
"""

texts = st.lists(
    st.one_of(st.text(max_size=5), st.sampled_from([*FOREIGN.splitlines(keepends=True), "\r\n"]))
).map("".join)
written_blocks = st.builds(
    lambda text, quote: f"\n{blocks.new_block(PARENT, 'ik-b', text, quote, 'm-1').serialize()}\n",
    texts,
    st.none() | texts,
)
lane_files = st.lists(texts | written_blocks, max_size=5).map("".join)


def said(seq, role, text):
    message = {"id": f"m-{seq}", "content": [{"type": "text", "text": text}]}
    return {
        "seq": seq,
        "type": f"{role}/message",
        "data": message if role == "user" else {"message": message},
    }


EVENTS = [said(0, "user", "Hello"), said(1, "assistant", "Use **WAL** mode"), said(2, "user", "And NFS?")]


@pytest.fixture
def lanes(project):
    agent_notes.lanes_folder(project.root, "notes")
    return Conversation(project.root, PARENT)


@given(lane_files)
def test_any_lane_file_round_trips(text):
    assert blocks.join(blocks.parse(text)) == text


@given(texts.filter(str.strip), st.none() | texts.filter(str.strip))
def test_any_text_stays_text_and_deleting_its_note_restores_the_file(text, quote):
    with scratch() as project:
        conversation = Conversation(project.write(LANE, FOREIGN).root, PARENT, directory="notes")
        note = conversation.add("deferred_work", text, quote=quote, message_id=quote and "m-1").note
        assert (note.text, note.snapshot, len(conversation.notes())) == (text, quote, 4)
        conversation.delete(note.key)
        assert project.read(LANE) == FOREIGN


def test_a_new_note_has_the_originals_bytes(project, lanes):
    key = lanes.add("L2", "check NFS", quote="use WAL", message_id="m-7").note.key
    meta = ["kind: source-aware", f"origin: {PARENT}", "snapshot-length: 7", "comment-length: 9"]
    meta += [f'source-payload: {{"sessionId":"{PARENT}","messageId":"m-7"}}', f"item-key: {key}"]
    lines = [blocks.BEGIN, *(f"dsh-meta {it}" for it in meta), blocks.BODY, "use WALcheck NFS", blocks.END]
    assert project.read(LANE) == "\n".join(lines)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_an_edit_changes_the_text_and_its_length_alone(project, lanes, saved):
    project.write(LANE, saved(FOREIGN))
    assert [it.kind for it in lanes.notes()] == ["legacy", "source-aware", "opaque-structured"]
    lanes.edit("ik-a", "a\nb", lanes.note("ik-a").note_version)
    assert project.read(LANE) == saved(FOREIGN.replace("字note", "字a\nb").replace("length: 4", "length: 3"))


def test_the_commands(project):
    def lane(*arguments, **options):
        return project.json("lane", *arguments, "--session", PARENT, **options)

    assert "an lane folder" in project.an("lane", "list", "--session", PARENT, status=2).stderr
    project.an("lane", "folder", "notes")
    note = lane("add", "deferred_work", "-", stdin="Try <b>WAL</b>")["note"]
    lane("edit", note["key"], "Try WAL", "--version", note["note_version"])
    stale = project.an(
        "lane", "edit", note["key"], "x", "--version", note["note_version"], "--session", PARENT, status=1
    )
    assert stale.stderr.endswith("Try WAL\n")
    lane("close", note["key"])
    assert [(it["lane"], it["closed"]) for it in lane("search", "wal")["notes"]] == [("deferred_work", True)]
    assert "only the user" in project.an("lane", "delete", note["key"], "--session", PARENT, status=1).stderr
    lane("delete", note["key"], "--yes")
    assert lane("list") == {"notes": []}


def test_a_source_is_found_or_reported_and_never_guessed(lanes):
    key = lanes.add("L3", "", quote="WAL mode", message_id="m-1").note.key
    found = lanes.source(key, EVENTS)
    assert (found.status, found.before[0].text, found.after[0].text) == ("exact", "Hello", "And NFS?")
    assert lanes.source(key, [said(5, "assistant", "Use WAL mode")]).status == "unavailable"


def test_carry_leaves_behind_what_the_fork_never_saw_and_the_copies_live_apart(project, lanes):
    early = lanes.add("L2", "early", quote="WAL", message_id="m-1").note
    lanes.add("L2", "late", quote="NFS", message_id="m-2")
    lanes.add("L2", "unsourced")
    lanes.add("L3", "not chosen")
    child = Conversation(project.root, CHILD)
    child.add("L2", "own")
    with refused(project, "merge, keep or replace"):
        child.carry(["L2"], PARENT, 2, EVENTS)
    child.carry(["L2"], PARENT, 2, EVENTS, conflict="merge")
    copy, *_ = child.notes()
    assert [it.text for it in child.notes()] == ["early", "unsourced", "own"]
    assert (copy.key != early.key, copy.origin, copy.source) == (True, PARENT, early.source)
    child.edit(copy.key, "changed", copy.note_version)
    assert lanes.note(early.key).text == "early"
    assert json.loads(project.read(f"notes/.carry-over/{CHILD}.json"))["status"] == "carried"
    with refused(project, "only once"):
        child.carry("all")


@pytest.mark.parametrize("is_older_form", [False, True])
def test_a_fork_of_a_fork_leaves_behind_what_it_never_saw_and_says_so(project, lanes, is_older_form):
    lanes.add("L2", "early", quote="WAL", message_id="m-1")
    lanes.add("L2", "late", quote="NFS", message_id="m-2")
    if is_older_form:
        segments = '"projectionVersion":2,"segments":[{"eventSeq":2,"start":0,"end":3}]'
        project.replace(LANE, '"messageId":"m-2"', segments)
    assert Conversation(project.root, CHILD).carry("all", PARENT, 3, EVENTS).advice == []
    grandchild = Conversation(project.root, "session-0003")
    done = grandchild.carry("all", CHILD, 2, EVENTS)
    assert [it.text for it in grandchild.notes()] == ["early"]
    assert done.advice == [
        "Left with the parent, for quoting a message after the fork:\n  deferred_work: late"
    ]


def test_a_carry_says_which_lane_it_leaves_for_the_forks_own(project, lanes):
    lanes.add("L2", "Theirs")
    child = Conversation(project.root, CHILD)
    child.add("L2", "Own")
    [said] = child.carry("all", PARENT, conflict="keep").advice
    assert said.endswith("all of deferred_work.")


@pytest.mark.parametrize(("choice", "count"), [("all", 2), ("none", 0)])
def test_carry_all_or_none(project, lanes, choice, count):
    for name in ("L1", "L4"):
        lanes.add(name, "A note")
    project.an("lane", "carry", choice, "--from", PARENT, "--session", CHILD)
    assert len(Conversation(project.root, CHILD).notes()) == count


@pytest.mark.parametrize(
    ("lane", "to", "pattern"),
    [
        ("L2", None, ".agentprotocol/TODO.md"),
        ("L2", "work", "**/build.md"),
        ("L4", None, "**/proposed/*/*.md"),
    ],
)
def test_promotion_keeps_the_provenance_and_closes_the_note(project, lanes, lane, to, pattern):
    key = lanes.add(
        lane, "# Try [WAL](gone.md)\nStatus: <script>", quote="use WAL", message_id="m-1"
    ).note.key
    lanes.promote(key, to)
    assert all(it in project.read(project.one(pattern)) for it in (key, PARENT, "m-1", "use WAL"))
    assert (project.errors(), lanes.note(key).closed) == ([], True)


CODE = "    if ready:\n\treturn ```\n\n- [ ] <b>\n## Proposal"


@pytest.mark.parametrize("part", ["text", "quote"])
@pytest.mark.parametrize(
    ("lane", "to", "pattern"),
    [("L2", "todo", "**/TODO.md"), ("L2", "work", "**/build.md"), ("L4", "note", "**/proposed/*/*.md")],
)
def test_promotion_keeps_code_as_it_is(project, lanes, lane, to, pattern, part):
    words = {"text": "Check this", "quote": "use WAL", part: CODE}
    lanes.promote(lanes.add(lane, **words, message_id="m-1").note.key, to)
    tokens = MarkdownIt().parse(project.read(project.one(pattern)))
    assert [token.content for token in tokens if token.type == "fence"] == [f"{CODE}\n"]
    assert project.errors() == []


@pytest.mark.parametrize(
    "text", ["Tests pass ✅", "✅ marks a pass", "✅", " ✅\ufe0f ✅ twice", "  indented"]
)
def test_an_authors_tick_is_text(lanes, text):
    added, other = lanes.add("L1", text).note, lanes.add("L1", "Other").note
    edited = lanes.edit(other.key, text, other.note_version).note
    for note in (added, edited):
        states = [note, *(lanes.close(note.key, reopen=it).note for it in (True, False, False, True))]
        opened, closed = (text, False), (f"✅ {text}", True)
        assert [(it.text, it.closed) for it in states] == [opened, opened, closed, closed, opened]


def test_a_tick_that_another_program_put_first_closes_the_note(project, lanes):
    project.write(LANE, FOREIGN.replace("字note", "字✅ ok"))
    assert lanes.note("ik-a").closed
    assert lanes.edit("ik-a", "✅ reworded", lanes.note("ik-a").note_version).note.closed
    assert lanes.edit("ik-a", "reworded", lanes.note("ik-a").note_version).note.text == "✅ reworded"
    assert lanes.close("ik-a", reopen=True).note.text == "reworded"


def panel(project, request, **arguments):
    return panel_answer(project, request, **arguments)["data"]


TODO = ".agentprotocol/TODO.md"


def promote_again(lanes, key, to, text=None):
    note = lanes.close(key, reopen=True).note
    if text:
        lanes.edit(key, text, note.note_version)
    done = lanes.promote(key, to)
    assert lanes.note(key).closed
    return done


@pytest.mark.parametrize("text", ["Try WAL", "Try <!-- this --> *now*", CODE])
def test_a_reopened_note_keeps_its_one_backlog_line(project, lanes, text):
    key, other = (lanes.add("L2", it).note.key for it in (text, "Other"))
    lanes.promote(key)
    lanes.promote(other)
    once = project.read(TODO)
    assert "no line was added" in promote_again(lanes, key, "todo").advice[0]
    assert project.read(TODO) == once
    project.write(TODO, once.replace("\n- [ ] ", "\n- [x] "))
    promote_again(lanes, key, "todo", "Reworded")
    assert re.findall(r"^(?:- \[.\] \w+(?= <!-- From)|  >)", project.read(TODO), re.MULTILINE) == [
        "- [ ] Reworded",
        "- [x] Other",
    ]


def test_a_backlog_line_that_someone_edited_is_neither_replaced_nor_repeated(project, lanes):
    key = lanes.add("L2", "Try WAL").note.key
    lanes.promote(key)
    edited = project.replace(TODO, "Try WAL", "Try WAL, says Ann").read(TODO)
    promote_again(lanes, key, "todo")
    assert project.read(TODO) == edited
    lanes.edit(key, "Try a lease", lanes.close(key, reopen=True).note.note_version)
    with refused(project, "in other words"):
        lanes.promote(key)


def test_neither_a_forks_copy_nor_a_note_of_an_earlier_release_repeats_its_line(project, lanes):
    key = lanes.add("L2", "Try WAL").note.key
    lanes.promote(key)
    project.write(LANE, re.sub("dsh-meta backlog-digest.*\n", "", project.read(LANE)))
    child = Conversation(project.root, CHILD)
    child.carry("all", PARENT)
    promote_again(child, child.notes()[0].key, "todo")
    promote_again(lanes, key, "todo")
    assert project.read(TODO).count("Try WAL") == 1


@pytest.mark.parametrize(
    ("lane", "first", "second"), [("L2", "work", "work"), ("L2", "work", "todo"), ("L4", "note", "note")]
)
def test_a_reopened_note_makes_no_second_file(lanes, lane, first, second):
    key = lanes.add(lane, "Try WAL").note.key
    created = lanes.promote(key, first).created
    done = promote_again(lanes, key, second)
    assert (done.created, TODO in done.changed) == ([], False)
    assert done.kept[0] in created


def test_a_work_item_takes_up_the_notes_backlog_line(project, lanes):
    key = lanes.add("L2", "Try WAL").note.key
    lanes.promote(key)
    promote_again(lanes, key, "work")
    assert re.search(r"Try WAL <!-- From .* <!-- promoted: open/", project.read(TODO))


def panel_answer(project, request, **arguments):
    given = json.dumps({"context": {"session": PARENT}, **arguments})
    return project.json("tool", "call", f"panel-{request}", stdin=given)


def test_the_panel_is_asked_for_no_class_slug_or_title(project, lanes):
    project.write(".agents/an.toml", '[notes]\nclasses = ["design", "ops"]\n')
    for text in ("Try WAL", "Try WAL", "\x01"):
        answer = panel_answer(project, "promote", key=lanes.add("L3", text).note.key, to="note")
        assert answer["ok"], answer["text"]
        assert "filed under `design`" in answer["text"]
    names = sorted(path.name[11:] for path in project.root.glob(".agents/notes/proposed/design/*.md"))
    assert names == ["try-wal-2.md", "try-wal.md", "untitled.md"]


@pytest.mark.parametrize(
    ("chosen", "why"),
    [
        ("a-file", "a file is in the way"),
        ("a-file/in", "a file is in the way"),
        ("a\0", "null"),
        ("a" * 300, "aaa"),
    ],
)
def test_a_folder_that_cannot_be_made_is_refused_in_words(project, chosen, why):
    answer = panel_answer(project.write("a-file", ""), "folder", folder=chosen)
    assert (answer["ok"], why in answer["text"], "Errno" in answer["text"]) == (False, True, False)


def test_only_a_change_to_the_same_note_is_a_conflict(project, lanes):
    first, second = (lanes.add("L1", text).note for text in ("First", "Second"))
    lanes.close(second.key, second.note_version)
    lanes.close(second.key, second.note_version)
    panel(project, "pin", key=first.key, pinned=True)
    assert lanes.edit(first.key, "Mine", first.note_version).note.pinned
    for change in (lanes.close, lanes.delete, lambda key, version: lanes.edit(key, "Late", version)):
        with refused(project, "the note has changed", agent_notes.Stale):
            change(first.key, first.note_version)
    assert lanes.edit(second.key, "Later", lanes.note(second.key).note_version).note.closed
    with refused(project, "the note has changed", agent_notes.Stale):
        lanes.edit(second.key, "Late", second.note_version)
    with pytest.raises(agent_notes.Stale) as stale:
        lanes.edit(second.key, "Late", second.note_version)
    assert (stale.value.named, lanes.note(second.key).text) == (second.note_version, stale.value.current.text)
    assert "Later" in stale.value.current.text


@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_edit_kept_as_a_new_note_has_the_quote_and_its_source(project, lanes, is_deleted):
    old = lanes.add("L2", "Theirs", quote="use WAL", message_id="m-1").note
    [read] = panel(project, "state")["notes"]
    if is_deleted:
        lanes.delete(old.key)
    panel(project, "keep", note=read, text="Mine")
    *others, new = lanes.notes()
    assert (new.text, new.snapshot, new.source) == ("Mine", old.snapshot, old.source)
    assert [it.text for it in others] == ([] if is_deleted else ["Theirs"])


def test_lanes_never_enter_verify_search_or_a_move(project):
    Conversation(project.root, PARENT, directory="docs/lanes").add(
        "L3", "zeppelin [a](../../a.md)\n[b](gone.md)"
    )
    assert agent_notes.move(project.write("docs/a.md", "").root, "docs/a.md", "docs/b.md").changed == []
    assert (project.rules(), agent_notes.search(project.root, "zeppelin")) == ([], [])


def test_bad_input_is_refused(project, lanes):
    with refused(project, "not a session id", agent_notes.CannotRun):
        Conversation(project.root, "../../session")
    with refused(project, "not a lane", agent_notes.CannotRun):
        lanes.add("../docs", "A note")
    with refused(project, "1 MiB"):
        lanes.add("L1", "中" * 350_000)


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
@pytest.mark.parametrize("link", [LANE, os.path.dirname(LANE)])
def test_a_symlink_is_refused(project, lanes, tmp_path, link):
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(tmp_path / "elsewhere")
    with refused(project, "symlink"):
        lanes.add("L2", "A note")


def test_twenty_writers_at_once_lose_no_note(project, lanes):
    command = [*AN, "lane", "add", "L1", "--session", PARENT]
    writers = [subprocess.Popen([*command, str(n)], cwd=project.root) for n in range(20)]
    assert [it.wait() for it in writers] == [0] * 20
    assert sorted(int(it.text) for it in lanes.notes()) == list(range(20))
