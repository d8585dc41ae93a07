"""This module parses many files on all cores where a process cannot fork, as on Windows."""

import os
from functools import partial

from agent_notes.base import workers
from agent_notes.files.cache import FactsCache, Packed
from agent_notes.files.disk import Disk, read_file
from agent_notes.files.document import Document

# A spawned worker takes about 0.1 s to start, in which one core parses some 300 files.
_FILES_WORTH_SPAWNING = 300
_BATCH_SIZE = 50


def fill_cache(disk: Disk, files: list[str], cores: int) -> None:
    """Parse those of `files` that the cache has never seen, if they are many, and add their facts to it."""
    unseen = [path for path in files if not disk.cache.knows(path)]
    if len(unseen) >= _FILES_WORTH_SPAWNING:
        batches = (unseen[start : start + _BATCH_SIZE] for start in range(0, len(unseen), _BATCH_SIZE))
        for parsed in workers.run([partial(_parse_files, disk.root, batch) for batch in batches], cores):
            disk.cache.merge(parsed)


def _parse_files(root: str, files: list[str]) -> Packed:
    """Parse these files, less symlinks, and return their facts for another process's cache."""
    cache = FactsCache(root, persistent=False)
    for path in files:
        full = os.path.join(root, path)
        data = None if os.path.islink(full) else read_file(full)[0]
        if isinstance(data, bytes):
            _ = Document(path, data, cache).problem  # To know that, it parses the file.
    return cache.take_new()
