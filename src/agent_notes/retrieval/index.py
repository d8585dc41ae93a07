"""The terms of every note, kept beside the facts cache and keyed, like it, by content."""

import os
import zlib
from collections.abc import Collection, Iterator
from functools import lru_cache, partial

import msgspec
from msgspec import Struct

from agent_notes.base import workers
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import rejections, terms
from agent_notes.retrieval.terms import Bag

_FILES_WORTH_WORKERS = 100


class Passage(Struct, frozen=True, array_like=True, gc=False):
    """A rejected idea, with its note's title in front. One that starts at line 0 is a whole rejected note."""

    start: int
    end: int
    bag: Bag


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """One language of one note."""

    stamp: str
    is_chinese: bool
    title: Bag
    whole: Bag
    passages: tuple[Passage, ...]


class _Store:
    def __init__(self, root: str) -> None:
        self.file = CacheFile(
            root, "recall", source_digest(os.path.dirname(__file__), os.path.dirname(places.__file__))
        )
        stored = self.file.read()
        self.entries = msgspec.msgpack.decode(stored, type=dict[bytes, Entry]) if stored else {}


_store = lru_cache(maxsize=8)(_Store)


@per_layout
def files(snapshot: Snapshot) -> dict[str, Place]:
    """Each language of each note."""
    known = places.notes(snapshot)
    found = places.pages(snapshot)
    return {path: known[main] for path in found if (main := companions.main_file(snapshot, path)) in known}


def entries(
    snapshot: Snapshot, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Iterator[tuple[str, Place, Entry]]:
    """Brings the index up to date as it goes. `fork` needs a process without threads."""
    store, dialect = _store(snapshot.root), f"{zlib.crc32(ascii(snapshot.dialect).encode()):x}"
    wanted = {path: place for path, place in files(snapshot).items() if place.lifecycle in lifecycles}

    def stamp(path: str) -> str:
        # A translation's sections are found through its main file, so both count.
        sides = (snapshot.file(path), snapshot.file(wanted[path].path))
        return dialect + "".join(document.blob for document in sides if isinstance(document, Document))

    def is_current(path: str) -> bool:
        entry = store.entries.get(os.fsencode(path))
        return entry is not None and entry.stamp == stamp(path)

    def analyse(batch: list[str]) -> dict[bytes, Entry]:
        return {os.fsencode(path): _entry(notes.read(snapshot, path), stamp(path)) for path in batch}

    stale = [path for path in wanted if not is_current(path)] if fork else []
    if changed := len(stale) > _FILES_WORTH_WORKERS:
        jobs = [partial(analyse, stale[start::32]) for start in range(32)]
        for analysed in workers.run(jobs, workers.cores() if workers.can_fork() else 1):
            store.entries.update(analysed)
    for path, place in wanted.items():
        if not is_current(path):
            store.entries.update(analyse([path]))
            changed = changed or path not in snapshot.overlay
        yield path, place, store.entries[os.fsencode(path)]
    if changed:
        store.entries = {
            path: entry for path, entry in store.entries.items() if os.fsdecode(path) in files(snapshot)
        }
        store.file.write(msgspec.msgpack.encode(store.entries))


def _entry(note: Note | None, stamp: str) -> Entry:
    if note is None:
        return Entry(stamp, False, Bag.of([]), Bag.of([]), ())
    document, title = note.document, terms.split(note.title)
    # The skeleton's own words are in every note, and would match any query that uses them.
    skeleton = {note.title_line, note.status_line, *(heading.line for heading in document.sections)}
    lines = ["" if number in skeleton else line for number, line in enumerate(document.lines)]
    text = "\n".join([note.title, note.reason, *lines])
    whole = Bag.of(terms.split(text))
    passages = [
        Passage(start, end, Bag.of(title + terms.split("\n".join(lines[start:end]))))
        for start, end in rejections.alternatives(note)
    ]
    if note.lifecycle is Lifecycle.REJECTED:
        passages.insert(0, Passage(0, len(lines), whole))
    return Entry(stamp, terms.is_chinese(text), Bag.of(title), whole, tuple(passages))
