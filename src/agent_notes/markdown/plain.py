"""This module reads a plain page, which the format makes of most notes, at a third of the parser's cost.

Such a page has only headings, fenced code, comments, tables, and paragraphs, quotes and list items of one
line each, all unindented. Its links and anchors are of the simplest form. At anything else the parser takes
the whole page.
"""

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import destinations, slugs
from agent_notes.markdown.facts import Facts, Heading, Link, LinkKind
from agent_notes.markdown.text import Span

_LINE_START = lazy_regex(
    r"""(?P<hashes>\#{1,6})\ (?!\s)
        (?P<title>(?:[^\\`*_~\[<&\#]++|(?<=[^\W_])_(?=[^\W_])|`[^`\s][^`]*+(?<!\s)`(?!`))++)(?<!\s)\Z
      | (?P<fence>```)[^`]*\Z
      | (?P<comment><!--)\x20
      | (?P<table>\|)
      | <a\ id="(?P<anchor>[^"&<]++)"></a>\Z
      | (?:(?P<bullet>[-*+])\ |\d{1,9}(?P<dot>\.)\ |>\ )?
        (?:[A-Za-z(\["]|[^\x00-\x7f]|\d++[^.)]|\*\*?[^\s*]|`[^`])""",
    re.VERBOSE | re.ASCII,
)
_WORDS = r"(?:[^`\[\]\\<]++|`[^`]++`(?!`))*+"
_UP_TO_LINK = lazy_regex(rf"{_WORDS}(?:(?<!!)\[(?!\^){_WORDS}\]\(([^\x00- ()<`\\&\x7f]++)\)|\Z)")
_DELIMITER_ROW = lazy_regex(r"\|(?: *:?-+:? *\|)+")

_Lines = Iterator[tuple[int, str]]


class _NotPlain(Exception):
    """The page has something that only the parser can read."""


def read(text: str, *, has_conflict_markers: bool) -> Facts | None:
    """Return the facts that the parser would give for a plain page, or None for any other."""
    links, headings, code, blocks = list[Link](), list[Heading](), list[tuple[int, int]](), list[int]()
    lines, anchors = enumerate(text.split("\n")), list[str]()
    open_list, last_prose = None, -2
    try:
        for number, line in lines:
            if not line:
                continue
            if not (start := _LINE_START.match(line)):
                return None
            hashes, title, fence, comment, table, anchor, bullet, dot = start.groups()
            marker = bullet or dot
            if not marker or marker != open_list:
                if last_prose == number - 1 and not (hashes or fence or comment):
                    return None  # It may continue the line above.
                blocks.append(number)
            open_list = marker
            if hashes:
                headings.append(_build_heading(number, len(hashes), title))
            elif fence:
                code.append((number, _read_fenced_code(lines)))
            elif comment:
                _skip_comment(line, lines)
            elif table:
                _read_table(links, number, line, lines)
            elif anchor:
                last_prose = number
                anchors.append(anchor)
            else:
                last_prose = number
                if "[" in line or "<" in line:
                    _read_links(links, number, line, 0, len(line))
    except _NotPlain:
        return None
    if len({heading.slug for heading in headings}) < len(headings):  # The parser numbers them.
        return None
    return Facts(
        links=tuple(links),
        headings=tuple(headings),
        anchors=tuple(anchors),
        code=tuple(code),
        blocks=tuple(blocks),
        has_conflict_markers=has_conflict_markers,
    )


def _build_heading(number: int, level: int, title: str) -> Heading:
    text = title.replace("`", "")
    slug = slugs.github_slug(text)
    if not text.isascii() and slugs.markless_slug(text) != slug:
        raise _NotPlain
    span = Span(number, level + 1, number, level + 1 + len(title))
    return Heading(level, title, text, slug, span, number + 1, False)


def _read_fenced_code(lines: _Lines) -> int:
    """Consume the lines of a code block after its opening fence, and return the line that follows it."""
    for number, line in lines:
        if line == "```":
            return number + 1
        if "```" in line:
            break
    raise _NotPlain


def _skip_comment(first: str, lines: _Lines) -> None:
    """Consume the lines of a comment after its `first`. Nothing may follow it on its last line."""
    for line in chain([first], (line for _, line in lines)):
        _, end, rest = line.partition("-->")
        if rest:
            break
        if end:
            return
    raise _NotPlain


def _read_table(links: list[Link], first: int, header: str, lines: _Lines) -> None:
    """Consume a table after its `header`, and the blank line below it, and add its links to `links`."""
    bars, (_, delimiter) = header.count("|"), next(lines, (0, ""))
    if "\\" in header or delimiter.count("|") != bars or not _DELIMITER_ROW.fullmatch(delimiter):
        raise _NotPlain
    for number, row in [(first, header), *takewhile(lambda numbered: numbered[1], lines)]:
        if row.count("|") != bars or row[0] != "|" or row[-1] != "|":
            raise _NotPlain
        if "[" in row or "<" in row:
            start = 0
            while (end := row.find("|", start + 1)) > 0:
                _read_links(links, number, row, start + 1, end)
                start = end


def _read_links(links: list[Link], number: int, line: str, start: int, end: int) -> None:
    """Add the links between two columns to `links`. Any other bracket, tag or escape is not plain."""
    while found := _UP_TO_LINK.match(line, start, end):
        if not (url := found[1]):
            return
        if not destinations.is_external(url):
            span = Span(number, found.start(1), number, found.end(1))
            links.append(destinations.build_link(LinkKind.INLINE, span, url, url, enclosed=False))
        start = found.end()
    raise _NotPlain
