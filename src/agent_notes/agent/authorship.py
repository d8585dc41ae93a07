"""Tells an agent's own edits from the user's uncommitted work, and from what a pull or a checkout brought.

Others' changes are remembered by hashes of their lines, so no file is ever copied.
"""

import contextlib
import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from agent_notes.agent import reflog
from agent_notes.agent.reflog import Position
from agent_notes.base import paths
from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.git_changes import Commit
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import is_binary, searchable
from agent_notes.objections import hunks
from agent_notes.retrieval import terms
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_MOST_TRACED_BYTES = 4_000_000
_MOST_COMPARED = 50
_LEAST_SHARED = 0.5


class Trace(Struct, frozen=True, array_like=True):
    """What someone else did to one file."""

    content: int | None
    """A hash of what they left, or None if they deleted it."""
    lines: tuple[bytes, bytes] | None = None
    """The hashes of the lines that they added and removed. Without them the whole file counts as theirs."""


Traces = dict[bytes, Trace]
"""By the bytes of each path, since a name need not be UTF-8."""


class Work(NamedTuple):
    """What has happened to the files since a position."""

    base: str | None
    changed: list[FileEdit]
    """Each file that differs from `base`."""
    own: list[FileEdit]
    """The agent's part in those."""
    is_shared: bool = False
    """Whether others have changed the files too, as by a pull."""


def state(root: str) -> str:
    """Return a hash that changes with HEAD and with any file that git does not ignore. No file is read."""
    listed = git.run(root, "diff-index", "--name-only", "--relative", "-z", "HEAD", "--") or b""
    return signature(root, [*git.names(listed), *git.untracked(root)], git.commit_id(root, "HEAD") or "")


def signature(root: str, names: Iterable[str], salt: str = "") -> str:
    """Return a hash that changes when one of these files is written, comes or goes."""
    said = ascii([salt, *((path, written_at(root, path)) for path in names)])
    return hashlib.sha1(said.encode(), usedforsecurity=False).hexdigest()[:16]


def written_at(root: str, path: str) -> int:
    """Return when a file was last written or moved, or 0 if there is none."""
    with contextlib.suppress(OSError):
        status = os.lstat(f"{root}/{path}")
        return max(status.st_mtime_ns, status.st_ctime_ns)
    return 0


def traces(changed: Iterable[FileEdit]) -> Traces:
    """The smallest files are traced first, so that a few vast ones cannot crowd out the others."""
    found: Traces = {}
    room = _MOST_TRACED_BYTES
    for edit in sorted(changed, key=lambda edit: len(edit.before) + len(edit.after)):
        if edit.old_path and edit.old_path != edit.new_path:
            found.setdefault(os.fsencode(edit.old_path), Trace(None))
        if not edit.new_path:
            continue
        room -= len(edit.before) + len(edit.after)
        lines = None
        if room >= 0 and not is_binary(edit.after):
            old, new = (Counter(map(_key, _lines(data))) for data in (edit.before, edit.after))
            lines = terms.packed((new - old).elements()), terms.packed((old - new).elements())
        found[os.fsencode(edit.new_path)] = Trace(zlib.crc32(edit.after), lines)
    return found


def changes(snapshot: Snapshot, base: str | None, others: Traces) -> list[FileEdit]:
    """Return each file that differs from `base`. Past a limit, an untracked file has only a stand-in."""

    def unread(untracked: Sequence[str]) -> dict[str, int]:
        sizes = {path: _size(snapshot, path) for path in untracked if files.is_code(snapshot, path)}
        room, found = _MOST_TRACED_BYTES, {}
        # What is new since the mark is read first, since it is the agent's.
        for path in sorted(sizes, key=lambda path: (os.fsencode(path) in others, sizes[path])):
            trace = others.get(os.fsencode(path))
            if sizes[path] > room or (trace and trace.content is not None and not trace.lines):
                found[path] = sizes[path]
            else:
                room -= sizes[path]
        return found

    return edits.since(snapshot, base, unread)


def _size(snapshot: Snapshot, path: str) -> int:
    with contextlib.suppress(OSError):
        return os.lstat(snapshot.disk.full(path)).st_size
    return 0


def work_since(snapshot: Snapshot, start: Position, others: Traces) -> Work:
    """`others` has what was uncommitted at `start`."""
    base, commits, pulled = reflog.since(snapshot.root, start)
    changed = changes(snapshot, base, others)
    own = without(snapshot, changed, others)
    for brought in _edits_in(snapshot.root, pulled, own):
        # A merge or a cherry-pick may bring the agent's own commits, from another branch.
        foreign = brought
        for committed in _edits_in(snapshot.root, commits, brought):
            foreign = without(snapshot, foreign, _by_lines(committed))
        own = without(snapshot, own, _by_lines(foreign))
    return Work(base, changed, own, bool(pulled) or (base or "") != start.commit)


def _by_lines(changed: Sequence[FileEdit]) -> Traces:
    """Return traces that do not take a file for theirs by its content, since it holds earlier work too."""
    return {name: Trace(0, trace.lines) if trace.lines else trace for name, trace in traces(changed).items()}


def _edits_in(root: str, steps: Sequence[Commit], changed: Sequence[FileEdit]) -> Iterator[list[FileEdit]]:
    """Yield what each step did to the files of `changed`."""
    wanted = {path for edit in changed for path in (edit.old_path, edit.new_path) if path}
    if not wanted:
        return
    for step in steps:
        found = git_changes.in_commits(root, [step], lambda _: False)[step.id]
        entries = [entry for entry in found if not wanted.isdisjoint(entry[:2])]
        blobs = list({blob for entry in entries for blob in entry[2:] if blob})
        texts: dict[str | None, bytes] = dict(zip(blobs, git_objects.texts(root, blobs), strict=True))
        yield [
            FileEdit(old, new, texts.get(before, b""), texts.get(after, b""))
            for old, new, before, after in entries
        ]


def without(snapshot: Snapshot, changed: Sequence[FileEdit], others: Traces) -> list[FileEdit]:
    """Return the edits as they would be if what `others` did had been committed first."""
    vanished = {
        os.fsdecode(name): trace
        for name, trace in others.items()
        if trace.content and not written_at(snapshot.root, os.fsdecode(name))
    }
    found = []
    for edit in changed:
        path = next(
            (one for one in (edit.new_path, edit.old_path) if one and os.fsencode(one) in others), None
        )
        if not path and not edit.old_path and vanished:
            path = _former_path(edit, vanished)
        if not path:
            found.append(edit)
        elif (trace := others[os.fsencode(path)]).content is None:
            if edit.new_path:
                is_back = edit.old_path == edit.new_path
                found.append(edit if is_back else FileEdit(None, edit.new_path, b"", edit.after))
        elif (before := _as_left(edit, trace)) != edit.after or path != edit.new_path:
            found.append(FileEdit(path, edit.new_path, before, edit.after))
    return found


def _former_path(edit: FileEdit, vanished: dict[str, Trace]) -> str | None:
    """Git cannot follow the move of a file that it never had, so such a file is known by its lines."""
    content, keys = zlib.crc32(edit.after), set(map(_key, _lines(edit.after))) - {_key("")}

    def shared(trace: Trace) -> float:
        had = set(terms.unpacked(trace.lines[0] if trace.lines else b"")) - {_key("")}
        return 2 if trace.content == content else len(had & keys) / (len(had) or 1)

    named = [path for path in vanished if paths.name(path) == paths.name(edit.path)]
    likeliest = max(named or islice(vanished, _MOST_COMPARED), key=lambda path: shared(vanished[path]))
    return likeliest if shared(vanished[likeliest]) > _LEAST_SHARED else None


def _as_left(edit: FileEdit, trace: Trace) -> bytes:
    """Return a file as the others left it, less any of their new lines that have gone since."""
    if edit.new_path and (trace.lines is None or trace.content == zlib.crc32(edit.after)):
        return edit.after
    added, removed = (Counter(terms.unpacked(keys)) for keys in trace.lines or (b"", b""))
    old, new = _lines(edit.before), _lines(edit.after)
    lines, at = [], 0
    for old_start, old_stop, start, stop in hunks.differences(old, new):
        lines += old[at:old_start]
        lines += (line for line in old[old_start:old_stop] if not _take(removed, line))
        lines += (line for line in new[start:stop] if _take(added, line))
        at = old_stop
    lines += old[at:]
    return edit.after if lines == new else "\n".join(lines).encode()


def _take(keys: Counter[int], line: str) -> bool:
    """Use up one of a line's hashes, and return whether there was one."""
    keys[key := _key(line)] -= 1
    return keys[key] >= 0


def _lines(data: bytes) -> list[str]:
    return searchable(data).split("\n")


def _key(line: str) -> int:
    return terms.key(line.strip())
