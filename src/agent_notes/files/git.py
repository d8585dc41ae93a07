"""Everything that we ask git. A project without git gets None, never an exception."""

import datetime
import os
import subprocess
from collections.abc import Iterable, Sequence

from agent_notes.base.errors import CannotRun


def _attempt(root: str, *arguments: str, stdin: bytes = b"") -> tuple[bytes | None, str]:
    """What the command printed, or None if it failed; and what git complained of."""
    # A repository's own config may name a program as its fsmonitor, and opening a folder must not run that.
    command = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    if arguments[0] != "check-ignore":  # That one takes its paths literally as it is, and refuses the flag.
        command.insert(1, "--literal-pathspecs")
    try:
        done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, check=False)
    except OSError:
        return None, "git is not installed"
    said = " ".join(done.stderr.decode(errors="replace").split())
    return done.stdout if done.returncode == 0 else None, said


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What the command printed, or None if git is absent or the command failed."""
    return _attempt(root, *arguments, stdin=stdin)[0]


def demand(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """Like `run`, where nothing can be done without the answer."""
    output, said = _attempt(root, *arguments, stdin=stdin)
    if output is None:
        raise CannotRun(f"`git {arguments[0]}` failed: {said.removeprefix('fatal: ')}")
    return output


def _line(root: str, *arguments: str) -> str | None:
    output = run(root, *arguments)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def refusal(root: str) -> str:
    """In git's words, why it cannot open a repository at `root`. Empty if it can."""
    output, said = _attempt(root, "rev-parse", "--git-dir")
    return said.removeprefix("fatal: ") if output is None else ""


def prefix(root: str) -> str:
    """The path of `root` from the repository's top, with a final slash unless it is empty."""
    return (
        "" if os.path.lexists(os.path.join(root, ".git")) else _line(root, "rev-parse", "--show-prefix") or ""
    )


def commit_id(root: str, ref: str) -> str | None:
    return _line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def branch(root: str) -> str | None:
    """The name of the branch that is checked out, or else the commit."""
    return _line(root, "symbolic-ref", "--quiet", "--short", "HEAD") or commit_id(root, "HEAD")


def index(root: str) -> list[str] | None:
    """A record for each tracked path: its state, mode, object and stage, then a tab and the path."""
    output = run(root, "ls-files", "-z", "-t", "--stage")
    return None if output is None else _names(output)


def naming_outside(root: str, prefix: str, texts: Iterable[str]) -> list[str]:
    """The files that hold one of `texts`, in the rest of the repository whose folder `prefix` is `root`."""
    patterns = (word for text in texts for word in ("-e", text))
    found = run(root, "grep", "-lzIF", "--full-name", *patterns, "--", "../" * prefix.count("/"))
    return [path for path in _names(found or b"") if not path.startswith(prefix)]


def untracked(root: str) -> list[str]:
    """The files that git would track, and does not."""
    return _names(run(root, "ls-files", "-z", "--others", "--exclude-standard") or b"")


def would_ignore(root: str, paths: Iterable[str]) -> frozenset[str]:
    """Those of `paths` that an ignore rule names, whether or not they exist or are tracked."""
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    output = run(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked) if asked else None
    return frozenset(name.removeprefix("./") for name in _names(output or b""))


def objects(root: str, names: Sequence[str]) -> list[bytes | None]:
    """The content of each object that there is. One that a partial clone cannot fetch is an error."""
    output, said = _attempt(root, "cat-file", "--batch", stdin=os.fsencode("\n".join(names) + "\n"))
    if output is None or "fatal:" in said:
        raise CannotRun(f"git cannot read what this checkout lacks: {said}")
    return _batch_answers(output)


def holds(root: str, blob_ids: Sequence[str]) -> bool:
    """Whether the repository has any of these blobs."""
    return b" blob " in (run(root, "cat-file", "--batch-check", stdin="\n".join(blob_ids).encode()) or b"")


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def ignored(root: str, top: str) -> frozenset[str]:
    """The ignored files and folders in one top folder. What an ignored folder holds is not listed."""
    output = run(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", top
    )
    return frozenset(name.removesuffix("/") for name in _names(output or b""))


def unignored(root: str) -> list[str] | None:
    """Every path that git tracks or would track. Some may be gone from the disk."""
    output = run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if output is None else _names(output)


def files_at(root: str, ref: str | None, paths: Sequence[str]) -> dict[str, bytes]:
    """Those of `paths` that exist at `ref`. With no ref that is HEAD, which need not exist."""
    name = "HEAD" if ref is None else ref
    paths = [path for path in paths if "\n" not in path]
    questions = [f"{name}^{{commit}}", *(f"{name}:./{path}" for path in paths)]
    try:
        commit, *found = objects(root, questions) if "\n" not in name else [None]
    except CannotRun:
        if commit_id(root, name):
            raise
        commit, found = None, []
    if commit is None and ref is not None:
        raise CannotRun(why_unknown(root, ref))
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


def is_shallow(root: str) -> bool:
    return _line(root, "rev-parse", "--is-shallow-repository") == "true"


def why_unknown(root: str, ref: str) -> str:
    if why := refusal(root):
        return f"cannot compare with `{ref}`: {why}"
    if is_shallow(root):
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
        commits.append((commit, int(seconds or 0), [name.removeprefix("\n") for name in files if name]))
    return commits


def first_day(root: str, path: str) -> datetime.date | None:
    """When the file was first written, through any renames."""
    days = (
        run(root, "log", "--follow", "-M80%", "--format=%as", "--no-show-signature", "--", path) or b""
    ).split()
    return datetime.date.fromisoformat(days[-1].decode()) if days else None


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


def remote_url(root: str) -> str | None:
    names = (_line(root, "remote") or "").split("\n")
    return _line(root, "config", "--get", f"remote.{'origin' if 'origin' in names else names[0]}.url")


def state_folder(root: str) -> str | None:
    """The folder in which every commit, checkout and staging leaves a trace."""
    return _line(root, "rev-parse", "--absolute-git-dir")
