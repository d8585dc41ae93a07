"""This module tells which of many names a text may hold, without searching it for each."""

from collections import Counter
from collections.abc import Mapping

from agent_notes.base.patterns import lazy_regex

_WORD = lazy_regex(r"[A-Za-z0-9]+")


class Finder:
    """A `Finder` indexes names by their rarest word, since an import may move a thousand linked files."""

    def __init__(self, names: Mapping[str, str]) -> None:
        """Build the index. `names` gives the text to look for under each key."""
        words = {key: _WORD.findall(name) for key, name in names.items()}
        frequency = Counter(word for name_words in words.values() for word in set(name_words))
        self._order = {key: number for number, key in enumerate(names)}
        self._by_rarest: dict[str, list[str]] = {}
        for key, name_words in words.items():
            self._by_rarest.setdefault(min(name_words, key=frequency.__getitem__, default=""), []).append(key)

    def candidates(self, text: str) -> list[str]:
        """Return in order the keys of the names whose words are in the text, and perhaps a few more keys."""
        present = {"", *_WORD.findall(text)} if self._order else set()
        keys = (key for word in present for key in self._by_rarest.get(word, ()))
        return sorted(keys, key=self._order.__getitem__)
