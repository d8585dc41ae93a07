"""Parsed facts, kept between runs in the user's cache folder.

An entry counts only for the very bytes it was made from, so no timestamp is trusted. Verdicts are
never stored. A cache that is corrupt or cannot be written is simply a miss.
"""

import contextlib
import hashlib
import importlib.util
import os
import sys
import time
import zlib

import msgspec

from agent_notes.markdown import facts
from agent_notes.markdown.facts import Facts

Packed = dict[bytes, tuple[str, bytes]]

_UNUSED_SECONDS = 30 * 24 * 3600
_ENTRIES = msgspec.msgpack.Decoder(dict[bytes, tuple[str, msgspec.Raw]])
_FACTS = msgspec.msgpack.Decoder(Facts)


def source_digest(*folders: str) -> str:
    """Changes whenever the parser, or our code in `folders`, does."""
    digest = hashlib.sha1(usedforsecurity=False)
    # The sizes of the parser's files tell its builds apart, without the 3 ms of importing it to ask.
    spec = importlib.util.find_spec("pyromark")
    for home in (spec and spec.submodule_search_locations) or ():
        sizes = sorted((entry.name, entry.stat().st_size) for entry in os.scandir(home) if entry.is_file())
        digest.update(ascii(sizes).encode())
    files: list[str] = []
    for code in (os.path.dirname(facts.__file__), *folders):
        files += (os.path.join(code, name) for name in sorted(os.listdir(code)) if name.endswith(".py"))
    for file in files:
        with open(file, "rb") as source:
            digest.update(source.read())
    return digest.hexdigest()[:16]


def user_folder(variable: str, on_unix: str, on_mac: str) -> str:
    # platformdirs gives the same answers, but takes 15 ms to import, a twentieth of a cached run.
    usual = {"darwin": on_mac, "win32": os.environ.get("LOCALAPPDATA")}.get(sys.platform) or on_unix
    chosen = os.environ.get(variable, "")
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(usual), "agent-notes")


def folder() -> str:
    return user_folder("XDG_CACHE_HOME", "~/.cache", "~/Library/Caches")


class CacheFile:
    """One checksummed file that belongs to a root and to a version of the code that fills it."""

    def __init__(self, root: str, kind: str, version: str) -> None:
        owner = hashlib.sha1(os.fsencode(root), usedforsecurity=False).hexdigest()[:16]
        self._path = os.path.join(folder(), f"{owner}-{version}.{kind}")

    def read(self) -> bytes | None:
        try:
            with open(self._path, "rb") as file:
                checksum, data = file.read(4), file.read()
        except OSError:
            return None
        return data if data and checksum == zlib.crc32(data).to_bytes(4) else None

    def write(self, data: bytes) -> None:
        partial = f"{self._path}.{os.getpid()}"
        try:
            if not os.path.exists(self._path):
                make_room()
            with open(partial, "wb") as file:
                file.write(zlib.crc32(data).to_bytes(4) + data)
            os.replace(partial, self._path)
        except OSError:
            with contextlib.suppress(OSError):
                os.unlink(partial)


def make_room() -> None:
    """Before a new file is made, make the folder, and remove what has not been written for a month."""
    os.makedirs(folder(), mode=0o700, exist_ok=True)
    for entry in list(os.scandir(folder())):
        with contextlib.suppress(OSError):
            holds_copies = entry.name.endswith(".conversation")  # Version 0.2 kept users' files in these.
            if entry.is_file() and (holds_copies or time.time() - entry.stat().st_mtime > _UNUSED_SECONDS):
                os.unlink(entry.path)


class FactsCache:
    """The latest facts of each path. Without `persistent`, they last only as long as this object."""

    def __init__(self, root: str, *, persistent: bool) -> None:
        self.persistent = persistent
        self._root = root
        self._file = CacheFile(root, "facts", source_digest()) if persistent else None
        stored = self._file and self._file.read()
        self._entries = _ENTRIES.decode(stored) if stored else {}
        self._unsent: Packed = {}
        self._changed = False

    def knows(self, path: str) -> bool:
        return os.fsencode(path) in self._entries

    def has(self, path: str, blob: str) -> bool:
        return self._entries.get(os.fsencode(path), (None,))[0] == blob

    def get(self, path: str, blob: str) -> Facts | None:
        entry = self._entries.get(os.fsencode(path))
        return _FACTS.decode(entry[1]) if entry and entry[0] == blob else None

    def put(self, path: str, blob: str, facts: Facts) -> None:
        self.merge({os.fsencode(path): (blob, msgspec.msgpack.encode(facts))})

    def merge(self, entries: Packed) -> None:
        self._entries.update((path, (blob, msgspec.Raw(facts))) for path, (blob, facts) in entries.items())
        self._unsent.update(entries)
        self._changed = self._changed or bool(entries)

    def take_new(self) -> Packed:
        """What was added since the last call, for a worker to hand to the process that saves."""
        new, self._unsent = self._unsent, {}
        return new

    def save(self) -> None:
        if self._file and self._changed:
            root = os.fsencode(self._root)
            self._entries = {
                path: entry
                for path, entry in self._entries.items()
                if os.path.exists(os.path.join(root, path))
            }
            self._file.write(msgspec.msgpack.encode(self._entries))
        self._changed = False
