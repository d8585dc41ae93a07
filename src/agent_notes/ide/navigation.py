"""This module answers hover, go-to-definition, references and the renaming of a heading in Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import shortened
from agent_notes.config.dialect import DECISION, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.documents import citations, sealed_links, seals, targets
from agent_notes.edits.change import Change
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import succession
from agent_notes.formats.notes.note import Note
from agent_notes.ide import directory
from agent_notes.ide.edits import EditText, plan_operation
from agent_notes.lint.rules import START
from agent_notes.markdown import escaping, rendering
from agent_notes.markdown.facts import Heading, Link
from agent_notes.markdown.text import Edit, Span
from agent_notes.retrieval import excerpts, rejections

_MAX_EXCERPT_LENGTH = 400
_MAX_LABEL_LENGTH = 1000


class Location(NamedTuple):
    path: str
    span: Span


def link_at(document: Document, at: Span) -> Link | None:
    """Return the link whose destination or label holds the cursor, or None."""
    line = document.line(at.line)
    for link in document.facts.links:
        is_near = link.span.column - _MAX_LABEL_LENGTH <= at.column <= link.span.end_column
        if link.span.line == at.line and is_near and _link_label_start_column(line, link) <= at.column:
            return link
    return None


def _link_label_start_column(line: str, link: Link) -> int:
    depth = 0
    if line[: link.span.column].rstrip("<( \t:").endswith("]"):
        for column in range(link.span.column - 1, max(-1, link.span.column - _MAX_LABEL_LENGTH), -1):
            depth += (line[column] == "]") - (line[column] == "[")
            if depth == 0 and line[column] == "[":
                return column
    return link.span.column


def heading_at(document: Document, at: Span) -> Heading | None:
    for heading in document.facts.headings:
        if heading.line <= at.line <= heading.span.end_line:
            return heading
    return None


def destination(snapshot: Snapshot, source: str, link: Link) -> Location | None:
    """Return the place that a link in `source` leads to, or None if it is missing or outside the project."""
    target = sealed_links.resolve_link(snapshot, source, link)
    if paths.leaves_root(target) or not snapshot.exists(target):
        return None
    if heading := _find_heading(snapshot, target, link.fragment):
        return Location(target, heading.span)
    line = re.match(r"L(\d{1,9})", link.fragment)
    return Location(target, Span.at(max(0, int(line[1]) - 1)) if line else START)


def locate_verdict(snapshot: Snapshot, path: str) -> Location:
    """Return the place where a note says what it decides or proposes, or why it was rejected."""
    note = notes.read(snapshot, path)
    if note and note.lifecycle is Lifecycle.REJECTED:
        return Location(path, Span.at(note.in_header_dialect().status_line or 0))
    return Location(path, Span.at(excerpts.quote_decision(note)[0]) if note else START)


def _find_heading(snapshot: Snapshot, path: str, fragment: str) -> Heading | None:
    document = snapshot.document(path) if fragment and paths.is_markdown(path) else None
    return document.headings_by_slug.get(fragment) if document else None


def hover(snapshot: Snapshot, path: str, fragment: str = "") -> list[str]:
    """Return paragraphs of plain text about a page: its title, its status or path, and an excerpt."""
    document = snapshot.document(path) if paths.is_markdown(path) else None
    if not document:
        return []
    note, heading = notes.read(snapshot, path), _find_heading(snapshot, path, fragment)
    about = list(_describe_status(note)) if note else [path]
    if note and not heading:
        sections = (rejections.section(note, name) for name in (DECISION, PROPOSAL, PROBLEM))
        heading = next(filter(None, (*sections, *note.sections)), None)
    heading = heading or next(iter(document.facts.headings), None)
    bounds = (heading.end_line, document.section_end(heading)) if heading else ()
    for start, end in document.blocks(*bounds):
        block = " ".join(document.lines[start:end])
        if document.in_code(start) or block.startswith("#"):
            continue
        if text := rendering.visible_text(block[: 4 * _MAX_EXCERPT_LENGTH]).strip():
            about.append(shortened(text, _MAX_EXCERPT_LENGTH))
            break
    return [directory.title(snapshot, path), *about]


def _describe_status(note: Note) -> Iterator[str]:
    if successors := succession.successor_chain(note.snapshot, note.place.path):
        yield f"Superseded by “{directory.title(note.snapshot, successors[-1])}”, in {successors[-1]}"
    yield " · ".join(filter(None, (note.lifecycle, note.place.note_class, note.place.date)))
    if note.lifecycle is Lifecycle.REJECTED and note.reason:
        yield f"Rejected because: {rendering.visible_text(note.reason)}"


def references(snapshot: Snapshot, document: Document, at: Span, *, with_heading: bool) -> list[Location]:
    """Return the links to what is at the cursor: a link's target, a heading, or else the whole file.

    Citations of a whole file count too. `with_heading` adds the place of the heading itself.
    """
    target, fragment = document.path, ""
    if link := link_at(document, at):
        target = snapshot.layout.real(sealed_links.resolve_link(snapshot, document.path, link))
        fragment = link.fragment
    elif (heading := heading_at(document, at)) and heading.level > 1:
        fragment = heading.slug
    links = [(document.path, link) for document, link in targets.links_to(snapshot, {target})]
    found = [Location(path, link.span) for path, link in links if not fragment or link.fragment == fragment]
    if not fragment:
        linked = {(path, link.span.line) for path, link in links}
        for path, data in targets.files_mentioning(snapshot, {paths.name(target)}):
            for citation in citations.find_note_citations(snapshot.dialect, data, path):
                if citation.path == target and (path, citation.span.line) not in linked:
                    found.append(Location(path, citation.span))
    if with_heading and (heading := _find_heading(snapshot, target, fragment)):
        found.append(Location(target, heading.span))
    return sorted(found)


def heading_to_rename(snapshot: Snapshot, document: Document, at: Span) -> Heading | None:
    """Return the heading at the cursor, or None. Raise `Refused` in a sealed file."""
    if seals.is_sealed(snapshot, document.path):  # After a plain None, an editor would ask its next provider.
        raise Refused("this file is sealed in the archive, so nothing in it can be renamed")
    return heading_at(document, at)


def rename(snapshot: Snapshot, document: Document, at: Span, title: str) -> Change:
    """Plan the change that gives the heading at the cursor a new title and repairs the links to it."""
    if not (heading := heading_to_rename(snapshot, document, at)):
        raise Refused(f"only a heading can be renamed here; to rename the file, use {command('move')}")
    if not (title := escaping.one_line(title)):
        raise Refused("a heading needs some text")
    operation = EditText(f"Rename “{heading.text}”", document.path, (Edit(heading.span, title),))
    return plan_operation(snapshot, operation)
