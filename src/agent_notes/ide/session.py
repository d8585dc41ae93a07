"""A `Session` is one project as an editor has it: the open buffers laid over a disk that is polled."""

import os
from collections import deque
from collections.abc import Iterator, Mapping

from agent_notes.base import paths
from agent_notes.check import catalogue
from agent_notes.edits.change import Change
from agent_notes.files import git
from agent_notes.files.cache import FactsCache
from agent_notes.files.disk import Disk
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.source import files

_BOM = "\ufeff"
_MAX_RECENT_CHANGES = 5
_GIT_STATE = ("HEAD", "logs/HEAD", "index", "info/exclude")

_POLL_SECONDS = 1.0


def polling_pause(spent: float) -> float:
    """Return the seconds until the next poll, given the CPU seconds of the last, so as to stay near idle."""
    return min(max(_POLL_SECONDS, 30 * spent), 5 * _POLL_SECONDS)


class Session:
    def __init__(self, root: str) -> None:
        self.root = root
        self._disk = Disk(root, FactsCache(root, persistent=True), is_watched=True)
        self._buffers: dict[str, str] = {}
        self._unmodified: set[str] = set()
        self._untouched: set[str] = set()
        """The buffers that have not been typed in since they were opened."""
        self._snapshot: Snapshot | None = None
        self.recent: deque[Change] = deque(maxlen=_MAX_RECENT_CHANGES)
        """The last changes that the editor was sent."""
        self._git_folder = git.git_directory(root)
        self._git_mtimes = self._read_git_mtimes()

    def snapshot(self) -> Snapshot:
        """Return the disk with the open buffers laid over it. Raise `BadFile` if the settings are broken."""
        if self._snapshot is None:
            contents = {path: self._data_to_save(path) for path in self._buffers}
            overlay = {path: Document(path, data) for path, data in contents.items() if data is not None}
            snapshot = Snapshot(self._disk, overlay)
            catalogue.check_settings(snapshot)
            self._snapshot = snapshot
        return self._snapshot

    def snapshot_for(self, path: str) -> Snapshot:
        """Return the snapshot for a request about `path`, the only one in which a fileless `path` exists."""
        snapshot = self.snapshot()
        if not self.is_fileless(path):
            return snapshot
        return snapshot.after({path: self._buffers[path].encode(errors="replace")})

    def is_fileless(self, path: str) -> bool:
        """Return whether `path` is an open buffer with no file and no typing: a new note or a deleted one."""
        return path in self._untouched and path not in self._unmodified and self._read_saved(path) is None

    def with_unsaved(self, snapshot: Snapshot, buffers: Mapping[str, str]) -> Snapshot:
        """Return `snapshot` with `buffers` laid over it, which the editor has sent just for one change."""
        texts = {path: self._encode_buffer(path, buffers[path]) for path in buffers if snapshot.exists(path)}
        changed = {path: data for path, data in texts.items() if data != snapshot.data(path)}
        return snapshot.after(changed) if changed else snapshot

    def edit(self, path: str, buffer: str) -> None:
        """Record `buffer` as the whole text of a file that was opened or typed in."""
        if path in self._buffers:
            self._untouched.discard(path)
        else:
            self._untouched.add(path)
        self._buffers[path] = buffer.removeprefix(_BOM)
        self._unmodified.discard(path)
        data, snapshot, self._snapshot = self._data_to_save(path), self._snapshot, None
        if snapshot and data is not None and (paths.is_markdown(path) or files.is_code(snapshot, path)):
            snapshot.memo.clear()  # Its answers point back at it, which would keep every version alive.
            self._snapshot = snapshot.after({path: data})

    def close(self, path: str) -> None:
        """Forget a file's buffer, so that the file is read from the disk again."""
        self._buffers.pop(path, None)
        self._untouched.discard(path)
        self._unmodified.discard(path)
        self._snapshot = None

    def live_buffers(self) -> dict[str, str]:
        """Return the open buffers, less those whose files are gone or were never made."""
        return {path: self._buffers[path] for path in self._buffers if self._data_to_save(path) is not None}

    def replace_buffers(self, buffers: Mapping[str, str]) -> None:
        """Make `buffers` the only open ones, in a process that is not told of each keystroke."""
        for path in self._buffers.keys() - buffers.keys():
            self.close(path)
        for path, buffer in buffers.items():
            if self._buffers.get(path) != buffer:
                self._buffers[path] = buffer  # So that it counts as typed in, even if it has no file.
                self.edit(path, buffer)

    def clear_memo(self) -> None:
        """Clear the snapshot's memo, which may rest on source files that the session does not watch."""
        if self._snapshot:
            self._snapshot.memo.clear()

    def is_unsaved(self, snapshot: Snapshot, path: str) -> bool:
        return path in snapshot.overlay and snapshot.data(path) != self._read_saved(path)

    def _read_saved(self, path: str) -> bytes | None:
        file = self._disk.file(path)
        return file.data if isinstance(file, Document) else None

    def _data_to_save(self, path: str) -> bytes | None:
        """Return what saving the buffer would write, or None if it has no file and was not typed in."""
        saved, data = self._read_saved(path), self._encode_buffer(path, self._buffers[path])
        if saved is None:
            return None if path in self._unmodified or path in self._untouched else data
        if data == saved:
            self._unmodified.add(path)
        return data

    def _encode_buffer(self, path: str, buffer: str) -> bytes:
        """Return a buffer's bytes with the saved file's BOM, and its line endings if the text is the same."""
        saved, data = self._read_saved(path) or b"", buffer.removeprefix(_BOM).encode(errors="replace")
        if saved.startswith(_BOM.encode()):  # Editors hide a BOM, and put it back on saving.
            data = _BOM.encode() + data
        return saved if b"\r" in saved and text.is_same(data, saved) else data

    def poll_in_steps(self) -> Iterator[bool]:
        """Catch up with the disk, yielding False after each path and at last whether anything changed.

        Editors cannot be relied on to report changes, and polling just what was read is exact, cheap
        and the same on every system.
        """
        for folder in self._disk.folders_with(".gitignore"):
            self._disk.file(paths.join(folder, ".gitignore"))
        stale = set()
        for path in self._disk.changes():
            if path is not None:
                stale.add(path)
            yield False
        if "" in stale:
            self._git_folder = git.git_directory(self.root)
        git_mtimes = self._read_git_mtimes()
        changed = bool(stale) or git_mtimes != self._git_mtimes
        if changed:
            self._disk, self._snapshot, self._git_mtimes = self._disk.without(stale), None, git_mtimes
        yield changed

    def refresh(self) -> bool:
        """Catch up with the disk, and return whether anything changed."""
        return any(list(self.poll_in_steps()))

    def _read_git_mtimes(self) -> list[int]:
        if not self._git_folder:
            return []
        times = []
        for name in _GIT_STATE:
            try:
                times.append(os.stat(f"{self._git_folder}/{name}").st_mtime_ns)
            except OSError:
                times.append(0)
        return times
