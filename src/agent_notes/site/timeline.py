"""This module computes the bars of the chart of decisions over time."""

import datetime
from collections import Counter
from typing import NamedTuple

from agent_notes.site import standing

_MAX_BARS = 40


class Bar(NamedTuple):
    label: str
    numbers: dict[str, int]


class Timeline(NamedTuple):
    unit: str
    bars: list[Bar]
    tallest: int


def build_timeline(dated: list[tuple[datetime.date, str]]) -> Timeline | None:
    """Count notes by standing, in the finest unit of time that gives few enough bars. No notes give None."""
    if not dated:
        return None
    first, last = min(day for day, _ in dated), max(day for day, _ in dated)
    for unit in ("day", "week", "month", "year", "century"):
        periods = range(_period_number(first, unit), _period_number(last, unit) + 1)
        if len(periods) <= _MAX_BARS:
            break
    numbers = Counter((_period_number(day, unit), word) for day, word in dated)
    bars = [
        Bar(_period_label(at, unit), {word: numbers[at, word] for word in standing.ALL if numbers[at, word]})
        for at in periods
    ]
    return Timeline(unit, bars, max(sum(bar.numbers.values()) for bar in bars))


def _period_number(day: datetime.date, unit: str) -> int:
    return {
        "day": day.toordinal(),
        "week": (day.toordinal() - 1) // 7,
        "month": day.year * 12 + day.month - 1,
        "year": day.year,
        "century": day.year // 100,
    }[unit]


def _period_label(number: int, unit: str) -> str:
    if unit in ("day", "week"):
        return datetime.date.fromordinal(number if unit == "day" else number * 7 + 1).isoformat()
    if unit == "month":
        return f"{number // 12}-{number % 12 + 1:02}"
    return str(number if unit == "year" else number * 100)
