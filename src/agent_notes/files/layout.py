"""This module tells which files and folders exist, on the disk and after a planned change."""

import os
from collections.abc import Container, Iterator, Mapping
from typing import Any

from agent_notes.base import paths
from agent_notes.files.disk import MISSING, Disk, EntryKind, Listing
from agent_notes.files.document import Unreadable

_MAX_DEPTH = 100
"""Nothing deeper is looked for. Names are resolved by recursion, and a link may spell any depth."""


class Layout:
    """A `Layout` looks names up in folder listings, which is fast and exact about letter case everywhere."""

    def __init__(self, disk: Disk, present: Mapping[str, bool]) -> None:
        """Lay planned paths over the disk. `present` says of each whether it exists or is deleted."""
        self.memo: dict[Any, Any] = {}
        """The cached answers that follow from the names alone, and so outlive a keystroke."""
        self._disk = disk
        self._checkout = disk.checkout
        self._listings: dict[str, Listing | None] = {}
        self._reached: dict[tuple[str, str], tuple[str, Listing]] = {}
        self._leads_to_tracked: dict[tuple[str, str], bool] = {}
        self._real: dict[str, str] = {"": ""}
        self._differences: dict[str, dict[str, EntryKind | None]] = {}
        for path, exists in present.items():
            kind = EntryKind.FILE if exists else None
            self._differences.setdefault(paths.parent(path), {})[paths.name(path)] = kind
            while exists and (path := paths.parent(path)):
                self._differences.setdefault(paths.parent(path), {})[paths.name(path)] = EntryKind.FOLDER

    def listing(self, folder: str) -> Listing | None:
        """Return the kind of each entry of a folder by name, or None if it is no folder that can be read."""
        if folder not in self._listings:
            self._listings[folder] = self._compute_listing(folder)
        return self._listings[folder]

    def _compute_listing(self, folder: str) -> Listing | None:
        """Return a folder's entries with the overlay laid over them, or None if it is no folder."""
        if folder.count("/") >= _MAX_DEPTH:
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
        """Return the kind of entry at `path`, without following a symlink there, or None if there is none."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder) or self.listing(folder)
        return listing.get(name) if listing else None

    def is_plain_file(self, path: str) -> bool:
        """Return whether `path` is already known to be a file with no symlink on the way, as most are."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder) or {}
        return listing.get(name) is EntryKind.FILE and self._real.get(folder) == folder

    def leads_to_tracked(self, folder: str, relative: str) -> bool:
        """Return True if `relative` plainly leads from `folder` to something tracked, as most links do."""
        key = (folder, relative)
        answer = self._leads_to_tracked.get(key)
        if answer is None:
            answer = self._leads_to_tracked[key] = self._compute_leads_to_tracked(folder, relative)
        return answer

    def _compute_leads_to_tracked(self, folder: str, relative: str) -> bool:
        """Return whether `relative`, from `folder`, reaches a tracked file or a folder that holds one."""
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
        """Return `FILE` or `FOLDER` for what `path` leads to, through any symlinks, or None if nothing."""
        kind = self.entry(path) if path else EntryKind.FOLDER
        if kind is not EntryKind.SYMLINK and (kind or not paths.leaves_root(path)):
            return kind
        real = path if paths.leaves_root(path) else self.real(path)
        if paths.leaves_root(real):
            self._checkout.untraced_reads += 1
            full = self._disk.absolute_path(real)
            if os.path.isdir(full):
                return EntryKind.FOLDER
            return EntryKind.FILE if os.path.exists(full) else None
        kind = self.entry(real) if real else EntryKind.FOLDER
        return None if kind is EntryKind.SYMLINK else kind

    def real(self, path: str) -> str:
        """Return `path` with its symlinks resolved. The result may leave the root."""
        real = self._real.get(path)
        if real is None:
            if paths.leaves_root(path) or path.count("/") > _MAX_DEPTH:
                real = path
            elif self.entry(path) is not EntryKind.SYMLINK:
                real = self.resolve_parent(path)
            elif self._disk.can_follow(self.resolve_parent(path)):
                real = paths.from_root(self._disk.root, paths.real(self._disk.absolute_path(path)))
            else:
                self._real[path] = path  # It may loop.
                real = self._resolve_git_only_symlink(path)
            self._real[path] = real
        return real

    def resolve_parent(self, path: str) -> str:
        """Return `path` with the symlinks resolved in all but its last part."""
        return paths.join(self.real(paths.parent(path)), paths.name(path))

    def _resolve_git_only_symlink(self, link: str) -> str:
        """Return where a symlink leads that only git knows to be one."""
        link = self.resolve_parent(link)
        folder, target = paths.parent(link), self._disk.link_target(link)
        if "\0" in target:
            return link
        return self.real(paths.from_root(self._disk.root, os.path.join(folder, target)))

    def as_listed(self, path: str) -> str:
        """Return `path` as its folders spell it, where the disk accepts another case or Unicode form."""
        spelled = ""
        for name in path.split("/"):
            listing = self.listing(spelled) or {}
            if name not in listing and os.path.lexists(self._disk.absolute_path(paths.join(spelled, name))):
                name = next((other for other in listing if paths.folded(other) == paths.folded(name)), name)
            spelled = paths.join(spelled, name)
        return spelled

    def why_unlistable(self, folder: str) -> Unreadable | None:
        """Return why a folder cannot be listed, or None if it can be or does not exist."""
        found = self._disk.folder(folder)
        return found if isinstance(found, Unreadable) and found is not MISSING else None

    def walk(self, start: str, skip: Container[str] = ()) -> Iterator[tuple[str, EntryKind]]:
        """Yield the path and kind of all that lies below `start`, in order. Symlinks are not followed."""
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
