"""This module finds what a name in the code became, where a change only renamed it."""

import re
from collections import Counter
from collections.abc import Iterable

from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.git_changes import Commit
from agent_notes.files.snapshot import Snapshot
from agent_notes.source import files, names
from agent_notes.source.edits import FileEdit

_MAX_LINE_LENGTH = 400


def in_edits(edits: Iterable[FileEdit], name: str) -> str | None:
    """Return the name that replaced `name` on otherwise unchanged lines, or None unless there is just one."""
    votes, word = Counter[str](), re.compile(rf"\b{re.escape(name)}\b")
    for edit in edits:
        if name.encode() not in edit.before:
            continue
        known = names.words(edit.before)
        for line in edit.removed.split("\n"):
            if len(line) <= _MAX_LINE_LENGTH and len(parts := word.split(line)) > 1:
                found = re.findall(_renamed_line_pattern(parts), edit.added, re.MULTILINE)
                new = {candidate for candidate in found if candidate.encode() not in known}
                if len(new) == 1:
                    votes.update(new)
    return next(iter(votes)) if len(votes) == 1 else None


def _renamed_line_pattern(parts: list[str]) -> str:
    """Return a pattern for the line made of `parts`, with one and the same name between each two."""
    first, *rest = map(re.escape, parts)
    return rf"^{first}(?P<new>\w+){'(?P=new)'.join(rest)}$"


def in_commit(snapshot: Snapshot, commit: str, name: str) -> str | None:
    """Return the name to which a commit renamed `name`, or None if it did not clearly rename it."""
    root = snapshot.root
    if not (parent := git.commit_id(root, f"{commit}^")):
        return None

    def is_edited_code(entry: git_changes.DiffEntry) -> bool:
        is_edited = entry.old_blob and entry.new_blob and entry.old_blob != entry.new_blob
        return bool(is_edited) and files.is_code(snapshot, entry.old_path or "")

    entries = git_changes.in_commits(root, [Commit(commit, parent)], is_edited_code)[commit]
    edited = list(filter(is_edited_code, entries))
    texts = git_objects.read_texts(root, [blob for entry in edited for blob in entry[2:] if blob])
    edits = (FileEdit(entry.old_path, entry.new_path, next(texts), next(texts)) for entry in edited)
    return in_edits(edits, name)
