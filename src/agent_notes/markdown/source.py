"""This module converts the parser's UTF-8 byte offsets to the lines and code points that other code uses."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.text import Span


class Destination(NamedTuple):
    """A link's destination, with its byte offsets and its URL with the escapes undone."""

    kind: LinkKind
    start: int
    end: int
    url: str
    enclosed: bool


class Source:
    def __init__(self, text: str, data: bytes) -> None:
        self.text = text
        self.data = data
        self.starts = [0, *accumulate(map(len, (data + b"\n").splitlines(keepends=True)))]
        """The byte offset at which each line starts, and that of one line past the last."""
        self._last = (0, 0, 0)

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")

    def line_of(self, offset: int) -> int:
        """Return the number, from 0, of the line that holds a byte offset."""
        return bisect_right(self.starts, offset) - 1

    def line_after(self, end: int) -> int:
        """Return the line after a block that ends at `end`, which may be before or after its newline."""
        return bisect_right(self.starts, end - 1)

    def slice(self, start: int, end: int) -> str:
        """Return the text between two byte offsets."""
        return self.data[start:end].decode()

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column, in code points, of a byte offset."""
        line = bisect_right(self.starts, offset) - 1
        # Counting on from the last answer keeps a line with thousands of links linear.
        known_line, start, column = self._last
        if known_line != line or start > offset:
            start, column = self.starts[line], 0
        column += len(self.data[start:offset].decode())
        self._last = (line, offset, column)
        return line, column

    def span(self, start: int, end: int) -> Span:
        """Return the lines and columns of the range between two byte offsets."""
        (line, column), written = self.position(start), self.slice(start, end)
        if "\n" in written:
            return Span(line, column, *self.position(end))
        return Span(line, column, line, column + len(written))

    def content_start(self, line: int, quotes: int) -> int:
        """Return the offset at which the text begins on a line that continues a block in `quotes` quotes."""
        found = _quote_margin_pattern(quotes).match(self.data, self.starts[line])
        assert found
        return found.end()

    def without_margins(self, start: int, end: int, quotes: int) -> bytes:
        """Return a byte range of a block, with spaces in place of the `>` that quote its later lines."""
        first, *others = self.data[start:end].split(b"\n")
        margin = _quote_margin_pattern(quotes)
        others = [margin.sub(lambda found: b" " * len(found[0]), line, 1) for line in others]
        return b"\n".join([first, *others])


@lru_cache
def _quote_margin_pattern(quotes: int) -> re.Pattern[bytes]:
    return re.compile(rb"[ \t]*+(?:>[ \t]*+){0,%d}" % quotes)
