"""The folders below the root that keep notes of their own, and so are projects of their own."""

import shlex

from agent_notes.base import paths
from agent_notes.base.wording import printable
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot, all_files

_MOST_NAMED = 8


def with_notes(snapshot: Snapshot) -> list[str]:
    # Untracked files are slow to list, so a project with notes at its root asks only for the tracked ones.
    is_quick = snapshot.checkout.has_git and scope.has_notes(snapshot)
    found = set()
    for path in snapshot.checkout.tracked if is_quick else all_files(snapshot):
        if "/.agents/" in path:
            folder, _, rest = path.partition("/.agents/")
            if any(paths.within(f".agents/{rest}", sign) for sign in paths.SIGNS):
                found.add(folder)
    own = (folder for folder in found if not paths.within(snapshot.dialect.folder, f"{folder}/.agents"))
    return sorted(folder for folder in own if not scope.is_excluded(snapshot, f"{folder}/.agents"))


def advice(snapshot: Snapshot) -> list[str]:
    """Return a sentence that names them, if there are any."""
    if not (folders := with_notes(snapshot)):
        return []
    more = f" and {len(folders) - _MOST_NAMED:,} more" if len(folders) > _MOST_NAMED else ""
    named = ", ".join(folders[:_MOST_NAMED]) + more
    example = f"--root {shlex.quote(folders[0])}"
    return [
        printable(
            f"These keep notes of their own, which this run leaves out: {named}. "
            f"Run `an` there, or add `{example}`."
        )
    ]
