"""This module builds the code lenses above a text: the notes that concern it, and what its guards match."""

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
from agent_notes.ide.navigation import Location, locate_verdict
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Span
from agent_notes.retrieval import reasons
from agent_notes.retrieval.results import Result

_MAX_DECISIONS = 3
_MAX_TITLE_LENGTH = 70
_LABELS = {"implemented": "Decision", "proposed": "Proposal", "rejected": "Rejected"}


class Lens(NamedTuple):
    line: int
    title: str
    target: Location | None
    """The place that a click opens. It is None for a guard's lens, which lists what the guard matches."""


def source_lenses(snapshot: Snapshot, path: str) -> Steps[list[Lens]]:
    """Return a lens for each of the main decisions behind a source file, cached until the disk changes."""
    key = (source_lenses, path)
    if key not in snapshot.layout.memo:
        found = yield from reasons.find_strong_results(snapshot, path, _MAX_DECISIONS)
        built = []
        for result in found:
            label = _LABELS.get(result.lifecycle, "Archived")
            built.append(_build_lens(0, label, result.title, _lens_target(snapshot, result)))
        snapshot.layout.memo[key] = built
    lenses: list[Lens] = snapshot.layout.memo[key]
    return lenses


def _lens_target(snapshot: Snapshot, result: Result) -> Location:
    """Return the location of the sentence that names the file, or else of the note's verdict."""
    if result.line > 1:
        return Location(result.source, Span.at(result.line - 1))
    return locate_verdict(snapshot, result.source)


def previews_in(snapshot: Snapshot, path: str, previews: Mapping[Condition, Preview]) -> dict[int, Preview]:
    """Return what each guard of a note matches, by the line of its opening fence."""
    note = notes.read(snapshot, path)
    guards = guard.in_note(note) if note else ()
    return {block.span.line: previews[block.condition] for block in guards if block.condition in previews}


def may_have_guards(document: Document) -> bool:
    return guard_blocks.may_hold_guard(document.data)


def _guard_lenses(snapshot: Snapshot, path: str, previews: Mapping[Condition, Preview]) -> Iterator[Lens]:
    is_in_force = guard.is_in_force(snapshot, companions.main_file(snapshot, path))
    for line, preview in previews_in(snapshot, path, previews).items():
        yield _build_lens(line, "Guard" if is_in_force else "Guard, not in force", preview.summary, None)


def note_lenses(
    snapshot: Snapshot, path: str, hints: Iterable[Finding], previews: Mapping[Condition, Preview]
) -> Iterator[Lens]:
    """Yield lenses for a note's last successor, the rejections that its `hints` name, and its guards."""
    main = companions.main_file(snapshot, path)
    if main in places.notes(snapshot) and (successors := succession.successor_chain(snapshot, main)):
        title = directory.title(snapshot, successors[-1])
        yield _build_lens(0, "Superseded by", title, locate_verdict(snapshot, successors[-1]))
    for hint in hints:  # A hint alone is faint, and easy to miss.
        if rejection := hint.related:
            target = Location(rejection.path, rejection.span)
            yield _build_lens(hint.span.line, "Rejected on a close topic", rejection.message, target)
    yield from _guard_lenses(snapshot, path, previews)


def _build_lens(line: int, label: str, text: str, target: Location | None) -> Lens:
    title = f"{label}: {printable(shortened(text, _MAX_TITLE_LENGTH))}"
    return Lens(line, title.replace("$(", "$\u2060("), target)  # VS Code draws `$(name)` as an icon.
