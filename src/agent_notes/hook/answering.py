"""This module passes a host's event to the engine, and words the answer in the host's protocol."""

import contextlib
from collections.abc import Iterator

from agent_notes.agent import hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.hook.events import Event, Moment
from agent_notes.hook.hosts import Protocol, Reply


def reply(host: Protocol, event: Event, root: str | None) -> Reply | None:
    """Run the hooks for an event, and return the reply for the host, or None if there is nothing to say."""
    conversation = Conversation(event.conversation)
    if event.moment in (Moment.DELEGATION, Moment.RETURN):
        conversation.add("delegated", subject="started" if event.moment is Moment.DELEGATION else "")
        return None
    is_tool_call = bool(event.files)
    context = Context(conversation, event.agent or (conversation.running_subagent if is_tool_call else ""))
    if event.moment is Moment.COMPACTION or (event.moment is Moment.START and event.is_emptied):
        context.compact()
    if event.moment is Moment.ARRIVAL:
        hooks.update_mark(root or paths.find_root(event.folder), None, context)
        return None
    if event.moment is Moment.STOP:
        text = hooks.stop(context, is_repeated=event.is_repeated, workers=True)
        return host.hold_up(event, text) if text else None
    if event.moment is Moment.START:
        text = hooks.start(root or paths.find_root(event.folder), context, is_resumed=event.is_resumed)
    elif event.moment is Moment.PROMPT:
        project = root or paths.find_root(event.folder)
        text = hooks.prompt(project, event.prompt, event.folder, context, workers=True)
    else:
        by_root: dict[str, list[str]] = {}
        for file in event.files:
            by_root.setdefault(root or hooks.root_of(file, event.folder), []).append(file)
        if event.moment is Moment.BEFORE and (reasons := _reasons_to_refuse_write(by_root)):
            return host.refuse(event, reasons)
        text = "\n\n".join(
            hooks.with_root_hint(message, file_root, event.folder)
            for file_root, files in by_root.items()
            for message in _run_file_hooks(host, event, context, file_root, files)
            if message
        )
    return host.tell(event, text) if text else None


def _reasons_to_refuse_write(by_root: dict[str, list[str]]) -> str:
    reasons = (hooks.before_edit(root, file) for root, files in by_root.items() for file in files)
    return "\n".join(filter(None, reasons))


def _run_file_hooks(
    host: Protocol, event: Event, context: Context, root: str, files: list[str]
) -> Iterator[str | None]:
    """Yield each hook's message, or None, for a read or a write of these files."""
    # A file that is written unread brings its decisions too, as early as the host lets the model hear.
    is_heard = host.listens_before and context.conversation.is_remembered
    with contextlib.suppress(CannotRun):  # `after_edit` reports broken settings.
        # An agent that has changed to another checkout may go on to write there through the shell.
        is_new = event.moment is Moment.READ and root not in context.conversation.roots()
        if is_new and root == paths.find_root(event.folder):
            hooks.update_mark(root, None, context)
        for file in files:
            if event.moment is Moment.BEFORE and not is_heard:
                hooks.update_mark(root, file, context)
            else:
                yield hooks.decisions(root, file, context, precedes_write=event.moment is Moment.BEFORE)
    if event.moment is Moment.AFTER:
        yield hooks.after_edit(root, files, context)
