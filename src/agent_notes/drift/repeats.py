"""What a new note repeats: an idea that was rejected before, or a note that is in force."""

from collections.abc import Iterator, Sequence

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

_MOST_NEW = 10
"""A change with more new notes than this is an import, whose ideas are not new."""
_COMPARED = 5
_SAME_WORDS = 0.8
_LEAST_OF_TITLE = 0.6


class Rejection(Result, frozen=True):
    proposal: str = ""
    """The new note that it is near."""


class Copy(Struct, frozen=True):
    """A new note that says what one in force says."""

    path: str
    original: str
    title: str
    """The original's."""


def among(
    snapshot: Snapshot, own: Sequence[NoteChange], *, fork: bool
) -> Steps[tuple[list[Rejection], list[Copy]]]:
    added = [
        note for change in own if change.change == "added" and (note := notes.read(snapshot, change.path))
    ]
    new = [note for note in added if note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)][
        :_MOST_NEW
    ]
    edited = {change.path for change in own if not change.links_only}
    found, copies = list[Rejection](), list[Copy]()
    for note in new:
        originals = list((yield from _originals(note, fork)))
        copies += (
            Copy(encodable(note.path), encodable(one.path), printable(one.title)) for one in originals[:1]
        )
        hits = [
            hit
            for hit in (yield from hints.nearest(note, fork=fork))
            if hit.place.path not in {one.path for one in originals}
        ]
        for result in queries.as_rejections(snapshot, hits):
            if note.lifecycle is Lifecycle.PROPOSED or (
                result.path not in edited and _brings_back(note, result)
            ):
                found.append(Rejection(**structs.asdict(result), proposal=encodable(note.path)))
    return found, copies


def _brings_back(note: Note, rejection: Result) -> bool:
    """Every decision is near some rejection, so one that is made must have the idea's words in its title."""
    title = set(terms.split(note.title))
    idea = set(terms.split(rejection.excerpt[:200]))
    return not rejection.superseded_by and len(title & idea) >= max(2, _LEAST_OF_TITLE * len(title))


def _originals(note: Note, fork: bool) -> Steps[Iterator[Note]]:
    snapshot, own = note.snapshot, _gist(note)
    hits = yield from ranking.topics(
        snapshot, f"{note.title}\n{' '.join(sorted(own))}", ranking.ACTIVE, fork=fork
    )
    known = {note.path, *overview.linked(snapshot, note.path)}
    others = (notes.read(snapshot, hit.place.path) for hit in hits[:_COMPARED] if hit.place.path not in known)
    return (
        other
        for other in others
        if other
        and other.lifecycle is not Lifecycle.REJECTED
        and not succession.successor(snapshot, other.path)
        and _is_copy(note, other)
    )


def _is_copy(note: Note, other: Note) -> bool:
    first, second = _gist(note), _gist(other)
    has_same_words = len(first) > 2 and len(first & second) >= _SAME_WORDS * len(first | second)
    return has_same_words or note.title.casefold() == other.title.casefold()


def _gist(note: Note) -> set[str]:
    heading = rejections.section(note, DECISION) or rejections.section(note, PROPOSAL)
    lines = note.document.body(heading) if heading else []
    return set(terms.split("\n".join(line for line in lines if not skeleton.is_unwritten(line))))
