"""Turns clean text into facts, from the events of pulldown-cmark. Any text parses."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import indexOf
from typing import Any

import pyromark
from pyromark import Options

from agent_notes.markdown import (
    conflicts,
    definitions,
    destinations,
    front_matter,
    raw_html,
    site_syntax,
    slugs,
    tags,
    wrapping,
)
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading, Link, LinkKind, Wrapped
from agent_notes.markdown.source import Destination, Source
from agent_notes.markdown.text import Span

Event = tuple[Any, Any]
"""A string or a dict of one key, with the `start` and `end` of its bytes."""

PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
)
_CONTAINERS = frozenset({"BlockQuote", "List", "Item", "FootnoteDefinition"})
_LINK_KINDS = {"Link": LinkKind.INLINE, "Image": LinkKind.IMAGE}
_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Strikethrough", *_LINK_KINDS})
_HASHES = re.compile(rb"[ \t]*+#++[ \t]*+")
_DESTINATION = re.compile(rb"\]\([ \t]*+(?:\n[ \t>]*+)?(?:<((?:[^<>\\]|\\.)*+)>|(\S*+))")
_NO_MORE: Event = ({"End": "Document"}, None)


def parse(text: str, data: bytes | None = None) -> Facts:
    """`data` is `text` in UTF-8, for a caller that has it."""
    data = text.encode() if data is None else data
    has_conflict_markers = conflicts.may_be_marked(data)
    body_line = front_matter.end_line(text.split("\n")) if text.startswith("---") else 0
    if body_line:
        text = "\n" * body_line + "".join(text.split("\n", body_line)[body_line:])
    if body_line or b"\0" in data:
        text = text.replace("\0", "\ufffd")
        data = text.encode()
    return _Reader(Source(text, data)).facts(body_line, has_conflict_markers)


def _name(tag: Any) -> str:
    return tag if type(tag) is str else next(iter(tag))


def _without_closing_hashes(title: bytes) -> bytes:
    title = title.rstrip(b" \t")
    bare = title.rstrip(b"#")
    return bare.rstrip(b" \t") if bare[-1:] in b" \t" else title


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.data = source.data
        self.events: Iterator[Event] = PARSER.events_with_range(source.text, merge_text=True)
        self.open: list[str] = []
        self.container: Any = None
        """The range of the container that was opened last."""
        self.links: list[Link] = []
        self.anchors: list[str] = []
        self.slug_texts: list[str] = []
        """What the fragment of each heading is made from, whether it is Markdown or HTML."""
        self.headings: dict[int, tuple[int, str, str, Span, int, bool]] = {}
        """The Markdown headings, by their place among those."""
        self.wrapped: list[Wrapped] = []
        self.code: list[tuple[int, int]] = []
        self.top_blocks: list[Any] = []
        self.leaves: list[tuple[int, int]] = []
        self.bare_end = (0, _NO_MORE)

    def facts(self, body_line: int, has_conflict_markers: bool) -> Facts:
        if (too_deep_at := self.read_blocks()) is not None:
            return Facts(too_deep_at=too_deep_at)
        blocks = [self.source.line_of(extent["start"]) for extent in self.top_blocks]
        if b"]:" in self.data:
            blocks = sorted({*blocks, *self.read_definitions()})
            self.links.sort(key=lambda link: link.span)
        texts = self.slug_texts
        names = slugs.numbered(map(slugs.github_slug, texts))
        markless = list(map(slugs.markless_slug, texts)) if not "".join(texts).isascii() else names
        other_names = () if markless == names else slugs.numbered(markless)
        html_slugs = tuple(name for place, name in enumerate(names) if place not in self.headings)
        return Facts(
            links=tuple(self.links),
            headings=tuple(
                Heading(
                    level,
                    title,
                    text,
                    names[place],
                    span,
                    end_line,
                    nested,
                    None if texts[place] == text else texts[place],
                )
                for place, (level, title, text, span, end_line, nested) in self.headings.items()
            ),
            anchors=(*self.anchors, *html_slugs, *sorted(set(other_names).difference(names))),
            html_slugs=html_slugs,
            wrapped=self.outside_site_regions() if self.wrapped else (),
            code=tuple(self.code),
            blocks=tuple(blocks),
            body_line=body_line,
            has_conflict_markers=has_conflict_markers,
        )

    def read_blocks(self) -> int | None:
        """Stops at a line that is nested too deep, and returns that."""
        opens_quote = False
        following: Event | None
        for following in self.events:
            while following:
                (event, extent), current, following, name = following, following, None, ""
                if "End" in event:
                    self.open.pop()
                    opens_quote = False
                    continue
                if "Start" in event:
                    name = tag if type(tag := event["Start"]) is str else next(iter(tag))
                if not self.open:
                    self.top_blocks.append(extent)
                if name not in _CONTAINERS:
                    following = self.read_leaf(name, current, opens_quote)
                elif len(self.open) == MAX_NESTING:
                    return self.source.line_of(extent["start"])
                else:
                    self.open.append(name)
                    self.container = extent
                    if name == "FootnoteDefinition":  # Its label is no link's.
                        self.leaves.append((extent["start"], self.data.index(b"]:", extent["start"]) + 2))
                opens_quote = name == "BlockQuote"
        return None

    def read_leaf(self, name: str, first: Event, opens_quote: bool) -> Event | None:
        """Returns the event after it, if that had to be read to find its end."""
        event, extent = first
        start, end, following = extent["start"], extent["end"], None
        if name == "Paragraph":
            if self.is_plain_line(start, end):
                self.skip(name, extent)
            else:
                self.paragraph(start, end, *self.read_inlines(self.inside(name, extent)), opens_quote)
        elif name == "Heading":
            self.heading(event["Start"][name]["level"], extent)
        elif name == "CodeBlock":
            self.skip(name, extent)
            self.code.append((self.source.line_of(start), self.source.line_after(end)))
        elif name == "HtmlBlock":
            self.skip(name, extent)
            self.keep(self.read_html(start, end))
            markup = self.source.without_margins(start, end, self.quotes)
            self.slug_texts += (text for _, text in tags.headings(markup.decode()))
        elif name == "Table":
            self.table(extent)
        elif event != "Rule":
            start -= self.data.endswith(b"\\", 0, start)
            end, following = self.item_text(start, first, opens_quote)
        self.leaves.append((start, end))
        return following

    def item_text(self, start: int, first: Event, opens_quote: bool) -> tuple[int, Event]:
        """The text of an item in a tight list has no paragraph around it. Gives its end, and what follows."""
        item = self.container
        if start < item["end"] and self.is_plain_line(start, item["end"]):
            self.skip("Item", item)
            return item["end"], ({"End": "Item"}, item)
        found, verbatim = self.read_inlines(self.bare_text(first))
        self.paragraph(start, self.bare_end[0], found, verbatim, opens_quote)
        return self.bare_end

    def inside(self, tag: Any, extent: Any) -> Iterator[Event]:
        """The events up to a block's end."""
        return iter(self.events.__next__, ({"End": tag}, extent))

    def bare_text(self, first: Event) -> Iterator[Event]:
        """The events up to the next block's start or end, which is left in `bare_end`."""
        last = first
        yield first
        for current in self.events:
            event = current[0]
            if "Text" not in event and "Code" not in event:
                tag = (
                    "Rule"
                    if event == "Rule"
                    else type(event) is dict and (event.get("Start") or event.get("End"))
                )
                if tag and _name(tag) not in _INLINE_TAGS:
                    self.bare_end = (last[1]["end"], current)
                    return
            last = current
            yield current

    def skip(self, name: str, extent: Any) -> None:
        """Passes over all up to a block's end, without a loop in Python."""
        indexOf(self.events, ({"End": name}, extent))

    def is_plain_line(self, start: int, end: int) -> bool:
        """Whether it is one line with no link, and so holds no fact."""
        written = self.data[start:end].rstrip(b"\n")
        return not (b"\n" in written or b"](" in written or b"<" in written)

    def may_hold_links(self, start: int, end: int) -> bool:
        return self.data.find(b"](", start, end) >= 0 or self.data.find(b"<", start, end) >= 0

    def read_inlines(self, run: Iterable[Event]) -> tuple[list[Destination], list[Any]]:
        """The destinations in a run of inline content, and the ranges of its code spans and HTML."""
        found: list[Destination] = []
        open_links: list[dict[str, str]] = []
        verbatim, images, previous = [], 0, None
        for event, extent in run:
            if "Text" in event:
                pass
            elif "Code" in event:
                verbatim.append(extent)
            elif "Start" in event:
                if type(tag := event["Start"]) is dict:
                    open_links += tag.values()
                    images += "Image" in tag
                    extent = {"end": extent["start"]}  # Its label may be empty.
            elif "End" in event:
                if (kind := _LINK_KINDS.get(event["End"])) is not None:
                    images -= kind is LinkKind.IMAGE
                    link = open_links.pop()
                    # What an image's description holds is only text. A reference is found at its definition.
                    if link["link_type"] == "Inline" and not images:
                        found += self.destination(kind, link["dest_url"], previous, extent)
            elif "InlineHtml" in event:
                verbatim.append(extent)
                found += () if images else self.read_html(extent["start"], extent["end"])
            previous = extent
        return found, verbatim

    def visible_text(self, run: Iterable[Event]) -> tuple[str, str]:
        """Return a heading's text with its words in angle brackets, and as GitHub has it, without them."""
        parts, images = list[str](), 0
        bracketed: dict[int, str] = {}
        for event, extent in run:
            if type(event) is not dict:
                continue
            images += ("Image" in event.get("Start", ())) - (event.get("End") == "Image")
            if "FootnoteReference" in event:
                parts.append(self.source.slice(extent["start"], extent["end"]))
            elif not images:
                if "InlineHtml" in event:
                    bracketed[len(parts)] = event["InlineHtml"]
                parts.append(event.get("Text") or event.get("Code", ""))
        bare = "".join(parts)
        for place in tags.words_among(bracketed):
            parts[place] = bracketed[place]
        return "".join(parts).rstrip("\t"), bare.rstrip("\t")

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

    def paragraph(
        self, start: int, end: int, found: list[Destination], verbatim: list[Any], opens_quote: bool
    ) -> None:
        source = self.source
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
            for extent in verbatim
            for line in range(source.line_of(extent["start"]), source.line_of(extent["end"] - 1))
        }
        columns = [source.position(offset)[1] for offset in starts]
        line_below = b"".join(source.lines[below : below + 1]).decode()
        self.wrapped += wrapping.wrapped(
            wrapping.Paragraph(lines, first, columns, literal, opens_quote, line_below)
        )

    def heading(self, level: str, extent: Any) -> None:
        source, run = self.source, list(self.inside({"Heading": level}, extent))
        below = source.line_after(extent["end"])
        if len(run) == 1 and "Text" in run[0][0]:
            text, depth = run[0][0]["Text"], int(level[1])
            written = self.data[source.starts[below - 1] : run[0][1]["end"]]
            if written == f"{'#' * depth} {text}".encode() and text[-1] != "\t":
                # The usual heading: hashes at the start of a line, then plain words.
                span = Span(below - 1, depth + 1, below - 1, depth + 1 + len(text))
                self.headings[len(self.slug_texts)] = (depth, text, text, span, below, bool(self.open))
                self.slug_texts.append(text)
                return
        start, end = self.title_extent(extent["start"], below)
        lines = source.without_margins(start, end, self.quotes).decode().split("\n")
        title, span = "\n".join(line.lstrip(" \t") for line in lines), source.span(start, end)
        text, slug_text = self.visible_text(run)
        self.headings[len(self.slug_texts)] = (int(level[1]), title, text, span, below, bool(self.open))
        self.slug_texts.append(slug_text)
        self.keep(self.read_inlines(run)[0])

    def title_extent(self, start: int, below: int) -> tuple[int, int]:
        source = self.source
        if source.line_of(start) < below - 1:  # It is underlined.
            return start, source.starts[below - 2] + len(source.lines[below - 2].rstrip(b" \t"))
        hashes = _HASHES.match(self.data, start)
        assert hashes
        title = _without_closing_hashes(self.data[hashes.end() : source.starts[below] - 1])
        return hashes.end(), hashes.end() + len(title)

    def table(self, extent: Any) -> None:
        if not self.may_hold_links(extent["start"], extent["end"]):
            self.skip("Table", extent)
            return
        for event, cell in self.events:
            if event == {"End": "Table"}:
                return
            if event == {"Start": "TableCell"}:
                if self.may_hold_links(cell["start"], cell["end"]):
                    self.keep(self.read_inlines(self.inside("TableCell", cell))[0])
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
