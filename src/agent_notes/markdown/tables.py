"""This module reads and writes the rows of a Markdown table."""

from collections.abc import Iterable

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.escaping import one_line

_CELL_END = lazy_regex(r"(?<!\\)\|")
_RULE = lazy_regex(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?")


def format_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def format_header(*names: str) -> list[str]:
    """Return a table's first two lines: the names of its columns, and the rule below them."""
    return [format_row(names), format_row("-" * len(name) for name in names)]


def split_row(line: str) -> list[str]:
    inner = line.strip().removeprefix("|")
    parts = _CELL_END.split(inner)
    return [part.strip().replace("\\|", "|") for part in (parts[:-1] if not parts[-1] else parts)]


def find_body(lines: list[str], start: int, end: int) -> range | None:
    """Return the line numbers of the body of the first table from `start` to `end`, or None without one."""
    for rule in range(start + 1, end):
        if "|" in lines[rule - 1] and _RULE.fullmatch(lines[rule].rstrip()):
            stop = next((n for n in range(rule + 1, end) if not lines[n].lstrip().startswith("|")), end)
            return range(rule + 1, stop)
    return None
