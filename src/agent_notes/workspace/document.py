"""One file's bytes, and all that follows from them alone."""

import codecs
import hashlib
import os
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec

from agent_notes.markdown import text
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading
from agent_notes.markdown.text import Span
from agent_notes.workspace.cache import FactsCache

MAX_BYTES = 4 * 1024 * 1024
MAX_LINES = 150_000
_BYTES_WORTH_WORKERS = 1_500_000


class Unreadable(NamedTuple):
    """Why a path gives no text. `kind` names the rule of the `input` gate that reports it."""

    kind: str
    cause: str
    line: int = 0


TOO_LARGE = Unreadable(
    "too-large", f"is over the limit of {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines; split it or exclude it"
)


def blob_id(data: bytes) -> str:
    """Git's name for these bytes. Sidecars record it, so one hash serves them and the cache."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def spellings(data: bytes) -> Iterator[bytes]:
    """The bytes that a recorded hash may stand for: git may have turned LF into CRLF on checkout."""
    yield data
    if b"\r\n" in data:
        yield data.replace(b"\r\n", b"\n")


class Document:
    """Only files on disk are given a `cache`: a buffer's facts would be stale at the next keystroke."""

    def __init__(self, path: str, data: bytes, cache: FactsCache | None = None) -> None:
        self.path = path
        self.data = data
        self._cache = cache

    @cached_property
    def blob(self) -> str:
        return blob_id(self.data)

    @cached_property
    def text(self) -> str:
        return text.decode(self.data)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_parsed(self) -> bool:
        return "facts" in self.__dict__ or bool(self._cache and self._cache.has(self.path, self.blob))

    @cached_property
    def problem(self) -> Unreadable | None:
        """Why this cannot be read as Markdown."""
        if not self.is_parsed and (problem := _text_problem(self.data)):
            return problem
        if (line := self.facts.too_deep_at) is not None:
            return Unreadable("too-deep", f"nests more than {MAX_NESTING} levels deep; flatten it", line)
        return None

    @cached_property
    def facts(self) -> Facts:
        if self._cache and (cached := self._cache.get(self.path, self.blob)):
            return cached
        facts = _parse(self.data)
        self.remember(msgspec.msgpack.encode(facts))
        return facts

    def remember(self, packed_facts: bytes) -> None:
        if self._cache:
            self._cache.put(self.path, self.blob, packed_facts)

    @cached_property
    def fragments(self) -> frozenset[str]:
        return frozenset([*(heading.slug for heading in self.facts.headings), *self.facts.anchors])

    @cached_property
    def sections(self) -> list[Heading]:
        """The `##` headings of the page itself."""
        return [it for it in self.facts.headings if it.level == 2 and not it.nested and not it.underlined]

    def section_end(self, heading: Heading) -> int:
        """The line at which the next heading of the same or a higher level stands."""
        headings = self.facts.headings
        for index in range(bisect_right(headings, heading.line, key=lambda it: it.line), len(headings)):
            if headings[index].level <= heading.level and not headings[index].nested:
                return headings[index].line
        return len(self.lines)

    def body(self, heading: Heading) -> list[str]:
        """The lines under a heading, its subsections included."""
        return self.lines[heading.end_line : self.section_end(heading)]

    def blocks(self, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[int, int]]:
        """The line range of each top-level block that starts in the given lines, less trailing blanks."""
        starts = self.facts.blocks
        for index in range(bisect_right(starts, start - 1), bisect_right(starts, end - 1)):
            last = starts[index + 1] if index + 1 < len(starts) else len(self.lines)
            while last > starts[index] + 1 and not self.lines[last - 1].strip(" \t"):
                last -= 1
            yield starts[index], last

    def line_span(self, line: int) -> Span:
        line = min(line, len(self.lines) - 1)
        return Span.on(line, 0, len(self.lines[line]))

    def in_code(self, line: int) -> bool:
        before = bisect_right(self.facts.code, line, key=lambda block: block[0])
        return before > 0 and line < self.facts.code[before - 1][1]

    def lines_with(self, needle: str) -> Iterator[int]:
        """The lines outside code that hold `needle`."""
        line = counted = 0
        at = self.text.find(needle)
        while at >= 0:
            line += self.text.count("\n", counted, at)
            if not self.in_code(line):
                yield line
            counted = self.text.find("\n", at)
            at = self.text.find(needle, counted) if counted >= 0 else -1


def _text_problem(data: bytes) -> Unreadable | None:
    if len(data) > MAX_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        return TOO_LARGE
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return Unreadable("encoding", "is UTF-16; save it as UTF-8")
    try:
        data.decode()
    except UnicodeDecodeError as error:
        cause = f"is not UTF-8 (byte 0x{data[error.start]:02X} on this line); save it as UTF-8"
        return Unreadable("encoding", cause, data.count(b"\n", 0, error.start))
    return None


def _parse(data: bytes) -> Facts:
    from agent_notes.markdown.parser import parse  # A run that hits the cache never loads the parser.

    return parse(text.decode(data))


def _parse_packed(data: bytes) -> bytes | None:
    return None if _text_problem(data) else msgspec.msgpack.encode(_parse(data))


def parse_in_workers(documents: Sequence[Document]) -> None:
    """Parse ahead on all cores, if there is enough to do. The caller must have no other threads."""
    missing = [document for document in documents if not document.is_parsed]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, 8, sum(len(document.data) for document in missing) // _BYTES_WORTH_WORKERS)
    if workers < 2:
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    _parse(b"")  # Forked workers inherit the loaded parser.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        with ProcessPoolExecutor(workers, context) as pool:
            results = pool.map(_parse_packed, [document.data for document in missing], chunksize=24)
            for document, packed in zip(missing, results, strict=True):
                if packed:
                    document.remember(packed)
    except (OSError, NotImplementedError, BrokenExecutor):
        pass  # Some sandboxes allow no workers. What is left is parsed when it is asked for.
