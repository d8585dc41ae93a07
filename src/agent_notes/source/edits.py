"""This module finds what the work tree has changed since a commit, whether or not that is committed."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NoReturn

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.documents import presence
from agent_notes.files import git, git_objects, work_tree
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.source import files

_MIN_SIMILARITY = 0.5
"""A deleted file and a new one count as a rename if they share this much of their lines, as in git."""
_MAX_PAIRS = 10_000
_MAX_CHANGED_FILES = 50_000
_MAX_CHANGED_BYTES = 256 * 1024 * 1024


class FileEdit:
    """A `FileEdit` is a file before and after. A new file has no old path, and a deleted one no new path."""

    def __init__(self, old_path: str | None, new_path: str | None, before: bytes, after: bytes) -> None:
        self.old_path = old_path
        self.new_path = new_path
        self.path = new_path or old_path or ""
        self.before = before
        self.after = after

    @cached_property
    def old_lines(self) -> Counter[str]:
        return _count_stripped_lines(self.before)

    @cached_property
    def new_lines(self) -> Counter[str]:
        return _count_stripped_lines(self.after)

    @cached_property
    def added(self) -> str:
        """Return the added lines, stripped. A line that only moved or was only indented does not count."""
        return "\n".join((self.new_lines - self.old_lines).elements())[: files.MAX_BYTES]

    @cached_property
    def removed(self) -> str:
        return "\n".join((self.old_lines - self.new_lines).elements())[: files.MAX_BYTES]


def _count_stripped_lines(data: bytes) -> Counter[str]:
    return Counter(filter(None, map(str.strip, text.decode_for_search(data).split("\n"))))


def since(
    snapshot: Snapshot, base: str | None, unread: Callable[[list[str]], Mapping[str, int]] = lambda _: {}
) -> list[FileEdit]:
    """Return each file that differs from `base`. With no base, as in a new repository, all are new.

    `unread` chooses, among the new files, those that get a stand-in, and gives their sizes.
    Raise `CannotRun` if the change has too many files or too much text.
    """
    root = snapshot.root
    entries = work_tree.changed_files(snapshot.checkout, base) if base else []
    new = git.untracked(root) if base else git.unignored(root) or []
    sizes = unread(new)
    to_read = [path for path in new if not path.endswith("/") and path not in sizes]
    named = [*(entry.new_path or entry.old_path or "" for entry in entries), *to_read]
    if len(named) > _MAX_CHANGED_FILES:
        _refuse_change(f"{len(named):,} files, of at most {_MAX_CHANGED_FILES:,}", named)
    room = _MAX_CHANGED_BYTES

    def counted(data: bytes) -> bytes:
        """Return `data`, unless it takes the change past its limit."""
        nonlocal room
        if (room := room - len(data)) < 0:
            _refuse_change(f"over {_MAX_CHANGED_BYTES >> 20} MiB of text", named)
        return data

    def read_edit(old_path: str | None, new_path: str | None, before: bytes | None) -> FileEdit:
        is_plain = new_path and snapshot.layout.entry(new_path) is EntryKind.FILE
        after = files.read(snapshot, new_path) if new_path and is_plain else None
        if is_plain and after is None:  # What cannot be read is not known to have changed.
            after = before
        return FileEdit(old_path, new_path, before or b"", counted(after or b""))

    blobs = list({entry.old_blob for entry in entries if entry.old_blob})
    old = dict(zip(blobs, map(counted, git_objects.read_texts(root, blobs)), strict=True))
    edits = [read_edit(entry.old_path, entry.new_path, old.get(entry.old_blob or "")) for entry in entries]
    edits += (FileEdit(None, path, b"", git_objects.binary_placeholder(size)) for path, size in sizes.items())
    edits += (read_edit(None, path, None) for path in to_read)
    return list(filter(_is_real_change, _pair_renames(edits)))


def _refuse_change(size: str, changed: Sequence[str]) -> NoReturn:
    """Raise `CannotRun` for a change that is past a limit, and name the place that has most of its files."""
    [(top, number)] = Counter(path.partition("/")[0] for path in changed).most_common(1)
    raise CannotRun(
        f"the change is too large to read: it has {size}. Of its files, {number:,} are at {top}; "
        "have git ignore what is generated, or compare with a later commit"
    )


def with_unsaved(snapshot: Snapshot, edits: Sequence[FileEdit]) -> list[FileEdit]:
    """Return `edits`, plus an edit for each unsaved buffer that they do not list and git does not ignore."""
    listed, found = {edit.new_path for edit in edits}, list(edits)
    for path, buffer in snapshot.overlay.items():
        if buffer and path not in listed and not presence.is_ignored(snapshot, path):
            saved = snapshot.disk.read_uncached(path)
            found.append(FileEdit(None if saved is None else path, path, saved or b"", buffer.data))
    return list(filter(_is_real_change, found))


def undo_overlay(edits: Sequence[FileEdit]) -> dict[str, bytes | None]:
    """Return what to write at each path to take the edits back, with None for a file to delete."""
    added: dict[str, bytes | None] = {edit.new_path: None for edit in edits if edit.new_path}
    return added | {edit.old_path: edit.before for edit in edits if edit.old_path}


def _is_real_change(edit: FileEdit) -> bool:
    """Return whether the path or the text changed. A binary file is only a stand-in, so it always counts."""
    has_other_path = edit.old_path != edit.new_path
    return has_other_path or text.is_binary(edit.after) or not text.is_same(edit.before, edit.after)


def _pair_renames(edits: list[FileEdit]) -> list[FileEdit]:
    """Return the edits with similar deleted and new files joined as renames. Git misses a plain `mv`."""
    gone, new = [edit for edit in edits if not edit.new_path], [edit for edit in edits if not edit.old_path]
    if len(gone) * len(new) > _MAX_PAIRS:
        by_name = {paths.name(edit.path): edit for edit in new}
        pairs = [(old, by_name[paths.name(old.path)]) for old in gone if paths.name(old.path) in by_name]
    else:
        pairs = [(old, edit) for old in gone for edit in new]
    taken, renames = set[FileEdit](), []
    scored = ((_similarity(*pair), *pair) for pair in pairs)
    for share, old, edit in sorted(scored, key=lambda found: -found[0]):
        if share >= _MIN_SIMILARITY and old not in taken and edit not in taken:
            taken |= {old, edit}
            renames.append(FileEdit(old.old_path, edit.new_path, old.before, edit.after))
    return sorted([*(edit for edit in edits if edit not in taken), *renames], key=lambda edit: edit.path)


def _similarity(old: FileEdit, new: FileEdit) -> float:
    """Return the share of lines that a deleted file and a new one have in common, or 2 for the same path."""
    if old.path == new.path:  # Git was told to forget it, and it is still there.
        return 2
    # Lines count by their length, since short ones such as `}` or `## Problem` are in every file.
    counts = (old.old_lines, new.new_lines, old.old_lines & new.new_lines)
    before, after, shared = (sum(map(len, lines.elements())) for lines in counts)
    return shared / max(before, after) if shared else float(bool(old.before) and old.before == new.after)
