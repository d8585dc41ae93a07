"""Spreads jobs over the cores by forking.

A forked worker already holds the snapshot, so nothing is sent to it. That, and the cost of importing
them, is why the standard pools are not used: they take 25 ms to import, a tenth of a cached run.
"""

import contextlib
import os
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")

MOST_JOBS = 256
_MOST_WORKERS = 8
_BATCHES = 32


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MOST_WORKERS)


def can_fork() -> bool:
    return hasattr(os, "fork")


def run(jobs: Sequence[Callable[[], T]], workers: int) -> list[T]:
    """The result of each job, in order. The calling process must have no other threads."""
    # Each byte in the pipe names a job, and whoever is free reads the next one.
    queue, feed = os.pipe()
    os.write(feed, bytes(range(len(jobs))))
    os.close(feed)

    def work() -> dict[int, T]:
        return {job[0]: jobs[job[0]]() for job in iter(lambda: os.read(queue, 1), b"")}

    children = []
    try:
        with contextlib.suppress(OSError):  # Some sandboxes allow no new process.
            for _ in range(workers - 1):
                children.append(_fork(work))
        results = work()
    finally:
        os.close(queue)
        answers = [_collect(*child) for child in children]
    for answer in filter(None, answers):
        results |= pickle.loads(answer)
    # What a failed worker took is done again here, where its error reaches the user.
    return [results[number] if number in results else job() for number, job in enumerate(jobs)]


def in_batches(work: Callable[[list[S]], T], items: list[S]) -> list[T]:
    """What `work` gives for each of some batches that together hold `items`."""
    jobs = [partial(work, items[start::_BATCHES]) for start in range(_BATCHES)]
    return run(jobs, cores() if can_fork() else 1)


def _fork(work: Callable[[], object]) -> tuple[int, int]:
    reader, writer = os.pipe()
    if pid := os.fork():
        os.close(writer)
        return pid, reader
    status = 1
    try:
        os.close(reader)
        with open(writer, "wb") as pipe:
            pipe.write(pickle.dumps(work()))
        status = 0
    finally:
        os._exit(status)


def _collect(pid: int, reader: int) -> bytes | None:
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    with contextlib.suppress(ChildProcessError):
        return answer if os.waitpid(pid, 0)[1] == 0 else None
    return None
