"""What is worked out from each note, kept beside the facts cache and keyed, like it, by content."""

import os
import zlib
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache
from typing import Generic, TypeVar

import msgspec

import agent_notes.records as records
from agent_notes.base import resources, workers
from agent_notes.base.steps import Advance, Steps
from agent_notes.documents import companions, decision_records
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout, per_snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.source import names

E = TypeVar("E")

_FILES_WORTH_WORKERS = 100


@cache
def version() -> str:
    """Of all the code that the stored values come from."""
    files = (__file__, places.__file__, names.__file__, records.__file__)
    words = zlib.crc32(resources.template("record-words.toml").encode())
    return f"{source_digest(*map(os.path.dirname, files))}{words:x}"


@per_snapshot
def editions(snapshot: Snapshot) -> dict[str, Place]:
    """Each language of each note and decision record."""
    records = places.records(snapshot)
    if not records:
        return _of_notes(snapshot)
    return _of_notes(snapshot) | _among(snapshot, decision_records.pages(snapshot), records)


@per_layout
def _of_notes(snapshot: Snapshot) -> dict[str, Place]:
    return _among(snapshot, places.pages(snapshot), places.filed(snapshot))


def _among(snapshot: Snapshot, pages: Iterable[str], known: dict[str, Place]) -> dict[str, Place]:
    return {path: known[main] for path in pages if (main := companions.main_file(snapshot, path)) in known}


class Store(Generic[E]):
    def __init__(self, kind: str, entry: type[E], analyse: Callable[[Note], E], home: str = "") -> None:
        """`home` is the folder of the code that analyses, if it is not this one."""
        self._home = home
        self._kind = kind
        self._decoder = msgspec.msgpack.Decoder(dict[bytes, tuple[str, entry | None]])  # type: ignore[valid-type]
        self._analyse = analyse
        self._loaded = lru_cache(maxsize=8)(self._load)

    def _load(self, root: str) -> tuple[CacheFile, dict[bytes, tuple[str, E | None]]]:
        file = CacheFile(root, self._kind, version() + (source_digest(self._home) if self._home else ""))
        stored = file.read()
        return file, self._decoder.decode(stored) if stored else {}

    def entries(self, snapshot: Snapshot, wanted: Collection[str], *, fork: bool) -> Steps[dict[str, E]]:
        """Of those `wanted` editions that can be read. `fork` needs a process without threads."""
        file, known = self._loaded(snapshot.root)
        spelling = ascii((snapshot.dialect, snapshot.settings.records.words))
        dialect, stamps = f"{zlib.crc32(spelling.encode()):x}", {}
        for path in wanted:
            # A translation's sections are found through its main file, so both count.
            sides = (snapshot.file(path), snapshot.file(editions(snapshot)[path].path))
            stamps[path] = dialect + "".join(side.blob for side in sides if isinstance(side, Document))
            yield None
        outdated = [path for path in wanted if known.get(os.fsencode(path), ("",))[0] != stamps[path]]

        def analysed(batch: list[str]) -> dict[bytes, tuple[str, E | None]]:
            read = ((path, notes.read(snapshot, path)) for path in batch)
            return {
                os.fsencode(path): (stamps[path], self._analyse(note) if note else None)
                for path, note in read
            }

        if fork and len(outdated) > _FILES_WORTH_WORKERS:
            yield Advance("Reading the notes", 0, len(outdated))
            for part in workers.in_batches(analysed, outdated):
                known.update(part)
        else:
            for done, path in enumerate(outdated):
                known.update(analysed([path]))
                yield Advance("Reading the notes", done, len(outdated))
        if any(path not in snapshot.overlay for path in outdated):
            for gone in [path for path in known if os.fsdecode(path) not in editions(snapshot)]:
                del known[gone]
            file.write(msgspec.msgpack.encode(known))
        return {path: entry for path in wanted if (entry := known[os.fsencode(path)][1]) is not None}
