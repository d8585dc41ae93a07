"""The errors and stale mentions that one conversation's own changes caused.

What was wrong as it began is remembered by hashes of the findings. No file is ever copied.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.agent import warming
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.steps import finish
from agent_notes.check.runner import Checker
from agent_notes.drift import stale, telling
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, fingerprint
from agent_notes.lint.violation import as_line, violations
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_NOTE = "/"
"""What stands before a note's name in a problem's place. No path starts so."""


class Problem(NamedTuple):
    fault: str
    """A hash of what is wrong, which outlives a shift of lines."""
    place: str
    """A note's name, or any other file's path in the commit. Both outlive a move."""
    line: str

    @property
    def key(self) -> str:
        return f"{self.fault} {self.place}"


def begin(snapshot: Snapshot, conversation: Conversation) -> None:
    """Record what uncommitted work has broken already, so that it is not laid at the agent's door."""
    root = snapshot.root
    if not conversation.is_remembered or conversation.known("began", root):
        return
    head = git.commit_id(root, "HEAD")
    conversation.add("began", root, head or "")
    changed = edits.since(snapshot, head) if head else []
    problems: list[Problem] = []
    if not head or _may_break_rules(snapshot, changed):
        # The commit cannot tell how things stand now, so all the errors are recorded.
        conversation.add("surveyed", root, "")
        problems += _keyed(snapshot, _errors(snapshot, workers=False), changed)
        snapshot.disk.cache.save()
    if head and changed:
        problems += _stale(snapshot, finish(stale.made_by(snapshot, changed, head))[0])
    for problem in problems:
        conversation.add("reported", root, problem.key)


def caused(snapshot: Snapshot, conversation: Conversation, *, workers: bool) -> Iterator[str]:
    """Yield a line for each problem that is new, and remember it."""
    root = snapshot.root
    [base, *_] = conversation.known("began", root)
    if base and not git.commit_id(root, base):
        return
    changed = edits.since(snapshot, base) if base else []
    known = set(conversation.known("reported", root))
    problems: list[Problem] = []
    is_surveyed = bool(conversation.known("surveyed", root))
    if is_surveyed or _may_break_rules(snapshot, changed):
        errors = _errors(snapshot, workers)
        problems += _keyed(snapshot, errors, changed)
        if errors and not is_surveyed:
            known.update(old.key for old in _keyed(snapshot, _errors_before(snapshot, changed, errors), []))
    if base and (made := warming.if_quick(root, stale.made_by(snapshot, changed, base))):
        problems += _stale(snapshot, made[0])
    # Git cannot follow the move of a file that it never had, so a new file may be one that is gone.
    new = {edit.new_path for edit in changed if not edit.old_path}
    moved = {key.partition(" ")[0] for key in known if _is_gone(snapshot, key.partition(" ")[2])}
    for problem in problems:
        if problem.key not in known and not (problem.place in new and problem.fault in moved):
            conversation.add("reported", root, problem.key)
            yield problem.line


def _is_gone(snapshot: Snapshot, place: str) -> bool:
    return not place.startswith(_NOTE) and not snapshot.exists(place)


def _may_break_rules(snapshot: Snapshot, changed: list[FileEdit]) -> bool:
    gated = paths.matcher(snapshot.settings.refs.include).match
    return any(
        edit.old_path not in (None, edit.new_path)
        or gated(edit.path)
        or not files.is_code(snapshot, edit.path)
        for edit in changed
    )


def _errors(snapshot: Snapshot, workers: bool) -> list[Finding]:
    checker = Checker(snapshot)
    return [
        found for found in checker.unexcused(checker.everything(workers=workers)) if found.severity == "error"
    ]


def _old_paths(changed: list[FileEdit]) -> dict[str, str]:
    return {edit.new_path: edit.old_path for edit in changed if edit.new_path and edit.old_path}


def _errors_before(snapshot: Snapshot, changed: list[FileEdit], errors: list[Finding]) -> list[Finding]:
    """Return the findings that the files of `errors` have once the edits are undone."""
    undone: dict[str, bytes | None] = {edit.new_path: None for edit in changed if edit.new_path}
    before = Checker(
        snapshot.after(undone | {edit.old_path: edit.before for edit in changed if edit.old_path})
    )
    old_paths = _old_paths(changed)
    concerned = {old_paths.get(found.path, found.path) for found in errors}
    return before.unexcused(
        [*before.project(), *(found for path in concerned for found in before.file(path))]
    )


def _keyed(snapshot: Snapshot, errors: list[Finding], changed: list[FileEdit]) -> Iterator[Problem]:
    old_paths, seen = _old_paths(changed), Counter[tuple[str, ...]]()
    for finding in errors:
        place = old_paths.get(finding.path, finding.path)
        if paths.within(place, snapshot.dialect.folder):
            place = _NOTE + paths.name(place)
        # The evidence of a dead link is the path that it names, which may have moved as well.
        fault = finding.rule, finding.key, old_paths.get(finding.evidence, finding.evidence)
        seen[place, *fault] += 1
        yield Problem(fingerprint(fault, seen[place, *fault]), place, as_line(violations([finding])[0]))


def _stale(snapshot: Snapshot, found: Iterable[stale.Found]) -> Iterator[Problem]:
    for mention in stale.mentions_of(snapshot, found):
        item, place = telling.mention(mention), _NOTE + paths.name(mention.path)
        yield Problem(fingerprint(mention.mention), place, f"{item.place}: {item.text}")
