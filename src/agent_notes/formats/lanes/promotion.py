"""This module writes a lane note's words as Markdown, for the file that the note is promoted to."""

import re

from agent_notes.base.patterns import lazy_regex
from agent_notes.formats.lanes.notes import LaneNote
from agent_notes.markdown import escaping

_LAID_OUT = lazy_regex(r"^(?:[^\S\n]+\S|```|~~~)|\S(?:\t| {3})[ \t]*\S", re.MULTILINE)
"""This matches indentation, a fence or columns, which a paragraph would lose."""
_CONTROL = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_section(note: LaneNote) -> list[str]:
    """Return the note as Markdown blocks: those of its text, and then a block quote of what it quotes."""
    blocks = _markdown_blocks(note.text)
    if note.snapshot:
        quoted = "\n\n".join(_markdown_blocks(note.snapshot))
        blocks.append("\n".join(_block_quote_lines(quoted)))
    return blocks


def as_item(note: LaneNote, title: str | None) -> tuple[str, list[str]]:
    """Return the note as a list item: its line, and the lines below that hold what one line would spoil."""
    words = [f"{title}:"] if title else []
    below: list[str] = []
    for text, form in ((note.text, "{}"), (note.snapshot, "“{}”")):
        if text and _LAID_OUT.search(text):
            words.append(form.format(text.strip().partition("\n")[0]))
            below += (f"  {line}" for line in _block_quote_lines(_code_block(text)))
        elif text:
            words.append(form.format(text))
    return escaping.as_text(" ".join(words)), below


def _markdown_blocks(text: str) -> list[str]:
    """Return one code block if the text's layout matters, or else a paragraph for each line."""
    if _LAID_OUT.search(text):
        return [_code_block(text)]
    return [escaping.as_prose(line) for line in text.splitlines() if escaping.one_line(line)]


def _code_block(text: str) -> str:
    lines = [_CONTROL.sub(" ", line) for line in text.strip("\r\n").splitlines()]
    return escaping.fenced_block(lines, "text")


def _block_quote_lines(markdown: str) -> list[str]:
    return [f"> {line}" if line else ">" for line in markdown.split("\n")]
