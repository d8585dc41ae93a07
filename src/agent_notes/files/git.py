"""Everything that we ask git. A project without git gets None, never an exception."""

import os
import subprocess
from collections.abc import Sequence

from agent_notes.base.errors import CannotRun


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What the command printed, or None if git is absent or the command failed."""
    # A repository's own config may name a program as its fsmonitor, and opening a folder must not run that.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, check=False)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def ignored(root: str, below: Sequence[str]) -> frozenset[str] | None:
    """The ignored files and folders at or under `below`. What an ignored folder holds is not listed."""
    flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    # Git cannot list a path that lies deep inside an ignored folder, so only first parts are named.
    tops = sorted({path.partition("/")[0] or "." for path in below})
    output = run(root, "ls-files", *flags, "--", *tops)
    return None if output is None else frozenset(name.removesuffix("/") for name in _names(output))


def unignored(root: str) -> list[str] | None:
    """Every path that git tracks or would track. Some may be gone from the disk."""
    output = run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if output is None else _names(output)


def files_at(root: str, ref: str | None, paths: Sequence[str]) -> dict[str, bytes]:
    """Those of `paths` that exist at `ref`. With no ref that is HEAD, which need not exist."""
    name = "HEAD" if ref is None else ref
    paths = [path for path in paths if "\n" not in path]
    questions = [f"{name}^{{commit}}", *(f"{name}:./{path}" for path in paths)]
    output = run(root, "cat-file", "--batch", stdin=os.fsencode("\n".join(questions) + "\n"))
    commit, *found = _batch_answers(output) if output and "\n" not in name else [None]
    if commit is None and ref is not None:
        raise CannotRun(_why_unknown(root, ref))
    return {path: data for path, data in zip(paths, found, strict=False) if data is not None}


def names_at(root: str, ref: str | None, folder: str) -> list[str]:
    """The files below `folder` at `ref`, or else at HEAD."""
    return _names(
        run(root, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", ref or "HEAD", "--", folder)
        or b""
    )


def _batch_answers(output: bytes) -> list[bytes | None]:
    answers: list[bytes | None] = []
    at = 0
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


def _why_unknown(root: str, ref: str) -> str:
    shallow = run(root, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        return f"cannot compare with `{ref}`: git is not installed, or cannot open a repository at {root}"
    if shallow.strip() == b"true":
        return f"`{ref}` is not in this shallow clone; fetch it first, or run `git fetch --unshallow`"
    return f"`{ref}` is not a commit in this repository; check the name, or fetch it first"


def as_committed(root: str, path: str, data: bytes) -> bytes:
    """`data` with the line endings that git would store for `path`, and so give to other checkouts."""
    if b"\r\n" not in data:
        return data
    stored = run(root, "hash-object", "--stdin", f"--path={path}", stdin=data)
    converted = stored != run(root, "hash-object", "--stdin", "--no-filters", stdin=data)
    return data.replace(b"\r\n", b"\n") if converted else data


def unchanged(root: str, folder: str) -> frozenset[str] | None:
    """The files below `folder` that are as they were committed. None without a history."""
    changed = run(root, "diff", "--name-only", "--relative", "--no-ext-diff", "-z", "HEAD", "--", folder)
    return None if changed is None else frozenset(names_at(root, None, folder)).difference(_names(changed))


def history(root: str, folder: str) -> list[tuple[str, int, list[str]]]:
    """The commits that changed `folder`, newest first, each with its author's time and its files."""
    flags = ["--format=%x01%H %at", "--name-only", "--relative", "--no-show-signature", "-z"]
    commits = []
    for record in os.fsdecode(run(root, "log", *flags, "--", folder) or b"").split("\x01")[1:]:
        header, *files = record.split("\0")
        commit, _, seconds = header.partition(" ")
        commits.append((commit, int(seconds or 0), [it.removeprefix("\n") for it in files if it]))
    return commits


def clone(url: str, destination: str) -> None:
    command = [
        "git",
        "-c",
        "protocol.ext.allow=never",
        "clone",
        "--quiet",
        "--depth=1",
        "--",
        url,
        destination,
    ]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError:
        raise CannotRun(f"cannot clone {url}: git is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise CannotRun(f"cannot clone {url}: {said.removeprefix('fatal: ')}")


def state_folder(root: str) -> str | None:
    """The folder in which every commit, checkout and staging leaves a trace."""
    output = run(root, "rev-parse", "--absolute-git-dir")
    return os.fsdecode(output).removesuffix("\n") if output else None
