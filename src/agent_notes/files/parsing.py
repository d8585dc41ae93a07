"""Parses many files on all cores, where a process cannot fork, as on Windows."""

import os
from functools import partial

from agent_notes.files.cache import FactsCache, Packed
from agent_notes.files.disk import Disk, read_file
from agent_notes.files.document import Document

# A spawned worker takes about 0.1 s to start, in which one core parses some 300 files.
_FILES_WORTH_SPAWNING = 300
_BATCH = 50


def fill_cache(disk: Disk, files: list[str], cores: int) -> None:
    """Adds the facts of the files that the cache has never seen. Whatever fails is left for later."""
    unseen = [path for path in files if not disk.cache.knows(path)]
    if len(unseen) < _FILES_WORTH_SPAWNING:
        return
    # These take 25 ms to import.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    batches = [unseen[start : start + _BATCH] for start in range(0, len(unseen), _BATCH)]
    # A spawned Python would otherwise import its first modules from the working directory: the clone.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
            for parsed in pool.map(partial(_parsed, disk.root), batches):
                disk.cache.merge(parsed)
    except (OSError, NotImplementedError, BrokenExecutor):  # Some sandboxes allow no new process.
        return


def _parsed(root: str, files: list[str]) -> Packed:
    cache = FactsCache(root, persistent=False)
    for path in files:
        full = os.path.join(root, path)
        data = None if os.path.islink(full) else read_file(full)[0]
        if isinstance(data, bytes):
            _ = Document(path, data, cache).problem  # To know that, it parses the file.
    return cache.take_new()
