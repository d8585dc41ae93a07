"""The passages of a note in which an idea was turned down."""

import re
from collections.abc import Iterator

from agent_notes.config import presets
from agent_notes.config.dialect import ALTERNATIVES, Lifecycle
from agent_notes.formats.notes import languages, skeleton
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.markdown.facts import Heading

_ITEM = re.compile(r" ?(?:[-*+]|\d+[.)])\s")
_NOTHING = re.compile(r"(?i)\W*(?:not recorded|none|n/a|未记录|无)\W*")
_TABLE_RULE = re.compile(r"[\s|:-]+")


def section(note: Note, name: str) -> Heading | None:
    """A translation's headings vary, so its section is the one at the same position as the main file's."""
    main = notes.read(note.snapshot, note.place.path)
    original = main and main.section(name)
    if main and original and len(main.document.sections) == len(note.document.sections):
        return note.document.sections[main.document.sections.index(original)]
    return note.section(name) or next(
        (heading for heading in note.document.sections if presets.is_translated_section(heading.title, name)),
        None,
    )


def alternatives(note: Note) -> list[tuple[int, int]]:
    """The line range of each entry: a subsection, a list item, a table row, or a paragraph.

    The reason for which a reopened note was rejected counts as one.
    """
    heading, label = (
        section(note, ALTERNATIVES),
        languages.phrase(languages.dialect_of(note), "rejected-before"),
    )
    entries = [
        (number, number + 1) for number, line in enumerate(note.document.head) if line.startswith(label)
    ]
    if not heading:
        return entries
    end = note.document.section_end(heading)
    lines, starts = note.document.lines, list(_entry_starts(note, heading.end_line, end))
    for start, stop in zip(starts, [*starts[1:], end], strict=False):
        # A heading with nothing under it only groups the entries that follow.
        if not lines[start].startswith("#") or not all(map(skeleton.is_unwritten, lines[start + 1 : stop])):
            entries.append((start, stop))
    return entries


def turned_down(note: Note) -> list[tuple[int, int]]:
    """Return those of the note's `alternatives` that are rejections.

    A rejected note has none, since an alternative to the idea that lost is often what the team kept.
    """
    return [] if note.lifecycle is Lifecycle.REJECTED else alternatives(note)


def _entry_starts(note: Note, first: int, end: int) -> Iterator[int]:
    lines, opener = note.document.lines, ""
    for start, stop in note.document.blocks(first, end):
        line = lines[start]
        if line.startswith("#"):
            opener = "#"
            yield start
        elif (
            opener == "#"
            or _NOTHING.fullmatch(line)
            or note.document.in_code(start)
            or skeleton.is_unwritten(line)
        ):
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
