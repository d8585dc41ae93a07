"""This module passes a host's event to the engine, and words the answer in the host's protocol."""

import contextlib

from agent_notes.agent import file_hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.files.snapshot import Snapshot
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
        if snapshot := file_hooks.open_unless_broken(root or paths.find_root(event.folder)):
            file_hooks.update_mark(snapshot, None, context)
        return None
    if event.moment in (Moment.READ, Moment.BEFORE, Moment.AFTER):
        return _reply_to_tool_call(host, event, context, root)
    from agent_notes.agent import hooks  # It takes 70 ms to import, which most tool calls save.

    if event.moment is Moment.STOP:
        text = hooks.stop(context, is_repeated=event.is_repeated, workers=True)
        return host.hold_up(event, text) if text else None
    project = root or paths.find_root(event.folder)
    if event.moment is Moment.START:
        text = hooks.start(project, context, is_resumed=event.is_resumed)
    else:
        text = hooks.prompt(project, event.prompt, event.folder, context, workers=True)
    return host.tell(event, text) if text else None


def _reply_to_tool_call(host: Protocol, event: Event, context: Context, root: str | None) -> Reply | None:
    """Return the reply to a read or a write of some files, which may be in several projects, or None."""
    by_root: dict[str, list[str]] = {}
    for file in event.files:
        by_root.setdefault(root or file_hooks.root_of(file, event.folder), []).append(file)
    snapshots = {file_root: file_hooks.open_unless_broken(file_root) for file_root in by_root}
    if event.moment is Moment.BEFORE:
        reasons = [
            reason
            for file_root, files in by_root.items()
            for file in files
            if (snapshot := snapshots[file_root]) and (reason := file_hooks.before_edit(snapshot, file))
        ]
        if reasons:
            return host.refuse(event, "\n".join(reasons))
    messages: list[str] = []
    for file_root, files in by_root.items():
        snapshot = snapshots[file_root]
        told = _tell_decisions(host, event, context, snapshot, files) if snapshot else []
        if event.moment is Moment.AFTER:
            from agent_notes.agent import hooks  # It takes 70 ms to import, which most tool calls save.

            told.append(hooks.after_edit(file_root, files, context))
        messages += (file_hooks.with_root_hint(text, file_root, event.folder) for text in told if text)
    return host.tell(event, "\n\n".join(messages)) if messages else None


def _tell_decisions(
    host: Protocol, event: Event, context: Context, snapshot: Snapshot, files: list[str]
) -> list[str | None]:
    """Return the message, or None, on the decisions of each file. Update the mark if a write may follow."""
    # A file that is written unread brings its decisions too, as early as the host lets the model hear.
    is_heard = host.listens_before and context.conversation.is_remembered
    messages = []
    with contextlib.suppress(CannotRun):  # `after_edit` reports what is broken.
        # An agent that has changed to another checkout may go on to write there through the shell.
        is_new = event.moment is Moment.READ and snapshot.root not in context.conversation.roots()
        if is_new and snapshot.root == paths.find_root(event.folder):
            file_hooks.update_mark(snapshot, None, context)
        for file in files:
            if event.moment is Moment.BEFORE:
                file_hooks.update_mark(snapshot, file, context)
            if event.moment is not Moment.BEFORE or is_heard:
                messages.append(file_hooks.decisions(snapshot, file, context))
    return messages
