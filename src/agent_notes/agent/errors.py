"""This module finds the errors that an agent's own edits caused. Older ones are remembered by hashes."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from agent_notes.agent.authorship import Work
from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.check import comparison
from agent_notes.check.runner import Checker
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.lint.rules import Finding, fingerprint
from agent_notes.source import files
from agent_notes.source.edits import FileEdit, undo_overlay

Gates = Literal["none", "guard", "all"]


class Survey(Struct, frozen=True):
    """The keys of the errors that stood before an agent's work, and the gates that were run to find them."""

    gates: Gates = "none"
    keys: frozenset[bytes] = frozenset()

    def covers(self, finding: Finding) -> bool:
        """Return whether the finding's gate was run for this survey."""
        return self.gates in ("all", finding.rule.partition("/")[0])


def survey(
    snapshot: Snapshot, changed: Sequence[FileEdit], *, has_commit: bool, sparing: Collection[str] = ()
) -> Survey:
    """Return a survey of the errors that uncommitted work may have caused, outside the files `sparing`."""
    gates = _affected_gates(snapshot, changed) if has_commit else "all"
    found = [error for error in _find_errors(snapshot, gates, workers=False) if error.path not in sparing]
    return Survey(gates, frozenset(_keys(snapshot, found, changed)))


def find_caused(snapshot: Snapshot, work: Work, old: Survey, *, workers: bool) -> dict[bytes, Finding]:
    """Return the errors that the agent's work has added since the survey `old`, by their keys."""
    gates = _affected_gates(snapshot, work.own)
    # The agent may have deleted or reverted uncommitted work, which leaves no edit to show for it.
    if old.gates == "all" or gates == "none":
        gates = old.gates
    return _select_caused(snapshot, work, old, _find_errors(snapshot, gates, workers=workers))


def breaches_in(
    snapshot: Snapshot, work: Work, old: Survey, written: Collection[str]
) -> dict[bytes, Finding]:
    """Return the new breaches of guards in the files `written`, by their keys."""
    if not _is_any_guarded(snapshot, written):
        return {}
    found = [finding for finding in _find_errors(snapshot, "guard", workers=False) if is_breach(finding)]
    return _select_caused(snapshot, work, old, [finding for finding in found if finding.path in written])


def is_breach(finding: Finding) -> bool:
    return finding.rule in ("guard/forbidden", "guard/required")


def _affected_gates(snapshot: Snapshot, changed: Sequence[FileEdit]) -> Gates:
    """Return the gates whose verdict these edits can have changed."""
    gated = paths.matcher(snapshot.settings.refs.include).match
    for edit in changed:
        is_moved_or_deleted = edit.old_path not in (None, edit.new_path)
        if is_moved_or_deleted or gated(edit.path) or not files.is_code(snapshot, edit.path):
            return "all"
    return "guard" if changed and _is_any_guarded(snapshot, [edit.path for edit in changed]) else "none"


def _is_any_guarded(snapshot: Snapshot, written: Collection[str]) -> bool:
    return any(rule.condition.covers(path) for rule in guard.in_force(snapshot) for path in written)


def _find_errors(snapshot: Snapshot, gates: Gates, *, workers: bool) -> list[Finding]:
    """Run `gates`, and return the errors that the baseline does not excuse."""
    if gates == "none":
        return []
    checker = Checker(snapshot, () if gates == "all" else [gates])
    found = checker.check_all(workers=workers) if gates == "all" else checker.check_project()
    return comparison.only_errors(checker.unexcused(found))


def _select_caused(
    snapshot: Snapshot, work: Work, old: Survey, errors: list[Finding]
) -> dict[bytes, Finding]:
    """Return those of `errors` that the agent caused, by their keys.

    Where the survey `old` cannot tell, the files are checked again with the agent's edits undone.
    """
    # Git cannot follow the move of a file that it never had, so a new file may be one that is gone.
    added = {edit.new_path for edit in work.changed if not edit.old_path}
    old_keys = (key.partition(b" ") for key in old.keys)
    moved = {fault for fault, _, place in old_keys if _is_gone(snapshot, place)}
    found = {
        key: finding
        for key, finding in zip(_keys(snapshot, errors, [*work.own, *work.changed]), errors, strict=True)
        if key not in old.keys and not (finding.path in added and key.partition(b" ")[0] in moved)
    }
    doubtful = [finding for finding in found.values() if work.is_shared or not old.covers(finding)]
    if not doubtful:
        return found
    earlier = _errors_before(snapshot, work.own, doubtful)
    new = comparison.new_errors(snapshot, errors, earlier, _old_paths(work.own))
    stood = set(map(id, doubtful)).difference(map(id, new))
    return {key: finding for key, finding in found.items() if id(finding) not in stood}


def _is_gone(snapshot: Snapshot, place: bytes) -> bool:
    """Return whether the place in a key is a file that no longer exists. A note's place never is."""
    path = place.decode(errors="surrogateescape")
    return not path.startswith(comparison.NOTE_PREFIX) and not snapshot.exists(path)


def _old_paths(changed: Sequence[FileEdit]) -> dict[str, str]:
    return {edit.new_path: edit.old_path for edit in changed if edit.new_path and edit.old_path}


def _errors_before(snapshot: Snapshot, own: Sequence[FileEdit], errors: list[Finding]) -> list[Finding]:
    """Return the findings that the files of `errors` have once the edits are undone."""
    try:
        before = Checker(snapshot.after(undo_overlay(own)), ["guard"] if all(map(is_breach, errors)) else ())
        old_paths = _old_paths(own)
        return comparison.findings_in(before, {old_paths.get(error.path, error.path) for error in errors})
    except BadFile:  # The edits mend the settings, so nothing can be said of what they broke.
        return errors


def _keys(snapshot: Snapshot, errors: list[Finding], changed: Sequence[FileEdit]) -> list[bytes]:
    """Return a key for each error: a hash of its fault and of how often that came before, and its place."""
    old_paths, seen, keys = _old_paths(changed), Counter[comparison.Fault](), []
    for finding in errors:
        fault = comparison.fault_of(snapshot, finding, old_paths)
        seen[fault] += 1
        keys.append(f"{fingerprint(fault[1:], seen[fault])} {fault.place}".encode(errors="surrogateescape"))
    return keys
