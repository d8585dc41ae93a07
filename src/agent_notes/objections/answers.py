"""What a change says for itself: its edits to notes, and its new allow comments."""

from collections.abc import Collection, Sequence

from agent_notes.guards import allows
from agent_notes.objections import code
from agent_notes.objections.candidates import Candidate
from agent_notes.source.edits import FileEdit


class Answers:
    def __init__(self, edits: Sequence[FileEdit], found: list[Candidate], edited: Collection[str]) -> None:
        self._edited = edited
        self._comments = {
            edit.path: own for edit in edits if code.is_code_path(edit.path) and (own := allows.added(edit))
        }
        self._commented = [
            one for one in found if one.signal and self._has_comment(one.delta.path, one.entry.note)
        ]

    def _has_comment(self, path: str, note: str) -> bool:
        return any(comment.answers(note) for comment in self._comments.get(path, ()))

    def cover_note(self, note: str) -> bool:
        return note in self._edited or any(self._has_comment(path, note) for path in self._comments)

    def cover(self, candidate: Candidate) -> bool:
        note, delta = candidate.entry.note, candidate.delta
        holds_no_comment = not delta.edit.new_path or delta.path.endswith(".json")
        if not candidate.signal or candidate.is_undoing or holds_no_comment:
            return self.cover_note(note)
        return note in self._edited or any(_are_one(other, candidate) for other in self._commented)


def _are_one(first: Candidate, second: Candidate) -> bool:
    """Return whether one comment answers both: they are in one file, or are a dependency and its import."""
    if first.entry.note != second.entry.note or not first.signal or not second.signal:
        return False
    has_manifest = first.delta.is_manifest or second.delta.is_manifest
    return first.delta is second.delta or (has_manifest and first.signal.reason == second.signal.reason)
