"""This module tells which errors are new, for a planned change and for an agent's edits alike."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.check.runner import Checker
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding

NOTE_PREFIX = "/"
"""A note's place is this and its file name, which outlives a move to another folder. No path starts so."""


class Fault(NamedTuple):
    """A fault is what a finding is about, in a form that outlives a shift of lines and a move of the file."""

    place: str
    rule: str
    key: str
    evidence: str


def fault_of(snapshot: Snapshot, finding: Finding, old_paths: Mapping[str, str]) -> Fault:
    """Return a finding's fault. `old_paths` gives the former path of each file that has moved."""
    place = old_paths.get(finding.path, finding.path)
    if paths.within(place, snapshot.dialect.folder):
        place = NOTE_PREFIX + paths.name(place)
    # The evidence of a dead link is the path that it names, which may have moved as well.
    return Fault(place, finding.rule, finding.key, old_paths.get(finding.evidence, finding.evidence))


def findings_in(checker: Checker, files: Iterable[str]) -> list[Finding]:
    """Return the findings about `files` and about the whole project, less those in the baseline."""
    found = [finding for path in sorted(files) for finding in checker.check_file(path)]
    return checker.unexcused([*found, *checker.check_project()])


def only_errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def new_errors(
    snapshot: Snapshot,
    errors: list[Finding],
    earlier: list[Finding],
    old_paths: Mapping[str, str],
    *,
    may_be_reworded: bool = False,
) -> list[Finding]:
    """Return those of `errors` that are not among the `earlier` findings, each of which accounts for one.

    With `may_be_reworded`, an earlier one that has gone accounts for another of the same rule and place.
    That is for our own changes, which rewrite the paths and names by which faults are told apart.
    """
    unmatched = Counter(fault_of(snapshot, finding, {}) for finding in earlier)
    new = []
    for error in errors:
        fault = fault_of(snapshot, error, old_paths)
        if unmatched[fault] > 0:
            unmatched[fault] -= 1
        else:
            new.append((fault, error))
    gone = Counter((fault.place, fault.rule) for fault in unmatched.elements())
    remaining = []
    for fault, error in new:
        if may_be_reworded and gone[fault.place, fault.rule] > 0:
            gone[fault.place, fault.rule] -= 1
        else:
            remaining.append(error)
    return remaining
