"""This module finds the commit that a CI run's change builds on, and fetches what a runner's clone lacks."""

import re
from typing import NamedTuple

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable, without_credentials
from agent_notes.files import git, git_process
from agent_notes.files.ci_event import Event

# Git would read anything else as an option, or as a refspec that writes a branch or matches many.
_PLAIN_NAME = re.compile(r"(?![-+])[^\x00-\x20:*^]+")


class LogLine(NamedTuple):
    text: str
    is_warning: bool = False


def find(root: str, event: Event, named: str | None) -> tuple[str, list[LogLine]]:
    """Return the base of the run for `event`, and the lines that tell how it was found.

    `named` is a target that the user gave, which replaces the event's.
    """
    if why := git.why_no_repository(root):
        raise CannotRun(f"cannot find the base of this run: {why}")
    if named:
        event = event._replace(target=named, pull_head=None)
    log: list[LogLine] = []
    if git.is_shallow(root) and not _fetch(root, "--unshallow", "origin"):
        cost = "a seal changed before this shallow clone begins will pass"
        log.append(LogLine(f"The history cannot be fetched, so {cost}. Clone in full.", is_warning=True))
    base, reason = _choose(root, event, log)
    return base, [*log, reason]


def _choose(root: str, event: Event, log: list[LogLine]) -> tuple[str, LogLine]:
    """Return the first base that applies and can be had, with its reason. Add any warning to `log`."""
    head = git.commit_id(root, "HEAD")
    if tip := _resolve(root, _target(root, event), log):
        base = _fork_point(root, tip) or tip
        return base, LogLine(f"Seals are compared with {base}, which this change builds on.")

    if event.ref == f"refs/heads/{event.default_branch or 'HEAD'}":
        # Not the merge base, since a forced push may replace the very commit that made a seal.
        before = _resolve(root, event.before, log)
        if before and before != head:
            where = f"where {printable(event.default_branch)} was before this push"
            return before, LogLine(f"Seals are compared with {before}, {where}.")

    tip = _default_branch_tip(root, event.default_branch)
    fork = _fork_point(root, tip) if tip else None
    if fork and fork != head:
        return fork, LogLine(f"Seals are compared with {fork}, the merge base with the default branch.")

    if parent := git.commit_id(root, "HEAD~1"):
        cost = "only the last commit's changes to them are checked"
        text = f"No other base is known, so seals are compared with {parent}, and {cost}."
        return parent, LogLine(text, is_warning=True)
    text = "The base can only be HEAD itself, so a note that was edited along with its seal will pass."
    return "HEAD", LogLine(text, is_warning=True)


def _target(root: str, event: Event) -> str:
    """Return the name of the commit that the change is merged into, or an empty string if there is none."""
    if event.pull_head is not None:
        # HEAD merges a pull request into its target's tip, which may be later than the event says.
        merged = git.commit_id(root, "HEAD^2")
        if merged and event.pull_head in (merged, ""):
            return "HEAD^1"
    return event.target


def _resolve(root: str, name: str, log: list[LogLine]) -> str | None:
    """Return the commit that `name` stands for here or on the remote. If there is none, warn in `log`."""
    if not name.strip("0"):  # An event with no commit gives zeros, or nothing.
        return None
    if "\0" not in name:  # An event's JSON can hold one, and a program's argument cannot.
        commit = (
            git.commit_id(root, name)
            or _fetch_commit(root, name.removeprefix("origin/"))
            or git.commit_id(root, f"origin/{name}")
        )
        if commit:
            return commit
    shown = printable(without_credentials(name))
    log.append(LogLine(f"{shown} cannot be fetched, so seals are not compared with it.", is_warning=True))
    return None


def _default_branch_tip(root: str, branch: str) -> str | None:
    """Return the tip of the default branch, as the remote has it now or else as it was last fetched."""
    if not _PLAIN_NAME.fullmatch(branch):
        return _fetch_commit(root, "HEAD") or git.commit_id(root, "refs/remotes/origin/HEAD")
    return _fetch_commit(root, f"refs/heads/{branch}") or git.commit_id(root, f"refs/remotes/origin/{branch}")


def _fork_point(root: str, commit: str) -> str | None:
    return git.run_for_text(root, "merge-base", commit, "HEAD")


def _fetch_commit(root: str, name: str) -> str | None:
    """Fetch a branch, a tag or a commit, and return its commit, or None if that failed."""
    if _PLAIN_NAME.fullmatch(name) and _fetch(root, "--", "origin", name):
        return git.commit_id(root, "FETCH_HEAD")
    return None


def _fetch(root: str, *arguments: str) -> bool:
    """Fetch from `origin`, and return whether that worked. Git's own words may hold a token, so they go."""
    # Without such a remote, git would fetch from a committed folder that is called `origin`.
    if not git.config_value(root, "remote.origin.url"):
        return False
    return git_process.fetch(root, *arguments)[0] is not None
