"""The errors that an agent's own edits caused. Those that stood before are remembered by their hashes."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from agent_notes.agent.authorship import Work
from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.check.runner import Checker
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import guard
from agent_notes.lint.rules import Finding, fingerprint
from agent_notes.source import files
from agent_notes.source.edits import FileEdit, undoing

Gates = Literal["none", "guard", "all"]

_NOTE = "/"
"""What stands before a note's name in a key. No path starts so."""


class Survey(Struct, frozen=True):
    """The errors that stood where uncommitted work kept the commit from telling."""

    gates: Gates = "none"
    keys: frozenset[bytes] = frozenset()

    def covers(self, finding: Finding) -> bool:
        return self.gates in ("all", finding.rule.partition("/")[0])


def survey(
    snapshot: Snapshot, changed: Sequence[FileEdit], *, has_commit: bool, sparing: Collection[str] = ()
) -> Survey:
    """The errors in the files `sparing` are left out."""
    gates = _at_stake(snapshot, changed) if has_commit else "all"
    found = [finding for finding in _errors(snapshot, gates, workers=False) if finding.path not in sparing]
    return Survey(gates, frozenset(_keys(snapshot, found, changed)))


def caused(snapshot: Snapshot, work: Work, old: Survey, *, workers: bool) -> dict[bytes, Finding]:
    """Return the new errors by their keys."""
    gates = _at_stake(snapshot, work.own)
    # The agent may have deleted or reverted uncommitted work, which leaves no edit to show for it.
    if old.gates == "all" or gates == "none":
        gates = old.gates
    return _new(snapshot, work, old, _errors(snapshot, gates, workers=workers))


def breaches_in(
    snapshot: Snapshot, work: Work, old: Survey, written: Collection[str]
) -> dict[bytes, Finding]:
    """Return the new breaches of guards in the files `written`, by their keys."""
    if not any(one.condition.covers(path) for one in guard.in_force(snapshot) for path in written):
        return {}
    found = [finding for finding in _errors(snapshot, "guard", workers=False) if is_breach(finding)]
    return _new(snapshot, work, old, [finding for finding in found if finding.path in written])


def is_breach(finding: Finding) -> bool:
    return finding.rule in ("guard/forbidden", "guard/required")


def _at_stake(snapshot: Snapshot, changed: Sequence[FileEdit]) -> Gates:
    """Return the gates whose verdict these edits can have changed."""
    gated = paths.matcher(snapshot.settings.refs.include).match
    for edit in changed:
        if (
            edit.old_path not in (None, edit.new_path)
            or gated(edit.path)
            or not files.is_code(snapshot, edit.path)
        ):
            return "all"
    if changed and any(
        one.condition.covers(edit.path) for one in guard.in_force(snapshot) for edit in changed
    ):
        return "guard"
    return "none"


def _errors(snapshot: Snapshot, gates: Gates, *, workers: bool) -> list[Finding]:
    if gates == "none":
        return []
    checker = Checker(snapshot, () if gates == "all" else [gates])
    found = checker.everything(workers=workers) if gates == "all" else checker.project()
    return [finding for finding in checker.unexcused(found) if finding.severity == "error"]


def _new(snapshot: Snapshot, work: Work, old: Survey, errors: list[Finding]) -> dict[bytes, Finding]:
    # Git cannot follow the move of a file that it never had, so a new file may be one that is gone.
    added = {edit.new_path for edit in work.changed if not edit.old_path}
    moved = {
        fault for fault, _, place in (key.partition(b" ") for key in old.keys) if _is_gone(snapshot, place)
    }
    found = {
        key: finding
        for key, finding in zip(_keys(snapshot, errors, [*work.own, *work.changed]), errors, strict=True)
        if key not in old.keys and not (finding.path in added and key.partition(b" ")[0] in moved)
    }
    doubtful = [finding for finding in found.values() if work.is_shared or not old.covers(finding)]
    if not doubtful:
        return found
    before = set(_keys(snapshot, _errors_before(snapshot, work.own, doubtful), []))
    keyed = zip(_keys(snapshot, errors, work.own), errors, strict=True)
    stood = {id(finding) for key, finding in keyed if key in before}.intersection(map(id, doubtful))
    return {key: finding for key, finding in found.items() if id(finding) not in stood}


def _is_gone(snapshot: Snapshot, place: bytes) -> bool:
    return not place.startswith(_NOTE.encode()) and not snapshot.exists(
        place.decode(errors="surrogateescape")
    )


def _old_paths(changed: Sequence[FileEdit]) -> dict[str, str]:
    return {edit.new_path: edit.old_path for edit in changed if edit.new_path and edit.old_path}


def _errors_before(snapshot: Snapshot, own: Sequence[FileEdit], errors: list[Finding]) -> list[Finding]:
    """Return the findings that the files of `errors` have once the edits are undone."""
    try:
        before = Checker(snapshot.after(undoing(own)), ["guard"] if all(map(is_breach, errors)) else ())
        old_paths = _old_paths(own)
        concerned = {old_paths.get(found.path, found.path) for found in errors}
        return before.unexcused(
            [*before.project(), *(found for path in concerned for found in before.file(path))]
        )
    except BadFile:  # The edits mend the settings, so nothing can be said of what they broke.
        return errors


def _keys(snapshot: Snapshot, errors: list[Finding], changed: Sequence[FileEdit]) -> list[bytes]:
    """Return a hash of each fault, and its place. Both outlive a shift of lines and a move of the file."""
    old_paths, seen, keys = _old_paths(changed), Counter[tuple[str, ...]](), []
    for finding in errors:
        place = old_paths.get(finding.path, finding.path)
        if paths.within(place, snapshot.dialect.folder):
            place = _NOTE + paths.name(place)
        # The evidence of a dead link is the path that it names, which may have moved as well.
        fault = finding.rule, finding.key, old_paths.get(finding.evidence, finding.evidence)
        seen[place, *fault] += 1
        keys.append(f"{fingerprint(fault, seen[place, *fault])} {place}".encode(errors="surrogateescape"))
    return keys
