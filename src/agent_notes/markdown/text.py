"""Positions in text, and edits that leave every other byte alone.

Everything above this module sees clean text: no BOM, and LF for every line ending. Positions are
lines and columns rather than offsets, so they mean the same in the clean text and in the bytes.
"""

import codecs
from collections.abc import Iterable
from itertools import pairwise
from typing import Self

from msgspec import Struct

from agent_notes.base.errors import Refused


class Span(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A half-open range. Lines and columns count from 0, columns in code points."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def on(cls, line: int, column: int, end_column: int) -> Self:
        return cls(line, column, line, end_column)

    @classmethod
    def at(cls, line: int, column: int = 0) -> Self:
        return cls(line, column, line, column)

    @classmethod
    def lines(cls, start: int, end: int) -> Self:
        """Whole lines, with their line endings."""
        return cls(start, 0, end, 0)

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column


class Edit(Struct, frozen=True, array_like=True, gc=False):
    """Replaces a span. An LF in `text` stands for the file's own line ending."""

    span: Span
    text: str


def _codec(data: bytes) -> tuple[bytes, str]:
    for bom, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if data.startswith(bom):
            return bom, name
    return (codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""), "utf-8"


def has_bom(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_utf16(data: bytes) -> bool:
    """Without a BOM, it shows in the NUL beside every line feed, or in there being so many."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    if b"\0" not in data or len(data) % 2:
        return False
    line_feeds = max(data.count(b"\n\0"), data.count(b"\0\n"))
    return line_feeds * 2 > data.count(b"\n") or max(data[0::2].count(0), data[1::2].count(0)) * 4 > len(data)


def decode(data: bytes) -> str:
    """The clean text of a file. UTF-16 is known by its BOM; anything else must be UTF-8."""
    bom, codec = _codec(data) if has_bom(data) else (b"", "utf-8")
    text = data[len(bom) :].decode(codec)
    return text.replace("\r\n", "\n").replace("\r", "\n") if b"\r" in data else text


def is_same(first: bytes, second: bytes) -> bool:
    """Whether two files differ in nothing but a BOM and their line endings."""
    try:
        return first == second or decode(first) == decode(second)
    except UnicodeDecodeError:
        return False


def encode_like(text: str, model: bytes) -> bytes:
    """Clean text, in the encoding and line ending that `model` was saved with."""
    bom, codec = _codec(model)
    return encode_raw(text.replace("\n", newline(model[len(bom) :].decode(codec, "replace"))), model)


def encode_raw(text: str, model: bytes) -> bytes:
    """Text that already has its line endings, in the encoding that `model` was saved with."""
    bom, codec = _codec(model)
    return bom + text.encode(codec, "replace")


def appended(data: bytes, text: str) -> bytes:
    """`data`, a blank line, then `text` in the same form. `data` need not be valid in its encoding."""
    bom, codec = _codec(data)
    old = data[len(bom) :].decode(codec, "replace").replace("\r\n", "\n").replace("\r", "\n")
    gap = "" if not old or old.endswith("\n\n") else "\n" if old.endswith("\n") else "\n\n"
    return data + encode_like(gap + text, data).removeprefix(bom)


def newline(text: str) -> str:
    """The ending of the first line."""
    first_line, lf, _ = text.partition("\n")
    if "\r" not in first_line:
        return "\n"
    return "\r\n" if lf and first_line.index("\r") == len(first_line) - 1 else "\r"


def raw_lines(data: bytes) -> list[str]:
    """Lines with their endings as saved. The last has none, and may be empty."""
    bom, codec = _codec(data)
    # Unlike `str.splitlines`, the bytes method splits only where Markdown and editors do.
    lines = [line.decode() for line in data[len(bom) :].decode(codec).encode().splitlines(keepends=True)]
    return lines if lines and not lines[-1].endswith(("\n", "\r")) else [*lines, ""]


def apply(data: bytes, edits: Iterable[Edit]) -> bytes:
    """`data` after `edits`, all of which refer to the text before any of them."""
    ordered = sorted(edits, key=lambda edit: edit.span)
    if any(first.span.end > second.span.start for first, second in pairwise(ordered)):
        raise Refused("two edits overlap; make the changes one at a time")
    lines = raw_lines(data)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    text = "".join(lines)

    def offset(line: int, column: int) -> int:
        return starts[line] + column if line < len(lines) else len(text)

    ending, pieces, done = newline(text), [], 0
    for edit in ordered:
        pieces += [text[done : offset(*edit.span.start)], edit.text.replace("\n", ending)]
        done = offset(*edit.span.end)
    return encode_raw("".join([*pieces, text[done:]]), data)
