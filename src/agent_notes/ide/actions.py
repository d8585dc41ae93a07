"""The changes that are on offer at one place in a page. Listing them is cheap; planning one is not."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from agent_notes.check.runner import Checker
from agent_notes.config import settings
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import companions, scope, seals
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, transitions
from agent_notes.ide import commands, undo
from agent_notes.ide.edits import EditText, MoveBack, plan_operation
from agent_notes.ide.navigation import Location
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Edit, Span
from agent_notes.operations.fix import Fix
from agent_notes.operations.notes import Promote, Reject
from agent_notes.operations.setup import Adopt
from agent_notes.operations.writing import Ask


class ActionKind(Enum):
    QUICK_FIX = auto()
    FIX_ALL = auto()
    REWRITE = auto()
    MOVE = auto()
    OTHER = auto()


class Call(NamedTuple):
    """A call of one of the server's commands, whose first argument is the file's URI."""

    name: str
    arguments: tuple[object, ...] = ()
    asks: tuple[Ask, ...] = ()
    """The questions whose answers are the command's further arguments."""


class Action(NamedTuple):
    """A code action, which has either a plan, a command to call, or a place to open."""

    title: str
    kind: ActionKind
    plan: Callable[[], Change] | None = None
    finding: Finding | None = None
    call: Call | None = None
    opens: Location | None = None
    unasked: Sequence["Action"] = ()
    """The actions that are offered instead, if the call asks questions and the editor cannot."""


def actions(
    snapshot: Snapshot, path: str, span: Span, known: list[Finding], recent: Sequence[Change] = ()
) -> Iterator[Action]:
    """Yield the code actions at `span`. `known` has the file's latest findings from project-wide rules."""
    if seals.is_sealed(snapshot, path):
        return
    findings = [*Checker(snapshot).check_file(path), *known]
    # It comes first, since after an undo the fixes below would only mend one symptom each.
    yield from _offer_move_back(snapshot, path, findings, recent)
    yield from _offer_fixes(snapshot, path, span, findings)
    yield from _offer_to_rename_proposal_heading(snapshot, path, span)
    yield from _offer_adoption(snapshot, path, span, findings)
    if any(finding.fix and finding.fix.is_safe for finding in findings):
        plan = partial(plan_operation, snapshot, Fix((path,)))
        yield Action("Apply all safe fixes", ActionKind.FIX_ALL, plan)
    yield from _offer_to_finish_move(snapshot, path, findings)
    for name in commands.menu(snapshot, path):
        yield _command_action(snapshot, companions.main_file(snapshot, path), name)


def touches(first: Span, second: Span) -> bool:
    """Return whether two spans share a line."""
    return first.line <= second.end_line and second.line <= first.end_line


def _offer_fixes(snapshot: Snapshot, path: str, span: Span, findings: list[Finding]) -> Iterator[Action]:
    """Yield a quick fix for each fix whose finding, or one of whose edits, shares a line with `span`."""
    for finding in findings:
        for fix in filter(None, (finding.fix, *finding.other_fixes)):
            reach = [finding.span, *(edit.span for edit in fix.edits)]
            if any(touches(span, other) for other in reach):
                edit = EditText(fix.title, path, fix.edits, fix if fix.is_safe else None)
                plan = partial(plan_operation, snapshot, edit)
                yield Action(fix.title, ActionKind.QUICK_FIX, plan, finding)


def _offer_to_rename_proposal_heading(snapshot: Snapshot, path: str, span: Span) -> Iterator[Action]:
    note = notes.read_active(snapshot, path)
    if not note or note.lifecycle is not Lifecycle.PROPOSED or note.section(DECISION):
        return
    if (section := note.section(PROPOSAL)) and touches(span, section.span):
        decision = snapshot.dialect.spellings(DECISION)[0]
        title = f"Rename {section.title} to {decision}"
        edit = EditText(title, path, (Edit(section.span, decision),))
        yield Action(title, ActionKind.REWRITE, partial(plan_operation, snapshot, edit))


def _offer_adoption(snapshot: Snapshot, path: str, span: Span, findings: list[Finding]) -> Iterator[Action]:
    """Offer `an adopt` on an error in an older file of a project that has no settings or baseline yet."""
    is_adopted = snapshot.exists(settings.PATH) or snapshot.exists(baseline.PATH)
    is_new = places.parse_place(snapshot.dialect, path) and path not in snapshot.checkout.tracked
    if is_adopted or is_new or not scope.has_notes(snapshot):
        return
    errors = (finding for finding in findings if finding.severity == "error" and finding.excusable)
    if error := next((finding for finding in errors if touches(span, finding.span)), None):
        yield Action(Adopt.label, ActionKind.QUICK_FIX, finding=error, call=Call("adopt"))


def _offer_to_finish_move(snapshot: Snapshot, path: str, findings: list[Finding]) -> Iterator[Action]:
    """Offer to promote or reject a note that was moved by hand, as the fix for what that left wrong."""
    place = places.candidates(snapshot).get(companions.main_file(snapshot, path))
    if not place or not place.lifecycle:
        return
    symptom_rules = ("format/status", "format/proposal-heading")
    symptom = next((finding for finding in findings if finding.rule in symptom_rules), None)
    if place.lifecycle is Promote.goal and not transitions.find_obstacle(snapshot, place, place.lifecycle):
        plan = partial(plan_operation, snapshot, Promote(place.path))
        yield Action("Promote: finish the move to implemented", ActionKind.QUICK_FIX, plan, symptom)
    elif place.lifecycle is Reject.goal and not transitions.find_obstacle(snapshot, place, place.lifecycle):
        action = _command_action(snapshot, place.path, "reject")
        yield action._replace(kind=ActionKind.QUICK_FIX, finding=symptom)


def _command_action(snapshot: Snapshot, main: str, name: str) -> Action:
    """Return the action for the command `name` on the note whose main file is `main`."""
    operation = commands.declarations()[name]
    if not operation.asks and not operation.bypasses_editor:
        plan = partial(plan_operation, snapshot, commands.request(operation, main, ()))
        return Action(operation.label, ActionKind.MOVE, plan)
    unasked = [
        Action(title, ActionKind.MOVE, partial(plan_operation, snapshot, request))
        for title, request in operation.answered_requests(snapshot, main).items()
    ]
    return Action(operation.label, ActionKind.MOVE, call=Call(name, asks=operation.asks), unasked=unasked)


def _offer_move_back(
    snapshot: Snapshot, path: str, findings: list[Finding], recent: Sequence[Change]
) -> Iterator[Action]:
    """Offer to move a note back to the folder of its status, where the two disagree."""
    note = notes.read(snapshot, path)
    stated = note and note.in_header_dialect().status
    if not note or not stated or note.lifecycle in (stated.lifecycle, Lifecycle.ARCHIVED):
        return
    title = f"Move back to {snapshot.dialect.folders[stated.lifecycle]}"

    def plan() -> Change:
        undone = undo.plan_undo(snapshot, recent, path, title)
        return undone or plan_operation(snapshot, MoveBack(title, note.place.path, stated.lifecycle))

    symptom = next((finding for finding in findings if finding.rule == "format/status"), None)
    yield Action(title, ActionKind.QUICK_FIX, plan, symptom)
