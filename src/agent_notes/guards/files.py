"""This module lists the files that a guard may cover."""

import contextlib
import os
import stat

from agent_notes.base import paths
from agent_notes.documents import scope
from agent_notes.files import git
from agent_notes.files.disk import Signature, settled_signature
from agent_notes.files.snapshot import Snapshot, all_files, is_lane, per_snapshot

_OWN_PATHS = (".agents/an.toml", ".agents/an-", f"{paths.parent(paths.JOURNAL)}/")
_NOTES_OF_A_PACKAGE = "/.agents/notes/"


@per_snapshot
def guardable_files(snapshot: Snapshot) -> dict[str, Signature | None]:
    """Return each regular file that a commit would hold, with its signature if the disk can vouch for one."""
    checkout, overlay = snapshot.checkout, snapshot.overlay
    if checkout.has_git:
        names = {*checkout.tracked, *git.untracked(snapshot.root)} - checkout.symlinks - checkout.submodules
    else:
        names = set(all_files(snapshot))
    planned = overlay.keys() - names
    names |= planned - git.would_ignore(snapshot.root, planned)
    signatures: dict[str, Signature | None] = {}
    for path in sorted(path for path in names if is_guardable(snapshot, path)):
        if path in overlay:
            if overlay[path]:
                signatures[path] = None
        elif checkout.lacks(path):
            signatures[path] = None
        else:
            with contextlib.suppress(OSError):
                if stat.S_ISREG((status := os.lstat(snapshot.disk.absolute_path(path))).st_mode):
                    signatures[path] = settled_signature(status)
    return signatures


def is_guardable(snapshot: Snapshot, path: str) -> bool:
    is_ours = path.startswith((f"{snapshot.dialect.folder}/", *_OWN_PATHS)) or _NOTES_OF_A_PACKAGE in path
    return not is_ours and not scope.is_excluded(snapshot, path) and not is_lane(snapshot, path)
