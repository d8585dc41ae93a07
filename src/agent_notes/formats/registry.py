"""The registry lists the formats that have rules, and says which of them a project uses."""

from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats.anchors.descriptor import FORMAT as ANCHORS
from agent_notes.formats.descriptor import Format
from agent_notes.formats.notes.descriptor import FORMAT as NOTES
from agent_notes.formats.notes.descriptor import RECORDS
from agent_notes.formats.prose.descriptor import FORMAT as PROSE
from agent_notes.formats.work.descriptor import FORMAT as WORK

# Lanes belong to a conversation and not to a project, so they have no rules and are not listed here.
FORMATS = (NOTES, RECORDS, PROSE, ANCHORS, WORK)


@per_layout
def in_use(snapshot: Snapshot) -> list[Format]:
    """Return the formats that a project uses. Plain Markdown alone counts as none."""
    found = [format for format in FORMATS if format.is_in_use(snapshot)]
    return [] if found == [PROSE] else found


def names_in_use(snapshot: Snapshot) -> set[str]:
    """Return the formats' names as users see them: records count as notes, and mere docs do not."""
    names = {format.name for format in in_use(snapshot)} - {NOTES.name, RECORDS.name}
    return names | {NOTES.name} if scope.has_decisions(snapshot) else names


@per_layout
def checked_files(snapshot: Snapshot) -> dict[str, None]:
    """Return the paths that the rules about one file run on, as the sorted keys of a dict."""
    files = {path for format in in_use(snapshot) for path in format.files(snapshot)}
    others = files - scope.page_set(snapshot)
    unchecked = {
        path for path in others if scope.is_excluded(snapshot, path) or not is_checked(snapshot, path)
    }
    return dict.fromkeys(sorted(files - unchecked))


def is_checked(snapshot: Snapshot, path: str) -> bool:
    """Return False for a path that git ignores, unless it is in a format's folder that is ignored whole."""
    return scope.is_checked(
        snapshot, path, *(format.home(snapshot) for format in in_use(snapshot) if format.home)
    )


@per_layout
def laid_out(snapshot: Snapshot) -> frozenset[str]:
    """Return the files whose line breaks belong to their format, and so are not wrapping."""
    formats = (format for format in in_use(snapshot) if format.lays_out_lines)
    return frozenset(path for format in formats for path in format.files(snapshot))
