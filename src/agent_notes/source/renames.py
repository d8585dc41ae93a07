"""This module finds the paths that a file had before it was renamed, whether or not that is committed."""

import os
from typing import NamedTuple

from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.snapshot import Snapshot
from agent_notes.source import edits

_MAX_RENAMES = 10


class _Cached(NamedTuple):
    commit: str
    former_paths: dict[bytes, list[bytes]]


def former_paths(snapshot: Snapshot, path: str) -> list[str]:
    """Return the file's earlier paths, the latest first."""
    root = snapshot.root
    head = git.commit_id(root, "HEAD") if snapshot.checkout.has_git else None
    if not head:
        return []
    if git.names_at(root, head, path):
        return _committed_former_paths(root, head, path)
    try:
        old = next((edit.old_path for edit in edits.since(snapshot, head) if edit.new_path == path), None)
    except git_objects.Unavailable:
        return []
    return [old, *_committed_former_paths(root, head, old)] if old else []


def _committed_former_paths(root: str, head: str, path: str) -> list[str]:
    """Return the earlier paths of a file of the commit `head`. They are cached for that commit."""
    file = CacheFile(root, "renames", source_digest(os.path.dirname(__file__)), _Cached)
    cached, key = file.read(), os.fsencode(path)
    known = cached.former_paths if cached and cached.commit == head else {}
    if key not in known:
        found, revision = list[bytes](), head
        while len(found) < _MAX_RENAMES and (rename := git_changes.last_rename(root, revision, path)):
            revision, path = rename
            found.append(os.fsencode(path))
        known[key] = found
        file.write(_Cached(head, known))
    return list(map(os.fsdecode, known[key]))
