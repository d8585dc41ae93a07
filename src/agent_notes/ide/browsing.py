"""The notes as an editor's view or picker lists them, each with what can be done to it."""

from collections.abc import Iterable, Iterator

from msgspec import field, structs

from agent_notes.base import paths
from agent_notes.base.steps import Steps
from agent_notes.base.wording import encodable, printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.ide import commands, directory
from agent_notes.retrieval import excerpts, ranking, reasons, results
from agent_notes.retrieval.results import Result

_MOST_MATCHES = 30


class Item(Result, frozen=True):
    date: str | None = None
    commands: list[str] = field(default_factory=list)
    """The names of the editors' commands that apply to it."""


def listed(snapshot: Snapshot, query: str) -> Steps[list[Item]]:
    """All notes, the newest first. With a query, those whose titles match, and then those whose text does."""
    known = places.notes(snapshot)
    chosen = sorted(known, key=lambda path: (known[path].date or "", path), reverse=True)
    if known and query.strip():
        by_title = (
            entry.edition(None).path for entry in directory.matching(snapshot, query) if entry.lifecycle
        )
        hits = yield from ranking.topics(snapshot, query, ranking.ACTIVE)
        chosen = list(dict.fromkeys([*by_title, *(hit.place.path for hit in hits)]))[:_MOST_MATCHES]
    found = []
    for note in filter(None, (notes.read(snapshot, path) for path in chosen)):
        found.append(results.of_note(note, excerpts.opening(note), 0))
        yield None
    return [*_unreadable(snapshot, query), *_items(snapshot, results.successors_first(snapshot, found))]


def _unreadable(snapshot: Snapshot, query: str) -> Iterator[Item]:
    """A note in a merge conflict must not seem gone. Only its name is known, and so only that can match."""
    for path, place in places.notes(snapshot).items():
        name = paths.name(path)
        is_wanted = all(word in name.casefold() for word in query.casefold().split())
        if is_wanted and (problem := snapshot.problem(path)):
            title, file = printable(f"{name} {problem.cause}"), encodable(path)
            yield Item(file, 1, title, str(place.lifecycle), place.note_class, "", 0, file, date=place.date)


def others(snapshot: Snapshot, path: str) -> Steps[list[Item]]:
    """The notes that could replace this one, or take it in: first the decisions in force of its own class."""
    own = companions.main_file(snapshot, path)
    place, found = places.notes(snapshot).get(own), (yield from listed(snapshot, ""))
    return sorted(
        (item for item in found if item.path != own and item.commands),
        key=lambda item: (
            item.lifecycle != Lifecycle.IMPLEMENTED or bool(item.superseded_by),
            not place or item.note_class != place.note_class,
        ),
    )


def behind(snapshot: Snapshot, path: str, line: int | None) -> Steps[list[Item]]:
    """What `an why` gives, less the file itself. `line` counts from 1."""
    if not scope.has_decisions(snapshot) or not path or not snapshot.exists(path):
        return []
    found = yield from reasons.ask(snapshot, [f"{path}:{line}" if line else path], None)
    own = companions.main_file(snapshot, path)
    return _items(snapshot, (result for result in found if result.path != own))


def _items(snapshot: Snapshot, found: Iterable[Result]) -> list[Item]:
    known = places.notes(snapshot)
    return [
        Item(
            **structs.asdict(result),
            date=known[result.path].date,
            commands=list(commands.menu(snapshot, result.path)),
        )
        for result in found
        if result.path in known
    ]
