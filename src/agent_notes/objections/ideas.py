"""The ideas that a note turned down, by the words with which a request would name them."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from agent_notes.config.dialect import PROPOSAL, Lifecycle
from agent_notes.formats.notes import mentions, passages
from agent_notes.formats.notes.note import Note
from agent_notes.objections import negation, phrases, statements
from agent_notes.retrieval import index, rejections, terms
from agent_notes.retrieval.store import Store

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
_MIXED_CASE = re.compile(r"\b[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z])[A-Za-z]*\b", re.ASCII)
_SUFFIX = re.compile(r"(?<=[a-z]{5})(?:SQL|DB|MQ|JS)\Z")
_CAPITAL = re.compile(r"\A\W*([A-Z][\w-]+)\W*\Z")


class Idea(Struct, frozen=True, array_like=True, gc=False):
    line: int
    """Of its entry, or 0 for a rejected note's title."""
    lead: bytes
    """The terms of the words that name it."""
    pairs: bytes
    """Each two of those that stand side by side."""
    names: bytes
    """Those of its terms that are whole names, such as Redis or `p-retry`."""
    reason: bytes
    """The terms of the rest of its entry."""
    spellings: dict[int, bytes]
    """For each term with which people type a name such as PostgreSQL, all the terms of that name."""
    takes_away: bool
    """Whether the idea is to drop something, or to do without it."""


class Ideas(Struct, frozen=True, array_like=True, gc=False):
    is_rejected: bool
    title: bytes
    others: bytes
    """The terms of all that the note says outside its alternatives."""
    ideas: tuple[Idea, ...]


def terms_of(text: str) -> frozenset[int]:
    # Chinese is set against a name with no space between.
    return frozenset(phrases.counted(_UNSPACED.sub(r" \g<0> ", terms.prose(text))))


def pairs_of(text: str) -> frozenset[int]:
    words = terms.split(_UNSPACED.sub(" ", text))
    return frozenset(terms.key(" ".join(sorted(pair))) for pair in pairwise(words))


def entries(note: Note) -> Iterator[tuple[int, str, str]]:
    """Yield the line of each idea that a note rejects, the words that name it, and what is said of it."""
    document, ranges = note.document, rejections.turned_down(note)
    if note.lifecycle is Lifecycle.REJECTED:
        yield 0, note.title, passages.plain(note.reason)
        # One note may turn down a whole list of ideas.
        if heading := rejections.section(note, PROPOSAL):
            found = passages.paragraphs(document, heading.end_line, document.section_end(heading))
            weighing = rejections.weighing(note)
            ranges = [
                (one.start, one.end) for one in found if not one.is_heading and one.start not in weighing
            ]
    for start, end in ranges:
        if entry := statements.rejected_entry(note, start, end):
            yield start, entry[0], statements.quoted(entry[1]).text


def _read(note: Note) -> Ideas:
    weighing = rejections.weighing(note)
    lines = [line for number, line in enumerate(index.own_lines(note)) if number not in weighing]
    found = tuple(_idea(*entry) for entry in entries(note))
    return Ideas(
        note.lifecycle is Lifecycle.REJECTED,
        terms.packed(terms_of(note.title)),
        terms.packed(terms_of("\n".join(lines))),
        found,
    )


def _idea(line: int, lead: str, said: str) -> Idea:
    own = terms_of(lead)
    written = [*mentions.in_text(lead), *statements.NAME.findall(lead), *_CAPITAL.findall(lead)]
    names = {
        terms.whole_key(word) for name in written for word in re.findall(r"\w+(?:-\w+)*", name, re.ASCII)
    }
    return Idea(
        line,
        terms.packed(own),
        terms.packed(pairs_of(lead)),
        terms.packed(own & names),
        terms.packed(terms_of(said) - own),
        dict(_spellings(lead, own)),
        bool(negation.parted_idea(lead)[0].strip()),
    )


def _spellings(lead: str, own: frozenset[int]) -> Iterator[tuple[int, bytes]]:
    """`own` has the terms of `lead`."""
    for name in _MIXED_CASE.findall(lead):
        whole = terms.packed(terms_of(name) & own)
        for typed in (name, _SUFFIX.sub("", name)):
            yield from ((term, whole) for term in terms_of(typed.lower()))


STORE = Store("ideas", Ideas, _read, os.path.dirname(__file__))
