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
    """Return the folder that the user has confirmed for lanes, or None. `choose` confirms and creates one.

    Git is told to ignore the lanes in it, unless `share` is given.
    """
    root = paths.checked_root(root)
    if choose is not None:
        folder.confirm(root, folder.check_choice(open_project(root, cache=False), choose), share=share)
    return folder.confirmed_folder(root)


class Conversation:
    """This class works on the four lanes of one conversation, in the confirmed folder or in `directory`."""

    def __init__(
        self,
        root: StrPath | None,
        session: str = folder.SHELL_SESSION,
        *,
        directory: StrPath | None = None,
        dry_run: bool = False,
    ) -> None:
        """Open the lanes of `session`. `directory` names their folder, in place of the usual one."""
        self.root = paths.checked_root(root)
        self.session = folder.session_id(session)
        chosen = None
        if directory is not None:
            chosen = folder.check_choice(open_project(self.root, cache=False), directory)
        self._home = folder.locate(self.root, chosen)
        self._chat = Chat(self.session, directory=chosen)
        self.dry_run = dry_run

    def all_conversations(self) -> list["Conversation"]:
        """Return each conversation that has a lane in the same folder. No agent's tool offers this."""
        sessions, directory = self._lanes().folder.sessions(), self._chat.directory
        return [Conversation(self.root, name, directory=directory, dry_run=self.dry_run) for name in sessions]

    def find(self, key: str, *, anywhere: bool = False) -> tuple["Conversation", str]:
        """Return the conversation and the whole key of the one note whose key is or starts with `key`.

        Several matches are refused. So is none, if `anywhere`; otherwise `key` comes back as it was.
        """
        among = self.all_conversations() if anywhere else [self]
        keys = ((conversation, note.key or "") for conversation in among for note in conversation.notes())
        matches = [match for match in keys if key and match[1].startswith(key)]
        matches = [match for match in matches if match[1] == key] or matches
        if len({(conversation.session, whole) for conversation, whole in matches}) > 1:
            found = listing([f"{whole} in {conversation.session}" for conversation, whole in matches])
            remedy = "give more of it, or --session"
            raise Refused(f"`{key}` starts the keys of {len(matches)} notes; {remedy}:{found}")
        if anywhere and not matches:
            raise Refused(f"no note's key starts with `{key}`; `an lane list --all` shows them")
        return matches[0] if matches else (self, key)

    def notes(self, lane: str | None = None) -> list[LaneNote]:
        """Return the notes of one lane or of all four, in the order in which they were written."""
        return self._lanes().notes(lane)

    def search(self, text: str, lane: str | None = None) -> list[LaneNote]:
        return self._lanes().search(text, lane)

    def note(self, key: str) -> LaneNote:
        return self._lanes().note(key)

    def add(
        self, lane: str, text: str, *, quote: str | None = None, message_id: str | None = None
    ) -> LaneOutcome:
        """Add a note to a lane. With `quote` and `message_id`, it keeps those words and their source."""
        if quote is None and message_id is None:
            name = cast(operations.LaneName, folder.lane_name(lane))
            return self._perform(operations.Add(context=self._chat, lane=name, text=text))
        if quote is None or message_id is None:
            raise CannotRun("a quote needs both its text and the id of its message")
        add = operations.AddQuoted(context=self._chat, lane=lane, text=text, quote=quote, message=message_id)
        return self._perform(add)

    def edit(self, key: str, text: str, version: str) -> LaneOutcome:
        """Replace the authored text. Raises `Stale` unless `version` is the note's `note_version`."""
        return self._perform(operations.Edit(context=self._chat, key=key, text=text, version=version))

    def close(self, key: str, version: str | None = None, *, reopen: bool = False) -> LaneOutcome:
        """Mark a note as handled. It stays until the user deletes it."""
        return self._perform(operations.Close(context=self._chat, key=key, version=version, reopen=reopen))

    def delete(self, key: str, version: str | None = None) -> LaneOutcome:
        return self._perform(operations.Delete(context=self._chat, key=key, version=version))

    def source(self, key: str, events: Iterable[Event], context: int = 2) -> Source:
        """Return the message that a note quotes, from the log `events`, with `context` messages each side."""
        return transcript.source_of(self.note(key), transcript.messages(events), context)

    def attachment(self, keys: Collection[str]) -> str:
        """Return the notes as text to send with a message, or refuse if any of them is gone."""
        return transcript.attachment(list(map(self.note, keys)), self.session)

    def fork(
        self, parent: str | None = None, inherited: int | None = None, events: Iterable[Event] = ()
    ) -> Fork:
        """Return what could be carried from `parent`, whose first `inherited` events this fork shares."""
        lanes = self._lanes()
        history = lanes.parent_history(self._chat_with_parent(parent, inherited, events))
        return carry.preview(lanes.folder, self.session, history)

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
        chat = self._chat_with_parent(parent, inherited, events)
        chosen = list(LANES if lanes == "all" else lanes)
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

    def _chat_with_parent(self, parent: str | None, inherited: int | None, events: Iterable[Event]) -> Chat:
        copies = list(map(dict, events))
        return structs.replace(self._chat, parent=parent, inherited=inherited, other_events=copies)

    def _perform(self, operation: Writing[R]) -> R:
        return perform(self.root, operation, dry_run=self.dry_run)
