"""One conversation: what its host knows of it, and its four lanes."""

from typing import Any

from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import carry, folder, notes, transcript
from agent_notes.formats.lanes.carry import History
from agent_notes.formats.lanes.folder import LANES, Folder, Lane
from agent_notes.formats.lanes.notes import Gone, LaneNote, Stale


class Chat(Struct, frozen=True):
    """A host adds this to each request, and a model never sees or sets it."""

    session: str
    events: list[dict[str, Any]] = []
    """The conversation's own log."""
    parent: str | None = None
    inherited: int | None = None
    other_events: list[dict[str, Any]] | None = None
    """The log of the conversation that `NeedsLog` named. Empty if that is gone."""
    directory: str | None = None
    """The lanes' folder, instead of the confirmed one."""


class NeedsLog(CannotRun):
    """The host should ask again, with another conversation's log."""

    def __init__(self, why: str, session: str) -> None:
        super().__init__(why)
        self.session = session


class Lanes:
    def __init__(self, snapshot: Snapshot, session: str) -> None:
        """`snapshot` is of the lanes' folder."""
        self.folder = Folder(snapshot)
        self.session = folder.session_id(session)

    def lane(self, name: str) -> Lane:
        return self.folder.lane(name, self.session)

    def notes(self, lane: str | None = None) -> list[LaneNote]:
        """In the order in which they were written."""
        return [note for name in ([lane] if lane else LANES) for note in notes.listed(self.lane(name))]

    def search(self, text: str, lane: str | None = None) -> list[LaneNote]:
        wanted = text.casefold()
        return [
            note
            for note in self.notes(lane)
            if wanted in note.text.casefold() or wanted in (note.snapshot or "").casefold()
        ]

    def note(self, key: str) -> LaneNote:
        found = [note for note in self.notes() if note.key == key]
        if len(found) == 1:
            return found[0]
        if found or any(key in block.values("item-key") for name in LANES for block in self.lane(name).notes):
            raise Refused(
                f"`{key}` is not the one key of one note, so the note cannot be changed; mend its lane's file"
            )
        raise Gone(f"this conversation has no note `{key}`; it may have been deleted")

    def holding(self, key: str, version: str | None) -> Lane:
        """The lane of that note. `version` is the note's own, or the whole lane's."""
        note = self.note(key)
        lane = self.lane(note.lane)
        if version is not None and version not in (note.note_version, lane.version):
            raise Stale(note, version)
        return lane

    def history(self, chat: Chat) -> History:
        if not (parent := chat.parent or carry.recorded_parent(self.folder, self.session)):
            raise CannotRun("name the conversation that this one was forked from")
        return History(
            folder.session_id(parent), chat.inherited, transcript.messages(chat.other_events or ())
        )
