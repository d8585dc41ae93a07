"""This module finds the linked folders that a change empties. Git would drop them, and break the links."""

from collections.abc import Iterable

from agent_notes.base import paths
from agent_notes.documents import presence, seals, targets
from agent_notes.files.snapshot import Snapshot


def find_linked_folders(after: Snapshot, removed: Iterable[str]) -> list[str]:
    """Return the innermost folders that a page links to, and that are empty without the `removed` files."""
    above = {folder for path in removed for folder in paths.upward(paths.parent(path))}
    emptied = {folder for folder in above if presence.presence_of(after, folder) is presence.Presence.EMPTY}
    if not emptied:
        return []
    linked: set[str] = set()
    for path, _ in targets.files_mentioning(after, set(map(paths.name, emptied))):
        if paths.is_markdown(path) and not seals.is_sealed(after, path) and (page := after.document(path)):
            linked |= emptied.intersection(targets.target(path, link) for link in page.facts.links)
    outer = {folder for path in linked for folder in paths.upward(paths.parent(path))}
    return sorted(linked - outer)
