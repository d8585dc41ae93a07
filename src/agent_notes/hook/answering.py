"""Puts a host's event to the engine."""

import contextlib
from collections.abc import Iterator

from agent_notes.agent import hooks
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.hook.events import Event, Moment
from agent_notes.hook.hosts import Protocol, Reply, spoken


def reply(named: Protocol, event: Event, root: str | None) -> Reply | None:
    if not (host := spoken(named, event)):
        return None
    conversation = Conversation(event.conversation)
    if event.moment is Moment.STOP:
        text = hooks.stop(conversation, is_repeated=event.is_repeated, workers=True)
        return host.hold_up(event, text) if text else None
    if event.moment is Moment.START:
        text = hooks.start(root or paths.find_root(event.folder), conversation)
        return host.tell(event, text) if text else None
    files = [(root or hooks.root_of(file, event.folder), file) for file in event.files]
    if event.moment is Moment.BEFORE and (
        reasons := list(filter(None, (hooks.before_edit(*file) for file in files)))
    ):
        return host.refuse(event, "\n".join(reasons))
    told = "\n\n".join(
        hooks.placed(text, own_root, event.folder)
        for own_root, file in files
        for text in _about(host, event, conversation, own_root, file)
        if text
    )
    return host.tell(event, told) if told else None


def _about(
    host: Protocol, event: Event, conversation: Conversation, root: str, file: str
) -> Iterator[str | None]:
    is_after = event.moment is Moment.AFTER
    with contextlib.suppress(CannotRun):  # Broken settings are told of below.
        if is_after or (host.listens_before and conversation.is_remembered):
            yield hooks.decisions(root, file, conversation)
        else:
            hooks.notice(root, file, conversation)
    if is_after:
        yield hooks.after_edit(root, file)
