"""This module indexes the ideas that a note rejected, by the words with which a request would name them."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.config.dialect import PROPOSAL, Lifecycle
from agent_notes.formats.notes import mentions, passages
from agent_notes.formats.notes.note import Note
from agent_notes.objections import negation, phrases, statements
from agent_notes.retrieval import index, rejections, terms
from agent_notes.retrieval.store import Store

_MIXED_CASE = lazy_regex(r"\b[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z])[A-Za-z]*\b", re.ASCII)
_SUFFIX = lazy_regex(r"(?<=[a-z]{5})(?:SQL|DB|MQ|JS)\Z")
_CAPITAL = lazy_regex(r"\A\W*([A-Z][\w-]+)\W*\Z")


class Idea(Struct, frozen=True, array_like=True, gc=False):
    line: int
    """The first line of the idea's entry, or 0 for a rejected note's title."""
    lead: bytes
    """The terms of the words that name the idea."""
    pairs: bytes
    """The keys of each two neighbouring words of the lead."""
    names: bytes
    """The terms of the lead that are whole names, such as Redis or `p-retry`."""
    reason: bytes
    """The terms of the rest of the idea's entry."""
    spellings: dict[int, bytes]
    """A map from each term with which people type a name such as PostgreSQL to all the terms of that name."""
    takes_away: bool
    """Whether the idea is to drop something, or to do without it."""


class Ideas(Struct, frozen=True, array_like=True, gc=False):
    is_rejected: bool
    title: bytes
    others: bytes
    """The terms of all that the note says outside its alternatives."""
    ideas: tuple[Idea, ...]


def extract_term_keys(text: str) -> frozenset[int]:
    # Chinese is set against a name with no space between.
    return frozenset(phrases.count_terms(statements.CHINESE.sub(r" \g<0> ", terms.prose(text))))


def extract_pair_keys(text: str) -> frozenset[int]:
    """Return a key for each two neighbouring terms of `text`, whichever comes first. Chinese is left out."""
    words = terms.split(statements.CHINESE.sub(" ", text))
    return frozenset(terms.key(" ".join(sorted(pair))) for pair in pairwise(words))


def find_rejected_ideas(note: Note) -> Iterator[tuple[int, str, str]]:
    """Yield the line of each idea that a note rejects, the words that name it, and what is said of it."""
    document, ranges = note.document, rejections.rejected_alternatives(note)
    if note.lifecycle is Lifecycle.REJECTED:
        yield 0, note.title, passages.strip_markup(note.reason)
        # One note may turn down a whole list of ideas.
        if heading := rejections.section(note, PROPOSAL):
            blocks = passages.paragraphs(document, heading.end_line, document.section_end(heading))
            weighing = rejections.alternative_lines(note)
            prose = (block for block in blocks if not block.is_heading)
            ranges = [(block.start, block.end) for block in prose if block.start not in weighing]
    for start, end in ranges:
        if entry := statements.rejected_entry(note, start, end):
            yield start, entry[0], statements.join_quotation(entry[1]).text


def _index_ideas(note: Note) -> Ideas:
    title = terms.pack_keys(extract_term_keys(note.title))
    others = terms.pack_keys(extract_term_keys("\n".join(index.lines_outside_alternatives(note))))
    ideas = tuple(_build_idea(*entry) for entry in find_rejected_ideas(note))
    return Ideas(note.lifecycle is Lifecycle.REJECTED, title, others, ideas)


def _build_idea(line: int, lead: str, text: str) -> Idea:
    """Return the `Idea` for an entry, from its line, the words that name it, and its whole text."""
    lead_terms = extract_term_keys(lead)
    written = [*mentions.code_spans_in(lead), *statements.NAME.findall(lead), *_CAPITAL.findall(lead)]
    names = {terms.whole_key(word) for name in written for word in phrases.WORD.findall(name)}
    return Idea(
        line,
        terms.pack_keys(lead_terms),
        terms.pack_keys(extract_pair_keys(lead)),
        terms.pack_keys(lead_terms & names),
        terms.pack_keys(extract_term_keys(text) - lead_terms),
        dict(_find_typed_spellings(lead, lead_terms)),
        bool(negation.split_rejected_idea(lead)[0].strip()),
    )


def _find_typed_spellings(lead: str, lead_terms: frozenset[int]) -> Iterator[tuple[int, bytes]]:
    """Yield each lower-case term by which a mixed-case name in `lead` is typed, with the name's own terms."""
    for name in _MIXED_CASE.findall(lead):
        whole = terms.pack_keys(extract_term_keys(name) & lead_terms)
        for typed in (name, _SUFFIX.sub("", name)):
            yield from ((term, whole) for term in extract_term_keys(typed.lower()))


STORE = Store("ideas", Ideas, _index_ideas, os.path.dirname(__file__))
