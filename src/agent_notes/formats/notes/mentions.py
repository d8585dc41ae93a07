"""This module finds what a note quotes from the code: the paths and names in its code spans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.markdown.text import Span

# It starts with the backtick, and only then looks behind, so that the search can skip all other text.
_CODE_SPAN = lazy_regex(r"(`(?<![`\\]`)`{0,2})(?!`) ?(.{1,400}?) ?(?<!`)\1(?!`)")
_UNPAIRED = lazy_regex(r"(?<!\\)`+[^`]*\Z")
_OPENS_BLOCK = lazy_regex(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s|\|)")
_MAX_WRAPPED_LINES = 40
# A part of a path may hold whatever every system allows in a file's name.
_PART = r"""(?! )[^/\\:*?"<>|`\x00-\x1f]+?(?<! )"""
_PATH = lazy_regex(
    rf"(?:\./)?(?P<path>{_PART}(?:/{_PART})*?)/?"
    r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L\d+)?|::?(?P<inside>[A-Za-z_][\w:.]*)(?:\(\))?)?"
)
_FILE_NAME = lazy_regex(r".*\.[a-z][a-z0-9]{0,7}|\.[a-z]+|[A-Z][a-z]+file|[A-Z]{6,}")
_NAME = lazy_regex(r"[@$.]?(?P<name>[^\W\d]\w*(?:(?:\.|::|#|->)\w+)*)[!?]?(?:\([^`]*\)|<[^`]*>|\[\])?")

_IN_PACKAGE = lazy_regex(
    r"[\w./-]+/[\w-]+\.(?P<name>(?:[A-Z][a-z]|[a-z]\w*[A-Z])\w*(?:\.\w+)*)(?:\([^`]*\))?"
)
"""This matches a name as Go writes it: `pkg/exec.mergeEnv`. A file's suffix has no capital letter."""


class Quote(NamedTuple):
    """The text of one code span."""

    text: str
    span: Span

    @property
    def path(self) -> str | None:
        """Return the path that the text may name, less any line number, or None. `Store.path` fits too."""
        found = _PATH.fullmatch(self.text)
        is_path = found and ("/" in self.text or _FILE_NAME.fullmatch(found["path"]))
        return found["path"] if found and is_path else None

    @property
    def names(self) -> list[str]:
        """Return the parts of a name such as `Store.packRuns()`, if the text is one, or `path::name`."""
        in_file = _PATH.fullmatch(self.text) if self.path else None
        name = in_file["inside"] if in_file else None
        found = _NAME.fullmatch(name or self.text) or _IN_PACKAGE.fullmatch(self.text)
        return re.findall(r"\w+", found["name"]) if found else []

    def with_name(self, old: str, new: str) -> str:
        """Return the text with each whole word `old` replaced by `new`."""
        return re.sub(rf"\b{re.escape(old)}\b", new, self.text)


def quotes_on_line(document: Document, line: int) -> Iterator[Quote]:
    """Yield the code spans that stand wholly on a line."""
    if document.in_code(line) or "`" not in (text := document.line(line)):
        return
    above = open_span_above(document, line)
    for found in _CODE_SPAN.finditer(above + text):
        start, end = (offset - len(above) for offset in found.span(2))
        if found.start() >= len(above):
            yield Quote(found[2], Span.on(line, start, end))


def open_span_above(document: Document, line: int) -> str:
    """Return the text so far of a code span that the lines above `line` leave open, or ""."""
    lines, first = document.lines, line
    if line >= len(lines):
        return ""
    earliest = max(0, line - _MAX_WRAPPED_LINES)
    while first > earliest and lines[first - 1].strip() and not _OPENS_BLOCK.match(lines[first]):
        if document.in_code(first - 1) or lines[first - 1].startswith("#"):
            break
        first -= 1
    above = "".join(f"{text} " for text in lines[first:line])
    unpaired = _UNPAIRED.search(blank_out_code(above)) if "`" in above else None
    return above[unpaired.start() :] if unpaired else ""


def quotes(document: Document) -> Iterator[Quote]:
    """Yield each code span of the document that stands wholly on one line, outside code blocks."""
    for line in document.lines_with("`"):
        yield from quotes_on_line(document, line)


def code_spans_in(text: str) -> list[str]:
    """Return the text of each code span in a piece of prose."""
    return [found[2] for found in _CODE_SPAN.finditer(text)]


def blank_out_code(text: str, blank: str = "_") -> str:
    """Return `text` with each character of each code span replaced by `blank`, so that offsets hold."""
    return _CODE_SPAN.sub(lambda found: blank * len(found[0]), text) if "`" in text else text
