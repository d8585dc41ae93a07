"""This module answers an agent's host at the start, at a prompt, after an edit, and at the stop."""

import contextlib
import os
from collections import Counter
from collections.abc import Sequence

from agent_notes.agent import file_hooks, findings, marks, prompts, warming
from agent_notes.agent.contexts import Context
from agent_notes.agent.file_hooks import project_path
from agent_notes.base import paths
from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.check.runner import open_project
from agent_notes.documents import scope
from agent_notes.formats import registry
from agent_notes.formats.notes import lookup, places

_STOP_ANSWER = lazy_regex(r"\s*Your changes left [\d,]+ problems? with the Agent Notes\. ")
_ATTACHED_FILE = lazy_regex(r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]*[^\s#.,;:!?)]))')
"""A host puts a file that a prompt names as `@path` into the context, and fires no hook for that read."""
_MAX_ATTACHED_FILES = 3


def start(root: StrPath | None, context: Context, *, is_resumed: bool = False) -> str | None:
    """Begin a turn, and return a short introduction to the project's notes.

    Return None if the project has no decisions, or a resumed context still has the introduction.
    """
    snapshot, conversation = open_project(root), context.conversation
    if not scope.has_decisions(snapshot):
        return None
    if not context.agent:
        is_at_rest = not conversation.roots() or conversation.state_at_rest(snapshot.root) is not None
        marks.begin_turn(snapshot, conversation)
        if is_at_rest:
            marks.end_turn(snapshot.root, conversation)
    warming.run_if_quick(snapshot.root, warming.read_indexes(snapshot))
    if is_resumed and context.has_heard("greeting"):
        return None
    context.mark_heard("greeting")
    numbers = Counter(place.lifecycle for place in places.notes(snapshot).values())
    tally = ", ".join(f"{numbers[lifecycle]:,} {lifecycle}" for lifecycle in lookup.UNSEALED)
    recall, why, review = command('recall "IDEA"'), command("why PATH"), command("review")
    return (
        f"This project keeps its decisions as {places.describe_storage(snapshot)} ({tally}). "
        f"Run {recall} before you propose a design, {why} before you "
        f"change how a file works, and {review} before you finish."
    )


def prompt(
    root: StrPath | None, text: str, folder: str, context: Context, *, workers: bool = False
) -> str | None:
    """Begin a turn, and return the rejections that a prompt names and the decisions on files it attaches."""
    snapshot, conversation = open_project(root), context.conversation
    # Some hosts send our answer to a stop back as the user's next prompt.
    if not scope.has_decisions(snapshot) or _STOP_ANSWER.match(text):
        return None
    if not context.agent:
        marks.begin_turn(snapshot, conversation)
        for other in conversation.roots():
            if other != snapshot.root:
                with contextlib.suppress(CannotRun):
                    marks.begin_turn(open_project(other), conversation)
        conversation.add("prompted")
    messages = [prompts.tell(snapshot, text, context, fork=workers)]
    named = (os.path.join(folder, quoted or bare) for quoted, bare in _ATTACHED_FILE.findall(text))
    for file in list(filter(os.path.isfile, named))[:_MAX_ATTACHED_FILES]:
        messages.append(file_hooks.decisions(snapshot, os.path.abspath(file), context))
    snapshot.disk.cache.save()
    return "\n\n".join(filter(None, messages)) or None


def after_edit(root: StrPath | None, files: Sequence[StrPath], context: Context) -> str | None:
    """Return a message with the breaches, objections and findings of one edit to these files, or None."""
    from agent_notes.agent import verdicts  # It takes 30 ms to import, which a prompt must not wait for.

    try:
        snapshot = open_project(root)
        written = [path for file in files if not paths.leaves_root(path := project_path(snapshot, file))]
        if not written or not registry.in_use(snapshot):
            return None
        messages = [findings.tell(snapshot, path, context) for path in written]
        if scope.has_decisions(snapshot):
            messages.insert(0, verdicts.on_edit(snapshot, written, context))
        return "\n\n".join(filter(None, messages)) or None
    except BadFile as error:
        names = [paths.name(str(file).replace("\\", "/")) for file in files]
        return str(error) if paths.name(error.path) in names or any(map(paths.is_markdown, names)) else None


def stop(context: Context, *, is_repeated: bool | None = None, workers: bool = False) -> str | None:
    """Return a message with the unreported problems that the conversation's own changes left, or None.

    The stop that follows an answer gets none, so there is no loop. Some hosts flag that stop: `is_repeated`.
    """
    if context.agent:  # A subagent's parent answers for it.
        return None
    from agent_notes.agent import verdicts  # It takes 30 ms to import, which a prompt must not wait for.

    is_silent = context.conversation.was_held_up if is_repeated is None else is_repeated
    text = verdicts.on_stop(context, is_silent=is_silent, workers=workers)
    context.conversation.add("stopped", subject="answered" if text else "")
    return text
