"""This module makes the cards, which hold what the site's lists and its search know of each note."""

from msgspec import Struct

from agent_notes.base.wording import encodable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.formats.notes import succession
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import shorthand
from agent_notes.retrieval import counting, excerpts, index, rejections
from agent_notes.retrieval.terms import Bag
from agent_notes.site import addresses, standing

_MAX_IDEA_LENGTH = 2000


class Idea(Struct, frozen=True):
    """An alternative that a note rejected."""

    line: int
    fragment: str
    text: str


class Card(Struct, frozen=True, rename="camel"):
    """A `Card` describes one language of one note. All its texts are plain, but for code spans."""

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


def read(note: Note) -> tuple[Card, list[str]]:
    """Return the note's card, and the chunks of text whose terms it counts."""
    snapshot, main = note.snapshot, note.place.path
    # The front matter is not published, so it may not be found either.
    text = index.whole_text(note, index.lines_without_skeleton(note)[note.document.facts.body_line :])
    counted, is_chinese = counting.count(text), index.is_chinese(note, text)
    tag = companions.language(snapshot, note.path)
    if note.lifecycle is Lifecycle.REJECTED:
        summary = excerpts.cut_to_sentences(excerpts.quote_proposal(note))
    else:
        summary = excerpts.quote_decision(note)[1]
    ideas = []
    for number, (start, end) in enumerate(rejections.rejected_alternatives(note), 1):
        quoted = excerpts.quote_alternative(note, start, end, _MAX_IDEA_LENGTH)
        ideas.append(Idea(start, f"an-alternative-{number}", _with_emoji(quoted)))
    successor = succession.successor(snapshot, main)
    card = Card(
        note=encodable(main),
        page=addresses.relative_url("index.html", addresses.page(snapshot, note.path)),
        tag=tag,
        language=(tag or ("zh" if is_chinese else "en")).replace("_", "-"),
        title=encodable(shorthand.with_emoji(note.title)),
        standings=standing.standings(snapshot, main),
        note_class=note.place.note_class,
        date=note.place.date or "",
        successor=successor and encodable(successor),
        partial_successors=list(map(encodable, standing.partial_successors(snapshot, main))),
        summary=_with_emoji(summary),
        reason=_with_emoji(excerpts.to_plain_text([note.reason], _MAX_IDEA_LENGTH)),
        ideas=ideas,
        is_chinese=is_chinese,
        title_terms=counting.count(note.title).bag,
        terms=counted.bag,
    )
    return card, counted.chunks


def _with_emoji(text: str) -> str:
    """Return plain text with the emoji for each code that stands outside a code span."""
    parts = text.split("`")
    parts[::2] = map(shorthand.with_emoji, parts[::2])
    return "`".join(parts)
