"""This module guesses what a dead link was meant to name."""

import re
import unicodedata
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import nearest
from agent_notes.config.dialect import DECISION, PROPOSAL
from agent_notes.documents import presence, scope, tails
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.markdown import slugs

_DATED = lazy_regex(r"\d{4}-\d\d-\d\d-")
_MAX_CANDIDATES = 2000


class Guess(NamedTuple):
    path: str
    is_moved_note: bool = False
    """A dated name that only one note has identifies it, wherever the note now is."""


@per_layout
def _pages_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for path in {*scope.pages(snapshot).files, *snapshot.layout.files(snapshot.dialect.folder)}:
        if scope.is_checked(snapshot, path):
            index.setdefault(paths.name(path), []).append(path)
    return index


def guess_file(snapshot: Snapshot, written: str, missing: str) -> Guess | None:
    """Return the file that a dead link probably meant, or None. Its path `written` leads to `missing`."""
    name = paths.name(missing)
    namesakes = _pages_by_name(snapshot).get(name, [])
    if len(namesakes) == 1 and _DATED.match(name) and paths.within(namesakes[0], snapshot.dialect.folder):
        # A path that never led into the notes folder may mean another project's note of that name.
        return Guess(namesakes[0], paths.within(missing, snapshot.dialect.folder))
    if not namesakes and not paths.is_markdown(name):
        namesakes = tails.by_name(snapshot).get(name, [])
    from_root = paths.resolve("", re.sub(r"^(?:\.\.?/)+", "", written))
    candidates = [_in_other_case(snapshot, missing), f"{missing}.md", from_root if "/" in from_root else None]
    if len(namesakes) == 1 and name.lower() not in ("readme.md", "index.md", "agents.md", "skill.md"):
        candidates.append(namesakes[0])
    for candidate in candidates:
        if candidate and presence.presence_of(snapshot, candidate):
            return Guess(candidate)
    mended = None if paths.leaves_root(missing) else _correct_spelling(snapshot, missing)
    return Guess(mended) if mended else None


def _fold_case(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@per_layout
def _folded_names(snapshot: Snapshot, folder: str) -> dict[str, str]:
    """Return the names in `folder`, each keyed by its case-folded form."""
    return {_fold_case(name): name for name in snapshot.layout.listing(folder) or ()}


def _in_other_case(snapshot: Snapshot, missing: str) -> str | None:
    """Return the existing path that differs from `missing` only in case or Unicode form, or None."""
    path = ""
    for part in missing.split("/"):
        is_exact = part in (snapshot.layout.listing(path) or ())
        if not (found := part if is_exact else _folded_names(snapshot, path).get(_fold_case(part))):
            return None
        path = paths.join(path, found)
    return path


def _correct_spelling(snapshot: Snapshot, missing: str) -> str | None:
    """Return `missing` with its first absent part respelled, if that path exists, or else None."""
    folder, (part, *rest) = "", missing.split("/")
    while rest and snapshot.exists(paths.join(folder, part)):
        folder, (part, *rest) = paths.join(folder, part), rest
    names = snapshot.layout.listing(folder) or {}
    guess = nearest(part, names, 0.8) if len(names) <= _MAX_CANDIDATES else None
    mended = "/".join([paths.join(folder, guess), *rest]) if guess else None
    return mended if mended and snapshot.exists(mended) else None


def guess_fragment(snapshot: Snapshot, target: Document, missing: str) -> str | None:
    """Return the fragment of `target` that a link to the fragment `missing` probably meant, or None."""
    known = target.fragments
    proposals = map(slugs.github_slug, snapshot.dialect.spellings(PROPOSAL))
    decisions = map(slugs.github_slug, snapshot.dialect.spellings(DECISION))
    forms = (unicodedata.normalize(form, missing) for form in ("NFC", "NFD"))
    candidates = [slugs.github_slug(missing), *forms]
    if missing in proposals:
        candidates += decisions
    found = next((candidate for candidate in candidates if candidate in known), None)
    return found or (nearest(missing, known) if len(known) <= _MAX_CANDIDATES else None)
