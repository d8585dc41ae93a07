"""This module takes renames out of a change. A rename undoes nothing, and only leaves mentions stale."""

import re
from collections.abc import Mapping, Sequence

from agent_notes.base.patterns import lazy_regex
from agent_notes.objections import code
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.source import names

_NAME = lazy_regex(r"\w+")


def strip_renames(changes: Changes) -> Changes:
    """Return the change as if the old code had the new names already."""
    renames = _find_renames(changes.deltas)
    if not renames:
        return changes
    deltas = []
    for delta in changes.deltas:
        if renames.keys() & _NAME.findall(code.join_lines(delta.removed)):
            delta = Delta(delta.edit, _apply_renames(delta.old, renames, code.join_lines(delta.new)))
        if delta.hunks:
            deltas.append(delta)
    return Changes(deltas)


def _find_renames(deltas: Sequence[Delta]) -> dict[str, str]:
    """Map each old name to its new one, where a declaration changed in nothing but the name."""
    renames = {}
    for hunk in (hunk for delta in deltas for hunk in delta.hunks):
        for old, new in zip(hunk.removed, hunk.added, strict=False):
            declared = zip(names.declarations(old.text), names.declarations(new.text), strict=False)
            for (before, _), (after, _) in declared:
                if before != after and _apply_renames([old], {before: after}, "")[0].text == new.text:
                    renames[before] = after
    return renames


def _apply_renames(lines: list[Line], renames: Mapping[str, str], new_code: str) -> list[Line]:
    """Return the lines with the renames applied. A name that `new_code` still has is another, and stays."""
    staying = set(_NAME.findall(new_code))

    def replace_name(match: re.Match[str]) -> str:
        return match[0] if match[0] in staying else renames.get(match[0], match[0])

    return [Line(line.number, _NAME.sub(replace_name, line.text)) for line in lines]
