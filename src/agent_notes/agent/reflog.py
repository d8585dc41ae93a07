"""This module reads git's reflog to tell the commits made in this checkout from those that came into it."""

from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.files import git
from agent_notes.files.git_changes import Commit

_MAX_MOVES = 1000
_COMMITTING = lazy_regex(r"(?:commit(?: \((?:amend|initial|merge)\))?|revert):")
"""These are the reflog's words for a commit that was written here. Any other move brings others' work."""


class Position(Struct, frozen=True, array_like=True):
    """The place of HEAD at one moment."""

    commit: str = ""
    move: bytes = b""
    """The newest entry of HEAD's reflog."""


class Moves(NamedTuple):
    """The moves of HEAD, each given as the commit that it leads to and the one that it starts from."""

    base: str | None
    """The commit that the first of the checkout's own commits builds on."""
    own: list[Commit]
    pulled: list[Commit]


def head_position(root: str) -> Position:
    commit = git.commit_id(root, "HEAD")
    return Position(commit, next(iter(_read_reflog(root, 1)), b"")) if commit else Position()


def steps_since(root: str, start: Position) -> Moves:
    """Return the moves of HEAD since `start`: the commits made here, and the steps that brought others'.

    A whole run of pulls, rebases and checkouts is one step. A rebase takes the checkout's commits away and
    brings them back, so the two ends of such a run differ only by what came from elsewhere.
    """
    head = git.commit_id(root, "HEAD")
    base, own, pulled = start.commit, list[Commit](), list[Commit]()
    log = _read_reflog(root, _MAX_MOVES) if head and head != start.commit else []
    if start.move in log:
        log = log[: log.index(start.move)]
    elif head and start.commit:  # Nothing shows where the commits were made, if there are any.
        log, base = [], head
    previous = base
    moves = (entry.decode(errors="replace").split(" ", 2) for entry in reversed(log))
    for is_own, group in groupby(moves, key=lambda move: bool(_COMMITTING.match(move[2]))):
        run = list(group)
        end, reasons = run[-1][0], [reason for _, _, reason in run]
        if is_own:
            for commit, _, reason in run:
                if reason.startswith("commit (merge)"):  # Only the resolving of its conflicts was done here.
                    pulled += _merged_step(root, previous, f"{commit}^2")
                elif previous:
                    own.append(Commit(commit, previous))
                previous = commit
        # A soft reset leaves the files as they were, so its commit is nothing to compare them with.
        elif previous == base and not own and not any(reason.startswith("reset:") for reason in reasons):
            base = end
        elif end != previous:
            pulled.append(Commit(end, previous))
        previous = end
    if head:
        pulled += _merged_step(root, head, "MERGE_HEAD")
    return Moves(base or None, own, pulled)


def _merged_step(root: str, ours: str, theirs: str) -> list[Commit]:
    """Return a list with the step from the merge base to `theirs`, or an empty one if either is missing."""
    shared = git.run_for_text(root, "merge-base", ours, theirs)
    tip = shared and git.commit_id(root, theirs)
    return [Commit(tip, shared)] if tip and shared else []


def _read_reflog(root: str, limit: int) -> list[bytes]:
    """Return the commit, the time and the reason of each move of HEAD, the newest first."""
    options = ("--walk-reflogs", f"--max-count={limit}", "--date=unix", "--format=%H %gD %gs")
    return (git.run(root, "log", *options, "HEAD", "--") or b"").splitlines()
