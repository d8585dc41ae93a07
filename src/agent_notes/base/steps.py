"""Long work is done in steps, so that a server can answer between them and a terminal can show them."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Advance(NamedTuple):
    """An advance says how far a long task has come."""

    task: str
    done: int
    total: int


class Wait(Advance):
    """An advance after which the next is far off, so that it should be shown at once."""


Steps = Generator[Advance | None, None, T]
Progress = Callable[[Advance], None]


def finish(steps: Steps[T], progress: Progress | None = None) -> T:
    """Run `steps` to their end and return their result. `progress` is told of each advance."""
    while True:
        try:
            advance = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if advance and progress:
            progress(advance)


def unless_long(
    steps: Steps[T], most: int, task: str | None = None, progress: Progress | None = None
) -> T | None:
    """Run `steps` and return their result, or drop them and return None at a task of over `most` parts.

    If `task` is given, only that one counts. `progress` is told of each advance.
    """
    while True:
        try:
            advance = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if advance and advance.total > most and task in (None, advance.task):
            steps.close()
            return None
        if advance and progress:
            progress(advance)
