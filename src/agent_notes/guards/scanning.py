"""Reads each file once for all guards, and keeps what it found until the file or the guard changes."""

import os
from collections.abc import Collection

import msgspec
from msgspec import Struct, structs

from agent_notes.files import git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.guards import allows, guard
from agent_notes.guards.allows import Allow
from agent_notes.guards.files import guardable
from agent_notes.guards.guard import Condition
from agent_notes.guards.matching import Hit, Matcher, Source
from agent_notes.markdown.text import is_binary, searchable
from agent_notes.source import comments, files


class Scan(Struct):
    """What the files hold. A path's bytes are its key, since a name need not be UTF-8."""

    contents: dict[bytes, str] = {}
    signatures: dict[bytes, str] = {}
    """The code is far more than the notes, so a file that has not been touched is not even hashed again."""
    allows: dict[bytes, list[Allow]] = {}
    breaches: dict[str, dict[bytes, list[Hit]]] = {}
    """For each condition that was tried to the end, the files that break it."""
    endless: dict[str, str] = {}
    """For each other condition, the file on which it was stopped."""


def key(condition: Condition) -> str:
    return ascii(tuple(condition))


@per_snapshot
def scan(snapshot: Snapshot) -> Scan:
    file = None
    if snapshot.disk.cache.persistent:
        version = source_digest(os.path.dirname(__file__), os.path.dirname(comments.__file__))
        file = CacheFile(snapshot.root, "guards", version)
    stored = file and file.read()
    known = msgspec.msgpack.decode(stored, type=Scan) if stored else Scan()
    found = _renewed(snapshot, known)
    # How far an expression gets depends on the machine, so a time-out is never kept.
    if file and (kept := structs.replace(found, endless={})) != known:
        file.write(msgspec.msgpack.encode(kept))
    return found


def _renewed(snapshot: Snapshot, known: Scan) -> Scan:
    """Return what `known` says of the files and guards that are as they were, and read the others."""
    conditions = {
        key(one.condition): one.condition for one in guard.in_force(snapshot) if one.condition.expression
    }
    found = _identified(snapshot, known)
    same = {name for name, content in found.contents.items() if known.contents.get(name) == content}
    found.allows = {name: own for name, own in known.allows.items() if name in same}
    for asked in conditions:
        found.breaches[asked] = {
            name: hits for name, hits in known.breaches.get(asked, {}).items() if name in same
        }
    new = [asked for asked in conditions if asked not in known.breaches]
    wanted = [os.fsdecode(name) for name in found.contents if new or name not in same]
    matchers = {asked: Matcher(condition) for asked, condition in conditions.items()}
    left_out = _left_out(snapshot, wanted, conditions.values())
    for path in wanted:
        is_changed = os.fsencode(path) not in same
        due = {
            asked: matchers[asked]
            for asked in (conditions if is_changed else new)
            if conditions[asked].covers(path)
        }
        if due or is_changed:
            _read(found, path, left_out[path] if path in left_out else files.read(snapshot, path), due)
    return found


def _identified(snapshot: Snapshot, known: Scan) -> Scan:
    """Return a scan that has only each file's signature and the hash of its content."""
    found = Scan()
    for path, signature in guardable(snapshot).items():
        name = os.fsencode(path)
        if signature:
            found.signatures[name] = ascii(signature)
        if signature and name in known.contents and found.signatures[name] == known.signatures.get(name):
            found.contents[name] = known.contents[name]
        elif path not in snapshot.overlay and snapshot.checkout.lacks(path):
            found.contents[name] = snapshot.checkout.left_out[path].blob
        else:
            found.contents[name] = blob_id(files.read(snapshot, path) or b"")
    return found


def _read(found: Scan, path: str, data: bytes | None, matchers: dict[str, Matcher]) -> None:
    """Add one file's allow comments and breaches to `found`."""
    name = os.fsencode(path)
    if data is None:  # It is tried again next time, when it may be readable.
        del found.contents[name]
        return
    if is_binary(data):
        return
    source = Source(path, searchable(data))
    if own := allows.in_file(path, source.text):
        found.allows[name] = own
    for asked, matcher in matchers.items():
        try:
            if asked not in found.endless and (hits := matcher.breaches(source)):
                found.breaches[asked][name] = hits
        except TimeoutError:
            found.endless[asked] = path
            del found.breaches[asked]


def _left_out(snapshot: Snapshot, wanted: list[str], conditions: Collection[Condition]) -> dict[str, bytes]:
    """Read from git the files in a guard's scope that a sparse checkout lacks."""
    checkout = snapshot.checkout
    lacking = [path for path in wanted if path not in snapshot.overlay and checkout.lacks(path)]
    covered = [path for path in lacking if any(condition.covers(path) for condition in conditions)]
    texts = git_objects.texts(snapshot.root, [checkout.left_out[path].blob for path in covered])
    return dict(zip(covered, texts, strict=True))
