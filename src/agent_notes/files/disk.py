"""This module reads each file under a root at most once, and records enough to notice later changes."""

import errno
import os
import stat
import time
from collections.abc import Iterator, Set
from enum import Enum

from agent_notes.base import paths
from agent_notes.base.wording import shortened
from agent_notes.files.cache import FactsCache
from agent_notes.files.checkout import Checkout
from agent_notes.files.document import MAX_BYTES, TOO_LARGE, Document, Unreadable
from agent_notes.markdown.text import is_binary

# Opening a FIFO would otherwise wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# File systems round timestamps, by up to two seconds, so a file this young can change without a trace.
_SETTLED_NS = 2_100_000_000
_MAX_BINARY_BYTES = 64 * 1024
"""Whatever is read stays in memory, so a larger binary file is treated as too large."""

Signature = tuple[int, int, int, int]
_ABSENT: Signature = (0, 0, 0, 0)
MISSING = Unreadable("unreadable", "does not exist")


class EntryKind(Enum):
    FILE = "file"
    FOLDER = "folder"
    SYMLINK = "symlink"


Listing = dict[str, EntryKind]


class Disk:
    """A `Disk` reads the files and folders under a root, and keeps what it has read.

    What a sparse checkout leaves out is read from git. Only a disk that `is_watched` can tell its `changes`.
    """

    def __init__(
        self, root: str, cache: FactsCache, checkout: Checkout | None = None, *, is_watched: bool = False
    ) -> None:
        self.is_watched = is_watched
        self.root = root
        self.checkout = checkout or Checkout(root)
        self.cache = cache
        self._files: dict[str, Document | Unreadable] = {}
        self._folders: dict[str, Listing | Unreadable] = {}
        self._signatures: dict[str, Signature | None] = {}

    def absolute_path(self, path: str) -> str:
        return f"{self.root}/{path}"

    def file(self, path: str) -> Document | Unreadable:
        """Return the file at `path`, or why it cannot be read. It is read once and then kept."""
        found = self._files.get(path)
        if found is None:
            data = self._read_bytes(path)
            found = self._files[path] = Document(path, data, self.cache) if isinstance(data, bytes) else data
        return found

    def read_uncached(self, path: str, limit: int = MAX_BYTES) -> bytes | None:
        """Return a file's bytes without keeping them, for a wide search. Return None if it is unreadable."""
        self.checkout.untraced_reads += 1
        found = self._files.get(path)
        if found is None and path in self.checkout.left_out and paths.has_markdown_links(path):
            found = self.file(path)
        data = found.data if isinstance(found, Document) else read_file(self.absolute_path(path), limit)[0]
        return data if isinstance(data, bytes) else None

    def folder(self, path: str) -> Listing | Unreadable:
        """Return the entries of the folder at `path`, or why it cannot be listed."""
        found = self._folders.get(path)
        if found is None:
            found = self._folders[path] = self._list_folder(path)
        return found

    def _read_bytes(self, path: str) -> bytes | Unreadable:
        """Return a file's bytes, from git if a sparse checkout leaves it out, or why it cannot be read."""
        if path in self.checkout.symlinks_as_text:  # It is read only if following it led nowhere.
            return _broken_symlink_problem(self.link_target(path))
        data, status = read_file(self.absolute_path(path))
        if self.is_watched:
            self._signatures[path] = settled_signature(status or _stat_or_none(self.absolute_path(path)))
        if data is MISSING and path in self.checkout.left_out and not self.checkout.left_out[path].is_symlink:
            committed = self.checkout.read(path)
            return MISSING if committed is None else committed
        is_bulk = isinstance(data, bytes) and len(data) > _MAX_BINARY_BYTES and is_binary(data)
        if is_bulk and not paths.has_markdown_links(path):
            return TOO_LARGE
        return data

    def link_target(self, path: str) -> str:
        """Return the target of the symlink at `path`, as it is written."""
        if self.checkout.lacks(path):
            return os.fsdecode(self.checkout.read(path) or b"")
        if path in self.checkout.symlinks_as_text:
            data, _ = read_file(self.absolute_path(path))
            return os.fsdecode(data) if isinstance(data, bytes) else ""
        return os.readlink(self.absolute_path(path))

    def can_follow(self, path: str) -> bool:
        """Return whether the system itself can follow the symlink at `path`."""
        return path not in self.checkout.symlinks_as_text and not self.checkout.lacks(path)

    def _list_folder(self, path: str) -> Listing | Unreadable:
        if self.is_watched:
            self._signatures[path] = settled_signature(_stat_or_none(self.absolute_path(path)))
        try:
            with os.scandir(self.absolute_path(path)) as entries:
                listing = {
                    entry.name: EntryKind.FILE if entry.is_file(follow_symlinks=False) else _entry_kind(entry)
                    for entry in entries
                }
            for link in self.checkout.symlinks_as_text:
                if paths.parent(link) == path and paths.name(link) in listing:
                    listing[paths.name(link)] = EntryKind.SYMLINK
            return self._list_left_out(path) | listing if self.checkout.left_out else listing
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return self._list_left_out(path) or MISSING
        except OSError as error:
            return Unreadable("unreadable", f"cannot be listed ({error.strerror}); check its permissions")

    def _list_left_out(self, folder: str) -> Listing:
        """Return a folder's entries that git tracks but a sparse checkout leaves out."""
        listing, checkout = {}, self.checkout
        for name in checkout.left_out_names.get(folder, ()):
            path = paths.join(folder, name)
            if (file := checkout.left_out.get(path)) and path not in checkout.submodules:
                listing[name] = EntryKind.SYMLINK if file.is_symlink else EntryKind.FILE
            else:
                listing[name] = EntryKind.FOLDER
        return listing

    def files_read(self) -> list[str]:
        """Return the paths that `file` was asked for so far, whether or not they could be read."""
        return list(self._files)

    def folders_listed(self) -> list[str]:
        """Return the paths that `folder` was asked for so far, whether or not they could be listed."""
        return list(self._folders)

    def folders_with(self, name: str) -> list[str]:
        """Return the folders, among those listed so far, that hold an entry called `name`."""
        return [path for path, names in self._folders.items() if isinstance(names, dict) and name in names]

    def changes(self) -> Iterator[str | None]:
        """Yield, for each path read so far, the path if it has changed since, and None if it has not."""
        for path, known in list(self._signatures.items()):
            current = signature_of(_stat_or_none(self.absolute_path(path)))
            same = known == current or self._has_same_content(path)
            if not same:
                self._signatures[path] = None
            yield None if same else path

    def _has_same_content(self, path: str) -> bool:
        """Return whether a file or folder on the disk is still as it was when it was read."""
        if path in self._folders and self._list_folder(path) != self._folders[path]:
            return False
        file = self._files.get(path)
        return file is None or self._read_bytes(path) == (file.data if isinstance(file, Document) else file)

    def with_nothing_read(self) -> "Disk":
        return Disk(self.root, self.cache, self.checkout)

    def without(self, paths: Set[str]) -> "Disk":
        """Return a watched copy of this disk that has forgotten `paths`, and so reads them afresh."""
        disk = Disk(self.root, self.cache, is_watched=True)
        disk._files = {path: file for path, file in self._files.items() if path not in paths}
        disk._folders = {path: found for path, found in self._folders.items() if path not in paths}
        disk._signatures = {path: known for path, known in self._signatures.items() if path not in paths}
        return disk


def read_file(full: str, limit: int | None = MAX_BYTES) -> tuple[bytes | Unreadable, os.stat_result | None]:
    """Return a file's bytes or why it cannot be read, and its status, which is None after an OS error."""
    try:
        descriptor = os.open(full, _READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                return Unreadable("special-file", "is not a regular file; remove it or exclude it"), status
            if limit and status.st_size > limit:
                return TOO_LARGE, status
            data = os.read(descriptor, status.st_size + 1)
            while len(data) != status.st_size and (more := os.read(descriptor, 1 << 20)):
                data += more
            return data, status
        finally:
            os.close(descriptor)
    except ValueError:  # A NUL in the path.
        return MISSING, None
    except OSError as error:
        return _why_unreadable(full, error), None


def read_chunks(full: str) -> Iterator[bytes]:
    """Yield a regular file's bytes a little at a time. Raise `OSError` if it cannot be read."""
    with open(os.open(full, _READ_FLAGS), "rb") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            yield from iter(lambda: file.read(1 << 20), b"")


def _why_unreadable(full: str, error: OSError) -> Unreadable:
    if error.errno == errno.ELOOP:
        return Unreadable("broken-symlink", "is a symlink that loops; point it at a file or remove it")
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        return _broken_symlink_problem(os.readlink(full)) if os.path.islink(full) else MISSING
    return Unreadable("unreadable", f"cannot be read ({error.strerror}); check its permissions")


def _broken_symlink_problem(target: str) -> Unreadable:
    cause = f"is a symlink to `{shortened(target, 300)}`, which does not exist; repoint it or remove it"
    return Unreadable("broken-symlink", cause)


def _entry_kind(entry: os.DirEntry[str]) -> EntryKind:
    if entry.is_symlink():
        return EntryKind.SYMLINK
    return EntryKind.FOLDER if entry.is_dir() else EntryKind.FILE


def _stat_or_none(full: str) -> os.stat_result | None:
    try:
        return os.stat(full)
    except (OSError, ValueError):
        return None


def settled_signature(status: os.stat_result | None) -> Signature | None:
    """Return a signature that changes whenever the file does, or None if it is too young to trust one."""
    if status and time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns) < _SETTLED_NS:
        return None
    return signature_of(status)


def settled_signature_at(full: str) -> Signature | None:
    """Return the `settled_signature` of the entry at a path, which may be absent or a symlink."""
    try:
        return settled_signature(os.lstat(full))
    except (OSError, ValueError):
        return _ABSENT


def signature_of(status: os.stat_result | None) -> Signature:
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if status else _ABSENT
