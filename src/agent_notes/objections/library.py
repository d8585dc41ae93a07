"""A `Library` indexes the notes in force, so that a changed file finds its statements without a full scan."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.objections import everyday, phrases
from agent_notes.objections.deltas import Delta
from agent_notes.objections.statements import Decision, Role, Statement
from agent_notes.retrieval import terms
from agent_notes.retrieval.census import Census, build_unit_vector, cosine
from agent_notes.retrieval.profiles import Profile

_MAX_HOLDERS = 400
"""A term that more statements have does not lead to any of them, which keeps the work for a file bounded."""
_MAX_FOUND_BY_TERMS = 80
_MAX_NAMING_NOTES = 12


class NoteStatement(NamedTuple):
    note: str
    statement: Statement


class Library:
    def __init__(
        self,
        decisions: Mapping[str, Decision],
        profiles: Mapping[str, Profile],
        census: Census,
        staged: Iterable[Collection[int]],
        files: Iterable[str],
        deltas: Sequence[Delta],
    ) -> None:
        """Index the statements that share a term with `deltas`.

        `staged` has the terms of the changed files as `census` counted them, and `files` all tracked paths.
        """
        self.decisions = decisions
        self._census = census
        self._staged = Counter(term for held in staged for term in held)
        self._namesakes = Counter(map(paths.name, files))
        self._entries: list[NoteStatement] = []
        self._holders: dict[int, list[int]] = {}
        self._of_note: dict[str, list[int]] = {}
        touched = frozenset[int]().union(*(delta.touched for delta in deltas))
        for note, decision in decisions.items():
            for statement in decision.statements:
                if shared := touched.intersection(terms.unpack_keys(statement.kept + statement.refused)):
                    for term in shared:
                        self._holders.setdefault(term, []).append(len(self._entries))
                    self._of_note.setdefault(note, []).append(len(self._entries))
                    self._entries.append(NoteStatement(note, statement))
        self._naming: dict[str, list[str]] = {}
        for note, profile in profiles.items():
            for spelling in profile.named | profile.linked:
                self._naming.setdefault(spelling, []).append(note)
        self.weight = cache(self._weigh_term)
        self.ties = cache(self._find_notes_naming_file)
        self.affirmed = cache(self._collect_affirmed_terms)
        self.kept_phrases = cache(self._join_kept_phrases)
        self.nearness = cache(self._measure_nearness)
        self.changed_mass = cache(lambda delta: self.total_squared_weight(delta.changed))
        self.title_terms = cache(lambda note: frozenset(phrases.count_terms(decisions[note].title)))
        rarity = cache(census.rarity)
        self._note_vector = cache(lambda note: build_unit_vector(profiles[note].words.items(), rarity))
        self._file_vector = cache(lambda delta: build_unit_vector(delta.words.items(), rarity))

    def count_unchanged_files(self, term: int) -> int:
        """Count the files that hold a term, of those that the change leaves alone."""
        return max(0, self._census.holders[term] - self._staged[term])

    def _weigh_term(self, term: int) -> float:
        """Return a term's rarity, from 1 if no unchanged file has it down to about 0 if all have it."""
        return everyday.weigh_term(term, self.count_unchanged_files(term), self._census.size)

    def total_weight(self, shared: Iterable[int]) -> float:
        """Return the sum of these terms' weights. A rare term weighs up to 1, and a common one near 0."""
        return sum(map(self.weight, shared))

    def total_squared_weight(self, shared: Iterable[int]) -> float:
        """Return the sum of the squares of these terms' weights, in which a common term counts even less."""
        return sum(self.weight(term) ** 2 for term in shared)

    def find_statements(self, delta: Delta) -> list[NoteStatement]:
        """Return the statements that share most with a change, and those of the notes that name its file."""
        scores = defaultdict[int, float](float)
        for term in delta.touched:
            holders = self._holders.get(term, ())
            if holders and len(holders) <= _MAX_HOLDERS:
                stress = 1 if term in delta.changed else 0.3
                weight = (0.05 + self.weight(term) ** 2) * stress / math.log(2 + len(holders))
                for number in holders:
                    scores[number] += weight
        numbers = set(heapq.nlargest(_MAX_FOUND_BY_TERMS, scores, key=scores.__getitem__))
        ties = self.ties(delta)
        for note in heapq.nlargest(_MAX_NAMING_NOTES, ties, key=ties.__getitem__):
            numbers.update(self._of_note.get(note, ()))
        return [self._entries[number] for number in sorted(numbers)]

    def _find_notes_naming_file(self, delta: Delta) -> dict[str, float]:
        """Map each note that names the file to 1 divided by the number of files that it could mean."""
        ties: dict[str, float] = {}
        for path in (delta.path, delta.edit.old_path or delta.path):
            for spelling in paths.tails(path):
                others = 1 if "/" in spelling.removeprefix("src/") else self._namesakes[paths.name(path)]
                for note in self._naming.get(spelling, ())[:_MAX_HOLDERS]:
                    ties[note] = max(ties.get(note, 0), 1 / max(1, others))
        return ties

    def _collect_affirmed_terms(self, note: str) -> frozenset[int]:
        """Return the terms of what the note decides to keep."""
        statements = self.decisions[note].statements
        kept = (statement.kept for statement in statements if statement.role is Role.DECISION)
        return frozenset(terms.unpack_keys(b"".join(kept)))

    def _join_kept_phrases(self, note: str) -> str:
        """Return the phrases of all the code that the note's decision quotes with approval, joined by `|`."""
        statements = self.decisions[note].statements
        decided = (statement for statement in statements if statement.role is Role.DECISION)
        return "|".join(phrases.phrase(quote) for statement in decided for quote in statement.kept_quotes)

    def _measure_nearness(self, delta: Delta, note: str) -> float:
        """Return the cosine of the file's words and the note's."""
        return cosine(self._file_vector(delta), self._note_vector(note))
