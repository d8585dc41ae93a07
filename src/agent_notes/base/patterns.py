"""A module's regular expressions are compiled when they are first used. A run uses few of our 300."""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Return the compiled pattern's attribute, and keep it, so that a later use costs nothing more."""
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return an object with the methods of `re.compile(pattern, flags)`. The functions of `re` refuse it."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))
