"""The first text of a note, as this tree writes one: from its template, and with its header's lines."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from agent_notes.base import paths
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

_TEMPLATE = re.compile(
    r"(?:^|/)(?:_?templates?/[^/]+|(?:[^/\d][^/]*[-_.]|[_.])?template(?:[-_][a-z]+)?)\.md\Z", re.IGNORECASE
)
_FIELD = re.compile(r"(?:[-*>] )?[*_]{0,2}[^\W\d][\w -]{0,30}[*_]{0,2}[:：][*_]{0,2} ?")
_DATE = re.compile(r"[<{\[]*(?:\d{4}-\d\d-\d\d|YYYY-MM-DD)[>}\]]*", re.IGNORECASE)
_MODELS = 10
"""How many of the newest notes show what is usual."""


def start(draft: Draft, path: str, title: str, bodies: Mapping[str, str], today: datetime.date) -> None:
    """Where the settings require translations, each is started too, and the pair gets a record."""
    snapshot, dialect = draft.snapshot, draft.snapshot.dialect
    tags = dialect.translations if dialect.require_translations else ()
    for tag in tags:
        draft.create(companions.in_language(path, tag), text(snapshot, path, tag, title, bodies, today))
    # The record is of the note without `bodies`, since those are given in one language only.
    draft.create(path, text(snapshot, path, None, title, {}, today))
    if len(tags) == 1:
        draft.create(pairs.record_path(path), pairs.blank_record(path, companions.in_language(path, tags[0])))
        draft.record_pairs({path: False})
        draft.advice.append(f"Once both languages are written, run {command('pair', path)}.")
    draft.replace(path, encode(text(snapshot, path, None, title, bodies, today)))


def text(
    snapshot: Snapshot,
    path: str,
    tag: str | None,
    title: str,
    bodies: Mapping[str, str],
    today: datetime.date,
) -> str:
    """Of the main file `path`, or of its translation with that tag."""
    dialect, place = snapshot.dialect, places.place(snapshot.dialect, path)
    assert place and place.lifecycle
    lifecycle, own = place.lifecycle, languages.dialect_for(snapshot, tag)
    template = _template(snapshot, path, lifecycle)
    sections = _sections(dialect, lifecycle, template)
    sections |= {name: skeleton.section(dialect, lifecycle, name, body) for name, body in bodies.items()}
    header = _Header(path, lifecycle, title, today, has_translation=dialect.require_translations)
    head = header.from_template(template) if template and not tag else header.like(_models(snapshot, tag))
    parts = (
        [_untranslated(own, lifecycle, *section) for section in sections.items()]
        if tag
        else sections.values()
    )
    return "\n".join([head or header.plain(dialect), *parts])


def _template(snapshot: Snapshot, path: str, lifecycle: Lifecycle) -> Note | None:
    """The tree's own, if it has one with this lifecycle's sections. The nearest to the new note counts."""
    dialect, place = snapshot.dialect, places.Place(path, lifecycle, (), None)
    files = [
        file for file in places.pages(snapshot) if _TEMPLATE.search(file.removeprefix(f"{dialect.folder}/"))
    ]
    for file in sorted(files, key=lambda file: (not paths.within(path, paths.parent(file)), -len(file))):
        if presence.of(snapshot, file, dialect.folder) and (document := snapshot.document(file)):
            note = Note(snapshot, place, repair.rebased(document, path))
            is_plan = any(dialect.banned_as(heading.title) for heading in document.sections)
            needed = dialect.required[lifecycle][:1]
            if all(map(note.section, needed)) and not (is_plan and lifecycle is Lifecycle.IMPLEMENTED):
                return note
    return None


def _sections(dialect: Dialect, lifecycle: Lifecycle, template: Note | None) -> dict[str, str]:
    """The text of each, by name: the template's in its order, and then any required one that it lacks."""
    names, found = skeleton.section_names(dialect, lifecycle), {}
    for heading in template.document.sections if template else ():
        name = next((name for name in names if dialect.is_section(heading.title, name)), heading.title)
        lines = (
            template.document.lines[heading.line : template.document.section_end(heading)] if template else []
        )
        found[name] = "\n".join(lines).rstrip() + "\n"
    return found | {name: skeleton.section(dialect, lifecycle, name) for name in names if name not in found}


def _untranslated(dialect: Dialect, lifecycle: Lifecycle, name: str, text: str) -> str:
    """The same headings as in `text`, with a prompt to write them in the other language."""
    inner = Document("", text.encode()).facts.headings[1:]
    return skeleton.section(dialect, lifecycle, name) + "".join(
        f"\n{'#' * heading.level} {heading.title}\n" for heading in inner
    )


def _models(snapshot: Snapshot, tag: str | None) -> list[Note]:
    known = (place for place in places.filed(snapshot).values() if place.lifecycle is not Lifecycle.ARCHIVED)
    newest = sorted(known, key=lambda place: (place.date or "", place.path), reverse=True)[:_MODELS]
    files = (companions.in_language(place.path, tag) if tag else place.path for place in newest)
    return [note.as_headed() for file in files if (note := notes.read(snapshot, file))]


class _Header:
    """All that stands above the first section."""

    def __init__(
        self, path: str, lifecycle: Lifecycle, title: str, today: datetime.date, *, has_translation: bool
    ) -> None:
        self._stem = paths.name(path).partition(".")[0]
        self._lifecycle = lifecycle
        self._title = title
        self._today = today.isoformat()
        self._has_translation = has_translation

    def plain(self, dialect: Dialect) -> str:
        if dialect.status_in_front_matter:
            fields = front_matter.written({STATUS_KEY: dialect.statuses[self._lifecycle][0]})
            return f"{fields}{self._heading(dialect)}\n"
        return f"{self._heading(dialect)}\n\n{dialect.status_line(self._lifecycle)}\n"

    def from_template(self, template: Note) -> str | None:
        head = template.document.head
        lines = [self._own_line(template, n) or _DATE.sub(self._today, line) for n, line in enumerate(head)]
        return _tidy(lines) if self._is_whole(template) else None

    def like(self, models: list[Note]) -> str | None:
        """The header of the model with the most usual lines, less those that are its own business."""
        alike = [
            note
            for note in models
            if (len(companions.family(note.snapshot, note.place.path)) > 1) is self._has_translation
        ]
        numbers = Counter(
            kind for note in models for kind in {_kind(note, line) for line in note.document.head}
        )
        usual = {kind for kind, number in numbers.items() if kind and number > 1 and number * 2 > len(models)}
        whole = [note for note in alike or models if self._is_whole(note)]
        if not usual or not whole:
            return None
        model = max(whole, key=lambda note: sum(_kind(note, line) in usual for line in note.document.head))
        return _tidy(list(self._lines(model, usual, alike)))

    def _lines(self, model: Note, usual: set[str], alike: list[Note]) -> Iterator[str]:
        body_line = model.document.facts.body_line
        for number, line in enumerate(model.document.head):
            kind, is_yaml = _kind(model, line), number < body_line
            if own := self._own_line(model, number):
                yield own
            elif not line.strip() or (is_yaml and number in (0, body_line - 1)):
                yield line
            elif kind in usual and "\0" in kind:
                yield from [kind.replace("\0", self._stem)] * self._has_translation
            elif kind in usual and _DATE.fullmatch(line.removeprefix(kind).strip("\"' ")):
                yield _DATE.sub(self._today, line)
            elif kind in usual:
                # A word or two that all like notes share, such as `Translation: pending`, is no note's own.
                shared = {
                    other for note in alike for other in note.document.head if _kind(note, other) == kind
                }
                is_shared = shared == {line} and len(line.removeprefix(kind).split()) <= 2
                yield (
                    line
                    if is_shared
                    else kind.rstrip()
                    if is_yaml
                    else f"{kind}{PLACEHOLDER} fill this in -->"
                )

    def _own_line(self, model: Note, number: int) -> str | None:
        dialect, title = model.dialect, model.fields.get("title")
        if number == model.status_line:
            word = dialect.statuses[self._lifecycle][0]
            return (
                f"{STATUS_KEY}: {word}"
                if model.has_status_in_front_matter
                else dialect.status_line(self._lifecycle)
            )
        if title and number == title.span.line:
            return f"title: {front_matter.quoted(escaping.one_line(self._title))}"
        is_title = any(
            heading.level == 1 and heading.line == number for heading in model.document.facts.headings[:1]
        )
        return self._heading(dialect) if is_title else None

    def _heading(self, dialect: Dialect) -> str:
        return f"# {dialect.title_prefix}{escaping.as_text(self._title)}"

    @staticmethod
    def _is_whole(model: Note) -> bool:
        has_title = any(heading.level == 1 for heading in model.document.facts.headings[:1]) or model.field(
            "title"
        )
        return bool(has_title and model.document.sections and model.status_line is not None)


def _kind(note: Note, line: str) -> str:
    """A field's label; or, for a link between the note's languages, the line with a NUL for its name."""
    stem = paths.name(note.path).partition(".")[0]
    if f"({stem}." in line:
        return line.replace(stem, "\0")
    field = _FIELD.match(line)
    return (
        field[0]
        if field and not note.dialect.loose_status_label.match(line) and "upersede" not in field[0]
        else ""
    )


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip("\n")) + "\n"
