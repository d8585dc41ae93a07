"""This module reads the markers that git leaves in a file whose merge is not resolved."""

import re
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex

# `=======` alone underlines a heading, and more or fewer than seven `>` are a deep quote.
_MARKER = lazy_regex(rb"^(?:\xef\xbb\xbf)?(?:<{7,}(?:[ \t].*)?|>{7} \S+(?: \(.*\))?)\r?$", re.MULTILINE)
_DIVIDER = lazy_regex(rb"^={7,}\r?\n(.*?)^>{7,}[^\n]*\n?", re.MULTILINE | re.DOTALL)
_OPENING = lazy_regex(rb"^<{7,}[^\n]*\n(.*?)(?:^\|{7,}.*?)?(?=^={7,}\r?$)", re.MULTILINE | re.DOTALL)


def may_have_markers(data: bytes) -> bool:
    return (b"<" in data and b"<<<<<<<" in data) or (b">" in data and b">>>>>>>" in data)


def marked_lines(data: bytes) -> Iterator[int]:
    """Yield the number, from 0, of each line that opens or closes a conflict."""
    if not may_have_markers(data):
        return
    line = counted = 0
    for found in _MARKER.finditer(data):
        line, counted = line + data.count(b"\n", counted, found.start()), found.start()
        yield line


def sides(data: bytes) -> tuple[bytes, bytes]:
    """Return the conflicted file as each of the two branches had it: ours, then theirs."""
    ours = theirs = b""
    done = 0
    while (opening := _OPENING.search(data, done)) and (divider := _DIVIDER.match(data, opening.end())):
        ours += data[done : opening.start()] + opening[1]
        theirs += data[done : opening.start()] + divider[1]
        done = divider.end()
    return ours + data[done:], theirs + data[done:]
