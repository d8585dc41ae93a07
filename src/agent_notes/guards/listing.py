"""The guards in force, each with how the code stands to it."""

from collections import Counter

from msgspec import Struct, field

from agent_notes.base.wording import Style, count, encodable, printable, unstyled
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import breaches, guard, rules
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
    found = breaches.everywhere(snapshot)
    allowed = Counter(breach.guard for breach in found if breach.allowed_by)
    others = [breach for breach in found if not breach.allowed_by]
    hidden = baseline.excuses([rules.as_reported(breach) for breach in others], baseline.read(snapshot))
    standing = Counter((breach.guard, bool(entry)) for breach, entry in zip(others, hidden, strict=True))
    return [
        Guard(
            path=encodable(one.path),
            line=one.span.line + 1,
            title=printable(one.title),
            reason=printable(one.reason),
            kind=one.test.kind,
            expression=one.test.expression,
            scope=list(one.test.scope),
            exceptions=list(one.test.exceptions),
            summary=printable(str(one.test)),
            files=len(breaches.covered(snapshot, one.test)),
            breaches=standing[one, False],
            frozen=standing[one, True],
            allows=allowed[one],
        )
        for one in chosen
    ]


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
