"""This module indexes the terms of each edition (language) of each note, for questions in words."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import counting, rejections, terms
from agent_notes.retrieval.store import Store, editions
from agent_notes.retrieval.terms import Bag


class Passage(Struct, frozen=True, array_like=True, gc=False):
    """A rejected idea's lines and terms, title included. One that starts at line 0 is a rejected note."""

    start: int
    end: int
    bag: Bag


class NoteTerms(Struct, frozen=True, array_like=True, gc=False):
    is_chinese: bool
    title: Bag
    whole: Bag
    passages: tuple[Passage, ...]


class IndexedEdition(NamedTuple):
    path: str
    place: Place
    entry: NoteTerms


def lines_without_skeleton(note: Note) -> list[str]:
    """Return the note's lines with the title, status and section headings blanked out.

    The words of that skeleton are in every note, and would match any query that uses them.
    """
    skeleton = {note.title_line, note.status_line, *(heading.line for heading in note.sections)}
    return ["" if number in skeleton else line for number, line in enumerate(note.document.lines)]


def lines_outside_alternatives(note: Note) -> list[str]:
    """Return `lines_without_skeleton`, less those in which the note discusses other ideas than its own."""
    weighing = rejections.alternative_lines(note)
    return [line for number, line in enumerate(lines_without_skeleton(note)) if number not in weighing]


def whole_text(note: Note, lines: list[str]) -> str:
    """Return the note's title, its reason for rejection if any, and `lines`, as one text."""
    return "\n".join([note.title, note.reason, *lines])


def is_chinese(note: Note, text: str) -> bool:
    """Return whether the note is in Chinese, by its file's language tag or else by `text`."""
    # A translation that is mostly code has few characters of its own script.
    return companions.is_tagged_chinese(note.snapshot, note.path) or terms.is_chinese(text)


def _index_note(note: Note) -> NoteTerms:
    title, lines = terms.split(note.title), lines_without_skeleton(note)
    passages = []
    for start, end in rejections.rejected_alternatives(note):
        idea = rejections.losing_option_names(note, start) or "\n".join(lines[start:end])
        passages.append(Passage(start, end, Bag.from_terms(title + terms.split(idea))))
    if note.lifecycle is Lifecycle.REJECTED:
        # A long text scores low, so the verdict also stands alone, to compete with other notes' alternatives.
        # The note's own alternatives were not rejected with it.
        ideas = (whole_text(note, []), whole_text(note, lines_outside_alternatives(note)))
        passages += (Passage(0, len(lines), Bag.from_terms(terms.split(idea))) for idea in ideas)
    text = whole_text(note, lines)
    title_bag, whole_bag = counting.count(note.title).bag, counting.count(text).bag
    return NoteTerms(is_chinese(note, text), title_bag, whole_bag, tuple(passages))


_STORE = Store("recall", NoteTerms, _index_note)


def load_editions(
    snapshot: Snapshot, lifecycles: Collection[Lifecycle], *, for_chinese: bool, fork: bool
) -> Steps[list[IndexedEdition]]:
    """Return the path, place and indexed terms of the readable editions of the notes in these lifecycles.

    Except `for_chinese` queries, Chinese translations are not read while each note is in another script too.
    """
    wanted = {path: place for path, place in editions(snapshot).items() if place.lifecycle in lifecycles}
    first = [path for path in wanted if for_chinese or not companions.is_tagged_chinese(snapshot, path)]
    entries = yield from _STORE.entries(snapshot, first, fork=fork)
    answering = {wanted[path].path for path, entry in entries.items() if not entry.is_chinese}
    if len(first) < len(wanted) and any(place.path not in answering for place in wanted.values()):
        entries = yield from _STORE.entries(snapshot, wanted, fork=fork)
    return [IndexedEdition(path, wanted[path], entry) for path, entry in entries.items()]
