"""This module puts a change before the judge, and marks each objection with the judge's verdict."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.steps import Steps, Wait
from agent_notes.base.wording import count, printable
from agent_notes.documents import scope
from agent_notes.files.cache import CacheFile
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import is_binary
from agent_notes.objections import briefs, code, objection
from agent_notes.objections import judge as judges
from agent_notes.objections.briefs import Brief, Piece
from agent_notes.objections.candidates import Candidate
from agent_notes.objections.deltas import Delta
from agent_notes.objections.judge import Judge, Verdict
from agent_notes.objections.library import NoteStatement
from agent_notes.objections.objection import Objection
from agent_notes.objections.search import Search
from agent_notes.source import files
from agent_notes.source.edits import FileEdit

_MAX_CACHED_VERDICTS = 500
_MAX_NAMED_FILES = 5


class Judged(NamedTuple):
    objections: list[Objection]
    """The objections, with the confirmed ones first and the dismissed ones last."""
    unjudged: list[str]
    """A sentence for each part of the change that the judge did not weigh."""
    calls: list[str]
    """A sentence on how often the judge was asked, if it was."""


def judge_change(
    snapshot: Snapshot, search: Search, edits: Sequence[FileEdit], judge: Judge
) -> Steps[Judged]:
    """Ask the judge about the change, and return the objections with verdicts and what went unjudged."""
    asked, unjudged = _prepare_briefs(snapshot, search, edits, judge.calls)
    verdicts, outcome = yield from _collect_verdicts(snapshot.root, judge, asked)
    confirmed: dict[NoteStatement, tuple[Candidate, str]] = {}
    dismissed: set[tuple[NoteStatement, Delta]] = set()
    for brief, verdict in zip(asked, verdicts, strict=False):
        for number, candidate in enumerate(brief.candidates, 1):
            if number in verdict.against:
                confirmed.setdefault(candidate.entry, (candidate, verdict.against[number]))
            elif verdict.is_sound and _has_lines_of(brief, candidate):
                dismissed.add((candidate.entry, candidate.delta))
    objections = [
        structs.replace(objection.from_candidate(search.library, candidate), verdict="confirmed", why=why)
        for candidate, why in sorted(confirmed.values(), key=lambda pair: pair[0].sort_key)
    ]
    for candidate in search.objections:
        if candidate.entry not in confirmed:
            item = objection.from_candidate(search.library, candidate)
            is_dismissed = (candidate.entry, candidate.delta) in dismissed
            objections.append(structs.replace(item, verdict="dismissed") if is_dismissed else item)
    objections.sort(key=lambda item: item.verdict == "dismissed")
    if len(verdicts) < len(asked):
        return Judged(objections, [*outcome, *unjudged], [])
    return Judged(objections, unjudged, outcome)


def _has_lines_of(brief: Brief, candidate: Candidate) -> bool:
    """Return whether a brief had the lines that an objection is about, without which it dismisses nothing."""
    pieces = [piece for piece in brief.pieces if piece.delta is candidate.delta]
    written = candidate.signal and (candidate.signal.added or candidate.signal.removed)
    return any(not written or written in piece.text for piece in pieces)


def list_sentences_to_judge(snapshot: Snapshot, search: Search, edits: Sequence[FileEdit]) -> list[Objection]:
    """Return the sentences that a judge would be sent, for an agent or a person who judges in its place."""
    notes = frozenset(search.library.decisions) - search.answered
    deltas = _get_deltas(search, _select_code_edits(snapshot, edits))
    asked, _ = briefs.prepare(search, deltas, notes, judges.MAX_CALLS)
    by_statement: dict[NoteStatement, Candidate] = {}
    for candidate in (candidate for brief in asked for candidate in brief.candidates):
        by_statement.setdefault(candidate.entry, candidate)
    return [objection.from_candidate(search.library, candidate) for candidate in by_statement.values()]


def _select_code_edits(snapshot: Snapshot, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Return the edits to code that a judge may read. That includes tests, though they are sent last."""
    return [
        edit
        for edit in edits
        if files.is_code(snapshot, edit.path)
        and not files.is_generated(edit.path)
        and not scope.is_excluded(snapshot, edit.path)
        and not is_binary(edit.after or edit.before)
    ]


def _get_deltas(search: Search, edits: list[FileEdit]) -> list[Delta]:
    """Return a delta for each edit that is not too large, reusing those that the search has."""
    known = {delta.edit: delta for delta in search.changes.deltas}
    return [known.get(edit) or Delta(edit) for edit in edits if not code.is_too_large(edit)]


def _prepare_briefs(
    snapshot: Snapshot, search: Search, edits: Sequence[FileEdit], calls: int
) -> tuple[list[Brief], list[str]]:
    """Return the briefs, and a sentence on each part of the change that is in none."""
    tracked, changed = snapshot.checkout.tracked, _select_code_edits(snapshot, edits)
    sendable = [edit for edit in changed if not edit.new_path or edit.new_path in tracked]
    untracked = [edit.path for edit in changed if edit.new_path and edit.new_path not in tracked]
    unread = [edit.path for edit in sendable if code.is_too_large(edit)]
    notes = frozenset(search.library.decisions).intersection(tracked) - search.answered
    asked, left = briefs.prepare(search, _get_deltas(search, sendable), notes, calls)
    advice = []
    if left and notes:
        advice.append(f"Not judged, past the limit of {count(calls, 'call')}: {_describe_hunks(left)}.")
    if untracked:
        advice.append(f"Not judged, since git does not track them: {_format_path_list(untracked)}.")
    if unread:
        advice.append(f"Not judged, since they are too large: {_format_path_list(unread)}.")
    return asked, advice


def _describe_hunks(pieces: list[Piece]) -> str:
    """Return a phrase that counts the pieces and names their files, such as "2 hunks of a.py"."""
    return f"{count(len(pieces), 'hunk')} of {_format_path_list([piece.delta.path for piece in pieces])}"


def _format_path_list(paths: list[str]) -> str:
    """Return the first few distinct paths between commas, and a count of the rest."""
    distinct = list(dict.fromkeys(paths))
    rest = f" and {len(distinct) - _MAX_NAMED_FILES:,} more" if len(distinct) > _MAX_NAMED_FILES else ""
    return printable(", ".join(distinct[:_MAX_NAMED_FILES])) + rest


def _collect_verdicts(root: str, judge: Judge, asked: list[Brief]) -> Steps[tuple[list[Verdict], list[str]]]:
    """Return the judge's verdict on each brief, cached or asked for, and a sentence on the calls or failure.

    The verdicts end at the first failure, after which more calls would only cost more.
    """
    if not asked:
        return [], []
    file = CacheFile(root, "verdicts", "1", dict[str, Verdict])
    known = file.read() or {}
    identity = judges.identity(judge, root)
    keys = [hashlib.sha256(ascii((identity, brief.prompt)).encode()).hexdigest() for brief in asked]
    calls, name = sum(key not in known for key in keys), printable(judge.words[0])
    verdicts: list[Verdict] = []
    for brief, key in zip(asked, keys, strict=True):
        if key not in known:
            yield Wait(f"Asking the judge, in {count(calls, 'call')}", len(verdicts), len(asked))
            try:
                known[key] = judges.ask(judge, root, brief.prompt, len(brief.candidates))
            except judges.Failed as failure:
                rest = [piece for later in asked[len(verdicts) :] for piece in later.pieces]
                return verdicts, [f"The judge `{name}` {failure}. Not judged: {_describe_hunks(rest)}."]
            file.write(dict(list(known.items())[-_MAX_CACHED_VERDICTS:]))
        verdicts.append(known[key])
    reused = f", and {count(len(asked) - calls, 'earlier answer')} reused" if calls < len(asked) else ""
    return verdicts, [f"The judge `{name}` got {count(calls, 'call')}{reused}."]
