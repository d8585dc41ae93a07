"""This module tells an agent's own edits from the user's uncommitted work, and from what a pull brought.

Others' changes are remembered by hashes of their lines, so no file is ever copied.
"""

import contextlib
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from agent_notes.agent import reflog
from agent_notes.agent.reflog import Position
from agent_notes.agent.stamps import written_at
from agent_notes.base import paths
from agent_notes.files import git_changes, git_objects
from agent_notes.files.git_changes import Commit
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import decode_for_search, is_binary
from agent_notes.objections import hunks
from agent_notes.retrieval import terms
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_MAX_TRACED_BYTES = 4_000_000
_MAX_COMPARED = 50
_MIN_SHARE_OF_LINES = 0.5


class Trace(Struct, frozen=True, array_like=True):
    """A `Trace` records, by hashes, what someone other than the agent did to one file."""

    content: int | None
    """A hash of the file as they left it, or None if they deleted it."""
    lines: tuple[bytes, bytes] | None = None
    """The hashes of the lines that they added and removed. Without them the whole file counts as theirs."""


Traces = dict[bytes, Trace]
"""The traces are keyed by the bytes of each path, since a name need not be UTF-8."""


class Work(NamedTuple):
    """The changes to the files since a position of HEAD, and the agent's part in them."""

    base: str | None
    changed: list[FileEdit]
    """Each file that differs from `base`."""
    own: list[FileEdit]
    """The part of `changed` that the agent made."""
    is_shared: bool = False
    """Whether others have changed the files too, as by a pull."""


def trace_edits(changed: Iterable[FileEdit]) -> Traces:
    """Return a trace of each edit, by path. Past a limit on the total size, a trace has no lines."""
    # The smallest files are traced first, so that a few vast ones cannot crowd out the others.
    by_path: Traces = {}
    room = _MAX_TRACED_BYTES
    for edit in sorted(changed, key=lambda edit: len(edit.before) + len(edit.after)):
        if edit.old_path and edit.old_path != edit.new_path:
            by_path.setdefault(os.fsencode(edit.old_path), Trace(None))
        if not edit.new_path:
            continue
        room -= len(edit.before) + len(edit.after)
        lines = None
        if room >= 0 and not is_binary(edit.after):
            old, new = (Counter(map(_hash_line, _split_lines(data))) for data in (edit.before, edit.after))
            lines = terms.pack_keys((new - old).elements()), terms.pack_keys((old - new).elements())
        by_path[os.fsencode(edit.new_path)] = Trace(zlib.crc32(edit.after), lines)
    return by_path


def edits_since(snapshot: Snapshot, base: str | None, others: Traces) -> list[FileEdit]:
    """Return each file that differs from `base`. Past a limit, an untracked file has only a stand-in."""

    def choose_unread(untracked: Sequence[str]) -> dict[str, int]:
        """Return the untracked code files that are not to be read, with their sizes."""
        sizes = {path: _file_size(snapshot, path) for path in untracked if files.is_code(snapshot, path)}
        room, skipped = _MAX_TRACED_BYTES, {}
        # What is new since the mark is read first, since it is the agent's.
        for path in sorted(sizes, key=lambda path: (os.fsencode(path) in others, sizes[path])):
            trace = others.get(os.fsencode(path))
            if sizes[path] > room or (trace and trace.content is not None and not trace.lines):
                skipped[path] = sizes[path]
            else:
                room -= sizes[path]
        return skipped

    return edits.since(snapshot, base, choose_unread)


def _file_size(snapshot: Snapshot, path: str) -> int:
    with contextlib.suppress(OSError):
        return os.lstat(snapshot.disk.absolute_path(path)).st_size
    return 0


def work_since(snapshot: Snapshot, start: Position, others: Traces) -> Work:
    """Return what has changed since `start`, and the agent's part. `others` has what was uncommitted then."""
    base, commits, pulled = reflog.steps_since(snapshot.root, start)
    changed = edits_since(snapshot, base, others)
    own = subtract_traces(snapshot, changed, others)
    for brought in _step_edits(snapshot.root, pulled, own):
        # A merge or a cherry-pick may bring the agent's own commits, from another branch.
        foreign = brought
        for committed in _step_edits(snapshot.root, commits, brought):
            foreign = subtract_traces(snapshot, foreign, _line_traces(committed))
        own = subtract_traces(snapshot, own, _line_traces(foreign))
    return Work(base, changed, own, bool(pulled) or (base or "") != start.commit)


def _line_traces(changed: Sequence[FileEdit]) -> Traces:
    """Return traces that match by lines and not by a file's whole content, which holds earlier work too."""
    traces = trace_edits(changed)
    return {name: Trace(0, trace.lines) if trace.lines else trace for name, trace in traces.items()}


def _step_edits(root: str, steps: Sequence[Commit], changed: Sequence[FileEdit]) -> Iterator[list[FileEdit]]:
    """Yield, for each commit in `steps`, its edits to the files of `changed`."""
    wanted = {path for edit in changed for path in (edit.old_path, edit.new_path) if path}
    if not wanted:
        return
    for step in steps:
        found = git_changes.in_commits(root, [step], lambda _: False)[step.id]
        entries = [entry for entry in found if not wanted.isdisjoint(entry[:2])]
        blobs = list({blob for entry in entries for blob in entry[2:] if blob})
        texts: dict[str | None, bytes] = dict(zip(blobs, git_objects.read_texts(root, blobs), strict=True))
        yield [
            FileEdit(old, new, texts.get(before, b""), texts.get(after, b""))
            for old, new, before, after in entries
        ]


def subtract_traces(snapshot: Snapshot, changed: Sequence[FileEdit], others: Traces) -> list[FileEdit]:
    """Return the edits as they would be if what `others` did had been committed first."""
    written = {os.fsdecode(name): trace for name, trace in others.items() if trace.content}
    vanished = {path: trace for path, trace in written.items() if not written_at(snapshot.root, path)}
    remaining = []
    for edit in changed:
        names = (edit.new_path, edit.old_path)
        path = next((name for name in names if name and os.fsencode(name) in others), None)
        if not path and not edit.old_path and vanished:
            path = _former_path(edit, vanished)
        if not path:
            remaining.append(edit)
        elif (trace := others[os.fsencode(path)]).content is None:
            if edit.new_path:
                is_back = edit.old_path == edit.new_path
                remaining.append(edit if is_back else FileEdit(None, edit.new_path, b"", edit.after))
        elif (before := _content_left_by_others(edit, trace)) != edit.after or path != edit.new_path:
            remaining.append(FileEdit(path, edit.new_path, before, edit.after))
    return remaining


def _former_path(edit: FileEdit, vanished: dict[str, Trace]) -> str | None:
    """Return the vanished file that a new file was moved from, or None if none shares enough lines."""
    # Git cannot follow the move of a file that it never had.
    content, keys = zlib.crc32(edit.after), set(map(_hash_line, _split_lines(edit.after))) - {_hash_line("")}

    def similarity(trace: Trace) -> float:
        """Return the share of the traced lines that the new file has, or 2 if the content is the same."""
        had = set(terms.unpack_keys(trace.lines[0] if trace.lines else b"")) - {_hash_line("")}
        return 2 if trace.content == content else len(had & keys) / (len(had) or 1)

    named = [path for path in vanished if paths.name(path) == paths.name(edit.path)]
    likeliest = max(named or islice(vanished, _MAX_COMPARED), key=lambda path: similarity(vanished[path]))
    return likeliest if similarity(vanished[likeliest]) > _MIN_SHARE_OF_LINES else None


def _content_left_by_others(edit: FileEdit, trace: Trace) -> bytes:
    """Return a file as the others left it, without those of their added lines that have gone since."""
    if edit.new_path and (trace.lines is None or trace.content == zlib.crc32(edit.after)):
        return edit.after
    added, removed = (Counter(terms.unpack_keys(keys)) for keys in trace.lines or (b"", b""))
    old, new = _split_lines(edit.before), _split_lines(edit.after)
    lines, at = [], 0
    for old_start, old_stop, start, stop in hunks.differences(old, new):
        lines += old[at:old_start]
        lines += (line for line in old[old_start:old_stop] if not _consume_hash(removed, line))
        lines += (line for line in new[start:stop] if _consume_hash(added, line))
        at = old_stop
    lines += old[at:]
    return edit.after if lines == new else "\n".join(lines).encode()


def _consume_hash(keys: Counter[int], line: str) -> bool:
    """Subtract one from the count of a line's hash in `keys`, and return whether there was one left."""
    key = _hash_line(line)
    keys[key] -= 1
    return keys[key] >= 0


def _split_lines(data: bytes) -> list[str]:
    return decode_for_search(data).split("\n")


def _hash_line(line: str) -> int:
    return terms.key(line.strip())
