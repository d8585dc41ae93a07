"""What an editor shows between the code and the notes: citations, decisions, and the way back to the code."""

import re
from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.check import catalogue
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, refs
from agent_notes.ide.navigation import Location
from agent_notes.lint.rules import START, Finding
from agent_notes.markdown.text import Span
from agent_notes.source import usage

_MOST_DECLARATIONS = 20


def is_gated(snapshot: Snapshot, path: str) -> bool:
    """Whether `an verify` checks its citations."""
    return bool(paths.matcher(snapshot.settings.refs.include).match(path))


def hints(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """What the `refs` gate would say of a file that the settings do not give it."""
    checks = ((refs.missing_note, refs.missing_in), (refs.superseded_note, refs.superseded_in))
    for rule, check in () if is_gated(snapshot, path) else checks:
        for finding in check(snapshot, path) if catalogue.severity(snapshot, rule) else ():
            yield structs.replace(finding, rule=rule.id, severity="hint")


def cited_at(snapshot: Snapshot, path: str, at: Span) -> Location | None:
    """The note whose path holds the cursor."""
    for citation in refs.cited_in(snapshot, path):
        if citation.span.start <= at.start <= citation.span.end and snapshot.exists(citation.path):
            return Location(citation.path, START)
    return None


def quoted_at(snapshot: Snapshot, document: Document, at: Span) -> Steps[list[Location]]:
    """The file that the code span at the cursor names, or else each declaration of the name."""
    spans = mentions.on_line(document, at.line)
    quote = next(
        (quote for quote in spans if quote.span.column - 1 <= at.column <= quote.span.end_column), None
    )
    if not quote:
        return []
    meant = [path for path in usage.ending_in(snapshot, quote.path or "") if not snapshot.is_folder(path)]
    if meant:
        line = re.search(r"(?::|#L)(\d+)", quote.text)
        start = Span.at(max(0, int(line[1]) - 1)) if line else START
        return [Location(path, start) for path in meant[:_MOST_DECLARATIONS]]
    for name in _from_the_cursor(quote, at.column):
        found = []
        for holder in usage.holders(snapshot, name):
            if holder and (span := usage.declaration(holder[1], name)):
                # Of many methods with one name, those beside the rest of the quote are the likely ones.
                found.append((all(part in holder[1] for part in quote.names), Location(holder[0], span)))
            yield None
        if found:
            likely = [location for has_rest, location in found if has_rest]
            return (likely or [location for _, location in found])[:_MOST_DECLARATIONS]
    return []


def _from_the_cursor(quote: mentions.Quote, column: int) -> list[str]:
    """The part of `Store.pack` that holds the cursor, and then those before it."""
    before = quote.text[: max(0, column - quote.span.column) + 1]
    return quote.names[: max(1, len(re.findall(r"\w+", before)))][::-1]
