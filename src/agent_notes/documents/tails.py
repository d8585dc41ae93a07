"""This module finds what the end of a path may mean, since prose often leaves out the start."""

from agent_notes.base import paths
from agent_notes.files.snapshot import Snapshot, all_files, per_layout, symlinks


@per_layout
def by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    """Return the paths of the project's files and folders, grouped by their last part."""
    present = {*all_files(snapshot), *symlinks(snapshot), *snapshot.checkout.submodules}
    folders = set(map(paths.parent, present))
    present.update(above for folder in folders for above in paths.upward(folder))
    found: dict[str, list[str]] = {}
    for path in sorted(present):
        found.setdefault(paths.name(path), []).append(path)
    return found


def ending_in(snapshot: Snapshot, tail: str) -> list[str]:
    """Return the paths that end in the parts of `tail`, or only `tail` if it is itself a whole path."""
    namesakes = by_name(snapshot).get(paths.name(tail), ())
    return [tail] if tail in namesakes else [path for path in namesakes if path.endswith(f"/{tail}")]


def respell_after_move(snapshot: Snapshot, written: str, old: str, new: str) -> str:
    """Return how to rewrite `written` after `old` moves to `new`: as an equally long tail, if unambiguous."""
    tail = "/".join(new.split("/")[-written.count("/") - 1 :])
    return tail if written != old and set(ending_in(snapshot, tail)) <= {old, new} else new


def files_in(snapshot: Snapshot, folder: str) -> list[str]:
    return [path for path in all_files(snapshot) if path.startswith(f"{folder}/")]
