"""This module reads and edits front matter by line, so that all around an edit stays as it was.

Files in the wild hold front matter that is not valid YAML, such as an unquoted title with a colon,
and YAML would read `title: no` as false. So keys are found by line and every value is text. A YAML
parser is asked only about quoted and bracketed values.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.text import Edit, Span

_KEY = lazy_regex(r"([A-Za-z0-9_-]+)[ \t]*:(?:[ \t]\s*|$)")
_QUOTED = lazy_regex(r"""("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\[.*\])[ \t]*(?:#.*)?$""")
_ITEM = lazy_regex(r"[ \t]*-[ \t]+")
_PLAIN = lazy_regex(r"(?:[^\W\d_]|\.(?=\w+/))(?:[\w ,./()'+-]*[\w.)])?")
_NOT_TEXT = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})


class Field(NamedTuple):
    text: str
    items: list[str] | None
    """The items if the value is a list, and otherwise None."""
    span: Span
    """The span of the value on the key's line, without any comment."""
    end_line: int


def end_line(lines: Sequence[str]) -> int:
    """Return the number of the line after the front matter, or 0 if there is no front matter."""
    if not lines or lines[0].rstrip(" \t") != "---":
        return 0
    return next((n + 1 for n in range(1, len(lines)) if lines[n].rstrip(" \t") in ("---", "...")), 0)


def read(lines: Sequence[str]) -> dict[str, Field]:
    """Return the top-level fields of a page's front matter, by key. Of repeated keys, the first counts."""
    last = end_line(lines) - 1
    keys = [(n, found) for n in range(1, last) if (found := _KEY.match(lines[n]))]
    fields: dict[str, Field] = {}
    for (number, key), end in zip(keys, [*(n for n, _ in keys[1:]), last], strict=False):
        raw = _without_comment(lines[number][key.end() :])
        value = _parse_value(raw)
        following = lines[number + 1 : end]
        below = [line for line in following if line.strip() and not line.lstrip().startswith("#")]
        if not raw and below and _ITEM.match(below[0]):
            items = (line[marker.end() :] for line in below if (marker := _ITEM.match(line)))
            value = [str(_parse_value(_without_comment(item))) for item in items]
        elif re.fullmatch(r"[>|][+-]?", raw):
            value = " ".join(map(str.strip, below))
        span = Span.on(number, key.end(), key.end() + len(raw))
        field = Field(value, None, span, end) if isinstance(value, str) else Field(raw, value, span, end)
        fields.setdefault(key[1], field)
    return fields


def _without_comment(rest: str) -> str:
    quoted = _QUOTED.match(rest)
    return quoted[1] if quoted else f" {rest}".partition(" #")[0].strip()


def _parse_value(raw: str) -> str | list[str]:
    """Return a value as a string or, if it is in brackets, as a list. Quotes are taken off."""
    if not _QUOTED.fullmatch(raw):
        return raw
    value = load(raw)
    if isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        return value
    inner = raw[1:-1]
    return [part.strip() for part in inner.split(",")] if raw.startswith("[") else inner


def load(text: str) -> object:
    """Parse `text` as YAML in which every scalar is a string. Return None if it is not valid."""
    import yaml  # It takes 13 ms to import, and few notes have front matter.

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None


def quoted(text: str, *, only_for_yaml: bool = False) -> str:
    """Return `text` as a value, quoted if need be, that every reader (or only YAML parsers) reads back."""
    if _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    # Some readers cut a value at ` #` before they look at its quotes.
    return json.dumps(text, ensure_ascii=False).replace(" #", " #" if only_for_yaml else " \\x23")


def as_list(items: Sequence[str]) -> str:
    """Return `items` as a bracketed YAML list, each quoted if need be."""
    values = (json.dumps(item, ensure_ascii=False) if "," in item else quoted(item) for item in items)
    return f"[{', '.join(values)}]"


def format_block(fields: Mapping[str, str]) -> str:
    """Return front matter and the blank line after it, built from values that are already quoted."""
    lines = (f"{key}: {value}\n".replace(": \n", ":\n", 1) for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n\n"


def edit_field(lines: Sequence[str], key: str, raw: str) -> Edit:
    """Return the edit that sets or adds `key` with the quoted value `raw`. A comment after it is kept."""
    if field := read(lines).get(key):
        before = " " if lines[field.span.line][field.span.column - 1] == ":" else ""
        after = " " if lines[field.span.line].startswith("#", field.span.end_column) else ""
        return Edit(field.span, before + raw + after)
    if end := end_line(lines):
        return Edit(Span.at(end - 1), f"{key}: {raw}\n")
    return Edit(Span.at(0), format_block({key: raw}))
