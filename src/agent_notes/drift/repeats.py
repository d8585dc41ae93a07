"""This module finds what a new note repeats: an idea that was rejected before, or a note that is in force."""

from collections.abc import Sequence

from msgspec import Struct, structs

from agent_notes.base.steps import Steps
from agent_notes.base.wording import encodable, printable
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.drift import overview
from agent_notes.drift.touched import NoteChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import skeleton, succession
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import hints, queries, ranking, rejections, terms
from agent_notes.retrieval.results import Result

_MAX_NEW_NOTES = 10
"""Only this many new notes are compared. A change with more is an import, whose ideas are not new."""
_MAX_COMPARED = 5
_MIN_TERM_OVERLAP = 0.8
_MIN_SHARE_OF_TITLE = 0.6


class Rejection(Result, frozen=True):
    proposal: str = ""
    """The path of the new note that resembles this rejected idea."""


class Copy(Struct, frozen=True):
    """A new note that says what one in force says."""

    path: str
    original: str
    title: str
    """The title of the original note."""


def find_repeats(
    snapshot: Snapshot, changes: Sequence[NoteChange], *, fork: bool
) -> Steps[tuple[list[Rejection], list[Copy]]]:
    """Return the rejected ideas that the added notes resemble, and the added notes that copy another."""
    added = (notes.read(snapshot, change.path) for change in changes if change.change == "added")
    new = [note for note in added if note and note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)]
    edited = {change.path for change in changes if not change.links_only}
    rejected, copies = list[Rejection](), list[Copy]()
    for note in new[:_MAX_NEW_NOTES]:
        originals = yield from _find_originals(note, fork)
        if originals:
            original = originals[0]
            copies.append(Copy(encodable(note.path), encodable(original.path), printable(original.title)))
        original_paths = {original.path for original in originals}
        nearest = yield from hints.find_nearest_rejections(note, fork=fork)
        hits = [hit for hit in nearest if hit.place.path not in original_paths]
        for result in queries.build_rejection_results(snapshot, hits):
            is_proposal = note.lifecycle is Lifecycle.PROPOSED
            if is_proposal or (result.path not in edited and _revives_rejection(note, result)):
                rejected.append(Rejection(**structs.asdict(result), proposal=encodable(note.path)))
    return rejected, copies


def _revives_rejection(note: Note, rejection: Result) -> bool:
    """Return whether the note's title has most of its words from a rejected idea that is not superseded.

    Every decision is near some rejection, so nearness alone is not enough for an implemented note.
    """
    title = set(terms.split(note.title))
    idea = set(terms.split(rejection.excerpt[:200]))
    return not rejection.superseded_by and len(title & idea) >= max(2, _MIN_SHARE_OF_TITLE * len(title))


def _find_originals(note: Note, fork: bool) -> Steps[list[Note]]:
    """Return the notes in force that `note` copies and does not link to, the nearest first."""
    snapshot, note_terms = note.snapshot, _decision_terms(note)
    query = f"{note.title}\n{' '.join(sorted(note_terms))}"
    hits = yield from ranking.rank_by_topic(snapshot, query, ranking.ACTIVE, fork=fork)
    known = {note.path, *overview.linked_notes(snapshot, note.path)}
    nearest = (hit.place.path for hit in hits[:_MAX_COMPARED])
    others = (notes.read(snapshot, path) for path in nearest if path not in known)
    unrejected = (other for other in others if other and other.lifecycle is not Lifecycle.REJECTED)
    in_force = (other for other in unrejected if not succession.successor(snapshot, other.path))
    return [other for other in in_force if _is_copy(note, other)]


def _is_copy(note: Note, other: Note) -> bool:
    """Return whether two notes have the same title, or decide in nearly the same words."""
    first, second = _decision_terms(note), _decision_terms(other)
    has_same_words = len(first) > 2 and len(first & second) >= _MIN_TERM_OVERLAP * len(first | second)
    return has_same_words or note.title.casefold() == other.title.casefold()


def _decision_terms(note: Note) -> set[str]:
    heading = rejections.section(note, DECISION) or rejections.section(note, PROPOSAL)
    lines = note.document.body(heading) if heading else []
    return set(terms.split("\n".join(line for line in lines if not skeleton.is_unwritten(line))))
