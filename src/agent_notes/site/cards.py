"""What the site's lists and its search know of each note."""

from collections.abc import Iterable

from msgspec import Struct

from agent_notes.base.wording import encodable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.formats.notes import succession
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import shorthand
from agent_notes.retrieval import compounds, excerpts, index, rejections
from agent_notes.retrieval.terms import Bag
from agent_notes.site import addresses, standing

_LONGEST_IDEA = 2000


class Idea(Struct, frozen=True):
    """An alternative that a note rejected."""

    line: int
    fragment: str
    text: str


class Card(Struct, frozen=True, rename="camel"):
    """One language of one note. All its texts are plain, but for code spans."""

    note: str
    """The main file."""
    page: str
    tag: str | None
    """The language's tag, if this is a translation."""
    language: str
    title: str
    standings: list[str]
    note_class: str
    date: str
    successor: str | None
    partial_successors: list[str]
    summary: str
    reason: str
    ideas: list[Idea]
    is_chinese: bool
    title_terms: Bag
    terms: Bag


def of_note(note: Note) -> Card:
    snapshot, main = note.snapshot, note.place.path
    entry, tag = index.topic_entry(note, _searched_lines(note)), companions.language(snapshot, note.path)
    is_rejected = note.lifecycle is Lifecycle.REJECTED
    successor = succession.successor(snapshot, main)
    return Card(
        note=encodable(main),
        page=addresses.between("index.html", addresses.page(snapshot, note.path)),
        tag=tag,
        language=(tag or ("zh" if entry.is_chinese else "en")).replace("_", "-"),
        title=shorthand.with_emoji(note.title),
        standings=standing.standings(snapshot, main),
        note_class=note.place.note_class,
        date=note.place.date or "",
        successor=successor and encodable(successor),
        partial_successors=list(map(encodable, standing.partial_successors(snapshot, main))),
        summary=excerpts.cut(excerpts.proposed(note)) if is_rejected else excerpts.verdict(note)[1],
        reason=excerpts.plain([note.reason], _LONGEST_IDEA),
        ideas=[
            Idea(start, f"an-alternative-{number}", excerpts.of_entry(note, start, end, _LONGEST_IDEA))
            for number, (start, end) in enumerate(rejections.turned_down(note), 1)
        ],
        is_chinese=entry.is_chinese,
        title_terms=entry.title,
        terms=entry.whole,
    )


def words(notes: Iterable[Note]) -> set[str]:
    """Return the words by whose stems these notes are found."""
    lines = (line for note in notes for line in (note.title, note.reason, *_searched_lines(note)))
    return compounds.words("\n".join(lines))


def _searched_lines(note: Note) -> list[str]:
    """The front matter is not published, so it may not be found either."""
    return index.own_lines(note)[note.document.facts.body_line :]
