"""This module lets a renamed file keep the notes that still name it by an old path."""

import posixpath
from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import profiles
from agent_notes.retrieval.profiles import ProfiledNote
from agent_notes.retrieval.subjects import Piece, Subject
from agent_notes.source import renames


def with_former_paths(
    snapshot: Snapshot, subject: Subject, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Steps[Subject]:
    """Return the subject, which is one file, with each old path of that file that no longer exists."""
    [piece] = subject.pieces
    notes = yield from profiles.load_profiles(snapshot, lifecycles, fork=fork)
    if not _may_be_named_by_old_path(snapshot, piece.path, notes):
        return subject
    former = [path for path in renames.former_paths(snapshot, piece.path) if not snapshot.exists(path)]
    if not former:
        return subject
    earlier = (Piece(piece.path, piece.text, former_path=path) for path in former[1:])
    return subject._replace(pieces=[piece._replace(former_path=former[0]), *earlier])


def _may_be_named_by_old_path(snapshot: Snapshot, path: str, notes: Iterable[ProfiledNote]) -> bool:
    """Return whether a note names a missing file with this one's suffix or stem. Only then is git asked."""
    stem, suffix = posixpath.splitext(paths.name(path))
    # Git's list is at hand already, while a walk of the disk would take longer than the rest of the answer.
    namesakes: dict[str, list[str]] = {}
    for tracked in snapshot.checkout.tracked:
        if tracked.endswith(suffix) or stem in tracked:
            namesakes.setdefault(paths.name(tracked), []).append(tracked)
    for note in notes:
        for named in (*note.profile.named, *note.profile.linked):
            name = paths.name(named)
            if posixpath.splitext(name)[1] == suffix or name.startswith(f"{stem}."):
                longer = (other for other in namesakes.get(name, ()) if other.endswith(f"/{named}"))
                if not snapshot.exists(named) and not any(map(snapshot.exists, longer)):
                    return True
    return False
