"""The questions in words that can be put to a project's notes. They read the repository only."""

import datetime
import heapq
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import finish
from agent_notes.base.wording import printable, suggest
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records, packages, record_advice, scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.retrieval import excerpts, logged, ranking, results, semantic, store
from agent_notes.retrieval.ranking import Hit
from agent_notes.retrieval.results import Result, Results, of_note


def recall(
    snapshot: Snapshot,
    text: str,
    limit: int | None,
    *,
    archived: bool = False,
    by_meaning: bool | None = None,
    model: str | None = None,
    workers: bool = False,
) -> Results:
    check(snapshot, limit)
    wanted = lifecycles_of((), archived)
    hits = finish(ranking.rejections(snapshot, _asked(text), wanted, fork=workers))
    hits, advice = semantic.reranked(snapshot, text, hits, by_meaning, model)
    decided = logged.about(snapshot, text, ranking.FEWEST_TERMS)
    found = _finished(snapshot, wanted, _merged(as_rejections(snapshot, hits), decided), limit)
    found.advice += advice
    return found


def as_rejections(snapshot: Snapshot, hits: Iterable[Hit]) -> Iterator[Result]:
    for hit in hits:
        if hit.passage and (note := notes.read(snapshot, hit.path)):
            quoted = excerpts.of_rejection(note, hit.passage)
            yield of_note(note, quoted, hit.score, likely=hit.is_close, alternative=hit.passage.start > 0)


def search(
    snapshot: Snapshot,
    text: str,
    lifecycles: Collection[str],
    classes: Collection[str],
    limit: int | None,
    *,
    archived: bool = False,
    workers: bool = False,
) -> Results:
    check(snapshot, limit, classes)
    wanted = lifecycles_of(lifecycles, archived)
    hits = finish(ranking.topics(snapshot, _asked(text), {*wanted, *ranking.ACTIVE}, fork=workers))
    chosen = ((hit, notes.read(snapshot, hit.path)) for hit in hits if _passes(hit.place, wanted, classes))
    found = (of_note(note, excerpts.of_topic(note, text), hit.score) for hit, note in chosen if note)
    return _finished(snapshot, wanted, _merged(found, logged.about(snapshot, text)), limit, classes)


def _merged(first: Iterable[Result], second: Iterable[Result]) -> Iterator[Result]:
    return heapq.merge(first, second, key=lambda result: -result.score)


def listed(
    snapshot: Snapshot,
    lifecycles: Collection[str],
    classes: Collection[str],
    limit: int | None,
    *,
    archived: bool = False,
    since: datetime.date | None = None,
) -> Results:
    check(snapshot, limit, classes)
    wanted = lifecycles_of(lifecycles, archived)
    if since and not snapshot.dialect.dated_names:
        raise CannotRun("the names of this project's notes carry no date, so none is known to be recent")
    chosen = [place for place in places.notes(snapshot).values() if _passes(place, wanted, classes)]
    chosen = [place for place in chosen if not since or (place.date or "") >= since.isoformat()[:10]]
    chosen.sort(key=lambda place: place.date or "", reverse=True)
    read = filter(None, (notes.read(snapshot, place.path) for place in chosen))
    found = results.successors_first(snapshot, (of_note(note, excerpts.opening(note), 0) for note in read))
    return Results(
        islice(_among(found, wanted, classes), limit),
        results.unread(snapshot, (place.path for place in chosen[:limit])),
        [*packages.advice(snapshot), *_of_records(snapshot)],
    )


def _of_records(snapshot: Snapshot) -> Iterator[str]:
    """Yield the sentences that name what a list leaves out of the records' folders, or cannot place."""
    if not decision_records.folders(snapshot):
        return
    files = decision_records.in_place(snapshot)
    for path, record in files.records.items():
        if places.records(snapshot)[path].lifecycle is Lifecycle.UNKNOWN:
            yield printable(f"Of unknown standing: {path} {record.why_unknown}.")
    yield from record_advice.on_unread(files, "Not read")
    yield from record_advice.on_folders(snapshot)


def _finished(
    snapshot: Snapshot,
    lifecycles: Collection[Lifecycle],
    found: Iterable[Result],
    limit: int | None,
    classes: Collection[str] = (),
) -> Results:
    searched = (path for path, place in store.editions(snapshot).items() if place.lifecycle in lifecycles)
    ordered = _among(results.successors_first(snapshot, found), lifecycles, classes)
    return Results(islice(ordered, limit), results.unread(snapshot, searched), packages.advice(snapshot))


def _among(
    found: Iterable[Result], lifecycles: Collection[str], classes: Collection[str]
) -> Iterator[Result]:
    """A successor must pass the filters too."""
    for result in found:
        if result.lifecycle in lifecycles and (not classes or result.note_class in classes):
            yield result


def check(snapshot: Snapshot, limit: int | None = None, classes: Collection[str] = ()) -> None:
    if limit is not None and limit < 1:
        raise CannotRun("the limit must be at least 1")
    if not scope.has_decisions(snapshot) and not logged.is_in_use(snapshot):
        lacking = f"{snapshot.root} has no {snapshot.dialect.folder} folder; start one with {command('init')}"
        if of_records := list(record_advice.on_folders(snapshot)):
            lacking = "\n  ".join([f"found no notes and no records in {snapshot.root}", *of_records])
        raise CannotRun("\n  ".join([lacking, *packages.advice(snapshot)]))
    known = [*snapshot.dialect.classes, *[logged.CLASS] * (bool(classes) and logged.is_in_use(snapshot))]
    for name in set(classes).difference(known):
        raise CannotRun(
            f"`{name}` is not a class; {suggest(name, known) if known else 'this project has none'}"
        )


def _asked(text: str) -> str:
    if not text.strip():
        raise CannotRun("give some text to look for")
    return text


def lifecycles_of(names: Collection[str], archived: bool) -> set[Lifecycle]:
    for name in set(names).difference(Lifecycle):
        raise CannotRun(f"`{name}` is not a lifecycle; {suggest(name, list(Lifecycle))}")
    return {*map(Lifecycle, names or ranking.ACTIVE), *([Lifecycle.ARCHIVED] if archived else [])}


def _passes(place: places.Place, lifecycles: Collection[Lifecycle], classes: Collection[str]) -> bool:
    return place.lifecycle in lifecycles and (not classes or place.note_class in classes)
