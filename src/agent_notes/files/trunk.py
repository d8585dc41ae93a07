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


def find(root: str) -> Base | None:
    """Return None if there is no default branch, or if it is checked out and has no copy on a remote."""
    if base := _of_pull_request(root):
        return base
    listed = git.run(root, "for-each-ref", f"--format={_FIELDS}", "refs/heads", "refs/remotes") or b""
    rows = (line.split("\0") for line in os.fsdecode(listed).split("\n")[:-1])
    branches = [_Branch(mark == "*", *fields) for mark, *fields in rows]
    head = next((branch.commit for branch in branches if branch.is_current), None)
    bases: dict[str, Base] = {}
    for branch in _candidates(root, branches):
        if branch.commit not in bases:
            commit = head if branch.commit == head else git.line(root, "merge-base", branch.commit, "HEAD")
            bases[branch.commit] = Base(branch.ref.split("/", 2)[2], commit, bool(head) and commit == head)
    # A branch that was left behind, or a copy that was not fetched lately, parts from HEAD earlier.
    commits = {base.commit for base in bases.values() if base.commit}
    if len(commits) > 1:
        commits = set((git.line(root, "merge-base", "--independent", *commits) or "").split())
    return next((base for base in bases.values() if base.commit in commits or not commits), None)


def _of_pull_request(root: str) -> Base | None:
    """GitHub checks out a merge of the pull request into its target, which need not be the default branch."""
    if not re.fullmatch(r"refs/pull/\d+/merge", os.environ.get("GITHUB_REF", "")):
        return None
    if git.commit_id(root, "HEAD") != os.environ.get("GITHUB_SHA"):
        return None
    return Base(os.environ.get("GITHUB_BASE_REF") or "HEAD^1", git.commit_id(root, "HEAD^1"))


def _candidates(root: str, branches: list[_Branch]) -> list[_Branch]:
    """Return the branches that may be the default one, the likeliest first."""
    # Any other remote is a contributor's, whose `main` may be the very branch that is under review.
    if any(branch.ref.startswith(_OWN_REMOTES) for branch in branches):
        branches = [branch for branch in branches if branch.ref.startswith(("refs/heads/", *_OWN_REMOTES))]
    others = [branch for branch in branches if not branch.is_current and not branch.target]
    if not others:
        return []
    current = next((branch for branch in branches if branch.is_current), None)
    declared = [_name(branch.target) for branch in branches if branch.target]
    names = [*declared, *USUAL_NAMES]
    if current and _name(current.ref) in names:
        names = [_name(current.ref)]
    elif not declared:
        names += ("develop", git.setting(root, "init.defaultBranch") or "")
        if current and current.upstream and _name(current.upstream) != _name(current.ref):
            names.append(_name(current.upstream))
    found = [branch for branch in others if _name(branch.ref) in names]
    return sorted(found, key=lambda branch: (names.index(_name(branch.ref)), "/origin/" not in branch.ref))


def _name(ref: str) -> str:
    """Return a branch's name without its remote."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
