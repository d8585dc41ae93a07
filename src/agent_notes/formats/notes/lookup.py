"""Finds the note that a user means."""

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import listing, nearest
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.formats.notes.places import Place


def find(snapshot: Snapshot, wanted: str) -> Place:
    """`wanted` is the path of any file of a note, or a part of its name that only one note has."""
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
    if len(matches) == 1:
        return known[matches[0]]
    if matches:
        raise Refused(f"`{wanted}` matches {len(matches)} notes; name one of them:{listing(matches)}")
    if path and snapshot.exists(path):
        raise Refused(
            f"{path} is not a note; notes are in {snapshot.dialect.folder}/{places.pattern(snapshot.dialect)}"
        )
    names = {_topic(paths.name(path)): path for path in known}
    guess = nearest(_topic(part), names)
    advice = f"did you mean {names[guess]}?" if guess else "`an list` shows them all"
    raise Refused(f"no note matches `{path or wanted}`; {advice}")


def find_all(snapshot: Snapshot, *wanted: str) -> list[Place]:
    return list(dict.fromkeys(find(snapshot, name) for name in wanted))


def _topic(name: str) -> str:
    return name.removesuffix(".md").lstrip("0123456789-")
