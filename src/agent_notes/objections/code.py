"""This module picks out the code that carries out decisions: no tests, comments, logs or generated code."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import companions
from agent_notes.markdown.text import decode_for_search
from agent_notes.source import comments, files
from agent_notes.source.edits import FileEdit

_MAX_BYTES = 1_000_000
"""A larger file was not written by hand."""
_MAX_LINE_LENGTH = 1000
_VENDORED_OR_DATA = lazy_regex(
    r"(?:^|/)(?:vendor|third_party|node_modules|dist)/|(?<!CMakeLists)\.(?:jsonl|csv|tsv|txt|rst|log|po)\Z"
)
_GENERATED_MARK = lazy_regex(
    r"generated\b.*\bdo not edit|do not edit\b.*\bgenerated|@generated|auto-?generated", re.IGNORECASE
)
_MESSAGE = lazy_regex(
    r"""echo(?=\ [^|>]*\Z) | -?\ ?(?:name|description):(?=\ \S+\ \S)
        | (?:\w+(?:\.|::))*(?:log|debug|trace|info|warn(?:ing)?|e?print(?:f|ln)?|WriteLine)
          \w?!?(?=\(f?[$@]?["'`])""",
    re.IGNORECASE | re.VERBOSE,
)


class Line(NamedTuple):
    number: int
    """The line's number in the new file, from 0. A removed line has the number of its former place."""
    text: str


def is_code_path(path: str) -> bool:
    """Return whether a file is one in which somebody carries a decision out, or undoes it."""
    if paths.has_markdown_links(path) or path.startswith(".agents/") or path.endswith(companions.SIDECARS):
        return False
    if files.is_generated(path) or files.is_test(path):
        return False
    return files.lists_dependencies(path) or not _VENDORED_OR_DATA.search(path)


def is_too_large(edit: FileEdit) -> bool:
    return max(len(edit.before), len(edit.after)) > _MAX_BYTES


def is_examined(edit: FileEdit) -> bool:
    """Return whether an edit is checked for objections: its file is code, not too large and not generated."""
    if not is_code_path(edit.path) or is_too_large(edit):
        return False
    return not _GENERATED_MARK.search(decode_for_search((edit.after or edit.before)[:400]))


def code_lines(path: str, data: bytes) -> list[Line]:
    """Return a file's non-blank lines, stripped, without comments and without the text of log messages."""
    text = decode_for_search(data)
    lines = comments.blank_out(text, comments.find_by_marks(path, text)).split("\n")
    return [Line(number, _strip_message(code)) for number, line in enumerate(lines) if (code := line.strip())]


def _strip_message(line: str) -> str:
    """Return the line less the message that it logs or prints, which like a comment decides nothing."""
    call = _MESSAGE.match(line)
    return call[0] if call else line[:_MAX_LINE_LENGTH]


def join_lines(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)
