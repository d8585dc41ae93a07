"""This module takes a link out of a page, and leaves its words."""

import re
from collections.abc import Callable, Sequence

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.facts import Link, LinkKind
from agent_notes.markdown.text import Edit, Span

_LABEL_END = lazy_regex(r"\]\(\s*<?\Z")
_LINK_END = lazy_regex(r""">?\s*(?:"[^"]*"|'[^']*'|\([^()]*\))?\s*\)""")
_BRACKET = lazy_regex(r"`[^`]*`|\\.|!?\[|\]")
_MAX_LABEL_LINES = 5


def edits_for(link: Link, lines: Sequence[str], in_code: Callable[[int], bool]) -> list[Edit]:
    """Return the edits that leave only the label of an inline link or image, or that drop a definition."""
    span = link.span
    before, after = lines[span.line][: span.column], lines[span.end_line][span.end_column :]
    if link.kind is LinkKind.DEFINITION:
        return _drop_definition(lines, span.line, in_code)
    opening, closing = _LABEL_END.search(before), _LINK_END.match(after)
    if link.kind is LinkKind.HTML or not opening or not closing:
        return []
    tail = Span(span.line, opening.start(), span.end_line, span.end_column + closing.end())
    depth = 0
    for line in range(span.line, max(-1, span.line - _MAX_LABEL_LINES), -1):
        text = before[: opening.start() + 1] if line == span.line else lines[line]
        for found in reversed(list(_BRACKET.finditer(text))):
            depth += {"]": 1, "[": -1, "![": -1}.get(found[0], 0)
            if depth == 0:
                return [Edit(Span.on(line, *found.span()), ""), Edit(tail, "")]
    return []


def _drop_definition(lines: Sequence[str], line: int, in_code: Callable[[int], bool]) -> list[Edit]:
    """Return the edits that drop the definition on a line, and leave the labels of the links that use it."""
    if not (definition := re.match(r" {0,3}\[([^\]]+)\]:", lines[line])):
        return []
    name = re.escape(definition[1])
    use = re.compile(rf"`[^`]*`|!?\[([^\[\]]*)\]\[{name}\]|!?\[({name})\](?:\[\]|(?![(\[:]))", re.IGNORECASE)
    whole_line = Span.lines(line, line + 1) if line + 1 < len(lines) else Span.on(line, 0, len(lines[line]))
    edits = [Edit(whole_line, "")]
    for number, text in enumerate(lines):
        for found in use.finditer(text):
            if found.lastindex and number != line and not in_code(number):
                edits.append(Edit(Span.on(number, *found.span()), found[found.lastindex]))
    return edits
