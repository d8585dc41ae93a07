"""Root-relative paths: plain strings with `/`, where the root itself is the empty string."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from agent_notes.base.errors import CannotRun

StrPath = str | os.PathLike[str]

LANES = ("conversation_todo", "deferred_work", "knowledge_candidate", "lesson_candidate")
"""The folders of conversation lanes. Wherever they are, nothing in them is checked, searched or repaired."""
WORK = ".agentprotocol"
JOURNAL = ".an-journal/change"


def find_root(start: StrPath) -> str:
    """The nearest folder upward that holds `.git`, else `start`."""
    folder = origin = os.path.realpath(start)
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return origin
    return folder


def checked_root(root: StrPath | None) -> str:
    if root is None:
        try:
            return find_root(os.getcwd())
        except FileNotFoundError:
            raise CannotRun("the working directory no longer exists; change to the project") from None
    if not os.path.isdir(root):
        raise CannotRun(f"the root {os.fspath(root)} is not a folder")
    return os.path.realpath(root)


def from_root(root: str, path: StrPath) -> str:
    """`path`, absolute or relative to `root`, in our form. Symlinks are resolved in all but its last part."""
    if "\0" in os.fspath(path):
        raise CannotRun("a path cannot hold a NUL character")
    folder, name = os.path.split(os.path.normpath(os.path.join(root, path)))
    full = os.path.join(os.path.realpath(folder), name)
    if os.path.realpath(full) == root:
        return ""
    try:
        return os.path.relpath(full, root).replace(os.sep, "/")
    except ValueError:  # Another drive, on Windows.
        return f"../{full}"


def listed(given: Iterable[StrPath] | StrPath) -> list[str]:
    """One path where several are expected is that path, not its characters."""
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def upward(path: str) -> Iterator[str]:
    """`path`, and each folder above it but the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def resolve(folder: str, relative: str) -> str:
    path = posixpath.normpath(join(folder, relative))
    return "" if path == "." else path


def leaves_root(path: str) -> bool:
    return path == ".." or path.startswith("../")


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def locale_order(name: str) -> tuple[str, str]:
    """Near enough to JavaScript's `localeCompare`, which other tools sort by: `_` first, and case last."""
    return name.lower().replace("_", "\x01"), name.swapcase()


def is_markdown(path: str) -> bool:
    return path.endswith(".md")


def has_markdown_links(path: str) -> bool:
    """Only `.md` files are checked, but a move repairs the links in their relatives too."""
    return path.lower().endswith((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".qmd", ".rmd"))


@lru_cache(maxsize=64)
def matcher(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Matches the paths that a glob names, and everything below them. Only `**` crosses folders."""
    # pathspec takes 25 ms to import, a tenth of a cached run, and does not know `{a,b}`.
    return re.compile(f"(?:{'|'.join(map(_glob_pattern, globs)) or '(?!)'})(?:/|\\Z)", re.DOTALL)


def _glob_pattern(glob: str) -> str:
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translate(found: re.Match[str]) -> str:
        part = found[0]
        if len(part) > 2 and part[0] == "{":
            return f"(?:{'|'.join(map(_glob_pattern, part[1:-1].split(',')))})"
        return wild.get(part) or re.escape(part)

    return re.sub(r"\*\*/?|\{[^{}]+\}|.", translate, _tidy(glob)) or ".*"


def _tidy(glob: str) -> str:
    return "" if glob == "." else glob.removeprefix("./").removeprefix("/").removesuffix("/")


def glob_bases(globs: Iterable[str]) -> list[str]:
    """The fewest files and folders that hold every match."""
    bases = set()
    for glob in map(_tidy, globs):
        fixed = re.split(r"[*?{]", glob)[0]
        bases.add(glob if fixed == glob else parent(fixed))
    return sorted(base for base in bases if not any(base != other and within(base, other) for other in bases))
