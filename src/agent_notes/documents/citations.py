"""Paths that stand in plain text, given from the root, as in a source comment."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.config.dialect import Dialect
from agent_notes.markdown.text import Span, decode

_URL_BEFORE = re.compile(rb"[A-Za-z]://[^\s\"'`<>()\[\]]*\Z")
_NOTE_TAIL = r"""[^\s"'`<>()\[\]{}*$|\\…，。；：、（）]+?\.(?:md|i18n\.yaml|sidecar\.json)(?![\w-]|\.\w)"""
_LOOK_BACK = 400


class Citation(NamedTuple):
    path: str
    span: Span
    is_foreign: bool
    """It ends a URL, which may name another repository or an old commit."""
    is_editable: bool


def is_in_url(data: bytes, start: int) -> bool:
    return bool(_URL_BEFORE.search(data, max(0, start - _LOOK_BACK), start))


def of_notes(dialect: Dialect, data: bytes) -> Iterator[Citation]:
    """Each cited path that has the form of a note's. Patterns such as `yyyy-mm-dd-topic.md` do not."""
    if dialect.folder.encode() not in data or b"\0" in data[:8000]:
        return
    try:
        text, is_editable = decode(data), True
    except UnicodeDecodeError:
        text, is_editable = decode(data.decode(errors="replace").encode()), False
    name = r"(?:[\w.-]+/)+\d{4}-\d\d-\d\d-" if dialect.dated_names else r"[\w.-]+/"
    pattern = re.compile(rf"(?<![\w.-]){re.escape(dialect.folder)}/{name}{_NOTE_TAIL}")
    for number, line in enumerate(text.split("\n")):
        for found in pattern.finditer(line) if dialect.folder in line else ():
            before = line[max(0, found.start() - _LOOK_BACK) : found.start()].encode()
            yield Citation(
                found[0], Span.on(number, *found.span()), is_in_url(before, len(before)), is_editable
            )
