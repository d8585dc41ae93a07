"""This module compares two versions of a file's lines, in bounded time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from agent_notes.objections.code import Line

_CONTEXT_LINES = 3
_MAX_PAIRS = 250_000
"""A gap with more pairs of lines than this is taken as one hunk."""


class Hunk(NamedTuple):
    removed: list[Line]
    added: list[Line]
    above: str
    below: str

    def with_context(self, lines: list[Line]) -> str:
        """Return the text of `lines` between the unchanged lines above and below the hunk."""
        return "\n".join([self.above, *(line.text for line in lines), self.below])


def find_hunks(old: list[Line], new: list[Line]) -> list[Hunk]:
    """Return the hunks in which the new lines differ from the old, each with its context."""
    before, after = [line.text for line in old], [line.text for line in new]
    hunks = []
    for old_start, old_stop, start, stop in differences(before, after):
        place = new[min(start, len(new) - 1)].number if new else 0
        removed = [Line(place, text) for text in before[old_start:old_stop]]
        above = "\n".join(after[max(0, start - _CONTEXT_LINES) : start])
        below = "\n".join(after[stop : stop + _CONTEXT_LINES])
        hunks.append(Hunk(removed, new[start:stop], above, below))
    return hunks


def differences(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield each stretch that differs, as its start and stop in `before`, then its start and stop in `after`.

    difflib can take cubic time, so it gets only the gaps between the lines that plainly stay.
    """
    fixed = [(-1, -1), *_match_unique_lines(before, after), (len(before), len(after))]
    for (old_above, above), (old_stop, stop) in pairwise(fixed):
        head = _count_common_prefix(before[old_above + 1 : old_stop], after[above + 1 : stop])
        old_start, start = old_above + 1 + head, above + 1 + head
        tail = _count_common_prefix(before[old_start:old_stop][::-1], after[start:stop][::-1])
        first, second = before[old_start : old_stop - tail], after[start : stop - tail]
        if len(first) * len(second) > _MAX_PAIRS:
            yield old_start, old_stop - tail, start, stop - tail
        elif first or second:
            for tag, a, b, c, d in SequenceMatcher(None, first, second).get_opcodes():
                if tag != "equal":
                    yield old_start + a, old_start + b, start + c, start + d


def _match_unique_lines(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """Return the index pairs of the longest ordered run of lines unique in each text, as in patience diff."""
    counts = Counter(before), Counter(after)
    places = {text: at for at, text in enumerate(after) if counts[0][text] == counts[1][text] == 1}
    pairs = [(at, places[text]) for at, text in enumerate(before) if text in places]
    piles: list[tuple[int, int]] = []
    earlier: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        pile = bisect_left(piles, pair[1], key=lambda top: top[1])
        earlier[pair] = piles[pile - 1] if pile else None
        piles[pile : pile + 1] = [pair]
    run, last = [], piles[-1] if piles else None
    while last:
        run.append(last)
        last = earlier[last]
    return run[::-1]


def _count_common_prefix(first: list[str], second: list[str]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
