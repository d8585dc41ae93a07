"""This module splits text into the terms that are matched: unaccented stems, and Chinese character pairs."""

import re
import unicodedata
import zlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import add

import snowballstemmer
from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.retrieval import scripts

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_RUNS = lazy_regex(f"[{UNSPACED}]+")
_WORDS = lazy_regex(f"[^\\W_{UNSPACED}]+")
HUMPS = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NOT_PROSE = lazy_regex(r"\]\([^\])\s]*\)|<!--.*?(?:-->|\Z)|https?://\S+", re.DOTALL)
_TOKENS = lazy_regex(r"\w+(?:-\w+)*")
_PUNCTUATION_TO_SPACE = re.sub(rb"[^\w\x80-\xff-]", b" ", bytes(range(256)))
_HASH = lazy_regex(r"\d+|(?=.*\d)[0-9a-f-]{7,}")
_MAX_WORD_LENGTH = 40
_MAX_NAME_LENGTH = 60
_COST_OF_BISECTION = 12
"""To look one key up in a bag takes as long as to pass over this many."""
_STOP_WORD_TEXT = """
a about after all also an and any are as at be because been before being between both but by can could
d did do does don each for from had has have how i if in into is it its just let ll m may me more most
my no nor not now of off on once one only or other our out over own re s same should so some such t
than that the their them then there these they this those through to too under until up us ve very
was we were what when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())
# Particles and pronouns, which would otherwise pair up with the words on either side of them.
_STOP_CHARACTERS = lazy_regex("我们|[的了吗呢吧]")


@cache
def _load_stemmer() -> Callable[[str], str]:
    stem_word: Callable[[str], str] = snowballstemmer.stemmer("english").stemWord
    return stem_word


@lru_cache(maxsize=60_000)
def stem(word: str) -> str:
    return _load_stemmer()(word)


@lru_cache(maxsize=30_000)
def _stem_parts(word: str) -> tuple[str, ...]:
    """Return the stems of a word's camel-case parts, less stop words, single letters and overlong parts."""
    if not word.isascii():
        return _stem_non_ascii_word(word) if len(word) <= _MAX_WORD_LENGTH else ()
    lowered = (part.casefold() for part in HUMPS.findall(word) if len(part) <= _MAX_WORD_LENGTH)
    return tuple(stem(word) for word in lowered if word not in STOP_WORDS and len(word) > 1)


def _stem_non_ascii_word(word: str) -> tuple[str, ...]:
    bare = scripts.strip_accents(word)
    if bare.isascii():
        # Without its accent, a word such as `thé` would be taken for one that is too common to match.
        return _stem_parts(bare) or (word.casefold(),)
    return tuple(scripts.readings(bare.casefold()))


def prose(text: str) -> str:
    """Return `text` less its HTML comments, its URLs and the destinations of its links."""
    return _NOT_PROSE.sub(" ", text) if "](" in text or "<!--" in text or "://" in text else text


def split(text: str) -> list[str]:
    """Return the terms of a text's prose, with repeats: stems, and pairs in the scripts without spaces."""
    text = prose(text)
    if text.isascii():
        return [term for word in _WORDS.findall(text) for term in _stem_parts(word)]
    text = unicodedata.normalize("NFKC", text)
    pieces = [piece for run in scripts.RUNS.findall(text) for piece in scripts.split_into_pairs(run)]
    spaced = scripts.RUNS.sub(" ", scripts.without_loose_marks(text))
    stems = [term for word in _WORDS.findall(spaced) for term in _stem_parts(word)]
    return stems + pairs(extract_unspaced(text)) + pieces


def extract_unspaced(text: str) -> str:
    """Return the runs of Chinese and Japanese in a text, with a space between them."""
    return unicodedata.normalize("NFKC", " ".join(_RUNS.findall(text)))


def pairs(runs: str) -> list[str]:
    """Return each pair of neighbouring characters in these runs of Chinese. A lone character stays whole."""
    found = list[str]()
    for run in _STOP_CHARACTERS.sub(" ", runs).split():
        if len(run) > 2:
            found += map(add, run, run[1:])
        else:
            found.append(run)
    return found


def patterns() -> dict[str, str]:
    """Return the expressions with which the site's search splits a query in the same way."""
    return {
        "humps": HUMPS.pattern,
        "notProse": _NOT_PROSE.pattern.replace(r"\Z", "$"),
        "stopCharacters": _STOP_CHARACTERS.pattern,
        "unspaced": _RUNS.pattern,
    }


def is_chinese(text: str) -> bool:
    """Return whether over a tenth of `text` is in Chinese or Japanese characters."""
    return not text.isascii() and sum(map(len, _RUNS.findall(text))) * 10 > len(text)


def key(term: str) -> int:
    """Return the 32-bit hash by which a term is stored and compared."""
    return zlib.crc32(term.encode(errors="replace"))


def keys(terms: Iterable[str]) -> Iterator[int]:
    """Return the `key` of each term, with no call in Python for each. No term has a surrogate."""
    return map(zlib.crc32, map(str.encode, terms))


def _split_into_chunks(text: str) -> list[bytes]:
    """Split text at ASCII punctuation and spaces, which is several times faster than to match its tokens."""
    return text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACE).split()


@lru_cache(maxsize=60_000)
def _chunk_keys(chunk: bytes) -> tuple[int, ...]:
    """Return the keys of the tokens in a chunk, which is mostly one."""
    if chunk.isalnum():
        return _token_keys(chunk.decode())
    return tuple(chain.from_iterable(map(_token_keys, _TOKENS.findall(chunk.decode()))))


def _token_keys(token: str) -> tuple[int, ...]:
    """Return the keys of a code token's words, then of the whole if it has several. A hash gives none."""
    if not token.isascii():
        return tuple(map(key, split(token)))
    if len(token) > _MAX_NAME_LENGTH or _HASH.fullmatch(token):
        return ()
    parts = HUMPS.findall(token)
    whole = [f"_{''.join(parts).lower()}"] if len(parts) > 1 else []
    return tuple(keys([*_stem_parts(token), *whole]))


def whole_key(name: str) -> int | None:
    """Return the key that stands for the whole of a name in code, or None if the name has no term."""
    return next(reversed(_token_keys(name)), None)


def count_code_terms(text: str) -> Counter[int]:
    """Count the terms of a text by key, taking each name both by its words and as a whole.

    As wholes, `pack_runs`, `packRuns` and `pack-runs` are one term.
    """
    return Counter(chain.from_iterable(map(_chunk_keys, _split_into_chunks(text))))


def distinct_code_terms(text: str) -> set[int]:
    """Return the keys of the distinct terms in some code, taking each name by its words and as a whole."""
    return set(chain.from_iterable(map(_chunk_keys, set(_split_into_chunks(text)))))


def pack_keys(keys: Iterable[int]) -> bytes:
    return array("I", keys).tobytes()


def unpack_keys(keys: bytes) -> Sequence[int]:
    return memoryview(keys).cast("I")


class Bag(Struct, frozen=True, array_like=True, gc=False):
    """A `Bag` counts a text's terms. Packed arrays load at once, where a dict for each note would not."""

    length: int
    keys: bytes
    counts: bytes

    @classmethod
    def from_terms(cls, terms: list[str]) -> "Bag":
        return cls.from_counts(Counter(keys(terms)))

    @classmethod
    def from_counts(cls, counts: Counter[int]) -> "Bag":
        ordered = sorted(counts)
        numbers = [number if number < 255 else 255 for number in map(counts.__getitem__, ordered)]
        return cls(counts.total(), pack_keys(ordered), bytes(numbers))

    def items(self) -> Iterator[tuple[int, int]]:
        return zip(unpack_keys(self.keys), self.counts, strict=True)

    def counts_of(self, wanted: frozenset[int]) -> dict[int, int]:
        """Return the count of each of the `wanted` keys that the bag has."""
        keys = unpack_keys(self.keys)
        if len(wanted) * _COST_OF_BISECTION > len(keys):
            return {term: number for term, number in self.items() if term in wanted}
        places = ((term, bisect_left(keys, term)) for term in sorted(wanted))
        return {term: self.counts[at] for term, at in places if at < len(keys) and keys[at] == term}
