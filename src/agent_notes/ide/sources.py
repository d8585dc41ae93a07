"""This module checks and follows the citations of notes in one source file, for an editor."""

from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.check import catalogue
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import refs
from agent_notes.ide.navigation import Location, locate_verdict
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Span


def is_gated(snapshot: Snapshot, path: str) -> bool:
    """Return whether `an verify` checks the file's citations."""
    return bool(paths.matcher(snapshot.settings.refs.include).match(path))


def hints(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """Yield as hints what the `refs` gate would find in a file that the settings leave out of it."""
    if is_gated(snapshot, path):
        return
    checks = (
        (refs.missing_note, refs.report_missing_notes),
        (refs.superseded_note, refs.report_superseded_notes),
    )
    for rule, check in checks:
        if catalogue.severity(snapshot, rule):
            for finding in check(snapshot, path):
                yield structs.replace(finding, rule=rule.id, severity="hint")


def cited_at(snapshot: Snapshot, path: str, at: Span) -> Location | None:
    """Return the place of the verdict in the note whose citation holds the cursor, or None."""
    for citation in refs.citations_in(snapshot, path):
        if citation.span.start <= at.start <= citation.span.end and snapshot.exists(citation.path):
            return locate_verdict(snapshot, citation.path)
    return None
