"""The errors and stale mentions that one conversation's own changes caused."""

from collections import Counter
from collections.abc import Iterator

from agent_notes.agent import warming
from agent_notes.agent.conversations import Conversation
from agent_notes.base import paths
from agent_notes.check.runner import Checker
from agent_notes.drift import stale, telling
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding
from agent_notes.lint.violation import as_line, violations
from agent_notes.source import edits, files
from agent_notes.source.edits import FileEdit

_MOST_KEPT_BYTES = 8_000_000


def begin(snapshot: Snapshot, conversation: Conversation) -> None:
    """Records what is uncommitted already, so that it is not laid at the agent's door."""
    root = snapshot.root
    if not conversation.is_remembered or conversation.known("began", root):
        return
    head = git.commit_id(root, "HEAD")
    conversation.add("began", root, head or "")
    room = _MOST_KEPT_BYTES
    for path in edits.paths_since(snapshot, head) if head else ():
        data = files.read(snapshot, path) if snapshot.exists(path) else None
        room -= len(data or b"")
        # Past the limit a file is only known to have been there, which is all that matters of most.
        conversation.add("original", root, path, data if room > 0 or data is None else b"")


def before_edit(snapshot: Snapshot, conversation: Conversation, path: str) -> None:
    """Without git, the files that a hook saw are all that is known."""
    begin(snapshot, conversation)
    if "" in conversation.known("began", snapshot.root) and path not in conversation.known(
        "original", snapshot.root
    ):
        conversation.add("original", snapshot.root, path, files.read(snapshot, path))


def caused(snapshot: Snapshot, conversation: Conversation, *, workers: bool) -> Iterator[tuple[str, str]]:
    """A line for each, with a key that outlives a shift of lines."""
    [base, *_] = conversation.known("began", snapshot.root)
    if base and not git.commit_id(snapshot.root, base):
        return
    own = edits.since(snapshot, base or None, conversation.known("original", snapshot.root))
    for finding in _new_errors(snapshot, own, workers):
        yield ascii(baseline.entry(finding)), as_line(violations([finding])[0])
    lost = warming.if_quick(snapshot.root, stale.made_by(snapshot, own, base)) if base else None
    for mention in stale.mentions_of(lost or ()):
        item = telling.mention(mention)
        yield ascii((mention.path, mention.mention)), f"{item.place}: {item.text}"


def _new_errors(snapshot: Snapshot, own: list[FileEdit], workers: bool) -> Iterator[Finding]:
    gated = paths.matcher(snapshot.settings.refs.include).match
    if not any(
        edit.old_path not in (None, edit.new_path)
        or gated(edit.path)
        or not files.is_code(snapshot, edit.path)
        for edit in own
    ):
        return
    checker = Checker(snapshot)
    errors = [
        found for found in checker.unexcused(checker.everything(workers=workers)) if found.severity == "error"
    ]
    if not errors:
        return
    old_paths = {edit.new_path: edit.old_path for edit in own if edit.new_path and edit.old_path}
    undone: dict[str, bytes | None] = {edit.new_path: None for edit in own if edit.new_path}
    before = Checker(snapshot.after(undone | {edit.old_path: edit.before for edit in own if edit.old_path}))
    concerned = {old_paths.get(found.path, found.path) for found in errors}
    old = [*before.project(), *(found for path in concerned for found in before.file(path))]
    known = Counter(map(baseline.entry, before.unexcused(old)))
    for found in errors:
        path, rule, key = baseline.entry(found)
        entry = (old_paths.get(path, path), rule, key)
        known[entry] -= 1
        if known[entry] < 0:
            yield found
