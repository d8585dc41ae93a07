"""This module finds the note that a user means by a path, a part of a name, a number or a title."""

import re
from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing, nearest
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, decision_records, note_names
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place

UNSEALED = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)


def find(snapshot: Snapshot, wanted: str, among: Collection[Lifecycle] = ()) -> Place:
    """Return the place of the one note or decision record that `wanted` names, or raise `Refused`.

    `wanted` is the path of any file of a note, a part of its name, its title, or a record's number. Where
    several match, those in the lifecycles `among`, which the command can act on, are preferred.
    """
    known = places.candidates(snapshot) | places.records(snapshot)
    path = paths.from_root(snapshot.root, wanted)
    for spelling in (path, snapshot.layout.real(path)):
        if (main := companions.main_file(snapshot, spelling)) in known:
            return known[main]
    part = paths.name(companions.main_file(snapshot, path)).casefold()
    if "/" in path or not part:
        # A note that was moved by hand may have left a companion, or just the memory of its path.
        matches = [file for file in known if file.casefold().endswith(f"/{path.casefold()}")] if path else []
        if not matches and snapshot.exists(path):
            matches = [file for file in known if paths.name(file).casefold() == part]
    else:
        matches = [path for path in known if part in _lookup_name(path)]
        exact = [path for path in matches if part.removesuffix(".md") == _lookup_name(path)[:-3]]
        matches = exact or _find_by_number(snapshot, part) or matches
    matches = matches or _find_by_title(snapshot, wanted)  # Results name notes by their titles.
    fitting = [path for path in matches if known[path].lifecycle in among]
    if len(fitting or matches) == 1:
        return known[(fitting or matches)[0]]
    kind = " or ".join(among)
    if matches and among and not fitting:
        raise Refused(f"`{wanted}` matches {len(matches)} notes, and none is {kind}:{listing(matches, 5)}")
    if matches := fitting or matches:
        which = f"{kind} notes" if among else "notes"
        raise Refused(f"`{wanted}` matches {len(matches)} {which}; name one of them:{listing(matches)}")
    if why := decision_records.in_place(snapshot).unread.get(path):
        raise Refused(f"{path} {why}, so it is not read as a record")
    if path and snapshot.exists(path):
        pattern = places.note_pattern(snapshot.dialect)
        raise Refused(f"{path} is not a note; notes are in {snapshot.dialect.folder}/{pattern}")
    names = {_strip_date_and_suffix(paths.name(path)): path for path in known}
    guess = nearest(_strip_date_and_suffix(part), names)
    advice = f"did you mean {names[guess]}?" if guess else f"{command('list')} shows them all"
    raise Refused(f"no note matches `{path or wanted}`; {advice}")


def find_filed(snapshot: Snapshot, wanted: str, among: Collection[Lifecycle] = ()) -> Place:
    """Return the note that `find` finds, but refuse a decision record, which no command may move."""
    place = find(snapshot, wanted, among)
    if place.is_record:
        raise Refused(why_unmovable(snapshot, place.path))
    return place


def find_all(snapshot: Snapshot, wanted: Iterable[str], among: Collection[Lifecycle] = ()) -> list[Place]:
    """Return the place of each wanted note, without repeats, as `find_filed` finds it."""
    return list(dict.fromkeys(find_filed(snapshot, name, among) for name in wanted))


def why_unmovable(snapshot: Snapshot, record: str) -> str:
    """Return the message that refuses to move the decision record at the path `record`."""
    folder = next(parent for parent in decision_records.folders(snapshot) if paths.within(record, parent))
    return (
        f"{record} is a decision record, which is read where it stands, and this would move it. "
        f"Edit the record itself, or first make notes of the records with {command('import', folder or '.')}"
    )


def _lookup_name(path: str) -> str:
    """Return the file's name in lower case. A record with a folder to itself goes by the folder's name."""
    name, slug = paths.name(path), note_names.slug(path)
    return (name if slug in name else f"{slug}.md").casefold()


def _find_by_number(snapshot: Snapshot, name: str) -> list[str]:
    """Return the paths of the records, imported or not, that a name such as `7` or `adr-0007` means."""
    digits = re.fullmatch(r"(?:[a-z-]*adr[-_ ]?)?(\d{1,5})", name)
    if not digits:
        return []
    imported = re.compile(rf"adr-0*{int(digits[1])}-")
    filed = [path for path in places.filed(snapshot) if imported.match(note_names.slug(path))]
    return decision_records.with_number(snapshot, int(digits[1])) or filed


def _find_by_title(snapshot: Snapshot, title: str) -> list[str]:
    """Return the paths of the notes with this whole title. A single ASCII word is not taken as a title."""
    if " " not in title and title.isascii():
        return []
    read = (notes.read(snapshot, path) for path in places.notes(snapshot))
    return [note.path for note in read if note and note.title.casefold() == title.strip().casefold()]


def _strip_date_and_suffix(name: str) -> str:
    return name.removesuffix(".md").lstrip("0123456789-")
