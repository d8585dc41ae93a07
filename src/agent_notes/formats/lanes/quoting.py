"""This module turns a selection in dsh's page into a quote, and finds a quote in the page again.

The page sends a message as a tree of what it shows. Where the layout carries meaning that the bare words
would lose, as in a formula, a table or struck-out text, the quote spells it out.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex

_GAPS = ("", " ", "\n", "\n\n")
_SET_APART = {"p", "pre", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_LISTS = ("ul", "ol")
_RUNS = lazy_regex(r"[ \t\n]+|[^ \t\n]+")
_BACK_TO_TEXT = "↩"
# Spaces, `~`, `>` and `[` are not compared, since they depend on where a selection began and ended.
_COMPARED = lazy_regex(r"[^\s~>\[]")


class Node(Struct, frozen=True):
    """An element of the page or, if it has no `tag`, a text. Offsets count UTF-16 units, as a page does."""

    tag: str = ""
    attributes: dict[str, str] = {}
    children: list["Node"] = []
    is_block: bool = False
    is_selected: bool = False
    is_checked: bool = False
    source: str | None = None
    """The source of a formula or of a reference to a file, which the page shows in another form."""
    text: str = ""
    keeps_spaces: bool = False
    number: int = 0
    """The place of a text among those of its message."""
    start: int = 0
    end: int = 0
    """The selected part of a text runs from `start` to here."""

    @property
    def selected_text(self) -> str:
        units = self.text.encode("utf-16-le", "surrogatepass")
        return units[2 * self.start : 2 * self.end].decode("utf-16-le", "replace")

    def has_class(self, name: str) -> bool:
        """Return whether `name` is a part of any of the element's CSS classes."""
        return any(name in css_class for css_class in self.attributes.get("class", "").split())


Point = tuple[int, int]
"""The number of a text, and an offset in it."""


class _Part(NamedTuple):
    """A piece of a quote. One that the page does not show as text has no `start` or `end`."""

    text: str
    start: Point | None = None
    end: Point | None = None
    is_verbatim: bool = False


_Pieces = list[_Part | str]
"""Each string in such a list is one of `_GAPS`. Of several in a row, only the widest is kept."""


def quote(message: Node) -> str:
    """Return what is selected in a message. The model's reasoning counts only if nothing else is selected."""
    parts = _Writer(message).parts() or _Writer(message, with_reasoning=True).parts()
    return re.sub(r"\A\s*\n", "", "".join(part.text for part in parts)).rstrip()


def locate(quoted: str, message: Node) -> tuple[Point, Point] | None:
    """Return the start and end of a quote's first place in a wholly selected message, or None."""
    wanted = "".join(_COMPARED.findall(quoted))
    # Earlier releases quoted the bare words.
    bare = [part for text in _text_nodes(message) for part in _words(text) if isinstance(part, _Part)]
    for parts in (_Writer(message).parts(), bare):
        letters = [letter for part in parts for letter in _letters(part)]
        at = "".join(letter.text for letter in letters).find(wanted)
        if at < 0:
            continue
        shown = [(part.start, part.end) for part in letters[at : at + len(wanted)] if part.start and part.end]
        if shown:
            return shown[0][0], shown[-1][1]
    return None


def _letters(part: _Part) -> Iterator[_Part]:
    """Yield a part for each character of `part` that is compared, with its place in the page."""
    if not part.is_verbatim or not part.start:
        yield from (part._replace(text=letter) for letter in _COMPARED.findall(part.text))
        return
    number, offset = part.start
    for letter in part.text:
        if _COMPARED.match(letter):
            yield _Part(letter, (number, offset), (number, offset + _utf16_length(letter)))
        offset += _utf16_length(letter)


class _Writer:
    """A `_Writer` writes the selection in one message out as the parts of a quote."""

    def __init__(self, message: Node, *, with_reasoning: bool = False) -> None:
        self._message = message
        self._with_reasoning = with_reasoning
        self._selected_count = len(_selected_text_nodes(message))

    def parts(self) -> list[_Part]:
        return _joined(self._pieces(self._message, ()))

    def _pieces(self, node: Node, ancestors: tuple[Node, ...]) -> _Pieces:
        """Return what is selected in `node`, between the gaps that its layout asks for."""
        if not node.tag:
            return _words(node)
        if node.attributes.get("data-variant") == "think" and not self._with_reasoning:
            return []
        gap = "\n" if node.is_block or node.tag == "br" else ""
        is_outer_list = node.tag in _LISTS and not any(outer.tag == "li" for outer in ancestors)
        if node.tag in _SET_APART or node.has_class("katex-display") or is_outer_list:
            gap = "\n\n"
        return [gap, *self._content(node, ancestors), gap]

    def _content(self, node: Node, ancestors: tuple[Node, ...]) -> _Pieces:
        """Return what is selected in an element, with the marks that spell out its kind, such as `~~`."""
        if node.source is not None:
            return _source_pieces(node, ancestors)
        if node.tag == "img" and node.is_selected:
            return [_Part(f"![{node.attributes.get('alt', '')}]({node.attributes.get('src', '')})")]
        if node.tag == "table":
            return self._table(node, ancestors)
        inner = self._children_pieces(node, ancestors)
        if node.tag == "del":
            return _enclosed("~~", inner, "~~")
        if node.tag == "sup":
            return _enclosed("[^", inner, "]")
        if node.has_class("imageAlt"):
            return _enclosed("![", inner, "]")
        if node.tag == "a" and _hides_its_address(node):
            return _enclosed("[", inner, f"]({node.attributes['href']})")
        if node.tag == "li" and _is_selected_from_its_start(node):
            return [_Part(_item_mark(node, ancestors)), *_joined(inner)]
        if node.tag == "blockquote" and self._selection_exceeds(node):
            return _indented("> ", inner)
        if node.tag in _LISTS and ancestors and ancestors[-1].tag == "li" and self._selection_exceeds(node):
            return _indented("   ", inner)
        return inner

    def _children_pieces(self, node: Node, ancestors: tuple[Node, ...]) -> _Pieces:
        # The page cuts a user's text into blocks at each reference, where the user broke no line.
        is_cut = any(child.source is not None and not child.has_class("katex") for child in node.children)
        pieces: _Pieces = []
        for child in node.children:
            if child.text == _BACK_TO_TEXT and _is_in_footnotes(ancestors):
                break
            child_pieces = self._pieces(child, (*ancestors, node))
            pieces += _joined(child_pieces) if is_cut else child_pieces
        return pieces

    def _selection_exceeds(self, node: Node) -> bool:
        """Return whether any text outside `node` is selected."""
        return len(_selected_text_nodes(node)) < self._selected_count

    def _table(self, table: Node, ancestors: tuple[Node, ...]) -> _Pieces:
        """Return the selected cells, with tabs between them. Several rows each start at the first column."""
        rows = [row for section in table.children for row in section.children]
        rows = [row for row in rows if any(map(_is_cell_selected, row.children))]
        pieces: _Pieces = []
        for row in rows:
            columns = [column for column, cell in enumerate(row.children) if _is_cell_selected(cell)]
            first = columns[0] if len(rows) == 1 else 0
            for column in range(first, columns[-1] + 1):
                if column > first:
                    pieces.append(_Part("\t"))
                pieces += _joined(self._children_pieces(row.children[column], ancestors))
            pieces.append("\n")
        return pieces


def _words(text: Node) -> _Pieces:
    """Return the selected words of a text node, with their places, and the spaces between them."""
    pieces: _Pieces = []
    offset = text.start
    for run in _RUNS.findall(text.selected_text):
        end = offset + _utf16_length(run)
        if run[0] not in " \t\n":
            pieces.append(_Part(run, (text.number, offset), (text.number, end), is_verbatim=True))
        else:
            pieces.append(_Part(run) if text.keeps_spaces else " ")
        offset = end
    return pieces


def _source_pieces(node: Node, ancestors: tuple[Node, ...]) -> _Pieces:
    """Return the whole source of a selected formula or reference, since a part of one has no source."""
    texts, written = _selected_text_nodes(node), (node.source or "").strip()
    if not texts:
        return []
    if node.has_class("katex"):
        fence = "$$" if any(outer.has_class("katex-display") for outer in ancestors) else "$"
        written = f"{fence}{written}{fence}"
    return [_Part(written, (texts[0].number, texts[0].start), (texts[-1].number, texts[-1].end))]


def _item_mark(item: Node, ancestors: tuple[Node, ...]) -> str:
    """Return an item's number and the state of its checkbox. A bullet says nothing, and is left out."""
    mark = ""
    if ancestors and ancestors[-1].tag == "ol":
        items = [child for child in ancestors[-1].children if child.tag == "li"]
        first = ancestors[-1].attributes.get("start", "")
        start = int(first) if first.isdecimal() else 1
        number = next(n for n, other in enumerate(items, start) if other is item)
        mark = f"[^{number}]: " if _is_in_footnotes(ancestors[-2:]) else f"{number}. "
    in_paragraphs = [inner for child in item.children if child.tag == "p" for inner in child.children]
    if box := next((child for child in item.children + in_paragraphs if child.tag == "input"), None):
        mark += "[x] " if box.is_checked else "[ ] "
    return mark


def _is_in_footnotes(ancestors: tuple[Node, ...]) -> bool:
    return any("data-footnotes" in outer.attributes for outer in ancestors)


def _hides_its_address(link: Node) -> bool:
    """Return whether a link is selected whole, and shows other words than its address."""
    shown = "".join(text.text for text in _text_nodes(link))
    is_whole = shown == "".join(text.selected_text for text in _text_nodes(link))
    return is_whole and not link.attributes.get("href", "").rstrip("/").endswith(shown.rstrip("/"))


def _is_selected_from_its_start(node: Node) -> bool:
    first = next((text for text in _text_nodes(node) if text.text.strip()), None)
    if not first or not first.selected_text.strip():
        return False
    return not first.text[: first.start].strip()


def _is_cell_selected(cell: Node) -> bool:
    return bool(_selected_text_nodes(cell)) or (cell.is_selected and not any(_text_nodes(cell)))


def _text_nodes(node: Node) -> Iterator[Node]:
    if not node.tag:
        yield node
    for child in node.children:
        yield from _text_nodes(child)


def _selected_text_nodes(node: Node) -> list[Node]:
    return [text for text in _text_nodes(node) if text.selected_text.strip()]


def _enclosed(opening: str, inner: _Pieces, closing: str) -> _Pieces:
    """Put marks around the words in `inner`, inside any gaps that it starts or ends with."""
    places = [place for place, piece in enumerate(inner) if isinstance(piece, _Part)]
    if not places:
        return inner
    first, end = places[0], places[-1] + 1
    return [*inner[:first], _Part(opening), *inner[first:end], _Part(closing), *inner[end:]]


def _indented(prefix: str, inner: _Pieces) -> _Pieces:
    parts = [part._replace(text=part.text.replace("\n", f"\n{prefix}")) for part in _joined(inner)]
    return [_Part(prefix), *parts] if parts else []


def _joined(pieces: _Pieces) -> list[_Part]:
    """Return the parts with the gaps between them, and with none at either end."""
    parts: list[_Part] = []
    gap = ""
    for piece in pieces:
        if isinstance(piece, str):
            gap = max(gap, piece, key=_GAPS.index)
        elif piece.text:
            if parts and gap:
                parts.append(_Part(gap))
            parts.append(piece)
            gap = ""
    return parts


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
