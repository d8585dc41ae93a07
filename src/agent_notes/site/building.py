"""Builds the site."""

import datetime
import os

from agent_notes.base import paths, workers
from agent_notes.base.errors import Refused
from agent_notes.base.steps import Advance, Steps
from agent_notes.base.wording import count, encodable, printable
from agent_notes.documents import packages
from agent_notes.edits.outcome import Outcome
from agent_notes.files import confinement
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.retrieval import queries, results
from agent_notes.retrieval.store import editions
from agent_notes.site import addresses, cards, public
from agent_notes.site.cards import Card
from agent_notes.site.folder import Folder
from agent_notes.site.pages import WHOLE, Pages

_USUAL_FOLDER = "notes-site"
_ROUND = 256
"""How many pages are made between two reports of progress."""
_PAGES_WORTH_WORKERS = 50


def build(
    snapshot: Snapshot, out: paths.StrPath | None, today: datetime.date, *, dry_run: bool, fork: bool
) -> Steps[Outcome]:
    queries.check(snapshot)
    folder = Folder(_place(snapshot, out))
    yield Advance("Reading the notes", 0, len(editions(snapshot)))
    snapshot, left_out = public.view(snapshot)
    pages, known = Pages(snapshot), editions(snapshot)
    # The newest first, and each main file before its translations.
    readable = sorted(
        filter(snapshot.document, known),
        key=lambda path: (known[path].date or "", known[path].path, -len(path)),
        reverse=True,
    )
    # The usual folder is a build's output, while one that the user names may be meant for git.
    extras = {".nojekyll": b"", **({} if out else {".gitignore": b"*\n"})}
    names = {*(addresses.page(snapshot, path) for path in readable), *WHOLE, *extras}
    folder.check(names)
    if not dry_run:
        folder.claim(names | folder.ours)

    def put(name: str, data: bytes) -> list[str]:
        is_same = folder.holds(name, data)
        if not is_same and not dry_run:
            folder.write(name, data)
        return [] if is_same else [name]

    def make(batch: list[str]) -> dict[str, tuple[Card, list[str]]]:
        made = {}
        for note in filter(None, (notes.read(snapshot, path) for path in batch)):
            card = cards.of(note)
            made[note.path] = card, put(addresses.page(snapshot, note.path), pages.of_note(note, card))
        return made

    # These come first, so that git ignores even a build that is stopped.
    written = [changed for name, data in extras.items() for changed in put(name, data)]
    made: dict[str, tuple[Card, list[str]]] = {}
    for start in range(0, len(readable), _ROUND):
        batch = readable[start : start + _ROUND]
        # The first page loads the templates and the renderer, which the workers then inherit.
        made |= make(batch[:1])
        for part in (
            workers.in_batches(make, batch[1:])
            if fork and len(batch) > _PAGES_WORTH_WORKERS
            else [make(batch[1:])]
        ):
            made |= part
        yield Advance("Writing the pages", len(made), len(readable))
    written += (name for _, changed in made.values() for name in changed)
    for name, data in pages.of_the_whole([made[path][0] for path in readable], today):
        written += put(name, data)
    gone = sorted(folder.ours - names)
    if not dry_run:
        for name in gone:
            folder.remove(name)
        folder.claim(names)
    created, changed = (
        [encodable(name) for name in sorted(written) if (name in folder.ours) is was] for was in (False, True)
    )
    advice = [
        *left_out,
        *packages.advice(snapshot),
        *results.unread(snapshot, known),
        *([] if dry_run else [printable(f"Open {os.path.join(folder.path, 'index.html')}")]),
    ]
    title = f"Build the site of {count(len({known[path].path for path in readable}), 'note')}"
    return Outcome(
        title, created, changed, [], list(map(encodable, gone)), [], [], advice, "" if dry_run else None
    )


def _place(snapshot: Snapshot, out: paths.StrPath | None) -> str:
    """Return the real path of the site's folder. Only one that the user names may be behind a symlink."""
    given = os.path.abspath(os.path.join(snapshot.root, out or _USUAL_FOLDER))
    if not out and paths.real(given) != given:
        raise Refused(f"{_USUAL_FOLDER} is a symlink; remove it, or name the folder with --out")
    place = confinement.named_folder(snapshot.checkout, given)
    if paths.within(inside := paths.from_root(snapshot.root, place), snapshot.dialect.folder):
        raise Refused(f"a site cannot be kept in {inside}; name another folder with --out")
    return place
