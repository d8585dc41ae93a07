"""This module ranks the notes by how near they are to a piece of code, and gives the evidence for each.

A ranking always has a first result, though most files have no decision. So a note is *strong* only on
evidence that means the same in any project: a citation, a path, a rare name, or much shared vocabulary.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot, all_files, per_layout
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import census, profiles, terms
from agent_notes.retrieval.census import Census
from agent_notes.retrieval.profiles import ProfiledNote
from agent_notes.retrieval.ranking import Scorer
from agent_notes.retrieval.subjects import Piece, Signal, Subject

_MAX_DECLARERS = 2
"""A name that more files declare does not point at one of them."""
_LEADERS = 3
"""Only this many of the best notes may be strong by their words alone."""
_MIN_COSINE = 0.1
"""Above this cosine, a note and a file share much vocabulary."""
_MIN_SHARED_TERMS = 12
"""A few rare words alone can reach the cosine, so ask for this many."""
_MAX_COMPARED_FILES = 40
# Each kind of tie adds its weight to the signals, whose own weights come to about 12.
_CITATION_WEIGHT = 3.0
_PATH_WEIGHT = 1.0
_NAME_WEIGHT = 1.0
_REJECTED_FACTOR = 0.8

SIMILAR = "similar words"


class Tie(NamedTuple):
    """A `Tie` is certain evidence that a note is about a file."""

    weight: float
    reason: str
    file: str = ""
    needle: str = ""
    """The text to look for in the note, in order to quote the place."""


class NearbyNote(NamedTuple):
    score: float
    path: str
    """The path of the edition that was read."""
    place: Place
    is_strong: bool
    reason: str
    needle: str = ""
    files: tuple[str, ...] = ()


def rank_notes(
    snapshot: Snapshot, subject: Subject, lifecycles: Collection[Lifecycle], *, fork: bool = False
) -> Steps[list[NearbyNote]]:
    """Return every note that has anything in common with the subject, best first."""
    notes = yield from profiles.load_profiles(snapshot, lifecycles, fork=fork)
    if not notes:
        return []
    counts = yield from census.load_census(snapshot, fork=fork)
    declarers = yield from census.load_declarers(snapshot, fork=fork)
    scores = yield from _score_by_words(notes, subject.signals, counts)
    ties: list[list[Tie]] = [[] for _ in notes]
    index = _Index(notes, subject.pieces)
    for piece in subject.pieces:
        for number, tie in _find_ties(snapshot, piece, index, declarers):
            ties[number].append(tie)
        yield None
    for number, tie in _find_name_ties(subject.name, notes):
        ties[number].append(tie)
    max_score = sum(signal.weight for signal in subject.signals) + _CITATION_WEIGHT
    ranking = []
    for note, score, note_ties in zip(notes, scores, ties, strict=True):
        note_ties.sort(key=lambda tie: -tie.weight)
        score += min(sum(tie.weight for tie in note_ties), _CITATION_WEIGHT)
        score *= _REJECTED_FACTOR if note.place.lifecycle is Lifecycle.REJECTED else 1
        reason, needle = (note_ties[0].reason, note_ties[0].needle) if note_ties else (SIMILAR, "")
        tied = tuple(dict.fromkeys(tie.file for tie in note_ties if tie.file))
        if score:
            near = NearbyNote(score / max_score, note.path, note.place, bool(note_ties), reason, needle, tied)
            ranking.append((near, note))
    ranking.sort(key=lambda pair: (-pair[0].score, pair[0].path))
    leaders = yield from _mark_similar(ranking[:_LEADERS], subject.pieces, counts)
    return [*leaders, *(near for near, _ in ranking[_LEADERS:])]


def _score_by_words(notes: list[ProfiledNote], signals: list[Signal], counts: Census) -> Steps[list[float]]:
    """Return for each note the weighted sum of the signals' BM25 scores, each scaled by its best."""
    totals = [0.0] * len(notes)
    for weight, query in signals:
        if not query:
            continue
        scorer = Scorer(query)
        for note in notes:
            scorer.add(note.profile.words)
            yield None
        scores = yield from scorer.scores(stress={term: 1 + math.log(n) for term, n in query.items()})
        if best := max(scores, default=0):
            totals = [total + weight * score / best for total, score in zip(totals, scores, strict=True)]
    return totals


class _Index:
    """An `_Index` finds notes by the paths and names that they spell, so that no file scans all the notes."""

    def __init__(self, notes: list[ProfiledNote], pieces: list[Piece]) -> None:
        self.notes = notes
        self.numbers = {note.place.path: number for number, note in enumerate(notes)}
        self.naming: dict[str, list[int]] = {}
        self.quoting: dict[str, list[int]] = {}
        spellings = {tail for piece in pieces for path in _list_paths(piece) for tail in paths.tails(path)}
        declared = frozenset[str]().union(*(piece.declared for piece in pieces))
        for number, note in enumerate(notes):
            for spelling in (spellings & note.profile.named) | (spellings & note.profile.linked):
                self.naming.setdefault(spelling, []).append(number)
            for name in declared & note.profile.quoted:
                self.quoting.setdefault(name, []).append(number)


def _find_ties(
    snapshot: Snapshot, piece: Piece, index: _Index, declarers: Census
) -> Iterator[tuple[int, Tie]]:
    """Yield a note's number and a tie for each citation, path or declared name that links it to the file.

    The more notes name one thing, the less each of those ties weighs.
    """
    path = piece.path
    for main in piece.cited & index.numbers.keys():
        yield index.numbers[main], Tie(_CITATION_WEIGHT, f"`{paths.name(path)}` cites it", path)
    naming: dict[int, str] = {}
    for spelling in _list_path_spellings(snapshot, piece):
        for number in index.naming.get(spelling, ()):
            naming.setdefault(number, spelling)
    for number, spelling in naming.items():
        verb = "names" if spelling in index.notes[number].profile.named else "links to"
        weight = _PATH_WEIGHT / math.sqrt(len(naming))
        yield number, Tie(weight, f"{verb} `{spelling}`", path, paths.name(spelling))
    for name in sorted(piece.declared & index.quoting.keys()):
        if declarers.holders[terms.key(name)] <= _MAX_DECLARERS:
            tie = Tie(_NAME_WEIGHT / 2 / math.sqrt(len(index.quoting[name])), f"names `{name}`", path, name)
            yield from ((number, tie) for number in index.quoting[name])


def _list_paths(piece: Piece) -> list[str]:
    """Return the file's path and any former path, or [] if the file is not known by its path."""
    return [path for path in (piece.path, piece.former_path) if path and piece.is_known_by_path]


def _list_path_spellings(snapshot: Snapshot, piece: Piece) -> list[str]:
    """Return the file's current and former paths, and each tail of one that can mean no other file."""
    found = []
    for path in _list_paths(piece):
        namesakes, meant = _count_namesake_tails(snapshot, paths.name(path))
        found += [path, *(tail for tail in paths.tails(path)[1:] if meant[tail] == (path in namesakes))]
    return found


@per_layout
def _count_namesake_tails(snapshot: Snapshot, name: str) -> tuple[frozenset[str], Counter[str]]:
    """Return the files of this name, and how many of them each end of a path may mean."""
    alike = _group_paths_by_file_name(snapshot).get(name, ())
    return frozenset(alike), Counter(tail for path in alike for tail in paths.tails(path))


@per_layout
def _group_paths_by_file_name(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in snapshot.checkout.tracked or all_files(snapshot):
        found.setdefault(paths.name(path), []).append(path)
    return found


def _find_name_ties(name: str, notes: list[ProfiledNote]) -> Iterator[tuple[int, Tie]]:
    """Yield the number of each note that quotes all the parts of a dotted name, with a tie for it."""
    if not name:
        return
    parts = set(name.replace("::", ".").split("."))
    for number, note in enumerate(notes):
        if parts <= note.profile.quoted:
            yield number, Tie(_CITATION_WEIGHT, f"names `{name}`", needle=name)


def _mark_similar(
    leaders: list[tuple[NearbyNote, ProfiledNote]], pieces: list[Piece], counts: Census
) -> Steps[list[NearbyNote]]:
    """Return the leaders. One that shares much vocabulary with files is marked strong and tied to them."""
    if not leaders:
        return []
    vectors = {}
    for piece in pieces[:_MAX_COMPARED_FILES]:
        words = terms.count_code_terms(piece.text)
        vectors[piece.path] = census.build_unit_vector(words.items(), counts.rarity)
        yield None
    marked = []
    for near, note in leaders:
        note_vector = census.build_unit_vector(note.profile.words.items(), counts.rarity)
        cosines = {path: census.cosine(note_vector, vectors[path], _MIN_SHARED_TERMS) for path in vectors}
        closest_first = sorted(cosines, key=lambda path: -cosines[path])
        similar = [path for path in closest_first if cosines[path] > _MIN_COSINE]
        files = tuple(dict.fromkeys([*near.files, *similar]))
        marked.append(near._replace(is_strong=near.is_strong or bool(similar), files=files))
        yield None
    return marked
