"""Takes renames out of a change. One leaves mentions stale, which the review says, and undoes nothing."""

import re
from collections.abc import Mapping, Sequence

from agent_notes.objections import code
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.source import names

_NAME = re.compile(r"\w+")


def left_out(changes: Changes) -> Changes:
    """Return the change as if the old code had the new names already."""
    renames = _renames(changes.deltas)
    if not renames:
        return changes
    found = []
    for delta in changes.deltas:
        if renames.keys() & _NAME.findall(code.joined(delta.removed)):
            delta = Delta(delta.edit, _renamed(delta.old, renames, code.joined(delta.new)))
        if delta.hunks:
            found.append(delta)
    return Changes(found)


def _renames(found: Sequence[Delta]) -> dict[str, str]:
    """Return the names whose declarations changed in nothing else, each with its new one."""
    renames = {}
    for hunk in (hunk for delta in found for hunk in delta.hunks):
        for old, new in zip(hunk.removed, hunk.added, strict=False):
            declared = zip(names.declarations(old.text), names.declarations(new.text), strict=False)
            for (was, _), (now, _) in declared:
                if was != now and _renamed([old], {was: now}, "")[0].text == new.text:
                    renames[was] = now
    return renames


def _renamed(lines: list[Line], renames: Mapping[str, str], new_code: str) -> list[Line]:
    """A name that the file still has is another thing of the same name."""
    staying = set(_NAME.findall(new_code))

    def renamed(found: re.Match[str]) -> str:
        return found[0] if found[0] in staying else renames.get(found[0], found[0])

    return [Line(line.number, _NAME.sub(renamed, line.text)) for line in lines]
