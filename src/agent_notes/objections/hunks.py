"""Compares two versions of a file's lines, in bounded time."""

from difflib import SequenceMatcher
from typing import NamedTuple

from agent_notes.objections.code import Line

_AROUND = 3
_MOST_COMPARED_LINES = 3000
"""Past this many lines between the first change and the last, their order is not looked at."""


class Hunk(NamedTuple):
    removed: list[Line]
    added: list[Line]
    above: str
    below: str

    def with_context(self, lines: list[Line]) -> str:
        return "\n".join([self.above, *(line.text for line in lines), self.below])


def compared(old: list[Line], new: list[Line]) -> list[Hunk]:
    before, after = [line.text for line in old], [line.text for line in new]
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - head > _MOST_COMPARED_LINES:
        had, has = set(before), set(after)
        removed = [Line(0, text) for text in before if text not in has]
        return [Hunk(removed, [line for line in new if line.text not in had], "", "")]
    found = []
    for tag, *ends in SequenceMatcher(None, before[head:old_end], after[head:new_end]).get_opcodes():
        old_start, old_stop, start, stop = (head + end for end in ends)
        if tag != "equal":
            place = new[min(start, len(new) - 1)].number if new else 0
            found.append(
                Hunk(
                    [Line(place, text) for text in before[old_start:old_stop]],
                    new[start:stop],
                    "\n".join(after[max(0, start - _AROUND) : start]),
                    "\n".join(after[stop : stop + _AROUND]),
                )
            )
    return found


def _shared(first: list[str], second: list[str]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
