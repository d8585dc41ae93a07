"""This module parses guards, and says which of them are in force."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import one_of, shortened, suggest
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import guard_blocks, passages, places, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.guard_blocks import Block
from agent_notes.formats.notes.note import Note
from agent_notes.markdown.text import Span

if TYPE_CHECKING:
    import regex

Kind = Literal["forbid", "require", "forbid-path"]

KINDS: tuple[Kind, ...] = ("forbid", "require", "forbid-path")
_KEYS = (*KINDS, "in", "except")
_MAX_REASON_LENGTH = 400
_MAX_EXPRESSION_LENGTH = 2000
_MAX_REPEATS = 1_000_000
_COUNT = lazy_regex(r"([)}]?)\s*\{\s*(\d{1,20})")
_RECURSION = lazy_regex(r"\(\?(?:R|[+-]?\d|&|P[>&])")
_LINE_BREAK = lazy_regex(r"\A(?:[^\\\[]|\\[^n])*\\n(?![?*])")


class Invalid(Exception):
    """This error says why a block is not a valid guard, and what to write instead."""


class Condition(NamedTuple):
    """What a guard asks of the code."""

    kind: Kind
    expression: str
    """The regular expression, which is empty for `forbid-path`."""
    scope: tuple[str, ...]
    """The globs of `in` or, for `forbid-path`, the forbidden globs."""
    exceptions: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    """The globs of `in` for a `forbid-path`, where they are optional."""

    def covers(self, path: str) -> bool:
        """Return whether `path` is in the guard's scope, and is none of its exceptions."""
        if not paths.matcher(self.scope).match(path):
            return False
        if self.within and not paths.matcher(self.within).match(path):
            return False
        return not self.exceptions or not paths.matcher(self.exceptions).match(path)

    def after_moves(self, moves: Mapping[str, str]) -> "Condition":
        """Return the same condition for code that has moved, as a move rewrites it in its note."""

        def move_globs(key: str, globs: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(guard_blocks.moved_glob(key, glob, moves) for glob in globs)

        return self._replace(
            scope=move_globs(self.kind if self.kind == "forbid-path" else "in", self.scope),
            exceptions=move_globs("except", self.exceptions),
            within=move_globs("in", self.within),
        )

    def compiled(self) -> "regex.Pattern[str]":
        # Unlike `re`, it can be stopped. It takes 9 ms to import, and most projects have no guard.
        import regex

        return regex.compile(self.expression, regex.MULTILINE)

    def __str__(self) -> str:
        glob_lists = (self.scope, self.within, self.exceptions)
        scope, within, exceptions = (", ".join(f"`{glob}`" for glob in globs) for globs in glob_lists)
        if self.kind == "forbid-path":
            summary = f"forbids the path {scope}" + (f" in {within}" if within else "")
        else:
            summary = f"{self.kind}s `{shortened(self.expression, 100)}` in {scope}"
        return f"{summary}, except {exceptions}" if exceptions else summary


class Guard(NamedTuple):
    path: str
    """The main file of the guard's note."""
    span: Span
    title: str
    reason: str
    condition: Condition
    number: int
    """The guard's place among the blocks of its note, from 1."""


def parse(toml: str) -> Condition:
    """Return what a block's text asks, or raise `Invalid`."""
    import tomllib  # It takes 4 ms to import, and most projects have no guard.

    try:
        table = tomllib.loads(toml)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "write an expression in straight single quotes, as in `forbid = '\\bredis\\b'`"
        raise Invalid(f"this is not valid TOML: {error}; {remedy}") from None
    return from_table(table)


def from_table(table: dict[str, Any]) -> Condition:
    """Return the condition that a block's parsed TOML gives, or raise `Invalid`."""
    if unknown := [key for key in table if key not in _KEYS]:
        raise Invalid(f"`{unknown[0]}` is not a key of a guard; {suggest(unknown[0], _KEYS)}")
    kinds = [kind for kind in KINDS if kind in table]
    if len(kinds) != 1:
        raise Invalid(f"a guard has exactly one of {one_of(KINDS)}")
    kind, scope, exceptions = kinds[0], _parse_globs(table, "in"), _parse_globs(table, "except")
    if kind == "forbid-path":
        if not (forbidden := _parse_globs(table, kind)):
            raise Invalid("`forbid-path` names no path")
        return Condition(kind, "", forbidden, exceptions, scope)
    if not scope:
        raise Invalid(f'`{kind}` needs `in`, which names the files, such as "src/**", or "**" for all')
    condition = Condition(kind, table[kind], scope, exceptions)
    _check_expression(condition)
    return condition


def _parse_globs(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    globs = [value] if isinstance(value, str) else value
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise Invalid(f'`{key}` must be a glob in quotes, such as "src/**", or a list of them')
    for glob in globs:
        if not paths.is_glob(glob):
            raise Invalid(f"`{key}` holds `{glob}`; {paths.GLOB_ADVICE}")
    return tuple(globs)


def _check_expression(condition: Condition) -> None:
    """Raise `Invalid` if the regular expression is malformed, too costly, or matches every line."""
    import regex  # It takes 9 ms to import, and most projects have no guard.

    kind, expression = condition.kind, condition.expression
    if not isinstance(expression, str) or not expression:
        raise Invalid(f"`{kind}` must be one regular expression in quotes; join several with `|`")
    if "\b" in expression:
        raise Invalid(f"in double quotes `\\b` is a backspace; put `{kind}` in single quotes")
    if "\n" in expression or _LINE_BREAK.search(expression):
        raise Invalid(f"`{kind}` is tried on one line at a time, so it cannot hold a line break")
    if _RECURSION.search(expression):
        raise Invalid(f"`{kind}` cannot be recursive")
    # Counted repeats are unrolled as the expression is compiled, which no time-out stops.
    counts = [(before, max(1, int(number))) for before, number in _COUNT.findall(expression)]
    of_groups = prod(number for before, number in counts if before)
    repeats = of_groups * max((number for before, number in counts if not before), default=1)
    if len(expression) > _MAX_EXPRESSION_LENGTH or repeats > _MAX_REPEATS:
        raise Invalid(f"`{kind}` is too large an expression; split it into several guards")
    try:
        pattern = condition.compiled()
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        remedy = "put `\\` before a literal bracket"
        raise Invalid(f"`{kind}` is not a regular expression: {error}; {remedy}") from None
    if pattern.search("") and pattern.search("\0"):
        raise Invalid(f"`{kind}` matches every line; look for a stray `|`, `*` or `?`")


def in_note(note: Note) -> Iterator[Guard]:
    """Yield the note's guards, in force or not. A block that is invalid is left to its rule."""
    for number, block in enumerate(guard_blocks.find_blocks(note.document), 1):
        try:
            condition = parse(block.toml)
        except Invalid:
            continue
        yield Guard(note.place.path, block.info, note.title, _reason(note, block), condition, number)


def _reason(note: Note, block: Block) -> str:
    """Return the paragraph above the block, or if there is none the reason for a rejection."""
    above = passages.paragraphs(note.document, note.body_line, block.info.line)
    if not above or above[-1].is_heading:
        return passages.strip_markup(note.reason)
    sentences = list(passages.sentences(note.document, above[-1]))
    return passages.join_sentences(sentences, _MAX_REASON_LENGTH).text


def is_in_force(snapshot: Snapshot, main: str) -> bool:
    """Return whether a note binds the code: it is implemented or rejected, and not wholly superseded."""
    place = places.notes(snapshot).get(main)
    is_decided = place is not None and place.lifecycle in (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)
    return is_decided and not succession.successor(snapshot, main)


def notes_in_force(snapshot: Snapshot) -> list[str]:
    """Return the main file of each note that binds the code."""
    return [main for main in places.notes(snapshot) if is_in_force(snapshot, main)]


def may_have_guards(snapshot: Snapshot) -> bool:
    """Return whether the `guard` gate could have anything to say, without parsing a note."""
    return any(guard_blocks.may_hold_guard(snapshot.data(path) or b"") for path in places.all_pages(snapshot))


@per_snapshot
def in_force(snapshot: Snapshot) -> list[Guard]:
    """Return the guards of all the notes that are in force."""
    found: list[Guard] = []
    for path, place in places.notes(snapshot).items():
        is_archived = place.lifecycle is Lifecycle.ARCHIVED
        if is_archived or not guard_blocks.may_hold_guard(snapshot.data(path) or b""):
            continue
        if is_in_force(snapshot, path) and (note := notes.read(snapshot, path)):
            found += in_note(note)
    return found


def ended(before: Snapshot, after: Snapshot) -> list[Guard]:
    """Return the guards of `before` whose condition no note of `after` has."""
    if not in_force(before):
        return []
    kept = {guard.condition for guard in in_force(after)}
    return [guard for guard in in_force(before) if guard.condition not in kept]
