"""Terms for the names that `terms.split` takes apart or drops, such as `SQLite`, `p-retry`, `C++` and `R`."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from agent_notes.retrieval import terms

LATIN = "0-9A-Za-z\u00c0-\u024f\u1e00-\u1eff"
TOKEN = re.compile(rf"(?<![{LATIN}])(?:[A-Za-z]#|[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*(?:\+\+)?)(?![{LATIN}])")
"""Matches a word in ASCII, together with the words that are joined to it."""

_UNSPACED = re.compile(f"[{terms.UNSPACED}]")
_JOINT = re.compile(r"[-_.]")
_LONGEST = 120


def split(text: str) -> list[str]:
    """Return the terms that a text has for its compound names, besides those of `terms.split`."""
    return [term for token in TOKEN.findall(_prepared(text)) for term in _of_token(token)]


def characters(text: str) -> list[str]:
    """Return a term for each different Chinese character of a text, since one alone may be a word."""
    return [f"{character} " for character in _UNSPACED.findall("".join(set(text)))]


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
    found += (frozenset(characters(word)) for word in rest.split() if len(word) == 1)
    return [*filter(None, found), *(frozenset([term]) for term in terms.split(rest))]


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
    if token.endswith(("++", "#")) or re.fullmatch("[B-HJ-Z]", token):
        found.append(_JOINT.split(token)[-1].lower())
    return tuple(found)
