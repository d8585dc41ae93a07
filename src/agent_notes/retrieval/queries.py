"""This module answers `recall`, `search` and `list`. These questions only read the repository."""

import datetime
import heapq
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import Progress, finish
from agent_notes.base.wording import printable, suggest
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records, packages, record_advice, scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.retrieval import excerpts, logged, ranking, results, semantic, store
from agent_notes.retrieval.ranking import Hit
from agent_notes.retrieval.results import Result, Results, build_result


def recall(
    snapshot: Snapshot,
    text: str,
    limit: int | None,
    *,
    archived: bool = False,
    by_meaning: bool | None = None,
    model: str | None = None,
    workers: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Return the rejected ideas and the logged decisions that are closest to `text`, best first."""
    validate_query(snapshot, limit)
    wanted = parse_lifecycles((), archived)
    hits = finish(ranking.rank_rejections(snapshot, _require_text(text), wanted, fork=workers), progress)
    hits, advice = semantic.rerank(snapshot, text, hits, by_meaning, model)
    decided = logged.search_logs(snapshot, text, ranking.MIN_QUERY_TERMS)
    merged = _merge_by_score(build_rejection_results(snapshot, hits), decided)
    found = _build_results(snapshot, wanted, merged, limit)
    found.advice += advice
    return found


def build_rejection_results(snapshot: Snapshot, hits: Iterable[Hit]) -> Iterator[Result]:
    """Yield a result that quotes the rejected idea of each hit."""
    for hit in hits:
        if hit.passage and (note := notes.read(snapshot, hit.path)):
            quoted, is_alternative = excerpts.quote_rejection(note, hit.passage), hit.passage.start > 0
            yield build_result(note, quoted, hit.score, likely=hit.is_close, alternative=is_alternative)


def search(
    snapshot: Snapshot,
    text: str,
    lifecycles: Collection[str],
    classes: Collection[str],
    limit: int | None,
    *,
    archived: bool = False,
    workers: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Return the notes and the logged decisions on the topic of `text` that pass the filters, best first."""
    validate_query(snapshot, limit, classes)
    wanted = parse_lifecycles(lifecycles, archived)
    ranked_lifecycles = {*wanted, *ranking.ACTIVE}
    hits = finish(
        ranking.rank_by_topic(snapshot, _require_text(text), ranked_lifecycles, fork=workers), progress
    )
    chosen = ((hit, notes.read(snapshot, hit.path)) for hit in hits if _is_wanted(hit.place, wanted, classes))
    readable = ((hit, note) for hit, note in chosen if note)
    found = (build_result(note, excerpts.quote_best_match(note, text), hit.score) for hit, note in readable)
    merged = _merge_by_score(found, logged.search_logs(snapshot, text))
    return _build_results(snapshot, wanted, merged, limit, classes)


def _merge_by_score(first: Iterable[Result], second: Iterable[Result]) -> Iterator[Result]:
    return heapq.merge(first, second, key=lambda result: -result.score)


def list_notes(
    snapshot: Snapshot,
    lifecycles: Collection[str],
    classes: Collection[str],
    limit: int | None,
    *,
    archived: bool = False,
    since: datetime.date | None = None,
) -> Results:
    """Return the notes that pass the filters, newest first, with each successor before what it replaced."""
    validate_query(snapshot, limit, classes)
    wanted = parse_lifecycles(lifecycles, archived)
    if since and not snapshot.dialect.dated_names:
        raise CannotRun("the names of this project's notes carry no date, so none is known to be recent")
    chosen = [place for place in places.notes(snapshot).values() if _is_wanted(place, wanted, classes)]
    chosen = [place for place in chosen if not since or (place.date or "") >= since.isoformat()[:10]]
    chosen.sort(key=lambda place: place.date or "", reverse=True)
    read = filter(None, (notes.read(snapshot, place.path) for place in chosen))
    found = (build_result(note, excerpts.quote_opening(note), 0) for note in read)
    return Results(
        islice(_order_and_filter(snapshot, found, wanted, classes), limit),
        results.describe_unreadable(snapshot, (place.path for place in chosen[:limit])),
        [*packages.advice(snapshot), *_describe_record_gaps(snapshot)],
    )


def _describe_record_gaps(snapshot: Snapshot) -> Iterator[str]:
    """Yield the sentences that name what a list leaves out of the records' folders, or cannot place."""
    if not decision_records.folders(snapshot):
        return
    files = decision_records.in_place(snapshot)
    for path, record in files.records.items():
        if places.records(snapshot)[path].lifecycle is Lifecycle.UNKNOWN:
            yield printable(f"Of unknown standing: {path} {record.why_unknown}.")
    yield from record_advice.describe_unread_files(files, "Not read")
    yield from record_advice.describe_unread_folders(snapshot)


def _build_results(
    snapshot: Snapshot,
    lifecycles: Collection[Lifecycle],
    found: Iterable[Result],
    limit: int | None,
    classes: Collection[str] = (),
) -> Results:
    """Return up to `limit` results that pass the filters, successors first, with the unread notes."""
    searched = (path for path, place in store.editions(snapshot).items() if place.lifecycle in lifecycles)
    chosen = islice(_order_and_filter(snapshot, found, lifecycles, classes), limit)
    return Results(chosen, results.describe_unreadable(snapshot, searched), packages.advice(snapshot))


def _order_and_filter(
    snapshot: Snapshot, found: Iterable[Result], lifecycles: Collection[str], classes: Collection[str]
) -> Iterator[Result]:
    """Yield the results in these lifecycles and classes, each after its successors that are in them too."""
    ordered = results.successors_first(snapshot, found)
    return (result for result in ordered if _is_wanted(result, lifecycles, classes))


def validate_query(snapshot: Snapshot, limit: int | None = None, classes: Collection[str] = ()) -> None:
    """Raise `CannotRun` if the limit is below 1, the project has no decisions, or a class is unknown."""
    if limit is not None and limit < 1:
        raise CannotRun("the limit must be at least 1")
    if not scope.has_decisions(snapshot) and not logged.has_anchors(snapshot):
        lacking = f"{snapshot.root} has no {snapshot.dialect.folder} folder; start one with {command('init')}"
        if of_records := list(record_advice.describe_unread_folders(snapshot)):
            lacking = "\n  ".join([f"found no notes and no records in {snapshot.root}", *of_records])
        raise CannotRun("\n  ".join([lacking, *packages.advice(snapshot)]))
    known = list(snapshot.dialect.classes)
    if classes and logged.has_anchors(snapshot):
        known.append(logged.CLASS)
    if unknown := set(classes).difference(known):
        name = min(unknown)
        advice = suggest(name, known) if known else "this project has none"
        raise CannotRun(f"`{name}` is not a class; {advice}")


def _require_text(text: str) -> str:
    if not text.strip():
        raise CannotRun("give some text to look for")
    return text


def parse_lifecycles(names: Collection[str], archived: bool) -> set[Lifecycle]:
    """Return the named lifecycles, by default the active ones, and the archive too if `archived`."""
    if unknown := set(names).difference(Lifecycle):
        name = min(unknown)
        raise CannotRun(f"`{name}` is not a lifecycle; {suggest(name, list(Lifecycle))}")
    lifecycles = set(map(Lifecycle, names or ranking.ACTIVE))
    return lifecycles | {Lifecycle.ARCHIVED} if archived else lifecycles


def _is_wanted(note: places.Place | Result, lifecycles: Collection[str], classes: Collection[str]) -> bool:
    """Return whether a note is in one of `lifecycles` and, if `classes` are given, in one of those."""
    return note.lifecycle in lifecycles and (not classes or note.note_class in classes)
