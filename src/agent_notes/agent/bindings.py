"""What an agent is told of a file that it reads: the decisions that bind it, worded as limits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_notes.agent import marks, warming
from agent_notes.agent.contexts import LONGEST_ITEM, Context, Item
from agent_notes.base import paths
from agent_notes.base.steps import finish
from agent_notes.base.wording import printable, shortened
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places, succession
from agent_notes.guards import guard
from agent_notes.guards.files import is_guardable
from agent_notes.guards.guard import Guard
from agent_notes.lint.rules import fingerprint
from agent_notes.objections import statements
from agent_notes.objections.limits import LONGEST, File
from agent_notes.objections.statements import Decision, Statement
from agent_notes.retrieval import excerpts, logged, reasons
from agent_notes.retrieval.results import Result
from agent_notes.source import files

_MOST_NOTES = 3
_OF_THE_FIRST, _OF_THE_OTHERS = 3, 1
"""How many kept sentences, and how many rejected ideas, a note gives."""
_MANNER = (
    "They are limits on your change, and not tasks: build nothing for their sake. "
    "If your task needs to cross one, tell your user first."
)


class _Note(NamedTuple):
    snapshot: Snapshot
    path: str
    decision: Decision
    guards: list[Guard]
    """Those that cover the file."""


def tell(snapshot: Snapshot, path: str, context: Context) -> str | None:
    """Return what this context has not yet heard of the decisions behind a file."""
    file_key = fingerprint(snapshot.root, path, marks.notes_signature(snapshot))
    if context.has_heard(file_key) or context.is_spent("decisions"):
        return None
    results: list[Result] | None = []
    if files.is_source(snapshot, path):
        # A proposal binds nobody, and an agent that hears of one may take it for a task.
        results = warming.if_quick(
            snapshot.root, reasons.decisions(snapshot, path, _MOST_NOTES, proposals=False)
        )
    is_complete = results is not None
    if results is None:  # A later read or edit will find the rest.
        results = reasons.certain(snapshot, path, _MOST_NOTES)
    covering = [one for one in guard.in_force(snapshot) if one.condition.covers(path)]
    guards = covering if is_guardable(snapshot, path) else []
    said, keys = None, [_guard_key(snapshot, one) for one in guards]
    if results or guards:
        with context.alone():
            items = list(_items(snapshot, path, results, guards, context))
            keys += (key for item in items for key in item.keys)
            manner = "They are limits, and not tasks." if context.has_heard("manner") else _MANNER
            head = f"Decisions that bind {printable(path)}, from its Agent Notes. {manner}"
            if said := context.tell("decisions", head, items):
                context.hear("manner")
    if is_complete and all(map(context.has_heard, keys)):
        context.hear(file_key)
    return said


def _items(
    snapshot: Snapshot, path: str, results: Sequence[Result], guards: Sequence[Guard], context: Context
) -> Iterator[Item]:
    """A note with a guard comes first, since only a guard can fail a build."""
    strong = [result.path for result in results if result.note_class != logged.CLASS]
    mains = list(dict.fromkeys([*(one.path for one in guards), *strong]))
    if mains:
        file = File(path, files.read(snapshot, path))
        for main, decision in finish(statements.STORE.entries(snapshot, mains, fork=False)).items():
            most = 0 if main not in strong else _OF_THE_FIRST if main == strong[0] else _OF_THE_OTHERS
            note = _Note(snapshot, main, decision, [one for one in guards if one.path == main])
            yield from _of_note(note, file, most, context)
    for result in results:
        key = fingerprint(snapshot.root, result.path, result.title)
        if result.note_class == logged.CLASS and not context.has_heard(key):
            head = f"- “{result.title}” ({printable(result.path)}:{result.line})"
            yield Item([key], f"{head}\n  Chosen: {_cut(result.excerpt)}", head)


def _of_note(note: _Note, file: File, most: int, context: Context) -> Iterator[Item]:
    """Yield what is new of a note. One that was told before adds only its guards and what names this file."""
    snapshot, decision = note.snapshot, note.decision
    note_key = fingerprint(snapshot.root, paths.name(note.path))

    def lines(label: str, said: Sequence[Statement]) -> dict[str, str]:
        # To cut an alternative at a sentence's end could leave the ban without its reason.
        return {fingerprint(note_key, one.text): f"{label}: {shortened(one.text, LONGEST)}" for one in said}

    limits = file.limits_among(decision.statements)
    # A guard's reason is a paragraph of the decision, which would otherwise stand twice.
    kept = [one for one in limits.kept if not any(one.text in own.reason for own in note.guards)]
    if places.notes(snapshot)[note.path].lifecycle is Lifecycle.REJECTED:
        verdict = f"This proposal lost, and the code was left as it is: {_cut(decision.rejection)}"
        said, details = {fingerprint(note_key, verdict): verdict}, {}
    elif context.has_heard(note_key):
        said, details = {}, lines("Must stay so", list(filter(file.is_named_by, kept))[:most])
    else:
        said = lines("Chosen", [limits.chosen] if limits.chosen else [])
        details = lines("Must stay so", kept[:most]) | lines("Rejected alternative", limits.rejected[:most])
    head = brief = printable(f"- “{decision.title}” ({note.path}{_partial_successors(snapshot, note.path)})")
    for one in note.guards:
        reason = one.reason.removeprefix(limits.chosen.text if limits.chosen else "").strip()
        if reason == decision.rejection:
            reason = ""
        said[_guard_key(snapshot, one)] = f"A guard {one.condition}" + (
            f": {_cut(reason)}" if reason else "."
        )
    new = {key: printable(line) for key, line in (said | details).items() if not context.has_heard(key)}
    while len(new) > 1 and len("\n  ".join([head, *new.values()])) > LONGEST_ITEM:
        new.popitem()
    brief += "".join(
        printable(f"; a guard {one.condition}") for one in note.guards if _guard_key(snapshot, one) in new
    )
    if new:
        yield Item([*new, note_key] if most else list(new), "\n  ".join([head, *new.values()]), brief)


def _guard_key(snapshot: Snapshot, one: Guard) -> str:
    return fingerprint(snapshot.root, paths.name(one.path), one.condition)


def _partial_successors(snapshot: Snapshot, main: str) -> str:
    pairs = succession.everything(snapshot)
    later = [new for old, new in pairs if old == main and guard.is_in_force(snapshot, new)]
    return f"; in part replaced by {', '.join(later)}" if later else ""


def _cut(sentence: str) -> str:
    return excerpts.cut(sentence, LONGEST)
