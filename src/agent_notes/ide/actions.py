"""The changes that are on offer at one place in a file. Listing them is cheap; planning one is not."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from agent_notes.check.runner import Checker
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import companions, seals
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, status, transitions
from agent_notes.formats.notes.operations import Promote, Reclassify, Reject, Reopen
from agent_notes.ide import undo
from agent_notes.ide.edits import EditText, MoveBack, planned
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Edit, Span
from agent_notes.operations.checks import Fix


class ActionKind(Enum):
    QUICK_FIX = auto()
    FIX_ALL = auto()
    REWRITE = auto()
    MOVE = auto()
    REJECT = auto()
    """A move that is better with a reason, if the editor can ask for one."""
    ARCHIVE = auto()
    """Has no plan: a format-on-save would break the seal, so this is written straight to the disk."""


class Action(NamedTuple):
    title: str
    kind: ActionKind
    plan: Callable[[], Change] | None
    finding: Finding | None = None


def actions(
    snapshot: Snapshot, path: str, span: Span, known: list[Finding], recent: Sequence[Change] = ()
) -> Iterator[Action]:
    """`known` holds the latest findings about the file from the rules that look at the whole project."""
    if seals.is_sealed(snapshot, path):
        return
    findings = [*Checker(snapshot).file(path), *known]
    # It comes first, since after an undo the fixes below would only mend one symptom each.
    yield from _way_back(snapshot, path, findings, recent)
    for finding in findings:
        reach = (
            [finding.span, *(edit.span for edit in finding.fix.edits if finding.fix.is_safe)]
            if finding.fix
            else []
        )
        if finding.fix and any(
            other.line <= span.end_line and span.line <= other.end_line for other in reach
        ):
            fix = finding.fix
            plan = partial(
                planned, snapshot, EditText(fix.title, path, fix.edits, fix if fix.is_safe else None)
            )
            yield Action(fix.title, ActionKind.QUICK_FIX, plan, finding)
    yield from _on_heading(snapshot, path, span)
    yield from _transitions(snapshot, path, findings)
    if any(finding.fix and finding.fix.is_safe for finding in findings):
        yield Action("Apply all safe fixes", ActionKind.FIX_ALL, partial(planned, snapshot, Fix((path,))))


def _on_heading(snapshot: Snapshot, path: str, span: Span) -> Iterator[Action]:
    note = notes.active(snapshot, path)
    section = (
        note
        and note.lifecycle is Lifecycle.PROPOSED
        and not note.section(DECISION)
        and note.section(PROPOSAL)
    )
    if section and span.line <= section.line <= span.end_line:
        decision = snapshot.dialect.spellings(DECISION)[0]
        title = f"Rename {section.title} to {decision}"
        yield Action(
            title,
            ActionKind.REWRITE,
            partial(planned, snapshot, EditText(title, path, (Edit(section.span, decision),))),
        )


def _transitions(snapshot: Snapshot, path: str, findings: list[Finding]) -> Iterator[Action]:
    place = places.candidates(snapshot).get(companions.main_file(snapshot, path))
    if not place:
        return
    # After a move by hand, the transition is the fix for what the move left wrong.
    symptom = next(
        (finding for finding in findings if finding.rule in ("format/status", "format/proposal-heading")),
        None,
    )
    if not transitions.obstacle(snapshot, place, Lifecycle.IMPLEMENTED):
        plan = partial(planned, snapshot, Promote(place.path))
        if place.lifecycle is Lifecycle.PROPOSED:
            yield Action("Promote to implemented", ActionKind.MOVE, plan)
        else:
            yield Action("Promote: finish the move to implemented", ActionKind.QUICK_FIX, plan, symptom)
    if not transitions.obstacle(snapshot, place, Lifecycle.REJECTED):
        plan = partial(planned, snapshot, Reject(place.path, status.UNGIVEN_REASON))
        yield Action("Reject this proposal", ActionKind.REJECT, plan)
    if place.lifecycle is Lifecycle.REJECTED and not transitions.obstacle(
        snapshot, place, Lifecycle.PROPOSED
    ):
        yield Action("Reopen as a proposal", ActionKind.MOVE, partial(planned, snapshot, Reopen(place.path)))
    if not transitions.obstacle(snapshot, place, Lifecycle.ARCHIVED):
        yield Action("Archive and seal this note", ActionKind.ARCHIVE, None)
    for name in snapshot.dialect.classes if place.lifecycle else ():
        if place.folders[1:] != (name,) and (place.date or not snapshot.dialect.dated_names):
            yield Action(
                f"Reclassify as {name}",
                ActionKind.MOVE,
                partial(planned, snapshot, Reclassify(place.path, name)),
            )


def _way_back(
    snapshot: Snapshot, path: str, findings: list[Finding], recent: Sequence[Change]
) -> Iterator[Action]:
    """Where the status and the folder disagree, either may be the one that is meant."""
    note = notes.read(snapshot, path)
    said = note and note.as_headed().status
    if note and said and said.lifecycle is not note.lifecycle and note.lifecycle is not Lifecycle.ARCHIVED:
        place, title = note.place, f"Move back to {snapshot.dialect.folders[said.lifecycle]}"

        def plan() -> Change:
            undone = undo.rest_of(snapshot, recent, path, title)
            return undone or planned(snapshot, MoveBack(title, place.path, said.lifecycle))

        symptom = next((finding for finding in findings if finding.rule == "format/status"), None)
        yield Action(title, ActionKind.QUICK_FIX, plan, symptom)
