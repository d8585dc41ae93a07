"""The errors and stale mentions that one conversation's own changes caused.

What was wrong as it began is remembered by hashes of the findings. No file is ever copied.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from agent_notes.agent import warming
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.base.steps import finish
from agent_notes.check.runner import Checker
from agent_notes.drift import stale, telling
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.lint.violation import as_line, violations
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

Problem = tuple[str, str]
"""A key that outlives a shift of lines, and the line that tells of the problem."""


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
        problems += _stale(finish(stale.made_by(snapshot, changed, head))[0])
    for key, _ in problems:
        conversation.add("reported", root, key)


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
            known.update(key for key, _ in _keyed(snapshot, _errors_before(snapshot, changed, errors), []))
    if base and (made := warming.if_quick(root, stale.made_by(snapshot, changed, base))):
        problems += _stale(made[0])
    for key, line in problems:
        if key not in known:
            conversation.add("reported", root, key)
            yield line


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
    """A note is known by its name, and any other file by its path in the commit: both outlive a move."""
    old_paths, seen = _old_paths(changed), Counter[baseline.Entry]()
    new = {edit.new_path for edit in changed if not edit.old_path}
    for finding in errors:
        path = old_paths.get(finding.path, finding.path)
        name = "" if path in new else path
        if paths.within(path, snapshot.dialect.folder):
            name = paths.name(path)
        # The evidence of a dead link is the path that it names, which may have moved as well.
        entry = baseline.Entry(
            name, finding.rule, finding.key, old_paths.get(finding.evidence, finding.evidence)
        )
        seen[entry] += 1
        yield _hashed(*entry, seen[entry]), as_line(violations([finding])[0])


def _stale(found: Iterable[stale.Found]) -> Iterator[Problem]:
    for mention in stale.mentions_of(found):
        item = telling.mention(mention)
        yield _hashed(paths.name(mention.path), mention.mention), f"{item.place}: {item.text}"


def _hashed(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
