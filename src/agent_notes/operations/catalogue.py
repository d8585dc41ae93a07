"""The catalogue lists every declared operation, in the order in which tools and palettes show them."""

from functools import cache
from typing import Any

from agent_notes.operations import (
    anchors,
    fix,
    guards,
    handover,
    lane_panel,
    lane_promotion,
    lanes,
    new_note,
    notes,
    reviews,
    searches,
    setup,
    status,
    verify,
    work,
)
from agent_notes.operations.declaration import Operation, Shell

Declaration = type[Operation[Any]]

_ON_NOTES = (verify, fix, searches, new_note, reviews, status, guards, notes)
_MODULES = (*_ON_NOTES, anchors, work, lanes, lane_panel, handover, lane_promotion, setup)


@cache
def all_operations() -> dict[str, Declaration]:
    """Return every operation by its name. A subclass that sets no `name` is not an operation of its own."""
    found: dict[str, Declaration] = {}
    for module in _MODULES:
        for value in vars(module).values():
            is_operation = isinstance(value, type) and issubclass(value, Operation)
            if is_operation and value.__module__ == module.__name__ and "name" in vars(value):
                found[value.name] = value
    return found


def offered_to(shell: Shell) -> list[Declaration]:
    return [operation for operation in all_operations().values() if shell not in operation.withheld]
