"""How likely it is, by their words, that the change to one file goes against one statement.

The score is a weighted sum of what they share. The weights were fitted to changes that undo a decision and
to harmless ones, as docs/performance.md describes, so change them only with that measurement at hand.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from agent_notes.objections import phrases
from agent_notes.objections.deltas import Delta
from agent_notes.objections.library import Entry, Library
from agent_notes.objections.statements import Role, Statement
from agent_notes.retrieval import terms
from agent_notes.source import files

_FEWEST_NOTES = 10


class Evidence(NamedTuple):
    brings_refused: float
    """The change adds words of what the statement refuses."""
    brings_foreign: float
    """Those of them that are new to the file, and that the decision itself never uses."""
    brings_dependency: float
    """Those of them that are new to a manifest."""
    covers_idea: float
    """The share of a rejected idea's words that are on or around the changed lines."""
    takes_words: float
    breaks_quote: float
    """The change takes a part out of code that the statement quotes."""
    touches: float
    takes_away: float
    """The share of the change that is loss. A harmless edit mostly adds, or keeps each name and value."""
    nearness: float
    nearness_among_notes: float
    is_consequence: float
    length: float
    changed_lines: float
    notes: float
    unaffirmed: float = 0
    on_lost_lines: float = 0
    agrees: float = 0
    explained: float = 0
    restates: float = 0
    sight: float = 0
    tie: float = 0
    fresh: float = 0
    isidea: float = 0
    cover2: float = 0
    name: float = 0


_WEIGHTS = Evidence(
    brings_refused=2.3,
    brings_foreign=3.9,
    brings_dependency=2.3,
    covers_idea=2.4,
    takes_words=1.0,
    breaks_quote=2.3,
    touches=2.2,
    takes_away=3.0,
    nearness=1.25,
    nearness_among_notes=2.8,
    is_consequence=-2.0,
    length=-0.45,
    changed_lines=-0.9,
    notes=-0.5,
)


def score(found: Evidence) -> float:
    return sum(weight * value for weight, value in zip(_WEIGHTS, found, strict=True))


def evidence(library: Library, delta: Delta, entry: Entry, nearest: float) -> Evidence:
    """`nearest` is the nearness of the note that is nearest to this file."""
    note, statement = entry
    refused = frozenset(terms.unpacked(statement.refused))
    spoken = refused.union(terms.unpacked(statement.kept))
    in_sight = delta.touched | delta.around
    new = (refused & delta.gained) - delta.old_terms
    nearness = library.nearness(delta, note)

    def mass(shared: Iterable[int]) -> float:
        return sum(map(library.weight, shared))

    def rare_mass(shared: Iterable[int]) -> float:
        return sum(library.weight(term) ** 2 for term in shared)

    return Evidence(
        brings_refused=math.sqrt(mass(refused & delta.gained)),
        brings_foreign=math.sqrt(rare_mass(new - library.affirmed(note))),
        brings_dependency=math.sqrt(rare_mass(new)) if files.is_manifest(delta.path) else 0,
        covers_idea=mass(refused & in_sight) / (mass(refused) + 0.5) if statement.is_idea else 0,
        takes_words=math.sqrt(mass(spoken & delta.lost)),
        breaks_quote=math.sqrt(min(2, rare_mass(_broken_quote(delta, statement) & in_sight))),
        touches=math.sqrt(mass(spoken & delta.touched)),
        takes_away=len(delta.vanished) / (len(delta.vanished) + len(delta.appeared) + 1),
        nearness=math.log(nearness + 0.02),
        nearness_among_notes=nearness / (nearest + 0.01),
        is_consequence=statement.role is Role.CONSEQUENCE,
        length=math.log(statement.size + 5),
        changed_lines=math.log(1 + len(delta.added) + len(delta.removed)),
        notes=math.log(max(len(library.decisions), _FEWEST_NOTES)),
        unaffirmed=math.sqrt(mass((refused & delta.gained) - library.affirmed(note))),
        on_lost_lines=math.sqrt(mass(spoken & delta.touched)) * bool(delta.vanished),
        agrees=math.sqrt(mass((spoken - refused) & delta.gained)) * (not statement.is_idea),
        explained=rare_mass(spoken & (delta.gained | delta.lost)) / (rare_mass(delta.gained | delta.lost) + 0.3),
        restates=bool(delta.removed) and not delta.vanished,
        sight=math.sqrt(mass(spoken & in_sight)),
        tie=library.ties(delta).get(note, 0),
        fresh=math.sqrt(mass(new)),
        isidea=statement.is_idea,
        cover2=mass(refused & delta.touched) / (mass(refused) + 0.5) if statement.is_idea else 0,
        name=math.sqrt(mass(delta.gained.intersection(terms.unpacked(statement.refused_names)))),
    )


def _broken_quote(delta: Delta, statement: Statement) -> frozenset[int]:
    """Return the terms of the longest quote that mostly stood at the change, and has lost a part there."""
    broken = ""
    for quote in statement.kept_quotes:
        tokens = phrases.phrase(quote).split()
        if len(quote) > len(broken) and not delta.vanished.isdisjoint(tokens):
            stood = sum(f" {token} " in delta.old_hunk_phrase for token in tokens)
            broken = quote if 2 * stood > len(tokens) else broken
    return frozenset(phrases.counted(broken)) if broken else frozenset()
