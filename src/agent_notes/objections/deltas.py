"""A `Delta` is what a change does to the code of one file, as the terms and phrases that come and go."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.objections import code, hunks, phrases
from agent_notes.objections.code import Line
from agent_notes.objections.hunks import Hunk
from agent_notes.retrieval import terms
from agent_notes.source import files, versions
from agent_notes.source.edits import FileEdit

_SMALL_HUNK_LINES = 4


class ValueChange(NamedTuple):
    old: Line
    new: Line
    old_value: str
    new_value: str


class Delta:
    def __init__(self, edit: FileEdit, old: list[Line] | None = None) -> None:
        """Compare the file's code before and after `edit`. If given, `old` stands in for the code before."""
        self.edit = edit
        self.path = edit.path
        self.is_manifest = files.lists_dependencies(edit.path)
        self.old = code.code_lines(edit.path, edit.before) if old is None else old
        self.new = code.code_lines(edit.path, edit.after)
        all_hunks = hunks.find_hunks(self.old, self.new)
        self.hunks = [hunk for hunk in all_hunks if not _is_version_bump(self.path, hunk)]
        self.added = [line for hunk in self.hunks for line in hunk.added]
        self.removed = [line for hunk in self.hunks for line in hunk.removed]
        name = re.sub(r"(?<=\w)\.\w+\Z", "", paths.name(self.path))
        added_code, removed_code = code.join_lines(self.added), code.join_lines(self.removed)
        # A file's name comes and goes with it, and says as much as a line does.
        added = phrases.count_terms(added_code if edit.old_path else f"{name}\n{added_code}")
        removed = phrases.count_terms(removed_code if edit.new_path else f"{name}\n{removed_code}")
        self.gained = frozenset(added - removed)
        self.lost = frozenset(removed - added)
        self.changed = self.gained | self.lost
        self.touched = frozenset(added | removed)
        before, after = (frozenset(phrases.phrase(text).split()) for text in (removed_code, added_code))
        self.vanished, self.appeared = before - after, after - before
        """The names, values and comparisons that are on the changed lines only before, or only after."""
        around = "\n".join([self.path, *(f"{hunk.above}\n{hunk.below}" for hunk in self.hunks)])
        self.in_sight = self.touched.union(phrases.count_terms(around))

    @cached_property
    def value_changes(self) -> list[ValueChange]:
        """Return the lines of small hunks that change only in a number, a boolean or a short string."""
        small = (hunk for hunk in self.hunks if max(len(hunk.removed), len(hunk.added)) <= _SMALL_HUNK_LINES)
        return [
            ValueChange(old, new, *values)
            for hunk in small
            for old, new in product(hunk.removed, hunk.added)
            if (values := phrases.changed_value(old.text, new.text))
        ]

    @cached_property
    def old_terms(self) -> frozenset[int]:
        """Return the keys of the terms in all the file's code before the change."""
        return frozenset(phrases.distinct_terms(code.join_lines(self.old)))

    @cached_property
    def new_terms(self) -> frozenset[int]:
        """Return the keys of the terms in all the file's code after the change."""
        return frozenset(phrases.distinct_terms(code.join_lines(self.new)))

    @cached_property
    def words(self) -> Counter[int]:
        """Count the terms of the file's path and text, comments and all, as a note on it would know them."""
        text = files.leading_text(self.edit.before or self.edit.after)
        return terms.count_code_terms(f"{self.path} {self.path}\n{text}")

    @cached_property
    def old_phrase(self) -> str:
        """Return the normalized tokens of all the file's code before the change."""
        return phrases.phrase(code.join_lines(self.old))

    @cached_property
    def old_hunk_phrase(self) -> str:
        """Return the normalized tokens of each hunk's removed lines and context, with `|` between hunks."""
        return "|".join(phrases.phrase(hunk.with_context(hunk.removed)) for hunk in self.hunks)

    @cached_property
    def new_hunk_phrase(self) -> str:
        """Return the normalized tokens of each hunk's added lines and context, with `|` between hunks."""
        return "|".join(phrases.phrase(hunk.with_context(hunk.added)) for hunk in self.hunks)


def _is_version_bump(path: str, hunk: Hunk) -> bool:
    return versions.is_bump(path, [line.text for line in hunk.removed], [line.text for line in hunk.added])


class Changes:
    """`Changes` holds the deltas of all files, which shows that a name or a line only moved to another."""

    def __init__(self, deltas: Sequence[Delta]) -> None:
        self.deltas = deltas
        self.removed_terms = frozenset[int]().union(*(delta.lost for delta in deltas))
        self.added_tokens = frozenset[str]().union(*(delta.appeared for delta in deltas))
        self.added_lines = frozenset(line.text for delta in deltas for line in delta.added)
        self.removed_lines = frozenset(line.text for delta in deltas for line in delta.removed)

    @cached_property
    def old_terms(self) -> frozenset[int]:
        return frozenset[int]().union(*(delta.old_terms for delta in self.deltas))

    @cached_property
    def new_terms(self) -> frozenset[int]:
        return frozenset[int]().union(*(delta.new_terms for delta in self.deltas))
