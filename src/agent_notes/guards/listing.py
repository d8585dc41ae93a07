"""This module lists the guards in force, each with the counts of its files and breaches."""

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
    """How many breaches are neither frozen nor allowed."""
    frozen: int
    allows: int


def list_guards(snapshot: Snapshot, note: str | None = None) -> list[Guard]:
    """Return the guards of the whole project, or of one note."""
    chosen = [active for active in guard.in_force(snapshot) if note in (None, active.path)]
    if not chosen:
        return []
    allowed = Counter(breach.guard for breach in breaches.find_all(snapshot) if breach.allowed_by)
    unallowed = Counter((breach.guard, is_frozen) for breach, is_frozen in unallowed_breaches(snapshot))
    return [
        Guard(
            path=encodable(active.path),
            line=active.span.line + 1,
            title=printable(active.title),
            reason=printable(active.reason),
            kind=active.condition.kind,
            expression=active.condition.expression,
            scope=list(active.condition.scope),
            exceptions=list(active.condition.exceptions),
            summary=printable(str(active.condition)),
            files=len(breaches.covered_files(snapshot, active.condition)),
            breaches=unallowed[active, False],
            frozen=unallowed[active, True],
            allows=allowed[active],
        )
        for active in chosen
    ]


def unallowed_breaches(snapshot: Snapshot) -> list[tuple[Breach, bool]]:
    """Return each breach that no comment allows, and whether the baseline excuses it."""
    found = breaches.find_unallowed(snapshot)
    hidden = baseline.match_entries([rules.as_reported(breach) for breach in found], baseline.read(snapshot))
    return [(breach, entry is not None) for breach, entry in zip(found, hidden, strict=True)]


def format_counts(entry: Guard) -> str:
    parts = [] if entry.kind == "forbid-path" else [count(entry.files, "file")]
    parts.append(f"{entry.breaches:,} breach{'' if entry.breaches == 1 else 'es'}")
    if entry.frozen:
        parts.append(f"{entry.frozen:,} frozen")
    if entry.allows:
        parts.append(f"{entry.allows:,} allowed")
    return ", ".join(parts)


def format_guard(entry: Guard, style: Style = unstyled) -> str:
    place = f"{style(printable(entry.path), 'cyan')}:{entry.line}"
    return f"{place}: “{entry.title}” {entry.summary}\n    {format_counts(entry)}"
