"""The `records` gate checks the decision records that are read in place."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.wording import shortened
from agent_notes.config import settings
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, succession
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import FileRules, Finding


def _read_record(snapshot: Snapshot, path: str) -> Note | None:
    """Return the decision record whose main file is at `path`, as a note, or None."""
    is_main = path in decision_records.pages(snapshot) and path in places.notes(snapshot)
    return notes.read(snapshot, path) if is_main else None


RULES = FileRules(_read_record)


@RULES.rule("records/unknown-status", "warning")
def unknown_status(note: Note) -> Iterator[Finding]:
    """A decision record has a status that cannot be read.

    It is still listed and searched, as of unknown standing, but it raises no objection and its guards are
    not in force. Correct the status, or give your team's word its meaning in `.agents/an.toml`.

        [records.words]
        accepted = ["signed off"]
    """
    if note.lifecycle is Lifecycle.UNKNOWN and note.record:
        message = f"this record {note.record.why_unknown}; reword it, or add the words to {settings.PATH}"
        yield Finding(note.document.line_span(note.status_line or note.title_line), message)


@RULES.rule("records/succession", "warning")
def broken_succession(note: Note) -> Iterator[Finding]:
    """A decision record names a successor or a predecessor that cannot be told, or is in a cycle.

    No other record is guessed in its place. A record that says it is superseded is not in force, whether
    or not its successor is found. Link to the other record by its file.

        Superseded by ADR-7                             two records have that number
        Superseded by [ADR-7](0007-use-disks.md)        right
    """
    snapshot = note.snapshot
    for doubt in places.collection(snapshot).doubts.get(note.path, []):
        message = f"this record {shortened(doubt.cause, 300)}"
        yield Finding(note.document.line_span(doubt.line), message, key=shortened(doubt.cause))
    later = succession.successor_chain(snapshot, note.path)
    if later and succession.successor(snapshot, later[-1]) == note.path:
        message = f"this record and `{paths.name(later[-1])}` supersede each other, so neither is in force"
        yield Finding(note.document.line_span(note.status_line or note.title_line), message, key="cycle")


@RULES.rule("records/unmarked", "warning")
def unmarked(note: Note) -> Iterator[Finding]:
    """A decision record is superseded, as its successor says, and does not say so itself.

    A reader of the record takes it as in force. Add the successor to its status.

        Status: Accepted                  wrong, once ADR-7 says that it supersedes this
        Status: Superseded by ADR-7       right
    """
    later = succession.successor(note.snapshot, note.path)
    says_superseded = note.record and note.record.status_kind == "superseded"
    is_marked = note.lifecycle is Lifecycle.ARCHIVED or says_superseded
    if later and not is_marked and not any(claim.old == note.path for claim in succession.claims(note)):
        name = paths.name(later)
        message = f"`{name}` supersedes this record, which does not say so; add that to its status"
        yield Finding(note.document.line_span(note.status_line or note.title_line), message, key=name)
