"""This module finds the code spans in which a note says what the code has, and not what it once had."""

import os
from collections.abc import Iterator

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.formats.notes import mentions, tense
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import rejections
from agent_notes.retrieval.store import Store
from agent_notes.source import names

IGNORE_LINE = "<!-- an: ignore-stale -->"

_IGNORE = lazy_regex(r"<!--\s*an:\s*ignore-stale(-note)?\s*-->")


class Claim(Struct, frozen=True, array_like=True, gc=False):
    """A code span that may name a path, or has compound names."""

    quote: Quote
    path: str | None
    names: frozenset[str]


def _read_claims(note: Note) -> list[Claim]:
    found = (
        Claim(quote, quote.path, frozenset(filter(names.is_compound, quote.names)))
        for quote in find_claims(note)
    )
    return [claim for claim in found if claim.path or claim.names]


STORE = Store("claims", list[Claim], _read_claims, os.path.dirname(__file__))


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
