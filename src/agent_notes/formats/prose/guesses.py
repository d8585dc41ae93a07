"""What a dead link was probably meant to name."""

import re
import unicodedata
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.wording import nearest
from agent_notes.config.dialect import DECISION, PROPOSAL
from agent_notes.documents import presence, scope, tails
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.markdown import slugs

_DATED = re.compile(r"\d{4}-\d\d-\d\d-")
_MOST_CANDIDATES = 2000


class Guess(NamedTuple):
    path: str
    is_moved_note: bool = False
    """A dated name that only one note has identifies it, wherever the note now is."""


@per_layout
def _by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for path in {*scope.pages(snapshot).files, *snapshot.layout.files(snapshot.dialect.folder)}:
        if scope.is_checked(snapshot, path):
            index.setdefault(paths.name(path), []).append(path)
    return index


def file(snapshot: Snapshot, written: str, missing: str) -> Guess | None:
    """`missing` is where the path `written` leads."""
    name = paths.name(missing)
    namesakes = _by_name(snapshot).get(name, [])
    if len(namesakes) == 1 and _DATED.match(name) and paths.within(namesakes[0], snapshot.dialect.folder):
        # A path that never led into the notes folder may mean another project's note of that name.
        return Guess(namesakes[0], paths.within(missing, snapshot.dialect.folder))
    if not namesakes and not paths.is_markdown(name):
        namesakes = tails.by_name(snapshot).get(name, [])
    from_root = paths.resolve("", re.sub(r"^(?:\.\.?/)+", "", written))
    candidates = [_in_other_case(snapshot, missing), f"{missing}.md", from_root if "/" in from_root else None]
    if len(namesakes) == 1 and name.lower() not in ("readme.md", "index.md", "agents.md", "skill.md"):
        candidates.append(namesakes[0])
    found = next(
        (candidate for candidate in candidates if candidate and presence.of(snapshot, candidate)), None
    )
    found = found or (None if paths.leaves_root(missing) else _misspelled(snapshot, missing))
    return Guess(found) if found else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@per_layout
def _folded_names(snapshot: Snapshot, folder: str) -> dict[str, str]:
    return {_folded(name): name for name in snapshot.layout.listing(folder) or ()}


def _in_other_case(snapshot: Snapshot, missing: str) -> str | None:
    path = ""
    for part in missing.split("/"):
        is_exact = part in (snapshot.layout.listing(path) or ())
        if not (found := part if is_exact else _folded_names(snapshot, path).get(_folded(part))):
            return None
        path = paths.join(path, found)
    return path


def _misspelled(snapshot: Snapshot, missing: str) -> str | None:
    """Mends the first part of the path that does not exist, if the rest then does."""
    folder, (part, *rest) = "", missing.split("/")
    while rest and snapshot.exists(paths.join(folder, part)):
        folder, (part, *rest) = paths.join(folder, part), rest
    names = snapshot.layout.listing(folder) or {}
    guess = nearest(part, names, 0.8) if len(names) <= _MOST_CANDIDATES else None
    mended = "/".join([paths.join(folder, guess), *rest]) if guess else None
    return mended if mended and snapshot.exists(mended) else None


def fragment(snapshot: Snapshot, target: Document, missing: str) -> str | None:
    known = target.fragments
    proposals = map(slugs.github_slug, snapshot.dialect.spellings(PROPOSAL))
    decisions = map(slugs.github_slug, snapshot.dialect.spellings(DECISION))
    forms = (unicodedata.normalize(form, missing) for form in ("NFC", "NFD"))
    candidates = [slugs.github_slug(missing), *forms, *(decisions if missing in proposals else ())]
    found = next((candidate for candidate in candidates if candidate in known), None)
    return found or (nearest(missing, known) if len(known) <= _MOST_CANDIDATES else None)
