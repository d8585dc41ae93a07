"""This module reads what a CI service says about the run, from its variables and from GitHub's event file."""

import os
from typing import NamedTuple

import msgspec

from agent_notes.base.errors import CannotRun


class Event(NamedTuple):
    """An `Event` is what started the run. A field is empty where the service does not say."""

    target: str = ""
    """The commit that a request or a queue merges into."""
    before: str = ""
    """The commit that the branch was at before this push."""
    ref: str = ""
    default_branch: str = ""
    pull_head: str | None = None
    """The tip of a GitHub pull request's own branch. It is None for any other run."""


class _Commit(msgspec.Struct, frozen=True):
    sha: str = ""


class _PullRequest(msgspec.Struct):
    base: _Commit = _Commit()
    head: _Commit = _Commit()


class _MergeGroup(msgspec.Struct):
    base_sha: str = ""


class _Repository(msgspec.Struct):
    default_branch: str = ""


class _Payload(msgspec.Struct):
    before: str | None = None
    pull_request: _PullRequest | None = None
    merge_group: _MergeGroup | None = None
    repository: _Repository | None = None


def is_on_github() -> bool:
    return _variable("GITHUB_ACTIONS") == "true"


def read() -> Event:
    """Return the event of this run on GitHub or GitLab. Elsewhere the user's own variables describe it."""
    if is_on_github():
        return _read_github()
    if _variable("GITLAB_CI"):
        return Event(
            # Only a merge train or a pipeline of merged results has the first.
            target=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            or _variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
            before=_variable("CI_COMMIT_BEFORE_SHA"),
            ref=f"refs/heads/{_variable('CI_COMMIT_BRANCH')}",
            default_branch=_variable("CI_DEFAULT_BRANCH"),
        )
    return Event(before=_variable("BEFORE"), ref=_variable("REF"), default_branch=_variable("DEFAULT_BRANCH"))


def _read_github() -> Event:
    payload = _read_payload(_variable("GITHUB_EVENT_PATH"))
    event = Event(
        before=payload.before or "",
        ref=_variable("GITHUB_REF"),
        default_branch=payload.repository.default_branch if payload.repository else "",
    )
    if payload.pull_request:
        return event._replace(target=payload.pull_request.base.sha, pull_head=payload.pull_request.head.sha)
    if payload.merge_group:
        return event._replace(target=payload.merge_group.base_sha)
    return event


def _read_payload(path: str) -> _Payload:
    """Return the fields that we use of GitHub's event file, or raise `CannotRun` if it cannot be read."""
    if not path:
        return _Payload()
    try:
        with open(path, "rb") as file:
            return msgspec.json.decode(file.read(), type=_Payload)
    except OSError as error:
        raise CannotRun(f"cannot read GitHub's event file {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CannotRun(f"{path}, which GITHUB_EVENT_PATH names, is not an event: {error}") from None


def _variable(name: str) -> str:
    return os.environ.get(name, "")
