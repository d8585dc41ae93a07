"""Findings that rest on the code. They come after the keystroke, and follow their lines meanwhile."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.steps import finish
from agent_notes.check.runner import Checker
from agent_notes.drift import telling, touched
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import START, Finding, Fix, Related
from agent_notes.markdown.text import Edit, Span, searchable
from agent_notes.objections import objection, search
from agent_notes.objections.objection import Objection
from agent_notes.source.edits import FileEdit


class Marks(NamedTuple):
    """Of one file."""

    findings: list[Finding]
    lines: dict[int, str]
    """The text of the findings' lines, when they were found."""
    length: int
    """How many lines the file had then."""


def anchored(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, Marks]:
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(finding.path, []).append(finding)
    found = {}
    for path, own in by_path.items():
        data = snapshot.data(path) if path in snapshot.overlay else snapshot.disk.glance(path)
        lines = searchable(data).split("\n")
        marked = {one.span.line for one in own if one.span.line < len(lines)}
        found[path] = Marks(own, {line: lines[line] for line in marked}, len(lines))
    return found


def placed(marks: Marks, lines: Sequence[str]) -> Iterator[Finding]:
    """Yield the findings at their places in a later text. One whose own line was edited is left out."""
    for finding in marks.findings:
        line = finding.span.line
        for shift in (0, len(lines) - marks.length):
            is_there = 0 <= line + shift < len(lines) and lines[line + shift] == marks.lines.get(line)
            if is_there or finding.span == START:
                yield _shifted(finding, shift) if shift else finding
                break


def _shifted(finding: Finding, by: int) -> Finding:
    def span(old: Span) -> Span:
        return Span(old.line + by, old.column, old.end_line + by, old.end_column)

    def fix(old: Fix) -> Fix:
        return structs.replace(old, edits=tuple(Edit(span(edit.span), edit.text) for edit in old.edits))

    return structs.replace(
        finding,
        span=span(finding.span),
        fix=finding.fix and fix(finding.fix),
        other_fixes=tuple(map(fix, finding.other_fixes)),
    )


def of_guards(snapshot: Snapshot) -> Iterator[Finding]:
    """Yield the findings of the `guard` gate. Their links need not repeat the reason."""
    for finding in Checker(snapshot, ["guard"]).project():
        link = finding.related and finding.related._replace(message="The guard")
        yield structs.replace(finding, related=link)


def objections(
    snapshot: Snapshot, edits: Sequence[FileEdit], base: str | None, sources: Collection[str]
) -> list[Finding]:
    """Return the firm objections that a review would make to these source files."""
    if not any(edit.new_path in sources for edit in edits):
        return []
    before = touched.before(snapshot, edits)
    changes = touched.notes_in(before, snapshot, edits, {})
    answered = {note.path for note in changes if touched.is_rethought(before, snapshot, note)}
    found = finish(search.run(snapshot, edits, base, answered, only=sources))
    firm = (one for one in found.objections if one.signal)
    return [
        _as_finding(snapshot, one.delta.path, one.entry.note, objection.from_candidate(found.library, one))
        for one in firm
    ]


def _as_finding(snapshot: Snapshot, path: str, note: str, said: Objection) -> Finding:
    lines = searchable(snapshot.data(path)).split("\n")
    line = min(said.file_line, len(lines)) - 1
    span = Span.on(
        line, len(lines[line]) - len(lines[line].lstrip()), len(lines[line].rstrip()) or len(lines[line])
    )
    message = telling.at_its_line(said)
    related = Related(note, Span.at(said.line - 1), "The sentence")
    return Finding(span, message, path=path, related=related, rule="drift/objection", severity="info")
