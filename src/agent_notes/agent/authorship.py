"""Tells an agent's own edits from the user's uncommitted work, and from what a pull or a checkout brought.

Others' changes are remembered by hashes of their lines, so no file is ever copied.
"""

import contextlib
import hashlib
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.git_changes import Commit
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import is_binary, searchable
from agent_notes.objections import hunks
from agent_notes.retrieval import terms
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_MOST_TRACED_BYTES = 4_000_000
_MOST_MOVES = 1000
_COMMITTING = re.compile(r"(?:commit(?: \((?:amend|initial)\))?|revert|cherry-pick|am):")
"""These are the reflog's words for a commit that was made here. Any other move brings others' work."""


class Trace(Struct, frozen=True, array_like=True):
    """What someone else did to one file."""

    content: int | None
    """A hash of what they left, or None if they deleted it."""
    lines: tuple[bytes, bytes] | None = None
    """The hashes of the lines that they added and removed. Without them the whole file counts as theirs."""


Traces = dict[bytes, Trace]
"""By the bytes of each path, since a name need not be UTF-8."""


class Position(Struct, frozen=True, array_like=True):
    """Where HEAD stood."""

    commit: str = ""
    move: bytes = b""
    """The newest entry of its reflog."""


class Work(NamedTuple):
    """What has happened to the files since a position."""

    base: str | None
    changed: list[FileEdit]
    """Each file that differs from `base`."""
    own: list[FileEdit]
    """The agent's part in those."""
    has_pulled: bool = False
    """Whether others' commits have come or gone."""


def position(root: str) -> Position:
    commit = git.commit_id(root, "HEAD")
    return Position(commit, next(iter(_reflog(root, 1)), b"")) if commit else Position()


def state(root: str) -> str:
    """Return a hash that changes with HEAD and with any file that git does not ignore. No file is read."""
    listed = git.run(root, "diff-index", "--name-only", "--relative", "-z", "HEAD", "--") or b""
    return signature(root, [*git.names(listed), *git.untracked(root)], git.commit_id(root, "HEAD") or "")


def signature(root: str, paths: Iterable[str], salt: str = "") -> str:
    """Return a hash that changes when one of these files is written, comes or goes."""
    said = ascii([salt, *((path, written_at(root, path)) for path in paths)])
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


def work_since(snapshot: Snapshot, start: Position, others: Traces) -> Work:
    """`others` has what was uncommitted at `start`."""
    base, pulls = _pulls(snapshot.root, start)
    changed = edits.since(snapshot, base)
    own = without(snapshot, changed, others)
    for pull in pulls:
        own = without(snapshot, own, traces(_edits_of(snapshot.root, pull, own)))
    return Work(base, changed, own, bool(pulls) or (base or "") != start.commit)


def _pulls(root: str, start: Position) -> tuple[str | None, list[Commit]]:
    """Return the commit that the agent's own commits build on, and each later step that others made.

    A step is a whole run of pulls, rebases and checkouts. A rebase takes the agent's commits away and brings
    them back, so the two ends of a run differ only by what came from elsewhere.
    """
    head, pulls = git.commit_id(root, "HEAD"), []
    base = at = start.commit
    if head and head != start.commit:
        log = _reflog(root, _MOST_MOVES)
        if start.move in log:
            log = log[: log.index(start.move)]
        elif start.commit:  # Nothing shows which commits are the agent's.
            log, base = [], head
        moves = (entry.decode(errors="replace").split(" ", 2) for entry in reversed(log))
        for is_own, group in groupby(moves, key=lambda move: bool(_COMMITTING.match(move[2]))):
            run = list(group)
            # A soft reset leaves the files as they were, so its commit is nothing to compare them with.
            end, is_reset = run[-1][0], any(reason.startswith("reset:") for _, _, reason in run)
            if not is_own and at == base and not is_reset:
                base = end
            elif not is_own and end != at:
                pulls.append(Commit(end, at))
            at = end
    if head and (shared := git.line(root, "merge-base", "HEAD", "MERGE_HEAD")):  # A merge is half done.
        pulls.append(Commit(git.commit_id(root, "MERGE_HEAD") or head, shared))
    return base or None, pulls


def _reflog(root: str, most: int) -> list[bytes]:
    """Return the commit, the time and the reason of each move of HEAD, the newest first."""
    options = ("--walk-reflogs", f"--max-count={most}", "--date=unix", "--format=%H %gD %gs")
    return (git.run(root, "log", *options, "HEAD", "--") or b"").splitlines()


def _edits_of(root: str, pull: Commit, changed: Sequence[FileEdit]) -> list[FileEdit]:
    """Return what one step did to the files of `changed`."""
    wanted = {path for edit in changed for path in (edit.old_path, edit.new_path) if path}
    found = git_changes.in_commits(root, [pull], lambda _: False)[pull.id]
    entries = [entry for entry in found if not wanted.isdisjoint(entry[:2])]
    blobs = list({blob for entry in entries for blob in entry[2:] if blob})
    texts: dict[str | None, bytes] = dict(zip(blobs, git_objects.texts(root, blobs), strict=True))
    return [
        FileEdit(
            entry.old_path, entry.new_path, texts.get(entry.old_blob, b""), texts.get(entry.new_blob, b"")
        )
        for entry in entries
    ]


def without(snapshot: Snapshot, changed: Sequence[FileEdit], others: Traces) -> list[FileEdit]:
    """Return the edits as they would be if what `others` did had been committed first."""
    # Git cannot follow the move of a file that it never had, so such a file is known by its content.
    vanished = {
        trace.content: os.fsdecode(name)
        for name, trace in others.items()
        if trace.content and not written_at(snapshot.root, os.fsdecode(name))
    }
    found = []
    for edit in changed:
        path = next(
            (one for one in (edit.new_path, edit.old_path) if one and os.fsencode(one) in others), None
        )
        if not path and not edit.old_path and vanished:
            path = vanished.get(zlib.crc32(edit.after))
        if not path:
            found.append(edit)
        elif (trace := others[os.fsencode(path)]).content is None:
            if edit.new_path:
                is_back = edit.old_path == edit.new_path
                found.append(edit if is_back else FileEdit(None, edit.new_path, b"", edit.after))
        elif (before := _as_left(edit, trace)) != edit.after or path != edit.new_path:
            found.append(FileEdit(path, edit.new_path, before, edit.after))
    return found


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


def undone(snapshot: Snapshot, own: Sequence[FileEdit]) -> Snapshot:
    """Return the project as it would be without these edits."""
    added: dict[str, bytes | None] = {edit.new_path: None for edit in own if edit.new_path}
    return snapshot.after(added | {edit.old_path: edit.before for edit in own if edit.old_path})


def touches_code(snapshot: Snapshot, own: Iterable[FileEdit]) -> bool:
    return any(files.is_code(snapshot, edit.path) for edit in own)
