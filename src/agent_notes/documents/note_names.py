"""This module knows the names by which an allow comment may refer to a note."""

import re

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex

ALLOW = r"(?<![\w`])an:[^\S\r\n]*allow\b(?!-)[^\S\r\n]*`?(?P<note>[^\s*`:,，：；]*)"
"""This pattern matches the start of an allow comment, up to the end of the note's name."""

_DATE = lazy_regex(r"\d{4}-\d\d-\d\d-")


def _without_suffix(main: str) -> str:
    """Return a path without `.md`. For a README or an index, return its folder, which names the record."""
    return re.sub(r"(?i:/(?:readme|_?index))?\.md\Z", "", main)


def slug(main: str) -> str:
    """Return the short name of the note at the path `main`: its file name without the date and `.md`."""
    name = paths.name(_without_suffix(main))
    dated = _DATE.match(name)
    return name[dated.end() :] if dated else name


def is_name_of(written: str, main: str) -> bool:
    """Return whether `written` is the note's slug, or more of its path."""
    written = _without_suffix(written)
    return len(written) >= len(slug(main)) and _without_suffix(main).endswith(written)
