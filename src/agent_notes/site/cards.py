"""What the site's lists and its search know of each note."""

import re

from msgspec import Struct

from agent_notes.base.wording import encodable
from agent_notes.config.dialect import ALTERNATIVES, Lifecycle
from agent_notes.documents import companions
from agent_notes.formats.notes import succession
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import excerpts, index, rejections, terms
from agent_notes.site import addresses

_LONGEST_IDEA = 700


class Card(Struct, frozen=True, rename="camel"):
    """One language of one note. All its texts are plain."""

    note: str
    """The main file."""
    page: str
    language: str
    title: str
    lifecycle: str
    note_class: str
    date: str
    successor: str | None
    summary: str
    reason: str
    alternatives: list[str]
    alternatives_at: str
    """The fragment of their section."""
    words: str
    """All that it says, for search: each word once, in lower case."""


def of(note: Note) -> Card:
    snapshot = note.snapshot
    text = terms.prose("\n".join(index.own_lines(note)[note.document.facts.body_line :]))
    section = rejections.section(note, ALTERNATIVES)
    return Card(
        note=encodable(note.place.path),
        page=addresses.between("index.html", addresses.page(snapshot, note.path)),
        language=companions.language(snapshot, note.path) or ("zh" if terms.is_chinese(text) else "en"),
        title=note.title,
        lifecycle=str(note.lifecycle),
        note_class=note.place.note_class,
        date=note.place.date or "",
        successor=(later := succession.successor(snapshot, note.place.path)) and encodable(later),
        summary=excerpts.cut(excerpts.proposed(note))
        if note.lifecycle is Lifecycle.REJECTED
        else excerpts.verdict(note)[1],
        reason=excerpts.plain([note.reason], _LONGEST_IDEA),
        alternatives=[
            excerpts.of_entry(note, *entry, _LONGEST_IDEA) for entry in rejections.turned_down(note)
        ],
        alternatives_at=section.slug if section else "",
        words=" ".join(dict.fromkeys(re.findall(r"\w+", text.casefold()))),
    )
