"""This module writes texts with tab stops, in the snippet syntax of the Language Server Protocol."""

import itertools
import re

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.formats.notes.note import PLACEHOLDER

GUARDS = {
    "forbid": ("No line of these files may match", "forbid = '${1:expression}'\nin = \"${2:src/**}\""),
    "require": (
        "Some line of each of these files must match",
        "require = '${1:expression}'\nin = \"${2:src/**}\"",
    ),
    "forbid-path": ("No such file may exist", 'forbid-path = "${1:path/**}"'),
}
"""This gives, for each kind of guard, what it asks and the text between its fences."""

_PROMPT = lazy_regex(f"({re.escape(PLACEHOLDER)}.*?-->)")


def _escape(text: str) -> str:
    return re.sub(r"[\\$}]", r"\\\g<0>", text)


def to_plain_text(snippet: str) -> str:
    """Return a snippet's plain text, with each tab stop's default, for an editor that takes no snippets."""
    return re.sub(r"\\(.)|\$\{\d+:|\$\d+|\}", lambda found: found[1] or "", snippet)


def with_stops(document: Document) -> str:
    """Return a new note as a snippet, with a tab stop at each prompt and in each section that has none."""
    lines, numbers, unprompted = document.lines, itertools.count(1), set()
    for section in document.sections:
        body = range(section.end_line, document.section_end(section))
        if body and not any(PLACEHOLDER in lines[line] for line in body):
            prose = (line for line in body if lines[line].strip() and not lines[line].startswith("#"))
            unprompted.add(next(prose, body[0]))

    def next_tab_stop(text: str) -> str:
        return f"${{{next(numbers)}:{_escape(text)}}}" if text else f"${next(numbers)}"

    def stop_at_prompts(line: str) -> str:
        parts = enumerate(_PROMPT.split(line))
        return "".join(next_tab_stop(part) if at % 2 else _escape(part) for at, part in parts)

    return "\n".join(
        next_tab_stop(line) if at in unprompted else stop_at_prompts(line) for at, line in enumerate(lines)
    )
