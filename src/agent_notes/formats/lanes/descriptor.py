"""Conversation lanes, as a format."""

from collections.abc import Sequence

from agent_notes.formats.descriptor import Format, Operations, declared_in
from agent_notes.lint.rules import Group


def _rules() -> Sequence[Group]:
    return ()


def _operations() -> Operations:
    from agent_notes.formats.lanes import operations, panel

    return [*declared_in(operations), *declared_in(panel)]


# Lanes belong to a conversation and not to a project, so none of their files is checked.
FORMAT = Format("lanes", lambda snapshot: False, lambda snapshot: (), _rules, _operations)
