"""All the formats, and which of them a project uses."""

from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats.anchors.descriptor import FORMAT as ANCHORS
from agent_notes.formats.descriptor import Format
from agent_notes.formats.lanes.descriptor import FORMAT as LANES
from agent_notes.formats.notes.descriptor import FORMAT as NOTES
from agent_notes.formats.notes.descriptor import RECORDS
from agent_notes.formats.prose.descriptor import FORMAT as PROSE
from agent_notes.formats.work.descriptor import FORMAT as WORK

FORMATS = (NOTES, RECORDS, PROSE, ANCHORS, WORK, LANES)


@per_layout
def in_use(snapshot: Snapshot) -> list[Format]:
    """Empty for a project that has nothing of ours."""
    found = [format for format in FORMATS if format.is_in_use(snapshot)]
    return [] if found == [PROSE] else found


def names_in_use(snapshot: Snapshot) -> set[str]:
    """As users see it: checking just the docs is not to keep notes, and keeping decision records is."""
    names = {format.name for format in in_use(snapshot)} - {NOTES.name, RECORDS.name}
    return names | {NOTES.name} if scope.has_decisions(snapshot) else names


@per_layout
def checked_files(snapshot: Snapshot) -> dict[str, None]:
    """The paths that the rules about one file run on, in order."""
    files = {path for format in in_use(snapshot) for path in format.files(snapshot)}
    others = files - scope.page_set(snapshot)
    unchecked = {
        path for path in others if scope.is_excluded(snapshot, path) or not is_checked(snapshot, path)
    }
    return dict.fromkeys(sorted(files - unchecked))


def is_checked(snapshot: Snapshot, path: str) -> bool:
    return scope.is_checked(
        snapshot, path, *(format.home(snapshot) for format in in_use(snapshot) if format.home)
    )


@per_layout
def laid_out(snapshot: Snapshot) -> frozenset[str]:
    """The files whose line breaks belong to their format."""
    formats = (format for format in in_use(snapshot) if format.lays_out_lines)
    return frozenset(path for format in formats for path in format.files(snapshot))
