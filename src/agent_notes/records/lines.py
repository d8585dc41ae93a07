"""A record's lines as a reader sees them: without comments, emphasis, or what is struck out."""

import re
import unicodedata
from collections.abc import Container, Iterable
from typing import NamedTuple

from agent_notes.files.document import Document

LINK = re.compile(
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"(?:\(\s*(?:<(?P<enclosed>[^>]*)>|(?P<written>[^)\s]*))[^)]*\)|\[(?P<reference>[^\[\]]*)\])"
)
ITEM = re.compile(r" ?(?:[-*+]|\d{1,3}[.)])\s+")

_LONGEST = 2000
_COMMENT = re.compile(r"<!--.*?-->|^\[(?://|comment)\]: [^\n]*", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"[\s>]*(?P<marker>(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s+)?")
_UNTICKED = re.compile(r"(?:\[ \]|☐)[^\[☐☑☒]*|\[[xX]\](?!\()")
_BRACKETED_LABEL = re.compile(r"^【([^】]{1,20})】|^([^\W\d]+) \(([\d./-]+)\) ?:")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_HTML_CELL = re.compile(r"</?t[dh]\b[^>]*>(?:\s*<t[dh]\b[^>]*>)?")
_STRUCK = re.compile(r"~~.*?~~|<(s|del|strike)>.*?</\1>")
# A second field may follow the first with nothing but its bold label to set it off.
_NEXT_LABEL = re.compile(r"(?<=\S)\s+(?=(?:\*\*|<b>|<strong>)[^*<:：]{1,30}(?:\*\*|</\w+>)?[:：])|<br\s*/?>")
_MARKUP = re.compile(
    r"(?P<kept>`[^`]+`|\]\([^)]*\))|\*+|(?<![^\W_])_+|_+(?![^\W_])|\\$"
    r"|</?(?:b|i|u|p|em|mark|strong|span|font|div|sub|sup|small|summary|details|tr|table|tbody|thead)\b[^>]*>"
)


class Line(NamedTuple):
    number: int
    text: str
    opens: bool = True
    """Whether it starts a paragraph, an item or a row."""
    stressed: str = ""
    """Its last bold words, which may pick one of a template's statuses, or mark an option as the winner."""


def visible(document: Document, header: Container[int]) -> list[Line]:
    """Return one for each line of the document. Front matter, code and unticked boxes have no text.

    In the `header`, what looks like code is more likely a box of fields, and so is read.
    """
    commented, end, rest = document.text.rpartition("-->")
    text = _COMMENT.sub(_blanked, commented + end) + re.sub(r"(?m)^\[(?://|comment)\]: .*", "", rest)
    found: list[Line] = []
    below_headings = {heading.end_line for heading in document.facts.headings}
    for number, written in enumerate(text.split("\n")):
        opening = _OPENING.match(written)
        assert opening
        is_hidden = number < document.facts.body_line
        is_hidden |= document.in_code(number) and (
            number not in header or written.lstrip().startswith(("```", "~~~"))
        )
        said = "" if is_hidden else cleaned(written[opening.end() :])
        follows_text = bool(found and found[-1].text) and number not in below_headings
        opens = bool(opening["marker"]) or not follows_text or said.startswith("|")
        bold = [text for text in _BOLD.findall(written[:_LONGEST]) if not text.endswith(":")] if said else []
        found.append(Line(number, said, opens, bold[-1] if bold else ""))
    return found


def _blanked(comment: re.Match[str]) -> str:
    return "\n" * comment[0].count("\n")


def cleaned(text: str) -> str:
    text = _STRUCK.sub("", unicodedata.normalize("NFC", text[:_LONGEST]).replace("&nbsp;", " "))
    text = _HTML_CELL.sub("|", _UNTICKED.sub("", text))
    text = _MARKUP.sub(lambda found: found["kept"] or "", _NEXT_LABEL.sub(" · ", text))
    said = _BRACKETED_LABEL.sub(r"\1\2: \3", " ".join(text.split()).strip("· ")).strip()
    return "" if re.fullmatch(r"[-=]*", said) else said


def unwrapped(lines: Iterable[Line]) -> list[Line]:
    """Join each line that goes on with a sentence to the line above it, and leave out the empty ones."""
    found: list[Line] = []
    for line in lines:
        goes_on = line.text[:1].islower() or line.text.startswith("[")
        if found and goes_on and not line.opens and len(found[-1].text) < _LONGEST:
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {line.text}")
        elif line.text:
            found.append(line)
    return found


def without_destinations(text: str) -> str:
    return LINK.sub(r"\g<label>", text)


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def is_table_rule(text: str) -> bool:
    return "|" in text and "-" in text and not text.strip("|:- \t")
