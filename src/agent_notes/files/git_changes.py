"""What git says has changed: in the work tree since a commit, and from each commit to the next."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_notes.base.errors import CannotRun
from agent_notes.files import git

_DIFF = ("--raw", "-z", "--no-abbrev", "--relative", "--no-ext-diff", "-M", "-l5000", "--ignore-submodules")
_USUAL_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")


class Entry(NamedTuple):
    """An added file has no old path, and a deleted one no new path. A symlink has no blobs."""

    old_path: str | None
    new_path: str | None
    old_blob: str | None
    new_blob: str | None


class Commit(NamedTuple):
    id: str
    parent: str


def default_branch(root: str) -> str | None:
    configured = (git.run(root, "config", "init.defaultBranch") or b"").decode(errors="replace").split()
    return next((name for name in (*_USUAL_TRUNKS, *configured) if git.commit_id(root, name)), None)


def merge_base(root: str, ref: str) -> str:
    if not (commit := git.commit_id(root, ref)):
        raise CannotRun(git.why_unknown(root, ref))
    if found := git.run(root, "merge-base", commit, "HEAD"):
        return found.decode().strip()
    advice = "; this clone is shallow, so run `git fetch --unshallow`" if git.is_shallow(root) else ""
    raise CannotRun(f"`{ref}` and HEAD share no commit{advice}")


def in_work_tree(root: str, base: str) -> list[Entry]:
    """The tracked files that differ from `base`, staged or not."""
    fields = iter(git.demand(root, "diff", *_DIFF, base, "--").split(b"\0")[:-1])
    return [_entry(header, fields) for header in fields]


def first_parents(root: str, since: str | None = None) -> list[Commit]:
    """Newest first. A first commit, and the oldest of a shallow clone, have nothing to be compared with."""
    output = git.run(
        root, "rev-list", "--first-parent", "--parents", f"{since}..HEAD" if since else "HEAD", "--"
    )
    lines = (line.split() for line in (output or b"").decode().splitlines())
    return [Commit(*ids[:2]) for ids in lines if len(ids) > 1]


def in_commits(root: str, commits: Sequence[Commit]) -> dict[str, list[Entry]]:
    asked = "".join(f"{commit.id} {commit.parent}\n" for commit in commits).encode()
    fields = git.demand(root, "diff-tree", "--stdin", "--always", "-r", *_DIFF, stdin=asked).split(b"\0")[:-1]
    found: dict[str, list[Entry]] = {commit.id: [] for commit in commits}
    rest, current = iter(fields), list[Entry]()
    for field in rest:
        if field.startswith(b":"):
            current.append(_entry(field, rest))
        else:
            current = found[field.decode()]
    return found


def _entry(header: bytes, rest: Iterator[bytes]) -> Entry:
    old_mode, new_mode, old_blob, new_blob, status = header[1:].decode().split()
    old_path = os.fsdecode(next(rest))
    new_path = os.fsdecode(next(rest)) if status[0] in "RC" else old_path
    return Entry(
        None if status[0] in "AC" else old_path,
        None if status == "D" else new_path,
        old_blob if old_mode.startswith("100") else None,
        new_blob if new_mode.startswith("100") else None,
    )
