"""A lane note's words as Markdown, for the file that it is promoted to."""

import re

from agent_notes.formats.lanes.notes import LaneNote
from agent_notes.markdown import escaping

_LAID_OUT = re.compile(r"^(?:[^\S\n]+\S|```|~~~)|\S(?:\t| {3})[ \t]*\S", re.MULTILINE)
"""Indentation, a fence or columns, which a paragraph would lose."""
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_section(note: LaneNote) -> list[str]:
    """The blocks of the text, and then the quote."""
    text = ["\n".join(_fenced(note.text))] if _LAID_OUT.search(note.text) else _paragraphs(note.text)
    if not note.snapshot:
        return text
    is_laid_out = _LAID_OUT.search(note.snapshot)
    lines = _fenced(note.snapshot) if is_laid_out else "\n\n".join(_paragraphs(note.snapshot)).split("\n")
    return [*text, "\n".join(_quoted(lines))]


def as_item(note: LaneNote, title: str | None) -> tuple[str, list[str]]:
    """A list item's line, and the lines below it, which hold whatever one line would spoil."""
    words = [f"{title}:"] if title else []
    below: list[str] = []
    for text, form in ((note.text, "{}"), (note.snapshot, "“{}”")):
        if text and _LAID_OUT.search(text):
            words.append(form.format(text.strip().partition("\n")[0]))
            below += (f"  {line}" for line in _quoted(_fenced(text)))
        elif text:
            words.append(form.format(text))
    return escaping.as_text(" ".join(words)), below


def _paragraphs(text: str) -> list[str]:
    return [escaping.as_prose(line) for line in text.splitlines() if escaping.one_line(line)]


def _fenced(text: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [f"{fence}text", *(_CONTROL.sub(" ", line) for line in text.strip("\r\n").splitlines()), fence]


def _quoted(lines: list[str]) -> list[str]:
    return [f"> {line}" if line else ">" for line in lines]
