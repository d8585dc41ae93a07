"""This module models one conversation: what its host knows of it, and its four lanes."""

from typing import Any

from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import carry, folder, notes, transcript
from agent_notes.formats.lanes.carry import History
from agent_notes.formats.lanes.folder import LANES, Folder, Lane
from agent_notes.formats.lanes.notes import Gone, LaneNote, Stale


class Chat(Struct, frozen=True):
    """A `Chat` is what the host adds to each request about its conversation. No model sees or sets it."""

    session: str
    events: list[dict[str, Any]] = []
    """The conversation's own log."""
    parent: str | None = None
    inherited: int | None = None
    other_events: list[dict[str, Any]] | None = None
    """The log of the conversation that `NeedsLog` named. It is empty if that conversation is gone."""
    directory: str | None = None
    """The lanes' folder, instead of the confirmed one."""


class NeedsLog(CannotRun):
    """The host should ask again, with another conversation's log."""

    def __init__(self, why: str, session: str) -> None:
        super().__init__(why)
        self.session = session


class Lanes:
    def __init__(self, snapshot: Snapshot, session: str) -> None:
        """Open the lanes of the conversation `session`. `snapshot` is a snapshot of the lanes' folder."""
        self.folder = Folder(snapshot)
        self.session = folder.session_id(session)

    def lane(self, name: str) -> Lane:
        return self.folder.lane(name, self.session)

    def notes(self, lane: str | None = None) -> list[LaneNote]:
        """Return the notes of one lane, or of all four, each lane's in the order of writing."""
        return [note for name in ([lane] if lane else LANES) for note in notes.list_notes(self.lane(name))]

    def search(self, text: str, lane: str | None = None) -> list[LaneNote]:
        """Return the notes whose text or quote holds `text`, in any letter case."""
        wanted = text.casefold()
        return [
            note
            for note in self.notes(lane)
            if wanted in note.text.casefold() or wanted in (note.snapshot or "").casefold()
        ]

    def note(self, key: str) -> LaneNote:
        """Return the note with this key. Raise `Gone` if there is none, and `Refused` if it is not unique."""
        matches = [note for note in self.notes() if note.key == key]
        if len(matches) == 1:
            return matches[0]
        blocks = (block for name in LANES for block in self.lane(name).notes)
        if matches or any(key in block.meta_values("item-key") for block in blocks):
            problem = f"`{key}` is not the one key of one note, so the note cannot be changed"
            raise Refused(f"{problem}; mend its lane's file")
        raise Gone(f"this conversation has no note `{key}`; it may have been deleted")

    def lane_holding(self, key: str, version: str | None) -> Lane:
        """Return the lane that holds the note `key`. Raise `Stale` if `version` is not the note's."""
        note = self.note(key)
        if version is not None and version != note.note_version:
            raise Stale(note, version)
        return self.lane(note.lane)

    def parent_history(self, chat: Chat) -> History:
        """Return the id and the messages of the conversation from which this one was forked."""
        if not (parent := chat.parent or carry.recorded_parent(self.folder, self.session)):
            raise CannotRun("name the conversation that this one was forked from")
        messages = transcript.messages(chat.other_events or ())
        return History(folder.session_id(parent), chat.inherited, messages)
