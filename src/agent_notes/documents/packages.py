"""A package is a folder below the root that keeps notes of its own, and so is a project of its own."""

import shlex

from agent_notes.base import paths
from agent_notes.base.spelling import is_for_dsh, is_for_editor
from agent_notes.base.wording import printable
from agent_notes.documents import scope
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, per_layout

_MAX_NAMED = 8


@per_layout
def _all_packages(snapshot: Snapshot) -> list[str]:
    """Return the folders below the root that are projects of their own, each with its `.agents`."""
    packages = set()
    # To list untracked files is slow, so a package that is not committed is seen only just below the root.
    for name, kind in (snapshot.layout.listing("") or {}).items():
        is_package = kind is EntryKind.FOLDER and paths.has_signs(snapshot.disk.absolute_path(name))
        if is_package and not snapshot.checkout.ignores(name):
            packages.add(name)
    for path in snapshot.checkout.tracked_with("/.agents/"):
        folder, _, rest = path.partition("/.agents/")
        if any(paths.within(f".agents/{rest}", sign) for sign in paths.SIGNS):
            packages.add(folder)
    notes_folder = snapshot.dialect.folder
    return sorted(folder for folder in packages if not paths.within(notes_folder, f"{folder}/.agents"))


def with_notes(snapshot: Snapshot) -> list[str]:
    """Return the folders of the packages in order, less those that the settings exclude."""
    return [path for path in _all_packages(snapshot) if not scope.is_excluded(snapshot, f"{path}/.agents")]


def owner(snapshot: Snapshot, path: str) -> str | None:
    """Return the folder of the innermost package that holds `path`, or None."""
    innermost_first = reversed(_all_packages(snapshot))
    return next((folder for folder in innermost_first if path.startswith(f"{folder}/")), None)


@per_layout
def open_package(snapshot: Snapshot, folder: str) -> Snapshot:
    return Snapshot.open(paths.real(snapshot.disk.absolute_path(folder)), cache=False)


def advice(snapshot: Snapshot) -> list[str]:
    """Return a list of one message that names the packages which this run leaves out, or an empty list."""
    if not (folders := with_notes(snapshot)):
        return []
    more = f" and {len(folders) - _MAX_NAMED:,} more" if len(folders) > _MAX_NAMED else ""
    named = ", ".join(folders[:_MAX_NAMED]) + more
    remedy = f"Run `an` there, or add `--root {shlex.quote(folders[0])}`."
    if is_for_dsh():
        remedy = "Start a conversation in such a folder to work with them."
    elif is_for_editor():
        remedy = "Open a file in such a folder to work with them."
    return [printable(f"These keep notes of their own, which this run leaves out: {named}. {remedy}")]
