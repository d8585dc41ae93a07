"""A change answers an objection by editing the note, or by adding an allow comment that names the note."""

from collections.abc import Collection, Sequence

from agent_notes.guards import allows
from agent_notes.objections import code
from agent_notes.objections.candidates import Candidate
from agent_notes.source.edits import FileEdit


class Answers:
    def __init__(self, edits: Sequence[FileEdit], found: list[Candidate], edited: Collection[str]) -> None:
        """Collect the allow comments that `edits` add. `edited` has the notes that the change edits."""
        self._edited = edited
        of_code = (edit for edit in edits if code.is_code_path(edit.path))
        self._comments = {edit.path: added for edit in of_code if (added := allows.added_by(edit))}
        firm = (candidate for candidate in found if candidate.signal)
        self._commented = [item for item in firm if self._has_new_comment(item.delta.path, item.entry.note)]

    def _has_new_comment(self, path: str, note: str) -> bool:
        return any(comment.answers(note) for comment in self._comments.get(path, ()))

    def is_note_answered(self, note: str) -> bool:
        """Return whether the change edits the note, or adds an allow comment for it in any file."""
        return note in self._edited or any(self._has_new_comment(path, note) for path in self._comments)

    def is_answered(self, candidate: Candidate) -> bool:
        """Return whether the change answers the candidate, by an edit to its note or by an allow comment.

        For a signal, the comment must be in the same file or pair a dependency with its import. Any file will
        do for a candidate without a signal, an undone commit, or a deleted or JSON file.
        """
        note, delta = candidate.entry.note, candidate.delta
        holds_no_comment = not delta.edit.new_path or delta.path.endswith(".json")
        if not candidate.signal or candidate.is_undoing or holds_no_comment:
            return self.is_note_answered(note)
        return note in self._edited or any(_can_share_comment(other, candidate) for other in self._commented)


def _can_share_comment(first: Candidate, second: Candidate) -> bool:
    """Return whether one comment answers both: they are in one file, or are a dependency and its import."""
    if first.entry.note != second.entry.note or not first.signal or not second.signal:
        return False
    has_manifest = first.delta.is_manifest or second.delta.is_manifest
    return first.delta is second.delta or (has_manifest and first.signal.reason == second.signal.reason)
