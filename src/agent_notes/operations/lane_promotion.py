"""This operation passes a lane note on to the backlog, a work item or a proposal, and never twice."""

import datetime
import hashlib
import itertools
import re
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command, is_for_dsh
from agent_notes.base.wording import one_of, shortened
from agent_notes.config.dialect import PROBLEM, Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import folder, notes, port_lock, promotion
from agent_notes.formats.lanes.conversation import Chat, Lanes
from agent_notes.formats.lanes.notes import PROMOTES_TO, LaneNote
from agent_notes.formats.notes import filing, places, starting
from agent_notes.formats.work import changes, items
from agent_notes.markdown import escaping
from agent_notes.markdown.text import Edit, Span
from agent_notes.operations.declaration import Context, nowhere
from agent_notes.operations.writing import Write

_CLASS_BY_LANE = {"knowledge_candidate": "architecture", "lesson_candidate": "process"}
_MAX_TITLE_LENGTH = 80
_BACKLOG_LINE = lazy_regex(
    r"\s*[-*+] \[(?P<tick>[ xX])\] (?P<words>.*?) ?<!-- (?P<source>From lane note .*?) -->"
)


class _Passed(NamedTuple):
    """The title and subject of the change that passes a note on."""

    title: str
    subject: str | None = None
    backlog_digest: str | None = None
    """The digest of the words that the backlog now has for the note."""


class PromoteLaneNote(Write):
    """Make deferred work a TODO line or a work item, or a candidate a proposal, and close the lane note."""

    name = "lanes-promote"
    group = "lanes"
    withheld = nowhere("What a conversation set aside enters the project only by its user's hand.")
    context: Chat
    key: str
    to: Literal["todo", "work", "note"] | None = None
    title: str | None = None
    note_class: str | None = None

    def second_home(self, root: str) -> str:
        return folder.locate(root, self.context.directory)

    def plan(self, context: Context) -> Change:
        draft, home = Draft(context.snapshot), self.second_home(context.root)
        closing = draft if home == context.root else Draft(Snapshot.open(home, cache=False))
        lanes = Lanes(closing.base, self.context.session)
        lane = lanes.lane_holding(self.key, None)
        passed = self._pass_on(draft, lanes.note(self.key), notes.backlog_digest(lane, self.key), context.now)
        notes.close_as_promoted(closing, lane, self.key, passed.backlog_digest)
        elsewhere = None if closing is draft else closing.finish(passed.title)
        return structs.replace(draft.finish(passed.title, passed.subject), elsewhere=elsewhere)

    def foreign_lock(self, change: Change) -> AbstractContextManager[None]:
        return port_lock.lock_lanes(change.elsewhere or change)

    def _pass_on(self, draft: Draft, note: LaneNote, digest: str | None, now: datetime.datetime) -> _Passed:
        """Write the note into `draft` as a backlog line, work item or proposal, unless it has become one."""
        to, provenance = _destination(note, self.to), _provenance(note, self.context.session)
        name = self.title or _default_title(note)
        if earlier := _earlier_file(draft.base, note):
            draft.kept.append(earlier)
            draft.advice.append(f"It was promoted to {earlier} before, so write any later changes there.")
            return _Passed(f"Promote “{name}” again")
        if to == "todo":
            return self._to_backlog(draft, note, name, digest)
        body = "\n\n".join([*promotion.as_section(note), f"{provenance}."])
        if to == "work":
            listed = _backlog_entry(draft.base, note, {digest})
            todos = changes.todos(draft.base)
            todo = next((todo for todo in todos if listed and todo.line == listed.line), None)
            path = changes.create(draft, items.new_id(now), name, now, todo=todo, context=body)
            return _Passed(f"Create “{name}”", path)
        note_class, slug = self._choose_class_and_slug(draft, note, name)
        path = filing.new_path(draft.base, name, note_class, Lifecycle.PROPOSED, slug, now.date())
        starting.create_note(draft, path, name, {PROBLEM: body}, now.date())
        draft.proofread.append(path)
        return _Passed(f"Propose “{name}”", path)

    def _choose_class_and_slug(self, draft: Draft, note: LaneNote, title: str) -> tuple[str, str | None]:
        """Return the class of the proposal, and its slug if that is not made from the title."""
        usual = _CLASS_BY_LANE[note.lane] if _CLASS_BY_LANE[note.lane] in draft.base.dialect.classes else ""
        return self.note_class or usual, None

    def _to_backlog(self, draft: Draft, note: LaneNote, name: str, earlier_digest: str | None) -> _Passed:
        """Add the note's line, or bring the one that it has up to date. What a person wrote there stays."""
        words, below = promotion.as_item(note, self.title)
        digest = _digest(words, below)
        listed = _backlog_entry(draft.base, note, {digest, earlier_digest})
        if not listed:
            source = _provenance(note, self.context.session).replace("--", "- -")
            changes.add_todo(draft, "\n".join([f"{words} <!-- {source} -->", *below]))
            return _Passed(f"Add “{name}” to {items.TODO}", None, digest)
        line, found, place = listed.line, listed.found, f"{items.TODO}:{listed.line + 1}"
        edits = [Edit(Span.on(line, *found.span("tick")), " ")]
        if listed.digest == earlier_digest:
            rest = found.string[found.end("words") :]
            end = draft.require_document(items.TODO).line_span(line + len(listed.below)).end
            edits.append(Edit(Span(line, found.start("words"), *end), "\n".join([words + rest, *below])))
        elif digest not in (listed.digest, earlier_digest):
            advice = "edit that line, or delete it and promote the note again"
            raise Refused(f"{place} has this note in other words, which may be someone's own; {advice}")
        draft.overwrite(items.TODO, edits)
        draft.advice.append(f"It was in the backlog already, at {place}, so no line was added.")
        return _Passed(f"Promote “{name}” again", None, digest)


class PromoteFromPanel(PromoteLaneNote):
    name = "panel-promote"
    group = "panel"

    def _choose_class_and_slug(self, draft: Draft, note: LaneNote, title: str) -> tuple[str, str | None]:
        """Choose a class and a free slug for the proposal, since the panel has no field for either."""
        note_class, classes = (
            super()._choose_class_and_slug(draft, note, title)[0],
            draft.base.dialect.classes,
        )
        if classes and not note_class:
            note_class = classes[0]
            draft.advice.append(f"It is filed under `{note_class}`; {command('reclassify')} changes that.")
        names = map(paths.name, places.candidates(draft.base))
        taken = {re.sub(r"^\d{4}-\d\d-\d\d-", "", name).casefold() for name in names}
        slug = escaping.slug(title) or "note"
        slugs = itertools.chain([slug], (f"{slug}-{number}" for number in itertools.count(2)))
        free = next(other for other in slugs if f"{other}.md".casefold() not in taken)
        if free != slug:
            draft.advice.append(f"Another note is named `{slug}`; see whether that says the same.")
        return note_class, free if free != slug else None


class _BacklogLine(NamedTuple):
    """A line of the backlog that came from a lane note, with the quoted lines below it."""

    line: int
    found: re.Match[str]
    below: list[str]

    @property
    def digest(self) -> str:
        return _digest(self.found["words"], self.below)


def _backlog_entry(snapshot: Snapshot, note: LaneNote, digests: set[str | None]) -> _BacklogLine | None:
    """Find the note's line by its key. A fork's copy has a new key, and is known by its origin and words."""
    if not (document := snapshot.document(items.TODO)):
        return None
    for line, text in enumerate(document.lines):
        if not (found := _BACKLOG_LINE.match(text)) or document.in_code(line):
            continue
        below = itertools.takewhile(lambda later: later.startswith("  >"), document.lines[line + 1 :])
        entry, source = _BacklogLine(line, found, list(below)), found["source"].replace("- -", "--")
        is_copy = f"conversation {note.origin}" in source and entry.digest in digests
        if is_copy or _provenance_prefix(note) in source:
            return entry
    return None


def _digest(words: str, below: list[str]) -> str:
    return hashlib.sha256(ascii([words, *below]).encode()).hexdigest()[:12]


def _earlier_file(snapshot: Snapshot, note: LaneNote) -> str | None:
    """Return the path of the open item's build or the Agent Note that this note has become, or None."""
    if note.lane in _CLASS_BY_LANE:
        documents = [snapshot.document(path) for path in places.filed(snapshot)]
    else:
        documents = [item.build.document for item in items.open_items(snapshot) if item.build]
    prefix = _provenance_prefix(note)
    return next((document.path for document in documents if document and prefix in document.text), None)


def _default_title(note: LaneNote) -> str:
    """Return a title for a lane note: the first line of its text or quote, shortened."""
    lines = map(escaping.one_line, f"{note.text}\n{note.snapshot or ''}".split("\n"))
    return shortened(next(filter(None, lines), "Untitled"), _MAX_TITLE_LENGTH)


def _destination(note: LaneNote, to: str | None) -> str:
    """Return `to`, or the usual destination of the note's lane. Refuse a note that cannot go there."""
    allowed = PROMOTES_TO.get(note.lane)
    if not allowed:
        raise Refused("a conversation's own to-do is handled there, and then closed; it is not promoted")
    if to not in (None, *allowed):
        raise Refused(f"a note in {note.lane} goes to {one_of(allowed)}, not `{to}`")
    if note.closed:
        how = "" if is_for_dsh() else f", as with {command('lane close --reopen')}"
        raise Refused(f"this note is closed; reopen it to promote it again{how}")
    return to or allowed[0]


def _provenance_prefix(note: LaneNote) -> str:
    """Return the words by which a promoted file or backlog line names the lane note that it came from."""
    return f"{escaping.as_text(f'From lane note {note.key}')} "


def _provenance(note: LaneNote, session: str) -> str:
    """Return a sentence that says which lane note, conversation and message something came from."""
    message = note.source and note.source.get("messageId")
    quoting = f", quoting message {message}" if message else ""
    carried = f", carried to {session}" if note.origin != session else ""
    origin = f"From lane note {note.key} ({note.lane}) of conversation {note.origin}"
    return escaping.as_text(origin + quoting + carried)
