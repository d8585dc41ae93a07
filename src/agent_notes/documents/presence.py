"""This module tells whether a path is there for everyone who checks the commit out, not just on this disk.

Every rule that asks whether something exists asks here, which gives one commit one verdict.
"""

import os
from enum import Enum

from agent_notes.base import paths
from agent_notes.files import git
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, per_layout


class Presence(Enum):
    """A `Presence` is true if a path counts as there. Its value says what is wrong, if anything is."""

    THERE = "is there"
    IN_SUBMODULE = "is in a submodule"
    """Some checkouts have its files and some do not, so nothing in it is looked at."""
    IN_GIT = "is git's own"
    """No two checkouts have the same files in `.git`, so nothing in it is looked at either."""
    MISSING = "does not exist"
    IGNORED = "is ignored by git, so no other checkout has it"
    EMPTY = "is a folder with no file that git would keep, so no other checkout has it"
    RESPELLED = "is known to git in another letter case, so no other checkout has this name"
    OUTSIDE = "is outside the repository, so no other checkout has it"

    def __bool__(self) -> bool:
        return self in (Presence.THERE, Presence.IN_SUBMODULE, Presence.IN_GIT)


def presence_of(snapshot: Snapshot, path: str, source: str = "") -> Presence:
    """Return whether `path` is there in every checkout, or why not, for a reader of the file `source`."""
    checkout = snapshot.checkout
    if path in checkout.tracked and snapshot.layout.entry(path) is EntryKind.FILE:
        return Presence.THERE
    exists = snapshot.exists(path)
    if not checkout.has_git or not path:
        return Presence.THERE if exists else Presence.MISSING
    if paths.leaves_root(path):
        return _presence_outside_root(snapshot, path)
    real = snapshot.layout.real(path)
    if paths.within(real, ".git"):
        return Presence.IN_GIT
    if exists and real in checkout.tracked:
        return Presence.THERE
    if submodule := checkout.submodule_of(real):
        if not paths.within(source, submodule):
            return Presence.IN_SUBMODULE
    elif exists and not paths.leaves_root(real) and not is_ignored(snapshot, source):
        if is_ignored(snapshot, real):
            return Presence.IGNORED
        in_overlay = (paths.within(file, real) for file in snapshot.overlay)
        if checkout.differs_only_in_case(real) and not any(in_overlay):
            return Presence.RESPELLED
        if snapshot.is_folder(real) and not _holds_unignored_file(snapshot, real):
            return Presence.EMPTY
    return Presence.THERE if exists else Presence.MISSING


def is_ignored(snapshot: Snapshot, path: str) -> bool:
    """Return whether git ignores a path. A tracked file never counts, and without git none does."""
    checkout = snapshot.checkout
    if not path or path in checkout.tracked or not checkout.has_git:
        return False
    return checkout.ignores(path) or path in _ignored_in_overlay(snapshot)


@per_layout
def _ignored_in_overlay(snapshot: Snapshot) -> frozenset[str]:
    """Return the overlay's untracked paths that git would ignore. Git cannot find them on the disk."""
    return git.would_ignore(snapshot.root, snapshot.overlay.keys() - snapshot.checkout.tracked)


def _holds_unignored_file(snapshot: Snapshot, folder: str) -> bool:
    for path, _ in snapshot.layout.walk(folder):
        if path in snapshot.checkout.tracked or not (snapshot.is_folder(path) or is_ignored(snapshot, path)):
            return True
    return False


def _presence_outside_root(snapshot: Snapshot, path: str) -> Presence:
    """Return the presence of a path that leaves the root, but may still be inside the repository."""
    from_top, top = paths.resolve(snapshot.checkout.prefix.removesuffix("/"), path), snapshot.checkout.top
    is_on_disk = os.path.exists(snapshot.disk.absolute_path(path))
    if paths.leaves_root(from_top):
        return Presence.OUTSIDE if is_on_disk else Presence.MISSING
    if top.submodule_of(from_top):
        return Presence.IN_SUBMODULE
    if not is_on_disk:
        is_left_out = from_top in top.left_out or from_top in top.left_out_names
        return Presence.THERE if is_left_out else Presence.MISSING
    return Presence.IGNORED if from_top and top.ignores(from_top) else Presence.THERE
