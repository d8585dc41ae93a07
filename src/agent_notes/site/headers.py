"""This module finds a note's top lines that its page shows in another way, so that nothing is said twice."""

from typing import NamedTuple

from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.formats.notes import succession, superseding
from agent_notes.formats.notes.note import ARCHIVED_KEY, Note


class Header(NamedTuple):
    lines: set[int]
    """The numbers of the lines that the page leaves out of the note's text."""
    reason: str
    """Why the note was rejected, in Markdown, unless its text says so."""
    archived: str
    """The date on which the note was archived, or an empty string."""
    names_successor: bool
    """Whether the note's text opens by naming a successor, in its author's words."""


def read(note: Note) -> Header:
    """Return the note's title, status and like lines that its page leaves out, and what they say."""
    document, headed = note.document, note.in_header_dialect()
    lines = {*_title_lines(note), *_language_switch_lines(note)}
    if headed.status_line is not None and headed.status and (headed.reason or not headed.status.rest):
        lines.add(headed.status_line)
    archived, label = "", headed.dialect.archived_label
    if note.lifecycle is Lifecycle.ARCHIVED and not note.record:
        archived = note.field(ARCHIVED_KEY)
        for number, line in enumerate(document.head):
            if label and line.startswith(label) and not line.removeprefix(label).strip("0123456789- "):
                archived = line.removeprefix(label).strip()
                lines.add(number)
    names_successor = False
    opening = range(document.facts.body_line, note.sections[0].line if note.sections else len(document.lines))
    for claim in succession.claims(note):
        if claim.span.line not in opening or succession.is_void(note.snapshot, claim.new):
            continue
        if not note.record and superseding.is_bare(note, claim):
            lines.add(claim.span.line)
        elif claim.old == note.place.path:
            names_successor = True
    is_in_text = headed.status_line not in lines and (headed.status_line or 0) >= opening.start
    return Header(lines, "" if is_in_text else note.reason, archived, names_successor)


def _title_lines(note: Note) -> range:
    headings = note.document.facts.headings
    title = headings[0] if headings and headings[0].level == 1 else None
    if note.record:
        title = note.record.outline.title
    return range(title.line, title.end_line) if title else range(0)


def _language_switch_lines(note: Note) -> list[int]:
    """Return the lines above the first section that hold little but a link to another language's file."""
    document, found = note.document, []
    for link in document.facts.links:
        line, target = link.span.line, targets.target(note.path, link)
        if line >= len(document.head):
            break
        is_sibling = target != note.path and companions.main_file(note.snapshot, target) == note.place.path
        if is_sibling and len(document.lines[line]) - len(link.written) < 30:
            found.append(line)
    return found
