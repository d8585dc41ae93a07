"""Pieces of messages: users' text quoted safely, and guesses at what was meant."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_IRREGULAR_PAST = {"Rewrite": "Rewrote", "Set": "Set", "Withdraw": "Withdrew"}
_LONGEST_NAME = 200

Style = Callable[[str, str], str]
"""Takes text and the name of a colour."""


def unstyled(text: str, colour: str) -> str:
    return text


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """Return a message in which only its own lists, which are indented, break the line. A name cannot."""
    return "\n  ".join(map(printable, text.split("\n  ")))


def encodable(text: str) -> str:
    """`text` with escapes for the bytes of a file name that is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def without_credentials(text: str) -> str:
    """Return `text` without the parts of its URLs that may hold a token: user, password and query."""
    text = re.sub(r"(?i)\b(https?://)(?:[^\s/]*|[^\s/:]*:(?!\d+/)\S*?)@(?=[^\s/@]*(?:[/\s]|$))", r"\1", text)
    # Over SSH, the user's name is a part of the address.
    text = re.sub(r"(://[^\s/:@]*):[^\s/]*@", r"\1@", text)
    return re.sub(r"(://[^\s?]*)\?[^\s#']*", r"\1", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_of(names: Iterable[str]) -> str:
    *others, last = [f"`{name}`" for name in names]
    return f"{', '.join(others)} or {last}" if others else last


def as_done(title: str) -> str:
    """Return a change's title, which opens with an order such as `Promote`, in the past tense."""
    verb, gap, rest = title.partition(" ")
    return _IRREGULAR_PAST.get(verb, f"{verb.removesuffix('e')}ed") + gap + rest


def listing(items: Sequence[str], most: int = 12) -> str:
    """An indented list for the end of a message."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "".join(f"\n  {printable(item)}" for item in [*items[:most], *rest])


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The candidate that `word` is probably a slip for."""
    from difflib import get_close_matches  # It takes 2 ms to import, and most runs have nothing to guess.

    wanted, length = _pairs(word), min(len(word), _LONGEST_NAME)

    def distance(candidate: str) -> tuple[float, str]:
        own = _remembered_pairs(candidate)
        shared = len(wanted & own)
        return -shared / (len(wanted) + len(own) - shared), candidate

    # Length alone rules most out. Letter pairs are cheap too, so only the best few get difflib's comparison.
    shortest, longest = length * cutoff / (2 - cutoff), length * (2 - cutoff) / cutoff
    possible = [name for name in candidates if shortest <= len(name) <= longest or len(name) > _LONGEST_NAME]
    finalists = {
        name.casefold()[:_LONGEST_NAME]: name for name in reversed(sorted(possible, key=distance)[:4])
    }
    matches = get_close_matches(word.casefold()[:_LONGEST_NAME], finalists, 1, cutoff)
    return finalists[matches[0]] if matches else None


def _pairs(word: str) -> frozenset[str]:
    padded = f" {word.casefold()[:_LONGEST_NAME]} "
    return frozenset(padded[at : at + 2] for at in range(len(padded) - 1))


# Candidates come up again and again, while a word that is being typed never does.
_remembered_pairs = lru_cache(maxsize=4096)(_pairs)


def suggest(word: str, choices: Collection[str]) -> str:
    """The end of a message about an unknown `word`."""
    guess = nearest(word, choices, 0.6)
    return f"did you mean `{guess}`?" if guess else f"use {one_of(choices)}"
