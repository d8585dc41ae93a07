"""This module lists notes for an editor's view or picker, each with the commands that apply to it."""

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

_MAX_MATCHES = 30


class Item(Result, frozen=True):
    date: str | None = None
    commands: list[str] = field(default_factory=list)
    """The names of the editor commands that apply to the note."""


def list_notes(snapshot: Snapshot, query: str) -> Steps[list[Item]]:
    """Return all notes, the newest first, or those that match a query, by title first and then by text."""
    known = places.notes(snapshot)
    chosen = sorted(known, key=lambda path: (known[path].date or "", path), reverse=True)
    if known and query.strip():
        pages = directory.find_pages(snapshot, query)
        by_title = (page.edition(None).path for page in pages if page.lifecycle)
        hits = yield from ranking.rank_by_topic(snapshot, query, ranking.ACTIVE)
        chosen = list(dict.fromkeys([*by_title, *(hit.place.path for hit in hits)]))[:_MAX_MATCHES]
    summaries = []
    for note in filter(None, (notes.read(snapshot, path) for path in chosen)):
        summaries.append(results.build_result(note, excerpts.quote_opening(note), 0))
        yield None
    ordered = results.successors_first(snapshot, summaries)
    return [*_unreadable_notes(snapshot, query), *_to_items(snapshot, ordered)]


def _unreadable_notes(snapshot: Snapshot, query: str) -> Iterator[Item]:
    """Yield the unreadable notes whose file names match `query`, so one in a conflict does not seem gone."""
    for path, place in places.notes(snapshot).items():
        name = paths.name(path)
        is_wanted = all(word in name.casefold() for word in query.casefold().split())
        if is_wanted and (problem := snapshot.problem(path)):
            title, file = printable(f"{name} {problem.cause}"), encodable(path)
            yield Item(file, 1, title, str(place.lifecycle), place.note_class, "", 0, file, date=place.date)


def list_possible_successors(snapshot: Snapshot, path: str) -> Steps[list[Item]]:
    """Return the notes that could replace or absorb this note, first those in force and of its class."""
    main = companions.main_file(snapshot, path)
    place, found = places.notes(snapshot).get(main), (yield from list_notes(snapshot, ""))
    return sorted(
        (item for item in found if item.path != main and item.commands),
        key=lambda item: (
            item.lifecycle != Lifecycle.IMPLEMENTED or bool(item.superseded_by),
            not place or item.note_class != place.note_class,
        ),
    )


def list_notes_behind(snapshot: Snapshot, path: str, line: int | None) -> Steps[list[Item]]:
    """Return the notes that `an why` gives for a file or its `line` (from 1), without the file itself."""
    if not scope.has_decisions(snapshot) or not path or not snapshot.exists(path):
        return []
    found = yield from reasons.find_reasons(snapshot, [f"{path}:{line}" if line else path], None)
    main = companions.main_file(snapshot, path)
    return _to_items(snapshot, (result for result in found if result.path != main))


def _to_items(snapshot: Snapshot, found: Iterable[Result]) -> list[Item]:
    """Return an item for each result that is a note, with its date and the commands that apply to it."""
    items = []
    for result in found:
        if place := places.notes(snapshot).get(result.path):
            menu = list(commands.menu(snapshot, result.path))
            items.append(Item(**structs.asdict(result), date=place.date, commands=menu))
    return items
