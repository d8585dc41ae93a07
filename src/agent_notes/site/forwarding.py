"""The addresses that a note may have had, at which the site leads on to it."""

from collections.abc import Collection, Iterator

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records
from agent_notes.files import confinement, git_changes
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.site import addresses

# CI often builds from a clone without history, so these count whether or not the note has been there.
_EARLIER = {
    Lifecycle.PROPOSED: (Lifecycle.REJECTED,),
    Lifecycle.IMPLEMENTED: (Lifecycle.PROPOSED,),
    Lifecycle.REJECTED: (Lifecycle.PROPOSED,),
    Lifecycle.ARCHIVED: (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED),
}


def former_addresses(snapshot: Snapshot, editions: Collection[str]) -> dict[str, list[str]]:
    """Return each such address that is no page now, with the editions that it may mean."""
    records = {path for path in editions if path in decision_records.pages(snapshot)}
    notes = [path for path in editions if path not in records]
    taken = {addresses.page(snapshot, path).casefold() for path in editions}
    # On a file system that does not tell letter cases apart, two spellings would be one file.
    spellings: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for address, edition in (*_of_notes(snapshot, notes), *_of_records(snapshot, records)):
        if address.casefold() not in taken and _is_writable(address):
            meant = found.setdefault(spellings.setdefault(address.casefold(), address), [])
            if edition not in meant:
                meant.append(edition)
    return found


def _of_notes(snapshot: Snapshot, notes: list[str]) -> Iterator[tuple[str, str]]:
    dialect, named = snapshot.dialect, dict[str, list[str]]()
    for path in notes:
        named.setdefault(paths.name(path), []).append(path)
        yield addresses.by_name(path), path
        yield addresses.by_folder(snapshot, path), path
        if (place := places.place(dialect, path)) and place.lifecycle:
            for lifecycle in _EARLIER[place.lifecycle]:
                yield addresses.by_folder(snapshot, place.under(dialect, lifecycle)), path
    if not notes:
        return
    # A promotion may rewrite so much that git sees no rename, so a note is followed by its file's name.
    for old, new in git_changes.vacated_paths(snapshot.root, [dialect.folder]):
        place, meant = places.place(dialect, old), named.get(paths.name(new or old))
        if meant and place and not place.fault(dialect):
            named.setdefault(paths.name(old), meant)
            for path in meant:
                yield addresses.by_name(old), path
                yield addresses.by_folder(snapshot, old), path


def _of_records(snapshot: Snapshot, records: set[str]) -> Iterator[tuple[str, str]]:
    if not records:
        return
    now = {path: path for path in records}
    for old, new in git_changes.vacated_paths(snapshot.root, decision_records.folders(snapshot)):
        if new in now and paths.is_markdown(old):
            yield addresses.of_record(old), now.setdefault(old, now[new])


def _is_writable(address: str) -> bool:
    """Return whether this system can keep the name. The history may hold any."""
    try:
        confinement.check_spelling(address)
    except Refused:
        return False
    return True
