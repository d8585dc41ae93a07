"""Finds the note that a user means."""

from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing, nearest
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place

UNSEALED = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)


def find(snapshot: Snapshot, wanted: str, among: Collection[Lifecycle] = ()) -> Place:
    """`wanted` is the path of any file of a note, or a part of its name that only one note has.

    Where several have it, those in the lifecycles `among`, which the command can act on, are preferred.
    """
    known = places.candidates(snapshot)
    path = paths.from_root(snapshot.root, wanted)
    for spelling in (path, snapshot.layout.real(path)):
        if (main := companions.main_file(snapshot, spelling)) in known:
            return known[main]
    part = paths.name(companions.main_file(snapshot, path)).casefold()
    if "/" in path or not part:
        # A note that was moved by hand may have left a companion, or just the memory of its path.
        matches = [file for file in known if file.casefold().endswith(f"/{path.casefold()}")] if path else []
        matches = matches or [
            file for file in known if paths.name(file).casefold() == part and snapshot.exists(path)
        ]
    else:
        matches = [path for path in known if part in paths.name(path).casefold()]
        exact = [path for path in matches if part.removesuffix(".md") == paths.name(path).casefold()[:-3]]
        matches = exact or matches
    matches = matches or _titled(snapshot, wanted)
    fitting = [path for path in matches if known[path].lifecycle in among]
    if len(fitting or matches) == 1:
        return known[(fitting or matches)[0]]
    kind = " or ".join(among)
    if matches and among and not fitting:
        raise Refused(f"`{wanted}` matches {len(matches)} notes, and none is {kind}:{listing(matches, 5)}")
    if matches := fitting or matches:
        which = f"{kind} notes" if among else "notes"
        raise Refused(f"`{wanted}` matches {len(matches)} {which}; name one of them:{listing(matches)}")
    if path and snapshot.exists(path):
        raise Refused(
            f"{path} is not a note; notes are in {snapshot.dialect.folder}/{places.pattern(snapshot.dialect)}"
        )
    names = {_topic(paths.name(path)): path for path in known}
    guess = nearest(_topic(part), names)
    advice = f"did you mean {names[guess]}?" if guess else f"{command('list')} shows them all"
    raise Refused(f"no note matches `{path or wanted}`; {advice}")


def find_all(snapshot: Snapshot, wanted: Iterable[str], among: Collection[Lifecycle] = ()) -> list[Place]:
    return list(dict.fromkeys(find(snapshot, name, among) for name in wanted))


def _titled(snapshot: Snapshot, title: str) -> list[str]:
    """Results name notes by their titles, so a whole title finds one too."""
    read = (
        (notes.read(snapshot, path) for path in places.notes(snapshot))
        if " " in title or not title.isascii()
        else ()
    )
    return [note.path for note in read if note and note.title.casefold() == title.strip().casefold()]


def _topic(name: str) -> str:
    return name.removesuffix(".md").lstrip("0123456789-")
