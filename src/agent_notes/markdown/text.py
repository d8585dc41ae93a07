"""This module defines positions in text, and edits that leave every other byte alone.

Everything above this module sees clean text: no BOM, and LF for every line ending. Positions are
lines and columns rather than offsets, so they mean the same in the clean text and in the bytes.
"""

import codecs
import contextlib
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Self

from msgspec import Struct

from agent_notes.base.errors import BadFile, CannotRun, Refused
from agent_notes.base.wording import printable


class Span(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A half-open range. Lines and columns count from 0, columns in code points."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def on(cls, line: int, column: int, end_column: int) -> Self:
        """Return the span between two columns of one line."""
        return cls(line, column, line, end_column)

    @classmethod
    def at(cls, line: int, column: int = 0) -> Self:
        """Return the empty span at a position."""
        return cls(line, column, line, column)

    @classmethod
    def lines(cls, start: int, end: int) -> Self:
        """Return the span of the whole lines from `start` up to `end`, with their line endings."""
        return cls(start, 0, end, 0)

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column


class Edit(Struct, frozen=True, array_like=True, gc=False):
    """An `Edit` replaces a span with `text`, in which an LF stands for the file's own line ending."""

    span: Span
    text: str


def is_binary(data: bytes) -> bool:
    """Return whether git would say that these bytes are not text."""
    return b"\0" in data[:8000]


def bom(data: bytes) -> bytes:
    """Return the BOM that `data` starts with, or empty bytes if it has none."""
    return codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""


def is_clean(data: bytes) -> bool:
    """Return whether the bytes hold no BOM and no CR, and so are those of the clean text."""
    return b"\r" not in data and not bom(data)


def decode(data: bytes) -> str:
    """Return the clean text of a file that is checked or edited, or raise `UnicodeDecodeError`."""
    return _with_lf(data.decode("utf-8-sig"))


def decode_or_raise(path: str, data: bytes) -> str:
    """Return the clean text of a file that the run depends on, or raise `BadFile` if it is not UTF-8."""
    if not is_binary(data):
        with contextlib.suppress(UnicodeDecodeError):
            return decode(data)
    raise BadFile(path, "is not UTF-8; save it as UTF-8")


def decode_for_search(data: bytes | None) -> str:
    """Return a file's clean text for searching, with bad bytes replaced. It is empty for a binary file."""
    return "" if not data or is_binary(data) else _with_lf(data.decode("utf-8-sig", "replace"))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encode(text: str) -> bytes:
    """Return the bytes of a text that is to be written. One that was not given in UTF-8 is refused."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        around = printable(text[max(0, error.start - 20) : error.end + 20])
        raise CannotRun(f"the text “{around}” is not UTF-8; give it in UTF-8") from None


def is_same(first: bytes, second: bytes) -> bool:
    """Return whether two files differ in nothing but a BOM and their line endings."""
    try:
        return first == second or decode(first) == decode(second)
    except UnicodeDecodeError:
        return False


def encode_like(text: str, model: bytes) -> bytes:
    """Return clean text as bytes, with the BOM and the line ending that `model` was saved with."""
    return bom(model) + encode(text).replace(b"\n", newline(model).encode())


def appended(path: str, data: bytes, text: str) -> bytes:
    """Return a file's `data`, a blank line, and `text` in the same form. Stray bytes stay as they are."""
    old = decode_or_raise(path, data) if is_binary(data) else decode_for_search(data)
    gap = ""
    if old and not old.endswith("\n\n"):
        gap = "\n" if old.endswith("\n") else "\n\n"
    return data + encode_like(gap + text, data).removeprefix(bom(data))


def newline(data: bytes) -> str:
    """Return the line ending of the first line, or LF if there is none."""
    found = re.search(rb"\r\n|\r|\n", data)
    return found[0].decode() if found else "\n"


def raw_lines(data: bytes) -> list[str]:
    """Return the lines with their endings as saved. The last has no ending, and may be empty."""
    # Unlike `str.splitlines`, the bytes method splits only where Markdown and editors do.
    lines = [line.decode() for line in data.removeprefix(bom(data)).splitlines(keepends=True)]
    return lines if lines and not lines[-1].endswith(("\n", "\r")) else [*lines, ""]


def apply(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Return `data` after `edits`, all of which refer to the original text. Refuse edits that overlap."""
    ordered = sorted(edits, key=lambda edit: edit.span)
    if any(first.span.end > second.span.start for first, second in pairwise(ordered)):
        raise Refused("two edits overlap; make the changes one at a time")
    lines = raw_lines(data)
    starts = [0, *accumulate(map(len, lines))]
    text = "".join(lines)

    def offset(line: int, column: int) -> int:
        return starts[line] + column if line < len(lines) else len(text)

    ending, pieces, done = newline(data), [], 0
    for edit in ordered:
        pieces += [text[done : offset(*edit.span.start)], edit.text.replace("\n", ending)]
        done = offset(*edit.span.end)
    return bom(data) + encode("".join([*pieces, text[done:]]))
