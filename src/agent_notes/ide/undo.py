"""The way back from a transition whose note was reverted alone, as by an undo that covers one buffer."""

from collections.abc import Sequence

from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text


def rest_of(snapshot: Snapshot, recent: Sequence[Change], path: str, title: str) -> Change | None:
    """Takes back the change that moved `path`, if that file has its old text and all others their new."""
    for change in reversed(recent):
        moved = next((file for file in change.files if file.new_path == path and file.is_move), None)
        if moved and _reads_as(snapshot.data(path), moved.before):
            files = [_reversed(snapshot, file) for file in change.files]
            if all(files):
                left = (file for file in files if file and (file.is_move or file.after is not None))
                return Change(title, tuple(left), subject=moved.old_path)
    return None


def _reversed(snapshot: Snapshot, file: FileChange) -> FileChange | None:
    if not file.old_path or not file.new_path or not snapshot.exists(file.new_path):
        return None
    if file.is_move and snapshot.exists(file.old_path):
        return None
    now = snapshot.data(file.new_path)
    if file.after is None or _reads_as(now, file.before):
        return FileChange(file.new_path, file.old_path)
    return FileChange(file.new_path, file.old_path, now, file.before) if _reads_as(now, file.after) else None


def _reads_as(first: bytes | None, second: bytes | None) -> bool:
    return first is not None and second is not None and text.is_same(first, second)
