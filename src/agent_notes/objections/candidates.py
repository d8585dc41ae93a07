"""A candidate is a statement that a change may go against. This module finds and ranks the candidates."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agent_notes.objections import everyday, scoring
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.objections.library import Library, NoteStatement
from agent_notes.objections.origins import Undoing
from agent_notes.objections.signals import Signal, Signals
from agent_notes.objections.statements import Role
from agent_notes.retrieval import terms

_MIN_FIRM_SCORE = 1.5
"""An exact signal between a file and a statement that share less than this is a coincidence."""
_MIN_SOFT_SCORE = 1.6
_SCORE_PER_DOUBLING = 1.0
"""The more files a change has, the more of them resemble some statement by chance, so the more is asked."""
_MAX_SCORE_GAP = 4.0
_MAX_PER_FILE = 60
_MAX_SOFT_OBJECTIONS = 3
_MAX_OBJECTIONS = 10


class Candidate(NamedTuple):
    score: float
    entry: NoteStatement
    delta: Delta
    signal: Signal | None = None
    is_undoing: bool = False
    only_touches: bool = False
    """The change takes nothing away and brings nothing refused, so words cannot show that it goes against."""

    @property
    def sort_key(self) -> tuple[object, ...]:
        """Return a sort key that puts undone commits first, then exact signals, then high scores."""
        return not self.is_undoing, not self.signal, -self.score, self.entry.note, self.entry.statement.line


def find_in_file(library: Library, changes: Changes, delta: Delta) -> list[Candidate]:
    """Return the best candidates for the change to one file, the likeliest first."""
    entries = library.find_statements(delta)
    nearest = max((library.nearness(delta, entry.note) for entry in entries), default=0)
    candidates: list[Candidate] = []
    for entry in entries:
        evidence = scoring.gather_evidence(library, delta, entry, nearest)
        signals = Signals(library, changes, delta, entry)
        score = scoring.score(evidence)
        if scoring.score_if_small(evidence) >= _MIN_FIRM_SCORE and (fired := signals.find_surest()):
            candidates += (Candidate(score, entry, delta, signal) for signal in fired)
        else:
            brought = delta.gained.intersection(terms.unpack_keys(entry.statement.refused))
            brought -= everyday.term_keys()
            is_contrary = (delta.vanished or brought) and not signals.terms_set_differently
            candidates.append(Candidate(score, entry, delta, only_touches=not is_contrary))
    return sort_likeliest_first(candidates)[:_MAX_PER_FILE]


def for_undoing(library: Library, undoing: Undoing, others: Iterable[Candidate]) -> Iterator[Candidate]:
    """Yield at most one candidate for an undone commit: the note's best decided sentence, or its first."""
    statements = library.decisions[undoing.note].statements
    decided = [statement for statement in statements if statement.role is Role.DECISION]
    of_note = (other for other in others if other.entry.note == undoing.note)
    scored = (other for other in of_note if other.entry.statement in decided)
    added, removed = (undoing.text, "") if undoing.restores else ("", undoing.text)
    signal = Signal(undoing.line, undoing.reason, added, removed)
    if best := max(scored, key=lambda other: other.score, default=None):
        yield Candidate(best.score, best.entry, undoing.delta, signal, is_undoing=True)
    elif decided:
        yield Candidate(0, NoteStatement(undoing.note, decided[0]), undoing.delta, signal, is_undoing=True)


def sort_likeliest_first(found: Iterable[Candidate]) -> list[Candidate]:
    return sorted(found, key=lambda candidate: candidate.sort_key)


def select_objections(
    candidates: list[Candidate], changed_files: int, is_answered: Callable[[Candidate], bool]
) -> list[Candidate]:
    """Return the candidates to raise as objections: those that are likely, unanswered and not duplicates.

    On one line, a note gives one thing that it chose and one that it refused.
    """
    min_score = _MIN_SOFT_SCORE + _SCORE_PER_DOUBLING * math.log2(max(1, changed_files))
    # An answered candidate still sets the bar, or a weaker one would come up in its place.
    min_score = max([min_score, *(candidate.score - _MAX_SCORE_GAP for candidate in candidates)])
    chosen: list[Candidate] = []
    best_on_line: dict[tuple[Delta, int], float] = {}
    for candidate in candidates:
        if candidate.signal:
            best = best_on_line.setdefault((candidate.delta, candidate.signal.line), candidate.score)
            is_likely = candidate.is_undoing or candidate.score >= best - _MAX_SCORE_GAP
        else:
            has_room = len(chosen) < _MAX_SOFT_OBJECTIONS
            is_likely = not candidate.only_touches and candidate.score >= min_score and has_room
        if not is_likely or len(chosen) == _MAX_OBJECTIONS or is_answered(candidate):
            continue
        if not any(_is_duplicate(earlier, candidate) for earlier in chosen):
            chosen.append(candidate)
    return chosen


def _is_duplicate(earlier: Candidate, later: Candidate) -> bool:
    """Return whether `later` would only repeat what `earlier` says for the same note."""
    first, second = earlier.entry, later.entry
    if first.note != second.note or first.statement.is_idea != second.statement.is_idea:
        return False
    if not earlier.signal or not later.signal or earlier.is_undoing:
        return True
    is_same_line = earlier.delta is later.delta and earlier.signal.line == later.signal.line
    return is_same_line or earlier.signal.reason == later.signal.reason
