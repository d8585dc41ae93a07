"""Which files and folders exist: the disk's names, plus and minus those of a planned change."""

import os
from collections.abc import Container, Iterator, Mapping
from typing import Any

from agent_notes.base import paths
from agent_notes.files.disk import MISSING, Disk, EntryKind, Listing
from agent_notes.files.document import Unreadable

_MOST_FOLDERS = 100
"""Nothing deeper is looked for. Names are resolved by recursion, and a link may spell any depth."""


class Layout:
    """Looks names up in folder listings, which is fast and exact about letter case on every file system."""

    def __init__(self, disk: Disk, present: Mapping[str, bool]) -> None:
        self.memo: dict[Any, Any] = {}
        """Whatever follows from the names alone, and so outlives a keystroke."""
        self._disk = disk
        self._checkout = disk.checkout
        self._listings: dict[str, Listing | None] = {}
        self._reached: dict[tuple[str, str], tuple[str, Listing]] = {}
        self._leads_to_tracked: dict[tuple[str, str], bool] = {}
        self._real: dict[str, str] = {"": ""}
        self._differences: dict[str, dict[str, EntryKind | None]] = {}
        for path, exists in present.items():
            self._differences.setdefault(paths.parent(path), {})[paths.name(path)] = (
                EntryKind.FILE if exists else None
            )
            while exists and (path := paths.parent(path)):
                self._differences.setdefault(paths.parent(path), {})[paths.name(path)] = EntryKind.FOLDER

    def listing(self, folder: str) -> Listing | None:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        return self._listings[folder]

    def _list(self, folder: str) -> Listing | None:
        if folder.count("/") >= _MOST_FOLDERS:
            return None
        if folder and self.entry(folder) not in (EntryKind.FOLDER, EntryKind.SYMLINK):
            return None
        if (real := self.real(folder)) != folder and not paths.leaves_root(real):
            return None if self.entry(real) is EntryKind.SYMLINK else self.listing(real)
        on_disk = self._disk.folder(folder)
        if folder not in self._differences:
            return None if isinstance(on_disk, Unreadable) else on_disk
        merged = {**({} if isinstance(on_disk, Unreadable) else on_disk), **self._differences[folder]}
        return {name: kind for name, kind in merged.items() if kind}

    def entry(self, path: str) -> EntryKind | None:
        """What stands at `path`. A symlink is not followed."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder) or self.listing(folder)
        return listing.get(name) if listing else None

    def is_plain_file(self, path: str) -> bool:
        """Whether it is a file with no symlink on the way, as nearly all are."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder)
        return (
            listing is not None and listing.get(name) is EntryKind.FILE and self._real.get(folder) == folder
        )

    def leads_to_tracked(self, folder: str, relative: str) -> bool:
        """Whether `relative` leads from `folder` to something that git tracks: a quick yes for most links."""
        answer = self._leads_to_tracked.get((folder, relative))
        if answer is None:
            answer = self._leads_to_tracked[folder, relative] = self._reaches_tracked(folder, relative)
        return answer

    def _reaches_tracked(self, folder: str, relative: str) -> bool:
        steps, _, name = relative.removesuffix("/").rpartition("/")
        reached = self._reached.get((folder, steps))
        if reached is None:
            end = paths.resolve(folder, steps)
            reached = self._reached[folder, steps] = (paths.join(end, ""), self.listing(end) or {})
        kind, path, tracked = reached[1].get(name), reached[0] + name, self._checkout.tracked
        if kind is EntryKind.FOLDER:
            return any(f"{path}/{inside}" in tracked for inside in self.listing(path) or ())
        return kind is EntryKind.FILE and path in tracked

    def kind(self, path: str) -> EntryKind | None:
        """What `path` leads to: a file, a folder or nothing."""
        kind = self.entry(path) if path else EntryKind.FOLDER
        if kind is not EntryKind.SYMLINK and (kind or not paths.leaves_root(path)):
            return kind
        real = path if paths.leaves_root(path) else self.real(path)
        if paths.leaves_root(real):
            full = self._disk.full(real)
            return (
                EntryKind.FOLDER if os.path.isdir(full) else EntryKind.FILE if os.path.exists(full) else None
            )
        kind = self.entry(real) if real else EntryKind.FOLDER
        return None if kind is EntryKind.SYMLINK else kind

    def real(self, path: str) -> str:
        """`path` with its symlinks resolved. It may leave the root."""
        real = self._real.get(path)
        if real is None:
            if paths.leaves_root(path) or path.count("/") > _MOST_FOLDERS:
                real = path
            elif self.entry(path) is EntryKind.SYMLINK and not self._disk.follows(self.located(path)):
                self._real[path] = path  # It may loop.
                real = self._followed(path)
            elif self.entry(path) is EntryKind.SYMLINK:
                real = paths.from_root(self._disk.root, paths.real(self._disk.full(path)))
            else:
                real = self.located(path)
            self._real[path] = real
        return real

    def located(self, path: str) -> str:
        """Return `path` with the symlinks resolved in all but its last part."""
        return paths.join(self.real(paths.parent(path)), paths.name(path))

    def _followed(self, link: str) -> str:
        """Return where a symlink leads that only git knows to be one."""
        link = self.located(link)
        folder, target = paths.parent(link), self._disk.link_target(link)
        if "\0" in target:
            return link
        return self.real(paths.from_root(self._disk.root, os.path.join(folder, target)))

    def as_listed(self, path: str) -> str:
        """`path` as its folders spell it, where the disk takes another letter case or Unicode form for it."""
        found = ""
        for name in path.split("/"):
            listing = self.listing(found) or {}
            if name not in listing and os.path.lexists(self._disk.full(paths.join(found, name))):
                name = next((other for other in listing if paths.folded(other) == paths.folded(name)), name)
            found = paths.join(found, name)
        return found

    def unlistable(self, folder: str) -> Unreadable | None:
        found = self._disk.folder(folder)
        return found if isinstance(found, Unreadable) and found is not MISSING else None

    def walk(self, start: str, skip: Container[str] = ()) -> Iterator[tuple[str, EntryKind]]:
        """All that lies below `start`, in order. Symlinks are listed and not followed."""
        pending = [start]
        while pending:
            folder = pending.pop()
            prefix, below = paths.join(folder, ""), []
            for name, kind in sorted((self.listing(folder) or {}).items()):
                path = prefix + name
                if name != ".git" and path not in skip:
                    yield path, kind
                    if kind is EntryKind.FOLDER:
                        below.append(path)
            pending += reversed(below)

    def files(self, start: str, skip: Container[str] = ()) -> list[str]:
        return [path for path, kind in self.walk(start, skip) if kind is not EntryKind.FOLDER]
