"""This module asks git what has changed, in the work tree since a commit and from commit to commit."""

import datetime
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.files import git, git_objects
from agent_notes.files.checkout import Checkout
from agent_notes.files.git_process import run_git

_DIFF = ("--raw", "-z", "--no-abbrev", "--relative", "--no-ext-diff", "--ignore-submodules")
_RENAMES = ("-M", "-l5000")


class DiffEntry(NamedTuple):
    """One changed file. An added one has no old path, a deleted one no new path, and a symlink no blobs."""

    old_path: str | None
    new_path: str | None
    old_blob: str | None
    new_blob: str | None


class Commit(NamedTuple):
    id: str
    parent: str


def merge_base(root: str, ref: str) -> str:
    """Return the commit at which HEAD parted from `ref`, or raise `CannotRun` if there is none."""
    if not (commit := git.commit_id(root, ref)):
        raise CannotRun(git.explain_unknown_ref(root, ref))
    if found := git.run(root, "merge-base", commit, "HEAD"):
        return found.decode().strip()
    advice = "; this clone is shallow, so run `git fetch --unshallow`" if git.is_shallow(root) else ""
    raise CannotRun(f"`{ref}` and HEAD share no commit{advice}")


def in_work_tree(checkout: Checkout, base: str) -> list[DiffEntry]:
    """Return the tracked files that differ from the commit `base`, staged or not."""
    output = git.run_or_raise(checkout.root, "diff-index", *_DIFF, *_RENAMES, base, "--")
    fields = iter(output.split(b"\0")[:-1])
    entries = [_parse_diff_entry(header, fields) for header in fields]
    # Git also lists each file whose time is not the one in the index, which is never refreshed here.
    same_in_index = {
        entry.new_path
        for entry in entries
        if entry.old_path == entry.new_path and entry.old_blob == checkout.blobs.get(entry.new_path or "", "")
    }
    touched = same_in_index - git.edited(checkout.root) if same_in_index else set()
    return [entry for entry in entries if entry.new_path not in touched]


def first_parents(root: str, since: str | None = None) -> list[Commit]:
    """Return HEAD's first-parent commits after `since`, newest first, less any that has no parent here."""
    return _list_commits(root, "--first-parent", f"{since}..HEAD" if since else "HEAD", "--")


def _list_commits(root: str, *arguments: str, stdin: bytes = b"") -> list[Commit]:
    """Return the commits that `git rev-list` gives for `arguments`, less any that has no parent here."""
    output = git.run(root, "rev-list", "--parents", *arguments, stdin=stdin)
    lines = (line.split() for line in (output or b"").decode().splitlines())
    return [Commit(*ids[:2]) for ids in lines if len(ids) > 1]


def commits_adding_files(
    root: str, tip: str, read: Sequence[str], folder: str
) -> list[tuple[int, Commit, list[str]]]:
    """Return the commits that added files to `folder`, oldest first, each with its time and those files.

    Only commits that lead to `tip`, and to none of the commits `read`, count. A first commit's parent is "".
    """
    flags = ["--diff-filter=A", "--no-merges", "--reverse", "--ignore-missing"]
    commits = git.log_with_files(root, "%ct %P", *flags, tip, "--not", *read, "--", folder)
    return [(int(seconds), Commit(commit, parent), added) for (commit, seconds, parent), added in commits]


def first_days(root: str, files: Iterable[str]) -> dict[str, datetime.date]:
    """Return the day on which each committed file was first written, through any renames."""
    days: dict[str, datetime.date] = {}
    pending = {path: path for path in files}  # By the path that it had when it was last seen.
    seen = set[tuple[str, str]]()
    options = _rename_options(root)
    while pending:
        oldest: dict[str, tuple[str, int]] = {}
        folder = posixpath.commonpath([paths.parent(path) for path in pending]) or "."
        for commit, seconds, changed in git.history(root, folder):
            oldest |= {path: (commit, seconds) for path in changed if path in pending}
        days |= {pending[path]: datetime.date.fromtimestamp(seconds) for path, (_, seconds) in oldest.items()}
        ids = dict.fromkeys(commit for commit, _ in oldest.values())
        asked = "".join(f"{commit}\n" for commit in ids).encode()
        commits = _list_commits(root, "--no-walk", "--stdin", stdin=asked) if ids else []
        renames = {
            (commit, entry.new_path): entry.old_path
            for commit, entries in _diff_commits(root, commits, (*options, "--diff-filter=R")).items()
            for entry in entries
        }
        arrived = {(commit, path) for path, (commit, _) in oldest.items()} - seen
        seen |= arrived
        pending = {old: pending[path] for commit, path in arrived if (old := renames.get((commit, path)))}
    return days


def in_commits(
    root: str, commits: Sequence[Commit], is_read: Callable[[DiffEntry], bool]
) -> dict[str, list[DiffEntry]]:
    """Return what each commit changed. `is_read` tells of an entry whether the caller will read its blobs."""
    if git_objects.promisor(root):
        # The trees are all there, so one fetch can bring the blobs for the renames and for the caller.
        blobs: set[str | None] = set()
        for entries in _diff_commits(root, commits, ("--no-renames",)).values():
            has_new = any(not entry.old_path for entry in entries)
            may_rename = has_new and any(not entry.new_path for entry in entries)
            for entry in entries:
                if is_read(entry) or (may_rename and entry.old_path != entry.new_path):
                    blobs.update((entry.old_blob, entry.new_blob))
        git_objects.fetch_missing(root, list(filter(None, blobs)))
    return _diff_commits(root, commits, _RENAMES)


def last_rename(root: str, revision: str, path: str) -> tuple[str, str] | None:
    """If a file of `revision` got its path by a rename, return the commit before that and the old path."""
    adding = ("-1", "--format=%H %P", "--no-patch", "--no-renames", "--diff-filter=A")
    ids = (git.run_for_text(root, "log", *adding, revision, "--", path) or "").split()
    if len(ids) < 2:
        return None
    commit = Commit(*ids[:2])
    try:
        entries = _diff_commits(root, [commit], (*_rename_options(root), "--diff-filter=R"))[commit.id]
    except git_objects.Unavailable:
        return None
    old = next((entry.old_path for entry in entries if entry.new_path == path), None)
    return (commit.parent, old) if old else None


def vacated_paths(root: str, folders: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Yield each path that a file in these folders has left, the latest first, and its new one if it moved.

    Only the branch's own commits count, and not those that were merged into it.
    """
    options = ("--first-parent", "-m", "--format=", "--diff-filter=DR", *_DIFF, *_rename_options(root))
    fields = iter((git.run(root, "log", *options, "--", *folders) or b"").split(b"\0")[:-1])
    for header in fields:
        entry = _parse_diff_entry(header.lstrip(), fields)
        if entry.old_path:
            yield entry.old_path, entry.new_path


def _rename_options(root: str) -> tuple[str, ...]:
    # To compare the files of a partial clone would fetch them, so there only an unchanged one is followed.
    return ("-M100%",) if git_objects.promisor(root) else _RENAMES


def _diff_commits(root: str, commits: Sequence[Commit], options: Sequence[str]) -> dict[str, list[DiffEntry]]:
    """Return the files that each commit changed from its parent, by commit id. `options` go to git."""
    asked = "".join(f"{commit.id} {commit.parent}\n" for commit in commits).encode()
    output, stderr = run_git(root, "diff-tree", "--stdin", "--always", "-r", *_DIFF, *options, stdin=asked)
    if output is None:
        raise git_objects.Unavailable(f"git cannot read the history: {stderr}")
    changes: dict[str, list[DiffEntry]] = {commit.id: [] for commit in commits}
    fields, current = iter(output.split(b"\0")[:-1]), list[DiffEntry]()
    for field in fields:
        if field.startswith(b":"):
            current.append(_parse_diff_entry(field, fields))
        else:
            current = changes[field.decode()]
    return changes


def _parse_diff_entry(header: bytes, rest: Iterator[bytes]) -> DiffEntry:
    """Parse one entry of git's raw diff from its `header`, and consume its paths from `rest`."""
    old_mode, new_mode, old_blob, new_blob, status = header[1:].decode().split()
    old_path = os.fsdecode(next(rest))
    new_path = os.fsdecode(next(rest)) if status[0] in "RC" else old_path
    return DiffEntry(
        None if status[0] in "AC" else old_path,
        None if status == "D" else new_path,
        old_blob if old_mode.startswith("100") else None,
        new_blob if new_mode.startswith("100") else None,
    )
