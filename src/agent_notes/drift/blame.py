"""This module walks back through the changes, to find the one that took away what a note mentions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.files import git_objects
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.markdown.text import decode_for_search
from agent_notes.source import files, names, usage
from agent_notes.source.history import Loss


class StaleQuote(NamedTuple):
    """A stale mention with its exact span. `to_mentions` turns it into the `Mention` that users get."""

    note: str
    quote: Quote
    commit: str | None = None
    renamed_to: str | None = None
    old_path: str | None = None
    """The whole path that the mention meant."""
    names: frozenset[str] = frozenset()


class Suspect(NamedTuple):
    """A mention of something that is not in the code now."""

    note: str
    quote: Quote
    path: str | None
    names: frozenset[str]


class Suspects:
    """`Suspects` finds its members by their names and paths, so that no change is held against them all."""

    def __init__(self, members: Iterable[Suspect]) -> None:
        self.members = dict.fromkeys(members)
        self._by_name: dict[str, list[Suspect]] = {}
        self._by_file_name: dict[str, list[Suspect]] = {}
        for suspect in self.members:
            for name in suspect.names:
                self._by_name.setdefault(name, []).append(suspect)
            if suspect.path:
                self._by_file_name.setdefault(paths.name(suspect.path), []).append(suspect)

    def removed_by(self, loss: Loss) -> Iterator[tuple[Suspect, list[str]]]:
        """Yield each member whose path or name `loss` removed, with the paths that it may mean."""
        dropped = self._by_name.keys() & loss.dropped.split()
        found: dict[Suspect, list[str]] = {suspect: [] for name in dropped for suspect in self._by_name[name]}
        folders = {above for folder in set(map(paths.parent, loss.moves)) for above in paths.upward(folder)}
        for path in folders.union(loss.moves):
            for suspect in self._by_file_name.get(paths.name(path), ()):
                if path == suspect.path or (path.endswith(f"/{suspect.path}") and path in loss.moves):
                    found.setdefault(suspect, []).append(path)
        for suspect, meant in found.items():
            if suspect in self.members:
                yield suspect, [suspect.path] if suspect.path and suspect.path in meant else meant


class Walk:
    """A walk goes back through the changes until each suspect is explained, or its note did not exist yet."""

    def __init__(self, snapshot: Snapshot, suspects: list[Suspect]) -> None:
        self._open = Suspects(suspects)
        self.suspects = self._open.members
        """The suspects that are not explained yet."""
        self.blamed: dict[Suspect, tuple[Loss, str, str | None, str | None]] = {}
        """For each suspect: the change, the note's path before it, and the thing's old and current paths."""
        self._snapshot = snapshot
        self._of_note: dict[str, list[Suspect]] = {}
        for suspect in suspects:
            self._of_note.setdefault(suspect.note, []).append(suspect)
        self._note_paths = {note: note for note in self._of_note}
        self._notes_at = {note: [note] for note in self._of_note}
        self._ends: dict[str, str | None] = {}
        """Where each file that has moved since is now, or None if it was deleted."""

    def step_back(self, loss: Loss) -> None:
        """Take in the next older change, and move the suspects that it explains to `blamed`."""
        self._follow_notes(loss)
        self._ends |= {old: new and self._ends.get(new, new) for old, new in loss.moves.items()}
        for suspect, meant in self._open.removed_by(loss):
            was = meant[0] if len(meant) == 1 else None
            current = was and self._current_path(loss, was)
            self.blamed[suspect] = (loss, self._note_paths[suspect.note], was, current)
            del self.suspects[suspect]

    def _follow_notes(self, loss: Loss) -> None:
        """Set each note's path to the one that it had before `loss`, and forget the notes that it added."""
        came_from = {new: old for old, new in loss.moves.items() if new}
        deleted = {paths.name(old): old for old, new in loss.moves.items() if not new}
        # A note that was rewritten as it moved is no rename to git, but it keeps its file's name.
        came_from |= {new: deleted.get(paths.name(new), "") for new in loss.new_pages}
        moved = [(note, old) for new, old in came_from.items() for note in self._notes_at.pop(new, ())]
        for note, old in moved:
            if old:
                self._note_paths[note] = old
                self._notes_at.setdefault(old, []).append(note)
            else:
                for suspect in self._of_note[note]:
                    self.suspects.pop(suspect, None)

    def _current_path(self, loss: Loss, path: str) -> str | None:
        """Return where a file or folder that `loss` took away is now, or None if it is gone."""
        if path in loss.moves:
            return self._follow_file(path)
        inside = [old for old in loss.moves if paths.within(old, path)]
        ends = ((old.removeprefix(path), self._follow_file(old)) for old in inside)
        homes = Counter(new.removesuffix(tail) for tail, new in ends if new and new.endswith(tail))
        return next((home for home, number in homes.most_common(1) if number * 2 > len(inside)), None)

    def _follow_file(self, path: str) -> str | None:
        """Return a file's path after all the moves walked so far, or None if the file is gone."""
        now = self._ends[path]
        return now if now and self._snapshot.exists(now) else None

    def _path_unless_split(self, suspect: Suspect) -> str | None:
        """Return a blamed file's present path, or None if a name quoted beside it went to another file."""
        loss, _, was, present = self.blamed[suspect]
        snapshot, document = self._snapshot, self._snapshot.document(suspect.note)
        beside = mentions.quotes_on_line(document, suspect.quote.span.line) if document and present else ()
        names_beside = (name for quote in beside if not quote.path for name in quote.names)
        quoted = {name.encode() for name in names_beside if names.is_compound(name)}
        if not quoted:
            return present
        missing = quoted - names.words(files.read(snapshot, present or "") or b"")
        if not missing:
            return present
        [before] = git_objects.read(snapshot.root, [f"{loss.parent}:./{was}"])
        split_off = {name.decode() for name in missing & names.words(before or b"")}
        return present if split_off == usage.find_absent(snapshot, split_off).names else None

    def stale_mentions(self) -> list[StaleQuote]:
        """Return the blamed mentions that their notes held before the change that removed the thing."""
        root = self._snapshot.root
        wanted = {(loss.parent, home) for loss, home, *_ in self.blamed.values() if "\n" not in home}
        git_objects.fetch_versions(root, wanted)
        versions = [f"{commit}:./{home}" for commit, home in wanted]
        texts = dict(zip(versions, git_objects.read(root, versions), strict=True)) if versions else {}
        found = []
        for suspect, (loss, home, was, _) in self.blamed.items():
            if f"`{suspect.quote.text}`" in decode_for_search(texts.get(f"{loss.parent}:./{home}")):
                now = self._path_unless_split(suspect)
                found.append(StaleQuote(suspect.note, suspect.quote, loss.commit, now, was, suspect.names))
        return sort_by_position(found)


def sort_by_position(found: Iterable[StaleQuote]) -> list[StaleQuote]:
    return sorted(found, key=lambda lost: (lost.note, lost.quote.span))
