"""This module describes what a change does to the paths and fragments that links and citations use."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent_notes.base import paths
from agent_notes.files.document import Document
from agent_notes.markdown import slugs


@dataclass
class Relocation:
    """A `Relocation` holds one change's moves and renamed headings. Its keys are paths before the change."""

    moves: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    fragments: dict[str, dict[str, str]] = field(default_factory=dict)
    came_from: dict[str, str] = field(default_factory=dict)
    """Files that were already moved by hand, each with the path that links still use."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The moves that were asked for through a symlinked folder, under the paths that were given."""
    merges: dict[str, str] = field(default_factory=dict)
    """Deleted files, each with the one that has taken in its text."""
    archived: set[str] = field(default_factory=set)
    """Files on their way into the archive."""
    frozen: set[str] = field(default_factory=set)
    """The archived files that will be sealed, whose own links stay as they are."""
    mentions: dict[str, bytes] = field(default_factory=dict)
    """The content of each file that holds one of the old names. Planning the repairs fills this in."""

    def __bool__(self) -> bool:
        return bool(self.moves or self.folders or self.fragments or self.came_from or self.merges)

    def current_path(self, path: str) -> str:
        """Return where the file that was at `path` has been moved by hand, or else `path`."""
        return next((now for now, old in self.came_from.items() if old == path), path)

    def destination(self, path: str) -> str:
        """Return where the file or folder moves to, or `path` if it stays."""
        return self.moves.get(path) or self.folders.get(path, path)

    def new_target(self, path: str) -> str:
        """Return what a link to `path` names after the change, whether or not anything is there."""
        path = self.current_path(path)
        for above in paths.upward(path):
            if (moved := self.merges.get(above) or self.destination(above)) != above:
                return moved + path.removeprefix(above)
        return path

    def outermost(self) -> list[str]:
        """Return the files and folders that move, less those that only go along with their folder."""
        return [path for path in (*self.moves, *self.folders) if paths.parent(path) not in self.folders]

    def renames(self) -> dict[str, str]:
        """Return the new path for each old path of a file that is moved or merged."""
        moved_by_hand = {old: self.destination(now) for now, old in self.came_from.items()}
        return self.moves | self.aliases | self.merges | moved_by_hand

    def follow_headings(self, before: Document, after: Document, order: Sequence[int | None] = ()) -> None:
        """Record the headings whose slugs change, so that the links to them are repaired.

        `order` gives, for each heading of `after`, its index in `before`, or None if it is added.
        Without it, the headings are paired in turn, if there are as many as before.
        """
        if not order and len(before.facts.headings) == len(after.facts.headings):
            order = range(len(after.facts.headings))
        renamed = {}
        for index, new in zip(order, after.facts.headings, strict=False):
            old = None if index is None else before.facts.headings[index]
            if old and old.slug != new.slug:
                renamed[old.slug] = new.slug
                if (other := slugs.markless_slug(old.bare_text)) not in after.fragments:
                    renamed.setdefault(other, new.slug)
        if renamed:
            self.fragments[before.path] = renamed
