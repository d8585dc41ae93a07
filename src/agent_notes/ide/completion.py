"""What can be typed at a place: a link, a fragment, a status, a section, or a whole skeleton."""

import datetime
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import skeleton, starting
from agent_notes.formats.notes.note import Note
from agent_notes.ide import directory
from agent_notes.markdown import destinations
from agent_notes.markdown.text import Edit, Span

MOST_ITEMS = 50

_OPEN_LINK = re.compile(
    r"(?:\]\(|^ {0,3}\[(?!\^)[^\]]+\]:[ \t]+)(?P<angle><?)(?P<typed>[^()<>\[\]\"]{0,300})$"
)
_REST_OF_LINK = re.compile(r"[^\s()<>]*(?=[)>]|[ \t]+[\"']|$)")


class ItemKind(Enum):
    FILE = auto()
    HEADING = auto()
    TEXT = auto()


class Item(NamedTuple):
    kind: ItemKind
    label: str
    detail: str
    edit: Edit
    typed: str
    """What the item was matched against. The editor must not filter again by its own lights."""


def complete(snapshot: Snapshot, path: str, line: int, column: int) -> list[Item]:
    document = snapshot.document(path)
    if not document or line >= len(document.lines) or document.in_code(line):
        return []
    before, after = document.lines[line][:column], document.lines[line][column:]
    if link := _OPEN_LINK.search(before[-400:]):
        rest = _REST_OF_LINK.match(after)
        span = Span.on(line, column - len(link["typed"]), column + (rest.end() if rest else 0))
        in_code = before.count("`") % 2 and "`" in after
        is_external = re.match(r"[a-z][a-z0-9+.-]*:|/", link["typed"], re.IGNORECASE)
        found = (
            [] if in_code or is_external else _links(snapshot, path, span, link["typed"], bool(link["angle"]))
        )
        return list(islice(found, MOST_ITEMS))
    note = notes.active(snapshot, path)
    return list(_in_note(note, line, before)) if note else []


def _links(snapshot: Snapshot, source: str, span: Span, typed: str, enclosed: bool) -> Iterator[Item]:
    written, has_fragment, fragment = typed.partition("#")
    if has_fragment:
        target = paths.resolve(paths.parent(source), unquote(written)) if written else source
        span = Span.on(span.line, span.column + len(written) + 1, span.end_column)
        document = snapshot.document(target) if paths.is_markdown(target) else None
        words = re.split(r"[\s-]+", unquote(fragment).casefold())
        for heading in document.facts.headings if document else ():
            if heading.slug and all(word in heading.slug for word in words):
                detail = f"{'#' * heading.level} {heading.text}"
                yield Item(ItemKind.HEADING, heading.slug, detail, Edit(span, heading.slug), fragment)
        return
    language = companions.language(snapshot, source)
    for entry in directory.matching(snapshot, unquote(typed)):
        edition = entry.edition(language)
        if edition.path != source:
            relative = destinations.between(source, edition.path, enclosed=enclosed)
            yield Item(
                ItemKind.FILE, edition.title, entry.standing or edition.path, Edit(span, relative), typed
            )


def _in_note(note: Note, line: int, before: str) -> Iterator[Item]:
    dialect, document, span = note.dialect, note.document, note.document.line_span(line)
    status = dialect.status_line(note.lifecycle)
    if re.fullmatch(r"\s*(?:#+ ?|\w*)\s*", document.text):
        topic = (
            paths.name(note.path).removesuffix(".md").removeprefix(f"{note.place.date}-").replace("-", " ")
        )
        tag, day = companions.language(note.snapshot, note.path), note.place.day or datetime.date.today()
        text = starting.text(note.snapshot, note.place.path, tag, topic[:1].upper() + topic[1:], {}, day)
        yield Item(
            ItemKind.TEXT,
            "Note skeleton",
            f"The sections of a note in {note.place.folders[0]}/",
            Edit(span, text),
            before,
        )
        return
    is_status_place = line == note.status_line or (note.status_line is None and 0 < line < len(document.head))
    if is_status_place and (line == note.status_line or status.casefold().startswith(before.casefold())):
        for word in dialect.statuses[note.lifecycle]:
            text = dialect.status_line(note.lifecycle, word=word)
            if not (note.lifecycle is Lifecycle.REJECTED and document.lines[line].startswith(text)):
                yield Item(ItemKind.TEXT, text.strip(), "Agrees with the folder", Edit(span, text), before)
    elif typed := re.fullmatch(r"##? ?(.*)", before) if line > note.title_line else None:
        for name in skeleton.section_names(dialect, note.lifecycle):
            heading = dialect.spellings(name)[0]
            if not note.section(name) and heading.casefold().startswith(typed[1].casefold()):
                yield Item(
                    ItemKind.TEXT, f"## {heading}", "A required section", Edit(span, f"## {heading}"), before
                )
