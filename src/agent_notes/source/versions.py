"""This module recognises a change that only bumps a version, which says nothing of any decision."""

import re

from agent_notes.base.patterns import lazy_regex
from agent_notes.source import files
from agent_notes.source.edits import FileEdit

_VERSION = lazy_regex(r"\d+(?:\.\d+)+(?:[-+.]?[a-z]+[.\d]*)?")
_OWN_VERSION = lazy_regex(r"(?:[\W_]|export|const|var|let|(?:app)?version|v)*", re.IGNORECASE)


def is_bump(path: str, old: list[str], new: list[str]) -> bool:
    """Return whether some lines changed only in the versions of dependencies, or of the project itself."""
    rest = sorted(_VERSION.sub("", line) for line in old)
    if rest != sorted(_VERSION.sub("", line) for line in new) or sorted(old) == sorted(new):
        return False
    return files.lists_dependencies(path) or all(map(_OWN_VERSION.fullmatch, rest))


def is_only_bumped(edit: FileEdit) -> bool:
    is_in_place = edit.old_path == edit.new_path
    return is_in_place and is_bump(edit.path, edit.removed.split("\n"), edit.added.split("\n"))
