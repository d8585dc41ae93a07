"""The requests of the lanes panel. They carry the user's own authority, so no model is offered them."""

from typing import ClassVar

import msgspec

from agent_notes.agent.tools.base import Answer
from agent_notes.agent.tools.lanes import LaneName, LaneRequest, saved
from agent_notes.api.lanes import Conversation, lanes_folder
from agent_notes.base.errors import Refused
from agent_notes.formats.lanes import transcript
from agent_notes.formats.lanes.carry import Conflict


class PanelRequest(LaneRequest, kw_only=True):
    group: ClassVar[str] = "panel"


class ChooseFolder(PanelRequest, kw_only=True):
    name = "panel-folder"
    folder: str

    def run(self, root: str) -> Answer:
        return Answer(True, "Done.", {"folder": lanes_folder(root, self.folder)})


class State(PanelRequest, kw_only=True):
    """Every note that holds `search`, whole, and the carry choice if it is still open."""

    name = "panel-state"
    search: str = ""

    def answer(self, conversation: Conversation) -> Answer:
        context = self.context
        fork = (
            conversation.fork(context.parent, context.inherited, context.other_events or ())
            if context.parent
            else None
        )
        is_open = fork and not fork.decided and any(it.eligible for it in fork.offers)
        if is_open and context.other_events is None:
            return Answer(False, "The parent's log is needed.", {"needs": context.parent})
        state = {
            "folder": lanes_folder(conversation.root),
            "notes": conversation.search(self.search),
            "fork": fork if is_open else None,
        }
        return Answer(True, "Done.", msgspec.to_builtins(state))


class Quote(PanelRequest, kw_only=True):
    name = "panel-quote"
    lane: LaneName
    quote: str
    message: str
    """Its id or, for a reply, `turn:step`."""
    text: str = ""

    def answer(self, conversation: Conversation) -> Answer:
        said = [
            it
            for it in transcript.messages(self.context.events)
            if self.message and self.message in (it.id, it.step)
        ]
        if len(said) != 1:
            raise Refused("the selection is not in one message of this conversation")
        return saved(conversation.add(self.lane, self.text, quote=self.quote, message_id=said[0].id))


class Delete(PanelRequest, kw_only=True):
    name = "panel-delete"
    key: str
    version: str

    def answer(self, conversation: Conversation) -> Answer:
        return saved(conversation.delete(self.key, self.version))


class ShowSource(PanelRequest, kw_only=True):
    name = "panel-source"
    key: str

    def answer(self, conversation: Conversation) -> Answer:
        return self.find_source(conversation, self.key, 2, by_user=True)


class Attach(PanelRequest, kw_only=True):
    name = "panel-attach"
    keys: list[str]

    def answer(self, conversation: Conversation) -> Answer:
        return Answer(True, "Done.", {"attachment": conversation.attachment(self.keys)})


class Carry(PanelRequest, kw_only=True):
    name = "panel-carry"
    lanes: list[LaneName]
    version: str
    conflict: Conflict | None = None

    def answer(self, conversation: Conversation) -> Answer:
        context = self.context
        if context.parent and context.other_events is None:
            return Answer(False, "The parent's log is needed.", {"needs": context.parent})
        events = context.other_events or ()
        return saved(
            conversation.carry(
                self.lanes,
                context.parent,
                context.inherited,
                events,
                conflict=self.conflict,
                version=self.version,
            )
        )


REQUESTS = (ChooseFolder, State, Quote, Delete, ShowSource, Attach, Carry)
