"""What a change does to one file's code, with comments, tests and generated files left out."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import companions
from agent_notes.markdown.text import searchable
from agent_notes.objections import phrases
from agent_notes.retrieval import terms
from agent_notes.source import comments, files, names, versions
from agent_notes.source.edits import FileEdit

_MOST_BYTES = 1_000_000
"""A larger file was not written by hand."""
_AROUND = 3
_SMALL_HUNK = 4
_MOST_COMPARED_LINES = 3000
"""Past this many lines between the first change and the last, their order is not looked at."""
_LONGEST_LINE = 1000
_NAME = re.compile(r"\w+")
_TEST = re.compile(
    r"""(?:^|/)(?:tests?|specs?|__\w+__|e2e|fixtures?|testdata|snapshots?|[\w.]+\.Tests?)/
        | [._-](?:test|spec|e2e|snapshot|snap|golden)(?:\.\w+)*\Z | (?:^|/)(?:test_[^/]*|conftest\.py)\Z
        | [a-z]Tests?\.\w+\Z""",
    re.VERBOSE,
)
_NOT_WRITTEN = re.compile(
    r"(?:^|/)(?:vendor|third_party|node_modules|dist)/|\.(?:jsonl|csv|tsv|txt|rst|log|po)\Z"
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


class Hunk(NamedTuple):
    removed: list[Line]
    added: list[Line]
    above: str
    below: str

    def with_context(self, lines: list[Line]) -> str:
        return "\n".join([self.above, *(line.text for line in lines), self.below])


class ValueChange(NamedTuple):
    old: Line
    new: Line
    old_value: str
    new_value: str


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


class Delta:
    def __init__(self, edit: FileEdit, renames: Mapping[str, str] | None = None) -> None:
        """With `renames`, the old code is read as if it had the new names already."""
        self.edit = edit
        self.path = edit.path
        self.is_manifest = files.lists_dependencies(edit.path)
        self._old, self._new = (code_lines(edit.path, data) for data in (edit.before, edit.after))
        if renames:
            self._old = _renamed(self._old, renames, _text(self._new))
        self.hunks = [hunk for hunk in hunks(self._old, self._new) if not _bumps_versions(self.path, hunk)]
        self.added = [line for hunk in self.hunks for line in hunk.added]
        self.removed = [line for hunk in self.hunks for line in hunk.removed]
        name = re.sub(r"(?<=\w)\.\w+\Z", "", paths.name(self.path))
        # A file's name comes and goes with it, and says as much as a line does.
        added = phrases.counted("\n".join([name if not edit.old_path else "", _text(self.added)]))
        removed = phrases.counted("\n".join([name if not edit.new_path else "", _text(self.removed)]))
        self.gained = frozenset(added - removed)
        self.lost = frozenset(removed - added)
        self.changed = self.gained | self.lost
        self.touched = frozenset(added | removed)
        before, after = (
            frozenset(phrases.phrase(_text(lines)).split()) for lines in (self.removed, self.added)
        )
        self.vanished, self.appeared = before - after, after - before
        """The names, values and comparisons that are on the changed lines only before, or only after."""
        around = "\n".join([self.path, *(f"{hunk.above}\n{hunk.below}" for hunk in self.hunks)])
        self.in_sight = self.touched.union(phrases.counted(around))

    def __eq__(self, other: object) -> bool:
        """Two readings of one edit, with and without its renames, stand for the same file."""
        return isinstance(other, Delta) and other.edit is self.edit

    def __hash__(self) -> int:
        return hash(self.edit)

    @cached_property
    def value_changes(self) -> list[ValueChange]:
        """The lines of small hunks that change in nothing but a number, a boolean or a short string."""
        small = (hunk for hunk in self.hunks if max(len(hunk.removed), len(hunk.added)) <= _SMALL_HUNK)
        return [
            ValueChange(old, new, *values)
            for hunk in small
            for old, new in product(hunk.removed, hunk.added)
            if (values := phrases.changed_value(old.text, new.text))
        ]

    @cached_property
    def old_terms(self) -> frozenset[int]:
        return frozenset(phrases.counted(_text(self._old)))

    @cached_property
    def new_terms(self) -> frozenset[int]:
        return frozenset(phrases.counted(_text(self._new)))

    @cached_property
    def words(self) -> Counter[int]:
        """The terms of the file as a note on it would know it, comments and all."""
        return terms.of_code(f"{self.path} {self.path}\n{files.opening(self.edit.before or self.edit.after)}")

    @cached_property
    def old_phrase(self) -> str:
        return phrases.phrase(_text(self._old))

    @cached_property
    def new_phrase(self) -> str:
        return phrases.phrase(_text(self._new))

    @cached_property
    def old_hunk_phrase(self) -> str:
        return "|".join(phrases.phrase(hunk.with_context(hunk.removed)) for hunk in self.hunks)

    @cached_property
    def new_hunk_phrase(self) -> str:
        return "|".join(phrases.phrase(hunk.with_context(hunk.added)) for hunk in self.hunks)


def _text(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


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


def hunks(old: list[Line], new: list[Line]) -> list[Hunk]:
    before, after = [line.text for line in old], [line.text for line in new]
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - head > _MOST_COMPARED_LINES:
        had, has = set(before), set(after)
        removed = [Line(0, text) for text in before if text not in has]
        return [Hunk(removed, [line for line in new if line.text not in had], "", "")]
    found = []
    for tag, *ends in SequenceMatcher(None, before[head:old_end], after[head:new_end]).get_opcodes():
        old_start, old_stop, start, stop = (head + end for end in ends)
        if tag != "equal":
            place = new[min(start, len(new) - 1)].number if new else 0
            found.append(
                Hunk(
                    [Line(place, text) for text in before[old_start:old_stop]],
                    new[start:stop],
                    "\n".join(after[max(0, start - _AROUND) : start]),
                    "\n".join(after[stop : stop + _AROUND]),
                )
            )
    return found


def _renames(found: Sequence[Delta]) -> dict[str, str]:
    """Return the names whose declarations changed in nothing else, each with its new one."""
    renames = {}
    for hunk in (hunk for delta in found for hunk in delta.hunks):
        for old, new in zip(hunk.removed, hunk.added, strict=False):
            declared = zip(names.declarations(old.text), names.declarations(new.text), strict=False)
            for (was, _), (now, _) in declared:
                if was != now and _renamed([old], {was: now}, "")[0].text == new.text:
                    renames[was] = now
    return renames


def _renamed(lines: list[Line], renames: Mapping[str, str], new_code: str) -> list[Line]:
    """A name that the file still has is another thing of the same name."""
    staying = set(_NAME.findall(new_code))

    def renamed(found: re.Match[str]) -> str:
        return found[0] if found[0] in staying else renames.get(found[0], found[0])

    return [Line(line.number, _NAME.sub(renamed, line.text)) for line in lines]


def _bumps_versions(path: str, hunk: Hunk) -> bool:
    return versions.is_bump(path, [line.text for line in hunk.removed], [line.text for line in hunk.added])


def _shared(first: list[str], second: list[str]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


class Changes:
    """The whole change, by which a name or a line that only moved to another file is known."""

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


def without_renames(changes: Changes) -> Changes:
    """A rename leaves mentions stale, which the review says by itself, and undoes nothing."""
    renames = _renames(changes.deltas)
    if not renames:
        return changes
    again = (
        Delta(delta.edit, renames) if renames.keys() & _NAME.findall(_text(delta.removed)) else delta
        for delta in changes.deltas
    )
    return Changes([delta for delta in again if delta.hunks])
