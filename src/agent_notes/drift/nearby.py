"""The decisions near the changed code, and whether a change that needs a note has one about that code."""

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

_MOST_RELATED = 5
_RARE_SHARE = 0.02


class Related(Result, frozen=True):
    """A decision near the changed code."""

    files: list[str] = field(default_factory=list)
    """The changed files that it is about."""
    updated: bool = False
    """Whether the change edits it too."""


def related(
    snapshot: Snapshot, changed: Sequence[FileEdit], own: list[NoteChange], fork: bool
) -> Steps[list[Related]]:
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
    ranked = yield from nearness.ranked(
        snapshot, subjects.of_change(snapshot, code), ranking.ACTIVE, fork=fork
    )
    # Certain evidence is not lost behind a list of guesses.
    leaders = ranked[:_MOST_RELATED]
    if not any(near.is_strong for near in leaders):
        strong = [near for near in ranked if near.is_strong][:1]
        leaders = [*leaders[:-1], *strong] if strong else []
    concerned = {encodable(near.place.path): list(map(encodable, near.files)) for near in leaders}
    updated = {note.path for note in own if not note.links_only}
    return [
        Related(
            **structs.asdict(result), files=concerned.get(result.path, []), updated=result.path in updated
        )
        for result in reasons.as_results(snapshot, leaders)
    ]


def unexplained(
    snapshot: Snapshot, changed: Sequence[FileEdit], own: list[NoteChange], fork: bool
) -> Steps[list[str]]:
    """Return the files that need a note, unless the change adds one, or edits one that is about them."""
    needs_note = paths.matcher(snapshot.settings.review.require_note).match
    needing = [edit for edit in changed if needs_note(edit.path) or needs_note(edit.old_path or edit.path)]
    written = [note for note in own if note.change not in ("deleted", "moved") and not note.links_only]
    if not needing or any(note.change == "added" for note in written):
        return []
    edited = {note.path for note in written}
    if edited and (yield from _is_about(snapshot, edited, changed, needing, fork)):
        return []
    return [encodable(edit.path) for edit in needing]


def _is_about(
    snapshot: Snapshot, edited: set[str], changed: Sequence[FileEdit], code: list[FileEdit], fork: bool
) -> Steps[bool]:
    """Return whether a note is tied to the code or its folder, or its edit has a rare word of the code."""
    ranked = yield from nearness.ranked(
        snapshot, subjects.of_change(snapshot, code), ranking.ACTIVE, fork=fork
    )
    if any(near.is_strong and near.place.path in edited for near in ranked):
        return True
    folders = {folder for edit in code for folder in paths.upward(edit.path) if "/" in folder}
    for note in (yield from profiles.of(snapshot, ranking.ACTIVE, fork=fork)):
        if note.place.path in edited and not folders.isdisjoint(
            name.rstrip("/") for name in note.profile.named
        ):
            return True
    in_notes = [edit for edit in changed if companions.main_file(snapshot, edit.path) in edited]
    had, has = (
        terms.prose("\n".join(texts))
        for texts in ([e.removed for e in in_notes], [e.added for e in in_notes])
    )
    done = (f"{paths.name(edit.path).partition('.')[0]}\n{edit.added}\n{edit.removed}" for edit in code)
    shared = (terms.held_by_code(has) ^ terms.held_by_code(had)) & terms.held_by_code("\n".join(done))
    counts = yield from census.of(snapshot, fork=fork)
    return any(counts.holders[term] <= len(code) + _RARE_SHARE * counts.size for term in shared)
