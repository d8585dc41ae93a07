"""Which line breaks of a paragraph are mere wrapping, and what stands in for one."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence

_ALERT = re.compile(r"\s*\[![A-Za-z]+\][+-]?(?:\s|$)")
_BR_TAG = re.compile(r"<br\s*/?>\s*$", re.IGNORECASE)


def math_lines(lines: Sequence[str]) -> set[int]:
    """The lines from an opening `$$` to its close, or to the paragraph's end."""
    found, inside = set(), False
    for number, line in enumerate(map(str.strip, lines)):
        if inside or (line.startswith("$$") and (line.count("$$") == 1 or line.endswith("$$"))):
            found.add(number)
            inside ^= line.count("$$") % 2 == 1
    return found


def soft_breaks(
    lines: Sequence[str], verbatim: Sequence[tuple[int, int]], *, quoted: bool
) -> list[tuple[int, list[tuple[int, bool]]]]:
    """Each wrapped run of prose: its first line, and the lines that end softly.

    A flag with each such line says whether the break falls inside code or HTML.
    """
    apart = math_lines(lines) | {n for n, line in enumerate(lines) if line.lstrip().startswith(":::")}
    if quoted and _ALERT.match(lines[0]):
        apart.add(0)
    runs: dict[int, list[tuple[int, bool]]] = {}
    first, offset = 0, -1
    for number, line in enumerate(lines[:-1]):
        offset += len(line) + 1
        if number in apart or number + 1 in apart:
            first = number + 1
            continue
        before = bisect_right(verbatim, offset, key=lambda extent: extent[0])
        literal = before > 0 and offset < verbatim[before - 1][1]
        if literal or not _ends_hard(line):
            runs.setdefault(first, []).append((number, literal))
    return list(runs.items())


def _ends_hard(line: str) -> bool:
    backslashes = len(line) - len(line.rstrip("\\"))
    return line.endswith("  ") or backslashes % 2 == 1 or bool(_BR_TAG.search(line[-16:]))


def glue(left: str, right: str) -> str:
    """What goes between two joined lines: a space, except within scripts that use none."""
    return "" if _unspaced(left[-1:]) and _unspaced(right[:1]) else " "


def _unspaced(character: str) -> bool:
    if not character or unicodedata.east_asian_width(character) not in "WF":
        return False
    is_emoji = unicodedata.category(character) in ("So", "Sk", "Cn") and not "\u2e80" <= character <= "\uffef"
    return not is_emoji and "HANGUL" not in unicodedata.name(character, "")
