"""This module makes slugs, the URL fragments by which links name headings."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from agent_notes.base.patterns import lazy_regex

_ASCII_PUNCTUATION = lazy_regex(r"[^\w\- ]", re.ASCII)
_WORD_CATEGORIES = frozenset({"Ll", "Lm", "Lo", "Lt", "Lu", "Mc", "Me", "Mn", "Nd", "Nl", "Pc"})


@lru_cache(maxsize=1024)  # Notes share most of their headings.
def github_slug(text: str) -> str:
    lowered = text.lower()
    if lowered.isascii():
        return _ASCII_PUNCTUATION.sub("", lowered).replace(" ", "-")
    return "".join(filter(_is_slug_character, lowered)).replace(" ", "-")


@lru_cache(maxsize=4096)
def _is_slug_character(character: str) -> bool:
    return character in "- " or unicodedata.category(character) in _WORD_CATEGORIES


@lru_cache(maxsize=1024)
def markless_slug(text: str) -> str:
    """Return the slug as most link checkers spell it, with no combining marks and every kind of numeral."""
    return re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")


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
