"""This module offers a source file's code actions: to answer a note that a line breaks, or to start one."""

from collections.abc import Iterator, Sequence
from functools import partial

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import printable, shortened
from agent_notes.config.dialect import DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import note_names
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, skeleton
from agent_notes.guards import allowing, allows
from agent_notes.ide import commands
from agent_notes.ide.actions import Action, ActionKind, Call, touches
from agent_notes.ide.edits import plan_operation
from agent_notes.ide.navigation import Location
from agent_notes.lint.rules import Finding
from agent_notes.markdown import escaping, text
from agent_notes.markdown.text import Span
from agent_notes.operations.declaration import Context
from agent_notes.operations.new_note import New
from agent_notes.operations.writing import Ask, Write
from agent_notes.source import names

_WHY = Ask("reason", "Why may this code go against the note?")
_AGAINST_A_NOTE = ("guard/forbidden", "guard/required", "drift/objection")


class Allow(Write):
    """Add the comment that lets one line go against a note."""

    path: str
    line: int
    note: str
    reason: str = allows.PLACEHOLDER

    def plan(self, context: Context) -> Change:
        snapshot, draft = context.snapshot, Draft(context.snapshot)
        data = snapshot.data(self.path)
        if data is None or self.note not in places.notes(snapshot):
            raise Refused("the file or the note has changed, and this action no longer applies")
        slug, source = note_names.slug(self.note), text.decode_or_raise(self.path, data)
        edit = allowing.build_comment_edit(self.path, source, self.line, slug, self.reason)
        draft.write(self.path, text.apply(data, [edit]))
        return draft.finish(f"Allow an exception to “{notes.title_of(snapshot, self.note)}”", self.path)


def actions(
    snapshot: Snapshot, path: str, span: Span, known: Sequence[Finding], *, is_invoked: bool
) -> Iterator[Action]:
    """Yield the actions for the `known` findings at `span`, and one to start a note if `is_invoked`."""
    by_note = {
        finding.related.path: finding
        for finding in known
        if finding.related and finding.rule in _AGAINST_A_NOTE and touches(span, finding.span)
    }
    for finding in by_note.values():
        yield from _actions_for_finding(snapshot, path, finding)
    if is_invoked:  # Editors also ask at each move of the cursor, and a bulb on every line would be noise.
        title, classes = "Start a note about this code", snapshot.dialect.classes
        topic = _enclosing_declaration(snapshot, path, span.line) or paths.name(path)
        answered = Call("start", (span.line, "", topic, classes[0] if classes else ""))
        unasked = Action(title, ActionKind.OTHER, call=answered)
        call = Call("start", (span.line, ""), New.asks)
        yield Action(title, ActionKind.OTHER, call=call, unasked=[unasked])


def _actions_for_finding(snapshot: Snapshot, path: str, finding: Finding) -> Iterator[Action]:
    """Yield the ways to answer a finding in code: open its note, allow it, or supersede the note."""
    if not finding.related or not (note := notes.read(snapshot, finding.related.path)):
        return
    line, quoted_title = finding.span.line, f"“{printable(shortened(note.title))}”"
    on_finding = partial(Action, kind=ActionKind.QUICK_FIX, finding=finding)
    yield on_finding(f"Open the decision {quoted_title}", opens=Location(note.path, finding.related.span))
    if allowing.takes_comments(path):
        title = f"Allow this {'line' if finding.span != Span.at(0) else 'file'}, against {quoted_title}"
        unasked = on_finding(title, plan=partial(plan_operation, snapshot, Allow(path, line, note.path)))
        yield on_finding(title, call=Call("allow", (line, note.path), (_WHY,)), unasked=[unasked])
    if note.lifecycle is Lifecycle.IMPLEMENTED:
        title = f"Supersede {quoted_title} with a new note"
        unasked = on_finding(title, call=Call("start", (line, note.path, f"Replace: {note.title}")))
        yield on_finding(title, call=Call("start", (line, note.path), New.asks[:1]), unasked=[unasked])


def build_note_request(
    snapshot: Snapshot, path: str, line: int, supersedes: str, answers: Sequence[object]
) -> New:
    """Return the request for a note that names the code at a line. `answers` are those of `New`."""
    new = commands.request(New, "", answers)
    if supersedes:
        # The code has changed already, and a proposal would leave the old decision in force.
        new.lifecycle, new.supersedes = "implemented", supersedes
    lifecycle = Lifecycle(new.lifecycle)
    section = DECISION if lifecycle is Lifecycle.IMPLEMENTED else PROPOSAL
    name = _enclosing_declaration(snapshot, path, line)
    code = f"{escaping.code_span(name)} ({escaping.code_span(path)})" if name else escaping.code_span(path)
    new.sections = {section: f"{code}: {skeleton.prompt(snapshot.dialect, lifecycle, section)}"}
    return new


def _enclosing_declaration(snapshot: Snapshot, path: str, line: int) -> str | None:
    """Return the name of the declaration on the line, or of the nearest above it that is indented less."""
    lines, depth = text.decode_for_search(snapshot.data(path)).split("\n")[: line + 1], None
    for above in filter(str.strip, reversed(lines)):
        indent = len(above) - len(above.lstrip())
        if depth is None or indent < depth:
            found = next(names.declarations(above), None)
            if found and not (indent and above.split()[0] in ("let", "const", "var", "val")):
                return found[0]
            depth = indent
    return None
