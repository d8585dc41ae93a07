"""The files and lines in which a decision is carried out: no tests, comments, messages or generated code."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import companions
from agent_notes.markdown.text import searchable
from agent_notes.source import comments, files
from agent_notes.source.edits import FileEdit

_MOST_BYTES = 1_000_000
"""A larger file was not written by hand."""
_LONGEST_LINE = 1000
_TEST = re.compile(
    r"""(?:^|/)(?:tests?|specs?|__\w+__|e2e|fixtures?|testdata|snapshots?|[\w.]+\.Tests?)/
        | [._-](?:test|spec|e2e|snapshot|snap|golden)(?:\.\w+)*\Z | (?:^|/)(?:test_[^/]*|conftest\.py)\Z
        | [a-z]Tests?\.\w+\Z""",
    re.VERBOSE,
)
_NOT_WRITTEN = re.compile(
    r"(?:^|/)(?:vendor|third_party|node_modules|dist)/|(?<!CMakeLists)\.(?:jsonl|csv|tsv|txt|rst|log|po)\Z"
)
_SAYS_GENERATED = re.compile(
    r"generated\b.*\bdo not edit|do not edit\b.*\bgenerated|@generated|auto-?generated", re.IGNORECASE
)
_MESSAGE = re.compile(
    r"""echo(?=\ [^|>]*\Z) | -?\ ?(?:name|description):(?=\ \S+\ \S)
        | (?:\w+(?:\.|::))*(?:log|debug|trace|info|warn(?:ing)?|e?print(?:f|ln)?|WriteLine)
          \w?!?(?=\(f?[$@]?["'`])""",
    re.IGNORECASE | re.VERBOSE,
)


class Line(NamedTuple):
    number: int
    """In the new file, from 0. For a removed line, where it stood."""
    text: str


def is_code_path(path: str) -> bool:
    """Return whether a file is one in which somebody carries a decision out, or undoes it."""
    if paths.has_markdown_links(path) or path.startswith(".agents/") or path.endswith(companions.SIDECARS):
        return False
    if files.is_generated(path) or _TEST.search(path):
        return False
    return files.lists_dependencies(path) or not _NOT_WRITTEN.search(path)


def is_too_large(edit: FileEdit) -> bool:
    return max(len(edit.before), len(edit.after)) > _MOST_BYTES


def is_examined(edit: FileEdit) -> bool:
    if not is_code_path(edit.path) or is_too_large(edit):
        return False
    return not _SAYS_GENERATED.search(searchable((edit.after or edit.before)[:400]))


def code_lines(path: str, data: bytes) -> list[Line]:
    text = searchable(data)
    lines = comments.blanked(text, comments.rough(path, text)).split("\n")
    return [
        Line(number, _without_message(code)) for number, line in enumerate(lines) if (code := line.strip())
    ]


def _without_message(line: str) -> str:
    """What a line logs or prints speaks of the code as a comment does, and decides nothing."""
    call = _MESSAGE.match(line)
    return call[0] if call else line[:_LONGEST_LINE]


def joined(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)
