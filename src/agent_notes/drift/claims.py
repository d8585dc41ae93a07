"""The code spans in which a note says what the code has now, as opposed to what it had or might have had."""

import re
from collections.abc import Iterator

from agent_notes.formats.notes import mentions, tense
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import rejections

IGNORE_LINE = "<!-- an: ignore-stale -->"
IGNORE_NOTE = "<!-- an: ignore-stale-note -->"

_IGNORE = re.compile(r"<!--\s*an:\s*ignore-stale(-note)?\s*-->")


def of(note: Note) -> Iterator[Quote]:
    document = note.document
    ignored = {
        line: _IGNORE.search(mentions.without_code(document.lines[line]))
        for line in document.lines_with("ignore-stale")
    }
    if any(found and found[1] for found in ignored.values()):
        return
    skipped = rejections.undecided(note).union(line for line, found in ignored.items() if found)
    for quote, is_history in tense.of_quotes(document, skipped):
        if not is_history and not document.lines[quote.span.line].lstrip().startswith("|"):
            yield quote
