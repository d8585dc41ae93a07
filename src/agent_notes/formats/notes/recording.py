"""This module records that a document and its translation are in sync."""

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
    """Plan to record each file's translation pair as in sync. A new record holds git blob hashes."""
    draft = Draft(snapshot)
    given = [snapshot.layout.real(paths.from_root(snapshot.root, file)) for file in files]
    mains = [
        companions.main_file(snapshot, file if snapshot.exists(file) else lookup.find(snapshot, file).path)
        for file in given
    ]
    for main in dict.fromkeys(mains):
        record = companions.pair_record_path(main)
        known = pairs.read(snapshot, main)
        if snapshot.conflict(record):
            raise Refused(f"{record} holds an unresolved merge conflict; keep either side, then pair again")
        if not known and snapshot.layout.entry(record):
            raise Refused(f"{record} is of a shape that `an` does not know, so it is left alone")
        sides = known.sides if known else list(filter(paths.is_markdown, companions.family(snapshot, main)))
        if len(sides) != 2 or sides[0] != main:
            example = companions.translation_path(main, "zh")
            raise Refused(f"{main} needs exactly one translation beside it, such as {example}")
        for side in sides:
            draft.require_document(side)
        if not known:
            draft.create(record, pairs.blank_record(*sides))
    if failed := draft.record_pairs(dict.fromkeys(mains, False)):
        problem = f"{failed[0]} and its translation have different numbers of headings"
        raise Refused(f"{problem}; make them mirror each other")
    subject = given[0] if snapshot.exists(given[0]) else None
    return draft.finish(f"Record {count(len(set(mains)), 'pair')}", subject)
