"""A `Habit` is one setting that describes a project. The functions say when a departure counts as one."""

from typing import NamedTuple


class Habit(NamedTuple):
    key: str
    """The setting's dotted name, such as `notes.classes`."""
    value: object
    comment: str = ""


def is_usual(number: int, total: int) -> bool:
    """Return whether `number` is more than half of `total`, so that the rule gives way to the habit."""
    return number * 2 > total


def is_recurring(number: int, total: int) -> bool:
    """Return whether `number` is most of `total`, or at least two and a tenth of it.

    Such a habit is accepted beside the usual way. Anything rarer is left to the baseline.
    """
    return is_usual(number, total) or (number >= 2 and number * 10 >= total)
