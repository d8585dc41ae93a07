"""The bars of the picture of decisions over time."""

import datetime
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agent_notes.config.dialect import Lifecycle
from agent_notes.formats.notes.places import Place

_MOST_BARS = 40
_ORDER = (
    Lifecycle.IMPLEMENTED,
    Lifecycle.PROPOSED,
    Lifecycle.REJECTED,
    Lifecycle.ARCHIVED,
    Lifecycle.UNKNOWN,
)


class Bar(NamedTuple):
    label: str
    numbers: dict[str, int]


class Timeline(NamedTuple):
    unit: str
    bars: list[Bar]
    tallest: int


def of(places: Iterable[Place]) -> Timeline | None:
    """By day, week, month, year or century: the finest that gives few enough bars."""
    dated = [(place.day, place.lifecycle) for place in places if place.day]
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
    numbers = Counter((_number(day, unit), lifecycle) for day, lifecycle in dated)
    bars = [
        Bar(
            _label(at, unit),
            {str(lifecycle): numbers[at, lifecycle] for lifecycle in _ORDER if numbers[at, lifecycle]},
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
