"""The few sentences with which a note binds one file, for someone who is about to change that file."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.objections import everyday, phrases
from agent_notes.objections.statements import Role, Statement
from agent_notes.retrieval import terms
from agent_notes.source import files, names

LONGEST = 280
"""Of a sentence that is told."""

_NAMES_THE_FILE, _QUOTES_ITS_CODE, _REFUSES, _CUT = 2.0, 1.0, 1.0, 2.0
_MOST_QUOTES = 2
_POINTS_BACK = re.compile(r"(?:Th(?:at|is|ese|ose|ey|eir)|Such|Otherwise)\b|[这那该此]")
"""A sentence that starts so cannot be understood without the one before it."""


class Limits(NamedTuple):
    """Each list has the nearest to the file first."""

    chosen: Statement | None
    """The decision's opening."""
    kept: list[Statement]
    """The decision's other sentences that speak of the file or its code, or that refuse something."""
    rejected: list[Statement]


def opening(said: Sequence[Statement]) -> Statement | None:
    """Return the sentence that says what a note chose."""
    return next(iter(_decided(said)), None)


def _decided(said: Sequence[Statement]) -> list[Statement]:
    """A sentence that only leads up to a list or a block of code says nothing without it."""
    return [one for one in said if one.role is Role.DECISION and not one.text.endswith((":", "："))]


class File:
    def __init__(self, path: str, data: bytes | None) -> None:
        text = files.opening(data)
        self._spellings = frozenset(paths.tails(path))
        self._phrase = phrases.phrase(text)
        self._terms = terms.held_by_code(f"{path}\n{text}") - everyday.words()

    def limits_among(self, said: Sequence[Statement]) -> Limits:
        """`said` has the statements of one implemented note."""
        chosen, decided = opening(said), _decided(said)
        whole = (one for one in decided if one is not chosen and not _POINTS_BACK.match(one.text))
        kept = (one for one in whole if self._ties(one) or one.refused)
        return Limits(chosen, self._ranked(kept), self._ranked(one for one in said if one.is_idea))

    def is_named_by(self, statement: Statement) -> bool:
        return not self._spellings.isdisjoint(statement.kept_quotes)

    def _ranked(self, said: Iterable[Statement]) -> list[Statement]:
        def score(statement: Statement) -> float:
            spoken = frozenset(terms.unpacked(statement.kept + statement.refused)) - everyday.words()
            shared = len(spoken & self._terms) / (len(spoken) + 5)
            total = self._ties(statement)
            if statement.refused:
                total += _REFUSES
            total += 2 * shared
            if not statement.is_idea and len(statement.text) > LONGEST:
                total -= _CUT
            return total

        return sorted(said, key=score, reverse=True)

    def _ties(self, statement: Statement) -> float:
        """Weigh the statement's quotes of the file's path and code. A plain word may be anyone's."""
        code = (quote for quote in statement.kept_quotes if not quote.isalpha() or names.is_compound(quote))
        found = sum(bool(wanted.strip()) and wanted in self._phrase for wanted in map(phrases.phrase, code))
        weight = _QUOTES_ITS_CODE * min(found, _MOST_QUOTES)
        if self.is_named_by(statement):
            weight += _NAMES_THE_FILE
        return weight
