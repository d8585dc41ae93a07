"""This module finds the commit that the work in a checkout builds on, when the user names none."""

import os
import re
from typing import NamedTuple

from agent_notes.files import git

USUAL_NAMES = ("main", "master", "trunk")

_OWN_REMOTES = ("refs/remotes/origin/", "refs/remotes/upstream/")
_FIELDS = "%(HEAD)%00%(refname)%00%(objectname)%00%(symref)%00%(upstream)"


class Base(NamedTuple):
    name: str
    """The name of the branch, or whatever else users know the base by."""
    commit: str | None
    """The merge base with HEAD. It is None where a shallow clone does not reach back to that."""
    is_head: bool = False


class _Branch(NamedTuple):
    is_current: bool
    ref: str
    commit: str
    target: str
    """The branch that a remote's HEAD stands for."""
    upstream: str

    @property
    def name(self) -> str:
        return _branch_name(self.ref)

    @property
    def is_remote(self) -> bool:
        return self.ref.startswith("refs/remotes/")


def find(root: str, *, for_seals: bool = False) -> Base | None:
    """Return the default branch, with the commit at which HEAD left it.

    Return None if there is no default branch, or if it is checked out and has no copy on a remote.
    Of the default branch's copies, a review takes the one that HEAD left last, so that it blames no old work.
    Seals are held to the remote one that HEAD left first, since a forged seal may be on a local `main` too.
    """
    if base := _pull_request_base(root):
        return base
    listed = git.run(root, "for-each-ref", f"--format={_FIELDS}", "refs/heads", "refs/remotes") or b""
    rows = (line.split("\0") for line in os.fsdecode(listed).split("\n")[:-1])
    branches = [_Branch(mark == "*", *fields) for mark, *fields in rows]
    head = next((branch.commit for branch in branches if branch.is_current), None)
    copies = _candidates(root, branches, for_seals)
    forks = {
        commit: head if commit == head else git.run_for_text(root, "merge-base", commit, "HEAD")
        for commit in {copy.commit for copy in copies}
    }

    def choose_by_fork_point(among: list[_Branch], merge_base_flag: str) -> _Branch:
        """Return the branch that HEAD left last (`--independent`) or first (`--octopus`), else the first."""
        commits = set(filter(None, (forks[copy.commit] for copy in among)))
        if len(commits) > 1:
            commits = set((git.run_for_text(root, "merge-base", merge_base_flag, *commits) or "").split())
        return next((copy for copy in among if forks[copy.commit] in commits), among[0])

    if not copies:
        return None
    # A branch that was left behind, or a copy that was not fetched lately, parts from HEAD earlier.
    branch = choose_by_fork_point(copies, "--independent")
    namesakes = (copy for copy in copies if copy.name == branch.name)
    published = [copy for copy in namesakes if copy.is_remote and forks[copy.commit]]
    if for_seals and published:
        branch = choose_by_fork_point(published, "--octopus")
    commit = forks[branch.commit]
    return Base(branch.ref.split("/", 2)[2], commit, bool(head) and commit == head)


def _pull_request_base(root: str) -> Base | None:
    """Return the target of the GitHub pull request whose merge is checked out, or None if there is none."""
    # The target need not be the default branch.
    if not re.fullmatch(r"refs/pull/\d+/merge", os.environ.get("GITHUB_REF", "")):
        return None
    if git.commit_id(root, "HEAD") != os.environ.get("GITHUB_SHA"):
        return None
    return Base(os.environ.get("GITHUB_BASE_REF") or "HEAD^1", git.commit_id(root, "HEAD^1"))


def _candidates(root: str, branches: list[_Branch], for_seals: bool) -> list[_Branch]:
    """Return the branches that may be the default one, the likeliest first."""
    # Any other remote is a contributor's, whose `main` may be the very branch that is under review.
    if any(branch.ref.startswith(_OWN_REMOTES) for branch in branches):
        branches = [branch for branch in branches if branch.ref.startswith(("refs/heads/", *_OWN_REMOTES))]
    others = [branch for branch in branches if not branch.is_current and not branch.target]
    if not others:
        return []
    current = next((branch for branch in branches if branch.is_current), None)
    current_name = current.name if current else ""
    names = [_branch_name(branch.target) for branch in branches if branch.target]
    if "master" in names:  # A fetch does not tell a clone that the default branch was renamed.
        names.append("main")
    if not names:
        names = [*USUAL_NAMES, git.config_value(root, "init.defaultBranch") or ""]
        # `develop` is the default branch of some teams, and a branch like any other for the rest.
        if not for_seals or current_name != "develop" or all(branch.name not in names for branch in others):
            names.append("develop")
    if current_name and current_name in names:
        names = [current_name]
    elif all(branch.name not in names for branch in others):
        # A local branch with any other name is as likely to have been made from this one.
        rest = {branch.name for branch in others if branch.is_remote and branch.name != current_name}
        tracked = _branch_name(current.upstream) if current else ""
        if tracked in rest:
            names = [tracked]
        elif len(rest) == 1:
            names = list(rest)
        else:
            return []
    matching = [branch for branch in others if branch.name in names]
    return sorted(matching, key=lambda branch: (names.index(branch.name), "/origin/" not in branch.ref))


def _branch_name(ref: str) -> str:
    """Return a branch's name without its remote."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
