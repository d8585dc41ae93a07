"""This module picks the few sentences with which a note binds one file, for someone about to change it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.objections import everyday, phrases
from agent_notes.objections.statements import Role, Statement
from agent_notes.retrieval import terms
from agent_notes.source import files, names

MAX_SENTENCE_LENGTH = 280
"""The greatest length at which a sentence is shown whole."""

_PATH_WEIGHT = 2.0
_QUOTE_WEIGHT = 1.0
_REFUSAL_WEIGHT = 1.0
_TOO_LONG_PENALTY = 2.0
_MAX_QUOTES = 2
_POINTS_BACK = lazy_regex(r"(?:Th(?:at|is|ese|ose|ey|eir)|Such|Otherwise)\b|[这那该此]")
"""A sentence that starts so cannot be understood without the one before it."""


class Limits(NamedTuple):
    """`Limits` holds what one note asks of one file. In each list, the most relevant sentence is first."""

    chosen: Statement | None
    """The decision's opening."""
    kept: list[Statement]
    """The decision's other sentences that speak of the file or its code, or that refuse something."""
    rejected: list[Statement]


def first_decided(statements: Sequence[Statement]) -> Statement | None:
    """Return the first sentence of the decision, which says what the note chose, or None if it has none."""
    return next(iter(_select_decided(statements)), None)


def _select_decided(statements: Sequence[Statement]) -> list[Statement]:
    """Return the decision's sentences, less those that only lead up to a list or a block of code."""
    decided = (statement for statement in statements if statement.role is Role.DECISION)
    return [statement for statement in decided if not statement.text.endswith((":", "："))]


class File:
    def __init__(self, path: str, data: bytes | None) -> None:
        """Index a file's path, tokens and terms, by which a note's sentences are found to be about it."""
        text = files.leading_text(data)
        self._spellings = frozenset(paths.tails(path))
        self._phrase = phrases.phrase(text)
        self._terms = terms.distinct_code_terms(f"{path}\n{text}") - everyday.term_keys()

    def limits_among(self, statements: Sequence[Statement]) -> Limits:
        """Return the limits that the statements of one implemented note set on this file."""
        chosen, decided = first_decided(statements), _select_decided(statements)
        others = (other for other in decided if other is not chosen and not _POINTS_BACK.match(other.text))
        kept = (other for other in others if self._weigh_quotes(other) or other.refused)
        rejected = (statement for statement in statements if statement.is_idea)
        return Limits(chosen, self._sort_by_relevance(kept), self._sort_by_relevance(rejected))

    def is_named_by(self, statement: Statement) -> bool:
        """Return whether the statement quotes this file's path, or a tail of it, with approval."""
        return not self._spellings.isdisjoint(statement.kept_quotes)

    def _sort_by_relevance(self, statements: Iterable[Statement]) -> list[Statement]:
        def score_relevance(statement: Statement) -> float:
            rare_terms = set(terms.unpack_keys(statement.kept + statement.refused)) - everyday.term_keys()
            shared = len(rare_terms & self._terms) / (len(rare_terms) + 5)
            total = self._weigh_quotes(statement)
            if statement.refused:
                total += _REFUSAL_WEIGHT
            total += 2 * shared
            if not statement.is_idea and len(statement.text) > MAX_SENTENCE_LENGTH:
                total -= _TOO_LONG_PENALTY
            return total

        return sorted(statements, key=score_relevance, reverse=True)

    def _weigh_quotes(self, statement: Statement) -> float:
        """Return a weight for the statement's quotes of this file's path and code, plain words aside."""
        code = (quote for quote in statement.kept_quotes if not quote.isalpha() or names.is_compound(quote))
        found = sum(bool(wanted.strip()) and wanted in self._phrase for wanted in map(phrases.phrase, code))
        weight = _QUOTE_WEIGHT * min(found, _MAX_QUOTES)
        return weight + _PATH_WEIGHT if self.is_named_by(statement) else weight
