"""A mark is a finding that needs the whole code. It arrives late, so it follows its line through edits."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.steps import finish
from agent_notes.check.runner import Checker
from agent_notes.drift import review_text, touched
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import START, Finding, Fix, Related
from agent_notes.markdown.text import Edit, Span, decode_for_search
from agent_notes.objections import objection, search
from agent_notes.objections.objection import Objection
from agent_notes.source.edits import FileEdit


class Marks(NamedTuple):
    """The findings of one file, with what is needed to find their lines again after an edit."""

    findings: list[Finding]
    lines: dict[int, str]
    """The text of the findings' lines, when they were found."""
    length: int
    """How many lines the file had then."""


def anchor_to_lines(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, Marks]:
    """Group findings by path, each group with the present text of its lines."""
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(finding.path, []).append(finding)
    marks = {}
    for path, in_file in by_path.items():
        data = snapshot.data(path) if path in snapshot.overlay else snapshot.disk.read_uncached(path)
        lines = decode_for_search(data).split("\n")
        marked = {finding.span.line for finding in in_file if finding.span.line < len(lines)}
        marks[path] = Marks(in_file, {line: lines[line] for line in marked}, len(lines))
    return marks


def relocate(marks: Marks, lines: Sequence[str]) -> Iterator[Finding]:
    """Yield the findings at their places in a later text. One whose own line was edited is left out."""
    for finding in marks.findings:
        line = finding.span.line
        for shift in (0, len(lines) - marks.length):
            is_there = 0 <= line + shift < len(lines) and lines[line + shift] == marks.lines.get(line)
            if is_there or finding.span == START:
                yield _shift_lines(finding, shift) if shift else finding
                break


def _shift_lines(finding: Finding, by: int) -> Finding:
    def shift_span(old: Span) -> Span:
        return Span(old.line + by, old.column, old.end_line + by, old.end_column)

    def shift_fix(old: Fix) -> Fix:
        return structs.replace(old, edits=tuple(Edit(shift_span(edit.span), edit.text) for edit in old.edits))

    fix = finding.fix and shift_fix(finding.fix)
    other_fixes = tuple(map(shift_fix, finding.other_fixes))
    return structs.replace(finding, span=shift_span(finding.span), fix=fix, other_fixes=other_fixes)


def guard_findings(snapshot: Snapshot) -> Iterator[Finding]:
    """Yield the findings of the `guard` gate, each with a link labelled "The guard" and not its reason."""
    for finding in Checker(snapshot, ["guard"]).check_project():
        link = finding.related and finding.related._replace(message="The guard")
        yield structs.replace(finding, related=link)


def objection_findings(
    snapshot: Snapshot, edits: Sequence[FileEdit], base: str | None, sources: Collection[str]
) -> list[Finding]:
    """Return as findings the firm objections that a review would make to these source files."""
    if not any(edit.new_path in sources for edit in edits):
        return []
    before = touched.snapshot_before(snapshot, edits)
    changes = touched.find_note_changes(before, snapshot, edits, {})
    answered = touched.rethought_paths(before, snapshot, changes)
    found = finish(search.find_objections(snapshot, edits, base, answered, only=sources))
    findings = []
    for candidate in found.objections:
        if candidate.signal:
            firm = objection.from_candidate(found.library, candidate)
            findings.append(_objection_to_finding(snapshot, candidate.delta.path, candidate.entry.note, firm))
    return findings


def _objection_to_finding(snapshot: Snapshot, path: str, note: str, firm: Objection) -> Finding:
    lines = decode_for_search(snapshot.data(path)).split("\n")
    line = min(firm.file_line, len(lines)) - 1
    text = lines[line]
    span = Span.on(line, len(text) - len(text.lstrip()), len(text.rstrip()) or len(text))
    message = review_text.format_inline_objection(firm)
    related = Related(note, Span.at(firm.line - 1), "The sentence")
    return Finding(span, message, path=path, related=related, rule="drift/objection", severity="info")
