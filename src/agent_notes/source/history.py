"""This module finds what each change took from the code: moved or deleted files, and dropped names."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.wording import encodable
from agent_notes.files import git_changes, git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.git_changes import Commit, DiffEntry
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.source import files, names, ownership
from agent_notes.source.edits import FileEdit

TASK = "Reading the history"

_BATCH_SIZE = 25
_MAX_BATCH_SIZE = 400


class Loss(Struct, frozen=True, array_like=True):
    """A `Loss` is what one commit, or the uncommitted work, took from the code."""

    commit: str | None
    """The commit's id, or None for uncommitted work."""
    parent: str
    moves: dict[str, str | None]
    """The new path of each moved file, and None for each deleted file."""
    new_pages: tuple[str, ...]
    """The Markdown files that the change added."""
    dropped: str
    """The compound names that the removed lines of code had defined, with a space between them."""


def loss_of_edits(snapshot: Snapshot, edits: Sequence[FileEdit], base: str) -> Loss:
    """Return what uncommitted edits took from the code since the commit `base`."""
    changed = (edit for edit in edits if edit.old_path and files.is_code(snapshot, edit.old_path))
    dropped = _dropped_names((edit.old_path or "", edit.before, edit.after) for edit in changed)
    return _build_loss(None, base, [(edit.old_path, edit.new_path) for edit in edits], dropped)


def losses_of_commits(snapshot: Snapshot, commits: Sequence[Commit]) -> Generator[Loss, None, None]:
    """Yield each commit's loss in order. A commit is read once, and cached when this generator is closed."""
    file = _cache_file(snapshot)
    known = file.read() or {}
    size = len(known)
    unread = _read_in_batches(snapshot, [commit for commit in commits if commit.id not in known])
    try:
        for commit in commits:
            if commit.id not in known:
                known[commit.id] = next(unread)
            yield known[commit.id]
    finally:
        if len(known) > size:
            file.write(known)


def is_mostly_cached(snapshot: Snapshot) -> bool:
    """Return whether few commits are missing from the cache, judging by the newest ones."""
    newest = git_changes.first_parents(snapshot.root)[: 2 * _BATCH_SIZE + 1]
    known = _cache_file(snapshot).read() or {}
    return len(newest) <= 2 * _BATCH_SIZE or any(commit.id in known for commit in newest)


def _cache_file(snapshot: Snapshot) -> CacheFile[dict[str, Loss]]:
    return CacheFile(snapshot.root, "history", source_digest(os.path.dirname(__file__)), dict[str, Loss])


def _read_in_batches(snapshot: Snapshot, commits: Sequence[Commit]) -> Iterator[Loss]:
    """Yield each commit's loss. A walk may end soon, but git reads its whole index for each batch."""
    start, size = 0, _BATCH_SIZE
    while batch := commits[start : start + size]:
        yield from _read_losses(snapshot, batch)
        start, size = start + size, min(2 * size, _MAX_BATCH_SIZE)


def _read_losses(snapshot: Snapshot, commits: Sequence[Commit]) -> Iterator[Loss]:
    def may_drop_names(entry: DiffEntry) -> bool:
        path = entry.old_path or ""
        is_edited = entry.old_blob not in (None, entry.new_blob)
        return is_edited and files.is_code(snapshot, path) and not files.is_generated(path)

    entries = git_changes.in_commits(snapshot.root, commits, may_drop_names)
    changed = {commit: list(filter(may_drop_names, listed)) for commit, listed in entries.items()}
    blobs = [blob for commit in commits for entry in changed[commit.id] for blob in entry[2:] if blob]
    # The texts come in the order of `blobs`, and each is let go as soon as it has been compared.
    texts = git_objects.read_texts(snapshot.root, blobs)
    for commit in commits:
        versions = (
            (entry.old_path or "", next(texts), next(texts) if entry.new_blob else b"")
            for entry in changed[commit.id]
        )
        renames = [entry[:2] for entry in entries[commit.id]]
        yield _build_loss(commit.id, commit.parent, renames, _dropped_names(versions))


def _dropped_names(versions: Iterable[tuple[str, bytes, bytes]]) -> set[str]:
    """Return the names that lost a definition, given each file's path and its text before and after."""
    gone = set[str]()
    for path, before, after in versions:
        if text.is_binary(before):
            continue
        # Most lines stay, so only the others are split into words.
        old, new = set(before.split(b"\n")), set(after.split(b"\n"))
        removed = b"\n".join(old - new)
        wanted = set(filter(names.is_compound, map(bytes.decode, names.words(removed)))) - gone
        if wanted:
            lines = removed.decode(errors="replace").split("\n")
            gone |= ownership.find_defined(path, text.decode_for_search(before), lines, wanted)
    return gone


def _build_loss(
    commit: str | None, parent: str, renames: list[tuple[str | None, str | None]], dropped: Iterable[str]
) -> Loss:
    named = [(old and encodable(old), new and encodable(new)) for old, new in renames]
    moves = {old: new for old, new in named if old and old != new}
    new_pages = tuple(new for old, new in named if new and not old and paths.is_markdown(new))
    return Loss(commit, parent, moves, new_pages, " ".join(sorted(dropped)))
