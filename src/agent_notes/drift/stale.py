"""This module finds stale mentions: the paths and names in notes that the code once had, and has lost.

A mention is stale only if its note held it before the change that took it away. One that was written
afterwards, or in that very change, tells history on purpose.
"""

import contextlib
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.steps import Advance, Steps
from agent_notes.base.wording import encodable, printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import presence, tails
from agent_notes.documents.presence import Presence
from agent_notes.drift import claims
from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, places, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.mentions import Quote
from agent_notes.markdown.text import decode_for_search
from agent_notes.retrieval import profiles
from agent_notes.source import files, history, names, usage
from agent_notes.source.edits import FileEdit, since, with_unsaved
from agent_notes.source.history import Loss

_IN_FORCE = (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED)
_GONE = (Presence.MISSING, Presence.EMPTY)
_SUFFIX = lazy_regex(r"\.[\w-]+\Z")
_COMMAND_OR_PATTERN = lazy_regex(r"[ {}$%#=,;…]|/\.\.\./")
_WITHOUT_HISTORY = "only whole paths that do not exist are listed, with no commit and no new path."


class Mention(Struct, frozen=True):
    """A code span that names something that the code no longer has."""

    path: str
    """The note's main file."""
    line: int
    mention: str
    """The text of the code span, as it is written."""
    commit: str | None
    """The commit that removed the thing, or None if the removal is not committed or not known."""
    renamed_to: str | None
    """Where the file or folder is now."""
    title: str = ""
    """The note's title."""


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


def notes_that_can_go_stale(snapshot: Snapshot) -> list[str]:
    """Return the notes that can go stale: the implemented and proposed ones that nothing supersedes."""
    return [path for path in places.notes(snapshot) if can_go_stale(snapshot, path)]


def can_go_stale(snapshot: Snapshot, main: str) -> bool:
    return places.notes(snapshot)[main].lifecycle in _IN_FORCE and not succession.successor(snapshot, main)


def find_all(
    snapshot: Snapshot, among: Iterable[str] | None = None, *, with_history: bool = True
) -> Steps[tuple[list[StaleQuote], list[str]]]:
    """Return the stale mentions in the notes `among`, or in all in force, and advice on what is uncertain."""
    root = snapshot.root
    claimed = _collect_suspects(snapshot, notes_that_can_go_stale(snapshot) if among is None else among)
    absent = usage.find_absent(snapshot, {name for claim in claimed for name in claim.names})
    suspects = _keep_absent(claimed, absent.names)
    head = git.commit_id(root, "HEAD") if snapshot.checkout.has_git else None
    if not head:
        advice = f"There is no git history here, so {_WITHOUT_HISTORY}"
        return _stale_without_history(snapshot, suspects), [advice]
    walk = _BlameWalk(snapshot, suspects)
    try:
        walk.step_back(history.loss_of_edits(snapshot, with_unsaved(snapshot, since(snapshot, head)), head))
        if walk.suspects and with_history:
            yield from _walk_back(snapshot, walk, git_changes.first_parents(root))
        found = walk.stale_mentions()
    except git_objects.Unavailable:
        advice = f"This clone is partial, and its history cannot be fetched now, so {_WITHOUT_HISTORY}"
        return _stale_without_history(snapshot, suspects), [advice]
    if not git.is_shallow(root):
        return found, absent.doubts
    advice = f"This clone is shallow; run `git fetch --unshallow`. From before it, {_WITHOUT_HISTORY}"
    found += _stale_without_history(snapshot, walk.suspects)
    return _sort_by_position(found), [advice, *absent.doubts]


def find_caused_by(
    snapshot: Snapshot, edits: Sequence[FileEdit], base: str
) -> Steps[tuple[list[StaleQuote], list[str]]]:
    """Return the mentions that the edits since `base` made stale, with no commits, and advice on doubts."""
    change = history.loss_of_edits(snapshot, edits, base)
    dropped, moved = set(change.dropped.split()), {name for path in change.moves for name in path.split("/")}
    if not dropped and not moved:
        return [], []
    known = yield from profiles.load_profiles(snapshot, _IN_FORCE, fork=False)
    quoted = {name for note in known for name in dropped & note.profile.quoted}
    # Most names that leave one line stay on another of the same file, which saves looking through the rest.
    if quoted:
        for edit in edits:
            if edit.new_path and files.is_code(snapshot, edit.new_path):
                quoted -= {word.decode() for word in names.words(edit.after)}
    absent, doubts = usage.find_absent(snapshot, quoted)
    concerned = {
        note.place.path
        for note in known
        if not absent.isdisjoint(note.profile.quoted)
        or any(paths.name(path.removesuffix("/")) in moved for path in note.profile.named)
    }
    among = [path for path in notes_that_can_go_stale(snapshot) if path in concerned] if concerned else []
    suspects = _collect_suspects(snapshot, among, moved)
    walk = _BlameWalk(snapshot, _keep_absent(suspects, absent))
    walk.step_back(change)
    return walk.stale_mentions(), doubts


def find_unfounded(snapshot: Snapshot, among: Collection[str]) -> list[StaleQuote]:
    """Return the mentions in these notes of things that the code lacks, whether or not it ever had them."""
    claimed = _collect_suspects(
        snapshot, [path for path in notes_that_can_go_stale(snapshot) if path in among]
    )
    absent = usage.find_absent(snapshot, {name for claim in claimed for name in claim.names})
    suspects = _keep_absent(claimed, absent.names)
    return [StaleQuote(suspect.note, suspect.quote, names=suspect.names) for suspect in suspects]


def with_commits(snapshot: Snapshot, found: list[StaleQuote], base: str) -> list[StaleQuote]:
    """Return the mentions, each with the last commit since `base` that removed it, or None if uncommitted."""
    if not found:
        return []
    root, commits = snapshot.root, dict[tuple[str, Quote], str | None]()
    suspects = [Suspect(lost.note, lost.quote, lost.quote.path, lost.names) for lost in found]
    head = git.commit_id(root, "HEAD") or ""
    losses = history.losses_of_commits(snapshot, git_changes.first_parents(root, base))
    with contextlib.closing(losses), contextlib.suppress(git_objects.Unavailable):
        for loss in chain([history.loss_of_edits(snapshot, since(snapshot, head), head)], losses):
            for suspect, _ in _suspects_removed_by(loss, suspects):
                commits.setdefault(suspect[:2], loss.commit)
            if len(commits) == len(suspects):
                break
    return [lost._replace(commit=commits.get(lost[:2])) for lost in found]


def to_mentions(snapshot: Snapshot, found: Iterable[StaleQuote]) -> list[Mention]:
    """Convert stale mentions to the form that users get, without repeats on one line."""
    converted = []
    for lost in found:
        line, text = lost.quote.span.line + 1, printable(lost.quote.text)
        title = printable(notes.title_of(snapshot, lost.note))
        converted.append(Mention(encodable(lost.note), line, text, lost.commit, lost.renamed_to, title))
    return list(dict.fromkeys(converted))


def _collect_suspects(
    snapshot: Snapshot, among: Iterable[str], moved: Container[str] | None = None
) -> list[Suspect]:
    """Return a suspect for each code span that these notes claim, except paths that exist.

    With `moved`, a span counts as a path only if its last part is in `moved`.
    """
    suspects = []
    for note in filter(None, (notes.read(snapshot, path) for path in among)):
        for quote in claims.find_claims(note):
            path = quote.path if moved is None or paths.name(quote.path or "") in moved else None
            if not path or not path_exists(snapshot, note.path, path):
                compound_names = frozenset(filter(names.is_compound, quote.names))
                suspects.append(Suspect(note.path, quote, path, compound_names))
    return suspects


def _keep_absent(suspects: list[Suspect], absent: set[str]) -> list[Suspect]:
    """Return the suspects with only their `absent` names, and drop those left with no name and no path."""
    narrowed = (suspect._replace(names=suspect.names & absent) for suspect in suspects)
    return [suspect for suspect in narrowed if suspect.path or suspect.names]


def path_exists(snapshot: Snapshot, note: str, path: str) -> bool:
    """Return whether a path exists from the root, from the note, or as the end of a longer path."""
    # A submodule's files are not known, so any path inside one counts.
    if tails.ending_in(snapshot, path) or snapshot.checkout.submodule_of(path):
        return True
    spellings = (paths.resolve("", path), paths.resolve(paths.parent(note), path))
    inside = (spelling for spelling in spellings if not paths.leaves_root(spelling))
    return any(presence.presence_of(snapshot, spelling) not in _GONE for spelling in inside)


def _stale_without_history(snapshot: Snapshot, suspects: Iterable[Suspect]) -> list[StaleQuote]:
    """Return the suspects that name a missing file in a folder of the project, unless git ignores it.

    Without history, any other name or path may never have been the project's.
    """
    whole = [suspect for suspect in suspects if suspect.path and _is_in_known_folder(snapshot, suspect.path)]
    ignored = git.would_ignore(snapshot.root, [suspect.path or "" for suspect in whole])
    return [StaleQuote(suspect.note, suspect.quote) for suspect in whole if suspect.path not in ignored]


def _is_in_known_folder(snapshot: Snapshot, path: str) -> bool:
    """Return whether a missing path names a file below an existing folder, and is no command or pattern."""
    folders = (folder for folder in paths.upward(paths.parent(path)) if folder and snapshot.is_folder(folder))
    nearest = max(folders, key=len, default="")
    if not nearest or path.startswith("../"):
        return False
    missing = path.removeprefix(nearest)
    return bool(_SUFFIX.search(missing)) and not _COMMAND_OR_PATTERN.search(missing)


def _suspects_removed_by(loss: Loss, suspects: Sequence[Suspect]) -> Iterator[tuple[Suspect, list[str]]]:
    """Yield each suspect whose path or name `loss` removed, with the files and folders that it may mean."""
    dropped = set(loss.dropped.split())
    gone: dict[str, set[str]] = {}
    for path in {above for old in loss.moves for above in paths.upward(old)}:
        gone.setdefault(paths.name(path), set()).add(path)
    for suspect in suspects:
        tail = suspect.path or ""
        named = gone.get(paths.name(tail), ())
        meant = [path for path in named if path == tail or (path.endswith(f"/{tail}") and path in loss.moves)]
        if meant or not suspect.names.isdisjoint(dropped):
            yield suspect, [tail] if tail in meant else meant


class _BlameWalk:
    """A walk goes back through the changes until each suspect is explained, or its note did not exist yet."""

    def __init__(self, snapshot: Snapshot, suspects: list[Suspect]) -> None:
        self.suspects = suspects
        self.blamed: dict[Suspect, tuple[Loss, str, str | None, str | None]] = {}
        """For each suspect: the change, the note's path before it, and the thing's old and current paths."""
        self._snapshot = snapshot
        self._note_paths = {suspect.note: suspect.note for suspect in suspects}
        self._losses: list[Loss] = []

    def step_back(self, loss: Loss) -> None:
        """Take in the next older change, and move the suspects that it explains to `blamed`."""
        self._follow_notes(loss)
        self._losses.append(loss)
        self.suspects = [suspect for suspect in self.suspects if suspect.note in self._note_paths]
        for suspect, meant in _suspects_removed_by(loss, self.suspects):
            was = meant[0] if len(meant) == 1 else None
            current = was and self._current_path(was)
            self.blamed[suspect] = (loss, self._note_paths[suspect.note], was, current)
        self.suspects = [suspect for suspect in self.suspects if suspect not in self.blamed]

    def _follow_notes(self, loss: Loss) -> None:
        """Set each note's path to the one that it had before `loss`, and forget the notes that it added."""
        came_from = {new: old for old, new in loss.moves.items() if new}
        deleted = {paths.name(old): old for old, new in loss.moves.items() if not new}
        # A note that was rewritten as it moved is no rename to git, but it keeps its file's name.
        came_from |= {new: deleted.get(paths.name(new), "") for new in loss.new_pages}
        homes = ((note, came_from.get(home, home)) for note, home in self._note_paths.items())
        self._note_paths = {note: home for note, home in homes if home} if came_from else self._note_paths

    def _current_path(self, path: str) -> str | None:
        """Return where a file or folder is after all the changes walked so far, or None if it is gone."""
        if path in self._losses[-1].moves:
            return self._follow_file(path)
        inside = [old for old in self._losses[-1].moves if paths.within(old, path)]
        ends = ((old.removeprefix(path), self._follow_file(old)) for old in inside)
        homes = Counter(new.removesuffix(tail) for tail, new in ends if new and new.endswith(tail))
        return next((home for home, number in homes.most_common(1) if number * 2 > len(inside)), None)

    def _follow_file(self, path: str) -> str | None:
        """Return a file's path after all the moves walked so far, or None if the file is gone."""
        now: str | None = path
        for loss in reversed(self._losses):
            now = now and loss.moves.get(now, now)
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
        return _sort_by_position(found)


def _sort_by_position(found: Iterable[StaleQuote]) -> list[StaleQuote]:
    return sorted(found, key=lambda lost: (lost.note, lost.quote.span))


def _walk_back(snapshot: Snapshot, walk: _BlameWalk, commits: Sequence[git_changes.Commit]) -> Steps[None]:
    """Go back through the commits until no suspect is left."""
    with contextlib.closing(history.losses_of_commits(snapshot, commits)) as losses:
        for done, loss in enumerate(losses):
            yield Advance("Reading the history", done, len(commits))
            walk.step_back(loss)
            if not walk.suspects:
                break
