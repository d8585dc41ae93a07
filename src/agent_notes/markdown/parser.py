"""Turns clean text into facts. Any text parses."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from markdown_it.rules_block import StateBlock, heading, lheading, paragraph
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from agent_notes.markdown import destinations, inline, slugs, wrapping
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading, Link, LinkKind, Wrapped
from agent_notes.markdown.text import Edit, Span


def _prose_or_heading(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Most lines show their kind in their first character, and need not be offered to every rule."""
    start, end = state.bMarks[line] + state.tShift[line], state.eMarks[line]
    if state.is_code_block(line) or state.src.find("|", start, end) >= 0:
        return False
    if _PROSE_START.match(state.src, start):
        is_heading = not state.isEmpty(line + 1) and lheading(state, line, end_line, silent)
        return is_heading or paragraph(state, line, end_line, silent)
    return state.src.startswith("#", start) and heading(state, line, end_line, silent)


def _before_quote(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    state.env["lapses"] = 0
    return False


def _ends_quote(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Ends a quote whose `>` has lapsed too often.

    The quote rule looks ahead over all lines that lack the marker. If the quote then proves shorter, the
    next one looks over the same lines, so without a bound the cost is quadratic.
    """
    if state.parentType != "blockquote":  # A table asks the same rules whether it has ended.
        return False
    state.env["lapses"] += state.sCount[line - 1] >= 0
    return bool(state.env["lapses"] > _MOST_LAPSES)


_BLOCKS = (
    inline.Parser("commonmark", {"inline_definitions": True, "maxNesting": MAX_NESTING + 1})
    .enable("table")
    .use(footnote_plugin, inline=False, move_to_end=False)
)
_BLOCKS.block.ruler.before("table", "prose_or_heading", _prose_or_heading)
_BLOCKS.block.ruler.before("blockquote", "before_quote", _before_quote)
_BLOCKS.block.ruler.push("ends_quote", _ends_quote, {"alt": ["blockquote"]})
_MOST_LAPSES = 16
_PROSE_START = re.compile(r"[^\W\d_]|\*\*?\w|`[^`]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TABLE_RULE = re.compile(r"[ \t>|:]*+-[ \t|:-]*+")
_MAY_HOLD_LINKS = re.compile(r"\]\(|<")
_MEMO_LENGTH = 8000

# A keystroke changes one block, so a reparse finds nearly all of its inline work already done.
_scan_memoised = lru_cache(maxsize=2048)(inline.scan)


def parse(text: str) -> Facts:
    text = text.replace("\0", "\ufffd")
    front_matter = _FRONT_MATTER.match(text)
    body_line = 0
    if front_matter:
        body_line = front_matter[0].removesuffix("\n").count("\n") + 1
        text = "\n" * body_line + text[front_matter.end() :]
    env: dict[str, Any] = {}
    tokens = _block_tokens(text, env)
    reader = _Reader(text.split("\n"), _interned(frozenset(env.get("references", ()))))
    for index, token in enumerate(tokens):
        if token.map:
            if token.level + token.nesting > MAX_NESTING:
                return Facts(too_deep_at=token.map[0])
            reader.read(token, tokens, index)
    return reader.facts(body_line)


@lru_cache(maxsize=64)
def _interned(labels: frozenset[str]) -> frozenset[str]:
    """The labels are part of each memo's key, and only the very same set compares in one step."""
    return labels


def _block_tokens(text: str, env: dict[str, Any]) -> list[Token]:
    return _BLOCKS.block.parse(text, _BLOCKS, env, []) or []


class _Content:
    """A block's text as the parser gives it, laid back over the source.

    The parser strips only what is around a block's lines (markers and indents before, blanks
    after), so each of its lines ends where the source line does.
    """

    def __init__(self, text: str, first_line: int, source: list[str]) -> None:
        self.lines = text.split("\n")
        opening = self.lines[0].strip()
        # A first line that holds only a form feed or the like was trimmed away.
        while opening not in source[first_line] and first_line + len(self.lines) < len(source):
            first_line += 1
        self.first_line = first_line
        self.has_math = "$$" in text
        self._source = source
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self.shifts = [
            len(source[first_line + number].rstrip()) - len(line.rstrip())
            for number, line in enumerate(self.lines)
        ]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def span(self, start: int, end: int) -> Span:
        number = self.line_of(start)
        shift = self.shifts[number] - self._starts[number]
        return Span.on(self.first_line + number, start + shift, end + shift)

    def source_line(self, number: int) -> str:
        """It may lie past the block, or past the end."""
        return "".join(self._source[self.first_line + number : self.first_line + number + 1])

    def visible(self, number: int) -> Span:
        """One line without the blanks at its ends."""
        source = self._source[self.first_line + number].rstrip(" \t")
        start = max(0, len(source) - len(self.lines[number].strip(" \t")))
        return Span.on(self.first_line + number, start, len(source))


class _Reader:
    def __init__(self, source: list[str], labels: frozenset[str]) -> None:
        self.source = source
        self.labels = labels
        self.links: list[Link] = []
        self.anchors: list[str] = []
        self.headings: list[tuple[Token, str, Span]] = []
        self.wrapped: list[Wrapped] = []
        self.code: list[tuple[int, int]] = []
        self.blocks: list[int] = []
        self.row_column = 0

    def read(self, token: Token, tokens: list[Token], index: int) -> None:
        assert token.map
        line, end_line = token.map
        if token.level == 0:
            self.blocks.append(line)
        match token.type:
            case "inline":
                if tokens[index - 1].type == "paragraph_open":
                    quoted = index > 1 and tokens[index - 2].type == "blockquote_open"
                    self.paragraph(token.content, line, quoted=quoted)
                elif tokens[index - 1].type == "heading_open":
                    self.heading(tokens[index - 1], token.content, line)
                else:
                    self.cell(token.content, line)
            case "tr_open":
                self.row_column = 0
            case "fence" | "code_block":
                self.code.append((line, end_line))
            case "html_block":
                text = token.content.removesuffix("\n")
                self.keep(inline.scan_html(text, 0, len(text)), _Content(text, line, self.source))
            case "definition":
                self.definition(token.meta["label"], line)

    def scan(self, text: str) -> inline.Inlines:
        return (_scan_memoised if len(text) < _MEMO_LENGTH else inline.scan)(text, self.labels)

    def keep(self, found: inline.Inlines, content: _Content) -> None:
        self.anchors += found.anchors
        math = wrapping.math_lines(content.lines) if content.has_math else ()
        for destination in found.destinations:
            if not math or content.line_of(destination.start) not in math:
                self.link(destination, content.span(destination.start, destination.end))

    def link(self, found: inline.Destination, span: Span) -> None:
        written = self.source[span.line][span.column : span.end_column]
        if link := destinations.read(found.kind, span, written, found.url, enclosed=found.enclosed):
            self.links.append(link)

    def paragraph(self, text: str, line: int, *, quoted: bool) -> None:
        if "\n" not in text and not _MAY_HOLD_LINKS.search(text):
            return
        found = self.scan(text)
        if "\n" not in text and not found.destinations and not found.anchors:
            return
        content = _Content(text, line, self.source)
        self.keep(found, content)
        if len(content.lines) == 1:
            return
        runs = wrapping.soft_breaks(content.lines, found.verbatim, quoted=quoted)
        keeps_links = not runs or not _MAY_HOLD_LINKS.search(text) or self.keeps_links(content, found)
        for first, breaks in runs:
            joins = tuple(_join(content, number, literal=literal) for number, literal in breaks)
            joinable = keeps_links and _stays_prose(content, first, {n for n, _ in breaks})
            self.wrapped.append(Wrapped(content.visible(first), joins, joinable))

    def keeps_links(self, content: _Content, found: inline.Inlines) -> bool:
        """A line break inside a destination keeps it from being one, so joining could make a link."""
        lines = [line.strip(" \t") for line in content.lines]
        joined = self.scan("".join(a + wrapping.glue(a, b) for a, b in pairwise(lines)) + lines[-1])
        return len(joined.destinations) == len(found.destinations)

    def heading(self, opening: Token, title: str, line: int) -> None:
        content = _Content(title, line, self.source)
        if opening.markup.startswith("#"):
            # Closing hashes may follow the title, so it is placed from the left.
            after_marker = self.source[line].index(opening.markup) + len(opening.markup)
            column = content.shifts[0] = self.source[line].index(title, after_marker)
            span = Span.on(line, column, column + len(title))
        else:
            span = Span(*content.visible(0).start, *content.visible(len(content.lines) - 1).end)
        self.headings.append((opening, title, span))
        if _MAY_HOLD_LINKS.search(title):
            self.keep(self.scan(title), content)

    def cell(self, text: str, line: int) -> None:
        escaped = text.replace("|", "\\|")
        column = self.source[line].find(escaped, self.row_column)
        if column < 0:
            return
        self.row_column = column + len(escaped)
        if not _MAY_HOLD_LINKS.search(text):
            return
        found = self.scan(text)
        self.anchors += found.anchors
        pipes = [pipe.start() + 1 for pipe in re.finditer(r"\|", text)]
        for destination in found.destinations:
            start, end = (at + bisect_right(pipes, at) for at in (destination.start, destination.end))
            self.link(destination, Span.on(line, column + start, column + end))

    def definition(self, label: str, line: int) -> None:
        line += label.count("\n")
        closing = f"[{label}]:".rpartition("\n")[2]
        rest = self.source[line].partition(closing)[2].lstrip(" \t")
        if not rest:
            line += 1
            rest = self.source[line].lstrip(" \t>")
        text = self.source[line]
        if found := inline.destination_at(LinkKind.DEFINITION, text, len(text) - len(rest)):
            self.link(found, Span.on(line, found.start, min(found.end, len(text))))

    def facts(self, body_line: int) -> Facts:
        texts = [inline.rendered(title, self.labels) for _, title, _ in self.headings]
        names = slugs.numbered(map(slugs.github_slug, texts))
        other_names = set(slugs.numbered(map(slugs.markless_slug, texts))).difference(names)
        headings = tuple(
            Heading(int(token.tag[1]), title, text, slug, span, (token.map or [0, 0])[1], token.level > 0)
            for (token, title, span), text, slug in zip(self.headings, texts, names, strict=True)
        )
        return Facts(
            links=tuple(sorted(self.links, key=lambda link: link.span)),
            headings=headings,
            anchors=(*self.anchors, *sorted(other_names)),
            wrapped=tuple(self.wrapped),
            code=tuple(self.code),
            blocks=tuple(self.blocks),
            body_line=body_line,
        )


def _join(content: _Content, number: int, *, literal: bool) -> Edit:
    upper, lower = content.visible(number), content.visible(number + 1)
    left, right = content.lines[number], content.lines[number + 1].lstrip(" \t")
    if literal:
        # Blanks at the end of the line are part of the code, and the break itself reads as a space.
        kept = len(left) - len(left.rstrip(" \t"))
        return Edit(Span(upper.line, upper.end_column + kept, *lower.start), " ")
    return Edit(Span(*upper.end, *lower.start), wrapping.glue(left.rstrip(" \t"), right))


def _stays_prose(content: _Content, first: int, soft: set[int]) -> bool:
    """Two harmless lines can join into a rule, a list item, a table's header, a definition or HTML."""
    lines, last = content.lines, max(soft) + 1
    if _TABLE_RULE.fullmatch(content.source_line(last + 1)) and any(
        "|" in it for it in lines[first : last + 1]
    ):
        return False
    if last - first == len(soft) and lines[first].lstrip(" \t")[:1].isalpha():
        return True
    joined = "".join(lines[n].strip(" \t") + (" " if n in soft else "\n") for n in range(first, last + 1))
    return [it.type for it in _block_tokens(joined, {})] == ["paragraph_open", "inline", "paragraph_close"]
