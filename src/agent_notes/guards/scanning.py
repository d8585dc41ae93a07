"""Reads each file once for all guards, and keeps what it found until the file or the guard changes."""

import contextlib
import os
import stat
from collections.abc import Collection
from functools import partial

import msgspec
from msgspec import Struct

from agent_notes.base import paths
from agent_notes.documents import scope
from agent_notes.files import git, git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.disk import Signature, settled_signature
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot, all_files, is_lane, per_snapshot
from agent_notes.guards import allows, guard
from agent_notes.guards.allows import Allow
from agent_notes.guards.guard import Test
from agent_notes.guards.matching import Hit, Matcher, Source
from agent_notes.markdown.text import is_binary, searchable
from agent_notes.source import comments
from agent_notes.source import files as source_files

_OURS = (".agents/an.toml", ".agents/an-", f"{paths.parent(paths.JOURNAL)}/")
_NOTES_OF_A_PACKAGE = "/.agents/notes/"


class Scan(Struct):
    """What the files hold. A path's bytes are its key, since a name need not be UTF-8."""

    contents: dict[bytes, str] = {}
    signatures: dict[bytes, str] = {}
    """The code is far more than the notes, so a file that has not been touched is not even hashed again."""
    allows: dict[bytes, list[Allow]] = {}
    breaches: dict[str, dict[bytes, list[Hit]]] = {}
    """For each test that ran to its end, the files that break it."""
    endless: dict[str, str] = {}
    """For each other test, the file on which it was stopped."""


def key(test: Test) -> str:
    return ascii(tuple(test))


@per_snapshot
def files(snapshot: Snapshot) -> dict[str, Signature | None]:
    """Return each file that a guard may cover, with its signature if the disk can vouch for one."""
    checkout, overlay = snapshot.checkout, snapshot.overlay
    if checkout.has_git:
        names = {*checkout.tracked, *git.untracked(snapshot.root)} - checkout.symlinks - checkout.submodules
    else:
        names = set(all_files(snapshot))
    planned = overlay.keys() - names
    names |= planned - git.would_ignore(snapshot.root, planned)
    found: dict[str, Signature | None] = {}
    for path in sorted(filter(partial(_is_in_scope, snapshot), names)):
        if path in overlay:
            if overlay[path]:
                found[path] = None
        elif checkout.lacks(path):
            found[path] = None
        else:
            with contextlib.suppress(OSError):
                if stat.S_ISREG((status := os.lstat(snapshot.disk.full(path))).st_mode):
                    found[path] = settled_signature(status)
    return found


def _is_in_scope(snapshot: Snapshot, path: str) -> bool:
    is_ours = path.startswith((f"{snapshot.dialect.folder}/", *_OURS)) or _NOTES_OF_A_PACKAGE in path
    return not is_ours and not scope.is_excluded(snapshot, path) and not is_lane(snapshot, path)


@per_snapshot
def scan(snapshot: Snapshot) -> Scan:
    tests = {key(found.test): found.test for found in guard.in_force(snapshot) if found.test.expression}
    file = None
    if snapshot.disk.cache.persistent:
        version = source_digest(os.path.dirname(__file__), os.path.dirname(comments.__file__))
        file = CacheFile(snapshot.root, "guards", version)
    stored = file and file.read()
    known = msgspec.msgpack.decode(stored, type=Scan) if stored else Scan()
    signatures = {os.fsencode(path): ascii(found) for path, found in files(snapshot).items() if found}
    contents = {}
    for path in files(snapshot):
        name = os.fsencode(path)
        is_known = (
            name in signatures and name in known.contents and signatures[name] == known.signatures.get(name)
        )
        contents[name] = known.contents[name] if is_known else _content(snapshot, path)
    if (contents, signatures) != (
        known.contents,
        known.signatures,
    ) or not tests.keys() <= known.breaches.keys():
        known.signatures = signatures
        _update(snapshot, known, contents, tests)
        if file:
            # How far an expression gets depends on the machine, so a time-out is never kept.
            file.write(msgspec.msgpack.encode(msgspec.structs.replace(known, endless={})))
    return known


def _content(snapshot: Snapshot, path: str) -> str:
    if path not in snapshot.overlay and snapshot.checkout.lacks(path):
        return snapshot.checkout.left_out[path].blob
    return blob_id(source_files.read(snapshot, path) or b"")


def _update(snapshot: Snapshot, known: Scan, contents: dict[bytes, str], tests: dict[str, Test]) -> None:
    changed = {name for name, blob in contents.items() if known.contents.get(name) != blob}
    outdated = changed | (known.contents.keys() - contents.keys())
    new = tests.keys() - known.breaches.keys()
    known.contents = contents
    known.allows = {name: found for name, found in known.allows.items() if name not in outdated}
    known.breaches = {
        test: {name: hits for name, hits in known.breaches.get(test, {}).items() if name not in outdated}
        for test in tests
    }
    matchers = {name: Matcher(test) for name, test in tests.items()}
    wanted = sorted(map(os.fsdecode, contents if new else changed))
    left_out = _left_out(snapshot, wanted)
    for path in wanted:
        name = os.fsencode(path)
        due = [test for test in (tests if name in changed else new) if tests[test].covers(path)]
        if not due and name not in changed:
            continue
        data = left_out[path] if path in left_out else source_files.read(snapshot, path)
        if data is None:  # It is tried again next time, when it may be readable.
            del known.contents[name]
            continue
        if is_binary(data):
            continue
        source = Source(path, searchable(data))
        if name in changed and (found := allows.in_file(path, source.text)):
            known.allows[name] = found
        for test in due:
            try:
                if test not in known.endless and (hits := matchers[test].breaches(source)):
                    known.breaches[test][name] = hits
            except TimeoutError:
                known.endless[test] = path
                del known.breaches[test]


def _left_out(snapshot: Snapshot, wanted: Collection[str]) -> dict[str, bytes]:
    """Read from git the files in a guard's scope that a sparse checkout lacks."""
    checkout, tests = snapshot.checkout, [found.test for found in guard.in_force(snapshot)]
    lacking = [path for path in wanted if path not in snapshot.overlay and checkout.lacks(path)]
    covered = [path for path in lacking if any(test.covers(path) for test in tests)]
    texts = git_objects.texts(snapshot.root, [checkout.left_out[path].blob for path in covered])
    return dict(zip(covered, texts, strict=True))
