"""Tells which of many names a text may hold, without searching it for each."""

import re
from collections import Counter
from collections.abc import Mapping

_WORD = re.compile(r"[A-Za-z0-9]+")


class Finder:
    """An import moves a thousand files that mention each other, so to try each name on each file is slow."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` gives the text to look for under each key."""
        words = {key: _WORD.findall(name) for key, name in names.items()}
        frequency = Counter(word for own in words.values() for word in set(own))
        self._order = {key: number for number, key in enumerate(names)}
        self._by_rarest: dict[str, list[str]] = {}
        for key, own in words.items():
            self._by_rarest.setdefault(min(own, key=frequency.__getitem__, default=""), []).append(key)

    def candidates(self, text: str) -> list[str]:
        """Return in order the keys of all names that stand in the text as words, and of a few more."""
        present = {"", *_WORD.findall(text)} if self._order else set()
        return sorted(
            (key for word in present for key in self._by_rarest.get(word, ())), key=self._order.__getitem__
        )
