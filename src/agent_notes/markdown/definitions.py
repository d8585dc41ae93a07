"""Finds link reference definitions, repeated labels too.

The parser gives no event for one, and keeps only the first of each label. But all that lies between
its blocks is either a container's marker or a definition, so those gaps are read here.
"""

import re
from collections.abc import Iterator

import pyromark

from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.source import Destination

_GAP = rb"[ \t]*+(?:\n[ \t>]*+)?"
_TITLE = rb""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)"""
_DEFINITION = re.compile(
    rb"\[(?:[^\[\]\\]|\\.)++\]:%b(?:<(?P<enclosed>(?:[^<>\\\n]|\\.)*+)>|(?P<bare>\S++))(?:%b(?:%b))?"
    % (_GAP, _GAP, _TITLE),
    re.DOTALL,
)


def between(data: bytes, start: int, end: int) -> Iterator[tuple[int, Destination]]:
    """Each definition in one gap: where it starts, and its destination."""
    for found in _DEFINITION.finditer(data, start, end):
        group = "bare" if found["bare"] else "enclosed"
        written = found[group].decode()
        url = _unescaped(written, group == "enclosed") if "\\" in written or "&" in written else written
        yield found.start(), Destination(LinkKind.DEFINITION, *found.span(group), url, group == "enclosed")


def _unescaped(written: str, enclosed: bool) -> str:
    found = pyromark.reference_definitions(f"[a]: <{written}>" if enclosed else f"[a]: {written}")
    return found["a"]["dest"] if found else written
