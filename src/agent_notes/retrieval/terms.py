"""Turns text into the terms that are matched: English stems, and pairs of Chinese characters."""

import re
import unicodedata
import zlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_RUNS = re.compile(f"[{_UNSPACED}]+")
_WORDS = re.compile(f"[^\\W_{_UNSPACED}]+")
_HUMPS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NOT_PROSE = re.compile(r"\]\([^\])\s]*\)|<!--.*?(?:-->|\Z)|https?://\S+", re.DOTALL)
_LONGEST_WORD = 40
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a about after all also an and any are as at be because been before being between both but by can could
        d did do does don each for from had has have how i if in into is it its just let ll m may me more most
        my no nor not now of off on once one only or other our out over own re s same should so some such t
        than that the their them then there these they this those through to too under until up us ve very
        was we were what when where which while who why will with would you your
        """,
    )
)
# Particles and pronouns, which would otherwise pair up with the words on either side of them.
_STOP_CHARACTERS = re.compile("我们|[的了吗呢吧]")


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer

    stem: Callable[[str], str] = snowballstemmer.stemmer("english").stemWord
    return stem


@lru_cache(maxsize=50_000)
def _stems(word: str) -> tuple[str, ...]:
    parts = _HUMPS.findall(word) if word.isascii() else [word]
    lowered = (part.casefold() for part in parts if len(part) <= _LONGEST_WORD)
    return tuple(
        _stemmer()(word)
        for word in lowered
        if word not in _STOP_WORDS and (len(word) > 1 or not word.isascii())
    )


def split(text: str) -> list[str]:
    text = _NOT_PROSE.sub(" ", text)
    if text.isascii():
        return [stem for word in _WORDS.findall(text) for stem in _stems(word)]
    text = _STOP_CHARACTERS.sub(" ", unicodedata.normalize("NFKC", text))
    pairs = [run[at : at + 2] for run in _RUNS.findall(text) for at in range(max(1, len(run) - 1))]
    return [stem for word in _WORDS.findall(text) for stem in _stems(word)] + pairs


def is_chinese(text: str) -> bool:
    """Whether a fair part of `text` is in a script without spaces."""
    return sum(map(len, _RUNS.findall(text))) * 10 > len(text)


def key(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


class Bag(Struct, frozen=True, array_like=True, gc=False):
    """How often each term occurs. Packed arrays load at once, where a dict for each note would not."""

    length: int
    keys: bytes
    counts: bytes

    @classmethod
    def of(cls, terms: list[str]) -> "Bag":
        counted = sorted((key(term), min(number, 255)) for term, number in Counter(terms).items())
        return cls(
            len(terms),
            array("I", [term for term, _ in counted]).tobytes(),
            bytes(number for _, number in counted),
        )

    def among(self, wanted: frozenset[int]) -> dict[int, int]:
        keys = memoryview(self.keys).cast("I")
        return {term: self.counts[bisect_left(keys, term)] for term in wanted.intersection(keys)}
