"""This module reads each file once for all guards, and caches the result until the file or guard changes."""

import os
from collections.abc import Collection

from msgspec import Struct, structs

from agent_notes.files import git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.guards import allows, guard
from agent_notes.guards.allows import Allow
from agent_notes.guards.files import guardable_files
from agent_notes.guards.guard import Condition
from agent_notes.guards.matching import Hit, Matcher, Source
from agent_notes.markdown.text import decode_for_search, is_binary
from agent_notes.source import comments, files


class Scan(Struct):
    """A `Scan` holds what was found in the files. Paths are bytes, since a name need not be UTF-8."""

    contents: dict[bytes, str] = {}
    """The blob id of each file's content."""
    signatures: dict[bytes, str] = {}
    """The code is far more than the notes, so a file that has not been touched is not even hashed again."""
    allows: dict[bytes, list[Allow]] = {}
    breaches: dict[str, dict[bytes, list[Hit]]] = {}
    """The files that break each condition that was tried to the end."""
    endless: dict[str, str] = {}
    """The file on which each other condition ran out of time."""


def condition_key(condition: Condition) -> str:
    return ascii(tuple(condition))


@per_snapshot
def scan(snapshot: Snapshot) -> Scan:
    """Return the allow comments and the breaches of expressions in all files, by way of the cache."""
    if not snapshot.disk.cache.persistent:
        return _rescan(snapshot, Scan())
    version = source_digest(os.path.dirname(__file__), os.path.dirname(comments.__file__))
    file = CacheFile(snapshot.root, "guards", version, Scan)
    known = file.read() or Scan()
    found = _rescan(snapshot, known)
    # How far an expression gets depends on the machine, so a time-out is never kept.
    if (kept := structs.replace(found, endless={})) != known:
        file.write(kept)
    return found


def _rescan(snapshot: Snapshot, known: Scan) -> Scan:
    """Return an up-to-date scan, which reuses `known` for the files and guards that are unchanged."""
    in_force = (active.condition for active in guard.in_force(snapshot))
    conditions = {condition_key(condition): condition for condition in in_force if condition.expression}
    result = _hash_files(snapshot, known)
    unchanged = {name for name, content in result.contents.items() if known.contents.get(name) == content}
    result.allows = {name: in_file for name, in_file in known.allows.items() if name in unchanged}
    for guard_key in conditions:
        earlier = known.breaches.get(guard_key, {})
        result.breaches[guard_key] = {name: hits for name, hits in earlier.items() if name in unchanged}
    new = [guard_key for guard_key in conditions if guard_key not in known.breaches]
    wanted = [os.fsdecode(name) for name in result.contents if new or name not in unchanged]
    matchers = {guard_key: Matcher(condition) for guard_key, condition in conditions.items()}
    left_out = _read_left_out(snapshot, wanted, conditions.values())
    for path in wanted:
        is_changed = os.fsencode(path) not in unchanged
        untried = conditions if is_changed else new
        due = {guard_key: matchers[guard_key] for guard_key in untried if conditions[guard_key].covers(path)}
        if due or is_changed:
            _scan_file(result, path, left_out[path] if path in left_out else files.read(snapshot, path), due)
    return result


def _hash_files(snapshot: Snapshot, known: Scan) -> Scan:
    """Return a scan that has only each file's signature and the hash of its content."""
    result = Scan()
    files.check_number(snapshot, len(snapshot.checkout.blobs))
    for path, signature in guardable_files(snapshot).items():
        name = os.fsencode(path)
        if signature:
            result.signatures[name] = ascii(signature)
        if signature and name in known.contents and result.signatures[name] == known.signatures.get(name):
            result.contents[name] = known.contents[name]
        elif path not in snapshot.overlay and snapshot.checkout.lacks(path):
            result.contents[name] = snapshot.checkout.left_out[path].blob
        else:
            result.contents[name] = blob_id(files.read(snapshot, path) or b"")
    return result


def _scan_file(result: Scan, path: str, data: bytes | None, matchers: dict[str, Matcher]) -> None:
    """Add one file's allow comments and breaches to `result`."""
    name = os.fsencode(path)
    if data is None:  # It is tried again next time, when it may be readable.
        del result.contents[name]
        return
    if is_binary(data):
        return
    source = Source(path, decode_for_search(data))
    if in_file := allows.in_file(path, source.text):
        result.allows[name] = in_file
    for guard_key, matcher in matchers.items():
        try:
            if guard_key not in result.endless and (hits := matcher.breaches(source)):
                result.breaches[guard_key][name] = hits
        except TimeoutError:
            result.endless[guard_key] = path
            del result.breaches[guard_key]


def _read_left_out(
    snapshot: Snapshot, wanted: list[str], conditions: Collection[Condition]
) -> dict[str, bytes]:
    """Read from git the files in a guard's scope that a sparse checkout lacks."""
    checkout = snapshot.checkout
    lacking = [path for path in wanted if path not in snapshot.overlay and checkout.lacks(path)]
    covered = [path for path in lacking if any(condition.covers(path) for condition in conditions)]
    texts = git_objects.read_texts(snapshot.root, [checkout.left_out[path].blob for path in covered])
    return dict(zip(covered, texts, strict=True))
