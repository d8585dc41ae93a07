"""Long work, done in steps. A server answers keystrokes between them, and a terminal shows how far it is."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Advance(NamedTuple):
    """How far a long task has come."""

    task: str
    done: int
    total: int


class Wait(Advance):
    """An advance after which the next is far off, so that it should be shown at once."""


Steps = Generator[Advance | None, None, T]
Progress = Callable[[Advance], None]


def finish(steps: Steps[T], progress: Progress | None = None) -> T:
    while True:
        try:
            advance = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if advance and progress:
            progress(advance)


def unless_long(steps: Steps[T], most: int) -> T | None:
    """None, and the work is dropped, once it comes to a task of more than so many parts."""
    while True:
        try:
            advance = next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
        if advance and advance.total > most:
            steps.close()
            return None
