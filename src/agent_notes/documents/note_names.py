"""The names by which an allow comment knows a note."""

import re

from agent_notes.base import paths

ALLOW = r"(?<![\w`])an:[^\S\r\n]*allow\b(?!-)[^\S\r\n]*`?(?P<note>[^\s*`:,，：；]*)"
"""The start of such a comment, up to the end of the name."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d-")


def _bare(main: str) -> str:
    """Return a path without its suffix. A decision record that has a folder to itself goes by that."""
    return re.sub(r"(?i:/(?:readme|_?index))?\.md\Z", "", main)


def slug(main: str) -> str:
    name = paths.name(_bare(main))
    dated = _DATE.match(name)
    return name[dated.end() :] if dated else name


def is_name_of(written: str, main: str) -> bool:
    """Return whether `written` is the note's slug, or more of its path."""
    written = _bare(written)
    return len(written) >= len(slug(main)) and _bare(main).endswith(written)
