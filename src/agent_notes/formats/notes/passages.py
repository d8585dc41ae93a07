"""This module splits a note's prose into paragraphs and sentences, however the text is wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import shortened
from agent_notes.files.document import Document
from agent_notes.formats.notes import mentions
from agent_notes.markdown import escaping

_MARKER = lazy_regex(r"[\s>]*(?:(?P<opener>[-*+]|\d{1,9}[.)]|#{1,6})\s+)?")
_NO_PROSE = lazy_regex(r"[\s>|:=*_-]*|\s*<!--.*-->\s*|\s*<a [^>]*></a>\s*|\s*\[[^\]]+\]: \S+")
_END = lazy_regex(
    r"""[。！？][”」』）*_]*
      | (?=[.!?؟।])  # This spares all other characters the tests that follow.
        (?<!\b[a-z]\.[a-z])(?<!\bvs)(?<!\bcf)(?<!\betc(?=\.\)?\ [a-z]))(?<!^\d)(?<![:.]\ \d)
        [.!?؟।][)"'”’»*_]*(?=\s)""",
    re.VERBOSE,
)
_MARKUP = lazy_regex(r"(`+).+?\1|(?P<gone>\*\*|!?\[(?=[^\[\]]*\]\()|\]\([^\])\s]*\))")
_WIDE = lazy_regex("[\u3000-\u9fff\uff00-\uffef]")


class Paragraph(NamedTuple):
    """A paragraph, a list item's own text, a table's row or a heading. `end` is the line after it."""

    start: int
    end: int
    indent: int
    """The column at which its text starts."""
    is_heading: bool = False


class Sentence(NamedTuple):
    text: str
    """The sentence as it is written, joined into one line."""
    line: int
    last_line: int
    breaks: tuple[int, ...] = ()
    """The offsets in `text` at which its later lines start."""

    def cut_to(self, lines: int) -> "Sentence":
        """Return the sentence cut to at most this many lines, with `…` at a cut."""
        if len(self.breaks) < lines:
            return self
        return Sentence(f"{self.text[: self.breaks[lines - 1]].rstrip()}…", self.line, self.line + lines - 1)


def paragraphs(document: Document, start: int, end: int) -> list[Paragraph]:
    """Return the paragraphs of prose from line `start` up to line `end`, leaving out code."""
    found: list[Paragraph] = []
    for number in range(start, min(end, len(document.lines))):
        line = document.lines[number]
        marker = _MARKER.match(line)
        if not marker or document.in_code(number) or _NO_PROSE.fullmatch(line[marker.end() :]):
            continue
        continues_last = bool(found) and found[-1].end == number and not found[-1].is_heading
        if continues_last and not marker["opener"] and not line.lstrip().startswith("|"):
            found[-1] = found[-1]._replace(end=number + 1)
        else:
            found.append(Paragraph(number, number + 1, marker.end(), "#" in marker[0]))
    return found


def sentences(document: Document, paragraph: Paragraph) -> Iterator[Sentence]:
    """Yield the sentences of a paragraph, each joined into one line."""
    first, *others = document.lines[paragraph.start : paragraph.end]
    lines = [first[paragraph.indent :].strip(), *(line.lstrip("> \t").rstrip() for line in others)]
    # Chinese is wrapped anywhere, and has no space at a break.
    pieces = [line if _WIDE.match(line[-1:]) else f"{line} " for line in lines]
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    for start, stop in pairwise([0, *sentence_ends(text), len(text)]):
        if sentence := text[start:stop].strip():
            at = text.index(sentence, start)
            first_line, last_line = (bisect_right(ends, offset) for offset in (at, at + len(sentence) - 1))
            breaks = tuple(end - at for end in ends[first_line:last_line])
            yield Sentence(sentence, paragraph.start + first_line, paragraph.start + last_line, breaks)


def sentence_ends(text: str) -> list[int]:
    """Return the offset after each mark that ends a sentence. A mark in a code span ends none."""
    # The blanks of a code span would be taken for marks of emphasis.
    blank = mentions.blank_out_code(text, "x")
    return [found.end() for found in _END.finditer(blank)]


def strip_markup(text: str) -> str:
    """Return `text` without bold marks and the destinations of links. Code spans stay as they are."""
    if "**" in text or "](" in text:
        text = _MARKUP.sub(lambda found: "" if found["gone"] else found[0], text)
    return escaping.one_line(text).strip("| ")


def join_sentences(parts: Sequence[Sentence], max_length: int) -> Sentence:
    """Join as many of the first sentences as fit in `max_length`, as plain text. Only the first is cut."""
    text, last_line = shortened(strip_markup(parts[0].text), max_length), parts[0].last_line
    for sentence in parts[1:]:
        longer = text + ("" if _WIDE.match(text[-1:]) else " ") + strip_markup(sentence.text)
        if len(longer) > max_length:
            break
        text, last_line = longer, sentence.last_line
    return Sentence(text, parts[0].line, last_line)
