"""This module reads a record's file name and title: its number, its topic, and whether it is a template."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex

_INDEX = lazy_regex(r"readme|_?index", re.IGNORECASE)
_DATE = lazy_regex(r"(?:19|20)\d\d(?:-?[01]\d-?[0-3]\d|-[01]\d)(?!\d)")
YEAR = lazy_regex(r"(?:19|20)\d\d")
_NUMBERED = lazy_regex(
    r"""\[?(?P<prefix>(?:[A-Za-z]+[-_]){0,2}(?i:m?adr)[-_\ #]*(?:[A-Za-z]+[-_])? | (?:[A-Z]{2,}[-_]){1,2}
        | (?:[a-z]+[-_])(?=0\d) | )
        (?P<digits>(?:(?:19|20)\d\d-(?=\d{3}))?\d{1,5})(?!\d)\]?""",
    re.VERBOSE,
)
_ORNAMENTS = lazy_regex(r"^[^\w\[`]+")
_AFTER_NUMBER = lazy_regex(r"\s*[.:：、)](?!\d)\s*|\s+[–—|-]+\s+")
_GENERIC = lazy_regex(
    r"(?:adr|architectur(?:e|al) decision(?: record)?|decision record)\s*(?:[:：]\s*|$)", re.I
)
_TEMPLATE = lazy_regex(
    r"(?:^|[-_. ])(?:templates?|plantilla|vorlage|mod[eè]le)(?:$|[-_. ])|模板|テンプレート"
)
_OF_NO_TOPIC = lazy_regex(
    r"\b(?:m?adr|architectur(?:e|al)|decision|record|x+|n+|short|long|minimal|bare|full)\b|[\W\d_]"
)


class Number(NamedTuple):
    digits: str
    prefix: str = ""
    """The text before the digits, as written, such as `HEAT-ADR-`."""

    @property
    def key(self) -> tuple[int, ...]:
        """The digits as integers, by which numbers are compared: `2021-003` gives `(2021, 3)`."""
        return tuple(map(int, self.digits.split("-")))

    @property
    def series(self) -> str:
        """The prefix less the word ADR, which tells apart records that have the same digits."""
        return re.sub(r"m?adr|[\W_]", "", self.prefix.lower())

    def __str__(self) -> str:
        return f"{self.prefix if self.series else 'ADR-'}{self.digits}"


def is_index(path: str) -> bool:
    return bool(_INDEX.fullmatch(paths.name(path).partition(".")[0]))


def stem(path: str) -> str:
    """Return a record's file name without its extension or, for a README or an index, its folder's name."""
    if is_index(path):
        return paths.name(paths.parent(path))
    return re.sub(r"\.(?:md|html?)$", "", paths.name(path))


def number_in_name(name: str, title: str = "") -> Number | None:
    """Return the number that opens a file's name, or None. A year counts only if it numbers `title` too."""
    match = _NUMBERED.match(name)
    if not match or _DATE.match(name, match.start("digits")):  # A date is no number.
        return None
    runs_into_word = re.match("[A-Za-z]", name[match.end() :])  # As in `2fa`.
    if runs_into_word and not match["prefix"] and not match["digits"].startswith("0"):
        return None
    if YEAR.fullmatch(match["digits"]) and not re.match(rf"(?i:adr\W*)?{match['digits']}\.", title):
        return None
    return Number(match["digits"], match["prefix"])


def split_title(title: str) -> tuple[Number | None, str]:
    """Return the number that opens a title, or None, and the rest of the title."""
    match = _NUMBERED.match(title, len(title) - len(_ORNAMENTS.sub("", title)))
    if not match or _DATE.match(title, match.start("digits")):
        generic = _GENERIC.match(title)
        return None, title[generic.end() :] if generic else title
    gap, is_padded = _AFTER_NUMBER.match(title, match.end()), match["digits"].startswith("0")
    is_adr = "adr" in match["prefix"].lower()
    is_plain = not match["prefix"] and bool(gap) and not YEAR.fullmatch(match["digits"])
    is_year = bool(gap and gap[0].strip() == "." and not match["prefix"])
    if not (is_adr or is_padded or is_plain or is_year):
        return None, title
    return Number(match["digits"], match["prefix"]), title[match.end() :].lstrip(" .:：、)–—|_-")


def topic(name: str) -> str:
    """Return the words of a file's name, less its number or its date."""
    opening = _DATE.match(name) or (number_in_name(name) and _NUMBERED.match(name))
    return " ".join(re.split(r"[-_\s]+", name[opening.end() if opening else 0 :])).strip(" .")


def is_dated(name: str) -> bool:
    return bool(_DATE.match(name))


def mentions_template(path: str) -> bool:
    return bool(_TEMPLATE.search(stem(path).lower()))


def is_template(path: str) -> bool:
    """Return whether a file is in a folder of templates, or is named as one with no topic besides."""
    if _TEMPLATE.fullmatch(paths.name(paths.parent(path)).lower().strip("._")):
        return True
    words = topic(stem(path)).lower()
    return mentions_template(path) and not _OF_NO_TOPIC.sub("", _TEMPLATE.sub(" ", words))
