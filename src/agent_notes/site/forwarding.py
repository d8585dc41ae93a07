"""This module finds the addresses that a note may have had, from which the site forwards to it."""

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
_EARLIER_LIFECYCLES = {
    Lifecycle.PROPOSED: (Lifecycle.REJECTED,),
    Lifecycle.IMPLEMENTED: (Lifecycle.PROPOSED,),
    Lifecycle.REJECTED: (Lifecycle.PROPOSED,),
    Lifecycle.ARCHIVED: (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED),
}


def former_addresses(snapshot: Snapshot, editions: Collection[str]) -> dict[str, list[str]]:
    """Return each former address that no page has, with the files of notes that it may mean."""
    records = {path for path in editions if path in decision_records.pages(snapshot)}
    notes = [path for path in editions if path not in records]
    taken = {addresses.page(snapshot, path).casefold() for path in editions}
    # On a file system that does not tell letter cases apart, two spellings would be one file.
    spellings: dict[str, str] = {}
    former: dict[str, list[str]] = {}
    for address, edition in (*_note_addresses(snapshot, notes), *_record_addresses(snapshot, records)):
        if address.casefold() not in taken and _is_writable(address):
            meant = former.setdefault(spellings.setdefault(address.casefold(), address), [])
            if edition not in meant:
                meant.append(edition)
    return former


def _note_addresses(snapshot: Snapshot, notes: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each address that a note may have had, with the note's present path."""
    dialect, named = snapshot.dialect, dict[str, list[str]]()
    for path in notes:
        named.setdefault(paths.name(path), []).append(path)
        yield addresses.by_name(path), path
        yield addresses.by_folder(snapshot, path), path
        if (place := places.parse_place(dialect, path)) and place.lifecycle:
            for lifecycle in _EARLIER_LIFECYCLES[place.lifecycle]:
                yield addresses.by_folder(snapshot, place.path_under(dialect, lifecycle)), path
    if not notes:
        return
    # A promotion may rewrite so much that git sees no rename, so a note is followed by its file's name.
    for old, new in git_changes.vacated_paths(snapshot.root, [dialect.folder]):
        place, meant = places.parse_place(dialect, old), named.get(paths.name(new or old))
        if meant and place and not place.fault(dialect):
            named.setdefault(paths.name(old), meant)
            for path in meant:
                yield addresses.by_name(old), path
                yield addresses.by_folder(snapshot, old), path


def _record_addresses(snapshot: Snapshot, records: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the address that an ADR had before each rename in git, with the ADR's present path."""
    if not records:
        return
    now = {path: path for path in records}
    for old, new in git_changes.vacated_paths(snapshot.root, decision_records.folders(snapshot)):
        if new in now and paths.is_markdown(old):
            yield addresses.of_record(old), now.setdefault(old, now[new])


def _is_writable(address: str) -> bool:
    """Return whether this system allows the address as a file name. Git's history may hold any name."""
    try:
        confinement.check_spelling(address)
    except Refused:
        return False
    return True
