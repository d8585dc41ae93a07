"""The notes nearest to a piece of code, each with the evidence for it.

A ranking always has a first result, though most files have no decision. So a note is *strong* only on
evidence that means the same in any project: a citation, a path, a rare name, or much shared vocabulary.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot, all_files, per_layout
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import census, profiles, terms
from agent_notes.retrieval.census import Census
from agent_notes.retrieval.profiles import Profiled
from agent_notes.retrieval.ranking import Texts
from agent_notes.retrieval.subjects import Piece, Signal, Subject

_MOST_DECLARERS = 2
"""A name that more files declare does not point at one of them."""
_LEADERS = 3
"""How many of the best notes may be strong by their words alone."""
_ALIKE, _FEWEST_SHARED = 0.1, 12
"""A note and a file share much vocabulary from this cosine, if no handful of words makes it alone."""
_MOST_COMPARED = 40
_CITED, _PATH, _NAME = 3.0, 1.0, 1.0
"""What each kind of tie adds to the signals, whose weights come to about 12."""
_WEAK_REJECTION = 0.8

SIMILAR = "similar words"


class Tie(NamedTuple):
    """Certain evidence that a note is about a file."""

    weight: float
    reason: str
    file: str = ""
    needle: str = ""
    """What to look for in the note, to quote the place."""


class Near(NamedTuple):
    score: float
    path: str
    """Of the edition that was read."""
    place: Place
    is_strong: bool
    reason: str
    needle: str = ""
    files: tuple[str, ...] = ()


def ranked(
    snapshot: Snapshot, subject: Subject, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Steps[list[Near]]:
    """Every note that has anything in common with the subject, best first."""
    notes = yield from profiles.of(snapshot, lifecycles, fork=fork)
    if not notes:
        return []
    counts = yield from census.of(snapshot, fork=fork)
    scores = yield from _by_words(notes, subject.signals, counts)
    ties: list[list[Tie]] = [[] for _ in notes]
    index = _Index(notes, subject.pieces)
    for piece in subject.pieces:
        for number, tie in _ties(snapshot, piece, index, counts):
            ties[number].append(tie)
        yield None
    for number, tie in _name_ties(subject.name, notes):
        ties[number].append(tie)
    whole = sum(signal.weight for signal in subject.signals) + _CITED
    found = []
    for note, score, own in zip(notes, scores, ties, strict=True):
        own.sort(key=lambda tie: -tie.weight)
        score += min(sum(tie.weight for tie in own), _CITED)
        score *= _WEAK_REJECTION if note.place.lifecycle is Lifecycle.REJECTED else 1
        reason, needle = (own[0].reason, own[0].needle) if own else (SIMILAR, "")
        tied = tuple(dict.fromkeys(tie.file for tie in own if tie.file))
        if score:
            found.append((Near(score / whole, note.path, note.place, bool(own), reason, needle, tied), note))
    found.sort(key=lambda pair: (-pair[0].score, pair[0].path))
    leaders = yield from _compared(found[:_LEADERS], subject.pieces, counts)
    return [*leaders, *(near for near, _ in found[_LEADERS:])]


def _by_words(notes: list[Profiled], signals: list[Signal], counts: Census) -> Steps[list[float]]:
    """The sum of the signals' BM25 scores, each scaled by its best."""
    totals = [0.0] * len(notes)
    for weight, query in signals:
        texts = Texts(query)
        for note in notes if query else ():
            texts.add(note.profile.words)
            yield None
        scores = yield from texts.scores(stress={term: 1 + math.log(n) for term, n in query.items()})
        if best := max(scores, default=0):
            totals = [total + weight * score / best for total, score in zip(totals, scores, strict=True)]
    return totals


class _Index:
    """The notes by what they spell, so that the work for a file does not grow with their number."""

    def __init__(self, notes: list[Profiled], pieces: list[Piece]) -> None:
        self.notes = notes
        self.numbers = {note.place.path: number for number, note in enumerate(notes)}
        self.naming: dict[str, list[int]] = {}
        self.quoting: dict[str, list[int]] = {}
        spellings = {tail for piece in pieces for path in _paths(piece) for tail in paths.tails(path)}
        declared = frozenset[str]().union(*(piece.declared for piece in pieces))
        for number, note in enumerate(notes):
            for spelling in (spellings & note.profile.named) | (spellings & note.profile.linked):
                self.naming.setdefault(spelling, []).append(number)
            for name in declared & note.profile.quoted:
                self.quoting.setdefault(name, []).append(number)


def _ties(snapshot: Snapshot, piece: Piece, index: _Index, counts: Census) -> Iterator[tuple[int, Tie]]:
    """By the number of the note. The more notes name one thing, the less that says of each."""
    path = piece.path
    for main in piece.cited & index.numbers.keys():
        yield index.numbers[main], Tie(_CITED, f"`{paths.name(path)}` cites it", path)
    naming: dict[int, str] = {}
    for spelling in _spellings(snapshot, piece):
        for number in index.naming.get(spelling, ()):
            naming.setdefault(number, spelling)
    for number, spelling in naming.items():
        verb = "names" if spelling in index.notes[number].profile.named else "links to"
        yield number, Tie(_PATH / math.sqrt(len(naming)), f"{verb} `{spelling}`", path, paths.name(spelling))
    for name in sorted(piece.declared & index.quoting.keys()):
        if counts.declarers[terms.key(name)] <= _MOST_DECLARERS:
            tie = Tie(_NAME / 2 / math.sqrt(len(index.quoting[name])), f"names `{name}`", path, name)
            yield from ((number, tie) for number in index.quoting[name])


def _paths(piece: Piece) -> list[str]:
    return [path for path in (piece.path, piece.former_path) if path and piece.is_known_by_path]


def _spellings(snapshot: Snapshot, piece: Piece) -> list[str]:
    """Its whole path, and each end of that which can mean no other file."""
    found = []
    for path in _paths(piece):
        namesakes, meant = _tails_of_namesakes(snapshot, paths.name(path))
        found += [path, *(tail for tail in paths.tails(path)[1:] if meant[tail] == (path in namesakes))]
    return found


@per_layout
def _tails_of_namesakes(snapshot: Snapshot, name: str) -> tuple[frozenset[str], Counter[str]]:
    """Return the files of this name, and how many of them each end of a path may mean."""
    alike = _namesakes(snapshot).get(name, ())
    return frozenset(alike), Counter(tail for path in alike for tail in paths.tails(path))


@per_layout
def _namesakes(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in snapshot.checkout.tracked or all_files(snapshot):
        found.setdefault(paths.name(path), []).append(path)
    return found


def _name_ties(name: str, notes: list[Profiled]) -> Iterator[tuple[int, Tie]]:
    parts = set(name.replace("::", ".").split(".")) if name else set()
    for number, note in enumerate(notes) if parts else ():
        if parts <= note.profile.quoted:
            yield number, Tie(_CITED, f"names `{name}`", needle=name)


def _compared(leaders: list[tuple[Near, Profiled]], pieces: list[Piece], counts: Census) -> Steps[list[Near]]:
    """The leaders, of which each is strong if it shares much of its vocabulary with a piece."""
    vectors = {}
    for piece in pieces[:_MOST_COMPARED] if leaders else ():
        vectors[piece.path] = _unit_vector(terms.of_code(piece.text), counts)
        yield None
    found = []
    for near, note in leaders:
        own = _unit_vector(dict(note.profile.words.items()), counts)
        cosines = {path: _cosine(own, vector) for path, vector in vectors.items()}
        alike = [path for path in sorted(cosines, key=lambda path: -cosines[path]) if cosines[path] > _ALIKE]
        found.append(
            near._replace(
                is_strong=near.is_strong or bool(alike), files=tuple(dict.fromkeys([*near.files, *alike]))
            )
        )
        yield None
    return found


def _unit_vector(words: Mapping[int, int], counts: Census) -> dict[int, float]:
    weights = {term: (1 + math.log(n)) * counts.rarity(term) for term, n in words.items()}
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items()}


def _cosine(first: dict[int, float], second: dict[int, float]) -> float:
    shared = first.keys() & second.keys()
    return sum(first[term] * second[term] for term in shared) if len(shared) >= _FEWEST_SHARED else 0
