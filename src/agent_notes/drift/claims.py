"""The code spans in which a note says what the code has now, as opposed to what it had or might have had."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from agent_notes.config.dialect import ALTERNATIVES, PROBLEM
from agent_notes.drift import tense
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import rejections

IGNORE_LINE = "<!-- an: ignore-stale -->"
IGNORE_NOTE = "<!-- an: ignore-stale-note -->"

_IGNORE = re.compile(r"<!--\s*an:\s*ignore-stale(-note)?\s*-->")
_SENTENCE_END = re.compile(r"[.!?;][*_)\"”]*\s|[。！？；]")


def of(note: Note) -> Iterator[Quote]:
    document = note.document
    ignored = {
        line: _IGNORE.search(mentions.without_code(document.lines[line]))
        for line in document.lines_with("ignore-stale")
    }
    if any(found and found[1] for found in ignored.values()):
        return
    skipped = {line for line, found in ignored.items() if found}
    for heading in filter(None, (rejections.section(note, name) for name in (PROBLEM, ALTERNATIVES))):
        skipped.update(range(heading.line, document.section_end(heading)))
    for start, end in document.blocks():
        yield from _in_block(note, start, end, skipped)


def _in_block(note: Note, start: int, end: int, skipped: set[int]) -> Iterator[Quote]:
    """A block is read as a whole, since in some projects a sentence is wrapped over several lines."""
    lines = note.document.lines[start:end]
    if not any("`" in line for number, line in enumerate(lines, start) if number not in skipped):
        return
    # An item or a row starts a sentence of its own.
    prose = "".join(("。" if re.match(r"\s*(?:[-*+|]|\d+[.)])\s", line) else " ") + line for line in lines)
    prose, offset = mentions.without_code(prose), 1
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(prose)), len(prose)]
    for number, line in enumerate(lines, start):
        is_read = number not in skipped and not line.lstrip().startswith("|")
        for quote in mentions.on_line(note.document, number) if is_read else ():
            at = offset + quote.span.column
            sentence = bisect_right(ends, at)
            first, last = ends[sentence - 1], ends[sentence]
            # The span's own backticks were blanked out with it.
            before, after = prose[first:at].rstrip("_"), prose[at:last].lstrip("_")
            if not tense.is_history(before, after):
                yield quote
        offset += len(line) + 1
