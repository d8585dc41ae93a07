"""This module spreads jobs over the cores, with the standard process pool.

A forked worker already holds the snapshot, so nothing is sent to it. Where there is no `fork`, as on Windows,
workers are spawned, and the jobs must be ones that can be pickled.
"""

import contextlib
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from agent_notes.base.steps import Advance, Steps

if TYPE_CHECKING:
    from concurrent.futures import Future

S = TypeVar("S")
T = TypeVar("T")

_MAX_WORKERS = 8
_MIN_BATCHES = 32
_MAX_BATCH_SIZE = 250

_jobs: list[Callable[[], Any]] = []
"""In a worker, these are the jobs of the run that started it."""


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MAX_WORKERS)


def can_fork() -> bool:
    return hasattr(os, "fork")


def run(jobs: Sequence[Callable[[], T]], workers: int) -> Generator[T, None, None]:
    """Yield the result of each job, in order. The calling process must have no other threads."""
    with contextlib.ExitStack() as stack:
        futures = deque(_submit(jobs, workers, stack) if workers > 1 else ())
        for job in jobs:
            future = futures.popleft() if futures else None
            # A job that failed in a worker is done again here, where its error reaches the user.
            result = future.result() if future and not future.exception() else ()
            yield result[0] if result else job()


def _submit(
    jobs: Sequence[Callable[[], T]], workers: int, stack: contextlib.ExitStack
) -> "list[Future[tuple[T, ...]]]":
    """Hand the jobs to a pool that ends with `stack`. Return no futures where a sandbox allows no pool."""
    # These take 15 ms to import, which a small project and a cached run save.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    if not can_fork():
        # A spawned Python would otherwise import its first modules from the working directory: the clone.
        os.environ["PYTHONSAFEPATH"] = "1"
    context = get_context("fork" if can_fork() else "spawn")
    with contextlib.suppress(OSError, NotImplementedError, BrokenExecutor):
        pool = ProcessPoolExecutor(workers, context, _start_worker, (jobs,))
        stack.callback(pool.shutdown, cancel_futures=True)
        # On Ctrl+C, `pool.map` would cancel jobs that the pool is failing, which prints a traceback.
        return [pool.submit(_try_job, number) for number in range(len(jobs))]
    return []


def in_batches(
    task: str, work: Callable[[list[S]], T], items: list[S], *, fork: bool = True
) -> Steps[list[T]]:
    """Return what `work` gives for each of some batches of `items`, with `fork` on all cores that it can."""
    size = min(len(items) // _MIN_BATCHES + 1, _MAX_BATCH_SIZE)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    results, done, forks = [], 0, cores() if fork and can_fork() else 1
    yield Advance(task, done, len(items))
    with contextlib.closing(run([partial(work, batch) for batch in batches], forks)) as parts:
        for batch, part in zip(batches, parts, strict=True):
            results.append(part)
            done += len(batch)
            yield Advance(task, done, len(items))
    return results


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


def _try_job(number: int) -> tuple[Any, ...]:
    """Return a tuple of the job's result, or an empty one if it raised."""
    # Ctrl+C ends a worker only within a job. The pool would wait for ever for the rest of a half-sent result.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return (_jobs[number](),)
    except Exception:
        return ()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
