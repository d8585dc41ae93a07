"""This module finds the ways in which a change gets round a guard or a rule, so that a reviewer sees each."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.wording import count, encodable, printable, shortened
from agent_notes.config import settings
from agent_notes.config.settings import Settings
from agent_notes.documents import note_names
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places, succession
from agent_notes.guards import allows, guard
from agent_notes.guards.files import guardable_files, is_guardable
from agent_notes.guards.guard import Condition, Guard
from agent_notes.guards.matching import Matcher, Source
from agent_notes.lint import baseline
from agent_notes.markdown.text import decode_for_search, is_binary
from agent_notes.source import comments
from agent_notes.source.edits import FileEdit

Kind = Literal["guard", "allow", "file", "frozen", "baseline", "settings"]

_STRICTNESS = {"off": 0, "warning": 1, "error": 2}


class Weakening(Struct, frozen=True):
    path: str
    line: int
    what: str
    kind: Kind
    """A baseline's new entry is `frozen` for a guard's breach, and `baseline` for any other finding."""


def find_all(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> list[Weakening]:
    """Return each way in which the edits weaken a guard or a rule, or excuse code from one."""
    return [
        *_lost_guards(before, after, edits),
        *_new_allow_comments(before, after, edits),
        *_escaped_files(after, edits),
        *_baseline_additions(before, after, edits),
        *_looser_settings(before.settings, after),
    ]


def find_for_guards(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> list[Weakening]:
    """Return only the weakenings by these edits that let code past a guard."""
    guards = guard.in_force(before)
    if not guards:
        return []

    def concerns_a_guard(weakening: Weakening) -> bool:
        if weakening.kind == "allow":  # A comment on a note with no guard there only answers an objection.
            written = allows.in_file(weakening.path, decode_for_search(after.data(weakening.path)))
            named = [comment for comment in written if comment.span.line + 1 == weakening.line]
            covering = [rule for rule in guards if rule.condition.covers(weakening.path)]
            return any(comment.answers(rule.path) for comment in named for rule in covering)
        if weakening.kind == "frozen":  # To freeze what a new guard finds is how it is brought in.
            return {new.condition for new in guard.in_force(after)} <= {old.condition for old in guards}
        if weakening.kind == "settings":
            return "`guard" in weakening.what or "`exclude`" in weakening.what
        return weakening.kind != "baseline"

    return list(filter(concerns_a_guard, find_all(before, after, edits)))


def _make_weakening(path: str, line: int, kind: Kind, what: str) -> Weakening:
    """Return a weakening at `line`, which is given from 0 and stored from 1."""
    return Weakening(encodable(path), line + 1, printable(what), kind)


def _describe_guard(rule: Guard) -> str:
    return f"the guard of “{rule.title}” that {rule.condition}"


def _note_paths_by_name(after: Snapshot) -> dict[str, str]:
    """Map each note's path, and its file name, to its path. The name is kept through every transition."""
    known = [*places.candidates(after), *places.records(after)]
    return {paths.name(path): path for path in known} | {path: path for path in known}


def _lost_guards(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Weakening]:
    """Yield a weakening for each guard that the edits end, narrow or change."""
    existing, current = {old.condition for old in guard.in_force(before)}, guard.in_force(after)
    note_paths, renamed = _note_paths_by_name(after), _renamed_paths(after, edits)
    for old in guard.ended(before, after):
        versions = (old.condition, old.condition.after_moves(renamed))
        if any(_is_as_strict(after, new.condition, version) for new in current for version in versions):
            continue
        note_path = note_paths.get(old.path) or note_paths.get(paths.name(old.path))
        added = [new for new in current if new.path == note_path and new.condition not in existing]
        same_kind = [new for new in added if new.condition.kind == old.condition.kind]
        narrowed = [new for new in same_kind if new.condition.expression == old.condition.expression]
        if same_kind:
            new, verb = (narrowed[0], "narrows") if narrowed else (same_kind[0], "changes")
            what = f"{verb} {_describe_guard(old)}; it now {new.condition}"
            yield _make_weakening(new.path, new.span.line, "guard", what)
        else:
            what = f"{_describe_ending(after, note_path)} {_describe_guard(old)}"
            yield _make_weakening(note_path or old.path, 0, "guard", what)


def _renamed_paths(after: Snapshot, edits: Sequence[FileEdit]) -> dict[str, str]:
    """Map each moved file, and each folder whose files all went to one other folder, to its new path."""
    targets = defaultdict[str, set[str]](set)
    for edit in edits:
        if edit.old_path and edit.new_path and edit.old_path != edit.new_path:
            for old in paths.upward(edit.old_path):
                rest = edit.old_path.removeprefix(old)
                targets[old].add(edit.new_path.removesuffix(rest) if edit.new_path.endswith(rest) else "")
    agreed = {old: min(new) for old, new in targets.items() if len(new) == 1}
    return {old: new for old, new in agreed.items() if new and not after.exists(old)}


def _describe_ending(after: Snapshot, note_path: str | None) -> str:
    """Return the verb phrase for how a guard ended, given its note's path, which is None if it is deleted."""
    if note_path is None:
        return "deletes a note, and so ends"
    if guard.is_in_force(after, note_path):
        return "removes"
    if succession.successor(after, note_path):
        return "supersedes a note, and so ends"
    return "takes a note out of force, and so ends"


def _is_as_strict(snapshot: Snapshot, new: Condition, old: Condition) -> bool:
    """Return whether the condition `new` plainly refuses all that `old` did."""
    if new.kind != old.kind or new.within not in ((), old.within):
        return False
    if not set(new.exceptions) <= set(old.exceptions):
        return False
    # Only plain words may stand beside the old expression, or the bar between them could be no choice.
    words = r"(?:\\b)?[\w -]+(?:\\b)?"
    widened = rf"(?:{words}\|)*{re.escape(old.expression)}(?:\|.+)?"
    is_same = new.expression == old.expression
    if not is_same and not (new.kind == "forbid" and re.fullmatch(widened, new.expression)):
        return False
    # A glob that the new scope matches as if it were a path is inside it, which the files then confirm.
    is_inside = all(glob in new.scope or paths.matcher(new.scope).match(glob) for glob in old.scope)
    return is_inside and all(map(new.covers, filter(old.covers, guardable_files(snapshot))))


def _new_allow_comments(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Weakening]:
    for edit in edits:
        if not paths.within(edit.path, after.dialect.folder) and edit.path not in places.records(after):
            for allow in allows.added_by(edit, partial(_is_note_renamed, before, after)):
                reason = shortened(allow.reason, 200) or "it gives no reason, and so allows nothing"
                what = f"adds an allow comment for `{allow.note}`: {reason}"
                yield _make_weakening(edit.path, allow.span.line, "allow", what)


def _is_note_renamed(before: Snapshot, after: Snapshot, old: str, new: str) -> bool:
    """Return whether an allow comment only follows its note from `old` to `new`, and allows no more."""

    def notes_named(snapshot: Snapshot, name: str) -> list[str]:
        return [path for path in places.notes(snapshot) if note_names.is_name_of(name, path)]

    def conditions_of_note(snapshot: Snapshot, name: str) -> set[Condition]:
        return {rule.condition for rule in guard.in_force(snapshot) if note_names.is_name_of(name, rule.path)}

    if notes_named(after, old) or not notes_named(before, old):
        return False
    # A note that was there before may have an objection, which the comment would now answer.
    is_successor = bool(conditions_of_note(after, new)) or not notes_named(before, new)
    return is_successor and conditions_of_note(after, new) <= conditions_of_note(before, old)


def _escaped_files(after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Weakening]:
    """Yield a weakening for each edited file that a guard no longer reads."""
    content_guards = [rule for rule in guard.in_force(after) if rule.condition.expression]
    for rule in content_guards:
        for edit in edits:
            if edit.new_path and (how := _describe_escape(after, rule.condition, edit)):
                yield _make_weakening(edit.path, 0, "file", f"{how} {_describe_guard(rule)}")


def _describe_escape(after: Snapshot, condition: Condition, edit: FileEdit) -> str | None:
    """Return a phrase on how an edit keeps its file from being read by a guard, or None if it does not."""

    def is_covered(path: str | None) -> bool:
        return path is not None and condition.covers(path) and is_guardable(after, path)

    if is_covered(edit.path):
        was_text = bool(edit.before) and not is_binary(edit.before)
        if was_text and edit.path not in guardable_files(after):
            return "is no longer a regular file, and so is not read by"
        if is_binary(edit.after) and (was_text or (not edit.before and comments.is_program(edit.path))):
            return "is not UTF-8 text, or is too large, and so is not read by"
        return None
    if not is_covered(edit.old_path):
        return None
    with contextlib.suppress(TimeoutError):
        source = Source(edit.path, decode_for_search(edit.after))
        if condition.kind == "require" or Matcher(condition).breaches(source):
            return f"moves from `{edit.old_path}`, out of the scope of"
    return None


def _baseline_additions(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Weakening]:
    """Yield a weakening for each file and rule with more entries in the baseline than before.

    An entry that follows its file or its note, or that gains its evidence, is not new.
    """

    def count_entries(snapshot: Snapshot) -> Counter[tuple[str, str, str]]:
        counts = Counter[tuple[str, str, str]]()
        for entry in baseline.read(snapshot).elements():
            counts[entry.path, entry.rule, "" if entry.rule.startswith("guard/") else entry.key] += 1
        return counts

    try:
        had = count_entries(before)
    except BadFile:
        had = Counter()
    has, note_paths = count_entries(after), _note_paths_by_name(after)
    moves = {edit.old_path: edit.new_path for edit in edits}
    followed = Counter(
        (moves.get(path) or note_paths.get(paths.name(path), path), rule, key)
        for path, rule, key in (had - has).elements()
    )
    added = Counter((path, rule) for path, rule, _ in (has - had - followed).elements())
    lines = _key_lines(decode_for_search(after.data(baseline.PATH))) if added else {}
    for (path, rule), number in added.items():
        what = f"excuses {count(number, 'more finding')} of `{rule}` in `{path}`"
        kind: Kind = "frozen" if rule.startswith("guard/") else "baseline"
        yield _make_weakening(baseline.PATH, lines.get(path, 0), kind, what)


def _key_lines(text: str) -> dict[str, int]:
    """Return the line number of each key in a JSON text that starts its line and opens an object."""
    keys = (re.match(r'\s*"(.*)": \{', line) for line in text.split("\n"))
    return {key[1]: number for number, key in enumerate(keys) if key}


def _looser_settings(old: Settings, after: Snapshot) -> Iterator[Weakening]:
    lines = decode_for_search(after.data(settings.PATH)).split("\n")
    for word, what in _describe_loosenings(old, after.settings):
        written = (n for n, text in enumerate(lines) if word in text and not text.lstrip().startswith("#"))
        yield _make_weakening(settings.PATH, next(written, 0), "settings", what)


def _describe_loosenings(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    """Yield, for each setting that is looser in `new`, a word that finds its line, and what it loosens."""
    for name in dict.fromkeys([*new.rules, *old.rules]):
        gate = name.partition("/")[0]
        was, now = (config.rules.get(name) or config.rules.get(gate) for config in (old, new))
        if now and _STRICTNESS[now] < _STRICTNESS[was or "error"]:
            yield name, f"turns `{name}` off" if now == "off" else f"makes `{name}` only a warning"
        elif was == "error" and not now:
            yield "rules", f"no longer holds `{name}` to be an error"
    narrowing = {"exclude": (old.exclude, new.exclude), "notes.ignore": (old.notes.ignore, new.notes.ignore)}
    for key, (had, has) in narrowing.items():
        for glob in has:
            if glob not in had:
                yield glob, f"adds `{glob}` to `{key}`, so that no rule looks there"
    widening = {
        "include": (old.include, new.include),
        "refs.include": (old.refs.include, new.refs.include),
        "review.require-note": (old.review.require_note, new.review.require_note),
    }
    for key, (had, has) in widening.items():
        for glob in had:
            if glob not in has:
                yield key.rpartition(".")[2], f"takes `{glob}` out of `{key}`"
