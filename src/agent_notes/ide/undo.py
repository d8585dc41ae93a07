"""This module takes back a transition whose note alone was reverted, as by an undo in one buffer."""

from collections.abc import Sequence

from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text


def plan_undo(snapshot: Snapshot, recent: Sequence[Change], path: str, title: str) -> Change | None:
    """Return a change that undoes the recent move to `path`, if that file has its old text again.

    Return None if there is no such move, or if any of its files has since been changed in another way.
    """
    for change in reversed(recent):
        moved = next((file for file in change.files if file.new_path == path and file.is_move), None)
        if moved and _is_same_text(snapshot.data(path), moved.before):
            files = [_reverse_file_change(snapshot, file) for file in change.files]
            if all(files):
                remaining = (file for file in files if file and (file.is_move or file.after is not None))
                return Change(title, tuple(remaining), subject=moved.old_path)
    return None


def _reverse_file_change(snapshot: Snapshot, file: FileChange) -> FileChange | None:
    """Return the change that undoes `file`, or None if it created or deleted a file or no longer applies."""
    if not file.old_path or not file.new_path or not snapshot.exists(file.new_path):
        return None
    if file.is_move and snapshot.exists(file.old_path):
        return None
    current = snapshot.data(file.new_path)
    if file.after is None or _is_same_text(current, file.before):
        return FileChange(file.new_path, file.old_path)
    if _is_same_text(current, file.after):
        return FileChange(file.new_path, file.old_path, current, file.before)
    return None


def _is_same_text(first: bytes | None, second: bytes | None) -> bool:
    return first is not None and second is not None and text.is_same(first, second)
