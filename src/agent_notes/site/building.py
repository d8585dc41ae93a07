"""This module builds the site."""

import datetime
import os

from agent_notes.base import paths, workers
from agent_notes.base.errors import Refused
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count, encodable, printable
from agent_notes.documents import packages
from agent_notes.edits.outcome import Outcome
from agent_notes.files import confinement
from agent_notes.files.cache import Packed
from agent_notes.files.snapshot import Snapshot
from agent_notes.retrieval import queries, results
from agent_notes.retrieval.store import editions
from agent_notes.site import public
from agent_notes.site.folder import Folder
from agent_notes.site.writing import Writer

_DEFAULT_FOLDER = "notes-site"
_MAX_FILES_WITHOUT_WORKERS = 100


def build(
    snapshot: Snapshot, out: paths.StrPath | None, today: datetime.date, *, dry_run: bool, fork: bool
) -> Steps[Outcome]:
    """Write the site into `out` or the default folder, yielding progress. `fork` allows worker processes."""
    queries.validate_query(snapshot)
    folder = Folder(_resolve_site_folder(snapshot, out), dry_run=dry_run)
    yield from _parse_notes(snapshot, fork=fork)
    snapshot, left_out = public.view(snapshot)
    writer = Writer(snapshot, folder, fork=fork)
    # The default folder is a build's output, while one that the user names may be meant for git.
    hidden = {".nojekyll": b""} if out else {".nojekyll": b"", ".gitignore": b"*\n"}
    folder.claim({*hidden, *writer.foreseen_names()})
    # These come first, so that git ignores even a build that is stopped.
    changed = [name for name, data in hidden.items() if folder.put(name, data)]
    written = yield from writer.write_notes()
    changed += written.changed + writer.write_shared_files(written, today)
    deleted = list(map(encodable, folder.remove_unclaimed()))

    advice = [*left_out, *sorted(written.advice), *packages.advice(snapshot)]
    advice += results.describe_unreadable(snapshot, editions(snapshot))
    if not dry_run:
        advice.append(printable(f"Open {os.path.join(folder.path, 'index.html')}"))
    title = f"Build the site of {count(len({card.note for card in written.cards.values()}), 'note')}"
    created = [encodable(name) for name in sorted(changed) if name not in folder.earlier_files]
    replaced = [encodable(name) for name in sorted(changed) if name in folder.earlier_files]
    return Outcome(title, created, replaced, [], deleted, [], [], advice, "" if dry_run else None)


def _parse_notes(snapshot: Snapshot, *, fork: bool) -> Steps[None]:
    """Fill the cache of facts. Every note must be read before the first page can say which link to it."""
    cache = snapshot.disk.cache

    def parse(batch: list[str]) -> Packed:
        for path in batch:
            snapshot.document(path)
        return cache.take_new()

    unseen = [path for path in editions(snapshot) if not cache.knows(path)]
    is_worth_forking = fork and len(unseen) > _MAX_FILES_WITHOUT_WORKERS
    for parsed in (yield from workers.in_batches("Reading the notes", parse, unseen, fork=is_worth_forking)):
        cache.merge(parsed)


def _resolve_site_folder(snapshot: Snapshot, out: paths.StrPath | None) -> str:
    """Return the real path of the site's folder. Only one that the user names may be behind a symlink."""
    given = os.path.abspath(os.path.join(snapshot.root, out or _DEFAULT_FOLDER))
    if not out and paths.real(given) != given:
        raise Refused(f"{_DEFAULT_FOLDER} is a symlink; remove it, or name the folder with --out")
    place = confinement.resolve_named_folder(snapshot.checkout, given)
    if paths.within(inside := paths.from_root(snapshot.root, place), snapshot.dialect.folder):
        raise Refused(f"a site cannot be kept in {inside}; name another folder with --out")
    return place
