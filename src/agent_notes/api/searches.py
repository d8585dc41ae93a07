"""The public operations that find notes. They work offline, and read the repository only."""

from collections.abc import Collection

from msgspec import Struct, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import encodable, printable, suggest
from agent_notes.check.runner import open_project
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import excerpts, origins, ranking


class Result(Struct, frozen=True):
    """One note."""

    path: str
    """Its main file, whichever language matched."""
    line: int
    """In `source`."""
    title: str
    lifecycle: str
    note_class: str = field(name="class")
    excerpt: str
    score: float
    source: str
    """The file that the title and the excerpt are from: the main file, or a translation."""
    likely: bool = False
    """For `recall`: close enough to warn about."""


def recall(
    root: StrPath | None, text: str, *, limit: int | None = 3, archived: bool = False, workers: bool = False
) -> list[Result]:
    """Rank earlier rejections of an idea: rejected notes, and the entries of Alternatives sections."""
    snapshot = _with_notes(root, limit)
    return _done(snapshot, rejections(snapshot, _asked(text), limit, archived=archived, workers=workers))


def rejections(
    snapshot: Snapshot, text: str, limit: int | None, *, archived: bool = False, workers: bool = False
) -> list[Result]:
    hits = ranking.finish(ranking.rejections(snapshot, text, _lifecycles((), archived), fork=workers))
    return [
        _result(note, excerpts.of_rejection(note, hit.passage), hit.score, likely=hit.score >= ranking.LIKELY)
        for hit in hits[:limit]
        if hit.passage and (note := notes.read(snapshot, hit.path))
    ]


def search(
    root: StrPath | None,
    text: str,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = 10,
    archived: bool = False,
    workers: bool = False,
) -> list[Result]:
    """Rank notes by topic. The archive is searched only on request."""
    snapshot = _with_notes(root, limit, classes)
    wanted = _lifecycles(lifecycles, archived)
    hits = ranking.finish(ranking.topics(snapshot, _asked(text), {*wanted, *ranking.ACTIVE}, fork=workers))
    chosen = [it for it in hits if _passes(it.place, wanted, classes)][:limit]
    found = ((hit, notes.read(snapshot, hit.path)) for hit in chosen)
    return _done(
        snapshot, [_result(note, excerpts.of_topic(note, text), hit.score) for hit, note in found if note]
    )


def why(
    root: StrPath | None, path: StrPath, *, limit: int | None = None, archived: bool = False
) -> list[Result]:
    """Name the notes that a file cites, and those that link to or mention it or its folder."""
    snapshot = _with_notes(root, limit)
    inside = snapshot.layout.real(paths.from_root(snapshot.root, path))
    if paths.leaves_root(inside) or not inside:
        raise CannotRun(f"name a file or folder inside the project at {snapshot.root}")
    results = []
    for tie in origins.ties(snapshot, inside, _lifecycles((), archived))[:limit]:
        if note := notes.read(snapshot, tie.path):
            quoted = (
                excerpts.opening(note)
                if tie.line is None
                else (tie.line, excerpts.around(note, tie.line, inside))
            )
            results.append(_result(note, quoted, tie.score))
    if not results and not snapshot.exists(inside):
        raise CannotRun(f"{inside} does not exist, and no note speaks of it")
    return _done(snapshot, results)


def list_notes(
    root: StrPath | None = None,
    *,
    lifecycles: Collection[str] = (),
    classes: Collection[str] = (),
    limit: int | None = None,
    archived: bool = False,
) -> list[Result]:
    """The index that the tree may not store, newest first."""
    snapshot, wanted = _with_notes(root, limit, classes), _lifecycles(lifecycles, archived)
    chosen = [it for it in places.notes(snapshot).values() if _passes(it, wanted, classes)]
    chosen.sort(key=lambda it: it.date or "", reverse=True)
    found = filter(None, (notes.read(snapshot, it.path) for it in chosen[:limit]))
    return _done(snapshot, [_result(note, excerpts.opening(note), 0) for note in found])


def _with_notes(root: StrPath | None, limit: int | None, classes: Collection[str] = ()) -> Snapshot:
    if limit is not None and limit < 1:
        raise CannotRun("the limit must be at least 1")
    snapshot = open_project(root)
    if not scope.has_notes(snapshot):
        raise CannotRun(f"{snapshot.root} has no {snapshot.dialect.folder} folder; start one with `an init`")
    for name in set(classes).difference(snapshot.dialect.classes):
        known = snapshot.dialect.classes
        raise CannotRun(
            f"`{name}` is not a class; {suggest(name, known) if known else 'this project has none'}"
        )
    return snapshot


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


def _result(note: Note, quoted: tuple[int, str], score: float, *, likely: bool = False) -> Result:
    return Result(
        path=encodable(note.place.path),
        line=quoted[0] + 1,
        title=printable(note.title),
        lifecycle=note.lifecycle.value,
        note_class=note.place.note_class,
        excerpt=printable(quoted[1]),
        score=round(score, 4),
        source=encodable(note.path),
        likely=likely,
    )


def _done(snapshot: Snapshot, results: list[Result]) -> list[Result]:
    snapshot.disk.cache.save()
    return results
