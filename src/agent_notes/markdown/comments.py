"""This module empties the comments of a page, which hold the text that its author hid from readers."""

import re
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import tags
from agent_notes.markdown.parser import CONTAINERS, PARSER

_EMPTY_COMMENT = b"<!-- -->"
_OPENING = lazy_regex(tags.COMMENT_OPENING.encode())
# The other way to write a comment is a link definition that nothing uses, such as `[//]: # (a remark)`.
_DEFINITION = lazy_regex(
    rb"""\[(?P<label>(?:[^\]^\\]|\\.)(?:[^\]\\]|\\.)*)\]:[\s>]*(?:<[^>\n]*>|\S+)
    (?:\s[\s>]*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^)\\]|\\.)*\)))?""",
    re.VERBOSE | re.DOTALL,
)

Removal = tuple[int, int, bytes]
"""The start and end of a range of bytes, and the bytes that take its place."""


def with_comments_emptied(text: str) -> str:
    """Return the text with nothing in its comments, and with the same blocks as before."""
    data = text.encode()
    pieces, done = [], 0
    for start, end, replacement in sorted(_find_comments(text, data)):
        if start >= done:
            pieces += [data[done:start], replacement]
            done = end
    return b"".join([*pieces, data[done:]]).decode()


def _find_comments(text: str, data: bytes) -> Iterator[Removal]:
    """Yield a removal for each HTML comment, and for each link definition that no link uses."""
    shown = []
    for event, where in PARSER.events_with_range(text, merge_text=True):
        kind, content = next(iter(event.items())) if isinstance(event, dict) else (event, None)
        tag = next(iter(content)) if isinstance(content, dict) else content
        if kind not in ("Start", "End") or tag not in CONTAINERS:
            shown.append((where["start"], where["end"]))
        if kind in ("Html", "InlineHtml"):
            for opening in _OPENING.finditer(data, where["start"], where["end"]):
                # A comment that is left open hides all that follows it, as it does in a browser.
                mark = b"-->" if opening[0] == b"<!--" else b">"
                closing = data.find(mark, opening.start() + 2)
                yield opening.start(), len(data) if closing < 0 else closing + len(mark), _EMPTY_COMMENT
    yield from _unused_definitions(data, shown)


def _unused_definitions(data: bytes, shown: list[tuple[int, int]]) -> Iterator[Removal]:
    """Yield a removal for each link definition that no link uses."""
    # The parser gives no event for a definition, so they are looked for between the `shown` byte ranges.
    gaps, parts, done = [], [], 0
    for start, end in sorted([*shown, (len(data), len(data))]):
        if start > done:
            gaps.append((done, start))
        parts.append(data[max(start, done) : end])
        done = max(done, end)
    body = _normalise_label(b"".join(parts))
    for start, end in gaps:
        for found in _DEFINITION.finditer(data, start, end):
            if f"[{_normalise_label(found['label'])}]" not in body:
                yield found.start(), found.end(), b"[//]: #"


def _normalise_label(label: bytes) -> str:
    return "".join(label.decode().replace(">", "").casefold().split())
