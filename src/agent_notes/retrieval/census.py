"""This module counts how many code files contain each term, and how many declare each name.

A word that is all over the code says nothing about one file. The staged files are counted, since git gives
their content hashes without our reading them. Without git, the files on the disk are counted.
"""

import hashlib
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct

from agent_notes.base import workers
from agent_notes.base.steps import Advance, Steps
from agent_notes.documents import companions
from agent_notes.files import git_objects
from agent_notes.files.cache import CacheFile
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import store, terms
from agent_notes.source import files, names

_FILES_WORTH_WORKERS = 300
_BATCH_SIZE = 40
_TASK = "Reading the code"

KeysByBlob = dict[str, bytes]
"""The packed keys of each blob's terms, or of the names that it declares."""
Extractor = Callable[[str], Iterable[int]]


class Tally(Struct, frozen=True, array_like=True):
    """A `Tally` maps the key of a term or name to a count of files. A missing key counts 0."""

    keys: bytes
    counts: bytes

    @classmethod
    def from_counts(cls, counts: Counter[int]) -> "Tally":
        keys = sorted(counts)
        return cls(terms.pack_keys(keys), terms.pack_keys(map(counts.__getitem__, keys)))

    def __getitem__(self, key: int) -> int:
        keys = terms.unpack_keys(self.keys)
        at = bisect_left(keys, key)
        return terms.unpack_keys(self.counts)[at] if at < len(keys) and keys[at] == key else 0


class Census(Struct, frozen=True, array_like=True):
    """A `Census` counts the code files, and those that hold each term, or else declare each name."""

    stamp: str
    size: int
    holders: Tally

    def rarity(self, term: int) -> float:
        """Return the term's inverse document frequency among the code files."""
        return math.log((self.size + 2) / (self.holders[term] + 1))


EMPTY = Census("", 0, Tally(b"", b""))


def build_unit_vector(words: Iterable[tuple[int, int]], rarity: Callable[[int], float]) -> dict[int, float]:
    """Return the TF-IDF weights of these pairs of term and count, scaled to length 1."""
    weights = {term: (1 + math.log(count)) * rarity(term) for term, count in words}
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items()}


def cosine(first: dict[int, float], second: dict[int, float], min_shared: int = 0) -> float:
    """Return the cosine of two unit vectors, or 0 if they share fewer than `min_shared` terms."""
    shared = first.keys() & second.keys()
    return sum(first[term] * second[term] for term in shared) if len(shared) >= min_shared else 0


def load_census(snapshot: Snapshot, *, fork: bool) -> Steps[Census]:
    """Return how many code files hold each term."""
    return _load(snapshot, "terms", terms.distinct_code_terms, fork=fork)


def load_declarers(snapshot: Snapshot, *, fork: bool) -> Steps[Census]:
    """Return how many code files declare each compound name. A review does without this."""
    return _load(snapshot, "declared", _keys_of_declared_names, fork=fork)


def _keys_of_declared_names(text: str) -> Iterable[int]:
    return terms.keys(names.declared_compounds(text))


def _load(snapshot: Snapshot, kind: str, extract: Extractor, *, fork: bool) -> Steps[Census]:
    """Return the census of the keys that `extract` finds, which is recounted only if the code has changed."""
    memo = snapshot.layout.memo
    if (_load, kind) not in memo:
        # Git's own list tells quickly that no code was staged since, whatever happened to the notes.
        staged = snapshot.checkout.entries_except((".md", *companions.SIDECARS))
        blobs = None if staged else (yield from _find_code_blobs(snapshot))
        listed = "\0".join([snapshot.dialect.folder, *(blobs or staged)]).encode(errors="surrogatepass")
        stamp = hashlib.sha1(listed, usedforsecurity=False).hexdigest()
        file = CacheFile(snapshot.root, f"census-{kind}", store.version(), Census)
        census = file.read()
        if not census or census.stamp != stamp:
            blobs = blobs or (yield from _find_code_blobs(snapshot))
            keys_by_blob = yield from _load_keys_by_blob(snapshot, kind, extract, blobs, fork=fork)
            census = yield from _count_files(stamp, keys_by_blob)
            file.write(census)
        memo[_load, kind] = census
    found: Census = memo[_load, kind]
    return found


def _find_code_blobs(snapshot: Snapshot) -> Steps[dict[str, str | None]]:
    """Map the blob id of each code file to the path to read it from, or to None if git has the blob."""
    if staged := snapshot.checkout.blobs:
        files.check_number(snapshot, len(staged))
        wanted = (path for path in staged if files.is_code(snapshot, path) and not files.is_generated(path))
        return dict.fromkeys(map(staged.__getitem__, wanted))
    found: dict[str, str | None] = {}
    for path in files.code_files(snapshot):
        if not files.is_generated(path):
            found[blob_id(files.read(snapshot, path) or b"")] = path
        yield None
    return found


def _load_keys_by_blob(
    snapshot: Snapshot, kind: str, extract: Extractor, blobs: dict[str, str | None], *, fork: bool
) -> Steps[KeysByBlob]:
    """Return the keys that `extract` finds in each blob, reading only the blobs that are not cached."""
    file = CacheFile(snapshot.root, f"code-{kind}", store.version(), KeysByBlob)
    known = file.read() or {}
    held = {blob: known[blob] for blob in blobs if blob in known}
    new = [blob for blob in blobs if blob not in known]

    def read_blobs(batch: list[str]) -> list[tuple[str, str]]:
        """Return each blob id with the start of that blob's text."""
        if batch and blobs[batch[0]] is None:
            contents: Iterable[bytes | None] = git_objects.read_texts(snapshot.root, batch)
        else:
            contents = (files.read(snapshot, blobs[blob] or "") for blob in batch)
        return list(zip(batch, map(files.leading_text, contents), strict=True))

    def analyse_batch(batch: list[str]) -> KeysByBlob:
        return {blob: terms.pack_keys(extract(text)) for blob, text in read_blobs(batch)}

    if fork and len(new) > _FILES_WORTH_WORKERS:
        for part in (yield from workers.in_batches(_TASK, analyse_batch, new)):
            held.update(part)
    else:
        for start in range(0, len(new), _BATCH_SIZE):
            for blob, text in read_blobs(new[start : start + _BATCH_SIZE]):
                held[blob] = terms.pack_keys(extract(text))
                yield Advance(_TASK, start, len(new))
    if new:
        file.write(held)
    return held


def _count_files(stamp: str, keys_by_blob: KeysByBlob) -> Steps[Census]:
    """Return the census that counts how many of these blobs have each key."""
    holders = Counter[int]()
    for keys in keys_by_blob.values():
        holders.update(terms.unpack_keys(keys))
        yield None
    return Census(stamp, sum(map(bool, keys_by_blob.values())), Tally.from_counts(holders))
