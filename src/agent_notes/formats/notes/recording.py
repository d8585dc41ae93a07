"""Records that a document and its translation are in sync."""

from collections.abc import Iterable

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import count
from agent_notes.documents import companions, pairs
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import lookup


def pair(snapshot: Snapshot, files: Iterable[str]) -> Change:
    """Record translation pairs as in sync. A pair without a record gets one, in the blob shape."""
    draft = Draft(snapshot)
    given = [snapshot.layout.real(paths.from_root(snapshot.root, file)) for file in files]
    mains = [
        companions.main_file(snapshot, file if snapshot.exists(file) else lookup.find(snapshot, file).path)
        for file in given
    ]
    for main in dict.fromkeys(mains):
        record = pairs.record_path(main)
        known = pairs.read(snapshot, main)
        if snapshot.conflict(record):
            raise Refused(f"{record} holds an unresolved merge conflict; keep either side, then pair again")
        if not known and snapshot.layout.entry(record):
            raise Refused(f"{record} is of a shape that `an` does not know, so it is left alone")
        sides = (
            known.sides
            if known
            else [file for file in companions.family(snapshot, main) if paths.is_markdown(file)]
        )
        if len(sides) != 2 or sides[0] != main:
            raise Refused(
                f"{main} needs exactly one translation beside it, "
                f"such as {companions.in_language(main, 'zh')}"
            )
        for side in sides:
            draft.readable(side)
        if not known:
            draft.create(record, pairs.blank_record(*sides))
    for main in draft.record_pairs(dict.fromkeys(mains, False)):
        raise Refused(
            f"{main} and its translation have different numbers of headings; make them mirror each other"
        )
    return draft.finish(
        f"Record {count(len(set(mains)), 'pair')}", given[0] if snapshot.exists(given[0]) else None
    )
