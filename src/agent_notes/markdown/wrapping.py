"""This module finds the line breaks of a paragraph that are mere wrapping, and the edits that join them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyromark
from pyromark import Options

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import site_syntax
from agent_notes.markdown.facts import Wrapped
from agent_notes.markdown.text import Edit, Span

_ALERT = lazy_regex(r"\s*\[![A-Za-z]+\][+-]?(?:\s|$)")
_BR_TAG = lazy_regex(r"<br\s*/?>\s*$", re.IGNORECASE)


class Paragraph(NamedTuple):
    """A paragraph that has several lines, or opens with math. `line` is the number of its first line."""

    lines: list[str]
    """The lines, each from the column at which its text starts."""
    line: int
    columns: list[int]
    literal: set[int]
    """The lines whose ends fall inside code or HTML."""
    opens_quote: bool
    line_below: str

    def text_span(self, number: int) -> Span:
        """Return the span of the paragraph's line `number`, without the blanks at its ends."""
        column = self.columns[number]
        return Span.on(self.line + number, column, column + len(self.lines[number].rstrip(" \t")))


def find_wrapped_runs(paragraph: Paragraph) -> Iterator[Wrapped]:
    """Yield each run of prose lines in the paragraph that are separated by soft breaks."""
    lines = paragraph.lines
    if not site_syntax.is_prose(lines, opens_page=paragraph.line == 0 == paragraph.columns[0]):
        return
    runs = _soft_breaks(paragraph)
    joins = {number: _join_with_next_line(paragraph, number) for breaks in runs.values() for number in breaks}
    keeps_meaning = bool(runs) and _keeps_meaning(paragraph, joins)
    for first, breaks in runs.items():
        # A line that starts inside a code span or a tag may start with anything.
        numbers = [n for n in range(first, breaks[-1] + 2) if n - 1 not in paragraph.literal]
        texts, indents = [lines[n] for n in numbers], [paragraph.columns[n] for n in numbers]
        is_plain = len(numbers) < 2 or site_syntax.is_plain(texts, indents)
        run_joins = tuple(joins[number] for number in breaks)
        yield Wrapped(paragraph.text_span(first), run_joins, keeps_meaning and is_plain)


def _soft_breaks(paragraph: Paragraph) -> dict[int, list[int]]:
    """Return the lines that end in a soft break, grouped by the first line of their run."""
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
        elif number in paragraph.literal or not _ends_in_hard_break(line):
            runs.setdefault(first, []).append(number)
    return runs


def _join_with_next_line(paragraph: Paragraph, number: int) -> Edit:
    """Return the edit that replaces the break after the paragraph's line `number`."""
    upper, lower = paragraph.text_span(number), paragraph.text_span(number + 1)
    left, right = paragraph.lines[number : number + 2]
    if number in paragraph.literal:
        # Blanks at the end of the line are part of the code, and the break itself reads as a space.
        return Edit(Span(upper.line, upper.column + len(left), *lower.start), " ")
    return Edit(Span(*upper.end, *lower.start), line_separator(left.rstrip(" \t"), right))


def _keeps_meaning(paragraph: Paragraph, joins: Mapping[int, Edit]) -> bool:
    """Return whether the paragraph renders the same after `joins`."""
    # Two harmless lines can join into a link, a rule, a list item, a table's header or a definition.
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
    """Return the indexes of the lines from each opening `$$` to its close, or to the paragraph's end."""
    found, inside = set(), False
    for number, line in enumerate(map(str.strip, lines)):
        if inside or (line.startswith("$$") and (line.count("$$") == 1 or line.endswith("$$"))):
            found.add(number)
            inside ^= line.count("$$") % 2 == 1
    return found


def _ends_in_hard_break(line: str) -> bool:
    backslashes = len(line) - len(line.rstrip("\\"))
    return line.endswith("  ") or backslashes % 2 == 1 or bool(_BR_TAG.search(line[-16:]))


def line_separator(left: str, right: str) -> str:
    """Return what goes between two joined lines: a space, or nothing within scripts that use no spaces."""
    return "" if _is_in_unspaced_script(left[-1:]) and _is_in_unspaced_script(right[:1]) else " "


def _is_in_unspaced_script(character: str) -> bool:
    if not character or unicodedata.east_asian_width(character) not in "WF":
        return False
    is_emoji = unicodedata.category(character) in ("So", "Sk", "Cn") and not "\u2e80" <= character <= "\uffef"
    return not is_emoji and "HANGUL" not in unicodedata.name(character, "")
