"""Where a note has fenced blocks with the info string `guard`. What they mean is the `guards` room's job."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.files.document import Document
from agent_notes.markdown.facts import Heading
from agent_notes.markdown.text import Edit, Span

_OPENING = re.compile(
    r"(?P<margin>[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?)(?P<fence>`{3,}|~{3,})\s*(?P<info>guard)(?:\s.*)?",
    re.IGNORECASE,
)
_NEAR_MISS = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*(?P<info>guard(?:s|rails?))\s*", re.IGNORECASE)
_FROM_THE_FIRST_WILDCARD = re.compile(r"/[^/]*[*?\[{].*")
_INFO = re.compile(rb"(?:``|~~)[ \t]*guard", re.IGNORECASE)


class Block(NamedTuple):
    info: Span
    """Of the word `guard`."""
    end: int
    """The line after the closing fence."""
    toml: str


def may_hold(data: bytes) -> bool:
    """Return whether a note needs a closer look. Every note is asked, so the first tests are the fastest."""
    return (b"guard" in data or b"Guard" in data or b"GUARD" in data) and bool(_INFO.search(data))


def blocks(document: Document) -> Iterator[Block]:
    if not document.facts.code or not may_hold(document.data):
        return
    for start, end in document.facts.code:
        opening = _OPENING.fullmatch(document.lines[start])
        if not opening:
            continue
        body = [line.lstrip("> \t") for line in document.lines[start + 1 : end]]
        is_indented_code = (
            opening["margin"].expandtabs(4).startswith("    ") and start in document.facts.blocks
        )
        if not is_indented_code:
            toml = "\n".join(line for line in body if not line.startswith(opening["fence"]))
            yield Block(Span.on(start, *opening.span("info")), end, toml)


def near_misses(document: Document) -> Iterator[Span]:
    """Yield the info strings that were probably meant to be `guard`."""
    for start, _ in document.facts.code:
        if found := _NEAR_MISS.fullmatch(document.lines[start]):
            yield Span.on(start, *found.span("info"))


def as_plain_code(document: Document) -> list[Edit]:
    """Return the edits after which the blocks guard nothing."""
    return [Edit(block.info, "toml") for block in blocks(document)]


def moved_glob(key: str, glob: str, moves: Mapping[str, str]) -> str:
    """Return a value of a block's key once code has moved.

    To move a forbidden path away mends a breach, so that follows only a folder above it.
    """
    follows = key in ("in", "except")
    if key == "forbid-path":
        forbidden = _FROM_THE_FIRST_WILDCARD.sub("", glob).removesuffix("/")
        follows = bool(paths.moved(paths.parent(forbidden), moves))
    return (follows and paths.moved(glob, moves)) or glob


def lines(document: Document) -> set[int]:
    return {number for block in blocks(document) for number in range(block.info.line, block.end)}


def other_lines(document: Document, start: int, end: int) -> list[str]:
    """Return a range of lines less its guards, which are nothing to quote."""
    skipped = lines(document)
    return [line for number, line in enumerate(document.lines[start:end], start) if number not in skipped]


def prose_under(document: Document, heading: Heading) -> list[str]:
    return other_lines(document, heading.end_line, document.section_end(heading))
