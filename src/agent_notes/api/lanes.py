"""The public operations on one conversation's lanes."""

from collections.abc import Collection, Iterable
from typing import Literal, TypeVar, cast

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import listing
from agent_notes.check.runner import open_project
from agent_notes.edits.outcome import Outcome
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import carry, folder, transcript
from agent_notes.formats.lanes.carry import Conflict, Fork
from agent_notes.formats.lanes.conversation import Chat, Lanes
from agent_notes.formats.lanes.folder import LANES
from agent_notes.formats.lanes.notes import LaneNote
from agent_notes.formats.lanes.transcript import Event, Source
from agent_notes.operations import lane_promotion
from agent_notes.operations import lanes as operations
from agent_notes.operations.commit import perform
from agent_notes.operations.lanes import LaneOutcome
from agent_notes.operations.writing import Writing

R = TypeVar("R")


def lanes_folder(
    root: StrPath | None = None, choose: StrPath | None = None, *, share: bool = False
) -> str | None:
    """The folder that the user has confirmed for lanes. `choose` confirms one, and creates it.

    Git is told to ignore the lanes in it, unless `share` is given.
    """
    root = paths.checked_root(root)
    if choose is not None:
        folder.confirm(root, folder.allowed(open_project(root, cache=False), choose), share=share)
    return folder.confirmed(root)


class Conversation:
    """The four lanes of one conversation, in the confirmed folder or else in `directory`."""

    def __init__(
        self,
        root: StrPath | None,
        session: str = folder.SHELL_SESSION,
        *,
        directory: StrPath | None = None,
        dry_run: bool = False,
    ) -> None:
        self.root = paths.checked_root(root)
        self.session = folder.session_id(session)
        chosen = (
            None if directory is None else folder.allowed(open_project(self.root, cache=False), directory)
        )
        self._home = folder.located(self.root, chosen)
        self._chat = Chat(self.session, directory=chosen)
        self.dry_run = dry_run

    def all_conversations(self) -> list["Conversation"]:
        """Each that has a lane in the same folder. This is for the user, and no agent's tool offers it."""
        sessions = self._lanes().folder.sessions()
        return [
            Conversation(self.root, session, directory=self._chat.directory, dry_run=self.dry_run)
            for session in sessions
        ]

    def find(self, key: str, *, anywhere: bool = False) -> tuple["Conversation", str]:
        """The conversation and the whole key of the one note whose key is or starts with `key`."""
        among = self.all_conversations() if anywhere else [self]
        keys = ((one, note.key or "") for one in among for note in one.notes())
        matches = [match for match in keys if key and match[1].startswith(key)]
        matches = [match for match in matches if match[1] == key] or matches
        if len({(one.session, whole) for one, whole in matches}) > 1:
            found = listing([f"{whole} in {one.session}" for one, whole in matches])
            raise Refused(
                f"`{key}` starts the keys of {len(matches)} notes; give more of it, or --session:{found}"
            )
        if anywhere and not matches:
            raise Refused(f"no note's key starts with `{key}`; `an lane list --all` shows them")
        return matches[0] if matches else (self, key)

    def notes(self, lane: str | None = None) -> list[LaneNote]:
        """In the order in which they were written."""
        return self._lanes().notes(lane)

    def search(self, text: str, lane: str | None = None) -> list[LaneNote]:
        return self._lanes().search(text, lane)

    def note(self, key: str) -> LaneNote:
        return self._lanes().note(key)

    def add(
        self, lane: str, text: str, *, quote: str | None = None, message_id: str | None = None
    ) -> LaneOutcome:
        """With `quote` and `message_id`, the note keeps those words and the way back to that message."""
        if quote is None and message_id is None:
            name = cast(operations.LaneName, folder.lane_name(lane))
            return self._perform(operations.Add(context=self._chat, lane=name, text=text))
        if quote is None or message_id is None:
            raise CannotRun("a quote needs both its text and the id of its message")
        return self._perform(
            operations.AddQuoted(context=self._chat, lane=lane, text=text, quote=quote, message=message_id)
        )

    def edit(self, key: str, text: str, version: str) -> LaneOutcome:
        """Replace the authored text. Raises `Stale` unless the note or its lane is at `version`."""
        return self._perform(operations.Edit(context=self._chat, key=key, text=text, version=version))

    def close(self, key: str, version: str | None = None, *, reopen: bool = False) -> LaneOutcome:
        """Mark a note as handled. It stays until the user deletes it."""
        return self._perform(operations.Close(context=self._chat, key=key, version=version, reopen=reopen))

    def delete(self, key: str, version: str | None = None) -> LaneOutcome:
        return self._perform(operations.Delete(context=self._chat, key=key, version=version))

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
        lanes = self._lanes()
        return carry.preview(
            lanes.folder, self.session, lanes.history(self._forked(parent, inherited, events))
        )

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
        chat, chosen = self._forked(parent, inherited, events), list(LANES if lanes == "all" else lanes)
        return self._perform(operations.Carry(context=chat, lanes=chosen, version=version, conflict=conflict))

    def promote(
        self,
        key: str,
        to: Literal["todo", "work", "note"] | None = None,
        *,
        title: str | None = None,
        note_class: str | None = None,
    ) -> Outcome:
        """Make deferred work a TODO line or a work item, or a candidate a proposal, and close it."""
        return self._perform(lane_promotion.PromoteLaneNote(self._chat, key, to, title, note_class))

    def _lanes(self) -> Lanes:
        return Lanes(Snapshot.open(self._home, cache=False), self.session)

    def _forked(self, parent: str | None, inherited: int | None, events: Iterable[Event]) -> Chat:
        return structs.replace(
            self._chat, parent=parent, inherited=inherited, other_events=list(map(dict, events))
        )

    def _perform(self, operation: Writing[R]) -> R:
        return perform(self.root, operation, dry_run=self.dry_run)
