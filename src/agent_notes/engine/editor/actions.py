"""The changes that are on offer at one place in a file. Listing them is cheap; planning one is not."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from agent_notes.edits.change import Change
from agent_notes.engine import plans
from agent_notes.engine.checker import Checker
from agent_notes.markdown.text import Edit, Span
from agent_notes.notes import header, places, transitions
from agent_notes.notes import note as notes
from agent_notes.workspace import companions, seals
from agent_notes.workspace.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.workspace.rules import Finding
from agent_notes.workspace.snapshot import Snapshot


class Kind(Enum):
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
    kind: Kind
    plan: Callable[[], Change] | None
    finding: Finding | None = None


def actions(snapshot: Snapshot, path: str, span: Span, known: list[Finding]) -> Iterator[Action]:
    """`known` holds the latest findings about the file from the rules that look at the whole project."""
    if seals.is_sealed(snapshot, path):
        return
    findings = [*Checker(snapshot).file(path), *known]
    for finding in findings:
        reach = (
            [finding.span, *(edit.span for edit in finding.fix.edits if finding.fix.is_safe)]
            if finding.fix
            else []
        )
        if finding.fix and any(it.line <= span.end_line and span.line <= it.end_line for it in reach):
            fix = finding.fix
            plan = partial(plans.edit, snapshot, fix.title, path, fix.edits, mechanical=fix.is_safe)
            yield Action(fix.title, Kind.QUICK_FIX, plan, finding)
    yield from _on_heading(snapshot, path, span)
    yield from _transitions(snapshot, path, findings)
    if any(it.fix and it.fix.is_safe for it in findings):
        yield Action("Apply all safe fixes", Kind.FIX_ALL, partial(plans.fix, snapshot, [path]))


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
            title, Kind.REWRITE, partial(plans.edit, snapshot, title, path, [Edit(section.span, decision)])
        )


def _transitions(snapshot: Snapshot, path: str, findings: list[Finding]) -> Iterator[Action]:
    place = places.candidates(snapshot).get(companions.main_file(snapshot, path))
    if not place:
        return
    # After a move by hand, the transition is the fix for what the move left wrong.
    symptom = next((it for it in findings if it.rule in ("format/status", "format/proposal-heading")), None)
    if not transitions.obstacle(snapshot, place, Lifecycle.IMPLEMENTED):
        plan = partial(plans.promote, snapshot, [place.path])
        if place.lifecycle is Lifecycle.PROPOSED:
            yield Action("Promote to implemented", Kind.MOVE, plan)
        else:
            yield Action("Promote: finish the move to implemented", Kind.QUICK_FIX, plan, symptom)
    if not transitions.obstacle(snapshot, place, Lifecycle.REJECTED):
        plan = partial(plans.reject, snapshot, place.path, header.UNGIVEN_REASON)
        yield Action("Reject this proposal", Kind.REJECT, plan)
    if not transitions.obstacle(snapshot, place, Lifecycle.ARCHIVED):
        yield Action("Archive and seal this note", Kind.ARCHIVE, None)
    for name in snapshot.dialect.classes if place.lifecycle else ():
        if place.folders[1:] != (name,) and (place.date or not snapshot.dialect.dated_names):
            yield Action(
                f"Reclassify as {name}", Kind.MOVE, partial(plans.reclassify, snapshot, place.path, name)
            )
