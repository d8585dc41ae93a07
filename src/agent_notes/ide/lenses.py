"""The lines that an editor shows above a text: the notes that concern it, and what its guards match."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from agent_notes.base.steps import Steps
from agent_notes.base.wording import printable, shortened
from agent_notes.documents import companions
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, places, succession
from agent_notes.formats.notes import note as notes
from agent_notes.guards import guard
from agent_notes.guards.guard import Condition
from agent_notes.guards.preview import Preview
from agent_notes.ide import directory
from agent_notes.ide.navigation import Location, verdict_of
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Span
from agent_notes.retrieval import reasons
from agent_notes.retrieval.results import Result

_MOST_DECISIONS = 3
_LONGEST_TITLE = 70
_LABELS = {"implemented": "Decision", "proposed": "Proposal", "rejected": "Rejected"}


class Lens(NamedTuple):
    line: int
    title: str
    target: Location | None
    """None for a guard's, which lists what the guard matches."""


def of_source(snapshot: Snapshot, path: str) -> Steps[list[Lens]]:
    """They are kept until something changes on the disk, so typing in the file costs nothing."""
    key = (of_source, path)
    if key not in snapshot.layout.memo:
        found = yield from reasons.decisions(snapshot, path, _MOST_DECISIONS)
        snapshot.layout.memo[key] = [
            _lens(
                0,
                _LABELS.get(result.lifecycle, "Archived"),
                result.title,
                _line_that_matters(snapshot, result),
            )
            for result in found
        ]
    lenses: list[Lens] = snapshot.layout.memo[key]
    return lenses


def _line_that_matters(snapshot: Snapshot, result: Result) -> Location:
    """Return the sentence that names the file, or else the note's verdict."""
    if result.line > 1:
        return Location(result.source, Span.at(result.line - 1))
    return verdict_of(snapshot, result.source)


def previews_in(snapshot: Snapshot, path: str, known: Mapping[Condition, Preview]) -> dict[int, Preview]:
    """Return what each guard of a note matches, by the line of its opening fence."""
    note = notes.read(snapshot, path)
    guards = guard.in_note(note) if note else ()
    return {one.span.line: known[one.condition] for one in guards if one.condition in known}


def has_guards(document: Document) -> bool:
    return guard_blocks.may_hold(document.data)


def _of_guards(snapshot: Snapshot, path: str, known: Mapping[Condition, Preview]) -> Iterator[Lens]:
    is_in_force = guard.is_in_force(snapshot, companions.main_file(snapshot, path))
    for line, preview in previews_in(snapshot, path, known).items():
        yield _lens(line, "Guard" if is_in_force else "Guard, not in force", preview.summary, None)


def of_note(
    snapshot: Snapshot, path: str, hints: Iterable[Finding], previews: Mapping[Condition, Preview]
) -> Iterator[Lens]:
    """Yield its successor, the rejections near a proposal, whose hints are faint, and its guards."""
    main = companions.main_file(snapshot, path)
    for later in succession.chain(snapshot, main)[-1:] if main in places.notes(snapshot) else ():
        yield _lens(0, "Superseded by", directory.title(snapshot, later), verdict_of(snapshot, later))
    for hint in hints:
        if earlier := hint.related:
            yield _lens(
                hint.span.line,
                "Rejected on a close topic",
                earlier.message,
                Location(earlier.path, earlier.span),
            )
    yield from _of_guards(snapshot, path, previews)


def _lens(line: int, label: str, text: str, target: Location | None) -> Lens:
    # VS Code draws `$(name)` as an icon.
    return Lens(
        line, f"{label}: {printable(shortened(text, _LONGEST_TITLE))}".replace("$(", "$\u2060("), target
    )
