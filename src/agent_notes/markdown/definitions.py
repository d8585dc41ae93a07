"""This module finds link reference definitions, including those that repeat a label.

The parser gives no event for a definition, and keeps only the first of each label. But all that lies between
its blocks is either a container's marker or a definition, so those gaps are read here.
"""

import re
from collections.abc import Iterator

import pyromark

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.source import Destination

_GAP = rb"[ \t]*+(?:\n[ \t>]*+)?"
_TITLE = rb""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)"""
_DEFINITION = lazy_regex(
    rb"\[(?:[^\[\]\\]|\\.)++\]:%b(?:<(?P<enclosed>(?:[^<>\\\n]|\\.)*+)>|(?P<bare>\S++))(?:%b(?:%b))?"
    % (_GAP, _GAP, _TITLE),
    re.DOTALL,
)


def find_definitions(data: bytes, start: int, end: int) -> Iterator[tuple[int, Destination]]:
    """Yield the offset and the destination of each link definition between two byte offsets."""
    for found in _DEFINITION.finditer(data, start, end):
        group = "bare" if found["bare"] else "enclosed"
        url = found[group].decode()
        if "\\" in url or "&" in url:
            url = _unescape_destination(url, group == "enclosed")
        yield found.start(), Destination(LinkKind.DEFINITION, *found.span(group), url, group == "enclosed")


def _unescape_destination(written: str, enclosed: bool) -> str:
    found = pyromark.reference_definitions(f"[a]: <{written}>" if enclosed else f"[a]: {written}")
    return found["a"]["dest"] if found else written
