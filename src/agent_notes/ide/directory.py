"""This module lists the pages that a link can lead to, by title, for completion and workspace symbols."""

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


class Page(NamedTuple):
    """A `Page` is a document in all its languages. In `editions`, the main language has the key None."""

    editions: dict[str | None, Edition]
    lifecycle: Lifecycle | None
    note_class: str
    titles: str
    titles_and_paths: str

    @property
    def lifecycle_and_class(self) -> str:
        return " · ".join(filter(None, (self.lifecycle, self.note_class)))

    def edition(self, language: str | None) -> Edition:
        """Return the edition in `language`, or else the first one."""
        return self.editions.get(language) or next(iter(self.editions.values()))


@per_layout
def _editions_by_main_file(snapshot: Snapshot) -> dict[str, list[str]]:
    archived = filter(paths.is_markdown, snapshot.layout.files(snapshot.dialect.archive))
    families: dict[str, list[str]] = {}
    files = dict.fromkeys([*scope.pages(snapshot).files, *archived, *decision_records.pages(snapshot)])
    for path in sorted(files, key=len):
        families.setdefault(companions.main_file(snapshot, path), []).append(path)
    return families


def _read_page(snapshot: Snapshot, main: str) -> Page:
    editions = {
        companions.language(snapshot, file): Edition(file, title(snapshot, file))
        for file in _editions_by_main_file(snapshot)[main]
    }
    place = places.notes(snapshot).get(main)
    titles = " ".join(edition.title for edition in editions.values()).casefold()
    titles_and_paths = f"{titles} {' '.join(edition.path for edition in editions.values()).casefold()}"
    if not place:
        return Page(editions, None, "", titles, titles_and_paths)
    return Page(editions, place.lifecycle, place.note_class, titles, titles_and_paths)


@per_layout
def _page_cache(_: Snapshot) -> dict[str, Page]:
    """Return the cache of the pages that are not open. A change on disk brings an empty one."""
    return {}


def title(snapshot: Snapshot, path: str) -> str:
    """Return a note's title, another page's first heading, or else the file's name."""
    if note := notes.read(snapshot, path):
        return note.title
    document = snapshot.document(path)
    if document and document.facts.headings and document.facts.headings[0].text:
        return document.facts.headings[0].text
    return paths.name(path)


def all_pages(snapshot: Snapshot) -> Iterator[Page]:
    cache = _page_cache(snapshot)
    in_buffers = {companions.main_file(snapshot, path) for path in snapshot.overlay}
    for main in _editions_by_main_file(snapshot):
        if main in in_buffers:
            yield _read_page(snapshot, main)
        else:
            yield cache.get(main) or cache.setdefault(main, _read_page(snapshot, main))


def query_words(query: str) -> list[str]:
    """Split a query at spaces and slashes into case-folded words, leaving out `.` and `..`."""
    return [word for word in re.split(r"[\s/]+", query.casefold()) if word.strip(".")]


def find_pages(snapshot: Snapshot, query: str) -> list[Page]:
    """Return the pages whose titles and paths contain every word of `query`, the best first."""
    words = query_words(query)
    found: Iterable[Page] = all_pages(snapshot)
    for word in words:
        found = [page for page in found if word in page.titles_and_paths]
    starts = [re.compile(rf"(?<![a-z0-9]){re.escape(word)}") for word in words]

    def rank(page: Page) -> tuple[int, int, int]:
        """Return a sort key: most query words in the title first, then by lifecycle, then short titles."""
        in_title = sum(bool(start.search(page.titles)) for start in starts)
        return -in_title, _RANKS[page.lifecycle], len(page.titles) if words else 0

    # Newest first among equals, since names start with dates.
    newest_first = sorted(found, key=lambda page: paths.name(page.edition(None).path), reverse=True)
    return sorted(newest_first, key=rank)
