"""This module records how a project stood before an agent's work, so that older faults are not its own."""

import os
from collections.abc import Collection, Container, Sequence

from msgspec import Struct

from agent_notes.agent import authorship, errors, reflog, stamps
from agent_notes.agent.authorship import Traces, Work
from agent_notes.agent.conversations import Conversation
from agent_notes.agent.errors import Survey
from agent_notes.agent.reflog import Position
from agent_notes.base.version import VERSION
from agent_notes.documents import companions
from agent_notes.files.cache import CacheFile
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.lint.rules import fingerprint
from agent_notes.source import files
from agent_notes.source.edits import FileEdit, undo_overlay

_MAX_DRAFTS = 5


class Draft(Struct, frozen=True):
    """A `Draft` records uncommitted notes, and how the code stood when they were written.

    What the code had lost by then is history that they tell on purpose. They bind only what comes after.
    """

    notes: dict[bytes, str]
    """Each main file, with a hash of its content."""
    unfounded: frozenset[str]
    """The hashes of their mentions that the code did not bear out."""
    earlier: Traces
    """The edits that the agent had made before it wrote the notes."""

    def unchanged_notes(self, snapshot: Snapshot) -> list[str]:
        """Return the paths of the draft's notes that nobody has written since."""
        hashes = {os.fsdecode(name): digest for name, digest in self.notes.items()}
        return [path for path, digest in hashes.items() if _content_hash(snapshot, path) == digest]


class Mark(Struct):
    """A `Mark` records HEAD, the uncommitted changes and the errors as they were before the agent's work."""

    position: Position
    others: Traces = {}
    """The changes that were uncommitted when the mark was taken."""
    survey: Survey = Survey()
    drafts: list[Draft] = []
    notes: str = ""
    """The stamp of the notes' files, when the drafts were last brought up to date."""

    def work(self, snapshot: Snapshot) -> Work:
        """Return what has changed since the mark, and the agent's part in it."""
        return authorship.work_since(snapshot, self.position, self.others)


def begin_turn(snapshot: Snapshot, conversation: Conversation) -> None:
    """Save a mark of the project as the agent gets it, unless the last mark still serves.

    What changed while the agent rested is the user's work. An agent that was interrupted has not been
    checked yet, so its mark stays.
    """
    if not conversation.is_remembered:
        return
    root = snapshot.root
    has_begun, at_rest = conversation.subjects("began", root), conversation.state_at_rest(root)
    if not has_begun or (at_rest is not None and at_rest != stamps.of_work_tree(root)):
        _save_mark(root, conversation, _take_mark(snapshot))


def end_turn(root: str, conversation: Conversation) -> None:
    """Record the state in which the agent leaves the project to its user."""
    if conversation.is_remembered:
        conversation.add("rested", root, stamps.of_work_tree(root))


def ensure_mark(snapshot: Snapshot, conversation: Conversation, written: Collection[str] = ()) -> Mark:
    """Return the mark, after taking it or adding new notes to it. The agent has just edited `written`."""
    root = snapshot.root
    mark = _mark_file(root, conversation).read() if conversation.is_remembered else None
    if mark is None:
        mark = _take_mark(snapshot, written)
    elif mark.notes == stamps.of_notes(snapshot):
        return mark
    else:
        own = mark.work(snapshot).own
        _add_draft(snapshot, mark, own, own, conversation.subjects("wrote", root))
    _save_mark(root, conversation, mark)
    return mark


def _take_mark(snapshot: Snapshot, written: Collection[str] = ()) -> Mark:
    """Return a new mark. All changes in `written`, which no hook saw beforehand, count as the agent's."""
    position = reflog.head_position(snapshot.root)
    changed = authorship.edits_since(snapshot, position.commit or None, {})
    if written:
        others = [edit for edit in changed if edit.path not in written]
        survey = errors.survey(snapshot, [], has_commit=snapshot.checkout.has_git, sparing=written)
        return Mark(position, authorship.trace_edits(others), survey, notes=stamps.of_notes(snapshot))
    survey = errors.survey(snapshot, changed, has_commit=bool(position.commit))
    mark = Mark(position, authorship.trace_edits(changed), survey)
    _add_draft(snapshot, mark, changed, [], ())
    snapshot.disk.cache.save()
    return mark


def _add_draft(
    snapshot: Snapshot, mark: Mark, changed: Sequence[FileEdit], own: Sequence[FileEdit], seen: Container[str]
) -> None:
    """Add to the mark a draft of the notes in `changed` that no draft holds in their present form.

    `own` has the agent's edits, and `seen` the files whose writing a hook has seen.
    """
    mark.notes = stamps.of_notes(snapshot)
    drafted = {path for draft in mark.drafts for path in draft.unchanged_notes(snapshot)}
    mains = {companions.main_file(snapshot, edit.path) for edit in changed}
    new = sorted(mains.intersection(places.notes(snapshot)) - drafted)
    if not new:
        return
    from agent_notes.drift import stale  # It takes 30 ms to import, and most hooks find no new note.

    # The shell may have written a note and then code, with no hook between them. Their times show the order.
    noted_at = max(stamps.written_at(snapshot.root, path) for path in new)
    unseen_code = (edit for edit in own if edit.path not in seen and files.is_code(snapshot, edit.path))
    later = [edit for edit in unseen_code if stamps.written_at(snapshot.root, edit.path) > noted_at]
    unfounded = stale.find_unfounded(snapshot.after(undo_overlay(later)) if later else snapshot, new)
    draft = Draft(
        {os.fsencode(path): _content_hash(snapshot, path) for path in new},
        frozenset(fingerprint(found.quote.text) for found in unfounded),
        authorship.trace_edits(edit for edit in own if edit not in later),
    )
    mark.drafts = [*(old for old in mark.drafts if old.unchanged_notes(snapshot)), draft][-_MAX_DRAFTS:]


def _content_hash(snapshot: Snapshot, path: str) -> str:
    document = snapshot.document(path)
    return document.blob if document else ""


def _mark_file(root: str, conversation: Conversation) -> CacheFile[Mark]:
    return CacheFile(root, f"{conversation.id}.mark", VERSION, Mark)


def _save_mark(root: str, conversation: Conversation, mark: Mark) -> None:
    """Store the mark, and record that the conversation began at `root`, if it is remembered at all."""
    if conversation.is_remembered:
        _mark_file(root, conversation).write(mark)
        conversation.add("marked", root, mark.notes)
        if not conversation.subjects("began", root):
            conversation.add("began", root)
