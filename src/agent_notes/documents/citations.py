"""This module finds citations: paths from the root that stand in plain text, as in a source comment."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.config.dialect import Dialect
from agent_notes.markdown.text import Span, decode_for_search

_URL_BEFORE = lazy_regex(rb"[A-Za-z]://[^\s\"'`<>()\[\]]*\Z")
_NOTE_TAIL = r"""[^\s"'`<>()\[\]{}*$|\\…，。；：、（）]+?\.(?:md|i18n\.yaml|sidecar\.json)(?![\w-]|\.\w)"""
_PAST_BEFORE = lazy_regex(
    rb"""(?:
      \bgit\s[^`\n]*?\b(?:show|mv|rm|log|checkout|restore|diff|blame|cat-file)\s[^`\n]*
    | (?<![\w.-])(?:HEAD[~^\d]*|v?\d+\.[\w.-]+|v\d+|[0-9a-f]{7,64}[~^\d]*|(?:origin|refs)/[\w./-]+):(?:\./)?
    | (?:^|\n)\W*(?:rename\ from\ |[RD]\d*\t|(?:---|\+\+\+)\ [ab]/)
    | (?i:formerly|previously|(?:moved|renamed)\ from)(?:\ at)?[\s:`'"]*
    )\Z""",
    re.VERBOSE,
)
_DIFF = lazy_regex(
    rb"^[ \t]*(`{3,}|~{3,})[ \t]*(?:diff|patch)\b.*?^[ \t]*\1|^@@ -\d[^\n]*\n(?:[-+ \\][^\n]*\n)*",
    re.MULTILINE | re.DOTALL,
)
_LOOK_BACK_BYTES = 400


class Citation(NamedTuple):
    path: str
    span: Span
    is_foreign: bool
    """Whether the path ends a URL or speaks of the past, and so need not be true of this commit."""
    is_editable: bool


class ForeignPaths:
    """This class knows which paths in one file speak of another commit or repository."""

    def __init__(self, path: str, data: bytes) -> None:
        """Find the file's diffs, since the paths in them are those of another commit."""
        self._data = data
        is_patch = path.endswith((".patch", ".diff", ".rej", ".orig"))
        self._diffs = [(0, len(data))] if is_patch else [diff.span() for diff in _DIFF.finditer(data)]

    def covers(self, start: int, cited: str) -> bool:
        """Return whether the path `cited`, at byte `start`, is in a URL or a diff, or speaks of the past."""
        data, before = self._data, max(0, start - _LOOK_BACK_BYTES)
        return bool(
            _URL_BEFORE.search(data, before, start)
            or _PAST_BEFORE.search(data, before, start)
            or any(first <= start < last for first, last in self._diffs)
            or self._is_source_of_move(start, cited)
        )

    def _is_source_of_move(self, start: int, cited: str) -> bool:
        """Return whether the same file name follows `cited` in another folder, as in `OLD -> NEW`."""
        name = re.escape(os.fsencode(paths.name(cited)))
        after = start + len(os.fsencode(cited))
        following = re.compile(rb"[^\n/]{1,20}?([\w.-]+/[^\s`'\"]*?%b)" % name).match(self._data, after)
        return bool(following and os.fsdecode(following[1]) != cited and b"](" not in following[0])


def find_note_citations(dialect: Dialect, data: bytes, path: str = "") -> Iterator[Citation]:
    """Yield each path in `data` that has the form of a note's, but no pattern like `yyyy-mm-dd-topic.md`."""
    if dialect.folder.encode() not in data:
        return
    text = decode_for_search(data)
    is_editable = text.count("\ufffd") == data.count("\ufffd".encode())  # No byte had to be replaced.
    name = r"(?:[\w.-]+/)+\d{4}-\d\d-\d\d-" if dialect.dated_names else r"[\w.-]+/"
    pattern = re.compile(rf"(?<![\w.-]){re.escape(dialect.folder)}/{name}{_NOTE_TAIL}")
    foreign, line_start = ForeignPaths(path, text.encode()), 0
    for number, line in enumerate(text.split("\n")):
        if dialect.folder in line:
            for found in pattern.finditer(line):
                is_foreign = foreign.covers(line_start + len(line[: found.start()].encode()), found[0])
                yield Citation(found[0], Span.on(number, *found.span()), is_foreign, is_editable)
        line_start += len(line.encode()) + 1
