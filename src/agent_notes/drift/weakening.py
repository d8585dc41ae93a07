"""The ways in which a change gets round a guard or a rule, so that a reviewer sees each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.wording import count, encodable, printable, shortened
from agent_notes.config import settings
from agent_notes.config.settings import Settings
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places, succession
from agent_notes.guards import allows, guard, scanning
from agent_notes.guards.guard import Guard, Test
from agent_notes.guards.matching import Matcher, Source
from agent_notes.lint import baseline
from agent_notes.markdown.text import is_binary, searchable
from agent_notes.source.edits import FileEdit

_STRICTNESS = {"off": 0, "warning": 1, "error": 2}


class Weakening(Struct, frozen=True):
    path: str
    line: int
    what: str


def made_by(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> list[Weakening]:
    found = [
        *_of_guards(before, after),
        *_of_files(after, edits),
        *_of_baseline(before, after, edits),
        *_of_settings(before, after),
    ]
    return [Weakening(encodable(path), line + 1, printable(what)) for path, line, what in found]


Found = tuple[str, int, str]


def _of_guards(before: Snapshot, after: Snapshot) -> Iterator[Found]:
    standing, known = guard.in_force(after), {one.test for one in guard.in_force(before)}
    homes = {paths.name(path): path for path in places.candidates(after)}
    for old in guard.ended(before, after):
        if any(_is_as_strict(after, new.test, old.test) for new in standing):
            continue
        home = old.path if old.path in places.candidates(after) else homes.get(paths.name(old.path))
        successors = (
            new
            for new in standing
            if new.path == home and new.test not in known and new.test.kind == old.test.kind
        )
        if new := min(successors, key=lambda new: new.test.expression != old.test.expression, default=None):
            verb = "narrows" if new.test.expression == old.test.expression else "changes"
            yield (
                new.path,
                new.span.line,
                f"{verb} the guard of “{old.title}” that {old.test}; it now {new.test}",
            )
        else:
            line = old.span.line if home and home == old.path and after.data(home) == before.data(home) else 0
            yield home or old.path, line, f"{_fate(after, home)} the guard of “{old.title}” that {old.test}"


def _fate(after: Snapshot, home: str | None) -> str:
    if home is None:
        return "deletes a note, and so ends"
    if guard.is_in_force(after, home):
        return "removes"
    if succession.successor(after, home):
        return "supersedes a note, and so ends"
    return "takes a note out of force, and so ends"


def _is_as_strict(snapshot: Snapshot, new: Test, old: Test) -> bool:
    """Return whether `new` plainly refuses all that `old` did."""
    if (
        new.kind != old.kind
        or not set(new.exceptions) <= set(old.exceptions)
        or new.within not in ((), old.within)
    ):
        return False
    is_widened = new.kind == "forbid" and (
        new.expression.startswith(f"{old.expression}|") or new.expression.endswith(f"|{old.expression}")
    )
    if new.expression != old.expression and not is_widened:
        return False
    # A glob that the new scope matches as if it were a path is inside it, which the files then confirm.
    is_inside = all(glob in new.scope or paths.matcher(new.scope).match(glob) for glob in old.scope)
    return is_inside and all(map(new.covers, filter(old.covers, scanning.files(snapshot))))


def _of_files(after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Found]:
    for edit in edits:
        if not edit.new_path or paths.within(edit.path, after.dialect.folder):
            continue
        for allow in allows.added(edit):
            reason = (
                f": {shortened(allow.reason, 200)}"
                if allow.reason
                else ", with no reason, so it allows nothing"
            )
            yield edit.path, allow.span.line, f"adds an allow comment for `{allow.note}`{reason}"
        for one in guard.in_force(after):
            if escape := _escape(one, edit):
                yield edit.path, 0, f"{escape} the guard of “{one.title}” that {one.test}"


def _escape(one: Guard, edit: FileEdit) -> str | None:
    """Say how a file that a guard covered has slipped out of its sight."""
    if not one.test.expression or not edit.old_path or not one.test.covers(edit.old_path):
        return None
    if one.test.covers(edit.path):
        is_hidden = is_binary(edit.after) and not is_binary(edit.before)
        return "is no longer text, or is too large, and so is not read by" if is_hidden else None
    try:
        breaks = one.test.kind == "require" or Matcher(one.test).breaches(
            Source(edit.path, searchable(edit.after))
        )
    except TimeoutError:
        return None
    return f"moves from `{edit.old_path}`, out of the scope of" if breaks else None


def _of_baseline(before: Snapshot, after: Snapshot, edits: Sequence[FileEdit]) -> Iterator[Found]:
    try:
        old = baseline.read(before)
    except BadFile:
        old = Counter()
    # An entry that follows its file, or that gains its evidence, is not new.
    moves = {edit.old_path: edit.path for edit in edits if edit.old_path}
    notes = {paths.name(path): path for path in places.candidates(after)}

    def place(path: str) -> str:
        is_note = paths.within(path, after.dialect.folder)
        return (
            notes.get(paths.name(path), path)
            if is_note and moves.get(path, path) == path
            else moves.get(path, path)
        )

    had = Counter((place(entry.path), entry.rule, entry.key) for entry in old.elements())
    has = Counter((entry.path, entry.rule, entry.key) for entry in baseline.read(after).elements())
    added = Counter((path, rule) for path, rule, _ in (has - had).elements())
    lines = _quoted_lines(searchable(after.data(baseline.PATH))) if added else {}
    for (path, rule), number in sorted(added.items(), key=lambda item: not item[0][1].startswith("guard/")):
        yield (
            baseline.PATH,
            lines.get(path, 0),
            f"excuses {count(number, 'more finding')} of `{rule}` in `{path}`",
        )


def _quoted_lines(text: str) -> dict[str, int]:
    """Return the line of each key of a JSON text that has one on a line."""
    keys = (re.match(r'\s*"(.*)": \{', line) for line in text.split("\n"))
    return {key[1]: number for number, key in enumerate(keys) if key}


def _of_settings(before: Snapshot, after: Snapshot) -> Iterator[Found]:
    old, new = before.settings, after.settings
    lines = searchable(after.data(settings.PATH)).split("\n") if old != new else []

    def line(word: str) -> int:
        return next(
            (n for n, text in enumerate(lines) if word in text and not text.lstrip().startswith("#")), 0
        )

    for name in dict.fromkeys([*new.rules, *old.rules]):
        was, now = _level(old, name), _level(new, name)
        if now and _STRICTNESS[now] < _STRICTNESS[was or "error"]:
            yield (
                settings.PATH,
                line(name),
                f"turns `{name}` off" if now == "off" else f"makes `{name}` only a warning",
            )
        elif was == "error" and not now:
            yield settings.PATH, 0, f"no longer holds `{name}` to be an error"
    for key, had, has in (
        ("exclude", old.exclude, new.exclude),
        ("notes.ignore", old.notes.ignore, new.notes.ignore),
    ):
        for glob in _missing(has, had):
            yield settings.PATH, line(glob), f"adds `{glob}` to `{key}`, so that no rule looks there"
    for key, had, has in (
        ("include", old.include, new.include),
        ("refs.include", old.refs.include, new.refs.include),
        ("review.require-note", old.review.require_note, new.review.require_note),
    ):
        for glob in _missing(had, has):
            yield settings.PATH, 0, f"takes `{glob}` out of `{key}`"


def _level(found: Settings, name: str) -> str | None:
    return found.rules.get(name) or found.rules.get(name.partition("/")[0])


def _missing(globs: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    return [glob for glob in globs if glob not in others]
