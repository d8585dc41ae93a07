"""A path from the project's root is a plain string with `/`, and the root itself is the empty string."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from agent_notes.base.errors import CannotRun
from agent_notes.base.patterns import lazy_regex

StrPath = str | os.PathLike[str]

LANES = ("conversation_todo", "deferred_work", "knowledge_candidate", "lesson_candidate")
"""The names of the folders that hold conversation lanes."""
LANE_MARK = "--- dsh-note v1 begin"
"""The line that opens an entry of a lane, by which a lane's file is told from a page."""
WORK = ".agentprotocol"
JOURNAL = ".an-journal/change"
SIGNS = (".agents/an.toml", ".agents/notes")
"""A folder that holds either of these is a project's root."""
_MAX_CHOICES = 1000
_TOUCHING_STARS = lazy_regex(r"\*{3,}|(?<=[^/])\*\*|\*\*(?=[^/])")
GLOB_ADVICE = "write each glob from the project's root, with `/`, no `..` or `!`, and up to 1,000 choices"


def real(path: StrPath) -> str:
    r"""Return the one absolute spelling of `path`: with no symlink, and no `\\?\` in front on Windows."""
    return _without_device_prefix(os.path.realpath(_without_device_prefix(os.fspath(path))))


def _without_device_prefix(path: str) -> str:
    r"""Return a Windows path without its `\\?\` or `\\.\` prefix, and any other path as it is."""
    found = re.match(r"(?i)[\\/]{2}[?.][\\/](?:(UNC[\\/])|(?=[a-z]:))", path) if os.sep == "\\" else None
    if not found:
        return path
    return ("\\\\" if found[1] else "") + path[found.end() :]


def ancestors(folder: str) -> Iterator[str]:
    """Yield an absolute folder, and then each folder above it."""
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def has_signs(folder: str) -> bool:
    """Return whether an absolute folder holds notes or our settings, and so is a project's root."""
    return any(os.path.lexists(os.path.join(folder, sign)) for sign in SIGNS)


def _has_git(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def repository_top(start: str) -> str | None:
    """Return the nearest folder upward that holds `.git`."""
    return next(filter(_has_git, ancestors(start)), None)


def project_around(start: StrPath) -> str | None:
    """Return the nearest folder upward that holds notes or settings, or else the top of the repository."""
    for folder in ancestors(real(start)):
        # A team may keep its notes in a submodule, which is then a part of the project around it.
        is_notes = folder.replace(os.sep, "/").endswith(("/.agents", "/.agents/notes"))
        if has_signs(folder) or (_has_git(folder) and not is_notes):
            return folder
    return None


def find_root(start: StrPath) -> str:
    """Return the root that every shell takes when it is started in the folder `start`."""
    return project_around(start) or real(start)


def checked_root(root: StrPath | None) -> str:
    """Return the real path of the folder `root`, or for None the root around the working directory."""
    if root is None:
        try:
            return find_root(os.getcwd())
        except FileNotFoundError:
            raise CannotRun("the working directory no longer exists; change to the project") from None
    if not os.path.isdir(root):
        raise CannotRun(f"the root {os.fspath(root)} is not a folder")
    return real(root)


def from_root(root: str, path: StrPath) -> str:
    """Return `path`, absolute or relative to `root`, as a path from the root. Its last part may be a link."""
    if "\0" in os.fspath(path):
        raise CannotRun("a path cannot hold a NUL character")
    folder, name = os.path.split(os.path.normpath(os.path.join(root, path)))
    full = os.path.join(real(folder), name)
    if real(full) == root:
        return ""
    try:
        return os.path.relpath(full, root).replace(os.sep, "/")
    except ValueError:  # Another drive, on Windows.
        return f"../{full}"


def as_list(given: Iterable[StrPath] | StrPath) -> list[str]:
    """Return one path or several as a list of strings, so that a lone path is not taken for its letters."""
    return [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def upward(path: str) -> Iterator[str]:
    """Yield `path`, and then each folder above it but the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def moved(path: str, moves: Mapping[str, str]) -> str | None:
    """Return where a path is once files and folders have moved, or None if it stays."""
    above = next((above for above in upward(path) if above in moves), None)
    return moves[above] + path.removeprefix(above) if above else None


def tails(path: str) -> list[str]:
    """Return `path` and each end of it, down to its name, since prose often leaves out the start."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def resolve(folder: str, relative: str) -> str:
    """Return the path from the root that `relative` names from `folder`, with `.` and `..` worked out."""
    path = posixpath.normpath(join(folder, relative))
    return "" if path == "." else path


def leaves_root(path: str) -> bool:
    return path == ".." or path.startswith("../")


def within(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies below it."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def folded(path: str) -> str:
    """Return what is left of a path on a disk that ignores letter case and Unicode form."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def locale_order(name: str) -> tuple[str, str]:
    """Return a sort key that is near to JavaScript's `localeCompare`: `_` sorts first, and case last."""
    return name.lower().replace("_", "\x01"), name.swapcase()


def is_markdown(path: str) -> bool:
    return path.endswith(".md")


def has_markdown_links(path: str) -> bool:
    """Return whether a move repairs the links in such a file. Only `.md` files are also checked."""
    return path.lower().endswith((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".qmd", ".rmd"))


def is_glob(pattern: str) -> bool:
    """Return whether `pattern` is a glob from the root, in the only form that `matcher` reads."""
    if not pattern or ".." in pattern.split("/") or re.search(r"^[~!]|^[A-Za-z]:|^//|[\\\0]", pattern):
        return False
    return bool(_translate_glob(pattern))


@lru_cache(maxsize=1024)
def matcher(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern for the paths that any of `globs` names, and for everything below them."""
    return re.compile("|".join(pattern for glob in globs for pattern in _translate_glob(glob)) or "(?!)")


@lru_cache(maxsize=1024)
def _translate_glob(glob: str) -> list[str]:
    """Return regular expressions that together match a glob, or none if it has over 1,000 choices."""
    glob = _strip_outer_slashes(glob)
    if not re.search(r"[*?{]", glob):
        return [rf"{re.escape(glob)}(?:/|\Z)" if glob else "^.*"]
    import bracex  # These two take 10 ms to import, and few projects set a wildcard.
    from wcmatch import glob as wcglob

    glob = re.sub(r"[\[\\]", r"\\\g<0>", glob)  # A bracket is a part of a name, as in `app/[id]/**`.
    choices: list[str] = []
    try:
        for choice in bracex.iexpand(glob, keep_escapes=True, limit=_MAX_CHOICES):
            # wcmatch would let a `**` that touches other letters, as in `src/**.py`, stay in one folder.
            choice = _TOUCHING_STARS.sub("{*,*/**/*}", _strip_outer_slashes(choice) or "**")
            choices += bracex.iexpand(choice, keep_escapes=True, limit=_MAX_CHOICES)
            if len(choices) > _MAX_CHOICES:
                return []
    except bracex.ExpansionLimitException:
        return []
    flags = wcglob.GLOBSTAR | wcglob.DOTGLOB | wcglob.FORCEUNIX
    return wcglob.translate([*choices, *(f"{choice}/**" for choice in choices)], flags=flags, limit=0)[0]


def _strip_outer_slashes(glob: str) -> str:
    return "" if glob == "." else glob.removeprefix("./").removeprefix("/").removesuffix("/")


def glob_bases(globs: Iterable[str]) -> list[str]:
    """Return the fewest files and folders that hold every match of `globs`."""
    bases = set()
    for glob in map(_strip_outer_slashes, globs):
        fixed = re.split(r"[*?{]", glob)[0]
        bases.add(glob if fixed == glob else parent(fixed))
    return sorted(base for base in bases if not any(base != other and within(base, other) for other in bases))
