"""This module checks a change against the notes in force, and leaves out what the change has answered."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Advance, Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records, scope
from agent_notes.files.document import blob_id
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.objections import candidates, code, origins, renames, statements
from agent_notes.objections.answers import Answers
from agent_notes.objections.candidates import Candidate
from agent_notes.objections.deltas import Changes, Delta
from agent_notes.objections.library import Library
from agent_notes.retrieval import census, profiles, terms
from agent_notes.source import files
from agent_notes.source.edits import FileEdit

_MAX_TRACED_NOTES = 25
"""The commit that brought a note is read for at most this many notes."""


class Search(NamedTuple):
    library: Library
    changes: Changes
    candidates: list[Candidate]
    """The candidates that the change has not answered, the likeliest first."""
    objections: list[Candidate]
    answered: frozenset[str]
    """The notes that the change edits, or names in a new allow comment."""


def find_objections(
    snapshot: Snapshot,
    edits: Sequence[FileEdit],
    base: str | None,
    edited: Collection[str],
    *,
    only: Collection[str] | None = None,
    for_judge: bool = False,
    fork: bool = False,
) -> Steps[Search]:
    """Return the candidates and the objections that the notes in force raise against `edits`.

    With a `base` commit, undone commits count too. `edited` has the notes that the change answers by editing
    them. With `only`, the objections are to those files, and the others only show what has moved.
    A judge also reads what raises no objection, so `for_judge` fills the library whatever has changed.
    """
    of_code = [edit for edit in edits if files.is_code(snapshot, edit.path)]
    examined = []
    for edit in of_code:
        if code.is_examined(edit) and not scope.is_excluded(snapshot, edit.path):
            examined.append(Delta(edit))
        yield None
    as_written = Changes([delta for delta in examined if delta.hunks])
    changes = renames.strip_renames(as_written)
    if not as_written.deltas and not for_judge:  # As when only versions, tests or comments have changed.
        return Search(Library({}, {}, census.EMPTY, (), (), ()), changes, [], [], frozenset())
    library = yield from _build_library(snapshot, of_code, changes, fork)
    found = []
    for done, delta in enumerate(changes.deltas):
        yield Advance("Comparing the change with the notes", done, len(changes.deltas))
        if not only or delta.path in only:
            found += candidates.find_in_file(library, changes, delta)
    found = candidates.sort_likeliest_first(found)
    if base:
        # A note's commit may itself have been a rename, so for this the renames count.
        by_edit = {delta.edit: delta for delta in changes.deltas}
        for undoing in _find_undone_commits(snapshot, base, library, as_written, found, edited):
            if not only or undoing.delta.path in only:
                found.append(undoing._replace(delta=by_edit.get(undoing.delta.edit, undoing.delta)))
        found = candidates.sort_likeliest_first(found)
    answers = Answers(edits, found, edited)
    objections = candidates.select_objections(found, len(changes.deltas), answers.is_answered)
    answered = frozenset(filter(answers.is_note_answered, library.decisions))
    unanswered = [candidate for candidate in found if not answers.is_answered(candidate)]
    return Search(library, changes, unanswered, objections, answered)


def _build_library(snapshot: Snapshot, edits: list[FileEdit], changes: Changes, fork: bool) -> Steps[Library]:
    """Return the statements of the notes in force, indexed by the terms of these changes."""
    in_force = guard.notes_in_force(snapshot)
    decisions = yield from statements.STORE.entries(snapshot, in_force, fork=fork)
    lifecycles = (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)
    known = yield from profiles.load_profiles(snapshot, lifecycles, fork=fork)
    profiled = {note.place.path: note.profile for note in known if note.place.path in decisions}
    counts = yield from census.load_census(snapshot, fork=fork)
    # The census counts each staged content once. What the change touches is to be taken out of it.
    staged: dict[str, bytes] = {}
    for edit in edits:
        blob = snapshot.checkout.blobs.get(edit.path) or snapshot.checkout.blobs.get(edit.old_path or "")
        if blob and not files.is_generated(edit.path):
            is_old = blob == blob_id(edit.before, "sha1" if len(blob) == 40 else "sha256")
            staged[blob] = edit.before if is_old else edit.after
    staged_terms = (terms.distinct_code_terms(files.leading_text(data)) for data in staged.values())
    decisions = {path: decision for path, decision in decisions.items() if path in profiled}
    return Library(decisions, profiled, counts, staged_terms, snapshot.checkout.tracked, changes.deltas)


def _find_undone_commits(
    snapshot: Snapshot,
    base: str,
    library: Library,
    changes: Changes,
    found: list[Candidate],
    edited: Collection[str],
) -> list[Candidate]:
    """Return a candidate for each of the likeliest unedited notes whose own commit the change undoes."""
    likeliest = dict.fromkeys([*(candidate.entry.note for candidate in found), *library.decisions])
    traced = [note for note in likeliest if note not in edited][:_MAX_TRACED_NOTES]
    implemented = snapshot.dialect.folder_of(Lifecycle.IMPLEMENTED)
    folders = [implemented, *filter(None, decision_records.folders(snapshot))]
    homes = {note: next((top for top in folders if paths.within(note, top)), implemented) for note in traced}
    undone: list[Candidate] = []
    for folder in folders:
        notes = [note for note in traced if homes[note] == folder]
        for undoing in origins.find_undoings(snapshot.root, base, folder, notes, changes):
            undone += candidates.for_undoing(library, undoing, found)
    return undone
