"""Which line breaks of a paragraph are mere wrapping, and what stands in for one."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyromark
from pyromark import Options

from agent_notes.markdown import site_syntax
from agent_notes.markdown.facts import Wrapped
from agent_notes.markdown.text import Edit, Span

_ALERT = re.compile(r"\s*\[![A-Za-z]+\][+-]?(?:\s|$)")
_BR_TAG = re.compile(r"<br\s*/?>\s*$", re.IGNORECASE)


class Paragraph(NamedTuple):
    """One of more than one line."""

    lines: list[str]
    """Each from where its text starts."""
    line: int
    columns: list[int]
    literal: set[int]
    """The lines whose ends fall inside code or HTML."""
    opens_quote: bool
    line_below: str

    def visible(self, number: int) -> Span:
        """One line without the blanks at its ends."""
        column = self.columns[number]
        return Span.on(self.line + number, column, column + len(self.lines[number].rstrip(" \t")))


def wrapped(paragraph: Paragraph) -> Iterator[Wrapped]:
    """Each wrapped run of prose in it."""
    lines = paragraph.lines
    if not site_syntax.is_prose(lines, opens_page=paragraph.line == 0 == paragraph.columns[0]):
        return
    runs = _soft_breaks(paragraph)
    joins = {number: _join(paragraph, number) for breaks in runs.values() for number in breaks}
    keeps_meaning = bool(runs) and _keeps_meaning(paragraph, joins)
    for first, breaks in runs.items():
        # A line that starts inside a code span or a tag may start with anything.
        own = [n for n in range(first, breaks[-1] + 2) if n - 1 not in paragraph.literal]
        texts, indents = [lines[n] for n in own], [paragraph.columns[n] for n in own]
        is_plain = len(own) < 2 or site_syntax.is_plain(texts, indents)
        own_joins = tuple(joins[number] for number in breaks)
        yield Wrapped(paragraph.visible(first), own_joins, keeps_meaning and is_plain)


def _soft_breaks(paragraph: Paragraph) -> dict[int, list[int]]:
    """By the first line of each run, its lines that end softly."""
    lines = paragraph.lines
    directives = (n for n, line in enumerate(lines) if site_syntax.is_directive(line))
    apart = math_lines(lines).union(n for n in directives if n - 1 not in paragraph.literal)
    if paragraph.opens_quote and _ALERT.match(lines[0]):
        apart.add(0)
    runs: dict[int, list[int]] = {}
    first = 0
    for number, line in enumerate(lines[:-1]):
        if number in apart or number + 1 in apart:
            first = number + 1
        elif number in paragraph.literal or not _ends_hard(line):
            runs.setdefault(first, []).append(number)
    return runs


def _join(paragraph: Paragraph, number: int) -> Edit:
    upper, lower = paragraph.visible(number), paragraph.visible(number + 1)
    left, right = paragraph.lines[number : number + 2]
    if number in paragraph.literal:
        # Blanks at the end of the line are part of the code, and the break itself reads as a space.
        return Edit(Span(upper.line, upper.column + len(left), *lower.start), " ")
    return Edit(Span(*upper.end, *lower.start), glue(left.rstrip(" \t"), right))


def _keeps_meaning(paragraph: Paragraph, joins: Mapping[int, Edit]) -> bool:
    """Two harmless lines can join into a link, a rule, a list item, a table's header or a definition."""
    before = after = ""
    for number, (line, column) in enumerate(zip(paragraph.lines, paragraph.columns, strict=True)):
        indent = " " * (column - paragraph.columns[0])
        before += f"{indent}{line}\n"
        after += "" if number - 1 in joins else indent
        after += line.rstrip(" \t") + joins[number].text if number in joins else f"{line}\n"
    pages = (text + paragraph.line_below.lstrip(" \t>") for text in (before, after))
    old, new = ("".join(pyromark.html(page, options=Options.ENABLE_TABLES).split()) for page in pages)
    return old == new


def math_lines(lines: Sequence[str]) -> set[int]:
    """The lines from an opening `$$` to its close, or to the paragraph's end."""
    found, inside = set(), False
    for number, line in enumerate(map(str.strip, lines)):
        if inside or (line.startswith("$$") and (line.count("$$") == 1 or line.endswith("$$"))):
            found.add(number)
            inside ^= line.count("$$") % 2 == 1
    return found


def _ends_hard(line: str) -> bool:
    backslashes = len(line) - len(line.rstrip("\\"))
    return line.endswith("  ") or backslashes % 2 == 1 or bool(_BR_TAG.search(line[-16:]))


def glue(left: str, right: str) -> str:
    """What goes between two joined lines: a space, except within scripts that use none."""
    return "" if _unspaced(left[-1:]) and _unspaced(right[:1]) else " "


def _unspaced(character: str) -> bool:
    if not character or unicodedata.east_asian_width(character) not in "WF":
        return False
    is_emoji = unicodedata.category(character) in ("So", "Sk", "Cn") and not "\u2e80" <= character <= "\uffef"
    return not is_emoji and "HANGUL" not in unicodedata.name(character, "")
