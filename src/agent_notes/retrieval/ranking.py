"""BM25 over the index, with one set of statistics for each script.

A score is divided by the weight of the whole query, so that it means about the same in any project:
near 1 for a text that has every term of the query once.
"""

import math
from collections import Counter
from collections.abc import Collection, Generator
from typing import NamedTuple, TypeVar

from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import index, terms
from agent_notes.retrieval.index import Passage
from agent_notes.retrieval.terms import Bag

T = TypeVar("T")
Steps = Generator[None, None, T]
"""Work that yields often, so that a server can answer a keystroke in between."""

ACTIVE = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)
LIKELY = 0.51

_K1, _B = 1.2, 0.75
# In a handful of notes every word is in a large share of them, though none is common.
_FEWEST_TEXTS = 20
# A few words can all match by chance, so a shorter query is weighed as if it had this many.
_FEWEST_TERMS = 10
# About every other pair of Chinese characters straddles two words, and so can match nothing.
_PAIRS_PER_WORD = 2
_TITLE_WEIGHT = 0.35


class Hit(NamedTuple):
    score: float
    path: str
    place: Place
    passage: Passage | None = None


class _Texts:
    """The texts of one kind and script, as far as one query is concerned."""

    def __init__(self, query: frozenset[int]) -> None:
        self._query = query
        self._matches: list[tuple[int, dict[int, int]]] = []

    def add(self, bag: Bag) -> int:
        self._matches.append((bag.length, bag.among(self._query)))
        return len(self._matches) - 1

    def scores(self, fewest_terms: int = 0) -> Steps[list[float]]:
        size = max(len(self._matches), _FEWEST_TEXTS)
        holders = Counter(term for _, counts in self._matches for term in counts)
        weights = {term: math.log((size + 1) / (max(holders[term], 1) + 0.5)) for term in self._query}
        total = sum(weights.values()) * max(1, fewest_terms / len(weights))
        average = sum(length for length, _ in self._matches) / (len(self._matches) or 1) or 1
        scores = []
        for length, counts in self._matches:
            damping = _K1 * (1 - _B + _B * length / average)
            scores.append(
                sum([weights[term] * n * (_K1 + 1) / (n + damping) for term, n in counts.items()]) / total
            )
            yield
        return scores


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result


def rejections(
    snapshot: Snapshot, text: str, lifecycles: Collection[Lifecycle] = ACTIVE, *, fork: bool = False
) -> Steps[list[Hit]]:
    """Notes by the mean of two scores: the whole note's, which finds the topic, and its best rejection's."""
    query = frozenset(map(terms.key, terms.split(text)))
    hits = []
    for group in (yield from _by_script(snapshot, lifecycles, fork=fork)) if query else ():
        wholes, passages, members = _Texts(query), _Texts(query), []
        for path, place, entry in group:
            own = {passages.add(passage.bag): passage for passage in entry.passages}
            members.append((path, place, entry, wholes.add(entry.whole), own))
            yield
        scale = _PAIRS_PER_WORD if group[0][2].is_chinese and terms.is_chinese(text) else 1
        whole_scores = yield from wholes.scores(scale * _FEWEST_TERMS)
        passage_scores = yield from passages.scores(scale * _FEWEST_TERMS)
        for path, place, entry, whole, own in members:
            if own and passage_scores[best := max(own, key=passage_scores.__getitem__)]:
                score = scale * (whole_scores[whole] + passage_scores[best]) / 2
                hits.append(Hit(score, path, place, _to_quote(entry, own[best], query)))
    return best_of_each(hits)


def _to_quote(entry: index.Entry, best: Passage, query: frozenset[int]) -> Passage:
    """A rejected note's own verdict, unless one of its alternatives matched by more than the note's title."""
    verdict = entry.passages[0]
    by_title_alone = verdict.start == 0 and best.bag.among(query).keys() == entry.title.among(query).keys()
    return verdict if by_title_alone else best


def topics(
    snapshot: Snapshot, text: str, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Steps[list[Hit]]:
    query = frozenset(map(terms.key, terms.split(text)))
    hits = []
    for group in (yield from _by_script(snapshot, lifecycles, fork=fork)) if query else ():
        wholes, titles = _Texts(query), _Texts(query)
        for _, _, entry in group:
            wholes.add(entry.whole)
            titles.add(entry.title)
        scores = zip((yield from wholes.scores()), (yield from titles.scores()), strict=True)
        for (path, place, _), (whole, title) in zip(group, scores, strict=True):
            if whole:
                hits.append(Hit((1 - _TITLE_WEIGHT) * whole + _TITLE_WEIGHT * title, path, place))
    return best_of_each(hits)


def _by_script(
    snapshot: Snapshot, lifecycles: Collection[Lifecycle], *, fork: bool
) -> Steps[list[list[tuple[str, Place, index.Entry]]]]:
    groups: dict[bool, list[tuple[str, Place, index.Entry]]] = {}
    for member in index.entries(snapshot, lifecycles, fork=fork):
        groups.setdefault(member[2].is_chinese, []).append(member)
        yield
    return list(groups.values())


def best_of_each(hits: list[Hit]) -> list[Hit]:
    """One hit for each note, best first."""
    best: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.path)):
        best.setdefault(hit.place.path, hit)
    return list(best.values())
