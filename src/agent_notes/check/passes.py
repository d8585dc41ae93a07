"""This module remembers which files passed the rules, so that they are not checked again until they may fail.

A pass is kept for a batch of files, with a hash of every file that the rules read for it. It counts only
while those bytes are the same, and so are our code, the settings, the names in git's index and the entries
of each folder that was listed. No timestamp is trusted, and no finding is stored. A batch whose rules went
past all that, as to ask whether git ignores a file, is checked each time.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base import paths, resources
from agent_notes.documents import decision_records, scope
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.disk import Disk, EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.formats.notes import places

_CODE = (
    *("base", "check", "config", "documents", "files", "guards", "lint", "records", "formats"),
    *("formats/anchors", "formats/notes", "formats/prose", "formats/work"),
)
"""These folders of the package hold the rules about one file, and all that they call."""

Listings = set[tuple[bytes, bytes]]
"""Each folder that was listed, with a hash of its entries."""


class Pass(Struct, frozen=True, array_like=True, gc=False):
    """A `Pass` says that a batch had no finding, except in the files `failed`. Paths are joined by NULs."""

    read: bytes
    digest: bytes
    """The hash of the files `read`."""
    failed: bytes


class Outcome(NamedTuple):
    """What a worker has learned from checking one batch."""

    number: int
    passed: Pass
    listings: Listings


class _Stored(NamedTuple):
    setting: bytes
    listings: Listings
    passes: dict[int, Pass]


class Passes:
    """`Passes` holds the passes of a project that still count, by the numbers of their batches."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        package = os.path.dirname(os.path.dirname(__file__))
        version = source_digest(*(os.path.join(package, folder) for folder in _CODE))
        self._file = CacheFile(snapshot.root, "passes", version, _Stored)
        self._hashed_folders = set[str]()
        setting, stored = _hash_setting(snapshot), self._file.read()
        if not stored or stored.setting != setting or not self._are_listed_alike(stored.listings):
            stored = _Stored(setting, set(), {})
        self._stored = stored

    def _are_listed_alike(self, listings: Listings) -> bool:
        return all(_hash_folder(self._snapshot, _decode(name)) == digest for name, digest in listings)

    def files_due(self, disk: Disk, number: int) -> list[str] | None:
        """Return the files of a batch that had findings, or None if its pass is void and all are due."""
        passed = self._stored.passes.get(number)
        if passed and _hash_files(disk, _split_paths(passed.read)) == passed.digest:
            return _split_paths(passed.failed)
        return None

    def outcome(self, disk: Disk, number: int, failed: Iterable[str]) -> Outcome:
        """Return the outcome of a batch that was just checked, and for which alone `disk` was read."""
        read = disk.files_read()
        passed = Pass(_join_paths(read), _hash_files(disk, read), _join_paths(failed))
        # Batches share their listings, so it is not known which of them needed a folder.
        folders = set(self._snapshot.disk.folders_listed()) - self._hashed_folders
        self._hashed_folders |= folders
        listings = {(_encode(folder), _hash_folder(self._snapshot, folder)) for folder in folders}
        return Outcome(number, passed, listings)

    def save(self, outcomes: Collection[Outcome]) -> None:
        """Add the new passes to the stored ones."""
        if outcomes:
            self._stored.passes.update((outcome.number, outcome.passed) for outcome in outcomes)
            self._stored.listings.update(*(outcome.listings for outcome in outcomes))
            self._file.write(self._stored)


def _hash_setting(snapshot: Snapshot) -> bytes:
    """Return a hash of what all batches rest on: the settings, git's names, and which file is what."""
    kinds = (
        registry.checked_files(snapshot),
        scope.pages(snapshot).files,
        places.filed(snapshot),
        decision_records.pages(snapshot),
        sorted(registry.laid_out(snapshot)),
        [format.name for format in registry.in_use(snapshot)],
        [ascii((snapshot.settings, snapshot.checkout.has_git, snapshot.checkout.prefix))],
        snapshot.checkout.entries_without_content(),
        [resources.template("record-words.toml")],
    )
    return hashlib.sha1(b"\0\0".join(map(_join_paths, kinds)), usedforsecurity=False).digest()


def _hash_folder(snapshot: Snapshot, folder: str) -> bytes:
    """Return a hash of a folder's names, of their kinds, and of where its symlinks lead."""
    listing = snapshot.disk.folder(folder)
    if not isinstance(listing, dict):
        return _encode(listing.cause)
    others = sorted(name for name, kind in listing.items() if kind is not EntryKind.FILE)
    links = (paths.join(folder, name) for name in others if listing[name] is EntryKind.SYMLINK)
    names = [*sorted(listing), "/", *others, "/", *(f"{link}/{snapshot.layout.real(link)}" for link in links)]
    return hashlib.sha1(_join_paths(names), usedforsecurity=False).digest()


def _hash_files(disk: Disk, files: Sequence[str]) -> bytes:
    """Return one hash of these files' bytes, or for a file that cannot be read, of the reason."""
    digest = hashlib.sha1(usedforsecurity=False)
    for file in map(disk.file, files):
        data = file.data if isinstance(file, Document) else ascii(file).encode()
        digest.update(b"%d\0" % len(data))
        digest.update(data)
    return digest.digest()


def _join_paths(names: Iterable[str]) -> bytes:
    return _encode("\0".join(names))


def _split_paths(joined: bytes) -> list[str]:
    return _decode(joined).split("\0") if joined else []


def _encode(text: str) -> bytes:
    """Encode any string. A path that comes from a link need not have a spelling in the system's encoding."""
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
