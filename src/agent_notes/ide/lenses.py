"""The lines that an editor shows above a file's text, each of which opens a note."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.base.steps import Steps
from agent_notes.base.wording import printable, shortened
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places, succession
from agent_notes.ide import directory
from agent_notes.ide.navigation import Location
from agent_notes.lint.rules import START, Finding
from agent_notes.markdown.text import Span
from agent_notes.retrieval import logged, reasons

_MOST_DECISIONS = 3
_LONGEST_TITLE = 70
_LABELS = {"implemented": "Decision", "proposed": "Proposal", "rejected": "Rejected"}


class Lens(NamedTuple):
    line: int
    title: str
    target: Location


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
                Location(
                    result.path, Span.at(result.line - 1) if result.note_class == logged.CLASS else START
                ),
            )
            for result in found
        ]
    lenses: list[Lens] = snapshot.layout.memo[key]
    return lenses


def of_note(snapshot: Snapshot, path: str, hints: Iterable[Finding]) -> Iterator[Lens]:
    """Its successor, and the rejections near a proposal, whose hints editors mark only faintly."""
    main = companions.main_file(snapshot, path)
    for later in succession.chain(snapshot, main)[-1:] if main in places.notes(snapshot) else ():
        yield _lens(0, "Superseded by", directory.title(snapshot, later), Location(later, START))
    for hint in hints:
        if earlier := hint.related:
            yield _lens(
                hint.span.line,
                "Rejected on a close topic",
                earlier.message,
                Location(earlier.path, earlier.span),
            )


def _lens(line: int, label: str, text: str, target: Location) -> Lens:
    # VS Code draws `$(name)` as an icon.
    return Lens(
        line, f"{label}: {printable(shortened(text, _LONGEST_TITLE))}".replace("$(", "$\u2060("), target
    )
