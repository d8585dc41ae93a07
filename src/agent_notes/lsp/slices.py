"""This module runs long work on the event loop, in slices that let a keystroke through."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TypeVar

from agent_notes.base.steps import Steps

T = TypeVar("T")

_SLICE_SECONDS = 0.004
"""How long background work may keep a keystroke waiting."""
_PAUSE_SECONDS = 0.0005
"""pygls reads on a thread, which a pause of no length would never give the interpreter to."""


async def sliced(items: Iterable[T]) -> AsyncIterator[T]:
    """Yield `items`, and pause for waiting messages whenever the work on them has run for a while."""
    due = time.perf_counter() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > due:
            await asyncio.sleep(_PAUSE_SECONDS)
            due = time.perf_counter() + _SLICE_SECONDS


async def run_in_slices(steps: Steps[T]) -> T:
    """Run `steps` to the end, with pauses for waiting messages, and return their result."""
    result: list[T] = []

    def run_and_keep_result() -> Iterator[object]:
        result.append((yield from steps))

    async for _ in sliced(run_and_keep_result()):
        pass
    return result[0]
