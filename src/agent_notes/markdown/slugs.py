"""This module makes slugs, the URL fragments by which links name headings."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from agent_notes.base.patterns import lazy_regex

_NOT_IN_MARKLESS_SLUG = lazy_regex(r"[^\w\- ]")
_WORD_CATEGORIES = frozenset({"Ll", "Lm", "Lo", "Lt", "Lu", "Mc", "Me", "Mn", "Nd", "Nl", "Pc"})


class _SlugTable(dict[int, str]):
    """This table for `str.translate` learns what becomes of each character as it meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = character if unicodedata.category(character) in _WORD_CATEGORIES else ""
        return self[code]


_SLUG_TABLE = _SlugTable({ord(" "): "-", ord("-"): "-"})


@lru_cache(maxsize=1024)  # Notes share most of their headings.
def github_slug(text: str) -> str:
    return text.lower().translate(_SLUG_TABLE)


@lru_cache(maxsize=1024)
def markless_slug(text: str) -> str:
    """Return the slug as most link checkers spell it, with no combining marks and every kind of numeral."""
    return _NOT_IN_MARKLESS_SLUG.sub("", text.lower()).replace(" ", "-")


def numbered(slugs: Iterable[str]) -> list[str]:
    """Return the slugs of one page, with `-1`, `-2` and so on after repeats."""
    slugs = list(slugs)
    if len(set(slugs)) == len(slugs):
        return slugs
    repeats: dict[str, int] = {}
    for base in slugs:
        slug = base
        while slug in repeats:
            repeats[base] += 1
            slug = f"{base}-{repeats[base]}"
        repeats[slug] = 0
    return list(repeats)
