"""What every tool is made of."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct

import agent_notes as api
from agent_notes.base.wording import count, shortened
from agent_notes.operations import display

MOST_CHARACTERS = 8000
MOST_ITEMS = 50

NoteName = Annotated[
    str,
    Meta(
        min_length=1,
        description="The note's path from the root, or a part of its file name that only it has.",
    ),
]
Paths = Annotated[
    tuple[str, ...], Meta(description="Files or folders, from the root. Default: the whole project.")
]
Select = Annotated[
    tuple[str, ...], Meta(description="Only these rules or gates, such as `links` or `wrap/paragraph`.")
]
Limit = Annotated[int, Meta(ge=1, le=20, description="The most results to give.")]
DryRun = Annotated[bool, Meta(description="Show the change as a diff, and write nothing.")]


class Answer(Struct, frozen=True):
    ok: bool
    text: str
    """For the model, and never longer than `MOST_CHARACTERS`."""
    data: dict[str, Any] | None = None
    """The operation's own result, with long lists cut short. None if it did not run."""


class Request(Struct, forbid_unknown_fields=True):
    name: ClassVar[str]
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False
    group: ClassVar[str] = "notes"

    def run(self, root: str) -> Answer:
        raise NotImplementedError


def bounded(head: Iterable[str], items: Sequence[str] = (), tail: Iterable[str] = ()) -> str:
    """`head` and `tail` whole, with as many of `items` between them as fit."""
    frame, shown = [list(head), list(tail)], []
    room = MOST_CHARACTERS - 100 - sum(len(line) + 1 for part in frame for line in part)
    for item in (shortened(it, 1200) for it in items):
        room -= len(item) + 1
        if room < 0:
            break
        shown.append(item)
    more = (
        [f"… and {count(len(items) - len(shown), 'more line')}, left out."] if len(shown) < len(items) else []
    )
    return shortened("\n".join([*frame[0], *shown, *more, *frame[1]]), MOST_CHARACTERS)


def as_data(value: object) -> dict[str, Any]:
    def cut(it: Any) -> Any:
        if isinstance(it, dict):
            return {key: cut(inner) for key, inner in it.items()}
        if isinstance(it, list | tuple):
            return [cut(inner) for inner in it[:MOST_ITEMS]]
        return shortened(it, MOST_CHARACTERS) if isinstance(it, str) else it

    data: dict[str, Any] = cut(msgspec.to_builtins(value))
    return data


def changed(done: api.Outcome) -> Answer:
    details = display.actions(done) if done.diff is None else done.diff.splitlines()
    moves, review = details[:6], [f"To review: {display.violation(it)}" for it in done.review]
    lines = [*moves, *review, *details[6:]] if done.diff is None else [*review, *details]
    return Answer(True, bounded(display.summary(done), lines), as_data(done))


def found(results: list[api.Result], none: str) -> Answer:
    text = bounded([], list(map(display.result, results))) if results else none
    return Answer(True, text, as_data({"results": results}))
