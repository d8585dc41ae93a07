"""The questions that can be put to a project's notes. They work offline, and read the repository only."""

from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable, suggest
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.retrieval import excerpts, index, origins, ranking
from agent_notes.retrieval.results import Result, Results, of_note


def recall(
    snapshot: Snapshot, text: str, limit: int | None, *, archived: bool = False, workers: bool = False
) -> Results:
    _check(snapshot, limit)
    wanted = _lifecycles((), archived)
    return _noting_unread(
        snapshot, wanted, rejections(snapshot, _asked(text), limit, wanted, workers=workers)
    )


def rejections(
    snapshot: Snapshot,
    text: str,
    limit: int | None,
    lifecycles: Collection[Lifecycle] = ranking.ACTIVE,
    *,
    workers: bool = False,
) -> list[Result]:
    hits = ranking.finish(ranking.rejections(snapshot, text, lifecycles, fork=workers))
    return [
        of_note(note, excerpts.of_rejection(note, hit.passage), hit.score, likely=hit.score >= ranking.LIKELY)
        for hit in hits[:limit]
        if hit.passage and (note := notes.read(snapshot, hit.path))
    ]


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
    _check(snapshot, limit, classes)
    wanted = _lifecycles(lifecycles, archived)
    hits = ranking.finish(ranking.topics(snapshot, _asked(text), {*wanted, *ranking.ACTIVE}, fork=workers))
    chosen = [hit for hit in hits if _passes(hit.place, wanted, classes)][:limit]
    found = ((hit, notes.read(snapshot, hit.path)) for hit in chosen)
    results = [of_note(note, excerpts.of_topic(note, text), hit.score) for hit, note in found if note]
    return _noting_unread(snapshot, wanted, results)


def why(snapshot: Snapshot, path: paths.StrPath, limit: int | None, *, archived: bool = False) -> Results:
    _check(snapshot, limit)
    inside, wanted = snapshot.layout.real(paths.from_root(snapshot.root, path)), _lifecycles((), archived)
    if paths.leaves_root(inside) or not inside:
        raise CannotRun(f"name a file or folder inside the project at {snapshot.root}")
    results = []
    for tie in origins.ties(snapshot, inside, wanted)[:limit]:
        if note := notes.read(snapshot, tie.path):
            quoted = (
                excerpts.opening(note)
                if tie.line is None
                else (tie.line, excerpts.around(note, tie.line, inside))
            )
            results.append(of_note(note, quoted, tie.score))
    if not results and not snapshot.exists(inside):
        raise CannotRun(f"{inside} does not exist, and no note speaks of it")
    return _noting_unread(snapshot, wanted, results)


def listed(
    snapshot: Snapshot,
    lifecycles: Collection[str],
    classes: Collection[str],
    limit: int | None,
    *,
    archived: bool = False,
) -> Results:
    _check(snapshot, limit, classes)
    wanted = _lifecycles(lifecycles, archived)
    chosen = [place for place in places.notes(snapshot).values() if _passes(place, wanted, classes)]
    chosen.sort(key=lambda place: place.date or "", reverse=True)
    found = filter(None, (notes.read(snapshot, place.path) for place in chosen[:limit]))
    results = [of_note(note, excerpts.opening(note), 0) for note in found]
    return Results(results, _unread(snapshot, (place.path for place in chosen[:limit])))


def _noting_unread(snapshot: Snapshot, lifecycles: Collection[Lifecycle], found: list[Result]) -> Results:
    files = (path for path, place in index.files(snapshot).items() if place.lifecycle in lifecycles)
    return Results(found, _unread(snapshot, files))


def _unread(snapshot: Snapshot, files: Iterable[str]) -> list[str]:
    problems = ((path, snapshot.problem(path)) for path in files)
    return [printable(f"Skipped {path}, which {problem.cause}.") for path, problem in problems if problem]


def _check(snapshot: Snapshot, limit: int | None, classes: Collection[str] = ()) -> None:
    if limit is not None and limit < 1:
        raise CannotRun("the limit must be at least 1")
    if not scope.has_notes(snapshot):
        raise CannotRun(f"{snapshot.root} has no {snapshot.dialect.folder} folder; start one with `an init`")
    for name in set(classes).difference(snapshot.dialect.classes):
        known = snapshot.dialect.classes
        raise CannotRun(
            f"`{name}` is not a class; {suggest(name, known) if known else 'this project has none'}"
        )


def _asked(text: str) -> str:
    if not text.strip():
        raise CannotRun("give some text to look for")
    return text


def _lifecycles(names: Collection[str], archived: bool) -> set[Lifecycle]:
    for name in set(names).difference(Lifecycle):
        raise CannotRun(f"`{name}` is not a lifecycle; {suggest(name, list(Lifecycle))}")
    return {*map(Lifecycle, names or ranking.ACTIVE), *([Lifecycle.ARCHIVED] if archived else [])}


def _passes(place: places.Place, lifecycles: Collection[Lifecycle], classes: Collection[str]) -> bool:
    return place.lifecycle in lifecycles and (not classes or place.note_class in classes)
