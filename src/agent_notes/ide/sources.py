"""What an editor shows of a source file by itself: the citations of notes."""

from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.check import catalogue
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import refs
from agent_notes.ide.navigation import Location, verdict_of
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Span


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
            return verdict_of(snapshot, citation.path)
    return None
