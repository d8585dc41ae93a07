"""Empties the comments of a page: the text that its author has hidden from its readers."""

import re
from collections.abc import Iterator

from agent_notes.markdown.parser import PARSER

_EMPTY = b"<!-- -->"
# The other way to write one is a link definition that nothing uses, such as `[//]: # (a remark)`.
_DEFINITION = re.compile(rb"^[ >]*\[[^\]^\n]*\]:[ \t]*(?:#|<>)[ \t]+[(\"'].*", re.MULTILINE)


def emptied(text: str) -> str:
    """Return the text with nothing in its comments, and with the same blocks as before."""
    data = text.encode()
    pieces, done = [], 0
    for start, end, rest in sorted(_comments(text, data)):
        if start >= done:
            pieces += [data[done:start], rest]
            done = end
    return b"".join([*pieces, data[done:]]).decode()


def _comments(text: str, data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield the range of each comment's bytes, with what takes its place."""
    shown = []
    for event, where in PARSER.events_with_range(text, merge_text=True):
        kind = next(iter(event)) if isinstance(event, dict) else event
        start, end = where["start"], where["end"]
        if kind in ("Text", "Code"):
            shown.append(range(start, end))
        elif kind in ("Html", "InlineHtml"):
            for opening in re.compile(rb"<!--").finditer(data, start, end):
                # A comment that is left open hides all that follows it, as it does in a browser.
                closing = data.find(b"-->", opening.start() + 2)
                yield opening.start(), len(data) if closing < 0 else closing + 3, _EMPTY
    for found in _DEFINITION.finditer(data):
        if not any(found.end() - 1 in span for span in shown):
            yield found.start(), found.end(), b"[//]: #"
