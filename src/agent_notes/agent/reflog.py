"""Which of the commits since a position were made in this checkout, and which came from elsewhere."""

import re
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from agent_notes.files import git
from agent_notes.files.git_changes import Commit

_MOST_MOVES = 1000
_COMMITTING = re.compile(r"(?:commit(?: \((?:amend|initial|merge)\))?|revert):")
"""These are the reflog's words for a commit that was written here. Any other move brings others' work."""


class Position(Struct, frozen=True, array_like=True):
    """Where HEAD stood."""

    commit: str = ""
    move: bytes = b""
    """The newest entry of its reflog."""


class Steps(NamedTuple):
    """Each step is given as the commit that it leads to, and the one that it starts from."""

    base: str | None
    """The commit that the first of the checkout's own builds on."""
    own: list[Commit]
    pulled: list[Commit]


def position(root: str) -> Position:
    commit = git.commit_id(root, "HEAD")
    return Position(commit, next(iter(_entries(root, 1)), b"")) if commit else Position()


def since(root: str, start: Position) -> Steps:
    """Return the steps of HEAD, in which a whole run of pulls, rebases and checkouts is one.

    A rebase takes the own commits away and brings them back, so the two ends of such a run differ only by
    what came from elsewhere.
    """
    head = git.commit_id(root, "HEAD")
    base, own, pulled = start.commit, list[Commit](), list[Commit]()
    log = _entries(root, _MOST_MOVES) if head and head != start.commit else []
    if start.move in log:
        log = log[: log.index(start.move)]
    elif head and start.commit:  # Nothing shows where the commits were made, if there are any.
        log, base = [], head
    at = base
    moves = (entry.decode(errors="replace").split(" ", 2) for entry in reversed(log))
    for is_own, group in groupby(moves, key=lambda move: bool(_COMMITTING.match(move[2]))):
        run = list(group)
        end, reasons = run[-1][0], [reason for _, _, reason in run]
        if is_own:
            for commit, _, reason in run:
                if reason.startswith("commit (merge)"):  # Only the resolving of its conflicts was done here.
                    pulled += _merged(root, at, f"{commit}^2")
                elif at:
                    own.append(Commit(commit, at))
                at = commit
        # A soft reset leaves the files as they were, so its commit is nothing to compare them with.
        elif at == base and not own and not any(reason.startswith("reset:") for reason in reasons):
            base = end
        elif end != at:
            pulled.append(Commit(end, at))
        at = end
    if head:
        pulled += _merged(root, head, "MERGE_HEAD")
    return Steps(base or None, own, pulled)


def _merged(root: str, ours: str, theirs: str) -> list[Commit]:
    """Return the step that a merge takes over from the other side, if there is such a side."""
    shared = git.line(root, "merge-base", ours, theirs)
    tip = shared and git.commit_id(root, theirs)
    return [Commit(tip, shared)] if tip and shared else []


def _entries(root: str, most: int) -> list[bytes]:
    """Return the commit, the time and the reason of each move of HEAD, the newest first."""
    options = ("--walk-reflogs", f"--max-count={most}", "--date=unix", "--format=%H %gD %gs")
    return (git.run(root, "log", *options, "HEAD", "--") or b"").splitlines()
