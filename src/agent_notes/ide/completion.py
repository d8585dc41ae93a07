"""This module completes a link, a name in the code, a status, a section, a guard or a note's skeleton."""

import datetime
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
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

_MAX_ITEMS = 50
_MAX_SOURCE_FILES = 15

_OPEN_LINK = lazy_regex(
    r"(?:\]\(|^ {0,3}\[(?!\^)[^\]]+\]:[ \t]+)(?P<angle><?)(?P<typed>[^()<>\[\]\"]{0,300})$"
)
_REST_OF_LINK = lazy_regex(r"[^\s()<>]*(?=[)>]|[ \t]+[\"']|$)")

_OPEN_SPAN = lazy_regex(r"(?<![`\\])`(?P<typed>[^`\s]{0,200})$")
_GUARD = lazy_regex(r"(?P<margin> *)(?:```(?P<info>[a-z]*)|(?P<word>gua(?:rd?)?))")


class ItemKind(Enum):
    FILE = auto()
    HEADING = auto()
    TEXT = auto()
    NAME = auto()
    SNIPPET = auto()
    """The item's text is in the snippet syntax."""


class Item(NamedTuple):
    kind: ItemKind
    label: str
    detail: str
    edit: Edit
    typed: str
    """The text that the item was matched against, which keeps the editor from filtering it out."""


def complete(
    snapshot: Snapshot, path: str, line: int, column: int, code_names: Names, *, is_invoked: bool
) -> list[Item]:
    """Return the completions at a position. `is_invoked` is false if a typed character opened the menu."""
    document = snapshot.document(path)
    if not document or line >= len(document.lines):
        return []
    before, after = document.lines[line][:column], document.lines[line][column:]
    if notes.read(snapshot, path) and (guards := list(_complete_guard(document, line, is_invoked))):
        return guards
    if document.in_code(line):
        return []
    if (typed := in_code_span(snapshot, document, line, column)) is not None:
        return _complete_code_span(snapshot, document, Span.on(line, column - len(typed), column), code_names)
    if link := _OPEN_LINK.search(before[-400:]):
        rest = _REST_OF_LINK.match(after)
        span = Span.on(line, column - len(link["typed"]), column + (rest.end() if rest else 0))
        in_code = before.count("`") % 2 and "`" in after
        is_external = re.match(r"[a-z][a-z0-9+.-]*:|/", link["typed"], re.IGNORECASE)
        if in_code or is_external:
            return []
        found = _complete_link(snapshot, path, span, link["typed"], bool(link["angle"]))
        return list(islice(found, _MAX_ITEMS))
    note = notes.read_active(snapshot, path)
    return list(_complete_note_structure(note, line, before)) if note else []


def in_code_span(snapshot: Snapshot, document: Document, line: int, column: int) -> str | None:
    """Return the text between a code span's backtick and the cursor, or None outside a note's code span."""
    if not notes.read(snapshot, document.path) or line >= len(document.lines) or document.in_code(line):
        return None
    before = mentions.open_span_above(document, line) + document.lines[line][:column]
    found = _OPEN_SPAN.search(mentions.blank_out_code(before, " "))
    return found["typed"] if found else None


def _complete_code_span(snapshot: Snapshot, document: Document, span: Span, code_names: Names) -> list[Item]:
    """Return the names and paths in the code that match the text typed at `span`, the best first."""
    line, subject = document.lines[span.line], Subject(snapshot, document)
    typed, after = line[span.column : span.end_column], line[span.end_column :]
    # What follows the cursor is replaced only inside a span that is closed, and is otherwise prose.
    rest = re.match(r"[\w./-]*(?=[^`\s]*`(?!\w))", after)
    end = span.end_column + (rest.end() if rest else 0)
    name = re.split(r"\W", typed)[-1]
    found: list[tuple[tuple[int, ...], Item]] = []
    if "/" not in typed and (name or not typed):
        word_end = min(end, span.end_column + len(re.split(r"\W", after)[0]))
        word = Span.on(span.line, span.end_column - len(name), word_end)
        for match in code_completion.names_for(code_names, subject, name, _MAX_ITEMS):
            item = Item(ItemKind.NAME, match.text, match.path, Edit(word, match.text), name)
            found.append((match.rank[:2], item))
    whole = Span.on(span.line, span.column, end)
    limit = _MAX_ITEMS if "/" in typed else _MAX_SOURCE_FILES
    for match in code_completion.paths_for(snapshot, subject, typed, limit):
        found.append((match.rank[:2], Item(ItemKind.FILE, match.text, "", Edit(whole, match.text), typed)))
    is_path_first = "." in typed
    found.sort(key=lambda entry: (is_path_first and entry[1].kind is ItemKind.NAME, entry[0]))
    return [item for _, item in found[:_MAX_ITEMS]]


def _complete_guard(document: Document, line: int, is_invoked: bool) -> Iterator[Item]:
    """Yield a snippet for each kind of guard, if the line is the start of a fence or of the word "guard"."""
    typed = _GUARD.fullmatch(document.lines[line])
    # A bare fence opens no menu by itself, or Enter would turn every code block into a guard.
    if not typed or not "guard".startswith(typed["info"] or "") or (typed["info"] == "" and not is_invoked):
        return
    block = next((block for block in document.facts.code if block[0] <= line < block[1]), None)
    if block and (block[0] < line or typed["word"]):
        return
    span = Span.on(line, typed.end("margin"), typed.end())
    for kind, (meaning, body) in snippets.GUARDS.items():
        edit = Edit(span, f"```guard\n{body}\n```")
        yield Item(ItemKind.SNIPPET, f"guard: {kind}", meaning, edit, typed[0].lstrip())


def _complete_link(snapshot: Snapshot, source: str, span: Span, typed: str, enclosed: bool) -> Iterator[Item]:
    """Yield the headings after a `#`, or else the pages and source files, that match a typed destination."""
    written, has_fragment, fragment = typed.partition("#")
    if has_fragment:
        target = paths.resolve(paths.parent(source), unquote(written)) if written else source
        span = Span.on(span.line, span.column + len(written) + 1, span.end_column)
        document = snapshot.document(target) if paths.is_markdown(target) else None
        if not document:
            return
        words = re.split(r"[\s-]+", unquote(fragment).casefold())
        for heading in document.facts.headings:
            if heading.slug and all(word in heading.slug for word in words):
                detail = f"{'#' * heading.level} {heading.text}"
                yield Item(ItemKind.HEADING, heading.slug, detail, Edit(span, heading.slug), fragment)
        return

    def link_item(target: str, label: str, detail: str) -> Item:
        edit = Edit(span, destinations.between(source, target, enclosed=enclosed))
        return Item(ItemKind.FILE, label, detail, edit, typed)

    language, page = companions.language(snapshot, source), snapshot.document(source)
    query, code = unquote(typed), list[str]()
    if page:
        code = code_completion.files_for(snapshot, Subject(snapshot, page), query, _MAX_SOURCE_FILES)
    matching = directory.find_pages(snapshot, query)
    entries = (entry for entry in matching if entry.edition(language).path != source)
    for entry in islice(entries, _MAX_ITEMS - len(code)):
        edition = entry.edition(language)
        yield link_item(edition.path, edition.title, entry.lifecycle_and_class or edition.path)
    yield from (link_item(path, paths.name(path), path) for path in code)


def _complete_note_structure(note: Note, line: int, before: str) -> Iterator[Item]:
    """Yield the skeleton for an empty note, or else the statuses or missing headings that fit the line."""
    dialect, document, span = note.dialect, note.document, note.document.line_span(line)
    status = dialect.status_line(note.lifecycle)
    if re.fullmatch(r"\s*(?:#+ ?|\w*)\s*", document.text):
        slug = paths.name(note.path).removesuffix(".md").removeprefix(f"{note.place.date}-")
        title = (slug[:1].upper() + slug[1:]).replace("-", " ")
        tag, day = companions.language(note.snapshot, note.path), note.place.day or datetime.date.today()
        text = starting.render_note(note.snapshot, note.place.path, tag, title, {}, day)
        detail = f"The sections of a note in {note.place.folders[0]}/"
        edit = Edit(span, snippets.with_stops(Document(note.path, encode(text))))
        yield Item(ItemKind.SNIPPET, "Note skeleton", detail, edit, before)
        return
    may_add_status = note.status_line is None and 0 < line < len(document.head)
    if line == note.status_line or (may_add_status and status.casefold().startswith(before.casefold())):
        for word in dialect.statuses[note.lifecycle]:
            text = dialect.status_line(note.lifecycle, word=word)
            if not (note.lifecycle is Lifecycle.REJECTED and document.lines[line].startswith(text)):
                yield Item(ItemKind.TEXT, text.strip(), "Agrees with the folder", Edit(span, text), before)
    elif line > note.title_line and (typed := re.fullmatch(r"##? ?(.*)", before)):
        for name in skeleton.section_names(dialect, note.lifecycle):
            heading = dialect.spellings(name)[0]
            if not note.section(name) and heading.casefold().startswith(typed[1].casefold()):
                text = f"## {heading}"
                yield Item(ItemKind.TEXT, text, "A required section", Edit(span, text), before)
