"""Writes a page as HTML, as GitHub shows it, but that words in angle brackets stay.

The parser is that of the facts, so a reader gets the headings and links that `an verify` checked.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from html import escape
from itertools import accumulate
from typing import Any

import pyromark
from pyromark import Options

from agent_notes.markdown import shorthand, tags
from agent_notes.markdown.facts import Facts

CLASSES = {
    "blockquote": {"alert", "is-note", "is-tip", "is-important", "is-warning", "is-caution"},
    "section": {"footnotes"},
    "span": {"mark", "math"},
}
"""The classes that are given to each element."""

FOOTNOTE_PREFIXES = ("fn-", "fnref-")
"""How the fragments of a footnote, and of the first reference to it, begin."""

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
_EMPTY = {"SoftBreak": "\n", "HardBreak": "<br>\n", "Rule": "<hr>\n"}
# At the start of a line, these take all up to their end tag for HTML, which may be the rest of the page.
_SWALLOWING_TAG = re.compile(r"([\s>*+\d.-]*+)<(?=(?i:script|style|textarea)\b)")

CodeWriter = Callable[[str, str], str]
"""Takes a code block's language and text, and returns its HTML."""


def render(lines: list[str], facts: Facts, write_code: CodeWriter, marks: Mapping[int, str]) -> str:
    """Return HTML that has yet to be sanitised. The front matter is left out.

    The headings get their fragments from `facts`. `marks` has further fragments, by line.
    """
    lines = [""] * facts.body_line + lines[facts.body_line :]
    for number, line in enumerate(lines):
        found = _SWALLOWING_TAG.match(line)
        if found and not any(start <= number < end for start, end in facts.code):
            lines[number] = f"{found[1]}&lt;{line[found.end() :]}"
    return _Writer(lines, facts, write_code, marks).page()


class _Writer:
    def __init__(
        self, lines: list[str], facts: Facts, write_code: CodeWriter, marks: Mapping[int, str]
    ) -> None:
        starts = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
        self._events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range("\n".join(lines), merge_text=True)
        self._write_code = write_code
        self._marks = deque(sorted((starts[line], name) for line, name in marks.items()))
        self._slugs = deque((starts[one.line], one.slug) for one in facts.headings if one.line < len(lines))
        self._html_slugs = iter(facts.html_slugs)
        self._out: list[str] = []
        self._ends: list[tuple[str, list[str]]] = []
        """For each open element, its end tag, and the output that it stands in."""
        self._tags: dict[int, str] = {}
        """The inline HTML of the current block, by its place in the output."""
        self._open_links = 0
        self._alignments: tuple[str, ...] = ()
        self._cells: Iterator[str] = iter(())
        self._cell_name = "td"
        self._footnotes: dict[str, list[str]] = {}
        self._numbers: dict[str, int] = {}

    def page(self) -> str:
        for event, extent in self._events:
            if type(event) is str:
                self._out.append(_EMPTY[event])
                continue
            [(kind, value)] = event.items()
            if kind == "Start":
                name, details = (value, None) if type(value) is str else next(iter(value.items()))
                self._start(name, details, extent)
            elif kind == "End":
                self._end(value)
            else:
                self._place_marks(extent)
                self._write_inline(kind, value)
        return "".join([*self._out, *self._footnote_list()])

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
            own_id = "" if label in self._numbers else f' id="fnref-{label}"'
            number = self._numbers.setdefault(label, len(self._numbers) + 1)
            self._out.append(f'<sup{own_id}><a href="#fn-{label}">[{number}]</a></sup>')

    def _start(self, name: str, details: Any, extent: Any) -> None:
        if name in _INLINES:
            self._open(f"<{_INLINES[name]}>", f"</{_INLINES[name]}>")
        elif name == "Link":
            self._open_links += 1
            self._open(f"<a {_attributes('href', details)}>", "</a>")
        elif name == "Image":
            self._out.append(f'<img {_attributes("src", details)} alt="{escape(self._text_within())}">')
        else:
            self._end_of_text()
            self._start_block(name, details, extent)

    def _start_block(self, name: str, details: Any, extent: Any) -> None:
        if name == "TableRow":
            self._cells, self._cell_name = iter(self._alignments), "td"
        if name in _BLOCKS:
            self._open(f"<{_BLOCKS[name]}>", f"</{_BLOCKS[name]}>\n")
        elif name == "Heading":
            element, slug = details["level"].lower(), self._slug_before(extent["end"])
            self._open(f'<{element} id="{escape(slug)}">' if slug else f"<{element}>", f"</{element}>\n")
        elif name == "BlockQuote" and details:
            self._open(
                f'<blockquote class="alert is-{details.lower()}"><p><b>{details}</b></p>', "</blockquote>\n"
            )
        elif name == "BlockQuote":
            self._open("<blockquote>", "</blockquote>\n")
        elif name == "List":
            self._open(*(("<ul>", "</ul>\n") if details is None else (f'<ol start="{details}">', "</ol>\n")))
        elif name == "Table":
            self._alignments = details
            self._open("<table>", "</tbody></table>\n")
        elif name == "TableHead":
            self._cells, self._cell_name = iter(self._alignments), "th"
            self._open("<thead><tr>", "</tr></thead><tbody>")
        elif name == "TableCell":
            alignment = next(self._cells).lower()
            attribute = "" if alignment == "none" else f' align="{alignment}"'
            self._open(f"<{self._cell_name}{attribute}>", f"</{self._cell_name}>")
        elif name == "CodeBlock":
            self._place_marks(extent)
            info = details["Fenced"].split() if type(details) is dict else []
            self._out.append(self._write_code(info[0].lower() if info else "", self._text_within()))
        elif name == "HtmlBlock":
            self._place_marks(extent)
            self._out.append(tags.with_words_escaped(self._with_heading_fragments(self._text_within())))
        elif name == "FootnoteDefinition":
            self._open("", "")
            self._out = self._footnotes.setdefault(escape(details.casefold()), [])

    def _open(self, start: str, end: str) -> None:
        self._out.append(start)
        self._ends.append((end, self._out))

    def _end(self, tag: Any) -> None:
        if tag == "Link":
            self._open_links = max(0, self._open_links - 1)
        elif type(tag) is not str or tag not in _INLINES:
            self._end_of_text()
        end, self._out = self._ends.pop()
        self._out.append(end)

    def _end_of_text(self) -> None:
        """Escape the words in angle brackets, now that it is known which tags have no partner."""
        if self._tags:
            for place in tags.words_among(self._tags):
                self._out[place] = escape(self._tags[place])
            self._tags, self._open_links = {}, 0

    def _text_within(self) -> str:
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

    def _slug_before(self, end: int) -> str:
        """Return the fragment of the heading that ends there, and pass over those that are not shown."""
        slug = ""
        while self._slugs and self._slugs[0][0] < end:
            _, slug = self._slugs.popleft()
        return slug

    def _with_heading_fragments(self, block: str) -> str:
        parts, done = [], 0
        for start, _ in tags.headings(block):
            parts += [block[done:start], f'<span id="{escape(next(self._html_slugs, ""))}"></span>']
            done = start
        return "".join([*parts, block[done:]])

    def _place_marks(self, extent: Any) -> None:
        while self._marks and self._marks[0][0] < extent["end"]:
            self._out.append(f'<span class="mark" id="{escape(self._marks.popleft()[1])}"></span>')

    def _footnote_list(self) -> Iterator[str]:
        """Yield the footnotes in the order of their numbers. One that nothing refers to comes last."""
        if not self._footnotes:
            return
        yield '<section class="footnotes"><ol>'
        for label in dict.fromkeys([*self._numbers, *self._footnotes]):
            back = (
                f'<a href="#fnref-{label}" aria-label="Back to the text">↩</a>'
                if label in self._numbers
                else ""
            )
            yield f'<li id="fn-{label}">{"".join(self._footnotes.get(label, []))}{back}</li>'
        yield "</ol></section>"


def _attributes(name: str, link: Any) -> str:
    address = f"mailto:{link['dest_url']}" if link["link_type"] == "Email" else link["dest_url"]
    return f'{name}="{escape(address)}"' + (f' title="{escape(link["title"])}"' if link["title"] else "")
