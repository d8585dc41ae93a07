"""What a model is told, within the room that it has."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.base.wording import count, shortened

MOST_CHARACTERS = 8000
MOST_ITEMS = 50


class Answer(Struct, frozen=True):
    ok: bool
    text: str
    """For the model, and never longer than `MOST_CHARACTERS`."""
    data: dict[str, Any] | None = None
    """The operation's own result, with long lists cut short. None if it did not run."""


def bounded(head: Iterable[str], items: Sequence[str] = (), tail: Iterable[str] = ()) -> str:
    """`head` and `tail` whole, with as many of `items` between them as fit."""
    frame, shown = [list(head), list(tail)], []
    room = MOST_CHARACTERS - 100 - sum(len(line) + 1 for part in frame for line in part)
    for item in (shortened(item, 1200) for item in items):
        room -= len(item) + 1
        if room < 0:
            break
        shown.append(item)
    more = (
        [f"… and {count(len(items) - len(shown), 'more line')}, left out."] if len(shown) < len(items) else []
    )
    return shortened("\n".join([*frame[0], *shown, *more, *frame[1]]), MOST_CHARACTERS)


def as_data(value: object) -> dict[str, Any]:
    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cut(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [cut(inner) for inner in value[:MOST_ITEMS]]
        return shortened(value, MOST_CHARACTERS) if isinstance(value, str) else value

    data: dict[str, Any] = cut(msgspec.to_builtins(value))
    return data
