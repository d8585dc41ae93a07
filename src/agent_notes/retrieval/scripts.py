"""This module prepares words for matching, in the writing systems that mark letters or attach particles."""

import unicodedata
from itertools import pairwise

from agent_notes.base.patterns import lazy_regex

_HANGUL = "\uac00-\ud7a3"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer.

RUNS = lazy_regex(f"[{_HANGUL}]+|[{_SOUTHEAST_ASIAN}]+")
"""The pattern of the text that is split into pairs, since spaces do not set its words apart."""

# The accents of Latin, Greek and Cyrillic, and the optional marks of Hebrew and Arabic. In other scripts a
# mark makes another letter.
_MARKS = lazy_regex(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]"
)
# Unicode does not take these letters apart, though people type them plainly too.
PLAIN_LETTERS = dict(zip("øØłŁđĐðÐħĦıىیکة", "oOlLdDdDhHiييكه", strict=True))
PLAIN_LETTERS |= {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
_TO_PLAIN_LETTERS = str.maketrans(PLAIN_LETTERS)
_PARTICLE = lazy_regex(
    "(?:에서|에게|으로|부터|까지|처럼|보다|마다|이나|[에로와과만])[는도의]?|입니다|이다|[은는이가을를의도]"
)
_PARTICLE_AT_END = lazy_regex(f"(.{{2,}}?)들?(?:{_PARTICLE.pattern})")
_ARABIC_ARTICLE = lazy_regex("[وف]?(?:[بك]?ال|لل)(?=..)")
_ARABIC_PREFIXES = lazy_regex("[وف]?[بلك]?")
_HEBREW_PREFIXES = lazy_regex("ו?(?:כש|ש)?[בלכמ]?ה?")
_MIN_ROOT_LENGTH = 3


def patterns() -> dict[str, str]:
    """Return the expressions with which the site's search reads a query in the same way."""
    return {
        "arabicArticle": _ARABIC_ARTICLE.pattern,
        "arabicPrefixes": _ARABIC_PREFIXES.pattern,
        "hebrewPrefixes": _HEBREW_PREFIXES.pattern,
        "marks": _MARKS.pattern,
        "particle": _PARTICLE.pattern,
        "syllabic": RUNS.pattern,
    }


def without_loose_marks(text: str) -> str:
    """Return `text` less the accents that are characters of their own, at which a word would be cut."""
    return _MARKS.sub("", text)


def strip_accents(word: str) -> str:
    bare = without_loose_marks(unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_TO_PLAIN_LETTERS)


def readings(word: str) -> list[str]:
    """Return the word, and what it is without each Arabic or Hebrew prefix that it may have.

    Only a dictionary could tell such a prefix from a word's own first letter, so both readings count.
    """
    if article := _ARABIC_ARTICLE.match(word):
        return [word, word[article.end() :]]
    prefixes = _HEBREW_PREFIXES.match(word) if word < "\u0600" else _ARABIC_PREFIXES.match(word)
    longest = min(prefixes.end() if prefixes else 0, len(word) - _MIN_ROOT_LENGTH)
    return [word, *(word[start:] for start in range(1, longest + 1))]


def split_into_pairs(run: str) -> list[str]:
    """Return the terms of one of the `RUNS`: each pair of neighbouring syllables or letters."""
    if run < "\uac00":
        return _join_neighbours(_split_letters(run))
    if _PARTICLE.fullmatch(run):  # It follows a word in another script.
        return []
    found = _PARTICLE_AT_END.fullmatch(run)
    stem = _join_neighbours(list(found[1] if found else run))
    # A word of one syllable and its particle look like a word of two, so both readings count.
    return [*stem, run[0]] if _PARTICLE.fullmatch(run, 1) else stem


def _split_letters(run: str) -> list[str]:
    """Return each letter together with the vowels and tones that are written on it."""
    letters: list[str] = []
    for character in run:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _join_neighbours(units: list[str]) -> list[str]:
    """Return each two neighbouring units joined, or the unit itself if there is only one."""
    return [first + second for first, second in pairwise(units)] or units
