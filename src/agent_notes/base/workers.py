"""This module spreads jobs over the cores, with the standard process pool.

A forked worker already holds the snapshot, so nothing is sent to it. Where there is no `fork`, as on Windows,
workers are spawned, and the jobs must be ones that can be pickled.
"""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

S = TypeVar("S")
T = TypeVar("T")

_MAX_WORKERS = 8
_BATCHES = 32

_jobs: list[Callable[[], Any]] = []
"""In a worker, these are the jobs of the run that started it."""


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MAX_WORKERS)


def can_fork() -> bool:
    return hasattr(os, "fork")


def run(jobs: Sequence[Callable[[], T]], workers: int) -> list[T]:
    """Return the result of each job, in order. The calling process must have no other threads."""
    results: dict[int, T] = {}
    if workers > 1:
        # These take 15 ms to import, which a small project saves.
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        if not can_fork():
            # A spawned Python would otherwise import its first modules from the working directory: the clone.
            os.environ["PYTHONSAFEPATH"] = "1"
        context = get_context("fork" if can_fork() else "spawn")
        with contextlib.suppress(OSError, NotImplementedError, BrokenExecutor):  # A sandbox may allow none.
            pool = ProcessPoolExecutor(workers, context, _start_worker, (jobs,))
            try:
                # On Ctrl+C, `pool.map` would cancel jobs that the pool is failing, which prints a traceback.
                for future in [pool.submit(_try_job, number) for number in range(len(jobs))]:
                    results |= future.result()
            finally:
                pool.shutdown(cancel_futures=True)
    # A job that failed in a worker is done again here, where its error reaches the user.
    return [results[number] if number in results else job() for number, job in enumerate(jobs)]


def in_batches(work: Callable[[list[S]], T], items: list[S]) -> list[T]:
    """Split `items` into batches, and return what `work` gives for each, on all cores if they can fork."""
    jobs = [partial(work, items[start::_BATCHES]) for start in range(_BATCHES)]
    return run(jobs, cores() if can_fork() else 1)


def _start_worker(jobs: Sequence[Callable[[], Any]]) -> None:
    """Keep the jobs in this worker, and make it end when its parent is killed."""
    from multiprocessing import parent_process  # It takes 5 ms to import, and a worker has it already.

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    _jobs[:] = jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _try_job(number: int) -> dict[int, Any]:
    """Return the job's result under its number, or an empty dict if it raised."""
    # Ctrl+C ends a worker only within a job. The pool would wait for ever for the rest of a half-sent result.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return {number: _jobs[number]()}
    except Exception:
        return {}
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
