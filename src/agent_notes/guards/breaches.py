"""This module finds the places at which the code breaks a guard, and the comments that allow them."""

import os
from typing import NamedTuple

from agent_notes.documents import decision_records
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.guards import guard, scanning
from agent_notes.guards.allows import Allow
from agent_notes.guards.files import guardable_files
from agent_notes.guards.guard import Condition, Guard
from agent_notes.markdown.text import Span


class Breach(NamedTuple):
    guard: Guard
    path: str
    span: Span
    evidence: str
    allowed_by: Allow | None


@per_snapshot
def find_all(snapshot: Snapshot) -> list[Breach]:
    """Return each breach of each guard in force, those that are allowed too."""
    breaches = []
    for active in guard.in_force(snapshot):
        scan = scanning.scan(snapshot)
        if active.condition.kind == "forbid-path":
            covered = covered_files(snapshot, active.condition)
            hits = {os.fsencode(path): [(Span.at(0), "")] for path in covered}
        else:
            hits = scan.breaches.get(scanning.condition_key(active.condition), {})
        # An ADR speaks of what it forbids, so its guards skip ADRs, as all guards skip notes.
        records = decision_records.pages(snapshot) if active.path in decision_records.pages(snapshot) else {}
        for name in sorted(name for name in hits if os.fsdecode(name) not in records):
            answering = [allow for allow in scan.allows.get(name, ()) if allow.answers(active.path)]
            by_line = {allow.line: allow for allow in answering}
            for span, evidence in hits[name]:
                # What is wrong with a whole file has no line of its own, so the comment may stand anywhere.
                if active.condition.kind == "forbid":
                    allow = by_line.get(span.line)
                else:
                    allow = next(iter(answering), None)
                breaches.append(Breach(active, os.fsdecode(name), span, evidence, allow))
    return breaches


def find_unallowed(snapshot: Snapshot) -> list[Breach]:
    return [breach for breach in find_all(snapshot) if not breach.allowed_by]


def covered_files(snapshot: Snapshot, condition: Condition) -> list[str]:
    return list(filter(condition.covers, guardable_files(snapshot)))


def covers_any(snapshot: Snapshot, condition: Condition) -> bool:
    return any(map(condition.covers, guardable_files(snapshot)))


def allow_comments(snapshot: Snapshot) -> list[tuple[str, Allow]]:
    """Return each allow comment in the project, with its file."""
    found = scanning.scan(snapshot).allows
    return [(os.fsdecode(name), allow) for name in sorted(found) for allow in found[name]]


def timed_out_on(snapshot: Snapshot, condition: Condition) -> str | None:
    """Return the file on which an expression ran out of time, if it did."""
    return scanning.scan(snapshot).endless.get(scanning.condition_key(condition))
