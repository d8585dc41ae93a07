"""This module gives the site's own words, in the language of a page."""

import tomllib
from functools import cache

from agent_notes.base import resources

_TRANSLATED = ("en", "zh")


class Phrases:
    def __init__(self, language: str) -> None:
        self.language = language
        self.table: dict[str, str | list[str]] = tomllib.loads(resources.template(f"{language}/site.toml"))
        """A phrase that has a singular and a plural is a list of both."""

    def __call__(self, name: str, n: int = 0, **values: object) -> str:
        """Return a phrase with its blanks filled. `n` is the number that decides between its forms."""
        phrase = self.table[name]
        if not isinstance(phrase, str):
            phrase = phrase[0] if n == 1 else phrase[1]
        return phrase.format(n=f"{n:,}", **values)


@cache
def in_language(tag: str) -> Phrases:
    """Return the phrases for a language's tag, or the English ones if that language has none."""
    language = tag.replace("_", "-").partition("-")[0]
    return Phrases(language if language in _TRANSLATED else "en")
