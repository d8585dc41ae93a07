"""This module shortens a tool's answer to fit the room that a model has for it."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.base.wording import count, shortened

MAX_CHARACTERS = 8000

_MAX_DATA_CHARACTERS = 7000
_LIMITS = ((50, 6000), (50, 1200), (30, 1200), (20, 1200), (12, 900), (8, 600), (5, 400), (3, 300))
"""These pairs are tried in turn. Each has the most items in a list, and the most characters in a text."""


class Answer(Struct, frozen=True):
    ok: bool
    text: str
    """The text for the model, which is never longer than `MAX_CHARACTERS`."""
    data: dict[str, Any] | None = None
    """The operation's own result, with long lists cut short, or None if the operation did not run."""
    summary: str = ""
    """The verdict and the totals, without the items."""


def join_to_fit(head: Iterable[str], items: Sequence[str] = (), tail: Iterable[str] = ()) -> str:
    """Join `head`, as many of `items` as fit, and `tail` into one text, and count the items left out."""
    head, tail, shown = list(head), list(tail), []
    room = MAX_CHARACTERS - 100 - sum(len(line) + 1 for line in (*head, *tail))
    for item in (shortened(item, 1200) for item in items):
        room -= len(item) + 1
        if room < 0:
            break
        shown.append(item)
    if len(shown) < len(items):
        shown.append(f"… and {count(len(items) - len(shown), 'more line')}, left out.")
    return shortened("\n".join([*head, *shown, *tail]), MAX_CHARACTERS)


def as_data(value: object) -> dict[str, Any]:
    """Return a result as JSON data, shortened to fit. The key `cut` then says how long each cut part was."""
    whole: dict[str, Any] = msgspec.to_builtins(value)
    for max_items, max_length in _LIMITS:
        cuts: dict[str, str] = {}
        data: dict[str, Any] = _truncate(whole, "", max_items, max_length, cuts)
        if len(msgspec.json.encode(data).decode()) <= _MAX_DATA_CHARACTERS:
            break
    return {"cut": cuts, **data} if cuts else data


def _truncate(value: Any, name: str, max_items: int, max_length: int, cuts: dict[str, str]) -> Any:
    """Return `value` with its lists and texts cut to the limits, and record each cut in `cuts` by its key."""
    if isinstance(value, dict):
        return {key: _truncate(inner, key, max_items, max_length, cuts) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        if len(value) > max_items:
            cuts[name] = f"the first {max_items} of {len(value):,}"
        return [_truncate(inner, name, max_items, max_length, cuts) for inner in value[:max_items]]
    if isinstance(value, str) and len(value) > max_length:
        cuts[name] = f"the first {max_length:,} of {len(value):,} characters"
        return shortened(value, max_length)
    return value
