"""This module ranks the indexed notes by BM25, with one set of statistics for each script.

A score is divided by the weight of the whole query, so that it means about the same in any project:
near 1 for a text that has every term of the query once.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import compounds, index, terms
from agent_notes.retrieval.index import IndexedEdition, Passage
from agent_notes.retrieval.terms import Bag

ACTIVE = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED, Lifecycle.REJECTED, Lifecycle.UNKNOWN)

_MIN_CLOSE_SCORE = 0.51
_K1 = 1.2
_B = 0.75
# In a handful of notes every word is in a large share of them, though none is common.
_MIN_TEXTS = 20
# A few words can all match by chance, so a shorter query is weighed as if it had this many.
MIN_QUERY_TERMS = 10
# About every other pair of Chinese characters straddles two words, and so can match nothing.
_PAIRS_PER_WORD = 2
_TITLE_WEIGHT = 0.35
WEIGHTS = {"k1": _K1, "b": _B, "fewestTexts": _MIN_TEXTS, "title": _TITLE_WEIGHT}
"""The site's search ranks by topic in the page, with these constants."""


class Hit(NamedTuple):
    score: float
    path: str
    place: Place
    passage: Passage | None = None
    is_close: bool = False
    """Whether a rejection is on the query's topic. That does not make it the same idea."""


class Scorer:
    """This class collects texts of one kind and script, and scores them against one query by BM25."""

    def __init__(self, query: Iterable[int]) -> None:
        self._query = frozenset(query)
        self._matches: list[tuple[int, dict[int, int]]] = []

    def add(self, bag: Bag) -> int:
        """Add a text's term counts, and return the text's number, which counts from 0."""
        self._matches.append((bag.length, bag.counts_of(self._query)))
        return len(self._matches) - 1

    def holds_any(self, number: int, needs: Iterable[frozenset[int]]) -> bool:
        """Return whether the text that was added as `number` has all the terms of one of these sets."""
        return any(need <= self._matches[number][1].keys() for need in needs)

    def scores(self, min_terms: int = 0, stress: Mapping[int, float] | None = None) -> Steps[list[float]]:
        """Return each text's BM25 score, divided by the weight of the query, in the order of adding.

        A shorter query is weighed as if it had `min_terms`. `stress` says how much each term counts.
        """
        size = max(len(self._matches), _MIN_TEXTS)
        holders = Counter(chain.from_iterable(counts for _, counts in self._matches))
        weights = {
            term: math.log((size + 1) / (max(holders[term], 1) + 0.5)) * (stress[term] if stress else 1)
            for term in self._query
        }
        total = sum(weights.values()) * max(1, min_terms / (len(weights) or 1)) or 1
        average = sum(length for length, _ in self._matches) / (len(self._matches) or 1) or 1
        scores = []
        for length, counts in self._matches:
            damping = _K1 * (1 - _B + _B * length / average)
            score = sum([weights[term] * n / (n + damping) for term, n in counts.items()])
            scores.append(score * (_K1 + 1) / total)
            yield None
        return scores


def rank_rejections(
    snapshot: Snapshot, text: str, lifecycles: Collection[Lifecycle] = ACTIVE, *, fork: bool = False
) -> Steps[list[Hit]]:
    """Return the notes with a rejected idea that matches `text`, best first.

    A score is the mean of the whole note's score, which finds the topic, and its best rejection's.
    """
    query = frozenset(map(terms.key, terms.split(text)))
    if not query:
        return []
    hits = []
    for group in (yield from _group_by_script(snapshot, text, lifecycles, fork=fork)):
        wholes, passages, members = Scorer(query), Scorer(query), []
        for path, place, entry in group.members:
            by_number = {passages.add(passage.bag): passage for passage in entry.passages}
            members.append((path, place, wholes.add(entry.whole), by_number))
            yield None
        scale = _PAIRS_PER_WORD if group.members[0].entry.is_chinese and terms.is_chinese(text) else 1
        whole_scores = yield from wholes.scores(scale * MIN_QUERY_TERMS)
        passage_scores = yield from passages.scores(scale * MIN_QUERY_TERMS)
        for path, place, whole, by_number in members:
            if path not in group.answering or not by_number:
                continue
            best = max(by_number, key=passage_scores.__getitem__)
            if passage_scores[best]:
                score = scale * (whole_scores[whole] + passage_scores[best]) / 2
                hits.append(Hit(score, path, place, by_number[best], score >= _MIN_CLOSE_SCORE))
    return _select_best_per_note(hits)


def rank_by_topic(
    snapshot: Snapshot, text: str, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Steps[list[Hit]]:
    """Return the notes whose text and title match the words of `text`, best first."""
    needs = {frozenset(map(terms.key, need)) for need in compounds.required_term_sets(text)}
    query = frozenset[int]().union(*needs)
    if not query:
        return []
    hits = []
    for group in (yield from _group_by_script(snapshot, text, lifecycles, fork=fork)):
        wholes, titles = Scorer(query), Scorer(query)
        for member in group.members:
            wholes.add(member.entry.whole)
            titles.add(member.entry.title)
        scores = zip((yield from wholes.scores()), (yield from titles.scores()), strict=True)
        for number, ((path, place, _), (whole, title)) in enumerate(zip(group.members, scores, strict=True)):
            if whole and path in group.answering and wholes.holds_any(number, needs):
                hits.append(Hit((1 - _TITLE_WEIGHT) * whole + _TITLE_WEIGHT * title, path, place))
    return _select_best_per_note(hits)


class _ScriptGroup(NamedTuple):
    members: list[IndexedEdition]
    answering: set[str]
    """The paths that may be hits. A note answers in another script only if it lacks the query's."""


def _group_by_script(
    snapshot: Snapshot, text: str, lifecycles: Collection[Lifecycle], *, fork: bool
) -> Steps[list[_ScriptGroup]]:
    """Return the editions in the script of `text`, then the others, less any group that can give no hit."""
    is_chinese = terms.is_chinese(text)
    editions = yield from index.load_editions(snapshot, lifecycles, for_chinese=is_chinese, fork=fork)
    same_script = [member for member in editions if member.entry.is_chinese is is_chinese]
    others = [member for member in editions if member.entry.is_chinese is not is_chinese]
    answered = {member.place.path for member in same_script}
    groups = (
        _ScriptGroup(same_script, {member.path for member in same_script}),
        _ScriptGroup(others, {member.path for member in others if member.place.path not in answered}),
    )
    return [group for group in groups if group.answering]


def _select_best_per_note(hits: list[Hit]) -> list[Hit]:
    """Return the best hit of each note, best first."""
    best: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.path)):
        best.setdefault(hit.place.path, hit)
    return list(best.values())
