"""This module turns clean text into facts, from the events of pulldown-cmark. Any text parses."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import indexOf
from typing import Any

import pyromark
from pyromark import Options

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import (
    conflicts,
    definitions,
    destinations,
    front_matter,
    plain,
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
"""A parser event (a string, or a dict of one key), and a dict of the `start` and `end` of its bytes."""

PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
)
CONTAINERS = frozenset({"BlockQuote", "List", "Item", "FootnoteDefinition"})
_LINK_KINDS = {"Link": LinkKind.INLINE, "Image": LinkKind.IMAGE}
_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Strikethrough", *_LINK_KINDS})
_HASHES = lazy_regex(rb"[ \t]*+#++[ \t]*+")
_DESTINATION = lazy_regex(rb"\]\([ \t]*+(?:\n[ \t>]*+)?(?:<((?:[^<>\\]|\\.)*+)>|(\S*+))")
_NO_MORE: Event = ({"End": "Document"}, None)


def parse(text: str, data: bytes | None = None) -> Facts:
    """Return the facts of a Markdown text. A caller that has the text in UTF-8 may pass that as `data`."""
    data = text.encode() if data is None else data
    has_conflict_markers = conflicts.may_have_markers(data)
    body_line = front_matter.end_line(text.split("\n")) if text.startswith("---") else 0
    if body_line:
        text = "\n" * body_line + "".join(text.split("\n", body_line)[body_line:])
    if body_line or b"\0" in data:
        text = text.replace("\0", "\ufffd")
        data = text.encode()
    elif facts := plain.read(text, has_conflict_markers=has_conflict_markers):
        return facts
    return _Reader(Source(text, data)).read_facts(body_line, has_conflict_markers)


def _tag_name(tag: Any) -> str:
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
        """The text from which each heading's fragment is made, for Markdown and HTML headings alike."""
        self.headings: dict[int, tuple[int, str, str, Span, int, bool]] = {}
        """The Markdown headings, by their index in `slug_texts`."""
        self.wrapped: list[Wrapped] = []
        self.code: list[tuple[int, int]] = []
        self.top_blocks: list[Any] = []
        self.leaves: list[tuple[int, int]] = []
        self.bare_end = (0, _NO_MORE)

    def read_facts(self, body_line: int, has_conflict_markers: bool) -> Facts:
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
        headings = []
        for place, (level, title, text, span, end_line, nested) in self.headings.items():
            bare_text = None if texts[place] == text else texts[place]
            headings.append(Heading(level, title, text, names[place], span, end_line, nested, bare_text))
        return Facts(
            links=tuple(self.links),
            headings=tuple(headings),
            anchors=(*self.anchors, *html_slugs, *sorted(set(other_names).difference(names))),
            html_slugs=html_slugs,
            wrapped=self.wrapped_outside_site_regions() if self.wrapped else (),
            code=tuple(self.code),
            blocks=tuple(blocks),
            body_line=body_line,
            has_conflict_markers=has_conflict_markers,
        )

    def read_blocks(self) -> int | None:
        """Read every block and return None, or stop at a line that is nested too deep and return that."""
        opens_quote = False
        following: Event | None
        for following in self.events:
            while following:
                current, following, name = following, None, ""
                event, extent = current
                if "End" in event:
                    self.open.pop()
                    opens_quote = False
                    continue
                if "Start" in event:
                    name = tag if type(tag := event["Start"]) is str else next(iter(tag))
                if not self.open:
                    self.top_blocks.append(extent)
                if name not in CONTAINERS:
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
        """Read a block that holds no blocks. Return the next event if it had to be read too, else None."""
        event, extent = first
        start, end, following = extent["start"], extent["end"], None
        if name == "Paragraph":
            if self.is_plain_line(start, end):
                self.skip_block(name, extent)
            else:
                found, verbatim = self.read_inlines(self.events_inside(name, extent))
                self.read_paragraph(start, end, found, verbatim, opens_quote)
        elif name == "Heading":
            self.read_heading(event["Start"][name]["level"], extent)
        elif name == "CodeBlock":
            self.skip_block(name, extent)
            self.code.append((self.source.line_of(start), self.source.line_after(end)))
        elif name == "HtmlBlock":
            self.skip_block(name, extent)
            self.add_links(self.read_html(start, end))
            markup = self.source.without_margins(start, end, self.quote_depth)
            self.slug_texts += (text for _, text in tags.headings(markup.decode()))
        elif name == "Table":
            self.read_table(extent)
        elif event != "Rule":
            if self.data.endswith(b"\\", 0, start):
                start -= 1
            end, following = self.read_item_text(start, first, opens_quote)
        self.leaves.append((start, end))
        return following

    def read_item_text(self, start: int, first: Event, opens_quote: bool) -> tuple[int, Event]:
        """Read a tight list item's text, which has no paragraph. Return its end and the next event."""
        item = self.container
        if start < item["end"] and self.is_plain_line(start, item["end"]):
            self.skip_block("Item", item)
            return item["end"], ({"End": "Item"}, item)
        found, verbatim = self.read_inlines(self.bare_text_events(first))
        self.read_paragraph(start, self.bare_end[0], found, verbatim, opens_quote)
        return self.bare_end

    def events_inside(self, tag: Any, extent: Any) -> Iterator[Event]:
        """Return an iterator that consumes the events up to the end of the given block."""
        return iter(self.events.__next__, ({"End": tag}, extent))

    def bare_text_events(self, first: Event) -> Iterator[Event]:
        """Yield the events up to the next start or end of a block, and leave that event in `bare_end`."""
        last = first
        yield first
        for current in self.events:
            event = current[0]
            if "Text" not in event and "Code" not in event:
                tag = (event.get("Start") or event.get("End")) if type(event) is dict else None
                if event == "Rule" or (tag and _tag_name(tag) not in _INLINE_TAGS):
                    self.bare_end = (last[1]["end"], current)
                    return
            last = current
            yield current

    def skip_block(self, name: str, extent: Any) -> None:
        """Consume the events up to the end of the given block, without a loop in Python."""
        indexOf(self.events, ({"End": name}, extent))

    def is_plain_line(self, start: int, end: int) -> bool:
        """Return whether the byte range is one line with no link or HTML, and so holds no fact."""
        written = self.data[start:end].rstrip(b"\n")
        return not (b"\n" in written or b"](" in written or b"<" in written)

    def may_hold_links(self, start: int, end: int) -> bool:
        return self.data.find(b"](", start, end) >= 0 or self.data.find(b"<", start, end) >= 0

    def read_inlines(self, run: Iterable[Event]) -> tuple[list[Destination], list[Any]]:
        """Return the destinations in a run of inline events, and the ranges of its code spans and HTML."""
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
                        found += self.find_destination(kind, link["dest_url"], previous, extent)
            elif "InlineHtml" in event:
                verbatim.append(extent)
                if not images:
                    found += self.read_html(extent["start"], extent["end"])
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

    def find_destination(self, kind: LinkKind, url: str, label: Any, link: Any) -> list[Destination]:
        """Return a list of the link's one destination, or an empty list if it has none."""
        # The parser gives the range of a whole link, so its destination is looked for after its label.
        found = _DESTINATION.search(self.data, label["end"], link["end"] - 1)
        if not found or found[2] == b"":
            return []
        enclosed = found[2] is None
        return [Destination(kind, *found.span(1 if enclosed else 2), url, enclosed)]

    def read_html(self, start: int, end: int) -> list[Destination]:
        """Record the anchors in a byte range of HTML, and return its link destinations."""
        found = list(raw_html.scan(self.source.without_margins(start, end, self.quote_depth), start))
        self.anchors += (anchor for anchor in found if isinstance(anchor, str))
        return [destination for destination in found if not isinstance(destination, str)]

    @property
    def quote_depth(self) -> int:
        return self.open.count("BlockQuote")

    def add_links(self, found: list[Destination]) -> None:
        """Record a `Link` for each destination that is not external."""
        for kind, start, end, url, enclosed in found:
            if not destinations.is_external(url):
                (line, column), written = self.source.position(start), self.source.slice(start, end)
                span = Span(line, column, line, column + len(written))
                self.links.append(destinations.build_link(kind, span, written, url, enclosed=enclosed))

    def read_paragraph(
        self, start: int, end: int, found: list[Destination], verbatim: list[Any], opens_quote: bool
    ) -> None:
        """Record a paragraph's links and wrapped runs. `found` and `verbatim` come from `read_inlines`."""
        source = self.source
        if self.data.find(b"\n", start, end - 1) < 0 and not (found and self.data.startswith(b"$$", start)):
            self.add_links(found)
            return
        first, below, quote_depth = source.line_of(start), source.line_after(end), self.quote_depth
        starts = [start, *(source.content_start(line, quote_depth) for line in range(first + 1, below))]
        lines = [source.slice(offset, source.starts[first + n + 1] - 1) for n, offset in enumerate(starts)]
        math = wrapping.math_lines(lines)
        self.add_links([link for link in found if source.line_of(link.start) - first not in math])
        literal = {
            line - first
            for extent in verbatim
            for line in range(source.line_of(extent["start"]), source.line_of(extent["end"] - 1))
        }
        columns = [source.position(offset)[1] for offset in starts]
        line_below = b"".join(source.lines[below : below + 1]).decode()
        paragraph = wrapping.Paragraph(lines, first, columns, literal, opens_quote, line_below)
        self.wrapped += wrapping.find_wrapped_runs(paragraph)

    def read_heading(self, level: str, extent: Any) -> None:
        source, run = self.source, list(self.events_inside({"Heading": level}, extent))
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
        start, end = self.title_offsets(extent["start"], below)
        lines = source.without_margins(start, end, self.quote_depth).decode().split("\n")
        title, span = "\n".join(line.lstrip(" \t") for line in lines), source.span(start, end)
        text, slug_text = self.visible_text(run)
        self.headings[len(self.slug_texts)] = (int(level[1]), title, text, span, below, bool(self.open))
        self.slug_texts.append(slug_text)
        self.add_links(self.read_inlines(run)[0])

    def title_offsets(self, start: int, below: int) -> tuple[int, int]:
        """Return the byte range of the title of the heading that runs from `start` to the line `below`."""
        source = self.source
        if source.line_of(start) < below - 1:  # It is underlined.
            return start, source.starts[below - 2] + len(source.lines[below - 2].rstrip(b" \t"))
        hashes = _HASHES.match(self.data, start)
        assert hashes
        title = _without_closing_hashes(self.data[hashes.end() : source.starts[below] - 1])
        return hashes.end(), hashes.end() + len(title)

    def read_table(self, extent: Any) -> None:
        if not self.may_hold_links(extent["start"], extent["end"]):
            self.skip_block("Table", extent)
            return
        for event, cell in self.events:
            if event == {"End": "Table"}:
                return
            if event == {"Start": "TableCell"}:
                if self.may_hold_links(cell["start"], cell["end"]):
                    self.add_links(self.read_inlines(self.events_inside("TableCell", cell))[0])
                else:
                    self.skip_block("TableCell", cell)

    def read_definitions(self) -> Iterator[int]:
        """Record the link definitions, and yield the line of each that stands in no container."""
        tops = [extent["start"] for extent in self.top_blocks]
        gap_start = 0
        for start, end in [*self.leaves, (len(self.data), 0)]:
            for offset, destination in definitions.find_definitions(self.data, gap_start, start):
                self.add_links([destination])
                above = bisect_right(tops, offset)
                # A list's range may run on over the definitions that follow it, so the indent counts too.
                if not above or offset >= self.top_blocks[above - 1]["end"] or not self.is_indented(offset):
                    yield self.source.line_of(offset)
            gap_start = end

    def is_indented(self, offset: int) -> bool:
        """Return whether `offset` is two or more bytes into its line."""
        return offset > self.source.starts[self.source.line_of(offset)] + 1

    def wrapped_outside_site_regions(self) -> tuple[Wrapped, ...]:
        """Return the wrapped paragraphs, less those in a site generator's own regions."""
        lines, reached = set[int](), 0
        for start, end in sorted(site_syntax.regions(self.source.text)):
            lines.update(range(max(start, reached), end))
            reached = max(reached, end)
        return tuple(run for run in self.wrapped if run.span.line not in lines)
