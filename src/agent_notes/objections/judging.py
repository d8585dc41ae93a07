"""Puts a change before the judge, and marks each objection with what it said."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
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
from agent_notes.objections.library import Entry
from agent_notes.objections.objection import Objection
from agent_notes.objections.search import Search
from agent_notes.source import files
from agent_notes.source.edits import FileEdit

_REMEMBERED = 500
_NAMED_FILES = 5


class Judged(NamedTuple):
    objections: list[Objection]
    """The confirmed ones first."""
    unjudged: list[str]
    """A sentence for each part of the change that the judge did not weigh."""
    calls: list[str]
    """A sentence on how often it was asked, if it was."""


def judged(snapshot: Snapshot, search: Search, edits: Sequence[FileEdit], judge: Judge) -> Steps[Judged]:
    asked, unjudged = _prepared(snapshot, search, edits, judge.calls)
    verdicts, outcome = yield from _verdicts(snapshot.root, judge, asked)
    confirmed: dict[Entry, tuple[Candidate, str]] = {}
    dismissed: set[tuple[Entry, Delta]] = set()
    for brief, verdict in zip(asked, verdicts, strict=False):
        for number, candidate in enumerate(brief.candidates, 1):
            if number in verdict.against:
                confirmed.setdefault(candidate.entry, (candidate, verdict.against[number]))
            elif verdict.is_sound and _shows(brief, candidate):
                dismissed.add((candidate.entry, candidate.delta))
    found = [
        structs.replace(objection.from_candidate(search.library, candidate), verdict="confirmed", why=why)
        for candidate, why in sorted(confirmed.values(), key=lambda pair: pair[0].order)
    ]
    for candidate in search.objections:
        if candidate.entry not in confirmed:
            one = objection.from_candidate(search.library, candidate)
            is_dismissed = (candidate.entry, candidate.delta) in dismissed
            found.append(structs.replace(one, verdict="dismissed") if is_dismissed else one)
    found.sort(key=lambda one: one.verdict == "dismissed")
    if len(verdicts) < len(asked):
        return Judged(found, [*outcome, *unjudged], [])
    return Judged(found, unjudged, outcome)


def _shows(brief: Brief, candidate: Candidate) -> bool:
    """Return whether a brief had the lines that an objection is about, without which it dismisses nothing."""
    own = [piece for piece in brief.pieces if piece.delta is candidate.delta]
    written = candidate.signal and (candidate.signal.added or candidate.signal.removed)
    return any(not written or written in piece.text for piece in own)


def offered(snapshot: Snapshot, search: Search, edits: Sequence[FileEdit]) -> list[Objection]:
    """Return the sentences that a judge would be sent, for an agent or a person who judges in its place."""
    notes = frozenset(search.library.decisions) - search.answered
    asked, _ = briefs.prepare(search, _readable(search, _code(snapshot, edits)), notes, judges.MOST_CALLS)
    found: dict[Entry, Candidate] = {}
    for candidate in (candidate for brief in asked for candidate in brief.candidates):
        found.setdefault(candidate.entry, candidate)
    return [objection.from_candidate(search.library, candidate) for candidate in found.values()]


def _code(snapshot: Snapshot, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """A judge reads tests too, though they come last."""
    return [
        edit
        for edit in edits
        if files.is_code(snapshot, edit.path)
        and not files.is_generated(edit.path)
        and not scope.is_excluded(snapshot, edit.path)
        and not is_binary(edit.after or edit.before)
    ]


def _readable(search: Search, edits: list[FileEdit]) -> list[Delta]:
    known = {delta.edit: delta for delta in search.changes.deltas}
    return [known.get(edit) or Delta(edit) for edit in edits if not code.is_too_large(edit)]


def _prepared(
    snapshot: Snapshot, search: Search, edits: Sequence[FileEdit], calls: int
) -> tuple[list[Brief], list[str]]:
    """Return the briefs, and a sentence on each part of the change that is in none."""
    tracked, changed = snapshot.checkout.tracked, _code(snapshot, edits)
    sendable = [edit for edit in changed if not edit.new_path or edit.new_path in tracked]
    untracked = [edit.path for edit in changed if edit.new_path and edit.new_path not in tracked]
    unread = [edit.path for edit in sendable if code.is_too_large(edit)]
    notes = frozenset(search.library.decisions).intersection(tracked) - search.answered
    asked, left = briefs.prepare(search, _readable(search, sendable), notes, calls)
    advice = []
    if left and notes:
        advice.append(f"Not judged, past the limit of {count(calls, 'call')}: {_of_pieces(left)}.")
    if untracked:
        advice.append(f"Not judged, since git does not track them: {_of_files(untracked)}.")
    if unread:
        advice.append(f"Not judged, since they are too large: {_of_files(unread)}.")
    return asked, advice


def _of_pieces(pieces: list[Piece]) -> str:
    return f"{count(len(pieces), 'hunk')} of {_of_files([piece.delta.path for piece in pieces])}"


def _of_files(found: list[str]) -> str:
    distinct = list(dict.fromkeys(found))
    rest = f" and {len(distinct) - _NAMED_FILES:,} more" if len(distinct) > _NAMED_FILES else ""
    return printable(", ".join(distinct[:_NAMED_FILES])) + rest


def _verdicts(root: str, judge: Judge, asked: list[Brief]) -> Steps[tuple[list[Verdict], list[str]]]:
    """Return the verdicts up to the first failure, after which more calls would only cost more."""
    if not asked:
        return [], []
    file = CacheFile(root, "verdicts", "1")
    stored = file.read()
    known = msgspec.msgpack.decode(stored, type=dict[str, Verdict]) if stored else {}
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
                return verdicts, [f"The judge `{name}` {failure}. Not judged: {_of_pieces(rest)}."]
            file.write(msgspec.msgpack.encode(dict(list(known.items())[-_REMEMBERED:])))
        verdicts.append(known[key])
    reused = f", and {count(len(asked) - calls, 'earlier answer')} reused" if calls < len(asked) else ""
    return verdicts, [f"The judge `{name}` got {count(calls, 'call')}{reused}."]
