"""This module finds that a change undoes the commit that brought a note, whatever words the two use."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.git_changes import Commit, DiffEntry
from agent_notes.markdown.text import decode_for_search
from agent_notes.objections import code, phrases
from agent_notes.objections.code import Line
from agent_notes.objections.deltas import Changes, Delta

_MAX_NOTES = 3
"""A commit that brings more notes than this files old decisions, and carries none out."""
_MIN_LINES = 3
_MIN_LINE_LENGTH = 10
_MAX_SAMPLE_LENGTH = 60
_MIN_REMOVED_SHARE = 0.3
_MIN_RESTORED_SHARE = 0.2
_MIN_SHARE_OF_ALL = 0.1
"""This share is of all the lines that a commit added, since those in moved files are not seen to survive."""
_REWORDED_SHARE = 0.8
_MAX_TIPS = 5

_LineMap = dict[str, tuple[Delta, Line]]
"""A map from the text of each changed line to its file's delta and the line."""


class Undoing(NamedTuple):
    note: str
    delta: Delta
    line: int
    reason: str
    text: str
    """A sample of the undone lines in that file: the longest that is short enough to quote."""
    restores: bool


class _FirstCommits(Struct):
    tips: list[str] = []
    """The commits whose whole history has been read."""
    notes: dict[bytes, tuple[int, str, str]] = {}
    """The time, id and parent of the first commit that has each note as implemented, by file name."""


def find_undoings(
    root: str, base: str, folder: str, notes: Collection[str], changes: Changes
) -> Iterator[Undoing]:
    """Yield an `Undoing` for each of `notes` whose commit is undone. `folder` holds the implemented notes."""
    removed, added = _find_removed_lines(changes), _find_added_lines(changes)
    # A partial clone would have to fetch what each of those commits touched.
    if not notes or max(len(removed), len(added)) < _MIN_LINES or git_objects.promisor(root):
        return
    born = _find_first_commits(root, base, folder)
    births = {note: born.get(os.fsencode(paths.name(note))) for note in notes}
    commits = {note: Commit(*birth[1:]) for note, birth in births.items() if birth and birth[1]}
    if not commits:
        return
    entries = git_changes.in_commits(root, list(dict.fromkeys(commits.values())), lambda _: False)
    # A file may have moved since, so it is known by its name. Those files alone rule most commits out.
    names = {paths.name(delta.edit.old_path or delta.path) for delta in changes.deltas}
    in_code, shared = {}, {}
    for commit_id, files in entries.items():
        in_code[commit_id] = [entry for entry in files if code.is_code_path(_get_path(entry))]
        shared[commit_id] = [entry for entry in in_code[commit_id] if paths.name(_get_path(entry)) in names]
    blobs = [blob for files in shared.values() for entry in files for blob in entry[2:] if blob]
    lines = _read_lines_by_blob(root, blobs)
    for note, commit in commits.items():
        taken, restored = set[str](), set[str]()
        for entry in shared[commit.id]:
            before, after = (lines.get(blob or "", frozenset()) for blob in entry[2:])
            taken |= (after - before) & removed.keys()
            restored |= (before - after) & added.keys()
        if max(len(taken), len(restored)) < _MIN_LINES:
            continue
        came, surviving, went = _measure_commit(root, base, in_code[commit.id])
        remaining = len(taken | surviving)
        in_commit = f"in commit {commit.id[:10]}"
        if len(taken) >= max(_MIN_LINES, _MIN_REMOVED_SHARE * remaining, _MIN_SHARE_OF_ALL * came):
            reason = f"removes {len(taken):,} of the {remaining:,} lines that came with the note, {in_commit}"
            yield _build_undoing(note, reason, taken, removed, restores=False)
        elif len(restored) >= max(_MIN_LINES, _MIN_RESTORED_SHARE * went):
            reason = f"restores {len(restored):,} lines that went when the note came, {in_commit}"
            yield _build_undoing(note, reason, restored, added, restores=True)


def _find_removed_lines(changes: Changes) -> _LineMap:
    """Return the lines that the change removes, less those that are short, moved or only reworded."""
    removed: _LineMap = {}
    for delta in changes.deltas:
        for hunk in delta.hunks:
            staying = set(phrases.phrase(code.join_lines(hunk.added)).split())
            for line in hunk.removed:
                if len(line.text) >= _MIN_LINE_LENGTH and line.text not in changes.added_lines:
                    tokens = phrases.phrase(line.text).split()
                    if sum(token in staying for token in tokens) < _REWORDED_SHARE * len(tokens):
                        removed.setdefault(line.text, (delta, line))
    return removed


def _find_added_lines(changes: Changes) -> _LineMap:
    """Return the lines that the change adds, less those that are short or only moved."""
    return {
        line.text: (delta, line)
        for delta in changes.deltas
        for line in delta.added
        if len(line.text) >= _MIN_LINE_LENGTH and line.text not in changes.removed_lines
    }


def _measure_commit(root: str, base: str, entries: list[DiffEntry]) -> tuple[int, set[str], int]:
    """Return how many lines a commit added, those of them that `base` still has, and how many it removed."""
    brought: dict[str, set[str]] = {}
    went = set[str]()
    texts = git_objects.read_texts(root, [blob for entry in entries for blob in entry[2:] if blob])
    for entry in entries:
        before, after = (_extract_code(_get_path(entry), next(texts) if blob else b"") for blob in entry[2:])
        went |= before - after
        if after - before:
            brought[_get_path(entry)] = after - before
    at_base = git_objects.files_at(root, base, list(brought))
    surviving = {line for path, data in at_base.items() for line in brought[path] & _extract_code(path, data)}
    came = set[str]().union(*brought.values())
    return len(came - went), surviving, len(went - came)


def _build_undoing(note: str, reason: str, lines: set[str], places: _LineMap, *, restores: bool) -> Undoing:
    """Return an `Undoing` that is placed at the first of `lines`, in the file that has most of them."""
    found = [place for text, place in places.items() if text in lines]
    [(main_delta, _)] = Counter(delta for delta, _ in found).most_common(1)
    in_file = [line for delta, line in found if delta is main_delta]
    sample = max(in_file, key=lambda line: len(line.text) if len(line.text) <= _MAX_SAMPLE_LENGTH else 0)
    return Undoing(note, main_delta, min(line.number for line in in_file), reason, sample.text, restores)


def _extract_code(path: str, data: bytes) -> set[str]:
    """Return the distinct lines of code in a file's content, less the short ones."""
    return {line.text for line in code.code_lines(path, data) if len(line.text) >= _MIN_LINE_LENGTH}


def _get_path(entry: DiffEntry) -> str:
    return entry.new_path or entry.old_path or ""


def _read_lines_by_blob(root: str, blobs: Sequence[str]) -> dict[str, frozenset[str]]:
    distinct = list(dict.fromkeys(blobs))
    texts = (decode_for_search(data) for data in git_objects.read_texts(root, distinct))
    lines = (frozenset(map(str.strip, text.split("\n"))) for text in texts)
    return dict(zip(distinct, lines, strict=True))


def _find_first_commits(root: str, base: str, folder: str) -> dict[bytes, tuple[int, str, str]]:
    """Map the file name of each note in `folder` to the time, id and parent of the commit that added it.

    The id and parent are "" for a root commit or one with many notes. Commits never change, so each is read
    only once.
    """
    file = CacheFile(root, "births", source_digest(os.path.dirname(__file__)), dict[str, _FirstCommits])
    known = file.read() or {}
    births = known.setdefault(folder, _FirstCommits())
    if base in births.tips:
        return births.notes
    for seconds, commit, files in git_changes.commits_adding_files(root, base, births.tips, folder):
        names = {paths.name(path) for path in files if paths.is_markdown(path)}
        is_bulk = len({name.partition(".")[0] for name in names}) > _MAX_NOTES
        birth = (seconds, "", "") if is_bulk or not commit.parent else (seconds, *commit)
        for name in map(os.fsencode, names):
            if name not in births.notes or seconds < births.notes[name][0]:
                births.notes[name] = birth
    # A shallow clone's history may yet grow at its far end.
    if not git.is_shallow(root):
        births.tips = [base, *births.tips][:_MAX_TIPS]
        file.write(known)
    return births.notes
