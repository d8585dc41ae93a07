"""This module reads a note's title, status and sections, as the project's dialect spells them."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_notes.base import paths
from agent_notes.config import presets
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import companions, decision_records
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place
from agent_notes.markdown import front_matter
from agent_notes.markdown.facts import Heading
from agent_notes.markdown.text import Span

if TYPE_CHECKING:
    from agent_notes.markdown.front_matter import Field
    from agent_notes.records.record import Record

PLACEHOLDER = "<!-- TODO:"
"""The start of the comment that stands where an author has yet to write."""

# These are the keys of a note's front matter.
STATUS_KEY = "status"
REASON_KEY = "reason"
ARCHIVED_KEY = "archived"

_MAX_HEADER_LINES = 40
_SEPARATORS = " \t-–—―−:：,，"


class Status(NamedTuple):
    """The parts of a status line, however it is punctuated."""

    lifecycle: Lifecycle
    word: str
    rest: str
    """The reason for a rejection. After any other status, text that should not be there."""


class Note:
    """A `Note` is one edition of a note: its main file, or one translation."""

    record: "Record | None" = None
    """The parsed decision record, if the file is one."""

    def __init__(
        self, snapshot: Snapshot, place: Place, document: Document, dialect: Dialect | None = None
    ) -> None:
        assert place.lifecycle
        self.snapshot = snapshot
        self.dialect = dialect or snapshot.dialect
        self.place = place
        self.lifecycle = place.lifecycle
        self.document = document
        self.path = document.path

    @cached_property
    def title_line(self) -> int:
        """Return the number of the line on which the title belongs, whether or not it is there."""
        line = self.document.facts.body_line if self.dialect.allows_front_matter else 0
        while line and line + 1 < len(self.document.lines) and not self.document.lines[line].strip():
            line += 1
        return line

    @property
    def title_span(self) -> Span:
        return self.document.line_span(self.title_line)

    @property
    def title_heading(self) -> Heading | None:
        """Return the first heading if it is of level 1, or else None."""
        headings = self.document.facts.headings
        return headings[0] if headings and headings[0].level == 1 else None

    @cached_property
    def title(self) -> str:
        """Return the first `#` heading less its prefix, or else the `title` field or the file's name."""
        heading = next((heading for heading in self.document.facts.headings if heading.level == 1), None)
        if heading is None:
            return self.field("title") or paths.name(self.path).removesuffix(".md")
        prefix = self.dialect.title_prefix
        labels = "|".join(re.escape(label.rstrip(" :：")) for label in (prefix, "Agent Note") if label)
        return re.sub(rf"^(?:{labels})\s*[:：]\s*", "", heading.text).removeprefix(prefix)

    @cached_property
    def status_line(self) -> int | None:
        """Return the number of the line that gives the status, or None.

        A true status line in the header comes first, then one that looks like it, then the front matter's.
        """
        document, label = self.document, self.dialect.loose_status_label
        start = document.facts.body_line
        lookalike = None
        for number, line in enumerate(document.head[start : start + _MAX_HEADER_LINES], start):
            if label.match(line) and not document.in_code(number):
                if self.dialect.is_status_line(line):
                    return number
                lookalike = number if lookalike is None else lookalike
        if lookalike is None and (field := self.fields.get(STATUS_KEY)):
            return field.span.line
        return lookalike

    @cached_property
    def fields(self) -> "dict[str, Field]":
        """Return the fields of the front matter, by their keys in lower case."""
        if not self.document.facts.body_line:
            return {}
        return {key.lower(): field for key, field in front_matter.read(self.document.lines).items()}

    def field(self, key: str) -> str:
        """Return the text of a field of the front matter, or "" if there is no such field."""
        return self.fields[key].text if key in self.fields else ""

    @property
    def has_status_in_front_matter(self) -> bool:
        return self.status_line is not None and self.status_line < self.document.facts.body_line

    @property
    def status_text(self) -> str:
        """Return all the text that follows the status's label."""
        if self.has_status_in_front_matter:
            return self.field(STATUS_KEY)
        line = "" if self.status_line is None else self.document.head[self.status_line]
        return self.dialect.loose_status_label.sub("", line, 1).strip()

    @cached_property
    def status(self) -> Status | None:
        """Return the parsed status, or None if it is missing or the dialect does not know its word."""
        status = _parse_status(self.dialect, self.status_text)
        if status and status.lifecycle is Lifecycle.REJECTED and self.has_status_in_front_matter:
            return status._replace(rest=status.rest or self.field(REASON_KEY))
        return status

    @property
    def reason(self) -> str:
        """Return why the note was rejected, or "" if it was not."""
        status = self.in_header_dialect().status
        return status.rest if status and status.lifecycle is Lifecycle.REJECTED else ""

    def in_header_dialect(self) -> "Note":
        """Return this note as read in the first dialect that finds its status line, or else as it is.

        A translation's header may be in its own language, or in English, whatever the project's is.
        """
        if self.status_line is not None:
            return self
        dialects = (presets.load(name).notes for name in presets.names())
        readings = (Note(self.snapshot, self.place, self.document, dialect) for dialect in dialects)
        return next((reading for reading in readings if reading.status_line is not None), self)

    @property
    def sections(self) -> list[Heading]:
        return self.document.sections

    @property
    def body_line(self) -> int:
        """Return the number of the first line after the header."""
        return len(self.document.head)

    @cached_property
    def _sections_by_title(self) -> dict[str, Heading]:
        headings = reversed(self.document.sections)  # Of two with the same title, the first wins.
        return {self.dialect.unnumbered(heading.title): heading for heading in headings}

    def section(self, name: str) -> Heading | None:
        """Return the heading of the section `name`, in any of the dialect's spellings, or None."""
        for spelling in self.dialect.spellings(name):
            if spelling in self._sections_by_title:
                return self._sections_by_title[spelling]
        return None


def _parse_status(dialect: Dialect, text: str) -> Status | None:
    """Parse the text after a status label. Return None unless it starts with a known status word."""
    words = [(word, lifecycle) for lifecycle, words in dialect.statuses.items() for word in words]
    for word, lifecycle in sorted(words, key=lambda entry: -len(entry[0])):
        if found := re.match(rf"([*_`]*){re.escape(word)}\1(?![A-Za-z0-9])", text, re.IGNORECASE):
            rest = text[found.end() :]
            for separator in dialect.reason_separators:
                if rest.startswith(separator):
                    return Status(lifecycle, word, rest.removeprefix(separator).strip())
            return Status(lifecycle, word, rest.lstrip(_SEPARATORS) if rest not in (".", "。") else "")
    return None


def read(snapshot: Snapshot, path: str) -> Note | None:
    """Return the well-placed note or decision record at `path`, or the translation there, or None."""
    known = places.records(snapshot) if path in decision_records.pages(snapshot) else places.filed(snapshot)
    place = known.get(path) or known.get(companions.main_file(snapshot, path))
    document = snapshot.document(path) if place and paths.is_markdown(path) else None
    if not place or not document:
        return None
    if place.is_record and (record := decision_records.read(snapshot, path)):
        from agent_notes.formats.notes.record_note import RecordNote  # It takes 25 ms, and imports us.

        return RecordNote(snapshot, place, record)
    return Note(snapshot, place, document)


@per_snapshot
def title_of(snapshot: Snapshot, path: str) -> str:
    """Return the note's title, or its file's name if it cannot be read."""
    note = read(snapshot, path)
    return note.title if note else paths.name(path)


@per_snapshot
def read_active(snapshot: Snapshot, path: str) -> Note | None:
    """Return the well-placed note whose main file is at `path`, or None if it is archived or no note."""
    place = places.filed(snapshot).get(path)
    return read(snapshot, path) if place and place.lifecycle is not Lifecycle.ARCHIVED else None


def read_unarchived(snapshot: Snapshot, path: str) -> Note | None:
    """Return the note or decision record whose main file is at `path`, unless it is archived."""
    if path not in decision_records.pages(snapshot):
        return read_active(snapshot, path)
    place = places.records(snapshot).get(path)
    return read(snapshot, path) if place and place.lifecycle is not Lifecycle.ARCHIVED else None
