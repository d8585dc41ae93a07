"""This module asks git about a checkout. Without git, most answers are None or empty, not an exception."""

import os
import re
from collections.abc import Iterable, Iterator

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import without_credentials
from agent_notes.files import git_process
from agent_notes.files.git_process import run_git


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Run a git command and return what it printed, or None if git is absent or the command failed."""
    return run_git(root, *arguments, stdin=stdin)[0]


def run_or_raise(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run a git command and return what it printed, or raise `CannotRun` if it failed."""
    output, stderr = run_git(root, *arguments, stdin=stdin)
    if output is None:
        raise CannotRun(f"`git {arguments[0]}` failed: {stderr.removeprefix('fatal: ')}")
    return output


def run_for_text(root: str, *arguments: str) -> str | None:
    """Run a git command and return its output as text without the last newline, or None if it failed."""
    output = run(root, *arguments)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def why_no_repository(root: str) -> str:
    """Return git's reason why it cannot open a repository at `root`, or an empty string if it can."""
    output, stderr = run_git(root, "rev-parse", "--git-dir")
    return stderr.removeprefix("fatal: ") if output is None else ""


def prefix(root: str) -> str:
    """Return the path of `root` from the repository's top, with a final slash unless it is empty."""
    if os.path.lexists(os.path.join(root, ".git")):
        return ""
    return run_for_text(root, "rev-parse", "--show-prefix") or ""


def commit_id(root: str, ref: str) -> str | None:
    return run_for_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def branch(root: str) -> str | None:
    """Return the name of the branch that is checked out, or else the commit's id, or else None."""
    return run_for_text(root, "symbolic-ref", "--quiet", "--short", "HEAD") or commit_id(root, "HEAD")


def index(root: str) -> list[str] | None:
    """Return `STATE MODE OBJECT STAGE<tab>PATH` for each entry of git's index, or None without git."""
    output = run(root, "ls-files", "-z", "-t", "--stage")
    return None if output is None else split_on_nul(output)


def grep_outside_project(root: str, prefix: str, texts: Iterable[str]) -> list[str]:
    """Return the tracked files outside `root`, the repository's folder `prefix`, that hold one of `texts`."""
    patterns = (word for text in texts for word in ("-e", text))
    top = "../" * prefix.count("/")
    found = run(root, "grep", "-lzIF", "--no-color", "--full-name", *patterns, "--", top)
    return [path for path in split_on_nul(found or b"") if not path.startswith(prefix)]


def untracked(root: str) -> list[str]:
    """Return the files that git neither tracks nor ignores."""
    return split_on_nul(run(root, "ls-files", "-z", "--others", "--exclude-standard") or b"")


def would_ignore(root: str, paths: Iterable[str]) -> frozenset[str]:
    """Return those of `paths` that an ignore rule matches, whether or not they exist or are tracked."""
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    output = run(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked) if asked else None
    return frozenset(name.removeprefix("./") for name in split_on_nul(output or b""))


def has_content(root: str, path: str, data: bytes) -> bool:
    """Return whether git has been given this content of the file, in a commit or by `git add`."""
    # The file's own folder is asked, since it may be in a submodule.
    folder, name = os.path.split(os.path.join(root, *path.split("/")))
    asked = (f"--path={name}", "--no-filters")
    blobs = b"".join(run(folder, "hash-object", "--stdin", how, stdin=data) or b"" for how in asked)
    return b" blob " in (run(folder, "cat-file", "--batch-check", stdin=blobs) or b"")


def config_value(root: str, name: str) -> str | None:
    return run_for_text(root, "config", "--get", name)


def config_flag(root: str, name: str) -> bool | None:
    """Return a boolean of git's config, or None if it is not set."""
    value = run_for_text(root, "config", "--type=bool", "--get", name)
    return {"true": True, "false": False}.get(value or "")


def split_on_nul(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def ignore_files(root: str, paths: Iterable[str]) -> dict[str, str]:
    """For each of `paths` that an ignore rule names, return that rule's file, from the repository's top."""
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    output = run(root, "check-ignore", "--no-index", "--verbose", "-z", "--stdin", stdin=asked)
    fields = split_on_nul(output or b"")
    return {path.removeprefix("./"): source for source, path in zip(fields[::4], fields[3::4], strict=True)}


def ignored(root: str, top: str) -> frozenset[str]:
    """Return the ignored files and folders in one top folder, but not what an ignored folder holds."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    output = run(root, "ls-files", *flags, "--", top)
    return frozenset(name.removesuffix("/") for name in split_on_nul(output or b""))


def unignored(root: str) -> list[str] | None:
    """Return every path that git tracks or would track, even if gone from the disk, or None without git."""
    output = run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if output is None else split_on_nul(output)


def names_at(root: str, ref: str | None, folder: str) -> list[str]:
    """Return the paths of the files below `folder` at `ref`, or else at HEAD."""
    output = run(root, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", ref or "HEAD", "--", folder)
    return split_on_nul(output or b"")


def is_shallow(root: str) -> bool:
    return run_for_text(root, "rev-parse", "--is-shallow-repository") == "true"


def explain_unknown_ref(root: str, ref: str) -> str:
    """Return the message that tells the user why `ref` names no commit here, and what to do."""
    if why := why_no_repository(root):
        return f"cannot compare with `{ref}`: {why}"
    if is_shallow(root):
        return f"`{ref}` is not in this shallow clone; fetch it first, or run `git fetch --unshallow`"
    return f"`{ref}` is not a commit in this repository; check the name, or fetch it first"


def as_committed(root: str, path: str, data: bytes) -> bytes:
    """Return `data` with the line endings that git would store for `path`, and so give to other checkouts."""
    if b"\r\n" not in data:
        return data
    stored = run(root, "hash-object", "--stdin", f"--path={path}", stdin=data)
    converted = stored != run(root, "hash-object", "--stdin", "--no-filters", stdin=data)
    return data.replace(b"\r\n", b"\n") if converted else data


def edited(root: str, folder: str = "") -> frozenset[str]:
    """Return the tracked files whose content is not what is staged. One that was only touched is left out."""
    return frozenset(split_on_nul(run(root, "ls-files", "-z", "--modified", "--", folder or ".") or b""))


def unchanged(root: str, folder: str) -> frozenset[str] | None:
    """Return the files below `folder` that are as they were committed, or None if there is no commit."""
    staged = run(root, "diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD", "--", folder)
    if staged is None:
        return None
    return frozenset(names_at(root, None, folder)).difference(split_on_nul(staged), edited(root, folder))


def history(root: str, folder: str) -> list[tuple[str, int, list[str]]]:
    """Return the id, author's time and files of each commit that changed `folder`, newest first."""
    commits = log_with_files(root, "%at", "--relative", "--", folder)
    return [(commit, int(seconds or 0), files) for (commit, seconds), files in commits]


def log_with_files(root: str, placeholders: str, *arguments: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield two lists for each commit of a `git log`: its id and values for `placeholders`, and its files."""
    # To find renames git would read the files, which a partial clone must fetch.
    flags = [f"--format=%x01%H {placeholders}", "--name-only", "--no-renames", "-z"]
    output = os.fsdecode(run(root, "log", *flags, *arguments) or b"")
    for record in re.split(r"(?:^|\0)\x01(?=\w{40,} )", output)[1:]:
        header, *files = record.split("\0")
        yield header.split(" "), [name.removeprefix("\n") for name in files if name]


def clone(url: str, destination: str) -> None:
    output, stderr = git_process.clone(url, destination)
    if output is None:
        raise CannotRun(without_credentials(f"cannot clone {url}: {stderr.removeprefix('fatal: ')}"))


def remote_url(root: str) -> str | None:
    remotes = (run_for_text(root, "remote") or "").split("\n")
    return config_value(root, f"remote.{'origin' if 'origin' in remotes else remotes[0]}.url")


def git_directory(root: str) -> str | None:
    """Return the absolute git directory, where every commit, checkout and staging leaves a trace, or None."""
    return run_for_text(root, "rev-parse", "--absolute-git-dir")
