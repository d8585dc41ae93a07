"""This module resolves a sealed note's links, which were written for its old place and cannot change."""

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.markdown.facts import Link


def resolve_link(snapshot: Snapshot, source: str, link: Link) -> str:
    """Return the path that a link in the file `source` means, allowing for a move into the archive."""
    return target(snapshot, source, targets.target(source, link), link.path)


def target(snapshot: Snapshot, source: str, as_written: str, written: str) -> str:
    """Return the path that a link in `source` means, given its path `written` and where that leads today."""
    dialect, folder = snapshot.dialect, paths.parent(source)
    if not written or not paths.within(folder, dialect.archive) or folder == dialect.archive:
        return as_written
    if companions.main_file(snapshot, as_written) == companions.main_file(snapshot, source):
        return as_written
    former = dialect.folder_of(Lifecycle.IMPLEMENTED) + folder.removeprefix(dialect.archive)
    old = as_written if written.startswith("/") else paths.resolve(former, written)
    for path in (old, as_written):
        if not paths.leaves_root(path) and snapshot.exists(path):
            return path
    # A note keeps its name wherever it has moved since.
    namesakes = _notes_by_name(snapshot).get(paths.name(old), []) if paths.within(old, dialect.folder) else []
    return namesakes[0] if len(namesakes) == 1 else as_written


@per_layout
def _notes_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in snapshot.layout.files(snapshot.dialect.folder):
        found.setdefault(paths.name(path), []).append(path)
    return found
