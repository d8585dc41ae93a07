"""Which of a project's files are its code, and their text."""

import re

from agent_notes.base import paths
from agent_notes.documents import companions, presence, scope
from agent_notes.files.snapshot import Snapshot, all_files, per_layout
from agent_notes.markdown import text

MOST_BYTES = 200_000
"""What is read of one file for its words. Whatever is longer than this was not written by hand."""

_LARGEST_FILE = 64 * 1024 * 1024
_GENERATED = re.compile(r"(?:[.-]lock(?:\.json|\.yaml|b)?|\.sum|\.min\.\w+|\.map|\.svg)\Z")
_MANIFESTS = frozenset(
    {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"}
)


def is_code(snapshot: Snapshot, path: str) -> bool:
    """All but prose and our own records: settings, scripts and test data count."""
    return not (
        paths.has_markdown_links(path)
        or path.endswith(companions.SIDECARS)
        or path.startswith((f"{snapshot.dialect.folder}/", ".agents/an", f"{paths.WORK}/"))
    )


def is_source(snapshot: Snapshot, path: str) -> bool:
    """Whether it is a file of this project's own code, in a project with notes."""
    return (
        is_code(snapshot, path)
        and scope.has_notes(snapshot)
        and not paths.within(path, ".git")
        and not scope.is_excluded(snapshot, path)
        and not presence.is_ignored(snapshot, path)
    )


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


@per_layout
def code_files(snapshot: Snapshot) -> list[str]:
    return [path for path in all_files(snapshot) if is_code(snapshot, path)]


def read(snapshot: Snapshot, path: str) -> bytes | None:
    """A file's bytes, which the snapshot does not keep. None if it is not there, or is vast."""
    return snapshot.data(path) if path in snapshot.overlay else snapshot.disk.glance(path, _LARGEST_FILE)


def decoded(data: bytes | None, most: int | None = MOST_BYTES) -> str:
    """The clean text of a file in any encoding, as far as it can be read. A binary file has none."""
    data = (data or b"")[:most]
    if b"\0" in data[:8000] and not text.has_bom(data):
        return ""
    try:
        return text.decode(data)
    except UnicodeDecodeError:
        return data.decode(errors="replace").replace("\r\n", "\n")


def package(snapshot: Snapshot, path: str) -> str:
    """The name of the nearest folder with a manifest, the root aside; or else of the file's own folder."""
    for folder in paths.upward(paths.parent(path)):
        names = snapshot.layout.listing(folder) or ()
        if any(name in _MANIFESTS or name.endswith(".csproj") for name in names):
            return paths.name(folder)
    return paths.name(paths.parent(path))
