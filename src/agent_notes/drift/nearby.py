"""This module finds the decisions near the changed code, and the changed files that lack a required note."""

from collections.abc import Sequence

from msgspec import field, structs

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.base.wording import encodable
from agent_notes.documents import companions
from agent_notes.drift.touched import NoteChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import census, nearness, profiles, ranking, reasons, subjects, terms
from agent_notes.retrieval.results import Result
from agent_notes.source import files, versions
from agent_notes.source.edits import FileEdit

_MAX_RELATED = 5
_MAX_RARE_TERM_SHARE = 0.02


class Related(Result, frozen=True):
    """A decision near the changed code."""

    files: list[str] = field(default_factory=list)
    """The changed files that the decision is about."""
    updated: bool = False
    """Whether the change edits the decision's note too."""


def find_related(
    snapshot: Snapshot, changed: Sequence[FileEdit], note_changes: list[NoteChange], fork: bool
) -> Steps[list[Related]]:
    """Return the few decisions nearest to the changed code, best first, or none if no match is strong."""
    code = [
        edit
        for edit in changed
        if files.is_code(snapshot, edit.path)
        and not files.is_generated(edit.path)
        and (edit.added or edit.removed or edit.old_path != edit.new_path)
        and not versions.is_only_bumped(edit)
    ]
    if not code:
        return []
    subject = subjects.build_for_change(snapshot, code)
    ranked = yield from nearness.rank_notes(snapshot, subject, ranking.ACTIVE, fork=fork)
    # A strong match must not be lost behind a list of weak ones, so it takes the last place.
    best = ranked[:_MAX_RELATED]
    if not any(near.is_strong for near in best):
        strong = [near for near in ranked if near.is_strong]
        best = [*best[:-1], strong[0]] if strong else []
    concerned = {encodable(near.place.path): list(map(encodable, near.files)) for near in best}
    updated = {note.path for note in note_changes if not note.links_only}
    return [
        Related(**structs.asdict(near), files=concerned.get(near.path, []), updated=near.path in updated)
        for near in reasons.as_results(snapshot, best)
    ]


def files_lacking_note(
    snapshot: Snapshot, changed: Sequence[FileEdit], note_changes: list[NoteChange], fork: bool
) -> Steps[list[str]]:
    """Return the files that need a note, unless the change adds one, or edits one that is about them."""
    needs_note = paths.matcher(snapshot.settings.review.require_note).match
    needing = [edit for edit in changed if needs_note(edit.path) or needs_note(edit.old_path or edit.path)]
    changed_notes = (note for note in note_changes if not note.links_only)
    written = [note for note in changed_notes if note.change not in ("deleted", "moved")]
    if not needing or any(note.change == "added" for note in written):
        return []
    edited = {note.path for note in written}
    if edited and (yield from _is_any_note_about(snapshot, edited, changed, needing, fork)):
        return []
    return [encodable(edit.path) for edit in needing]


def _is_any_note_about(
    snapshot: Snapshot, edited: set[str], changed: Sequence[FileEdit], code: list[FileEdit], fork: bool
) -> Steps[bool]:
    """Return whether an `edited` note is tied to `code` or its folder, or changes a rare word of `code`."""
    subject = subjects.build_for_change(snapshot, code)
    ranked = yield from nearness.rank_notes(snapshot, subject, ranking.ACTIVE, fork=fork)
    if any(near.is_strong and near.place.path in edited for near in ranked):
        return True
    folders = {folder for edit in code for folder in paths.upward(edit.path) if "/" in folder}
    for note in (yield from profiles.load_profiles(snapshot, ranking.ACTIVE, fork=fork)):
        if note.place.path in edited and any(name.rstrip("/") in folders for name in note.profile.named):
            return True
    in_notes = [edit for edit in changed if companions.main_file(snapshot, edit.path) in edited]
    removed = terms.prose("\n".join(edit.removed for edit in in_notes))
    added = terms.prose("\n".join(edit.added for edit in in_notes))
    diffs = (f"{paths.name(edit.path).partition('.')[0]}\n{edit.added}\n{edit.removed}" for edit in code)
    changed_terms = terms.distinct_code_terms(added) ^ terms.distinct_code_terms(removed)
    shared = changed_terms & terms.distinct_code_terms("\n".join(diffs))
    counts = yield from census.load_census(snapshot, fork=fork)
    return any(counts.holders[term] <= len(code) + _MAX_RARE_TERM_SHARE * counts.size for term in shared)
