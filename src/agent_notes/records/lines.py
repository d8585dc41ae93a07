"""This module gives a record's lines as a reader sees them: without comments, emphasis or struck text."""

import re
import unicodedata
from collections.abc import Container, Iterable
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document

LINK = lazy_regex(
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"(?:\(\s*(?:<(?P<enclosed>[^>]*)>|(?P<written>[^)\s]*))[^)]*\)|\[(?P<reference>[^\[\]]*)\])"
)
ITEM = lazy_regex(r" ?(?:[-*+]|\d{1,3}[.)])\s+")

_MAX_LINE_LENGTH = 2000
_COMMENT = lazy_regex(r"<!--.*?-->|^\[(?://|comment)\]: [^\n]*", re.DOTALL | re.MULTILINE)
_OPENING = lazy_regex(r"[\s>]*(?P<marker>(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s+)?")
_UNTICKED = lazy_regex(r"(?:\[ \]|☐)[^\[☐☑☒]*|\[[xX]\](?!\()")
_BRACKETED_LABEL = lazy_regex(r"^【([^】]{1,20})】|^([^\W\d]+) \(([\d./-]+)\) ?:")
_BOLD = lazy_regex(r"\*\*([^*]+)\*\*")
_HTML_CELL = lazy_regex(r"</?t[dh]\b[^>]*>(?:\s*<t[dh]\b[^>]*>)?")
_STRUCK = lazy_regex(r"~~.*?~~|<(s|del|strike)>.*?</\1>")
# A second field may follow the first with nothing but its bold label to set it off.
_NEXT_LABEL = lazy_regex(r"(?<=\S)\s+(?=(?:\*\*|<b>|<strong>)[^*<:：]{1,30}(?:\*\*|</\w+>)?[:：])|<br\s*/?>")
_MARKUP = lazy_regex(
    r"(?P<kept>`[^`]+`|\]\([^)]*\))|\*+|(?<![^\W_])_+|_+(?![^\W_])|\\$"
    r"|</?(?:b|i|u|p|em|mark|strong|span|font|div|sub|sup|small|summary|details|tr|table|tbody|thead)\b[^>]*>"
)


class Line(NamedTuple):
    number: int
    text: str
    opens: bool = True
    """Whether it starts a paragraph, an item or a row."""
    stressed: str = ""
    """The line's last bold words, which may pick one of a template's statuses, or mark the winning option."""


def read_visible(document: Document, header: Container[int]) -> list[Line]:
    """Return a `Line` for each line of the document. Front matter, code and unticked boxes get no text.

    `header` has the numbers of the header's lines, where what looks like code is read as a box of fields.
    """
    commented, end, rest = document.text.rpartition("-->")
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), commented + end)
    text += re.sub(r"(?m)^\[(?://|comment)\]: .*", "", rest)
    lines: list[Line] = []
    below_headings = {heading.end_line for heading in document.facts.headings}
    for number, written in enumerate(text.split("\n")):
        opening = _OPENING.match(written)
        assert opening
        may_be_field = number in header and not written.lstrip().startswith(("```", "~~~"))
        is_hidden = number < document.facts.body_line or (document.in_code(number) and not may_be_field)
        shown = "" if is_hidden else strip_markup(written[opening.end() :])
        follows_text = bool(lines and lines[-1].text) and number not in below_headings
        opens = bool(opening["marker"]) or not follows_text or shown.startswith("|")
        bold = _BOLD.findall(written[:_MAX_LINE_LENGTH]) if shown else []
        bold = [text for text in bold if not text.endswith(":")]
        lines.append(Line(number, shown, opens, bold[-1] if bold else ""))
    return lines


def strip_markup(text: str) -> str:
    """Return a line without emphasis, HTML tags, struck text or unticked boxes. Links and code stay."""
    text = _STRUCK.sub("", unicodedata.normalize("NFC", text[:_MAX_LINE_LENGTH]).replace("&nbsp;", " "))
    text = _HTML_CELL.sub("|", _UNTICKED.sub("", text))
    text = _MARKUP.sub(lambda found: found["kept"] or "", _NEXT_LABEL.sub(" · ", text))
    plain = _BRACKETED_LABEL.sub(r"\1\2: \3", " ".join(text.split()).strip("· ")).strip()
    return "" if re.fullmatch(r"[-=]*", plain) else plain


def join_wrapped(lines: Iterable[Line]) -> list[Line]:
    """Join each line that goes on with a sentence to the line above it, and leave out the empty ones."""
    joined: list[Line] = []
    for line in lines:
        goes_on = line.text[:1].islower() or line.text.startswith("[")
        if joined and goes_on and not line.opens and len(joined[-1].text) < _MAX_LINE_LENGTH:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {line.text}")
        elif line.text:
            joined.append(line)
    return joined


def without_destinations(text: str) -> str:
    """Return the text with each Markdown link replaced by its label."""
    return LINK.sub(r"\g<label>", text)


def split_cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def is_table_rule(text: str) -> bool:
    return "|" in text and "-" in text and not text.strip("|:- \t")
