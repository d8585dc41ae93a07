"""This module finds the words that a rewrite of a file would lose."""

from collections import Counter

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import text

# A script without spaces has no words to count, so each of its letters is one.
_WORD = lazy_regex(r"[a-z]+|\d+|[^\W_]")


def find_lost(before: bytes, after: bytes, announced: str) -> list[str]:
    """Return the words of `before` that are in neither `after` nor `announced`, ignoring order and markup."""
    old, new = (Counter(text.decode_for_search(data).split("\n")) for data in (before, after))
    removed, added = ("\n".join(lines.elements()).casefold() for lines in (old - new, new - old))
    kept = Counter(_WORD.findall(added)) + Counter(_WORD.findall(announced.casefold()))
    return list(Counter(_WORD.findall(removed)) - kept)
