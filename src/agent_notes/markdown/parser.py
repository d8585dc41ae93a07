"""Turns clean text into facts, from the events of pulldown-cmark. Any text parses."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import indexOf
from typing import Any

import pyromark
from pyromark import Options

from agent_notes.markdown import (
    definitions,
    destinations,
    front_matter,
    raw_html,
    site_syntax,
    slugs,
    wrapping,
)
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading, Link, LinkKind, Wrapped
from agent_notes.markdown.source import Destination, Source
from agent_notes.markdown.text import Span

Event = tuple[Any, Any]
"""A string or a dict of one key, with the `start` and `end` of its bytes."""

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
)
_CONTAINERS = frozenset({"BlockQuote", "List", "Item", "FootnoteDefinition"})
_STYLES = frozenset({"Emphasis", "Strong", "Strikethrough"})
_INLINE_TAGS = _STYLES | {"Link", "Image"}
_MAY_HOLD_LINKS = re.compile(rb"\]\(|<")
_MAY_HOLD_FACTS = re.compile(rb"\]\(|<|\n.")
_HASHED_TITLE = re.compile(rb"[ \t]*#+[ \t]*(?:#+|(.*?)(?:[ \t]+#+)?)[ \t]*")
_DESTINATION = re.compile(rb"\]\([ \t]*+(?:\n[ \t>]*+)?(?:<((?:[^<>\\]|\\.)*+)>|(\S*+))")
_NO_MORE: Event = ({"End": "Document"}, None)


def parse(text: str) -> Facts:
    text = text.replace("\0", "\ufffd")
    body_line = front_matter.end_line(text.split("\n")) if text.startswith("---") else 0
    if body_line:
        text = "\n" * body_line + "".join(text.split("\n", body_line)[body_line:])
    return _Reader(Source(text)).facts(body_line)


def _name(tag: Any) -> str:
    return tag if type(tag) is str else next(iter(tag))


class _Inlines:
    """What one run of inline content holds."""

    def __init__(self) -> None:
        self.destinations: list[Destination] = []
        self.verbatim: list[Any] = []
        """The ranges of its code spans and HTML."""
        self.visible: list[str] = []
        self.end = 0
        self.following = _NO_MORE
        """The event that ended the run."""


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.data = source.data
        self.events: Iterator[Event] = _PARSER.events_with_range(source.text)
        self.open: list[str] = []
        self.links: list[Link] = []
        self.anchors: list[str] = []
        self.headings: list[tuple[int, str, str, Span, int, bool]] = []
        self.wrapped: list[Wrapped] = []
        self.code: list[tuple[int, int]] = []
        self.top_blocks: list[Any] = []
        self.leaves: list[tuple[int, int]] = []

    def facts(self, body_line: int) -> Facts:
        if (too_deep_at := self.read_blocks()) is not None:
            return Facts(too_deep_at=too_deep_at)
        blocks = [self.source.line_of(extent["start"]) for extent in self.top_blocks]
        if b"]:" in self.data:
            blocks = sorted({*blocks, *self.read_definitions()})
            self.links.sort(key=lambda link: link.span)
        texts = [text for _, _, text, *_ in self.headings]
        names = slugs.numbered(map(slugs.github_slug, texts))
        other_names = () if "".join(texts).isascii() else slugs.numbered(map(slugs.markless_slug, texts))
        return Facts(
            links=tuple(self.links),
            headings=tuple(
                Heading(level, title, text, slug, span, end_line, nested)
                for (level, title, text, span, end_line, nested), slug in zip(
                    self.headings, names, strict=True
                )
            ),
            anchors=(*self.anchors, *sorted(set(other_names).difference(names))),
            wrapped=self.outside_site_regions() if self.wrapped else (),
            code=tuple(self.code),
            blocks=tuple(blocks),
            body_line=body_line,
        )

    def read_blocks(self) -> int | None:
        """Stops at a line that is nested too deep, and returns that."""
        current, opens_quote = next(self.events, _NO_MORE), False
        while current is not _NO_MORE:
            (event, extent), following, name = current, None, ""
            if "End" in event:
                self.open.pop()
            else:
                name = "Rule" if event == "Rule" else _name(event["Start"]) if "Start" in event else ""
                if not self.open:
                    self.top_blocks.append(extent)
                if name not in _CONTAINERS:
                    following = self.read_leaf(name, current, opens_quote)
                elif len(self.open) == MAX_NESTING:
                    return self.source.line_of(extent["start"])
                else:
                    self.open.append(name)
                if name == "FootnoteDefinition":  # Its label is no link's.
                    self.leaves.append((extent["start"], self.data.index(b"]:", extent["start"]) + 2))
            current, opens_quote = following or next(self.events, _NO_MORE), name == "BlockQuote"
        return None

    def read_leaf(self, name: str, first: Event, opens_quote: bool) -> Event | None:
        """Returns the event after it, if that had to be read to find its end."""
        event, extent = first
        start, end, following = extent["start"], extent["end"], None
        if name == "Paragraph":
            if _MAY_HOLD_FACTS.search(self.data, start, end):
                self.paragraph(start, end, self.read_inlines(next(self.events)), opens_quote)
            else:
                self.skip(name, extent)
        elif name == "Heading":
            self.heading(int(event["Start"][name]["level"][1]), start, end)
        elif name == "CodeBlock":
            self.skip(name, extent)
            self.code.append((self.source.line_of(start), self.source.line_after(end)))
        elif name == "HtmlBlock":
            self.skip(name, extent)
            self.keep(self.read_html(start, end))
        elif name == "Table":
            self.table(extent)
        elif name != "Rule":  # The text of an item in a tight list has no paragraph around it.
            start -= self.data.endswith(b"\\", 0, start)
            inlines = self.read_inlines(first)
            end, following = inlines.end, inlines.following
            self.paragraph(start, end, inlines, opens_quote)
        self.leaves.append((start, end))
        return following

    def skip(self, name: str, extent: Any) -> None:
        """Passes over all up to a block's end, in half the time of a loop."""
        indexOf(self.events, ({"End": name}, extent))

    def read_inlines(self, first: Event) -> _Inlines:
        inlines, images = _Inlines(), 0
        open_links: list[dict[str, str]] = []
        current, previous = first, first[1]
        while True:
            event, extent = current
            if "Text" in event:
                if not images:
                    inlines.visible.append(event["Text"])
            elif "Code" in event:
                inlines.verbatim.append(extent)
                if not images:
                    inlines.visible.append(event["Code"])
            elif event == "Rule":
                break
            elif "Start" in event:
                if (name := _name(event["Start"])) not in _INLINE_TAGS:
                    break
                if name not in _STYLES:
                    open_links.append(event["Start"][name])
                    images += name == "Image"
                    extent = {"end": extent["start"]}  # Its label may be empty.
            elif "End" in event:
                if (name := _name(event["End"])) not in _INLINE_TAGS:
                    break
                if name not in _STYLES:
                    images -= name == "Image"
                    link, kind = open_links.pop(), LinkKind.IMAGE if name == "Image" else LinkKind.INLINE
                    # What an image's description holds is only text. A reference is found at its definition.
                    if link["link_type"] == "Inline" and not images:
                        inlines.destinations += self.destination(kind, link["dest_url"], previous, extent)
            elif "InlineHtml" in event:
                inlines.verbatim.append(extent)
                inlines.destinations += () if images else self.read_html(extent["start"], extent["end"])
            elif "FootnoteReference" in event:
                inlines.visible.append(self.source.slice(extent["start"], extent["end"]))
            previous, current = extent, next(self.events)
        inlines.end, inlines.following = previous["end"], current
        return inlines

    def destination(self, kind: LinkKind, url: str, label: Any, link: Any) -> list[Destination]:
        """The parser gives the range of a whole link, so its destination is looked for after its label."""
        found = _DESTINATION.search(self.data, label["end"], link["end"] - 1)
        if not found or found[2] == b"":
            return []
        enclosed = found[2] is None
        return [Destination(kind, *found.span(1 if enclosed else 2), url, enclosed)]

    def read_html(self, start: int, end: int) -> list[Destination]:
        found = list(raw_html.scan(self.source.without_margins(start, end, self.quotes), start))
        self.anchors += (anchor for anchor in found if isinstance(anchor, str))
        return [destination for destination in found if not isinstance(destination, str)]

    @property
    def quotes(self) -> int:
        return self.open.count("BlockQuote")

    def keep(self, found: list[Destination]) -> None:
        for kind, start, end, url, enclosed in found:
            if not destinations.is_external(url):
                (line, column), written = self.source.position(start), self.source.slice(start, end)
                span = Span(line, column, line, column + len(written))
                self.links.append(destinations.read(kind, span, written, url, enclosed=enclosed))

    def paragraph(self, start: int, end: int, inlines: _Inlines, opens_quote: bool) -> None:
        source, found = self.source, inlines.destinations
        if self.data.find(b"\n", start, end - 1) < 0 and not (found and self.data.startswith(b"$$", start)):
            self.keep(found)
            return
        first, below, quotes = source.line_of(start), source.line_after(end), self.quotes
        starts = [start, *(source.content_start(line, quotes) for line in range(first + 1, below))]
        lines = [source.slice(offset, source.starts[first + n + 1] - 1) for n, offset in enumerate(starts)]
        math = wrapping.math_lines(lines)
        self.keep(
            [destination for destination in found if source.line_of(destination.start) - first not in math]
        )
        literal = {
            line - first
            for extent in inlines.verbatim
            for line in range(source.line_of(extent["start"]), source.line_of(extent["end"] - 1))
        }
        columns = [source.position(offset)[1] for offset in starts]
        line_below = b"".join(source.lines[below : below + 1]).decode()
        self.wrapped += wrapping.wrapped(
            wrapping.Paragraph(lines, first, columns, literal, opens_quote, line_below)
        )

    def heading(self, level: int, start: int, end: int) -> None:
        source, inlines = self.source, self.read_inlines(next(self.events))
        first, below = source.line_of(start), source.line_after(end)
        if below == first + 1:
            found = _HASHED_TITLE.fullmatch(self.data, start, source.starts[below] - 1)
            assert found
            start, end = found.span(1) if found[1] else (found.end(), found.end())
            title = source.slice(start, end)
        else:
            end = source.starts[below - 2] + len(source.lines[below - 2].rstrip(b" \t"))
            lines = source.without_margins(start, end, self.quotes).decode().split("\n")
            title = "\n".join(line.lstrip(" \t") for line in lines)
        text, span = "".join(inlines.visible).rstrip("\t"), source.span(start, end)
        self.headings.append((level, title, text, span, below, bool(self.open)))
        self.keep(inlines.destinations)

    def table(self, extent: Any) -> None:
        if not _MAY_HOLD_LINKS.search(self.data, extent["start"], extent["end"]):
            self.skip("Table", extent)
            return
        for event, cell in self.events:
            if event == {"End": "Table"}:
                return
            if event == {"Start": "TableCell"}:
                if _MAY_HOLD_LINKS.search(self.data, cell["start"], cell["end"]):
                    self.keep(self.read_inlines(next(self.events)).destinations)
                else:
                    self.skip("TableCell", cell)

    def read_definitions(self) -> Iterator[int]:
        """Yields the line of each that stands in no container."""
        tops = [extent["start"] for extent in self.top_blocks]
        gap_start = 0
        for start, end in [*self.leaves, (len(self.data), 0)]:
            for offset, destination in definitions.between(self.data, gap_start, start):
                self.keep([destination])
                above = bisect_right(tops, offset)
                if not above or offset >= self.top_blocks[above - 1]["end"] or not self.is_indented(offset):
                    yield self.source.line_of(offset)
            gap_start = end

    def is_indented(self, offset: int) -> bool:
        """A list's range may run on over the definitions that follow it."""
        return offset > self.source.starts[self.source.line_of(offset)] + 1

    def outside_site_regions(self) -> tuple[Wrapped, ...]:
        lines, reached = set[int](), 0
        for start, end in sorted(site_syntax.regions(self.source.text)):
            lines.update(range(max(start, reached), end))
            reached = max(reached, end)
        return tuple(run for run in self.wrapped if run.span.line not in lines)
