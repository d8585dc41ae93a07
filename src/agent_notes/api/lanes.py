"""The public operations on one conversation's lanes."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from typing import Literal

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.paths import StrPath
from agent_notes.check.runner import open_project
from agent_notes.edits.change import Change, FileChange
from agent_notes.formats.lanes import blocks, carry, folder, notes, transcript
from agent_notes.formats.lanes.carry import Conflict, Fork, History
from agent_notes.formats.lanes.folder import LANES, Folder, Lane
from agent_notes.formats.lanes.notes import LaneNote, Stale
from agent_notes.formats.lanes.transcript import Event, Source
from agent_notes.operations.commit import Outcome, outcome

__all__ = ["Conversation", "LaneNote", "LaneOutcome", "Stale", "lanes_folder"]


class LaneOutcome(Outcome, frozen=True, kw_only=True):
    """Paths are given from the lanes' folder."""

    note: LaneNote | None = None
    """The note as it now is, with the lane's new version."""


def lanes_folder(root: StrPath | None = None, choose: StrPath | None = None) -> str | None:
    """The folder that the user has confirmed for lanes. `choose` confirms one, and creates it."""
    root = paths.checked_root(root)
    if choose is not None:
        folder.confirm(root, _allowed(root, choose))
    return folder.confirmed(root)


def _allowed(root: str, chosen: StrPath) -> str:
    full = os.path.normpath(os.path.join(root, os.path.expanduser(chosen)))
    inside = paths.from_root(root, full)
    if paths.within(inside, open_project(root, cache=False).dialect.folder) or ".git" in inside.split("/"):
        raise Refused(
            f"lanes hold only candidates, so they cannot be kept in {inside}; choose another folder"
        )
    return full


class Conversation:
    """The four lanes of one conversation, in the confirmed folder or else in `directory`."""

    def __init__(
        self, root: StrPath | None, session: str, *, directory: StrPath | None = None, dry_run: bool = False
    ) -> None:
        self.root = paths.checked_root(root)
        self.session = folder.session_id(session)
        self._folder = Folder(self.root, None if directory is None else _allowed(self.root, directory))
        self.dry_run = dry_run

    def notes(self, lane: str | None = None) -> list[LaneNote]:
        """In the order in which they were written."""
        return [note for name in ([lane] if lane else LANES) for note in notes.listed(self._lane(name))]

    def search(self, text: str, lane: str | None = None) -> list[LaneNote]:
        wanted = text.casefold()
        return [
            it
            for it in self.notes(lane)
            if wanted in it.text.casefold() or wanted in (it.snapshot or "").casefold()
        ]

    def note(self, key: str) -> LaneNote:
        found = [it for it in self.notes() if it.key == key]
        if len(found) == 1:
            return found[0]
        if found or any(key in it.values("item-key") for name in LANES for it in self._lane(name).notes):
            raise Refused(
                f"`{key}` is not the one key of one note, so the note cannot be changed; mend its lane's file"
            )
        raise Refused(f"this conversation has no note `{key}`; it may have been deleted")

    def add(
        self, lane: str, text: str, *, quote: str | None = None, message_id: str | None = None
    ) -> LaneOutcome:
        """With `quote` and `message_id`, the note keeps those words and the way back to that message."""
        block = blocks.new(self.session, notes.fresh_key(), text, quote, message_id)
        if (quote is None) != (message_id is None) or (quote is not None and not block.source):
            raise CannotRun("a quote needs both its text and the id of its message")
        return self._write("Add a note", block.key, lambda: [notes.adding(self._lane(lane), block)])

    def edit(self, key: str, text: str, version: str) -> LaneOutcome:
        """Replace the authored text. Raises `Stale` unless the lane is at `version`."""
        return self._write(
            "Edit a note", key, lambda: [notes.editing(self._holding(key, version), key, text)]
        )

    def close(self, key: str, version: str | None = None, *, reopen: bool = False) -> LaneOutcome:
        """Mark a note as handled. It stays until the user deletes it."""

        def plan() -> list[FileChange]:
            return [
                notes.editing(
                    self._holding(key, version), key, notes.marked(self.note(key).text, closed=not reopen)
                )
            ]

        return self._write("Reopen a note" if reopen else "Close a note", key, plan)

    def delete(self, key: str, version: str | None = None) -> LaneOutcome:
        return self._write("Delete a note", None, lambda: [notes.deleting(self._holding(key, version), key)])

    def source(self, key: str, events: Iterable[Event], context: int = 2) -> Source:
        """The quoted message in `events`, its conversation's log, with `context` messages each side."""
        return transcript.source_of(self.note(key), transcript.messages(events), context)

    def attachment(self, keys: Collection[str]) -> str:
        """The notes as they now are, to send with a message. If one is gone, none is given."""
        return transcript.attachment(list(map(self.note, keys)), self.session)

    def fork(
        self, parent: str | None = None, inherited: int | None = None, events: Iterable[Event] = ()
    ) -> Fork:
        """What could be carried from `parent`, whose first `inherited` of `events` this fork shares."""
        return carry.preview(self._folder, self.session, self._history(parent, inherited, events))

    def carry(
        self,
        lanes: Collection[str] | Literal["all"],
        parent: str | None = None,
        inherited: int | None = None,
        events: Iterable[Event] = (),
        *,
        conflict: Conflict | None = None,
        version: str | None = None,
    ) -> LaneOutcome:
        """Carry all lanes, some or none, once. `version` is that of the `fork` that the user saw."""
        history = self._history(parent, inherited, events)
        chosen = LANES if lanes == "all" else list(map(folder.lane_name, lanes))

        def plan() -> list[FileChange]:
            if version not in (None, carry.preview(self._folder, self.session, history).version):
                raise Refused("the notes have changed since the carry was previewed; look again")
            now = time.time_ns() // 1_000_000
            return carry.carrying(self._folder, self.session, history, chosen, conflict, notes.fresh_key, now)

        return self._write(f"Carry {'notes' if chosen else 'nothing'} from {history.session}", None, plan)

    def promote(
        self,
        key: str,
        to: Literal["todo", "work", "note"] | None = None,
        *,
        title: str | None = None,
        note_class: str | None = None,
    ) -> Outcome:
        """Make deferred work a TODO line or a work item, or a candidate a proposal, and close it."""
        from agent_notes.operations import handover

        done = handover.from_lane(
            self.root, self.note(key), self.session, to, title, note_class, dry_run=self.dry_run
        )
        self.close(key)
        return done

    def _lane(self, name: str) -> Lane:
        return self._folder.lane(name, self.session)

    def _holding(self, key: str, version: str | None) -> Lane:
        lane = self._lane(self.note(key).lane)
        if version not in (None, lane.version):
            raise Stale(self.note(key))
        return lane

    def _history(self, parent: str | None, inherited: int | None, events: Iterable[Event]) -> History:
        if not (parent := parent or carry.recorded_parent(self._folder, self.session)):
            raise CannotRun("name the conversation that this one was forked from")
        return History(folder.session_id(parent), inherited, transcript.messages(events))

    def _write(self, title: str, key: str | None, plan: Callable[[], list[FileChange]]) -> LaneOutcome:
        change = Change(title, tuple(plan()))  # What is refused is refused before a folder or a lock is made.
        if self.dry_run:
            return structs.replace(LaneOutcome(**structs.asdict(outcome(change))), diff=change.diff())
        with self._folder.locked():
            change = Change(title, tuple(it for it in plan() if it.before != it.after))
            self._folder.apply(change)
            return LaneOutcome(**structs.asdict(outcome(change)), note=self.note(key) if key else None)
