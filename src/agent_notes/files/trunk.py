"""Finds the commit that the work in a checkout builds on, when the user names none."""

import os
import re
from typing import NamedTuple

from agent_notes.files import git

USUAL_NAMES = ("main", "master", "trunk")

_OWN_REMOTES = ("refs/remotes/origin/", "refs/remotes/upstream/")
_FIELDS = "%(HEAD)%00%(refname)%00%(objectname)%00%(symref)%00%(upstream)"


class Base(NamedTuple):
    name: str
    """The branch, or whatever else users know it by."""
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
        return _name(self.ref)

    @property
    def is_remote(self) -> bool:
        return self.ref.startswith("refs/remotes/")


def find(root: str, *, for_seals: bool = False) -> Base | None:
    """Return None if there is no default branch, or if it is checked out and has no copy on a remote.

    Of the default branch's copies, a review takes the one that HEAD left last, so that it blames no old work.
    Seals are held to the remote one that HEAD left first, since a forged seal may be on a local `main` too.
    """
    if base := _of_pull_request(root):
        return base
    listed = git.run(root, "for-each-ref", f"--format={_FIELDS}", "refs/heads", "refs/remotes") or b""
    rows = (line.split("\0") for line in os.fsdecode(listed).split("\n")[:-1])
    branches = [_Branch(mark == "*", *fields) for mark, *fields in rows]
    head = next((branch.commit for branch in branches if branch.is_current), None)
    copies = _candidates(root, branches, for_seals)
    forks = {
        commit: head if commit == head else git.line(root, "merge-base", commit, "HEAD")
        for commit in {copy.commit for copy in copies}
    }

    def chosen(among: list[_Branch], how: str) -> _Branch:
        commits = set(filter(None, (forks[copy.commit] for copy in among)))
        if len(commits) > 1:
            commits = set((git.line(root, "merge-base", how, *commits) or "").split())
        return next((copy for copy in among if forks[copy.commit] in commits), among[0])

    if not copies:
        return None
    # A branch that was left behind, or a copy that was not fetched lately, parts from HEAD earlier.
    branch = chosen(copies, "--independent")
    published = [
        copy for copy in copies if copy.is_remote and copy.name == branch.name and forks[copy.commit]
    ]
    if for_seals and published:
        branch = chosen(published, "--octopus")
    commit = forks[branch.commit]
    return Base(branch.ref.split("/", 2)[2], commit, bool(head) and commit == head)


def _of_pull_request(root: str) -> Base | None:
    """GitHub checks out a merge of the pull request into its target, which need not be the default branch."""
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
    own = current.name if current else ""
    names = [_name(branch.target) for branch in branches if branch.target]
    if "master" in names:  # A fetch does not tell a clone that the default branch was renamed.
        names.append("main")
    if not names:
        names = [*USUAL_NAMES, git.setting(root, "init.defaultBranch") or ""]
        # `develop` is the default branch of some teams, and a branch like any other for the rest.
        if not for_seals or own != "develop" or all(branch.name not in names for branch in others):
            names.append("develop")
    if own and own in names:
        names = [own]
    elif all(branch.name not in names for branch in others):
        # A local branch with any other name is as likely to have been made from this one.
        rest = {branch.name for branch in others if branch.is_remote and branch.name != own}
        tracked = _name(current.upstream) if current else ""
        names = [tracked] if tracked in rest else list(rest) if len(rest) == 1 else []
    found = [branch for branch in others if branch.name in names]
    return sorted(found, key=lambda branch: (names.index(branch.name), "/origin/" not in branch.ref))


def _name(ref: str) -> str:
    """Return a branch's name without its remote."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
