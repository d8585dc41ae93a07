"""This module tells an agent of the problems in its edits: after each, and at its stop if they remain."""

import os
from collections.abc import Sequence

from agent_notes.agent import edit_problems, marks, writers
from agent_notes.agent.contexts import Context, Item
from agent_notes.agent.conversations import Conversation
from agent_notes.agent.edit_problems import Problem
from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import reading
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import fingerprint

_MAX_OBJECTIONS = 3


def on_edit(snapshot: Snapshot, written: Sequence[str], context: Context) -> str | None:
    """Record an edit of the files `written`, and return a message with its unheard problems, or None."""
    conversation = context.conversation
    mark = marks.ensure_mark(snapshot, conversation, written)
    problems = edit_problems.find_in_edit(snapshot, mark, written)
    if conversation.is_remembered:
        writers.record(snapshot.root, conversation.id, written)
    for path in written:
        conversation.add("wrote", snapshot.root, path)
        keys = [problem.key for problem in problems if problem.path == path]
        conversation.record_problems(snapshot.root, f"code {path}", keys)
    new = [problem for problem in problems if not context.has_heard(problem.key)]
    # Objections past the limit come with the next edit, or at the stop.
    later = [problem for problem in new if problem.source][_MAX_OBJECTIONS:]
    new = [problem for problem in new if problem not in later]
    verb = "may go" if all(problem.kind == "question" for problem in new) else "goes"
    head = f"This edit {verb} against the project's Agent Notes:"
    items = [Item([problem.key], f"- {problem.text}") for problem in new]
    return context.tell("objections", head, items, edit_problems.ways_to_answer(new))


def on_stop(context: Context, *, is_silent: bool, workers: bool) -> str | None:
    """Return a message with the unreported problems in all the projects that the agent worked in, or None.

    A stop that `is_silent` gives None. It is checked all the same, so that its problems are not forgiven.
    """
    conversation, unreported = context.conversation, list[tuple[str, Problem]]()
    roots = list(filter(os.path.isdir, conversation.roots()))
    for root in roots:
        problems, is_checked = _check_project(root, conversation, workers)
        if is_checked:
            conversation.record_problems(root, "stop", [problem.key for problem in problems])
        reported = conversation.reported_keys(root)
        new = [problem for problem in problems if problem.key not in reported]
        new = [problem for problem in new if problem.needs_an_answer or not context.has_heard(problem.key)]
        unreported += ((root, problem) for problem in new)
        if is_checked and not new:
            marks.end_turn(root, conversation)
    if is_silent or not unreported:
        return None
    items = []
    for root, problem in unreported:
        conversation.add("reported", root, problem.key)
        where = f" (in {printable(root)})" if len(roots) > 1 else ""
        items.append(Item([problem.key], f"- {problem.text}{where}"))
    head = f"Your changes left {count(len(items), 'problem')} with the Agent Notes."
    ways = edit_problems.ways_to_answer([problem for _, problem in unreported])
    message = context.tell("stops", f"{head} Mend or explain each:", items, ways)
    if context.is_spent("stops"):  # The agent is held up all the same.
        return f"{head} {command('verify')} and {command('review')} list them."
    return message


def _check_project(root: str, conversation: Conversation, workers: bool) -> tuple[list[Problem], bool]:
    """Return the problems that the agent has left in a project, and whether it could be checked."""
    try:
        with reading(root) as snapshot:
            mark = marks.ensure_mark(snapshot, conversation)
            theirs = writers.left_by_others(root, conversation.id)
            return edit_problems.find_in_turn(snapshot, mark, theirs, workers=workers), True
    except BadFile as error:
        # Where the user broke the settings, no prompt has got through since the agent rested.
        if conversation.state_at_rest(root) is not None and conversation.subjects("stopped", ""):
            return [], False
        return [Problem("error", fingerprint(str(error)), error.path, printable(str(error)))], False
    except CannotRun:
        return [], False
