"""What a model is told, within the room that it has."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.base.wording import count, shortened

MOST_CHARACTERS = 8000

_MOST_DATA = 7000
_CUTS = ((50, 6000), (50, 1200), (30, 1200), (20, 1200), (12, 900), (8, 600), (5, 400), (3, 300))
"""The most items in a list and characters in a text, each tried in turn."""


class Answer(Struct, frozen=True):
    ok: bool
    text: str
    """For the model, and never longer than `MOST_CHARACTERS`."""
    data: dict[str, Any] | None = None
    """The operation's own result, with long lists cut short. None if it did not run."""
    summary: str = ""
    """The verdict and the totals, without the items."""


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
    """With its lists and texts cut as far as it takes to fit. `cut` then says how long each was."""
    whole: dict[str, Any] = msgspec.to_builtins(value)
    for most_items, longest in _CUTS:
        cuts: dict[str, str] = {}
        data: dict[str, Any] = _cut(whole, "", most_items, longest, cuts)
        if len(msgspec.json.encode(data).decode()) <= _MOST_DATA:
            break
    return {"cut": cuts, **data} if cuts else data


def _cut(value: Any, name: str, most_items: int, longest: int, cuts: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _cut(inner, key, most_items, longest, cuts) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        if len(value) > most_items:
            cuts[name] = f"the first {most_items} of {len(value):,}"
        return [_cut(inner, name, most_items, longest, cuts) for inner in value[:most_items]]
    if isinstance(value, str) and len(value) > longest:
        cuts[name] = f"the first {longest:,} of {len(value):,} characters"
        return shortened(value, longest)
    return value
