"""This module finds the passages of a note in which an idea was rejected."""

from collections.abc import Iterator
from itertools import pairwise

from agent_notes.base.patterns import lazy_regex
from agent_notes.config import presets
from agent_notes.config.dialect import ALTERNATIVES, PROBLEM, Lifecycle
from agent_notes.formats.notes import languages, skeleton
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import inline
from agent_notes.markdown.facts import Heading

_ITEM = lazy_regex(r" ?(?:[-*+]|\d+[.)])\s")
_NOTHING = lazy_regex(r"(?i)\W*(?:(?:not recorded|none|未记录|无)\W*|n/a\b.*)")
_ENTRY_PART = lazy_regex(r"(?i)#{4,}\W*(?:pros|cons|(?:dis)?advantages|details|description|[优缺]点)\W*")
_COMMENT = lazy_regex(rf"(?ms)^ {{0,3}}{inline.COMMENT}")
_TABLE_RULE = lazy_regex(r"[\s|:-]+")


def section(note: Note, name: str) -> Heading | None:
    """Return the heading of the section with this English name, or None if the note has no such section.

    A translation's headings vary, so its section is the one at the same position as the main file's.
    """
    if note.record:
        return note.section(name)
    main, sections = notes.read(note.snapshot, note.place.path), note.document.sections
    original = main and main.section(name)
    if main and original and len(main.document.sections) == len(sections):
        return sections[main.document.sections.index(original)]
    translated = (heading for heading in sections if presets.is_translated_section(heading.title, name))
    return note.section(name) or next(translated, None)


def alternative_lines(note: Note) -> set[int]:
    """Return the numbers of the lines in which a note discusses other ideas than its own."""
    if note.record:
        return {line for lines in note.record.options.weighing for line in lines}
    return _find_section_lines(note, ALTERNATIVES)


def undecided_lines(note: Note) -> set[int]:
    """Return the numbers of the lines that decide nothing: problem, alternatives and a record's asides."""
    background = note.record.asides if note.record else _find_section_lines(note, PROBLEM)
    return alternative_lines(note) | background


def _find_section_lines(note: Note, name: str) -> set[int]:
    heading = section(note, name)
    return set(range(heading.line, note.document.section_end(heading))) if heading else set()


def alternatives(note: Note) -> list[tuple[int, int]]:
    """Return the start and end line of each alternative: a subsection, list item, table row or paragraph.

    The reason for which a reopened note was rejected counts as one.
    """
    if note.record:
        return list(dict.fromkeys((lost.lines.start, lost.lines.stop) for lost in note.record.options.lost))
    heading = section(note, ALTERNATIVES)
    label = languages.phrase(languages.dialect_of(note), "rejected-before")
    entries = [(at, at + 1) for at, line in enumerate(note.document.head) if line.startswith(label)]
    if not heading:
        return entries
    end = note.document.section_end(heading)
    lines = _blank_comments(note.document.lines, heading.end_line, end)
    for start, stop in pairwise([*_find_entry_starts(note, lines, heading.end_line, end), end]):
        # A heading with nothing under it only groups the entries that follow.
        if not lines[start].startswith("#") or not all(map(skeleton.is_unwritten, lines[start + 1 : stop])):
            entries.append((start, stop))
    return entries


def losing_option_names(note: Note, start: int) -> str:
    """Return the losing options' names if a record's paragraph at `start` also names the winner, else ""."""
    lost = note.record.options.lost if note.record else []
    return ", ".join(option.name for option in lost if option.is_in_sentence and option.lines.start == start)


def rejected_alternatives(note: Note) -> list[tuple[int, int]]:
    """Return the start and end line of each of the note's alternatives that counts as a rejection.

    A rejected note has none, since an alternative to the idea that lost is often what the team kept. A record
    of unknown standing may be a rejected one.
    """
    return [] if note.lifecycle in (Lifecycle.REJECTED, Lifecycle.UNKNOWN) else alternatives(note)


def _blank_comments(lines: list[str], first: int, end: int) -> list[str]:
    """Return all the lines, with each HTML comment that starts a line from `first` to `end` blanked out."""
    shown = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(lines[first:end]))
    return [*lines[:first], *shown.split("\n"), *lines[end:]]


def _find_entry_starts(note: Note, lines: list[str], first: int, end: int) -> Iterator[int]:
    """Yield the number of the first line of each alternative between lines `first` and `end`."""
    opener = ""
    for block_start, stop in note.document.blocks(first, end):
        start = next((number for number in range(block_start, stop) if lines[number].strip()), block_start)
        line = lines[start]
        if opener == "#" and _ENTRY_PART.fullmatch(line):
            continue
        if line.startswith("#"):
            opener = "#"
            yield start
        elif opener == "#":
            continue  # What follows a heading belongs to it.
        elif _NOTHING.fullmatch(line) or note.document.in_code(start) or skeleton.is_unwritten(line):
            continue
        elif line.startswith(("**", "__")):
            opener = "*"
            yield start
        elif opener == "*":
            continue  # What follows a bold lead belongs to it.
        elif _ITEM.match(line):
            yield from (n for n in range(start, stop) if _ITEM.match(lines[n]))
        elif stop > start + 1 and "|" in line and _TABLE_RULE.fullmatch(lines[start + 1]):
            yield from range(start + 2, stop)
        elif not line.rstrip().endswith((":", "：")):
            yield start
