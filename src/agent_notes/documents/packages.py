"""The folders below the root that keep notes of their own, and so are projects of their own."""

import shlex

from agent_notes.base import paths
from agent_notes.base.spelling import is_for_dsh, is_for_editor
from agent_notes.base.wording import printable
from agent_notes.documents import scope
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, per_layout

_MOST_NAMED = 8


@per_layout
def _all(snapshot: Snapshot) -> list[str]:
    found = set()
    # To list untracked files is slow, so a package that is not committed is seen only just below the root.
    for name, kind in (snapshot.layout.listing("") or {}).items():
        is_package = kind is EntryKind.FOLDER and paths.has_signs(snapshot.disk.full(name))
        if is_package and not snapshot.checkout.ignores(name):
            found.add(name)
    for path in snapshot.checkout.tracked:
        if "/.agents/" in path:
            folder, _, rest = path.partition("/.agents/")
            if any(paths.within(f".agents/{rest}", sign) for sign in paths.SIGNS):
                found.add(folder)
    return sorted(
        folder for folder in found if not paths.within(snapshot.dialect.folder, f"{folder}/.agents")
    )


def with_notes(snapshot: Snapshot) -> list[str]:
    """Return them in order, less those that the settings exclude."""
    return [folder for folder in _all(snapshot) if not scope.is_excluded(snapshot, f"{folder}/.agents")]


def owner(snapshot: Snapshot, path: str) -> str | None:
    """Return the innermost of them that holds `path`."""
    return next((folder for folder in reversed(_all(snapshot)) if path.startswith(f"{folder}/")), None)


@per_layout
def opened(snapshot: Snapshot, folder: str) -> Snapshot:
    return Snapshot.open(paths.real(snapshot.disk.full(folder)), cache=False)


def advice(snapshot: Snapshot) -> list[str]:
    """Return a sentence that names them, if there are any."""
    if not (folders := with_notes(snapshot)):
        return []
    more = f" and {len(folders) - _MOST_NAMED:,} more" if len(folders) > _MOST_NAMED else ""
    named = ", ".join(folders[:_MOST_NAMED]) + more
    remedy = f"Run `an` there, or add `--root {shlex.quote(folders[0])}`."
    if is_for_dsh():
        remedy = "Start a conversation in such a folder to work with them."
    elif is_for_editor():
        remedy = "Open a file in such a folder to work with them."
    return [printable(f"These keep notes of their own, which this run leaves out: {named}. {remedy}")]
