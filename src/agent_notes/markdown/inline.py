"""Finds links, HTML and code inside one block's text, with their offsets.

markdown-it gives no columns, so its rules are wrapped, through its plugin interface, to note where
they matched. It still decides what is a link and what is code.
"""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkDestination, parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from agent_notes.markdown.facts import LinkKind

InlineRule = Callable[[StateInline, bool], bool]

_PLAIN = re.compile(r"(?:[^\\`\[\]<!]++|\\[^`]|(?<!`)`[^`\n]++`(?!`))++")
_SIMPLE_LINK = re.compile(r"\[(?:[^\\`\[\]<\n]++|`[^`\n]++`(?!`))*+\]\(([^\x00-\x20\x7f()<\\&]++)\)")
_BLANKS = re.compile(r"[ \t\n]*")
_MARKUP = re.compile(r"[\\`\[<&*_~\n]")
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1>|\Z)"""
    r"""|<[a-z][a-z0-9-]*+(?P<attributes>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")


class Destination(NamedTuple):
    kind: LinkKind
    start: int
    end: int
    url: str
    enclosed: bool


class Inlines(NamedTuple):
    destinations: tuple[Destination, ...]
    anchors: tuple[str, ...]
    verbatim: tuple[tuple[int, int], ...] = ()
    """Code spans and HTML, inside which a line ending is never a hard break."""


class Parser(MarkdownIt):
    """Leaves destinations as they are. Nothing is rendered, so encoding and vetting them is wasted work."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


def destination_at(kind: LinkKind, text: str, start: int) -> Destination | None:
    found = parseLinkDestination(text, start, len(text))
    # The parser lets a backslash carry a destination over a line's end, which CommonMark does not.
    if not found.ok or text.find("\n", start, found.pos) >= 0:
        return None
    enclosed = text.startswith("<", start)
    return Destination(kind, start + enclosed, found.pos - enclosed, found.str, enclosed)


def _noting_destination(rule: InlineRule, kind: LinkKind) -> InlineRule:
    def noting(state: StateInline, silent: bool) -> bool:
        bracket = state.pos + (kind is LinkKind.IMAGE)
        if not rule(state, silent):
            return False
        # A reference link ends in `]`, and its destination is found at its definition.
        if not silent and state.src[state.pos - 1] == ")":
            label_end = parseLinkLabel(state, bracket, kind is LinkKind.INLINE)
            blanks = _BLANKS.match(state.src, label_end + 2)
            assert blanks
            state.tokens[-1].meta["destination"] = destination_at(kind, state.src, blanks.end())
        return True

    return noting


def _noting_extent(rule: InlineRule) -> InlineRule:
    def noting(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > known and state.tokens[-1].type != "text":
            state.tokens[-1].meta["extent"] = (start, state.pos)
        return True

    return noting


def _skip_text(state: StateInline, silent: bool) -> bool:
    """Passes over prose, escapes and one-line code spans. Emphasis never changes what is a link."""
    found = _PLAIN.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
    return bool(found)


def _simple_link(state: StateInline, silent: bool) -> bool:
    """Takes in one step the usual link: no nesting, escape or title. Any other goes to the full rule."""
    found = _SIMPLE_LINK.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
        if not silent:
            destination = Destination(LinkKind.INLINE, *found.span(1), found[1], False)
            state.push("link", "a", 0).meta["destination"] = destination
    return bool(found)


_SCANNER = Parser("commonmark").disable(["newline", "emphasis", "entity"])
_SCANNER.inline.ruler.at("text", _skip_text)
_SCANNER.inline.ruler.after("text", "simple_link", _simple_link)
_SCANNER.inline.ruler.at("link", _noting_destination(rules_inline.link, LinkKind.INLINE))
_SCANNER.inline.ruler.at("image", _noting_destination(rules_inline.image, LinkKind.IMAGE))
_SCANNER.inline.ruler.at("backticks", _noting_extent(rules_inline.backtick))
_SCANNER.inline.ruler.at("html_inline", _noting_extent(rules_inline.html_inline))
_RENDERER = Parser("commonmark").enable("strikethrough")


def _tokens(parser: MarkdownIt, text: str, labels: frozenset[str]) -> list[Token]:
    return parser.inline.parse(text, parser, {"references": _references(labels)}, [])


@lru_cache(maxsize=1)
def _references(labels: frozenset[str]) -> dict[str, dict[str, str]]:
    return {label: {"href": "", "title": ""} for label in labels}


def scan(text: str, labels: frozenset[str]) -> Inlines:
    """What inline `text` holds, in a document that defines the reference `labels`."""
    destinations: list[Destination] = []
    anchors: list[str] = []
    verbatim = []
    for token in _tokens(_SCANNER, text, labels):
        if destination := token.meta.get("destination"):
            destinations.append(destination)
        elif extent := token.meta.get("extent"):
            verbatim.append(extent)
            if token.type == "html_inline":
                found = scan_html(text, *extent)
                destinations += found.destinations
                anchors += found.anchors
    return Inlines(tuple(destinations), tuple(anchors), tuple(verbatim))


def scan_html(text: str, start: int, end: int) -> Inlines:
    destinations, anchors = [], []
    for name, found in _attributes(text, start, end):
        group = found.lastindex or 0
        value = html.unescape(found[group])
        if name in ("id", "name"):
            anchors.append(value)
        elif name in ("href", "src") and "\n" not in found[group]:
            destinations.append(Destination(LinkKind.HTML, *found.span(group), value.strip(), group < 4))
    return Inlines(tuple(destinations), tuple(anchors))


def _attributes(text: str, start: int, end: int) -> Iterator[tuple[str, re.Match[str]]]:
    for tag in _TAG.finditer(text, start, end):
        if tag["attributes"]:
            for found in _ATTRIBUTE.finditer(text, *tag.span("attributes")):
                if found.lastindex != 1:
                    yield found[1].lower(), found


def rendered(text: str, labels: frozenset[str] = frozenset()) -> str:
    """The characters that a reader sees."""
    if not _MARKUP.search(text):
        return text
    visible = ("text", "text_special", "code_inline")
    return "".join(token.content for token in _tokens(_RENDERER, text, labels) if token.type in visible)
