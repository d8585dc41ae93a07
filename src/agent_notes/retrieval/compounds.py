"""This module makes terms for names that `terms.split` splits or drops, such as `p-retry`, `C++` and `R`."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from agent_notes.base.patterns import lazy_regex
from agent_notes.retrieval import terms

LATIN = "0-9A-Za-z\u00c0-\u024f\u1e00-\u1eff"
TOKEN = lazy_regex(rf"(?<![{LATIN}])(?:[A-Za-z]#|[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*(?:\+\+)?)(?![{LATIN}])")
"""The pattern of an ASCII word, together with the words that are joined to it."""

_UNSPACED = lazy_regex(f"[{terms.UNSPACED}]")
_JOINT = lazy_regex(r"[-_.]")
_MAX_TOKEN_LENGTH = 120


def split(text: str) -> list[str]:
    """Return the terms that a text has for its compound names, besides those of `terms.split`."""
    return [term for token in TOKEN.findall(_normalize_prose(text)) for term in _find_compound_terms(token)]


def character_terms(text: str) -> list[str]:
    """Return a term for each different Chinese character of a text, since one alone may be a word."""
    return [f"{character} " for character in _UNSPACED.findall("".join(set(text)))]


def required_term_sets(query: str) -> list[frozenset[str]]:
    """Return the sets of terms that answer a query. A text must hold the whole of one of them.

    A compound name is answered by itself or by all of its parts, and never by one part alone.
    """
    term_sets: list[frozenset[str]] = []

    def extract_compound(token: re.Match[str]) -> str:
        """Record a compound token's term sets and return a space. Return any other token unchanged."""
        if not (whole := _find_compound_terms(token[0])):
            return token[0]
        term_sets.append(frozenset(whole))
        # One letter is no term, and so `retry` would be all that is left of `p-retry`.
        if all(len(part) > 1 for part in terms.HUMPS.findall(token[0])):
            term_sets.append(frozenset(terms.split(token[0])))
        return " "

    rest = TOKEN.sub(extract_compound, _normalize_prose(query))
    term_sets += (frozenset(character_terms(word)) for word in rest.split() if len(word) == 1)
    return [*filter(None, term_sets), *(frozenset([term]) for term in terms.split(rest))]


def _normalize_prose(text: str) -> str:
    return unicodedata.normalize("NFKC", terms.prose(text))


@lru_cache(maxsize=30_000)
def _find_compound_terms(token: str) -> tuple[str, ...]:
    """Return the terms that stand for a token as a compound name. A plain word has none.

    Joined words count in pairs, so that `p-retry` is also found in `p-retry-based`.
    """
    if len(token) > _MAX_TOKEN_LENGTH or (token.isalpha() and token.islower()):
        return ()
    words = _JOINT.split(token.removesuffix("++"))
    found = [terms.stem(word.lower()) for word in words if len(terms.HUMPS.findall(word)) > 1]
    found += (f"{terms.stem(left.lower())} {terms.stem(right.lower())}" for left, right in pairwise(words))
    if token.endswith(("++", "#")) or re.fullmatch("[B-HJ-Z]", token):
        found.append(_JOINT.split(token)[-1].lower())
    return tuple(found)
