"""One setting that describes a project, and when a departure counts as a habit."""

from typing import NamedTuple


class Habit(NamedTuple):
    key: str
    """Dotted, as in `notes.classes`."""
    value: object
    comment: str = ""


def is_usual(number: int, total: int) -> bool:
    """Most do it, so the rule gives way."""
    return number * 2 > total


def is_recurring(number: int, total: int) -> bool:
    """Enough do it that it is accepted beside the usual way. Anything rarer is left to the baseline."""
    return is_usual(number, total) or (number >= 2 and number * 10 >= total)
