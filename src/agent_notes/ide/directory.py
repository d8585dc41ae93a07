"""The pages that a link can lead to, by title, for completion and workspace symbols."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, decision_records, scope
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places

_RANKS = {
    Lifecycle.IMPLEMENTED: 0,
    Lifecycle.PROPOSED: 0,
    None: 1,
    Lifecycle.UNKNOWN: 1,
    Lifecycle.REJECTED: 2,
    Lifecycle.ARCHIVED: 3,
}


class Edition(NamedTuple):
    path: str
    title: str


class Entry(NamedTuple):
    """A document in all its languages. The main one has the key None."""

    editions: dict[str | None, Edition]
    lifecycle: Lifecycle | None
    note_class: str
    titles: str
    searched: str

    @property
    def standing(self) -> str:
        return " · ".join(filter(None, (self.lifecycle, self.note_class)))

    def edition(self, language: str | None) -> Edition:
        return self.editions.get(language) or next(iter(self.editions.values()))


@per_layout
def _families(snapshot: Snapshot) -> dict[str, list[str]]:
    archived = filter(paths.is_markdown, snapshot.layout.files(snapshot.dialect.archive))
    families: dict[str, list[str]] = {}
    for path in sorted(
        dict.fromkeys([*scope.pages(snapshot).files, *archived, *decision_records.pages(snapshot)]), key=len
    ):
        families.setdefault(companions.main_file(snapshot, path), []).append(path)
    return families


def _entry(snapshot: Snapshot, main: str) -> Entry:
    editions = {
        companions.language(snapshot, file): Edition(file, title(snapshot, file))
        for file in _families(snapshot)[main]
    }
    place = places.notes(snapshot).get(main)
    titles = " ".join(edition.title for edition in editions.values()).casefold()
    searched = f"{titles} {' '.join(edition.path for edition in editions.values()).casefold()}"
    return Entry(
        editions, place.lifecycle if place else None, place.note_class if place else "", titles, searched
    )


@per_layout
def _known(_: Snapshot) -> dict[str, Entry]:
    """Entries of files that are not open. A change on disk brings a new layout, and so empties this."""
    return {}


def title(snapshot: Snapshot, path: str) -> str:
    if note := notes.read(snapshot, path):
        return note.title
    document = snapshot.document(path)
    return (
        next((heading.text for heading in document.facts.headings[:1] if heading.text), paths.name(path))
        if document
        else paths.name(path)
    )


def entries(snapshot: Snapshot) -> Iterator[Entry]:
    known = _known(snapshot)
    in_buffers = {companions.main_file(snapshot, path) for path in snapshot.overlay}
    for main in _families(snapshot):
        if main in in_buffers:
            yield _entry(snapshot, main)
        else:
            yield known.get(main) or known.setdefault(main, _entry(snapshot, main))


def matching(snapshot: Snapshot, query: str) -> list[Entry]:
    """The entries whose titles and paths hold every word of `query`, best first."""
    words = [word for word in re.split(r"[\s/]+", query.casefold()) if word.strip(".")]
    found: Iterable[Entry] = entries(snapshot)
    for word in words:
        found = [entry for entry in found if word in entry.searched]
    starts = [re.compile(rf"(?<![a-z0-9]){re.escape(word)}") for word in words]

    def rank(entry: Entry) -> tuple[int, int, int]:
        in_title = sum(bool(start.search(entry.titles)) for start in starts)
        return -in_title, _RANKS[entry.lifecycle], len(entry.titles) if words else 0

    # Newest first among equals, since names start with dates.
    return sorted(
        sorted(found, key=lambda entry: paths.name(entry.edition(None).path), reverse=True), key=rank
    )
