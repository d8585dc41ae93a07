"""This module says how far a note still holds, and which notes came before and after it."""

from typing import NamedTuple

from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places, succession

SUPERSEDED = "superseded"
PARTLY_SUPERSEDED = "partly-superseded"
ALL = (
    Lifecycle.IMPLEMENTED.value,
    PARTLY_SUPERSEDED,
    SUPERSEDED,
    Lifecycle.PROPOSED.value,
    Lifecycle.REJECTED.value,
    Lifecycle.ARCHIVED.value,
    Lifecycle.UNKNOWN.value,
)

_MAX_STEPS = 5


class Neighbour(NamedTuple):
    """The other note of a succession."""

    main: str
    is_partial: bool


def standings(snapshot: Snapshot, main: str) -> list[str]:
    """Return a note's status labels, the most important first. No superseded note is `implemented`."""
    lifecycle = places.notes(snapshot)[main].lifecycle
    others = [] if lifecycle is Lifecycle.IMPLEMENTED else [str(lifecycle)]
    if succession.successor(snapshot, main):
        return [SUPERSEDED, *others]
    if partial_successors(snapshot, main):
        return [*others, PARTLY_SUPERSEDED]
    return [str(lifecycle)]


def partial_successors(snapshot: Snapshot, main: str) -> list[str]:
    """Return the notes that have replaced a part of this one. A proposal has replaced nothing yet."""
    known, decided = places.notes(snapshot), (Lifecycle.IMPLEMENTED, Lifecycle.ARCHIVED)
    later = _neighbours(snapshot)[1].get(main, [])
    return [other for other, is_partial in later if is_partial and known[other].lifecycle in decided]


def chain(snapshot: Snapshot, main: str) -> tuple[list[list[Neighbour]], list[list[Neighbour]]]:
    """Return a few steps of the notes that this note superseded, and of its successors, each oldest first."""
    earlier, later = _neighbours(snapshot)
    return _follow_successions(earlier, main)[::-1], _follow_successions(later, main)


def _follow_successions(neighbours: dict[str, list[Neighbour]], main: str) -> list[list[Neighbour]]:
    """Return the notes at each step from `main`, up to a step of several, whose arrow would be unclear."""
    steps, seen = list[list[Neighbour]](), {main}
    while len(steps) < _MAX_STEPS:
        step = [neighbour for neighbour in neighbours.get(main, []) if neighbour.main not in seen]
        if not step:
            break
        steps.append(step)
        if len(step) > 1:
            break
        main = step[0].main
        seen.add(main)
    return steps


@per_snapshot
def _neighbours(snapshot: Snapshot) -> tuple[dict[str, list[Neighbour]], dict[str, list[Neighbour]]]:
    """Return the predecessors of each note, and its successors."""
    earlier: dict[str, list[Neighbour]] = {}
    later: dict[str, list[Neighbour]] = {}
    for (old, new), is_partial in succession.all_successions(snapshot).items():
        if not succession.is_void(snapshot, new):
            earlier.setdefault(new, []).append(Neighbour(old, is_partial))
            later.setdefault(old, []).append(Neighbour(new, is_partial))
    return earlier, later
