"""This module renders a page as HTML, as GitHub does, except that words in angle brackets stay.

It uses the same parser as the facts do, so a reader gets the headings and links that `an verify` checked.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from html import escape
from itertools import accumulate
from typing import Any

import pyromark
from pyromark import Options

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import shorthand, tags
from agent_notes.markdown.facts import Facts

CLASSES = {
    "blockquote": {"alert", "is-note", "is-tip", "is-important", "is-warning", "is-caution"},
    "section": {"footnotes"},
    "span": {"mark", "math"},
}
"""The CSS classes that each element may be given."""

FOOTNOTE_PREFIXES = ("fn-", "fnref-")
"""The prefixes of the fragments of a footnote and of the first reference to it."""

_PARSER = pyromark.Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
    | Options.ENABLE_MATH
)
_BLOCKS = {"Paragraph": "p", "Item": "li", "TableRow": "tr"}
_INLINES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_EMPTY_ELEMENTS = {"SoftBreak": "\n", "HardBreak": "<br>\n", "Rule": "<hr>\n"}
# At the start of a line, these tags turn all up to their end tag into HTML, perhaps the rest of the page.
_SWALLOWING_TAG = lazy_regex(r"([\s>*+\d.-]*+)<(?=(?i:script|style|textarea)\b)")

CodeWriter = Callable[[str, str], str]
"""A `CodeWriter` takes a code block's language and text, and returns its HTML."""


def render(lines: list[str], facts: Facts, write_code: CodeWriter, marks: Mapping[int, str]) -> str:
    """Return a page's lines as HTML that has yet to be sanitised. The front matter is left out.

    The headings get their fragments from `facts`. `marks` has further fragments, by line.
    """
    lines = [""] * facts.body_line + lines[facts.body_line :]
    for number, line in enumerate(lines):
        found = _SWALLOWING_TAG.match(line)
        if found and not any(start <= number < end for start, end in facts.code):
            lines[number] = f"{found[1]}&lt;{line[found.end() :]}"
    return _Writer(lines, facts, write_code, marks).render_page()


class _Writer:
    def __init__(
        self, lines: list[str], facts: Facts, write_code: CodeWriter, marks: Mapping[int, str]
    ) -> None:
        starts = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
        self._events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range("\n".join(lines), merge_text=True)
        self._write_code = write_code
        self._marks = deque(sorted((starts[line], name) for line, name in marks.items()))
        self._slugs = deque((starts[h.line], h.slug) for h in facts.headings if h.line < len(lines))
        self._html_slugs = iter(facts.html_slugs)
        self._out: list[str] = []
        self._ends: list[tuple[str, list[str]]] = []
        """The end tag of each open element, and the output list that the element stands in."""
        self._tags: dict[int, str] = {}
        """The inline HTML of the current block, by its place in the output."""
        self._open_links = 0
        self._alignments: tuple[str, ...] = ()
        self._cells: Iterator[str] = iter(())
        self._cell_name = "td"
        self._footnotes: dict[str, list[str]] = {}
        self._numbers: dict[str, int] = {}

    def render_page(self) -> str:
        for event, extent in self._events:
            if type(event) is str:
                self._out.append(_EMPTY_ELEMENTS[event])
                continue
            [(kind, value)] = event.items()
            if kind == "Start":
                name, details = (value, None) if type(value) is str else next(iter(value.items()))
                self._start_element(name, details, extent)
            elif kind == "End":
                self._end_element(value)
            else:
                self._write_marks(extent)
                self._write_inline(kind, value)
        return "".join([*self._out, *self._footnotes_html()])

    def _write_inline(self, kind: str, value: Any) -> None:
        if kind == "Text":
            self._out.append(shorthand.as_html(value, may_link=not self._open_links))
        elif kind == "Code":
            self._out.append(f"<code>{escape(value, quote=False)}</code>")
        elif kind == "InlineMath":
            self._out.append(f"${escape(value, quote=False)}$")
        elif kind == "DisplayMath":
            self._out.append(f'<span class="math">$${escape(value, quote=False)}$$</span>')
        elif kind == "InlineHtml":
            self._tags[len(self._out)] = value
            self._out.append(value)
            if value.lower().startswith(("<a href", "</a>")):
                self._open_links = int(value[1] != "/")
        elif kind == "TaskListMarker":
            state = 'checked aria-label="Done"' if value else 'aria-label="To do"'
            self._out.append(f'<input type="checkbox" disabled {state}> ')
        elif kind == "FootnoteReference":
            label = escape(value.casefold())
            id_attribute = "" if label in self._numbers else f' id="fnref-{label}"'
            number = self._numbers.setdefault(label, len(self._numbers) + 1)
            self._out.append(f'<sup{id_attribute}><a href="#fn-{label}">[{number}]</a></sup>')

    def _start_element(self, name: str, details: Any, extent: Any) -> None:
        if name in _INLINES:
            self._open_tag(f"<{_INLINES[name]}>", f"</{_INLINES[name]}>")
        elif name == "Link":
            self._open_links += 1
            self._open_tag(f"<a {_link_attributes('href', details)}>", "</a>")
        elif name == "Image":
            self._out.append(f'<img {_link_attributes("src", details)} alt="{escape(self._consume_text())}">')
        else:
            self._escape_bracketed_words()
            self._start_block(name, details, extent)

    def _start_block(self, name: str, details: Any, extent: Any) -> None:
        if name == "TableRow":
            self._cells, self._cell_name = iter(self._alignments), "td"
        if name in _BLOCKS:
            self._open_tag(f"<{_BLOCKS[name]}>", f"</{_BLOCKS[name]}>\n")
        elif name == "Heading":
            element, slug = details["level"].lower(), self._pop_heading_slug(extent["end"])
            self._open_tag(f'<{element} id="{escape(slug)}">' if slug else f"<{element}>", f"</{element}>\n")
        elif name == "BlockQuote" and details:
            alert = f'<blockquote class="alert is-{details.lower()}"><p><b>{details}</b></p>'
            self._open_tag(alert, "</blockquote>\n")
        elif name == "BlockQuote":
            self._open_tag("<blockquote>", "</blockquote>\n")
        elif name == "List" and details is None:
            self._open_tag("<ul>", "</ul>\n")
        elif name == "List":
            self._open_tag(f'<ol start="{details}">', "</ol>\n")
        elif name == "Table":
            self._alignments = details
            self._open_tag("<table>", "</tbody></table>\n")
        elif name == "TableHead":
            self._cells, self._cell_name = iter(self._alignments), "th"
            self._open_tag("<thead><tr>", "</tr></thead><tbody>")
        elif name == "TableCell":
            alignment = next(self._cells).lower()
            attribute = "" if alignment == "none" else f' align="{alignment}"'
            self._open_tag(f"<{self._cell_name}{attribute}>", f"</{self._cell_name}>")
        elif name == "CodeBlock":
            self._write_marks(extent)
            info = details["Fenced"].split() if type(details) is dict else []
            self._out.append(self._write_code(info[0].lower() if info else "", self._consume_text()))
        elif name == "HtmlBlock":
            self._write_marks(extent)
            self._out.append(tags.with_words_escaped(self._with_heading_fragments(self._consume_text())))
        elif name == "FootnoteDefinition":
            self._open_tag("", "")
            self._out = self._footnotes.setdefault(escape(details.casefold()), [])

    def _open_tag(self, start: str, end: str) -> None:
        """Write the markup `start`, and keep `end` to be written when the element ends."""
        self._out.append(start)
        self._ends.append((end, self._out))

    def _end_element(self, tag: Any) -> None:
        if tag == "Link":
            self._open_links = max(0, self._open_links - 1)
        elif type(tag) is not str or tag not in _INLINES:
            self._escape_bracketed_words()
        end, self._out = self._ends.pop()
        self._out.append(end)

    def _escape_bracketed_words(self) -> None:
        """Escape the block's words in angle brackets, once it is known which tags have no partner."""
        if self._tags:
            for place in tags.words_among(self._tags):
                self._out[place] = escape(self._tags[place])
            self._tags, self._open_links = {}, 0

    def _consume_text(self) -> str:
        """Read to the end of the element that has just started, and return its text."""
        parts, depth = [], 1
        for event, _ in self._events:
            kind, value = ("Text", " ") if type(event) is str else next(iter(event.items()))
            depth += (kind == "Start") - (kind == "End")
            if not depth:
                break
            if kind in ("Text", "Code", "Html", "InlineHtml", "InlineMath", "DisplayMath"):
                parts.append(value)
        return "".join(parts)

    def _pop_heading_slug(self, end: int) -> str:
        """Return the fragment of the heading that ends at offset `end`. Skip headings that are not shown."""
        slug = ""
        while self._slugs and self._slugs[0][0] < end:
            _, slug = self._slugs.popleft()
        return slug

    def _with_heading_fragments(self, block: str) -> str:
        """Return a block of HTML with an anchor before each heading in it."""
        parts, done = [], 0
        for start, _ in tags.headings(block):
            parts += [block[done:start], f'<span id="{escape(next(self._html_slugs, ""))}"></span>']
            done = start
        return "".join([*parts, block[done:]])

    def _write_marks(self, extent: Any) -> None:
        """Write an empty anchor for each pending mark that lies before the end of `extent`."""
        while self._marks and self._marks[0][0] < extent["end"]:
            self._out.append(f'<span class="mark" id="{escape(self._marks.popleft()[1])}"></span>')

    def _footnotes_html(self) -> Iterator[str]:
        """Yield the HTML of the footnotes, in the order of their numbers. Unused footnotes come last."""
        if not self._footnotes:
            return
        yield '<section class="footnotes"><ol>'
        for label in dict.fromkeys([*self._numbers, *self._footnotes]):
            back = ""
            if label in self._numbers:
                back = f'<a href="#fnref-{label}" aria-label="Back to the text">↩</a>'
            yield f'<li id="fn-{label}">{"".join(self._footnotes.get(label, []))}{back}</li>'
        yield "</ol></section>"


def _link_attributes(url_attribute: str, link: Any) -> str:
    address = f"mailto:{link['dest_url']}" if link["link_type"] == "Email" else link["dest_url"]
    title = f' title="{escape(link["title"])}"' if link["title"] else ""
    return f'{url_attribute}="{escape(address)}"{title}'
