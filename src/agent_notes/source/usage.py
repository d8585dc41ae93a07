"""Looks through all the code, as it is on the disk now, for given names and paths."""

from collections.abc import Collection, Iterator

from agent_notes.base import paths
from agent_notes.files.snapshot import Snapshot, all_files, per_layout, symlinks
from agent_notes.markdown.text import Span
from agent_notes.source import files, names

# To split a file into words costs about as much as to search it this many times.
_FEW_NAMES = 30


def absent(snapshot: Snapshot, wanted: Collection[str]) -> set[str]:
    """Those of the names that no file of code holds."""
    missing = {name.encode() for name in wanted}
    for path in files.code_files(snapshot) if missing else ():
        data = _searchable(snapshot, path)
        if len(missing) > _FEW_NAMES or any(name in data for name in missing):
            missing -= names.words(data)
            if not missing:
                break
    return {name.decode() for name in missing}


def holders(snapshot: Snapshot, name: str) -> Iterator[tuple[str, str] | None]:
    """The path and text of each file of code that holds `name`, and None for each that does not."""
    needle = name.encode(errors="replace")
    for path in files.code_files(snapshot):
        data = b"" if files.is_generated(path) else _searchable(snapshot, path)
        is_there = needle in data and (not name.isascii() or "-" in name or needle in names.words(data))
        yield (path, files.decoded(data, None)) if is_there else None


def _searchable(snapshot: Snapshot, path: str) -> bytes:
    data = files.read(snapshot, path) or b""
    return files.decoded(data, None).encode() if b"\0" in data[:8000] else data


def declaration(text: str, name: str) -> Span | None:
    offset = next((offset for found, offset in names.declarations(text) if found == name), None)
    if offset is None:
        return None
    column = offset - text.rfind("\n", 0, offset) - 1
    return Span.on(text.count("\n", 0, offset), column, column + len(name))


@per_layout
def _by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    present = {*all_files(snapshot), *symlinks(snapshot), *snapshot.checkout.submodules}
    folders = set(map(paths.parent, present))
    present.update(above for folder in folders for above in paths.upward(folder))
    found: dict[str, list[str]] = {}
    for path in sorted(present):
        found.setdefault(paths.name(path), []).append(path)
    return found


def ending_in(snapshot: Snapshot, tail: str) -> list[str]:
    """The files and folders that `tail` may mean, since prose often leaves out the start of a path."""
    alike = _by_name(snapshot).get(paths.name(tail), ())
    return [tail] if tail in alike else [path for path in alike if path.endswith(f"/{tail}")]
