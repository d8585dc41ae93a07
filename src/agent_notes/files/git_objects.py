"""This module reads file contents from git, in bounded memory, and in few fetches for a partial clone."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from agent_notes.base.errors import CannotRun
from agent_notes.files import git
from agent_notes.files.git_process import run_git
from agent_notes.markdown import text

MAX_TEXT_BYTES = 8 * 1024 * 1024
"""A larger file was not written by hand, and is treated as a binary one is."""

_BATCH_BYTES = 16 * 1024 * 1024
_MAX_LAZY_FETCHES = 4
"""Up to this many objects are left to git, since asking whether the clone is partial would cost more."""


class Unavailable(CannotRun):
    """A partial clone lacks an object, and its remote is out of reach."""


def _run_cat_file(root: str, mode: str, names: Sequence[str]) -> bytes:
    output, stderr = run_git(root, "cat-file", mode, stdin=os.fsencode("\n".join(names) + "\n"))
    if output is None or "fatal:" in stderr:
        raise Unavailable(f"git cannot read what this checkout lacks: {stderr}")
    return output


def read(root: str, names: Sequence[str]) -> list[bytes | None]:
    """Return the content of each object, or None where there is no such object."""
    output, answers, at = _run_cat_file(root, "--batch", names), list[bytes | None](), 0
    while at < len(output):
        end = output.index(b"\n", at)
        size = output[at:end].rpartition(b" ")[2]
        at = end + 1
        if size.isdigit():
            answers.append(output[at : at + int(size)])
            at += int(size) + 1
        else:
            answers.append(None)
    return answers


def binary_placeholder(size: int, start: bytes = b"") -> bytes:
    """Return a placeholder for a binary or vast file: a NUL, its size and, unless vast, its first bytes."""
    return b"\0%d %b" % (size, start[:256] if size <= MAX_TEXT_BYTES else b"")


def read_texts(root: str, blobs: Sequence[str]) -> Iterator[bytes]:
    """Yield the content of each blob in turn, or a `binary_placeholder` for one that is binary or vast."""
    if not blobs:
        return
    fetch_missing(root, blobs)
    fields = (line.rpartition(b" ")[2] for line in _run_cat_file(root, "--batch-check", blobs).splitlines())
    for group in _batch_by_size(blobs, [int(field) if field.isdigit() else 0 for field in fields]):
        wanted = [blob for blob, size in group if size <= MAX_TEXT_BYTES]
        contents = dict(zip(wanted, read(root, wanted), strict=True)) if wanted else {}
        for blob, size in group:
            data = contents.get(blob) or b""
            yield binary_placeholder(size, data) if size > MAX_TEXT_BYTES or text.is_binary(data) else data


def _batch_by_size(blobs: Sequence[str], sizes: Sequence[int]) -> Iterator[list[tuple[str, int]]]:
    group, total = [], 0
    for blob, size in zip(blobs, sizes, strict=True):
        group.append((blob, size))
        total += size if size <= MAX_TEXT_BYTES else 0
        if total >= _BATCH_BYTES:
            yield group
            group, total = [], 0
    yield group


def files_at(root: str, ref: str | None, paths: Sequence[str]) -> dict[str, bytes]:
    """Return the bytes of each of `paths` that exists at `ref`. No ref means HEAD, which need not exist."""
    name = "HEAD" if ref is None else ref
    paths = [path for path in paths if "\n" not in path]
    fetch_versions(root, [(name, path) for path in paths])
    questions = [f"{name}^{{commit}}", *(f"{name}:./{path}" for path in paths)]
    try:
        commit, *found = read(root, questions) if "\n" not in name else [None]
    except Unavailable:
        if git.commit_id(root, name):
            raise
        commit, found = None, []
    if commit is None and ref is not None:
        raise CannotRun(git.explain_unknown_ref(root, ref))
    return {path: data for path, data in zip(paths, found, strict=False) if data is not None}


@cache
def promisor(root: str) -> str | None:
    """Return the remote from which a partial clone fetches what it lacks, or None for any other clone."""
    key = git.run_for_text(root, "config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$", "true")
    return key.partition("\n")[0].removeprefix("remote.").removesuffix(".promisor") if key else None


def fetch_missing(root: str, blobs: Collection[str]) -> None:
    """Fetch what a partial clone lacks of many `blobs` at once, where git would make one fetch for each."""
    if len(blobs) <= _MAX_LAZY_FETCHES or not (remote := promisor(root)):
        return
    # These are the options of git's own lazy fetch. It contacts nobody if all the blobs are there.
    options = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"]
    command = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-auto-gc", *options]
    output, stderr = run_git(root, *command, "--stdin", "--", remote, stdin="\n".join(blobs).encode())
    if output is None:
        raise Unavailable(f"git cannot read what this checkout lacks: {stderr}")


def fetch_versions(root: str, versions: Collection[tuple[str, str]]) -> None:
    """Fetch at once the files, each given as a commit and a path, that a partial clone lacks."""
    if len(versions) <= _MAX_LAZY_FETCHES or not promisor(root):
        return
    by_commit: dict[str, list[str]] = {}
    for commit, path in versions:
        by_commit.setdefault(commit, []).append(path)
    blobs: list[str] = []
    for commit, paths in by_commit.items():
        listed = git.run(root, "ls-tree", "-z", "--end-of-options", commit, "--", *paths)
        blobs += (record.split()[2] for record in git.split_on_nul(listed or b""))
    fetch_missing(root, blobs)
