"""This module records which conversations wrote each file, since several agents may share one checkout."""

import os
from collections.abc import Iterable

from agent_notes.agent import stamps
from agent_notes.base.version import VERSION
from agent_notes.files.cache import CacheFile

_MAX_FILES = 500

Writers = dict[bytes, tuple[int, list[str]]]
"""Each path maps to the time when a tool last wrote it, and to the conversations that have written it."""


def record(root: str, conversation: str, written: Iterable[str]) -> None:
    """Record in the cache that a conversation has just written these files."""
    file = CacheFile(root, "writers", VERSION, Writers)
    known = file.read() or {}
    for path in written:
        _, earlier = known.pop(os.fsencode(path), (0, []))
        known[os.fsencode(path)] = stamps.written_at(root, path), sorted({*earlier, conversation})
    file.write(dict(list(known.items())[-_MAX_FILES:]))


def left_by_others(root: str, conversation: str) -> set[str]:
    """Return the files that only other conversations have written, and that are as those left them."""
    return {
        os.fsdecode(name)
        for name, (at, conversations) in (CacheFile(root, "writers", VERSION, Writers).read() or {}).items()
        if conversation not in conversations and at and at == stamps.written_at(root, os.fsdecode(name))
    }
