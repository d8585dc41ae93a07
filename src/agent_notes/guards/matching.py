"""This module tries a guard's expression on one file's lines of code, in bounded time."""

import time
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.guards.guard import Condition
from agent_notes.lint.rules import fingerprint
from agent_notes.markdown.text import Span
from agent_notes.source import comments

Hit = tuple[Span, str]
"""Where a file breaks a guard, and a fingerprint of that line."""

_BASE_SECONDS = 2.0
_SECONDS_PER_CHARACTER = 2e-6
"""A guard's allowance grows with what it reads, and a sound expression needs a hundredth of it."""
# With these an expression may match a line and yet not the whole text, so that is no test of the file.
_SEES_PAST_ITS_LINE = lazy_regex(r"\\[AZzG]|\(\?<?!|\(\?>|[*+?}]\+|\(\?\w*-\w*m|\(\*")


class Source:
    """A `Source` is one file's text. It is lexed only if something matches, and only that far."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._code: list[str] = []

    def code(self, line: int) -> str:
        """Return a line with its comments blanked out."""
        if line >= len(self._code):
            # To read twice as far each time keeps the work for many matches linear.
            wanted = self.text.split("\n")[: 2 * line + 100]
            end = sum(map(len, wanted)) + len(wanted)
            blanked = comments.blank_out(self.text[:end], comments.find_by_lexer(self.path, self.text, end))
            self._code = blanked.split("\n")[: len(wanted)]
        return self._code[line]


class Matcher:
    """A `Matcher` checks files for one guard, and raises `TimeoutError` once its time is used up."""

    def __init__(self, condition: Condition) -> None:
        self._kind = condition.kind
        self._pattern = condition.compiled()
        self._tests_whole_text = not _SEES_PAST_ITS_LINE.search(condition.expression)
        self._seconds_left = _BASE_SECONDS

    def breaches(self, source: Source) -> list[Hit]:
        """Return a hit for each forbidden line, or one at the file's start if a required line is missing."""
        self._seconds_left = min(self._seconds_left, _BASE_SECONDS)
        self._seconds_left += _SECONDS_PER_CHARACTER * len(source.text)
        if self._kind == "forbid":
            return list(self._matching_lines(source))
        return [] if next(self._matching_lines(source), None) else [(Span.at(0), "")]

    def _matching_lines(self, source: Source) -> Iterator[Hit]:
        """Yield the span of each line's first match outside comments, with a fingerprint of that line."""
        if self._tests_whole_text and not self._may_match(source.text):
            return
        for number, line in enumerate(source.text.split("\n")):
            if self._timed_search(line) and (found := self._timed_search(source.code(number))):
                yield Span.on(number, *found), fingerprint(line.strip())

    def _may_match(self, text: str) -> bool:
        """Return whether the expression is anywhere in the text, or True if that takes too long to tell."""
        try:
            return bool(self._pattern.search(text, timeout=0.01 + _SECONDS_PER_CHARACTER * len(text) / 10))
        except TimeoutError:  # An expression that can cross lines may be slow here, and quick on each.
            self._tests_whole_text = False
            return True

    def _timed_search(self, line: str) -> tuple[int, int] | None:
        """Return the columns of the first match in a line, or None, and charge the time to the allowance."""
        if self._seconds_left <= 0:
            raise TimeoutError
        started = time.process_time()
        found = self._pattern.search(line, timeout=self._seconds_left)
        self._seconds_left -= time.process_time() - started
        return found.span() if found else None
