"""This module says which of a project's files are its code, and reads them."""

import contextlib
import os
import re

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import companions, presence, scope
from agent_notes.files.git_objects import MAX_TEXT_BYTES, binary_placeholder
from agent_notes.files.snapshot import Snapshot, all_files, per_layout
from agent_notes.markdown import text

MAX_BYTES = 200_000
"""Only this much of a file is read for its words. A longer file was not written by hand."""

MAX_FILES = 250_000
"""No command reads all the code of a larger project."""

_LOCK_FILES = tuple(f"{joint}lock{suffix}" for joint in ".-" for suffix in ("", ".json", ".yaml", "b"))
_GENERATED = (*_LOCK_FILES, ".sum", ".map", ".svg")
_MINIFIED = lazy_regex(r"\.min\.\w+\Z")
_TEST = lazy_regex(
    r"""(?:^|/)(?:tests?|specs?|__\w+__|e2e|fixtures?|testdata|snapshots?|[\w.]+\.Tests?)/
        | [._-](?:test|spec|e2e|snapshot|snap|golden)(?:\.\w+)*\Z | (?:^|/)(?:test_[^/]*|conftest\.py)\Z
        | [a-z]Tests?\.\w+\Z""",
    re.VERBOSE,
)
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"}
_DEPENDENCY_LISTS = lazy_regex(
    r"""(?:requirements|constraints)[\w.-]*\.(?:txt|in) | (?:Pip|Gem|Pod)file
        | (?:composer|deno|vcpkg)\.jsonc? | pubspec\.yaml | mix\.exs | Package\.swift
        | build\.gradle\.kts | conanfile\.txt | .+\.fsproj""",
    re.VERBOSE,
)


def is_code(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file is neither prose nor one of `an`'s own. Settings, scripts and test data count."""
    return not (
        paths.has_markdown_links(path)
        or path.endswith(companions.SIDECARS)
        or path.startswith((f"{snapshot.dialect.folder}/", ".agents/an", f"{paths.WORK}/"))
    )


def is_source(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file is code that is neither excluded nor ignored, in a project with decisions."""
    return (
        is_code(snapshot, path)
        and scope.has_decisions(snapshot)
        and not paths.within(path, ".git")
        and not scope.is_excluded(snapshot, path)
        and not presence.is_ignored(snapshot, path)
    )


def is_generated(path: str) -> bool:
    return path.endswith(_GENERATED) or (".min." in path and bool(_MINIFIED.search(path)))


def is_test(path: str) -> bool:
    """Return whether a file's path says that it is a test, or a test's data."""
    return bool(_TEST.search(path))


def is_manifest(name: str) -> bool:
    """Return whether a file of this name describes a package and its dependencies."""
    return name in _MANIFESTS or name.endswith(".csproj")


def lists_dependencies(path: str) -> bool:
    name = paths.name(path)
    return is_manifest(name) or bool(_DEPENDENCY_LISTS.fullmatch(name))


@per_layout
def code_files(snapshot: Snapshot) -> list[str]:
    """Return the path of each file of code, or raise `CannotRun` if there are too many."""
    check_number(snapshot, len(snapshot.checkout.blobs))  # This is known before the disk is walked.
    found = [path for path in all_files(snapshot) if is_code(snapshot, path)]
    check_number(snapshot, len(found))
    return found


def check_number(snapshot: Snapshot, number: int) -> None:
    """Raise `CannotRun` if a project has too many files for all of them to be read."""
    if number > MAX_FILES:
        raise CannotRun(
            f"{snapshot.root} has {number:,} files, and the code of at most {MAX_FILES:,} is read; "
            "keep the notes in a folder below it, or use a sparse checkout"
        )


def read(snapshot: Snapshot, path: str) -> bytes | None:
    """Return a file's bytes, a stand-in if it is binary or vast, or None if it cannot be read."""
    is_overlaid = path in snapshot.overlay
    data = snapshot.data(path) if is_overlaid else snapshot.disk.read_uncached(path, MAX_TEXT_BYTES)
    if data is not None:
        return binary_placeholder(len(data), data) if text.is_binary(data) else data
    with contextlib.suppress(OSError, ValueError):
        if (size := os.path.getsize(snapshot.disk.absolute_path(path))) > MAX_TEXT_BYTES:
            return binary_placeholder(size)
    return None


def leading_text(data: bytes | None) -> str:
    """Return the start of a file as text, as much of it as is read for its words."""
    return text.decode_for_search((data or b"")[:MAX_BYTES])


def package_name(snapshot: Snapshot, path: str) -> str:
    """Return the name of the nearest folder below the root with a manifest, or else of the file's folder."""
    for folder in paths.upward(paths.parent(path)):
        if any(map(is_manifest, snapshot.layout.listing(folder) or ())):
            return paths.name(folder)
    return paths.name(paths.parent(path))
