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
from agent_notes.formats.notes import places, status, transitions
from agent_notes.formats.notes.operations import Promote, Reclassify, Reject
from agent_notes.ide import commands, undo
from agent_notes.ide.commands import Question
from agent_notes.ide.edits import EditText, MoveBack, planned
from agent_notes.ide.navigation import Location
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Edit, Span
from agent_notes.operations.checks import Fix
from agent_notes.operations.setup import Adopt


class ActionKind(Enum):
    QUICK_FIX = auto()
    FIX_ALL = auto()
    REWRITE = auto()
    MOVE = auto()
    OTHER = auto()


class Call(NamedTuple):
    """One of the server's commands. The file's URI is its first argument."""

    name: str
    arguments: tuple[object, ...] = ()
    asks: tuple[Question, ...] = ()
    """The answers are its further arguments."""


class Action(NamedTuple):
    """It has a plan, a call, or a place to open."""

    title: str
    kind: ActionKind
    plan: Callable[[], Change] | None = None
    finding: Finding | None = None
    call: Call | None = None
    opens: Location | None = None
    unasked: Sequence["Action"] = ()
    """What is offered in its place, if its call asks questions and the editor cannot."""


def actions(
    snapshot: Snapshot, path: str, span: Span, known: list[Finding], recent: Sequence[Change] = ()
) -> Iterator[Action]:
    """`known` holds the latest findings about the file from the rules that look at more than it."""
    if seals.is_sealed(snapshot, path):
        return
    findings = [*Checker(snapshot).file(path), *known]
    # It comes first, since after an undo the fixes below would only mend one symptom each.
    yield from _way_back(snapshot, path, findings, recent)
    yield from _fixes(snapshot, path, span, findings)
    yield from _on_heading(snapshot, path, span)
    yield from _adopting(snapshot, path, span, findings)
    if any(finding.fix and finding.fix.is_safe for finding in findings):
        yield Action("Apply all safe fixes", ActionKind.FIX_ALL, partial(planned, snapshot, Fix((path,))))
    yield from _finishing(snapshot, path, findings)
    yield from _from_menu(snapshot, path)


def touches(first: Span, second: Span) -> bool:
    """Return whether two spans share a line."""
    return first.line <= second.end_line and second.line <= first.end_line


def _fixes(snapshot: Snapshot, path: str, span: Span, findings: list[Finding]) -> Iterator[Action]:
    for finding in findings:
        for fix in filter(None, (finding.fix, *finding.other_fixes)):
            reach = [finding.span, *(edit.span for edit in fix.edits)]
            if any(touches(span, other) for other in reach):
                edit = EditText(fix.title, path, fix.edits, fix if fix.is_safe else None)
                yield Action(fix.title, ActionKind.QUICK_FIX, partial(planned, snapshot, edit), finding)


def _on_heading(snapshot: Snapshot, path: str, span: Span) -> Iterator[Action]:
    note = notes.active(snapshot, path)
    if not note or note.lifecycle is not Lifecycle.PROPOSED or note.section(DECISION):
        return
    if (section := note.section(PROPOSAL)) and touches(span, section.span):
        decision = snapshot.dialect.spellings(DECISION)[0]
        title = f"Rename {section.title} to {decision}"
        edit = EditText(title, path, (Edit(section.span, decision),))
        yield Action(title, ActionKind.REWRITE, partial(planned, snapshot, edit))


def _adopting(snapshot: Snapshot, path: str, span: Span, findings: list[Finding]) -> Iterator[Action]:
    """A project's older notes and docs may have faults that nobody is about to mend."""
    is_adopted = snapshot.exists(settings.PATH) or snapshot.exists(baseline.PATH)
    is_new = places.place(snapshot.dialect, path) and path not in snapshot.checkout.tracked
    if is_adopted or is_new or not scope.has_notes(snapshot):
        return
    errors = (finding for finding in findings if finding.severity == "error" and finding.excusable)
    if error := next((finding for finding in errors if touches(span, finding.span)), None):
        yield Action(Adopt.label, ActionKind.QUICK_FIX, finding=error, call=Call("adopt"))


def _finishing(snapshot: Snapshot, path: str, findings: list[Finding]) -> Iterator[Action]:
    """After a move by hand, the transition is the fix for what the move left wrong."""
    place = places.candidates(snapshot).get(companions.main_file(snapshot, path))
    if not place or not place.lifecycle:
        return
    symptoms = (
        finding for finding in findings if finding.rule in ("format/status", "format/proposal-heading")
    )
    if place.lifecycle is Promote.goal and not transitions.obstacle(snapshot, place, place.lifecycle):
        plan = partial(planned, snapshot, Promote(place.path))
        yield Action(
            "Promote: finish the move to implemented", ActionKind.QUICK_FIX, plan, next(symptoms, None)
        )
    elif place.lifecycle is Reject.goal and not transitions.obstacle(snapshot, place, place.lifecycle):
        action = _declared(snapshot, place.path, "reject")
        yield action._replace(kind=ActionKind.QUICK_FIX, finding=next(symptoms, None))


def _from_menu(snapshot: Snapshot, path: str) -> Iterator[Action]:
    main = companions.main_file(snapshot, path)
    return (_declared(snapshot, main, name) for name in commands.menu(snapshot, path))


def _declared(snapshot: Snapshot, main: str, name: str) -> Action:
    operation = commands.declarations()[name]
    if not operation.asks and not operation.bypasses_editor:
        plan = partial(planned, snapshot, commands.request(operation, main, ()))
        return Action(operation.label, ActionKind.MOVE, plan)
    unasked: dict[str, Reject | Reclassify] = {}
    if operation is Reject:
        unasked[operation.label] = Reject(main, status.UNGIVEN_REASON)
    elif operation is Reclassify:
        own = places.candidates(snapshot)[main].folders[1:]
        others = (other for other in snapshot.dialect.classes if (other,) != own)
        unasked = {f"Reclassify as {other}": Reclassify(main, other) for other in others}
    return Action(
        operation.label,
        ActionKind.MOVE,
        call=Call(name, asks=commands.questions(operation)),
        unasked=[
            Action(title, ActionKind.MOVE, partial(planned, snapshot, one)) for title, one in unasked.items()
        ],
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
