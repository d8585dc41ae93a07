"""This module makes the files of a site, and puts them into its folder."""

import datetime
from functools import partial
from typing import NamedTuple

from agent_notes.base import resources, workers
from agent_notes.base.steps import Steps
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.retrieval.store import editions
from agent_notes.site import addresses, cards, forwarding, lists, note_pages, pictures, search_data
from agent_notes.site.cards import Card
from agent_notes.site.folder import ASSETS, SEARCH_DATA, Folder
from agent_notes.site.templating import Templates

_TASK = "Writing the notes' pages"
_MAX_NOTES_WITHOUT_WORKERS = 40


class Written(NamedTuple):
    """The result of writing the pages of some notes, which a worker sends back."""

    cards: dict[str, Card]
    chunks: set[str]
    pictures: pictures.Pictures
    advice: list[str]
    changed: list[str]

    def add(self, other: "Written") -> None:
        self.cards.update(other.cards)
        self.chunks.update(other.chunks)
        self.pictures.update(other.pictures)
        self.advice.extend(other.advice)
        self.changed.extend(other.changed)


class Writer:
    def __init__(self, snapshot: Snapshot, folder: Folder, *, fork: bool) -> None:
        self._snapshot = snapshot
        self._folder = folder
        known = editions(snapshot)
        # The newest comes first, and each main file before its translations.
        self._editions = sorted(
            filter(snapshot.document, known),
            key=lambda path: (known[path].date or "", known[path].path, -len(path)),
            reverse=True,
        )
        self._families: dict[str, list[str]] = {}
        for path in self._editions:
            self._families.setdefault(known[path].path, []).append(path)
        self._fork = fork and workers.can_fork() and len(self._families) > _MAX_NOTES_WITHOUT_WORKERS
        tags = {companions.language(snapshot, path) for path in self._editions}
        self._templates = Templates(snapshot, sorted(filter(None, tags)))
        self._former = forwarding.former_addresses(snapshot, self._editions)
        self._former_by_note: dict[str, list[str]] = {}
        for address, meant in self._former.items():
            self._former_by_note.setdefault(meant[0], []).append(address)

    def foreseen_names(self) -> set[str]:
        """Return the files that are known before a page is made. Images and some lists are not."""
        pages = (addresses.page(self._snapshot, path) for path in self._editions)
        tags = (None, *self._templates.tags)
        listing = (addresses.of_list(name, tag) for name in lists.NAMES for tag in tags)
        return {*pages, *self._former, *listing, *ASSETS, SEARCH_DATA}

    def write_notes(self) -> Steps[Written]:
        """Write every note's pages, on all cores if that pays, and yield the progress."""
        mains = list(self._families)
        # The first note loads the templates and fills the snapshot's tables, which the workers then inherit.
        written = self._write_pages(mains[:1])
        for part in (yield from workers.in_batches(_TASK, self._write_pages, mains[1:], fork=self._fork)):
            written.add(part)
        return written

    def _write_pages(self, mains: list[str]) -> Written:
        """Write the pages of some notes. It is faster to do each step for all than all steps for each."""
        snapshot, templates = self._snapshot, self._templates
        written = Written({}, set(), {}, [], [])
        paths = (path for main in mains for path in self._families[main])
        loaded = [note for path in paths if (note := notes.read(snapshot, path))]
        for note in loaded:
            written.cards[note.path], chunks = cards.read(note)
            written.chunks.update(chunks)
        files = {}
        for note in loaded:
            page = note_pages.render_page(templates, note, written.cards[note.path])
            files[addresses.page(snapshot, note.path)] = page.html
            for address in self._former_by_note.get(note.path, []):
                meant = self._former[address]
                files[address] = note_pages.render_forwarding_page(templates, snapshot, address, meant)
            written.pictures.update(page.pictures)
            written.advice.extend(page.advice)
        written.changed.extend(self._put_files(files))
        return written

    def write_shared_files(self, written: Written, today: datetime.date) -> list[str]:
        """Write the lists, the search and the images, and return the files that changed."""
        ordered = [written.cards[path] for path in self._editions]
        jobs = [lambda: {SEARCH_DATA: search_data.script(ordered, written.chunks)}]
        for tag in (None, *self._templates.tags):
            jobs.append(partial(lists.render_pages, self._templates, self._snapshot, ordered, tag, today))
        files = {name: resources.template(f"site/{name}").encode() for name in ASSETS}
        for part in workers.run(jobs, workers.cores() if self._fork else 1):
            files |= part
        self._folder.claim({*files, *written.pictures})
        changed = self._put_files(files)
        for name, source in written.pictures.items():
            changed += self._put_files({name: pictures.content(self._snapshot, name, source)})
        return changed

    def _put_files(self, files: dict[str, bytes]) -> list[str]:
        """Write the files into the site's folder, and return the names of those that changed."""
        return [name for name, data in files.items() if self._folder.put(name, data)]
