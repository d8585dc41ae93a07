"""How many files of the code hold each term, and declare each name.

A word that is all over the code says nothing of one file. The count is of the files as git has them
staged, which it can name by content without our reading them. Without git it is of the disk.
"""

import hashlib
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from agent_notes.base import workers
from agent_notes.base.steps import Advance, Steps
from agent_notes.files import git_objects
from agent_notes.files.cache import CacheFile
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import store, terms
from agent_notes.source import files, names

_FILES_WORTH_WORKERS = 300
_BATCH = 40
_TASK = "Reading the code"

Held = dict[str, tuple[bytes, bytes]]
"""For each blob, the keys of its terms and of the names that it declares."""


class Tally(Struct, frozen=True, array_like=True):
    keys: bytes
    counts: bytes

    @classmethod
    def of(cls, counts: Counter[int]) -> "Tally":
        keys = sorted(counts)
        return cls(terms.packed(keys), terms.packed(map(counts.__getitem__, keys)))

    def __getitem__(self, key: int) -> int:
        keys = terms.unpacked(self.keys)
        at = bisect_left(keys, key)
        return terms.unpacked(self.counts)[at] if at < len(keys) and keys[at] == key else 0


class Census(Struct, frozen=True, array_like=True):
    stamp: str
    size: int
    holders: Tally
    declarers: Tally

    def rarity(self, term: int) -> float:
        return math.log((self.size + 2) / (self.holders[term] + 1))


def of(snapshot: Snapshot, *, fork: bool) -> Steps[Census]:
    if of not in snapshot.layout.memo:
        blobs = yield from _blobs(snapshot)
        stamp = hashlib.sha1("".join(blobs).encode(), usedforsecurity=False).hexdigest()
        file = CacheFile(snapshot.root, "census", store.version())
        census = msgspec.msgpack.decode(stored, type=Census) if (stored := file.read()) else None
        if not census or census.stamp != stamp:
            census = yield from _counted(stamp, (yield from _held(snapshot, blobs, fork=fork)))
            file.write(msgspec.msgpack.encode(census))
        snapshot.layout.memo[of] = census
    found: Census = snapshot.layout.memo[of]
    return found


def _blobs(snapshot: Snapshot) -> Steps[dict[str, str | None]]:
    """Each distinct content, with the path to read it from unless git has it."""
    if staged := snapshot.checkout.blobs:
        wanted = (path for path in staged if files.is_code(snapshot, path) and not files.is_generated(path))
        return dict.fromkeys(map(staged.__getitem__, wanted))
    found: dict[str, str | None] = {}
    for path in files.code_files(snapshot):
        if not files.is_generated(path):
            found[blob_id(files.read(snapshot, path) or b"")] = path
        yield None
    return found


def _held(snapshot: Snapshot, blobs: dict[str, str | None], *, fork: bool) -> Steps[Held]:
    file = CacheFile(snapshot.root, "code", store.version())
    known = msgspec.msgpack.decode(stored, type=Held) if (stored := file.read()) else {}
    held = {blob: known[blob] for blob in blobs if blob in known}
    new = [blob for blob in blobs if blob not in known]

    def texts(batch: list[str]) -> list[tuple[str, str]]:
        if batch and blobs[batch[0]] is None:
            contents: Iterable[bytes | None] = git_objects.texts(snapshot.root, batch)
        else:
            contents = (files.read(snapshot, blobs[blob] or "") for blob in batch)
        return list(zip(batch, map(files.opening, contents), strict=True))

    if fork and len(new) > _FILES_WORTH_WORKERS:
        yield Advance(_TASK, 0, len(new))
        for part in workers.in_batches(lambda batch: {blob: _keys(text) for blob, text in texts(batch)}, new):
            held.update(part)
    else:
        for start in range(0, len(new), _BATCH):
            for blob, text in texts(new[start : start + _BATCH]):
                held[blob] = _keys(text)
                yield Advance(_TASK, start, len(new))
    if new:
        file.write(msgspec.msgpack.encode(held))
    return held


def _keys(text: str) -> tuple[bytes, bytes]:
    return terms.packed(terms.held_by_code(text)), terms.packed(map(terms.key, names.declared(text)))


def _counted(stamp: str, held: Held) -> Steps[Census]:
    holders, declarers = Counter[int](), Counter[int]()
    for own_terms, own_names in held.values():
        holders.update(terms.unpacked(own_terms))
        declarers.update(terms.unpacked(own_names))
        yield None
    size = sum(bool(own_terms) for own_terms, _ in held.values())
    return Census(stamp, size, Tally.of(holders), Tally.of(declarers))
