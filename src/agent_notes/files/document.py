"""A `Document` holds one file's bytes, and all that follows from them alone."""

import hashlib
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.files.cache import FactsCache
from agent_notes.markdown import conflicts, text
from agent_notes.markdown.facts import MAX_NESTING, Facts, Heading
from agent_notes.markdown.text import Edit, Span

MAX_BYTES = 4 * 1024 * 1024
MAX_LINES = 150_000


class Unreadable(NamedTuple):
    """The reason why a path gives no text. `kind` names the rule of the `input` gate that reports it."""

    kind: str
    cause: str
    line: int = 0


TOO_LARGE = Unreadable(
    "too-large", f"is over the limit of {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines; split it or exclude it"
)
NOT_TEXT = Unreadable("encoding", "is not UTF-8 text (it holds NUL bytes, as UTF-16 does); save it as UTF-8")
CONFLICT = Unreadable("conflict", "holds an unresolved merge conflict; resolve it, and remove its markers")


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Return git's object id for these bytes. Sidecars record it, so one hash serves them and the cache."""
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def line_ending_variants(data: bytes) -> Iterator[bytes]:
    """Yield `data`, and then `data` with LF if it has CRLF, since git may have converted it on checkout."""
    yield data
    if b"\r\n" in data:
        yield data.replace(b"\r\n", b"\n")


class Document:
    """One file. Only a file on disk gets a `cache`, since a buffer's facts go stale at each keystroke."""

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

    @cached_property
    def head(self) -> list[str]:
        """Return the lines above the first section. Most notes are checked without decoding any more."""
        end = self.sections[0].span.line if self.sections else None
        if end is None or b"\r" in self.data:
            return self.lines[:end]
        return text.decode(b"\n".join(self.data.split(b"\n", end)[:end])).split("\n")[:end]

    @cached_property
    def problem(self) -> Unreadable | None:
        """Return why the file cannot be read as Markdown, or None if it can."""
        known = self._cache and self._cache.has(self.path, self.blob)
        if not known and (problem := self._size_or_encoding_problem):
            return problem
        if (line := self.facts.too_deep_at) is not None:
            return Unreadable("too-deep", f"nests more than {MAX_NESTING} levels deep; flatten it", line)
        return self.conflict if self.facts.has_conflict_markers else None

    @cached_property
    def _size_or_encoding_problem(self) -> Unreadable | None:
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

    @cached_property
    def conflict(self) -> Unreadable | None:
        """Return the first unresolved merge conflict, or None. Markers in Markdown code are only examples."""
        for line in conflicts.marked_lines(self.data):
            is_markdown = paths.has_markdown_links(self.path) and not self._size_or_encoding_problem
            if not is_markdown or not self.in_code(line):
                return CONFLICT._replace(line=line)
        return None

    @cached_property
    def facts(self) -> Facts:
        if self._cache and (cached := self._cache.get(self.path, self.blob)):
            return cached
        from agent_notes.markdown.parser import parse  # It takes 10 ms to import, which a cached run saves.

        facts = parse(self.text, self.data if text.is_clean(self.data) else None)
        if self._cache:
            self._cache.put(self.path, self.blob, facts)
        return facts

    @cached_property
    def fragments(self) -> frozenset[str]:
        return frozenset([*(heading.slug for heading in self.facts.headings), *self.facts.anchors])

    @cached_property
    def headings_by_slug(self) -> dict[str, Heading]:
        return {heading.slug: heading for heading in self.facts.headings}

    @cached_property
    def sections(self) -> list[Heading]:
        """Return the `##` headings that stand in no quote, list or footnote."""
        second_level = [heading for heading in self.facts.headings if heading.level == 2]
        return [heading for heading in second_level if not heading.nested and not heading.underlined]

    def section_named(self, name: str) -> Heading | None:
        """Return the first section called `name`, or None. Ignore case and a remark such as `(Optional)`."""
        for heading in self.sections:
            if heading.title.partition(" (")[0].casefold() == name.casefold():
                return heading
        return None

    @cached_property
    def _section_ends_by_line(self) -> dict[int, int]:
        ends, unclosed = {}, list[Heading]()
        for heading in self.facts.headings:
            while unclosed and not heading.nested and unclosed[-1].level >= heading.level:
                ends[unclosed.pop().span.line] = heading.span.line
            if not heading.nested:
                unclosed.append(heading)
        return ends

    def section_end(self, heading: Heading) -> int:
        """Return the line of the next heading of the same or a higher level, or else the number of lines."""
        return self._section_ends_by_line.get(heading.span.line) or len(self.lines)

    @cached_property
    def _levels(self) -> dict[int, int]:
        """Return the level of each heading that is not nested, by line."""
        return {heading.span.line: heading.level for heading in self.facts.headings if not heading.nested}

    def is_empty(self, heading: Heading) -> bool:
        """Return whether the section under a heading holds no block, not even a subsection."""
        starts = self.facts.blocks
        following = bisect_right(starts, heading.span.line)
        if following == len(starts):
            return True
        return self._levels.get(starts[following], heading.level + 1) <= heading.level

    def body(self, heading: Heading) -> list[str]:
        """Return the lines under a heading, its subsections included."""
        return self.lines[heading.end_line : self.section_end(heading)]

    def append_block(self, heading: Heading | None, text: str, *, tight: bool = False) -> Edit:
        """Return the edit that adds a block to a section's end, or the file's. `tight` continues a list."""
        end = self.section_end(heading) if heading else len(self.lines)
        last = next((n for n in reversed(range(end)) if self.lines[n].strip()), None)
        if last is None:
            return Edit(Span.at(0), f"{text}\n")
        gap = "" if tight and self.lines[last].lstrip().startswith(("- ", "* ")) else "\n"
        after = "\n" if last + 1 == end else ""
        return self.insert_after_line(last, gap + text + after)

    def insert_after_line(self, line: int, text: str) -> Edit:
        """Return the edit that inserts `text` as a line of its own below `line`."""
        return Edit(Span.at(line, len(self.lines[line])), f"\n{text}")

    def blocks(self, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[int, int]]:
        """Yield the line range, less trailing blanks, of each top-level block that starts in these lines."""
        starts = self.facts.blocks
        for index in range(bisect_right(starts, start - 1), bisect_right(starts, end - 1)):
            last = starts[index + 1] if index + 1 < len(starts) else len(self.lines)
            while last > starts[index] + 1 and not self.lines[last - 1].strip(" \t"):
                last -= 1
            yield starts[index], last

    def line(self, number: int) -> str:
        """Return the text of the line `number`, counted from 0, or an empty string past the end."""
        lines = self.head if number < len(self.head) else self.lines
        return lines[number] if number < len(lines) else ""

    def line_span(self, line: int) -> Span:
        line = min(line, len(self.lines) - 1)
        return Span.on(line, 0, len(self.lines[line]))

    def in_code(self, line: int) -> bool:
        before = bisect_right(self.facts.code, line, key=lambda block: block[0])
        return before > 0 and line < self.facts.code[before - 1][1]

    def lines_with(self, needle: str) -> Iterator[int]:
        """Yield the number of each line outside code blocks that holds `needle`."""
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
