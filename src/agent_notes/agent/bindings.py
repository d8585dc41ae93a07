"""This module tells an agent the decisions that bind a file that it reads, worded as limits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_notes.agent import warming
from agent_notes.agent.contexts import MAX_ITEM_LENGTH, Context, Item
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
from agent_notes.objections.limits import MAX_SENTENCE_LENGTH, File
from agent_notes.objections.statements import Decision, Statement
from agent_notes.retrieval import excerpts, logged, reasons
from agent_notes.retrieval.results import Result
from agent_notes.source import files

_MAX_NOTES = 3
_MAX_FROM_BEST_NOTE = 3
"""The best note gives at most this many sentences that must stay true, and as many rejected ideas."""
_MAX_FROM_OTHER_NOTE = 1
_HOW_TO_READ = (
    "They are limits on your change, and not tasks: build nothing for their sake. "
    "If your task needs to cross one, tell your user first."
)


class _Note(NamedTuple):
    snapshot: Snapshot
    path: str
    decision: Decision
    guards: list[Guard]
    """The note's guards that cover the file."""


def tell(snapshot: Snapshot, path: str, file_key: str, context: Context) -> str | None:
    """Return a message with the decisions that bind a file and that this context has not heard, or None.

    Once it has heard them all, it has also heard `file_key`.
    """
    results: list[Result] | None = []
    if files.is_source(snapshot, path):
        # A proposal binds nobody, and an agent that hears of one may take it for a task.
        search = reasons.find_strong_results(snapshot, path, _MAX_NOTES, proposals=False)
        results = warming.run_if_quick(snapshot.root, search)
    is_complete = results is not None
    if results is None:  # A later read or edit will find the rest.
        results = reasons.find_by_citation_or_path(snapshot, path, _MAX_NOTES)
    covering = [rule for rule in guard.in_force(snapshot) if rule.condition.covers(path)]
    guards = covering if is_guardable(snapshot, path) else []
    message, keys = None, [_guard_key(snapshot, rule) for rule in guards]
    if results or guards:
        with context.locked():
            items = list(_decision_items(snapshot, path, results, guards, context))
            keys += (key for item in items for key in item.keys)
            how_to_read = "They are limits, and not tasks." if context.has_heard("manner") else _HOW_TO_READ
            head = f"Decisions that bind {printable(path)}, from its Agent Notes. {how_to_read}"
            if message := context.tell("decisions", head, items):
                context.mark_heard("manner")
    if is_complete and all(map(context.has_heard, keys)):
        context.mark_heard(file_key)
    return message


def _decision_items(
    snapshot: Snapshot, path: str, results: Sequence[Result], guards: Sequence[Guard], context: Context
) -> Iterator[Item]:
    """Yield an item for each note or logged decision that binds `path` and has something not yet heard."""
    strong = [result.path for result in results if result.note_class != logged.CLASS]
    # A note with a guard comes first, since only a guard can fail a build.
    mains = list(dict.fromkeys([*(rule.path for rule in guards), *strong]))
    if mains:
        file = File(path, files.read(snapshot, path))
        for main, decision in finish(statements.STORE.entries(snapshot, mains, fork=False)).items():
            quota = 0
            if main in strong:
                quota = _MAX_FROM_BEST_NOTE if main == strong[0] else _MAX_FROM_OTHER_NOTE
            note = _Note(snapshot, main, decision, [rule for rule in guards if rule.path == main])
            yield from _note_items(note, file, quota, context)
    for result in results:
        key = fingerprint(snapshot.root, result.path, result.title)
        if result.note_class == logged.CLASS and not context.has_heard(key):
            head = f"- “{result.title}” ({printable(result.path)}:{result.line})"
            yield Item([key], f"{head}\n  Chosen: {_shorten(result.excerpt)}", head)


def _note_items(note: _Note, file: File, quota: int, context: Context) -> Iterator[Item]:
    """Yield at most one item, with a note's unheard lines and up to `quota` sentences of each kind.

    A note that was told before adds only its guards and the sentences that name this file.
    """
    snapshot, decision = note.snapshot, note.decision
    note_key = fingerprint(snapshot.root, paths.name(note.path))

    def lines_by_key(label: str, quoted: Sequence[Statement]) -> dict[str, str]:
        # To cut an alternative at a sentence's end could leave the ban without its reason.
        return {
            fingerprint(
                note_key, statement.text
            ): f"{label}: {shortened(statement.text, MAX_SENTENCE_LENGTH)}"
            for statement in quoted
        }

    limits = file.limits_among(decision.statements)
    # A guard's reason is a paragraph of the decision, which would otherwise stand twice.
    kept = [limit for limit in limits.kept if not any(limit.text in rule.reason for rule in note.guards)]
    if places.notes(snapshot)[note.path].lifecycle is Lifecycle.REJECTED:
        verdict = f"This proposal lost, and the code was left as it is: {_shorten(decision.rejection)}"
        summary, details = {fingerprint(note_key, verdict): verdict}, {}
    elif context.has_heard(note_key):
        summary, details = {}, lines_by_key("Must stay so", list(filter(file.is_named_by, kept))[:quota])
    else:
        summary = lines_by_key("Chosen", [limits.chosen] if limits.chosen else [])
        details = lines_by_key("Must stay so", kept[:quota])
        details |= lines_by_key("Rejected alternative", limits.rejected[:quota])
    head = brief = printable(f"- “{decision.title}” ({note.path}{_successor_remark(snapshot, note.path)})")
    for rule in note.guards:
        reason = rule.reason.removeprefix(limits.chosen.text if limits.chosen else "").strip()
        if reason == decision.rejection:
            reason = ""
        ending = f": {_shorten(reason)}" if reason else "."
        summary[_guard_key(snapshot, rule)] = f"A guard {rule.condition}{ending}"
    new = {key: printable(line) for key, line in (summary | details).items() if not context.has_heard(key)}
    while len(new) > 1 and len("\n  ".join([head, *new.values()])) > MAX_ITEM_LENGTH:
        new.popitem()
    new_guards = (rule for rule in note.guards if _guard_key(snapshot, rule) in new)
    brief += "".join(printable(f"; a guard {rule.condition}") for rule in new_guards)
    if new:
        yield Item([*new, note_key] if quota else list(new), "\n  ".join([head, *new.values()]), brief)


def _guard_key(snapshot: Snapshot, rule: Guard) -> str:
    """Return the key by which a context remembers that it has heard of a guard."""
    return fingerprint(snapshot.root, paths.name(rule.path), rule.condition)


def _successor_remark(snapshot: Snapshot, main: str) -> str:
    """Return a remark that names the notes in force that replace part of this one, or "" if none does."""
    pairs = succession.all_successions(snapshot)
    later = [new for old, new in pairs if old == main and guard.is_in_force(snapshot, new)]
    return f"; in part replaced by {', '.join(later)}" if later else ""


def _shorten(text: str) -> str:
    return excerpts.cut_to_sentences(text, MAX_SENTENCE_LENGTH)
