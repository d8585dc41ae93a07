"""A note's text, read through the project's dialect."""

import re
from functools import cached_property
from typing import NamedTuple

from agent_notes.markdown.facts import Heading
from agent_notes.notes import places
from agent_notes.notes.places import Place
from agent_notes.workspace import companions, paths
from agent_notes.workspace.dialect import PRESETS, Dialect, Lifecycle
from agent_notes.workspace.document import Document
from agent_notes.workspace.snapshot import Snapshot

PLACEHOLDER = "<!-- TODO:"
"""Opens the comment that stands where an author has yet to write."""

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

    @property
    def title_line(self) -> int:
        """Where the title belongs."""
        line = self.document.facts.body_line if self.dialect.front_matter else 0
        while line and line + 1 < len(self.document.lines) and not self.document.lines[line].strip():
            line += 1
        return line

    @cached_property
    def title(self) -> str:
        heading = next((it for it in self.document.facts.headings if it.level == 1), None)
        if heading is None:
            return paths.name(self.path).removesuffix(".md")
        prefixes = "|".join(
            re.escape(it.rstrip(" :：")) for it in (self.dialect.title_prefix, "Agent Note") if it
        )
        return re.sub(rf"^(?:{prefixes})\s*[:：]\s*", "", heading.text).removeprefix(
            self.dialect.title_prefix
        )

    @cached_property
    def status_line(self) -> int | None:
        """The first line of the header that looks like a status."""
        document, label = self.document, _label(self.dialect)
        end = document.sections[0].line if document.sections else len(document.lines)
        header = range(document.facts.body_line, min(end, document.facts.body_line + _HEADER_LINES))
        return next((n for n in header if label.match(document.lines[n]) and not document.in_code(n)), None)

    @cached_property
    def status(self) -> Status | None:
        if self.status_line is None:
            return None
        return read_status(self.dialect, self.document.lines[self.status_line])

    def as_headed(self) -> "Note":
        """A translation's header may be in its own language, or in English, whatever the project's is."""
        readings = (
            Note(self.snapshot, self.place, self.document, it) for it in (self.dialect, *PRESETS.values())
        )
        return next((it for it in readings if it.status_line is not None), self)

    def section(self, name: str) -> Heading | None:
        return next((it for it in self.document.sections if self.dialect.is_section(it.title, name)), None)


def _label(dialect: Dialect) -> re.Pattern[str]:
    loosely = re.escape(dialect.status_label.rstrip(" :："))
    return re.compile(rf" {{0,3}}{loosely}\s*[:：]\s*|{re.escape(dialect.status_label)}", re.IGNORECASE)


def read_status(dialect: Dialect, line: str) -> Status | None:
    label = _label(dialect).match(line)
    said = line[label.end() :].strip() if label else ""
    words = [(word, lifecycle) for lifecycle, words in dialect.statuses.items() for word in words]
    for word, lifecycle in sorted(words, key=lambda it: -len(it[0])):
        if found := re.match(rf"{re.escape(word)}(?![A-Za-z0-9])", said, re.IGNORECASE):
            rest = said[found.end() :]
            for separator in dialect.reason_separators:
                if rest.startswith(separator):
                    return Status(lifecycle, word, rest.removeprefix(separator).strip())
            return Status(lifecycle, word, rest.lstrip(_SEPARATORS) if rest not in (".", "。") else "")
    return None


def read(snapshot: Snapshot, path: str) -> Note | None:
    """The well-placed note, or translation of one, at `path`."""
    place = places.notes(snapshot).get(path) or places.notes(snapshot).get(
        companions.main_file(snapshot, path)
    )
    document = snapshot.document(path) if place and paths.is_markdown(path) else None
    return Note(snapshot, place, document) if place and document else None


def active(snapshot: Snapshot, path: str) -> Note | None:
    """The note at `path`, if the format gate applies to it."""
    place = places.notes(snapshot).get(path)
    return read(snapshot, path) if place and place.lifecycle is not Lifecycle.ARCHIVED else None
