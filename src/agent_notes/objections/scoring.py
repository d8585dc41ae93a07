"""This module scores, by their words, how likely the change to one file is to go against one statement.

The score is a weighted sum of what they share. The weights were fitted to changes that undo a decision and
to harmless ones, as docs/performance.md describes, so change them only with that measurement at hand.
"""

import math
from typing import NamedTuple

from agent_notes.objections import phrases
from agent_notes.objections.deltas import Delta
from agent_notes.objections.library import Library, NoteStatement
from agent_notes.objections.statements import Role, Statement
from agent_notes.retrieval import terms

_MIN_NOTES = 10
_SMALL_EDIT_LINES = 5


class Evidence(NamedTuple):
    brings_new: float
    """The change adds words of what the statement refuses, which the file did not have."""
    brings_foreign: float
    """The change adds refused words that the decision itself never uses."""
    brings_dependency: float
    """The change adds refused words to a manifest that did not have them."""
    covers_idea: float
    """The share of a rejected idea's words that are on or around the changed lines."""
    breaks_quote: float
    """The change takes a part out of code that the statement quotes."""
    touches: float
    """The changed lines have words of the statement."""
    explained: float
    """The share of the words that come or go which the statement has."""
    takes_away: float
    """The share of the change that is loss. A harmless edit mostly adds, or keeps each name and value."""
    near_title: float
    """The words of the note's title are on or around the changed lines."""
    nearness: float
    nearness_among_notes: float
    is_consequence: float
    length: float
    changed_lines: float
    notes: float


_WEIGHTS = Evidence(
    brings_new=2.2,
    brings_foreign=2.3,
    brings_dependency=1.8,
    covers_idea=2.9,
    breaks_quote=2.3,
    touches=1.8,
    explained=2.7,
    takes_away=3.3,
    near_title=1.2,
    nearness=0.5,
    nearness_among_notes=2.5,
    is_consequence=-2.5,
    length=-0.6,
    changed_lines=-1.1,
    notes=-0.5,
)


def score(evidence: Evidence) -> float:
    """Return the weighted sum of the evidence. The higher it is, the likelier the objection."""
    return sum(weight * value for weight, value in zip(_WEIGHTS, evidence, strict=True))


def score_if_small(found: Evidence) -> float:
    """Return the score that the evidence would have in a small edit, without the penalty for a large one."""
    return score(found._replace(changed_lines=min(found.changed_lines, math.log(1 + _SMALL_EDIT_LINES))))


def gather_evidence(library: Library, delta: Delta, entry: NoteStatement, nearest: float) -> Evidence:
    """Measure what a file's change shares with a statement. `nearest` is the file's best note's nearness."""
    note, statement = entry
    refused = frozenset(terms.unpack_keys(statement.refused))
    statement_terms = refused.union(terms.unpack_keys(statement.kept))
    brought = refused & delta.gained
    new = brought - delta.old_terms
    nearness = library.nearness(delta, note)
    mass, rare_mass = library.total_weight, library.total_squared_weight
    return Evidence(
        brings_new=math.sqrt(mass(new)),
        brings_foreign=math.sqrt(mass(brought - library.affirmed(note))),
        brings_dependency=math.sqrt(rare_mass(new)) if delta.is_manifest else 0,
        covers_idea=mass(refused & delta.in_sight) / (mass(refused) + 0.5) if statement.is_idea else 0,
        breaks_quote=math.sqrt(min(2, rare_mass(_find_broken_quote(delta, statement) & delta.in_sight))),
        touches=math.sqrt(mass(statement_terms & delta.touched)),
        explained=rare_mass(statement_terms & delta.changed) / (library.changed_mass(delta) + 0.3),
        takes_away=len(delta.vanished) / (len(delta.vanished) + len(delta.appeared) + 1),
        near_title=math.sqrt(mass(library.title_terms(note) & delta.in_sight)),
        nearness=math.log(nearness + 0.02),
        nearness_among_notes=nearness / (nearest + 0.01),
        is_consequence=statement.role is Role.CONSEQUENCE,
        length=math.log(statement.size + 5),
        changed_lines=math.log(1 + len(delta.added) + len(delta.removed)),
        notes=math.log(max(len(library.decisions), _MIN_NOTES)),
    )


def _find_broken_quote(delta: Delta, statement: Statement) -> frozenset[int]:
    """Return the terms of the longest kept quote that was mostly in the old hunks and has lost a token."""
    broken = ""
    for quote in statement.kept_quotes:
        tokens = phrases.phrase(quote).split()
        if len(quote) > len(broken) and not delta.vanished.isdisjoint(tokens):
            stood = sum(f" {token} " in delta.old_hunk_phrase for token in tokens)
            broken = quote if 2 * stood > len(tokens) else broken
    return frozenset(phrases.count_terms(broken)) if broken else frozenset()
