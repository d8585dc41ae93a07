"""This module chooses the past commits with which append-only files are compared."""

from typing import NamedTuple

from agent_notes.documents import seals
from agent_notes.files import git_objects, trunk
from agent_notes.files.snapshot import Snapshot, committed_files, per_layout


class Past(NamedTuple):
    ref: str | None
    """The commit, or None for HEAD, which need not exist."""
    name: str


HEAD = Past(None, "HEAD")


@per_layout
def default_base(snapshot: Snapshot) -> trunk.Base | None:
    """Return the default branch and its merge base with HEAD, to which seals are held, or None."""
    return trunk.find(snapshot.root, for_seals=True)


def commits(snapshot: Snapshot, base: str | None) -> list[Past]:
    """Return `base` if the user gave one; else the merge base with the default branch, and then HEAD.

    The first commit that knows a seal or a log decides, so a branch may put right what it once broke.
    """
    if base:
        return [Past(base, base)]
    found = default_base(snapshot)
    if not found or not found.commit or found.is_head:
        return [HEAD]
    return [Past(found.commit, f"this branch left {found.name}"), HEAD]


def files(snapshot: Snapshot, base: str | None, past: Past, *paths: str) -> dict[str, bytes]:
    """Return the bytes of each of `paths` at `past`. If git cannot fetch them, raise only given a `base`."""
    try:
        return committed_files(snapshot, past.ref, *paths) if paths else {}
    except git_objects.Unavailable:
        if base:
            raise
        return {}


def is_readable(snapshot: Snapshot, commit: str) -> bool:
    """Return whether the seals of a commit can be had, which in a partial clone may take its remote."""
    try:
        if git_objects.promisor(snapshot.root):
            committed_files(snapshot, commit, *seals.manifest_paths(snapshot.dialect))
    except git_objects.Unavailable:
        return False
    return True
