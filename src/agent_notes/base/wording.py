"""These functions make the pieces of messages: users' text quoted safely, and guesses at what was meant."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from agent_notes.base.patterns import lazy_regex

_UNPRINTABLE = lazy_regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_IRREGULAR_PAST = {"Rewrite": "Rewrote", "Set": "Set", "Withdraw": "Withdrew"}
_MAX_COMPARED_LENGTH = 200

Style = Callable[[str, str], str]
"""A style takes text and the name of a colour, and returns the text to print."""


def unstyled(text: str, colour: str) -> str:
    return text


def printable(text: str) -> str:
    """Return `text` on one line, with escapes for every character that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """Return a message in which only its own lists, which are indented, break the line. A name cannot."""
    return "\n  ".join(map(printable, text.split("\n  ")))


def encodable(text: str) -> str:
    """Return `text` with escapes for the bytes of a file name that is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def without_credentials(text: str) -> str:
    """Return `text` without the parts of its URLs that may hold a token: user, password and query."""
    text = re.sub(r"(?i)\b(https?://)(?:[^\s/]*|[^\s/:]*:(?!\d+/)\S*?)@(?=[^\s/@]*(?:[/\s]|$))", r"\1", text)
    # Over SSH, the user's name is a part of the address.
    text = re.sub(r"(://[^\s/:@]*):[^\s/]*@", r"\1@", text)
    return re.sub(r"(://[^\s?]*)\?[^\s#']*", r"\1", text)


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 note` or `1,200 notes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_of(names: Iterable[str]) -> str:
    """Return names as code spans in a list that ends with "or"."""
    *others, last = [f"`{name}`" for name in names]
    return f"{', '.join(others)} or {last}" if others else last


def as_done(title: str) -> str:
    """Return a change's title, which opens with an order such as `Promote`, in the past tense."""
    verb, gap, rest = title.partition(" ")
    return _IRREGULAR_PAST.get(verb, f"{verb.removesuffix('e')}ed") + gap + rest


def listing(items: Sequence[str], most: int = 12) -> str:
    """Return the first `most` items as an indented list for the end of a message, and count the rest."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "".join(f"\n  {printable(item)}" for item in [*items[:most], *rest])


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Return the candidate that `word` is probably a slip for, or None if none is as similar as `cutoff`."""
    from rapidfuzz import fuzz, process  # It takes 10 ms to import, and most runs have nothing to guess.

    def casefold_and_cut(name: str) -> str:
        return name.casefold()[:_MAX_COMPARED_LENGTH]

    # Of equals the first wins, so the order must not be a set's.
    best = process.extractOne(
        word, sorted(candidates), scorer=fuzz.ratio, processor=casefold_and_cut, score_cutoff=cutoff * 100
    )
    return best[0] if best else None


def suggest(word: str, choices: Collection[str]) -> str:
    """Return the end of a message about an unknown `word`: a guess, or else all the choices."""
    guess = nearest(word, choices, 0.6)
    return f"did you mean `{guess}`?" if guess else f"use {one_of(choices)}"
