"""This module caches what is worked out from each note, beside the facts cache and also keyed by content."""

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
_Encoded = dict[bytes, tuple[str, msgspec.Raw]]
"""Each path maps to a stamp of its content, and to its value, which is decoded only if it is asked for."""

_FILES_WORTH_WORKERS = 100
_TASK = "Reading the notes"


@cache
def version() -> str:
    """Return a digest of all the code and data that the stored values come from."""
    files = (__file__, places.__file__, names.__file__, records.__file__)
    words = zlib.crc32(resources.template("record-words.toml").encode())
    return f"{source_digest(*map(os.path.dirname, files))}{words:x}"


@per_snapshot
def editions(snapshot: Snapshot) -> dict[str, Place]:
    """Map the path of each language's file of each note and decision record to the note's place."""
    records = places.records(snapshot)
    if not records:
        return _find_note_editions(snapshot)
    return _find_note_editions(snapshot) | _map_to_places(snapshot, decision_records.pages(snapshot), records)


@per_layout
def _find_note_editions(snapshot: Snapshot) -> dict[str, Place]:
    return _map_to_places(snapshot, places.pages(snapshot), places.filed(snapshot))


def _map_to_places(snapshot: Snapshot, pages: Iterable[str], known: dict[str, Place]) -> dict[str, Place]:
    """Map each page whose main file is in `known` to that main file's place."""
    return {path: known[main] for path in pages if (main := companions.main_file(snapshot, path)) in known}


class Store(Generic[E]):
    def __init__(self, kind: str, entry: type[E], analyse: Callable[[Note], E], home: str = "") -> None:
        """Set up a cache of what `analyse` gives for each note. A change to the code in `home` voids it."""
        self._home = home
        self._kind = kind
        self._decoder = msgspec.msgpack.Decoder(entry | None)
        self._analyse = analyse
        self._load_once = lru_cache(maxsize=8)(self._load)

    def _load(self, root: str) -> tuple[CacheFile[_Encoded], _Encoded, dict[str, tuple[str, E | None]]]:
        """Return the cache file, its contents, and a place for the decoded values with their stamps."""
        home_version = source_digest(self._home) if self._home else ""
        file = CacheFile(root, self._kind, version() + home_version, _Encoded)
        return file, file.read() or {}, {}

    def entries(self, snapshot: Snapshot, wanted: Collection[str], *, fork: bool) -> Steps[dict[str, E]]:
        """Return the value for each readable path in `wanted`. `fork` needs a process without threads."""
        file, known, decoded = self._load_once(snapshot.root)
        spelling = ascii((snapshot.dialect, snapshot.settings.records.words))
        dialect, stamps = f"{zlib.crc32(spelling.encode()):x}", {}
        for path in wanted:
            # A translation's sections are found through its main file, so both count.
            files = (snapshot.file(path), snapshot.file(editions(snapshot)[path].path))
            stamps[path] = dialect + "".join(source.blob for source in files if isinstance(source, Document))
            yield None
        outdated = [path for path in wanted if known.get(os.fsencode(path), ("",))[0] != stamps[path]]

        def analyse_batch(batch: list[str]) -> dict[str, bytes]:
            """Map each path to its encoded value, which is None if the note cannot be read."""
            read = ((path, notes.read(snapshot, path)) for path in batch)
            analysed = ((path, self._analyse(note) if note else None) for path, note in read)
            return {path: msgspec.msgpack.encode(value) for path, value in analysed}

        def keep(values: dict[str, bytes]) -> None:
            known.update((os.fsencode(path), (stamps[path], msgspec.Raw(values[path]))) for path in values)

        if fork and len(outdated) > _FILES_WORTH_WORKERS:
            for part in (yield from workers.in_batches(_TASK, analyse_batch, outdated)):
                keep(part)
        else:
            for done, path in enumerate(outdated):
                keep(analyse_batch([path]))
                yield Advance(_TASK, done, len(outdated))
        if any(path not in snapshot.overlay for path in outdated):
            for gone in [path for path in known if os.fsdecode(path) not in editions(snapshot)]:
                del known[gone]
            file.write(known)
        for path in wanted:
            stamp, encoded = known[os.fsencode(path)]
            if decoded.get(path, ("",))[0] != stamp:
                decoded[path] = stamp, self._decoder.decode(encoded)
        return {path: entry for path in wanted if (entry := decoded[path][1]) is not None}
