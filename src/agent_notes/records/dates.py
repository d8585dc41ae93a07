"""This module finds the dates in a record's text, in any usual spelling and in each known language."""

import contextlib
import datetime
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from agent_notes.records.words import Vocabulary

_ORDINAL = r"(?:st|nd|rd|th|er|º|\.)?"


class Written(NamedTuple):
    """A date as it is written, read both ways: `03/04/2020` may be either of two days."""

    day_first: datetime.date | None
    month_first: datetime.date | None
    shows_order: bool = False
    """Whether the date is like `03/04/2020`, and so may show in which order its collection writes dates."""

    def day(self, is_day_first: bool | None = None) -> datetime.date | None:
        """Return the day that is meant, or None if it is invalid, or ambiguous and `is_day_first` is None."""
        if self.day_first and self.month_first and self.day_first != self.month_first:
            if is_day_first is None:
                return None
            return self.day_first if is_day_first else self.month_first
        return self.day_first or self.month_first


@cache
def pattern(words: Vocabulary) -> re.Pattern[str]:
    """Return the pattern of a date, with the names of the months in `words`."""
    month = "|".join(map(re.escape, sorted(words.months, key=len, reverse=True)))
    return re.compile(
        rf"""(?<!\d)(?:
            (?P<year>\d{{4}}) \s?[-/.年년‑–]\s? (?P<month>\d\d?) \s?[-/.月월‑–]\s? (?P<day>\d\d?) [日일]?
          | (?P<first>\d\d?) [/.-] (?P<second>\d\d?) [/.-] (?P<last>\d{{4}})
          | (?P<before>\d\d?){_ORDINAL} [\s-]*(?:(?:de|of)\s)? (?P<name>{month})\.?
            [\s,-]*(?:de\s)? (?P<of>\d{{4}})
          | \b(?P<opener>{month})\.?\s (?P<after>\d\d?){_ORDINAL} \s?,?\s (?P<closer>\d{{4}})
          | (?P<packed>(?:19|20)\d\d[01]\d[0-3]\d)
        )(?!\d)""",
        re.IGNORECASE | re.VERBOSE,
    )


def find_first(text: str, words: Vocabulary) -> Written | None:
    found = pattern(words).search(text)
    return found and from_match(found, words)


def remove_all(text: str, words: Vocabulary) -> str:
    return pattern(words).sub("", text)


def from_match(found: re.Match[str], words: Vocabulary) -> Written:
    """Return the date that a match of `pattern` spells."""
    if year := found["last"]:
        day_first = _date_or_none(year, found["second"], found["first"])
        month_first = _date_or_none(year, found["first"], found["second"])
        return Written(day_first, month_first, shows_order=True)
    if packed := found["packed"]:
        day = _date_or_none(packed[:4], packed[4:6], packed[6:])
    elif name := found["name"] or found["opener"]:
        month = str(words.months.get(name.lower(), 0))
        day = _date_or_none(found["of"] or found["closer"], month, found["before"] or found["after"])
    else:
        day = _date_or_none(found["year"], found["month"], found["day"])
    return Written(day, day)


def _date_or_none(year: str, month: str, day: str) -> datetime.date | None:
    with contextlib.suppress(ValueError):
        return datetime.date(int(year), int(month), int(day))
    return None


def puts_day_first(dates: Iterable[Written]) -> bool | None:
    """Return whether a collection puts the day first, or None unless its unambiguous dates all agree."""
    unambiguous = (date for date in dates if bool(date.day_first) != bool(date.month_first))
    orders = {bool(date.day_first) for date in unambiguous if date.shows_order}
    return orders.pop() if len(orders) == 1 else None
