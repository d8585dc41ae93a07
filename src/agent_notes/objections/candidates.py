"""Each statement that a change may go against, the likeliest first."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agent_notes.objections import everyday, scoring
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.objections.library import Entry, Library
from agent_notes.objections.origins import Undoing
from agent_notes.objections.signals import Signal, Signals
from agent_notes.objections.statements import Role
from agent_notes.retrieval import terms

_FIRM_SCORE = 1.5
"""An exact signal between a file and a statement that share less than this is a coincidence."""
_SOFT_SCORE = 1.6
_FOR_EACH_DOUBLING = 1.0
"""The more files a change has, the more of them resemble some statement by chance, so the more is asked."""
_FURTHEST_BEHIND = 4.0
_KEPT_FOR_A_FILE = 60
_MOST_SOFT, _MOST = 3, 10


class Candidate(NamedTuple):
    score: float
    entry: Entry
    delta: Delta
    signal: Signal | None = None
    is_undoing: bool = False
    only_touches: bool = False
    """The change takes nothing away and brings nothing refused, so words cannot show that it goes against."""

    @property
    def order(self) -> tuple[object, ...]:
        return not self.is_undoing, not self.signal, -self.score, self.entry.note, self.entry.statement.line


def in_file(library: Library, changes: Changes, delta: Delta) -> list[Candidate]:
    entries = library.found_by(delta)
    nearest = max((library.nearness(delta, entry.note) for entry in entries), default=0)
    found: list[Candidate] = []
    for entry in entries:
        evidence = scoring.evidence(library, delta, entry, nearest)
        signals = Signals(library, changes, delta, entry)
        score = scoring.score(evidence)
        if scoring.score_if_small(evidence) >= _FIRM_SCORE and (fired := signals.on_each_line()):
            found += (Candidate(score, entry, delta, signal) for signal in fired)
        else:
            brings = delta.gained.intersection(terms.unpacked(entry.statement.refused)) - everyday.words()
            is_contrary = (delta.vanished or brings) and not signals.otherwise_set
            found.append(Candidate(score, entry, delta, only_touches=not is_contrary))
    return ordered(found)[:_KEPT_FOR_A_FILE]


def for_undoing(library: Library, undoing: Undoing, others: Iterable[Candidate]) -> Iterator[Candidate]:
    """Yield the note's sentence that is nearest to the change, or else its first."""
    decided = [one for one in library.decisions[undoing.note].statements if one.role is Role.DECISION]
    own = (other for other in others if other.entry.note == undoing.note and other.entry.statement in decided)
    added, removed = (undoing.text, "") if undoing.restores else ("", undoing.text)
    signal = Signal(undoing.line, undoing.reason, added, removed)
    if best := max(own, key=lambda other: other.score, default=None):
        yield Candidate(best.score, best.entry, undoing.delta, signal, is_undoing=True)
    elif decided:
        yield Candidate(0, Entry(undoing.note, decided[0]), undoing.delta, signal, is_undoing=True)


def ordered(found: Iterable[Candidate]) -> list[Candidate]:
    return sorted(found, key=lambda candidate: candidate.order)


def worth_saying(
    found: list[Candidate], changed_files: int, is_answered: Callable[[Candidate], bool]
) -> list[Candidate]:
    """Return the objections. On one line, a note gives one thing that it chose and one that it refused."""
    least = _SOFT_SCORE + _FOR_EACH_DOUBLING * math.log2(max(1, changed_files))
    # One that is answered still sets the bar, or a weaker one would come up in its place.
    least = max([least, *(candidate.score - _FURTHEST_BEHIND for candidate in found)])
    chosen: list[Candidate] = []
    best_on_line: dict[tuple[Delta, int], float] = {}
    for candidate in found:
        if candidate.signal:
            best = best_on_line.setdefault((candidate.delta, candidate.signal.line), candidate.score)
            is_likely = candidate.is_undoing or candidate.score >= best - _FURTHEST_BEHIND
        else:
            is_likely = not candidate.only_touches and candidate.score >= least and len(chosen) < _MOST_SOFT
        if not is_likely or len(chosen) == _MOST or is_answered(candidate):
            continue
        if not any(_says_the_same(earlier, candidate) for earlier in chosen):
            chosen.append(candidate)
    return chosen


def _says_the_same(earlier: Candidate, later: Candidate) -> bool:
    first, second = earlier.entry, later.entry
    if first.note != second.note or first.statement.is_idea != second.statement.is_idea:
        return False
    if not earlier.signal or not later.signal or earlier.is_undoing:
        return True
    is_same_line = earlier.delta is later.delta and earlier.signal.line == later.signal.line
    return is_same_line or earlier.signal.reason == later.signal.reason
