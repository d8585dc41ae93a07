"""The guards in force, each with how the code stands to it."""

from collections import Counter

from msgspec import Struct, field

from agent_notes.base.wording import Style, count, encodable, printable, unstyled
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import breaches, guard, rules
from agent_notes.guards.breaches import Breach
from agent_notes.lint import baseline


class Guard(Struct, frozen=True):
    """One guard in force."""

    path: str
    """Its note's main file."""
    line: int
    title: str
    reason: str
    kind: str
    """`forbid`, `require` or `forbid-path`."""
    expression: str
    """Empty for `forbid-path`, whose globs are in `scope`."""
    scope: list[str] = field(name="in")
    exceptions: list[str] = field(name="except")
    summary: str
    """What it asks, in words."""
    files: int
    """How many files are in its scope."""
    breaches: int
    """Those that are neither frozen nor allowed."""
    frozen: int
    allows: int


def listed(snapshot: Snapshot, note: str | None = None) -> list[Guard]:
    """Return the guards of the whole project, or of one note."""
    chosen = [one for one in guard.in_force(snapshot) if note in (None, one.path)]
    if not chosen:
        return []
    allowed = Counter(breach.guard for breach in breaches.everywhere(snapshot) if breach.allowed_by)
    standing = Counter((breach.guard, is_frozen) for breach, is_frozen in unallowed(snapshot))
    return [
        Guard(
            path=encodable(one.path),
            line=one.span.line + 1,
            title=printable(one.title),
            reason=printable(one.reason),
            kind=one.condition.kind,
            expression=one.condition.expression,
            scope=list(one.condition.scope),
            exceptions=list(one.condition.exceptions),
            summary=printable(str(one.condition)),
            files=len(breaches.covered(snapshot, one.condition)),
            breaches=standing[one, False],
            frozen=standing[one, True],
            allows=allowed[one],
        )
        for one in chosen
    ]


def unallowed(snapshot: Snapshot) -> list[tuple[Breach, bool]]:
    """Return each breach that no comment allows, and whether the baseline excuses it."""
    found = [breach for breach in breaches.everywhere(snapshot) if not breach.allowed_by]
    hidden = baseline.excuses([rules.as_reported(breach) for breach in found], baseline.read(snapshot))
    return [(breach, entry is not None) for breach, entry in zip(found, hidden, strict=True)]


def standing(one: Guard) -> str:
    parts = [] if one.kind == "forbid-path" else [count(one.files, "file")]
    parts.append(f"{one.breaches:,} breach{'' if one.breaches == 1 else 'es'}")
    if one.frozen:
        parts.append(f"{one.frozen:,} frozen")
    if one.allows:
        parts.append(f"{one.allows:,} allowed")
    return ", ".join(parts)


def as_lines(one: Guard, style: Style = unstyled) -> str:
    place = f"{style(printable(one.path), 'cyan')}:{one.line}"
    return f"{place}: “{one.title}” {one.summary}\n    {standing(one)}"
