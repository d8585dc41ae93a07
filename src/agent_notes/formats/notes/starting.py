"""This module writes a new note's text, from the project's template or with the header of its other notes."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import companions, pairs, presence
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import languages, places, skeleton
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import PLACEHOLDER, STATUS_KEY, Note
from agent_notes.markdown import escaping, front_matter
from agent_notes.markdown.text import encode

_TEMPLATE = lazy_regex(
    r"(?:^|/)(?:_?templates?/[^/]+|(?:[^/\d][^/]*[-_.]|[_.])?template(?:[-_][a-z]+)?)\.md\Z", re.IGNORECASE
)
_FIELD = lazy_regex(r"(?:[-*>] )?[*_]{0,2}[^\W\d][\w -]{0,30}[*_]{0,2}[:：][*_]{0,2} ?")
_DATE = lazy_regex(r"[<{\[]*(?:\d{4}-\d\d-\d\d|YYYY-MM-DD)[>}\]]*", re.IGNORECASE)
_MAX_MODELS = 10
"""This many of the newest notes serve as models, which show what a usual header is."""


def create_note(draft: Draft, path: str, title: str, bodies: Mapping[str, str], today: datetime.date) -> None:
    """Create a note in the draft, with any translations that the settings require and a pair's record."""
    snapshot, dialect = draft.snapshot, draft.snapshot.dialect
    tags = dialect.translations if dialect.require_translations else ()
    translations = {tag: companions.translation_path(path, tag) for tag in tags}
    for tag in tags:
        draft.create(translations[tag], render_note(snapshot, path, tag, title, bodies, today))
    # The record is of the note without `bodies`, since those are given in one language only.
    draft.create(path, render_note(snapshot, path, None, title, {}, today))
    if len(tags) == 1:
        draft.create(companions.pair_record_path(path), pairs.blank_record(path, translations[tags[0]]))
        draft.record_pairs({path: False})
        draft.advice.append(f"Once both languages are written, run {command('pair', path)}.")
    draft.replace(path, encode(render_note(snapshot, path, None, title, bodies, today)))


def render_note(
    snapshot: Snapshot,
    path: str,
    tag: str | None,
    title: str,
    bodies: Mapping[str, str],
    today: datetime.date,
) -> str:
    """Return the text of the new note at `path`, or of its translation into the language `tag`."""
    dialect, place = snapshot.dialect, places.parse_place(snapshot.dialect, path)
    assert place and place.lifecycle
    lifecycle, tag_dialect = place.lifecycle, languages.dialect_for(snapshot, tag)
    template = _find_template(snapshot, path, lifecycle)
    sections = _section_texts(dialect, lifecycle, template)
    for name, body in bodies.items():
        sections[name] = skeleton.format_section(dialect, lifecycle, name, body)
    header = _HeaderBuilder(path, lifecycle, title, today, has_translation=dialect.require_translations)
    if template and not tag:
        head = header.from_template(template)
    else:
        head = header.from_models(_newest_notes(snapshot, tag))
    if tag:
        for name, section in sections.items():
            sections[name] = _translation_stub(tag_dialect, lifecycle, name, section)
    return "\n".join([head or header.plain(dialect), *sections.values()])


def _find_template(snapshot: Snapshot, path: str, lifecycle: Lifecycle) -> Note | None:
    """Return the project's template nearest to `path` that has this lifecycle's sections, or None."""
    dialect, place = snapshot.dialect, places.Place(path, lifecycle, (), None)
    prefix = f"{dialect.folder}/"
    files = [file for file in places.pages(snapshot) if _TEMPLATE.search(file.removeprefix(prefix))]
    for file in sorted(files, key=lambda file: (not paths.within(path, paths.parent(file)), -len(file))):
        if presence.presence_of(snapshot, file, dialect.folder) and (document := snapshot.document(file)):
            note = Note(snapshot, place, repair.rebase_links(document, path))
            is_plan = any(dialect.banned_as(heading.title) for heading in document.sections)
            needed = dialect.required[lifecycle][:1]
            if all(map(note.section, needed)) and not (is_plan and lifecycle is Lifecycle.IMPLEMENTED):
                return note
    return None


def _section_texts(dialect: Dialect, lifecycle: Lifecycle, template: Note | None) -> dict[str, str]:
    """Return each section's text by name: the template's in order, then any required one that it lacks."""
    names, texts = skeleton.section_names(dialect, lifecycle), {}
    if template:
        for heading in template.document.sections:
            name = next((name for name in names if dialect.is_section(heading.title, name)), heading.title)
            lines = template.document.lines[heading.line : template.document.section_end(heading)]
            texts[name] = "\n".join(lines).rstrip() + "\n"
    missing = [name for name in names if name not in texts]
    return texts | {name: skeleton.format_section(dialect, lifecycle, name) for name in missing}


def _translation_stub(dialect: Dialect, lifecycle: Lifecycle, name: str, text: str) -> str:
    """Return the section `name` for a translation: a prompt, and the same subheadings as `text` has."""
    inner = Document("", text.encode()).facts.headings[1:]
    subheadings = "".join(f"\n{'#' * heading.level} {heading.title}\n" for heading in inner)
    return skeleton.format_section(dialect, lifecycle, name) + subheadings


def _newest_notes(snapshot: Snapshot, tag: str | None) -> list[Note]:
    """Return the newest notes that are not archived, in the language `tag`, as models for a header."""
    known = (place for place in places.filed(snapshot).values() if place.lifecycle is not Lifecycle.ARCHIVED)
    newest = sorted(known, key=lambda place: (place.date or "", place.path), reverse=True)[:_MAX_MODELS]
    files = (companions.translation_path(place.path, tag) if tag else place.path for place in newest)
    return [note.in_header_dialect() for file in files if (note := notes.read(snapshot, file))]


class _HeaderBuilder:
    """This class builds a new note's header: all that stands above its first section."""

    def __init__(
        self, path: str, lifecycle: Lifecycle, title: str, today: datetime.date, *, has_translation: bool
    ) -> None:
        self._stem = paths.name(path).partition(".")[0]
        self._lifecycle = lifecycle
        self._title = title
        self._today = today.isoformat()
        self._has_translation = has_translation

    def plain(self, dialect: Dialect) -> str:
        """Return a header that has only the title and the status."""
        if dialect.status_in_front_matter:
            fields = front_matter.format_block({STATUS_KEY: dialect.statuses[self._lifecycle][0]})
            return f"{fields}{self._title_line(dialect)}\n"
        return f"{self._title_line(dialect)}\n\n{dialect.status_line(self._lifecycle)}\n"

    def from_template(self, template: Note) -> str | None:
        """Return the template's header with this note's title, status and date, or None if incomplete."""
        numbered = enumerate(template.document.head)
        lines = [self._replace_line(template, n) or _DATE.sub(self._today, line) for n, line in numbered]
        return _join_lines(lines) if self._is_complete(template) else None

    def from_models(self, models: list[Note]) -> str | None:
        """Return a header with the lines that most of `models` have, or None if they show no such habit."""
        peers = [
            note
            for note in models
            if (len(companions.family(note.snapshot, note.place.path)) > 1) is self._has_translation
        ]
        counts = Counter[str]()
        for note in models:
            counts.update({_kind(note, line) for line in note.document.head})
        usual = {kind for kind, number in counts.items() if kind and number > 1 and number * 2 > len(models)}
        complete = [note for note in peers or models if self._is_complete(note)]
        if not usual or not complete:
            return None
        model = max(complete, key=lambda note: sum(_kind(note, line) in usual for line in note.document.head))
        return _join_lines(list(self._adapt_lines(model, usual, peers)))

    def _adapt_lines(self, model: Note, usual: set[str], peers: list[Note]) -> Iterator[str]:
        """Yield the model's header lines of the `usual` kinds, keeping only values that `peers` share."""
        body_line = model.document.facts.body_line
        for number, line in enumerate(model.document.head):
            kind, is_yaml = _kind(model, line), number < body_line
            if replacement := self._replace_line(model, number):
                yield replacement
            elif not line.strip() or (is_yaml and number in (0, body_line - 1)):
                yield line
            elif kind in usual and "\0" in kind:
                if self._has_translation:
                    yield kind.replace("\0", self._stem)
            elif kind in usual and _DATE.fullmatch(line.removeprefix(kind).strip("\"' ")):
                yield _DATE.sub(self._today, line)
            elif kind in usual:
                # A word or two that all peers share, such as `Translation: pending`, fits any note.
                peer_lines = ((note, other) for note in peers for other in note.document.head)
                shared = {other for note, other in peer_lines if _kind(note, other) == kind}
                if shared == {line} and len(line.removeprefix(kind).split()) <= 2:
                    yield line
                elif is_yaml:
                    yield kind.rstrip()
                else:
                    yield f"{kind}{PLACEHOLDER} fill this in -->"

    def _replace_line(self, model: Note, number: int) -> str | None:
        """Return the new note's title or status line, if line `number` of `model` is one, or else None."""
        dialect, title = model.dialect, model.fields.get("title")
        if number == model.status_line:
            if model.has_status_in_front_matter:
                return f"{STATUS_KEY}: {dialect.statuses[self._lifecycle][0]}"
            return dialect.status_line(self._lifecycle)
        if title and number == title.span.line:
            return f"title: {front_matter.quoted(escaping.one_line(self._title))}"
        heading = model.title_heading
        return self._title_line(dialect) if heading and heading.line == number else None

    def _title_line(self, dialect: Dialect) -> str:
        return f"# {dialect.title_prefix}{escaping.as_text(self._title)}"

    @staticmethod
    def _is_complete(model: Note) -> bool:
        """Return whether a note has a title, a status and at least one section."""
        has_title = model.title_heading or model.field("title")
        return bool(has_title and model.document.sections and model.status_line is not None)


def _kind(note: Note, line: str) -> str:
    """Return the key by which a header line is matched with those of other notes, or "" if it has none.

    That is a field's label or, for a link between the note's languages, the line with a NUL for its name.
    """
    stem = paths.name(note.path).partition(".")[0]
    if f"({stem}." in line:
        return line.replace(stem, "\0")
    field = _FIELD.match(line)
    if field and not note.dialect.loose_status_label.match(line) and "upersede" not in field[0]:
        return field[0]
    return ""


def _join_lines(lines: list[str]) -> str:
    """Join the lines into a text with no blank line at either end, and never two in a row."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip("\n")) + "\n"
