"""This module declares the requests that only the Notes panel makes."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from agent_notes.base.errors import Refused
from agent_notes.base.wording import count
from agent_notes.edits.draft import Draft
from agent_notes.formats.lanes import blocks, carry, folder, notes, quoting, transcript
from agent_notes.formats.lanes.conversation import Lanes, NeedsLog
from agent_notes.operations.declaration import Context, Reading, Shell
from agent_notes.operations.lanes import FOR_THE_USER, AddQuoted, LaneQuery, PanelWrite, ReturnToSource


class ShowSource(ReturnToSource, kw_only=True):
    name = "panel-source"
    group = "panel"
    withheld = FOR_THE_USER

    def require_permission(self, session: str) -> None:
        """Refuse nothing, since the user may open any conversation."""


class _PanelQuery(LaneQuery[dict[str, Any]], kw_only=True):
    group: ClassVar[str] = "panel"
    withheld: ClassVar[Mapping[Shell, str]] = FOR_THE_USER

    def format_for_agent(self, result: dict[str, Any]) -> Reading:
        return Reading(result, ["Done."], keeps_all_data=True)


class _RootQuery(_PanelQuery, kw_only=True):
    """A `_RootQuery` reads no lanes, and so works in the project's root, even before they have a folder."""

    def home(self, root: str) -> str:
        return root


class ChooseFolder(_RootQuery, kw_only=True):
    """Confirm the lanes' folder. The choice is kept in the user's own state, so it changes no project."""

    name = "panel-folder"
    folder: str

    def run(self, context: Context) -> dict[str, Any]:
        folder.confirm(context.root, folder.check_choice(context.snapshot, self.folder))
        return {"folder": folder.confirmed_folder(context.root)}


class State(_PanelQuery, kw_only=True):
    """Give the panel each note that holds `search`, the keys of all, and any open choice of what to carry."""

    name = "panel-state"
    search: str = ""

    def run(self, context: Context) -> dict[str, Any]:
        chat, lanes = self.context, Lanes(context.snapshot, self.context.session)
        fork = carry.preview(lanes.folder, lanes.session, lanes.parent_history(chat)) if chat.parent else None
        is_open = fork and not fork.decided and any(offer.eligible for offer in fork.offers)
        if is_open and chat.parent and chat.other_events is None:
            raise NeedsLog("The parent's log is needed.", chat.parent)
        return {
            "folder": folder.confirmed_folder(context.root),
            "notes": lanes.search(self.search),
            "fork": fork if is_open else None,
            "keys": [note.key for note in lanes.notes() if note.key],
            "promotes_to": notes.PROMOTES_TO,
        }


class Attach(_PanelQuery, kw_only=True):
    """Give the text that sends notes along with a message. A missing note does not hold the others back."""

    name = "panel-attach"
    keys: list[str]

    def run(self, context: Context) -> dict[str, Any]:
        lanes = Lanes(context.snapshot, self.context.session)
        by_key = {note.key: note for note in lanes.notes()}
        attached = [by_key[key] for key in self.keys if key in by_key]
        parts = [transcript.attachment(attached, lanes.session)] if attached else []
        if missing := len(self.keys) - len(attached):
            which = count(missing, "other note" if attached else "note")
            outcome = "only the rest were sent" if attached else "none could be sent"
            parts.append(f"The user attached {which} that the lanes no longer hold, so {outcome}. Tell them.")
        return {"attachment": "\n\n".join(parts), "found": [note.key for note in attached]}


class ReadSelection(_RootQuery, kw_only=True):
    """Give the selected words and their message's id, or None unless just one message has selected words.

    A selection may thus end outside its message, as a triple-click's does.
    """

    name = "panel-selection"
    messages: dict[str, quoting.Node]

    def run(self, context: Context) -> dict[str, Any]:
        quotes = [{"message": name, "quote": quoting.quote(shown)} for name, shown in self.messages.items()]
        quotes = [entry for entry in quotes if entry["quote"]]
        return {"quoted": quotes[0] if len(quotes) == 1 else None}


class LocateQuote(_RootQuery, kw_only=True):
    """Give the start and the end of a quote in a message that the page shows, or None for both."""

    name = "panel-locate"
    quote: str
    message: quoting.Node

    def run(self, context: Context) -> dict[str, Any]:
        start, end = quoting.locate(self.quote, self.message) or (None, None)
        return {"start": start, "end": end}


class Quote(AddQuoted, kw_only=True):
    """Add a note that quotes a message. The page knows a reply only as `turn:step`, so the log is asked."""

    name = "panel-quote"

    def message_id(self) -> str:
        """Return the id of the one message that the page means, or refuse."""
        messages = transcript.messages(self.context.events)
        matches = [message for message in messages if self.message in (message.id, message.step)]
        if not self.message or len(matches) != 1:
            raise Refused("the selection is not in one message of this conversation")
        return matches[0].id


class Pin(PanelWrite, kw_only=True):
    name = "panel-pin"
    key: str
    pinned: bool

    def add_to_draft(self, draft: Draft, lanes: Lanes) -> tuple[str, str | None]:
        notes.pin(draft, lanes.lane_holding(self.key, None), self.key, pinned=self.pinned)
        return "Pin a note" if self.pinned else "Unpin a note", self.key


class KeepBoth(PanelWrite, kw_only=True):
    """Save an edit as a separate note, with the quote and source of the note that it began from."""

    name = "panel-keep"
    note: notes.LaneNote
    """The original note as it was read, since it may have been deleted."""
    text: str

    def add_to_draft(self, draft: Draft, lanes: Lanes) -> tuple[str, str | None]:
        note, lane = self.note, lanes.lane(self.note.lane)
        origin = folder.session_id(note.origin or lanes.session)
        # Only the block itself has an anchor of a form that we do not know.
        originals = (block for block in lane.notes if block.key == note.key)
        stored = (payload for block in originals for payload in block.meta_values("source-payload"))
        anchor = next(stored, json.dumps(note.source, separators=(",", ":")) if note.source else None)
        block = blocks.new_block(origin, notes.fresh_key(), self.text, note.snapshot)
        notes.add(draft, lane, block.with_meta("source-payload", anchor))
        return "Add a note", block.key
