"""Every operation: those that each format declares, and those that need more than one format does."""

from functools import cache
from typing import Any

from agent_notes.formats.descriptor import declared_in
from agent_notes.formats.operation import Operation, Shell
from agent_notes.formats.registry import FORMATS
from agent_notes.operations import checks, guards, handover, lane_promotion, reviews, searches, setup, status

Declaration = type[Operation[Any]]


@cache
def everything() -> dict[str, Declaration]:
    found = [*declared_in(checks), *declared_in(searches), *declared_in(reviews), *declared_in(status)]
    found += declared_in(guards)
    found += (operation for format in FORMATS for operation in format.operations())
    found += (*declared_in(handover), *declared_in(lane_promotion), *declared_in(setup))
    return {operation.name: operation for operation in found}


def offered_to(shell: Shell) -> list[Declaration]:
    return [operation for operation in everything().values() if shell not in operation.withheld]
