"""This module holds the `guard` gate, which checks that the code keeps to the guards in force."""

import re
from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.wording import nearest
from agent_notes.documents import note_names
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, mentions, places
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.guards import breaches, guard
from agent_notes.guards.allows import Allow
from agent_notes.guards.breaches import Breach
from agent_notes.lint.rules import FileRules, Finding, Policy, Project, Related, Rules, fingerprint
from agent_notes.markdown.text import decode_for_search
from agent_notes.source import files


def _page_with_guard(snapshot: Snapshot, path: str) -> Note | None:
    """Return the note or translation at `path` if it may hold a guard block, or else None."""
    document = snapshot.document(path)
    if not document or not document.facts.code or not guard_blocks.may_hold_guard(document.data):
        return None
    return notes.read(snapshot, path)


RULES = Rules[Project]()
BLOCK_RULES = FileRules(_page_with_guard)

_COUNTED = Policy(is_counted=True)


@RULES.rule("guard/forbidden", policy=_COUNTED)
def forbidden(project: Project) -> Iterator[Finding]:
    """The code has a line or a file that a note's guard forbids.

    The message gives the note's reason. Change the code, or change the decision in its note. For one
    exception, put a comment on the line or alone above it, which the review will show.

        import redis  # an: allow no-redis the migration reads it once
    """
    unallowed = breaches.find_unallowed(project.snapshot)
    return (_breach_finding(breach) for breach in unallowed if breach.guard.condition.kind != "require")


@RULES.rule("guard/required", policy=_COUNTED)
def required(project: Project) -> Iterator[Finding]:
    """A file lacks what a note's guard requires of it.

    Some line of each file in the guard's scope must match, and a comment does not count. For one
    exception, put an allow comment anywhere in the file.

        require = 'journal_mode *= *WAL'
        in = "src/db.py"
    """
    unallowed = breaches.find_unallowed(project.snapshot)
    return (_breach_finding(breach) for breach in unallowed if breach.guard.condition.kind == "require")


def _breach_finding(breach: Breach) -> Finding:
    broken = breach.guard
    asks = {
        "forbid": f"forbids `{broken.condition.expression}`",
        "require": f"requires `{broken.condition.expression}` in this file, outside comments",
        "forbid-path": "forbids this file",
    }[broken.condition.kind]
    reason = f": {broken.reason}" if broken.reason else ""
    return Finding(
        breach.span,
        f"“{broken.title}” {asks}{reason} (see {broken.path}:{broken.span.line + 1})",
        key=paths.name(broken.path),
        path=breach.path,
        related=Related(broken.path, broken.span, broken.reason or broken.title),
        # A frozen breach is known by its line or by its guard's place, so that both can be reworded.
        evidence=f"{breach.evidence or broken.condition.kind} {broken.number}",
    )


def as_reported(breach: Breach) -> Finding:
    """Return a breach's finding with all that the baseline knows it by."""
    rule = required if breach.guard.condition.kind == "require" else forbidden
    return structs.replace(_breach_finding(breach), rule=rule.id, is_counted=True)


@BLOCK_RULES.rule("guard/invalid", policy=Policy(awaits_author=True))
def invalid(note: Note) -> Iterator[Finding]:
    """A `guard` block cannot be checked, and so guards nothing.

    It holds TOML with one of `forbid`, `require` and `forbid-path`, and the scope in `in` and `except`.
    An expression that backtracks without end is stopped, and a `require` needs a file in its scope.

        forbid = '\\bredis\\b'
        in = "src/**"
    """
    if not notes.read_unarchived(note.snapshot, note.path):
        return
    for block in guard_blocks.find_blocks(note.document):
        try:
            guard.parse(block.toml)
        except guard.Invalid as error:
            yield Finding(block.info, str(error), evidence=fingerprint(block.toml))


@RULES.extend(invalid)
def endless_or_empty_guards(project: Project) -> Iterator[Finding]:
    for active in guard.in_force(project.snapshot):
        condition = active.condition
        if path := breaches.timed_out_on(project.snapshot, condition):
            message = (
                f"this expression backtracks without end on {path}, and was stopped; "
                "take out repeats within repeats, such as `(a+)+`"
            )
            yield Finding(active.span, message, key="endless", path=active.path, evidence=str(condition))
        elif condition.kind == "require" and not breaches.covers_any(project.snapshot, condition):
            yield _empty_scope_finding(active)


def _empty_scope_finding(active: guard.Guard) -> Finding:
    message = f"this {active.condition}, where there is no file; correct the scope, or remove the guard"
    return Finding(active.span, message, key="scope", path=active.path, evidence=str(active.condition))


@RULES.rule("guard/unused", "warning")
def unused(project: Project) -> Iterator[Finding]:
    """An allow comment allows nothing, or a guard has no file to look at, or is never read.

    A comment needs a note's slug and a reason. One whose breach has been mended should go, or it will
    hide the next. One on a line with other code that the note quotes may answer an objection, and is
    left alone. Comments are checked only in a project that has a guard. A block is read only in a
    note's main file, and only with the info string `guard`.

        # an: allow no-redis                 wrong
        # an: allow no-redis to migrate      right
    """
    snapshot = project.snapshot
    if not guard.in_force(snapshot):
        return
    for active in guard.in_force(snapshot):
        if active.condition.kind == "forbid" and not breaches.covers_any(snapshot, active.condition):
            yield _empty_scope_finding(active)
    used = {(breach.path, breach.allowed_by) for breach in breaches.find_all(snapshot)}
    for path, allow in breaches.allow_comments(snapshot):
        if (path, allow) not in used and (message := _why_allow_is_useless(snapshot, path, allow)):
            yield Finding(allow.span, message, key=allow.note, path=path)


@BLOCK_RULES.extend(unused)
def ignored_blocks(page: Note) -> Iterator[Finding]:
    """Yield a finding for each block that is meant as a guard, and is misnamed or only in a translation."""
    if not (main := notes.read_unarchived(page.snapshot, page.place.path)):
        return
    for info in guard_blocks.near_misses(page.document):
        yield Finding(info, "this block guards nothing; write `guard` here", key="info")
    copied = len(list(guard_blocks.find_blocks(main.document)))
    for block in list(guard_blocks.find_blocks(page.document))[copied:]:
        message = f"a translation's block guards nothing; put it in {paths.name(main.place.path)} too"
        yield Finding(block.info, message, key="translation")


def _why_allow_is_useless(snapshot: Snapshot, path: str, allow: Allow) -> str | None:
    """Return the message for a comment that excuses no breach, or None if it may answer an objection."""
    named = [main for main in places.notes(snapshot) if note_names.is_name_of(allow.note, main)]
    if not named:
        guess = nearest(allow.note, map(note_names.slug, places.notes(snapshot)), 0.6) if allow.note else None
        hint = f"did you mean `{guess}`?" if guess else "write `an: allow NOTE REASON`, with the note's slug"
        return f"this names no note, and so allows nothing; {hint}"
    if not allow.reason:
        return "this gives no reason, and so allows nothing; say why after the note's name"
    guards = [active for active in guard.in_force(snapshot) if active.path in named]
    if not guards or any(breaches.timed_out_on(snapshot, active.condition) for active in guards):
        return None
    if _may_answer_objection(snapshot, path, allow, guards):
        return None
    return "this allows nothing, since no guard of that note is broken here; remove it"


def _may_answer_objection(snapshot: Snapshot, path: str, allow: Allow, guards: list[guard.Guard]) -> bool:
    """Return whether the allowed line has code that the note quotes, and that none of its guards is about."""
    lines = decode_for_search(files.read(snapshot, path)).split("\n")
    line = lines[allow.line] if allow.line < len(lines) else ""
    code = line[: allow.span.column] if allow.span.line == allow.line else line
    if not (document := snapshot.document(guards[0].path)):
        return False
    quoted = {name for quote in mentions.quotes(document) for name in quote.names}
    used = quoted.intersection(re.findall(r"\w+", code))
    return any(all(name not in active.condition.expression for active in guards) for name in used)
