"""Reads and writes the rows of a table."""

import re
from collections.abc import Iterable

from agent_notes.markdown.escaping import one_line

_CELL_END = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?")


def row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def header(*names: str) -> list[str]:
    return [row(names), row("-" * len(name) for name in names)]


def cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|")
    parts = _CELL_END.split(inner)
    return [part.strip().replace("\\|", "|") for part in (parts[:-1] if not parts[-1] else parts)]


def body(lines: list[str], start: int, end: int) -> range | None:
    """The lines below the header of the first table between `start` and `end`."""
    rule = next(
        (n for n in range(start + 1, end) if "|" in lines[n - 1] and _RULE.fullmatch(lines[n].rstrip())), None
    )
    if rule is None:
        return None
    return range(
        rule + 1, next((n for n in range(rule + 1, end) if not lines[n].lstrip().startswith("|")), end)
    )
