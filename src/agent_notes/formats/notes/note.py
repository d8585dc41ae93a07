"""A note's text, read through the project's dialect."""

import re
from typing import TYPE_CHECKING, NamedTuple

from agent_notes.base import paths
from agent_notes.base.lazy import lazy
from agent_notes.config import presets
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import companions, decision_records
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place
from agent_notes.markdown.facts import Heading

if TYPE_CHECKING:
    from agent_notes.markdown.front_matter import Field
    from agent_notes.records.record import Record

PLACEHOLDER = "<!-- TODO:"
"""Opens the comment that stands where an author has yet to write."""

STATUS_KEY, REASON_KEY, ARCHIVED_KEY = "status", "reason", "archived"
"""In front matter."""

_HEADER_LINES = 40
_SEPARATORS = " \t-–—―−:：,，"


class Status(NamedTuple):
    """What a status line says, however it is punctuated."""

    lifecycle: Lifecycle
    word: str
    rest: str
    """The reason for a rejection. After any other status, text that should not be there."""


class Note:
    """One language of a note."""

    record: "Record | None" = None
    """What was read from it, if it is a decision record."""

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

    @lazy
    def title_line(self) -> int:
        """Where the title belongs."""
        line = self.document.facts.body_line if self.dialect.allows_front_matter else 0
        while line and line + 1 < len(self.document.lines) and not self.document.lines[line].strip():
            line += 1
        return line

    @lazy
    def title(self) -> str:
        heading = next((heading for heading in self.document.facts.headings if heading.level == 1), None)
        if heading is None:
            return self.field("title") or paths.name(self.path).removesuffix(".md")
        prefixes = "|".join(
            re.escape(prefix.rstrip(" :：")) for prefix in (self.dialect.title_prefix, "Agent Note") if prefix
        )
        return re.sub(rf"^(?:{prefixes})\s*[:：]\s*", "", heading.text).removeprefix(
            self.dialect.title_prefix
        )

    @lazy
    def status_line(self) -> int | None:
        """The first line of the header that is a status, or else the first that looks like one.

        Where the header has neither, it is the front matter's line.
        """
        document, label = self.document, self.dialect.loose_status_label
        start = document.facts.body_line
        alike = None
        for number, line in enumerate(document.head[start : start + _HEADER_LINES], start):
            if label.match(line) and not document.in_code(number):
                if self.dialect.is_status_line(line):
                    return number
                alike = number if alike is None else alike
        return (
            alike
            if alike is not None or not self.fields.get(STATUS_KEY)
            else self.fields[STATUS_KEY].span.line
        )

    @lazy
    def fields(self) -> "dict[str, Field]":
        """Those of its front matter."""
        if not self.document.facts.body_line:
            return {}
        from agent_notes.markdown import front_matter  # It takes 2 ms to import, and few notes have any.

        return {key.lower(): field for key, field in front_matter.read(self.document.lines).items()}

    def field(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    @property
    def has_status_in_front_matter(self) -> bool:
        return self.status_line is not None and self.status_line < self.document.facts.body_line

    @property
    def status_text(self) -> str:
        """All that follows the status's label."""
        if self.has_status_in_front_matter:
            return self.field(STATUS_KEY)
        line = "" if self.status_line is None else self.document.head[self.status_line]
        return self.dialect.loose_status_label.sub("", line, 1).strip()

    @lazy
    def status(self) -> Status | None:
        found = _read_status(self.dialect, self.status_text)
        if found and found.lifecycle is Lifecycle.REJECTED and self.has_status_in_front_matter:
            return found._replace(rest=found.rest or self.field(REASON_KEY))
        return found

    @property
    def reason(self) -> str:
        """Why it was rejected, if it was."""
        status = self.as_headed().status
        return status.rest if status and status.lifecycle is Lifecycle.REJECTED else ""

    def as_headed(self) -> "Note":
        """A translation's header may be in its own language, or in English, whatever the project's is."""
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
        """The line at which the header ends."""
        return len(self.document.head)

    @lazy
    def _sections(self) -> dict[str, Heading]:
        return {
            self.dialect.unnumbered(heading.title): heading for heading in reversed(self.document.sections)
        }

    def section(self, name: str) -> Heading | None:
        for spelling in self.dialect.spellings(name):
            if spelling in self._sections:
                return self._sections[spelling]
        return None


def _read_status(dialect: Dialect, said: str) -> Status | None:
    words = [(word, lifecycle) for lifecycle, words in dialect.statuses.items() for word in words]
    for word, lifecycle in sorted(words, key=lambda entry: -len(entry[0])):
        if found := re.match(rf"([*_`]*){re.escape(word)}\1(?![A-Za-z0-9])", said, re.IGNORECASE):
            rest = said[found.end() :]
            for separator in dialect.reason_separators:
                if rest.startswith(separator):
                    return Status(lifecycle, word, rest.removeprefix(separator).strip())
            return Status(lifecycle, word, rest.lstrip(_SEPARATORS) if rest not in (".", "。") else "")
    return None


def read(snapshot: Snapshot, path: str) -> Note | None:
    """The well-placed note or decision record, or the translation of one, at `path`."""
    known = places.records(snapshot) if path in decision_records.pages(snapshot) else places.filed(snapshot)
    place = known.get(path) or known.get(companions.main_file(snapshot, path))
    document = snapshot.document(path) if place and paths.is_markdown(path) else None
    if not place or not document:
        return None
    if place.is_record and (record := decision_records.read(snapshot, path)):
        from agent_notes.formats.notes.record_note import RecordNote  # It builds on this module.

        return RecordNote(snapshot, place, record)
    return Note(snapshot, place, document)


@per_snapshot
def title_of(snapshot: Snapshot, path: str) -> str:
    """Return the note's title, or its file's name if it cannot be read."""
    note = read(snapshot, path)
    return note.title if note else paths.name(path)


@per_snapshot
def active(snapshot: Snapshot, path: str) -> Note | None:
    """The note at `path`, if the format gate applies to it."""
    place = places.filed(snapshot).get(path)
    return read(snapshot, path) if place and place.lifecycle is not Lifecycle.ARCHIVED else None


def unarchived(snapshot: Snapshot, path: str) -> Note | None:
    """Return the note or decision record whose main file is at `path`, unless it is archived."""
    if path not in decision_records.pages(snapshot):
        return active(snapshot, path)
    place = places.records(snapshot).get(path)
    return read(snapshot, path) if place and place.lifecycle is not Lifecycle.ARCHIVED else None
