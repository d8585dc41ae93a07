"""The bars of the picture of decisions over time."""

import datetime
from collections import Counter
from typing import NamedTuple

from agent_notes.site import standing

_MOST_BARS = 40


class Bar(NamedTuple):
    label: str
    numbers: dict[str, int]


class Timeline(NamedTuple):
    unit: str
    bars: list[Bar]
    tallest: int


def of(dated: list[tuple[datetime.date, str]]) -> Timeline | None:
    """Count notes by their day and standing, in the finest unit of time that gives few enough bars."""
    if not dated:
        return None
    first, last = min(day for day, _ in dated), max(day for day, _ in dated)
    unit = next(
        (
            unit
            for unit in ("day", "week", "month", "year")
            if _number(last, unit) - _number(first, unit) < _MOST_BARS
        ),
        "century",
    )
    numbers = Counter((_number(day, unit), word) for day, word in dated)
    bars = [
        Bar(
            _label(at, unit),
            {word: numbers[at, word] for word in standing.ALL if numbers[at, word]},
        )
        for at in range(_number(first, unit), _number(last, unit) + 1)
    ]
    return Timeline(unit, bars, max(sum(bar.numbers.values()) for bar in bars))


def _number(day: datetime.date, unit: str) -> int:
    return {
        "day": day.toordinal(),
        "week": (day.toordinal() - 1) // 7,
        "month": day.year * 12 + day.month - 1,
        "year": day.year,
        "century": day.year // 100,
    }[unit]


def _label(number: int, unit: str) -> str:
    if unit in ("day", "week"):
        return datetime.date.fromordinal(number if unit == "day" else number * 7 + 1).isoformat()
    if unit == "month":
        return f"{number // 12}-{number % 12 + 1:02}"
    return str(number if unit == "year" else number * 100)
