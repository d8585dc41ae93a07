"""What can be typed at a place: a link, a name in the code, a status, a section, a guard or a skeleton."""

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
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, skeleton, starting
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.ide import code_completion, directory, snippets
from agent_notes.ide.subject import Subject
from agent_notes.markdown import destinations
from agent_notes.markdown.text import Edit, Span, encode
from agent_notes.source.vocabulary import Names

MOST_ITEMS = 50
_MOST_SOURCE_FILES = 15

_OPEN_LINK = re.compile(
    r"(?:\]\(|^ {0,3}\[(?!\^)[^\]]+\]:[ \t]+)(?P<angle><?)(?P<typed>[^()<>\[\]\"]{0,300})$"
)
_REST_OF_LINK = re.compile(r"[^\s()<>]*(?=[)>]|[ \t]+[\"']|$)")

_OPEN_SPAN = re.compile(r"(?<![`\\])`(?P<typed>[^`\s]{0,200})$")
_GUARD = re.compile(r"(?P<margin> *)(?:```(?P<info>[a-z]*)|(?P<word>gua(?:rd?)?))")


class ItemKind(Enum):
    FILE = auto()
    HEADING = auto()
    TEXT = auto()
    NAME = auto()
    SNIPPET = auto()
    """Its text is in the snippet syntax."""


class Item(NamedTuple):
    kind: ItemKind
    label: str
    detail: str
    edit: Edit
    typed: str
    """What the item was matched against. The editor must not filter again by its own lights."""


def complete(
    snapshot: Snapshot, path: str, line: int, column: int, known: Names, *, is_invoked: bool
) -> list[Item]:
    """`is_invoked` says that the user asked for the menu, which otherwise opened at a character."""
    document = snapshot.document(path)
    if not document or line >= len(document.lines):
        return []
    before, after = document.lines[line][:column], document.lines[line][column:]
    if notes.read(snapshot, path) and (guards := list(_guards(document, line, is_invoked))):
        return guards
    if document.in_code(line):
        return []
    if (typed := in_code_span(snapshot, document, line, column)) is not None:
        return _code(snapshot, document, Span.on(line, column - len(typed), column), known)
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


def in_code_span(snapshot: Snapshot, document: Document, line: int, column: int) -> str | None:
    """Return what has been typed of a code span in a note, if the cursor is in one."""
    if not notes.read(snapshot, document.path) or line >= len(document.lines) or document.in_code(line):
        return None
    before = mentions.open_above(document, line) + document.lines[line][:column]
    found = _OPEN_SPAN.search(mentions.without_code(before, " "))
    return found["typed"] if found else None


def _code(snapshot: Snapshot, document: Document, span: Span, known: Names) -> list[Item]:
    line, subject = document.lines[span.line], Subject(snapshot, document)
    typed, after = line[span.column : span.end_column], line[span.end_column :]
    # What follows the cursor is replaced only inside a span that is closed, and is otherwise prose.
    rest = re.match(r"[\w./-]*(?=[^`\s]*`(?!\w))", after)
    end = span.end_column + (rest.end() if rest else 0)
    name = re.split(r"\W", typed)[-1]
    found: list[tuple[tuple[int, ...], Item]] = []
    if "/" not in typed and (name or not typed):
        word = Span.on(
            span.line, span.end_column - len(name), min(end, span.end_column + len(re.split(r"\W", after)[0]))
        )
        found += (
            (match.rank[:2], Item(ItemKind.NAME, match.text, match.path, Edit(word, match.text), name))
            for match in code_completion.names_for(known, subject, name, MOST_ITEMS)
        )
    whole = Span.on(span.line, span.column, end)
    found += (
        (match.rank[:2], Item(ItemKind.FILE, match.text, "", Edit(whole, match.text), typed))
        for match in code_completion.paths_for(
            snapshot, subject, typed, MOST_ITEMS if "/" in typed else _MOST_SOURCE_FILES
        )
    )
    is_path_first = "." in typed
    found.sort(key=lambda entry: (is_path_first and entry[1].kind is ItemKind.NAME, entry[0]))
    return [item for _, item in found[:MOST_ITEMS]]


def _guards(document: Document, line: int, is_invoked: bool) -> Iterator[Item]:
    """A bare fence opens no menu by itself, or Enter would turn every code block into a guard."""
    typed = _GUARD.fullmatch(document.lines[line])
    if not typed or not "guard".startswith(typed["info"] or "") or (typed["info"] == "" and not is_invoked):
        return
    block = next((block for block in document.facts.code if block[0] <= line < block[1]), None)
    if block and (block[0] < line or typed["word"]):
        return
    span = Span.on(line, typed.end("margin"), typed.end())
    for kind, (meaning, body) in snippets.GUARDS.items():
        edit = Edit(span, f"```guard\n{body}\n```")
        yield Item(ItemKind.SNIPPET, f"guard: {kind}", meaning, edit, typed[0].lstrip())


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

    def link(target: str, label: str, detail: str) -> Item:
        edit = Edit(span, destinations.between(source, target, enclosed=enclosed))
        return Item(ItemKind.FILE, label, detail, edit, typed)

    language, page = companions.language(snapshot, source), snapshot.document(source)
    code = (
        code_completion.files_for(snapshot, Subject(snapshot, page), unquote(typed), _MOST_SOURCE_FILES)
        if page
        else []
    )
    entries = (
        entry
        for entry in directory.matching(snapshot, unquote(typed))
        if entry.edition(language).path != source
    )
    for entry in islice(entries, MOST_ITEMS - len(code)):
        edition = entry.edition(language)
        yield link(edition.path, edition.title, entry.standing or edition.path)
    yield from (link(path, paths.name(path), path) for path in code)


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
            ItemKind.SNIPPET,
            "Note skeleton",
            f"The sections of a note in {note.place.folders[0]}/",
            Edit(span, snippets.with_stops(Document(note.path, encode(text)))),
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
