"""This module finds the code spans in which a note says what the code has, and not what it once had."""

from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.formats.notes import mentions, tense
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import rejections

IGNORE_LINE = "<!-- an: ignore-stale -->"

_IGNORE = lazy_regex(r"<!--\s*an:\s*ignore-stale(-note)?\s*-->")


def find_claims(note: Note) -> Iterator[Quote]:
    """Yield the code spans that say what the code has, but not in tables, alternatives or ignored lines."""
    document = note.document
    markers = {
        line: _IGNORE.search(mentions.blank_out_code(document.lines[line]))
        for line in document.lines_with("ignore-stale")
    }
    if any(marker and marker[1] for marker in markers.values()):
        return
    skipped = rejections.undecided_lines(note).union(line for line, marker in markers.items() if marker)
    for quote, is_history in tense.classify_quotes(document, skipped):
        if not is_history and not document.lines[quote.span.line].lstrip().startswith("|"):
            yield quote
