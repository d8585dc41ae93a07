"""This module presents a decision record that is read in place as a `Note`."""

from functools import cached_property

from agent_notes.config.dialect import ALTERNATIVES, CONSEQUENCES, DECISION, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.note import Note, Status
from agent_notes.formats.notes.places import Place
from agent_notes.markdown.facts import Heading
from agent_notes.records import lines
from agent_notes.records.outline import HEADER_ROLES
from agent_notes.records.record import Record

_ROLES = {
    PROBLEM: ("problem",),
    DECISION: ("decision",),
    PROPOSAL: ("decision",),
    ALTERNATIVES: ("alternatives", "options", "arguments"),
    CONSEQUENCES: ("consequences",),
}


class RecordNote(Note):
    record: Record

    def __init__(self, snapshot: Snapshot, place: Place, record: Record) -> None:
        super().__init__(snapshot, place, record.document)
        self.record = record

    @cached_property
    def title_line(self) -> int:
        heading = self.record.outline.title
        return heading.line if heading else self.document.facts.body_line

    @cached_property
    def title(self) -> str:
        return lines.without_destinations(self.record.numbered_title).replace("`", "")

    @cached_property
    def status_line(self) -> int | None:
        """Return the number of the line to quote: a rejection's reason, or else the status, or None."""
        line = self.record.reason or (self.record.status and self.record.status.line)
        return line.number if line else None

    @cached_property
    def status(self) -> Status | None:
        """Return None, since a record's status is in its team's words, which no command rewrites or hides."""
        return None

    @property
    def reason(self) -> str:
        reason = self.record.reason
        return reason.text if reason and self.lifecycle is Lifecycle.REJECTED else ""

    def in_header_dialect(self) -> Note:
        """Return this note itself, since no dialect applies to a record's header."""
        return self

    @property
    def sections(self) -> list[Heading]:
        """Return the headings of the record's sections, less those that act as a header, such as Status."""
        sections = self.record.outline.sections
        return [section.heading for section in sections if section.role not in HEADER_ROLES]

    @property
    def body_line(self) -> int:
        first = next(iter(self.record.outline.sections), None)
        return first.heading.line if first else self.title_line + 1

    def section(self, name: str) -> Heading | None:
        parts = (self.record.outline.part(role) for role in _ROLES.get(name, ()))
        return next((part.heading for part in parts if part), None)
