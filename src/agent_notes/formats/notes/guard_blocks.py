"""This module finds a note's fenced blocks with the info string `guard`. The `guards` package reads them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.markdown.facts import Heading
from agent_notes.markdown.text import Edit, Span

_OPENING = lazy_regex(
    r"(?P<margin>[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?)(?P<fence>`{3,}|~{3,})\s*(?P<info>guard)(?:\s.*)?",
    re.IGNORECASE,
)
_NEAR_MISS = lazy_regex(r"[\s>]*(?:`{3,}|~{3,})\s*(?P<info>guard(?:s|rails?))\s*", re.IGNORECASE)
_FROM_THE_FIRST_WILDCARD = lazy_regex(r"/[^/]*[*?\[{].*")
_INFO = lazy_regex(rb"(?:``|~~)[ \t]*guard", re.IGNORECASE)


class Block(NamedTuple):
    info: Span
    """The span of the word `guard`."""
    end: int
    """The line after the closing fence."""
    toml: str


def may_hold_guard(data: bytes) -> bool:
    """Return whether a file may hold a guard block. Every note is tested, so the fastest tests go first."""
    has_fence = b"```" in data or (b"~" in data and b"~~~" in data)
    return has_fence and (b"uard" in data or b"UARD" in data) and bool(_INFO.search(data))


def find_blocks(document: Document) -> Iterator[Block]:
    if not document.facts.code or not may_hold_guard(document.data):
        return
    for start, end in document.facts.code:
        opening = _OPENING.fullmatch(document.lines[start])
        if not opening:
            continue
        body = [line.lstrip("> \t") for line in document.lines[start + 1 : end]]
        margin = opening["margin"].expandtabs(4)
        is_indented_code = margin.startswith("    ") and start in document.facts.blocks
        if not is_indented_code:
            toml = "\n".join(line for line in body if not line.startswith(opening["fence"]))
            yield Block(Span.on(start, *opening.span("info")), end, toml)


def near_misses(document: Document) -> Iterator[Span]:
    """Yield the span of each info string that was probably meant to be `guard`."""
    for start, _ in document.facts.code:
        if found := _NEAR_MISS.fullmatch(document.lines[start]):
            yield Span.on(start, *found.span("info"))


def disarming_edits(document: Document) -> list[Edit]:
    """Return the edits that turn each guard block into a `toml` block, which guards nothing."""
    return [Edit(block.info, "toml") for block in find_blocks(document)]


def moved_glob(key: str, glob: str, moves: Mapping[str, str]) -> str:
    """Return the value `glob` of a guard's `key` as it must read after `moves`, from old paths to new.

    Moving a forbidden path away mends a breach, so `forbid-path` follows only the move of a folder above it.
    """
    follows = key in ("in", "except")
    if key == "forbid-path":
        forbidden = _FROM_THE_FIRST_WILDCARD.sub("", glob).removesuffix("/")
        follows = bool(paths.moved(paths.parent(forbidden), moves))
    return (paths.moved(glob, moves) or glob) if follows else glob


def guard_line_numbers(document: Document) -> set[int]:
    return {number for block in find_blocks(document) for number in range(block.info.line, block.end)}


def lines_without_guards(document: Document, start: int, end: int) -> list[str]:
    """Return the lines from `start` up to `end` without guard blocks, which are not prose to quote."""
    skipped = guard_line_numbers(document)
    return [line for number, line in enumerate(document.lines[start:end], start) if number not in skipped]


def prose_under(document: Document, heading: Heading) -> list[str]:
    """Return the lines of a heading's section, without guard blocks."""
    return lines_without_guards(document, heading.end_line, document.section_end(heading))
