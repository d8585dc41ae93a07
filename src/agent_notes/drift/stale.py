"""This module finds stale mentions: the paths and names in notes that the code once had, and has lost.

A mention is stale only if its note held it before the change that took it away. One that was written
afterwards, or in that very change, tells history on purpose.
"""

import contextlib
from collections.abc import Collection, Container, Iterable, Sequence
from itertools import chain

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.steps import Advance, Steps, finish
from agent_notes.base.wording import encodable, printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import presence, tails
from agent_notes.documents.presence import Presence
from agent_notes.drift import claims
from agent_notes.drift.blame import StaleQuote, Suspect, Suspects, Walk, sort_by_position
from agent_notes.files import git, git_changes, git_objects
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, succession
from agent_notes.formats.notes.mentions import Quote
from agent_notes.retrieval import profiles
from agent_notes.retrieval.store import editions
from agent_notes.source import files, history, names, usage, whereabouts
from agent_notes.source.edits import FileEdit, since, with_unsaved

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


def notes_that_can_go_stale(snapshot: Snapshot) -> list[str]:
    """Return the notes that can go stale: the implemented and proposed ones that nothing supersedes."""
    return [path for path in places.notes(snapshot) if can_go_stale(snapshot, path)]


def can_go_stale(snapshot: Snapshot, main: str) -> bool:
    return places.notes(snapshot)[main].lifecycle in _IN_FORCE and not succession.successor(snapshot, main)


def find_all(
    snapshot: Snapshot, among: Iterable[str] | None = None, *, depth: int | None = None, fork: bool = False
) -> Steps[tuple[list[StaleQuote], list[str]]]:
    """Return the stale mentions in the notes `among`, or in all in force, and advice on what is uncertain.

    With a `depth`, only the uncommitted work and that many of the latest commits are looked at.
    """
    root, wanted = snapshot.root, notes_that_can_go_stale(snapshot) if among is None else among
    claimed = yield from _collect_suspects(snapshot, wanted, fork=fork)
    quoted = {name for claim in claimed for name in claim.names}
    if among is None:
        absent = yield from whereabouts.find_absent(snapshot, quoted)
    else:
        absent = usage.find_absent(snapshot, quoted)
    suspects = _keep_absent(claimed, absent.names)
    head = git.commit_id(root, "HEAD") if snapshot.checkout.has_git else None
    if not head:
        advice = f"There is no git history here, so {_WITHOUT_HISTORY}"
        return _stale_without_history(snapshot, suspects), [advice]
    walk = Walk(snapshot, suspects)
    try:
        walk.step_back(history.loss_of_edits(snapshot, with_unsaved(snapshot, since(snapshot, head)), head))
        if walk.suspects and depth != 0:
            yield from _walk_back(snapshot, walk, git_changes.first_parents(root)[:depth])
        found = walk.stale_mentions()
    except git_objects.Unavailable:
        advice = f"This clone is partial, and its history cannot be fetched now, so {_WITHOUT_HISTORY}"
        return _stale_without_history(snapshot, suspects), [advice]
    if not git.is_shallow(root):
        return found, absent.doubts
    advice = f"This clone is shallow; run `git fetch --unshallow`. From before it, {_WITHOUT_HISTORY}"
    found += _stale_without_history(snapshot, walk.suspects)
    return sort_by_position(found), [advice, *absent.doubts]


def find_caused_by(
    snapshot: Snapshot, edits: Sequence[FileEdit], base: str, *, fork: bool = False
) -> Steps[tuple[list[StaleQuote], list[str]]]:
    """Return the mentions that the edits since `base` made stale, with no commits, and advice on doubts."""
    change = history.loss_of_edits(snapshot, edits, base)
    dropped, moved = set(change.dropped.split()), {name for path in change.moves for name in path.split("/")}
    if not dropped and not moved:
        return [], []
    known = yield from profiles.load_profiles(snapshot, _IN_FORCE, fork=fork)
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
    suspects = finish(_collect_suspects(snapshot, among, moved))
    walk = Walk(snapshot, _keep_absent(suspects, absent))
    walk.step_back(change)
    return walk.stale_mentions(), doubts


def find_unfounded(snapshot: Snapshot, among: Collection[str]) -> list[StaleQuote]:
    """Return the mentions in these notes of things that the code lacks, whether or not it ever had them."""
    wanted = [path for path in notes_that_can_go_stale(snapshot) if path in among]
    claimed = finish(_collect_suspects(snapshot, wanted))
    absent = usage.find_absent(snapshot, {name for claim in claimed for name in claim.names})
    suspects = _keep_absent(claimed, absent.names)
    return [StaleQuote(suspect.note, suspect.quote, names=suspect.names) for suspect in suspects]


def with_commits(snapshot: Snapshot, found: list[StaleQuote], base: str) -> list[StaleQuote]:
    """Return the mentions, each with the last commit since `base` that removed it, or None if uncommitted."""
    if not found:
        return []
    root, commits = snapshot.root, dict[tuple[str, Quote], str | None]()
    suspects = Suspects(Suspect(lost.note, lost.quote, lost.quote.path, lost.names) for lost in found)
    head = git.commit_id(root, "HEAD") or ""
    losses = history.losses_of_commits(snapshot, git_changes.first_parents(root, base))
    with contextlib.closing(losses), contextlib.suppress(git_objects.Unavailable):
        for loss in chain([history.loss_of_edits(snapshot, since(snapshot, head), head)], losses):
            for suspect, _ in suspects.removed_by(loss):
                commits.setdefault(suspect[:2], loss.commit)
            if len(commits) == len(suspects.members):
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
    snapshot: Snapshot, among: Iterable[str], moved: Container[str] | None = None, *, fork: bool = False
) -> Steps[list[Suspect]]:
    """Return a suspect for each code span that these notes claim, except paths that exist.

    With `moved`, a span counts as a path only if its last part is in `moved`.
    """
    suspects, wanted = [], [path for path in among if path in editions(snapshot)]
    by_note = (yield from claims.STORE.entries(snapshot, wanted, fork=fork)) if wanted else {}
    for note, claimed in by_note.items():
        for claim in claimed:
            path = claim.path if moved is None or paths.name(claim.path or "") in moved else None
            if not path or not path_exists(snapshot, note, path):
                suspects.append(Suspect(note, claim.quote, path, claim.names))
    return suspects


def _keep_absent(suspects: list[Suspect], absent: set[str]) -> list[Suspect]:
    """Return the suspects with only their `absent` names, and drop those left with no name and no path."""
    kept = (suspect for suspect in suspects if suspect.path or not absent.isdisjoint(suspect.names))
    return [suspect._replace(names=suspect.names & absent) for suspect in kept]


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


def _walk_back(snapshot: Snapshot, walk: Walk, commits: Sequence[git_changes.Commit]) -> Steps[None]:
    """Go back through the commits until no suspect is left."""
    with contextlib.closing(history.losses_of_commits(snapshot, commits)) as losses:
        for done, loss in enumerate(losses):
            yield Advance(history.TASK, done, len(commits))
            walk.step_back(loss)
            if not walk.suspects:
                break
