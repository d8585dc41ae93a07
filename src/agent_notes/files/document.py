"""One file's bytes, and all that follows from them alone."""

import hashlib
import sys
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.lazy import lazy
from agent_notes.files.cache import FactsCache
from agent_notes.markdown import conflicts, text
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading
from agent_notes.markdown.text import Edit, Span

MAX_BYTES = 4 * 1024 * 1024
MAX_LINES = 150_000


class Unreadable(NamedTuple):
    """Why a path gives no text. `kind` names the rule of the `input` gate that reports it."""

    kind: str
    cause: str
    line: int = 0


TOO_LARGE = Unreadable(
    "too-large", f"is over the limit of {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines; split it or exclude it"
)

NOT_TEXT = Unreadable("encoding", "is not UTF-8 text (it holds NUL bytes, as UTF-16 does); save it as UTF-8")
CONFLICT = Unreadable("conflict", "holds an unresolved merge conflict; resolve it, and remove its markers")


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Git's name for these bytes. Sidecars record it, so one hash serves them and the cache."""
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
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

    @lazy
    def blob(self) -> str:
        return blob_id(self.data)

    @lazy
    def text(self) -> str:
        return text.decode(self.data)

    @lazy
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @lazy
    def head(self) -> list[str]:
        """The lines above the first section. Most notes are checked without decoding any more."""
        end = self.sections[0].span.line if self.sections else None
        if end is None or b"\r" in self.data:
            return self.lines[:end]
        return text.decode(b"\n".join(self.data.split(b"\n", end)[:end])).split("\n")[:end]

    @lazy
    def problem(self) -> Unreadable | None:
        """Why this cannot be read as Markdown."""
        known = self._cache and self._cache.has(self.path, self.blob)
        if not known and (problem := self._text_problem):
            return problem
        if (line := self.facts.too_deep_at) is not None:
            return Unreadable("too-deep", f"nests more than {MAX_NESTING} levels deep; flatten it", line)
        return self.conflict if self.facts.has_conflict_markers else None

    @lazy
    def _text_problem(self) -> Unreadable | None:
        data = self.data
        if len(data) > MAX_BYTES or (len(data) > MAX_LINES and max(map(data.count, b"\n\r")) > MAX_LINES):
            return TOO_LARGE
        if text.is_binary(data):
            return NOT_TEXT
        try:
            _ = self.text
        except UnicodeDecodeError as error:
            cause = f"is not UTF-8 (byte 0x{error.object[error.start]:02X} on this line); save it as UTF-8"
            return Unreadable("encoding", cause, error.object.count(b"\n", 0, error.start))
        return None

    @lazy
    def conflict(self) -> Unreadable | None:
        """An unresolved merge. In Markdown, markers inside code are only an example."""
        for line in conflicts.marked_lines(self.data):
            is_markdown = paths.has_markdown_links(self.path) and not self._text_problem
            if not is_markdown or not self.in_code(line):
                return CONFLICT._replace(line=line)
        return None

    @lazy
    def facts(self) -> Facts:
        if self._cache and (cached := self._cache.get(self.path, self.blob)):
            return cached
        from agent_notes.markdown.parser import parse  # It takes 20 ms to import, which a cached run saves.

        facts = parse(self.text, self.data if text.is_clean(self.data) else None)
        if self._cache:
            self._cache.put(self.path, self.blob, facts)
        return facts

    @lazy
    def fragments(self) -> frozenset[str]:
        return frozenset([*(heading.slug for heading in self.facts.headings), *self.facts.anchors])

    @lazy
    def headings_by_slug(self) -> dict[str, Heading]:
        return {heading.slug: heading for heading in self.facts.headings}

    @lazy
    def sections(self) -> list[Heading]:
        """The `##` headings of the page itself."""
        return [
            heading
            for heading in self.facts.headings
            if heading.level == 2 and not heading.nested and not heading.underlined
        ]

    def section_named(self, name: str) -> Heading | None:
        """In any letter case, and with or without a remark, as in `Context (Optional)`."""
        return next(
            (
                heading
                for heading in self.sections
                if heading.title.partition(" (")[0].casefold() == name.casefold()
            ),
            None,
        )

    @lazy
    def _section_ends(self) -> dict[int, int]:
        ends, unclosed = {}, list[Heading]()
        for heading in self.facts.headings:
            while unclosed and not heading.nested and unclosed[-1].level >= heading.level:
                ends[unclosed.pop().span.line] = heading.span.line
            if not heading.nested:
                unclosed.append(heading)
        return ends

    def section_end(self, heading: Heading) -> int:
        """The line at which the next heading of the same or a higher level stands."""
        return self._section_ends.get(heading.span.line) or len(self.lines)

    @lazy
    def _levels(self) -> dict[int, int]:
        """Of the page's own headings, by line."""
        return {heading.span.line: heading.level for heading in self.facts.headings if not heading.nested}

    def is_empty(self, heading: Heading) -> bool:
        starts = self.facts.blocks
        following = bisect_right(starts, heading.span.line)
        if following == len(starts):
            return True
        return self._levels.get(starts[following], heading.level + 1) <= heading.level

    def body(self, heading: Heading) -> list[str]:
        """The lines under a heading, its subsections included."""
        return self.lines[heading.end_line : self.section_end(heading)]

    def appending(self, heading: Heading | None, text: str, *, tight: bool = False) -> Edit:
        """Adds a block at the end of a section, or of the file. A `tight` one continues a list there."""
        end = self.section_end(heading) if heading else len(self.lines)
        last = next((n for n in reversed(range(end)) if self.lines[n].strip()), None)
        if last is None:
            return Edit(Span.at(0), f"{text}\n")
        gap = "" if tight and self.lines[last].lstrip().startswith(("- ", "* ")) else "\n"
        after = "\n" if last + 1 == end else ""
        return self.after_line(last, gap + text + after)

    def after_line(self, line: int, text: str) -> Edit:
        return Edit(Span.at(line, len(self.lines[line])), f"\n{text}")

    def blocks(self, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[int, int]]:
        """The line range of each top-level block that starts in the given lines, less trailing blanks."""
        starts = self.facts.blocks
        for index in range(bisect_right(starts, start - 1), bisect_right(starts, end - 1)):
            last = starts[index + 1] if index + 1 < len(starts) else len(self.lines)
            while last > starts[index] + 1 and not self.lines[last - 1].strip(" \t"):
                last -= 1
            yield starts[index], last

    def line(self, number: int) -> str:
        """One line, or nothing past the end."""
        lines = self.head if number < len(self.head) else self.lines
        return lines[number] if number < len(lines) else ""

    def line_span(self, line: int) -> Span:
        line = min(line, len(self.lines) - 1)
        return Span.on(line, 0, len(self.lines[line]))

    def in_code(self, line: int) -> bool:
        before = bisect_right(self.facts.code, line, key=lambda block: block[0])
        return before > 0 and line < self.facts.code[before - 1][1]

    def lines_with(self, needle: str) -> Iterator[int]:
        """The lines outside code that hold `needle`."""
        if needle.encode() not in self.data:
            return
        line = counted = 0
        at = self.text.find(needle)
        while at >= 0:
            line += self.text.count("\n", counted, at)
            if not self.in_code(line):
                yield line
            counted = self.text.find("\n", at)
            at = self.text.find(needle, counted) if counted >= 0 else -1
