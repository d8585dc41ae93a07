"""Terms for the names that `terms.split` takes apart or drops, such as `SQLite`, `p-retry` and `C++`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter

from msgspec import structs

from agent_notes.retrieval import scripts, terms
from agent_notes.retrieval.terms import Bag

_LATIN = "0-9A-Za-z\u00c0-\u024f\u1e00-\u1eff"
TOKEN = re.compile(rf"(?<![{_LATIN}])(?:[A-Za-z]#|[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*(?:\+\+)?)(?![{_LATIN}])")
"""Matches a word in ASCII, together with the words that are joined to it."""

_WORD = re.compile(f"[{_LATIN}]+")
# No term reaches across these characters, and the chunks between them recur, so each is split only once.
_BREAKS = re.escape("!\"$%&'()*,/:;<=>?@[\\]^`{|}~，。、：；（）")
_CHUNK = re.compile(rf"[^\s{_BREAKS}{terms.UNSPACED}]+")
_JOINT = re.compile(r"[-_.]")
_LONGEST = 120


def split(text: str) -> list[str]:
    """Return the terms that a text has for its compound names, besides those of `terms.split`."""
    return [term for token in TOKEN.findall(_prepared(text)) for term in _of_token(token)]


def needs(query: str) -> list[frozenset[str]]:
    """Return the sets of terms that answer a query. A text must hold the whole of one of them.

    A compound name is answered by itself or by all of its parts, and never by one part alone.
    """
    found: list[frozenset[str]] = []

    def take(token: re.Match[str]) -> str:
        if not (whole := _of_token(token[0])):
            return token[0]
        found.append(frozenset(whole))
        # One letter is no term, and so `retry` would be all that is left of `p-retry`.
        if all(len(part) > 1 for part in terms.HUMPS.findall(token[0])):
            found.append(frozenset(terms.split(token[0])))
        return " "

    rest = TOKEN.sub(take, _prepared(query))
    return [*filter(None, found), *(frozenset([term]) for term in terms.split(rest))]


def bag(text: str) -> Bag:
    """Count all the terms of a text. Those of compounds repeat words, and so add nothing to its length."""
    text = terms.prose(text)
    chunks = list(map(_keys_of_chunk, _CHUNK.findall(text)))
    pairs = [] if text.isascii() else terms.pairs(text)
    counts = Counter(chain(terms.keys(pairs), *map(itemgetter(1), chunks)))
    return structs.replace(Bag.counted(counts), length=len(pairs) + sum(map(itemgetter(0), chunks)))


@lru_cache(maxsize=100_000)
def _keys_of_chunk(chunk: str) -> tuple[int, tuple[int, ...]]:
    """Return how many plain terms a chunk has, and the keys of all its terms."""
    plain = terms.split(chunk)
    return len(plain), tuple(map(terms.key, [*plain, *split(chunk)]))


def words(text: str) -> set[str]:
    """Return the words of a text that are in Latin letters, as they are written."""
    return set(_WORD.findall(" ".join(set(text.split()))))


def stems(written: Iterable[str]) -> dict[str, str]:
    """Return the stem of each of these words and of each of their parts, which are given in lower case."""
    bare = (word if word.isascii() else scripts.unaccented(word) for word in written)
    found = {part.lower() for word in bare if word.isascii() for part in (word, *terms.HUMPS.findall(word))}
    return {word: terms.stem(word) for word in sorted(found) if len(word) <= _LONGEST}


def _prepared(text: str) -> str:
    return unicodedata.normalize("NFKC", terms.prose(text))


@lru_cache(maxsize=30_000)
def _of_token(token: str) -> tuple[str, ...]:
    """Joined words count in pairs, so that `p-retry` is also found in `p-retry-based`."""
    if len(token) > _LONGEST or (token.isalpha() and token.islower()):
        return ()
    words = _JOINT.split(token.removesuffix("++"))
    found = [terms.stem(word.lower()) for word in words if len(terms.HUMPS.findall(word)) > 1]
    found += (
        f"{terms.stem(first.lower())} {terms.stem(second.lower())}" for first, second in pairwise(words)
    )
    if token.endswith(("++", "#")):
        found.append(_JOINT.split(token)[-1].lower())
    return tuple(found)
