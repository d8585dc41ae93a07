"""This module counts the terms of a long text, by way of the chunks between its spaces and punctuation.

No term reaches from one chunk into the next, and chunks recur, so each is split only once.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.patterns import lazy_regex
from agent_notes.retrieval import compounds, scripts, terms
from agent_notes.retrieval.terms import Bag

_BREAKS = re.escape("!\"$%&'()*,/:;<=>?@[\\]^`{|}~，。、：；（）")
_CHUNK = lazy_regex(rf"[^\s{_BREAKS}{terms.UNSPACED}]+")
_WORD = lazy_regex(f"[{compounds.LATIN}]{{1,120}}")


class CountedText(NamedTuple):
    bag: Bag
    chunks: list[str]


def count(text: str) -> CountedText:
    """Return a text's term counts and chunks. Compound terms repeat words, so they add no length."""
    text = terms.prose(text)
    chunks = _CHUNK.findall(text)
    split = list(map(_split_chunk, chunks))
    unspaced = "" if text.isascii() else terms.extract_unspaced(text)
    pairs = terms.pairs(unspaced)
    counts = Counter(chain.from_iterable(map(itemgetter(1), split)))
    counts.update(terms.keys(pairs + compounds.character_terms(unspaced)))
    length = len(pairs) + sum(map(itemgetter(0), split))
    return CountedText(structs.replace(Bag.from_counts(counts), length=length), chunks)


def stems(chunks: Iterable[str]) -> dict[str, str]:
    """Map each word in these chunks, and each camel-case part of one, to its stem, all in lower case."""
    words = set(_WORD.findall(unicodedata.normalize("NFKC", " ".join(chunks))))
    bare = (word if word.isascii() else scripts.strip_accents(word) for word in words)
    found = {part.lower() for word in bare if word.isascii() for part in (word, *terms.HUMPS.findall(word))}
    return {word: terms.stem(word) for word in sorted(found)}


@lru_cache(maxsize=60_000)
def _split_chunk(chunk: str) -> tuple[int, tuple[int, ...]]:
    """Return how many plain terms a chunk has, and the keys of all its terms."""
    plain = terms.split(chunk)
    return len(plain), tuple(terms.keys([*plain, *compounds.split(chunk)]))
