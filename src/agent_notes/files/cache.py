"""This module keeps what was worked out, such as parsed facts, between runs in the user's cache folder.

An entry counts only for the very bytes it was made from, so no timestamp is trusted. A cache that is
corrupt or cannot be written is simply a miss.
"""

import contextlib
import hashlib
import importlib.util
import os
import time
import zlib
from functools import cached_property
from typing import Generic, Literal, TypeVar

import msgspec

from agent_notes.markdown import facts
from agent_notes.markdown.facts import Facts

T = TypeVar("T")
Packed = dict[bytes, tuple[str, bytes]]
"""Each path maps to the blob id of its content and to its encoded facts."""
_Stored = dict[bytes, tuple[str, msgspec.Raw]]

_UNUSED_SECONDS = 30 * 24 * 3600
_FACTS = msgspec.msgpack.Decoder(Facts)


def source_digest(*folders: str) -> str:
    """Return a cache's version, which changes whenever the parser or our code in `folders` does."""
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
        with open(file, "rb", buffering=0) as source:
            digest.update(source.read())
    return digest.hexdigest()[:16]


def user_folder(kind: Literal["cache", "state"]) -> str:
    """Return our folder for the user's cache or state. The XDG variables count on Windows too."""
    chosen = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(chosen):
        return os.path.join(chosen, "agent-notes")
    import platformdirs  # It takes 10 ms to import, which a run with no cache saves.

    folders = platformdirs.PlatformDirs("agent-notes", appauthor=False, opinion=False)
    try:
        return folders.user_cache_dir if kind == "cache" else folders.user_state_dir
    except RuntimeError:  # The user has no home, as in some containers, so nothing can be kept.
        return os.devnull


def folder() -> str:
    return user_folder("cache")


class CacheFile(Generic[T]):
    """A cache file holds one value of the type `shape`, for one root and one version of the code."""

    def __init__(self, root: str, kind: str, version: str, shape: type[T]) -> None:
        owner = hashlib.sha1(os.fsencode(root), usedforsecurity=False).hexdigest()[:16]
        self._path = os.path.join(folder(), f"{owner}-{version}.{kind}")
        self._shape = shape

    def read(self) -> T | None:
        """Return the stored value, or None if the file is missing, damaged or of another shape."""
        with contextlib.suppress(OSError, msgspec.DecodeError), open(self._path, "rb", buffering=0) as file:
            checksum, data = file.read(4), file.read()
            if checksum == zlib.crc32(data).to_bytes(4):
                return msgspec.msgpack.decode(data, type=self._shape)
        return None

    def write(self, value: T) -> None:
        """Store `value` in one step, or do nothing if the cache cannot be written."""
        partial, data = f"{self._path}.{os.getpid()}", msgspec.msgpack.encode(value)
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
    """Make the cache folder, and remove the files in it that have not been written for a month."""
    os.makedirs(folder(), mode=0o700, exist_ok=True)
    for entry in list(os.scandir(folder())):
        with contextlib.suppress(OSError):
            holds_copies = entry.name.endswith(".conversation")  # Version 0.2 kept users' files in these.
            if entry.is_file() and (holds_copies or time.time() - entry.stat().st_mtime > _UNUSED_SECONDS):
                os.unlink(entry.path)


class FactsCache:
    """This holds the latest facts of each path. Unless it is `persistent`, they end with the object."""

    def __init__(self, root: str, *, persistent: bool) -> None:
        self.persistent = persistent
        self._root = root
        self._unsent: Packed = {}
        self._changed = False

    @cached_property
    def _file(self) -> CacheFile[_Stored]:
        return CacheFile(self._root, "facts", source_digest(), _Stored)

    @cached_property
    def _entries(self) -> _Stored:
        """The stored facts, which a run that needs none never reads."""
        return (self._file.read() if self.persistent else None) or {}

    def knows(self, path: str) -> bool:
        """Return whether facts are held for the path, whichever content they are of."""
        return os.fsencode(path) in self._entries

    def has(self, path: str, blob: str) -> bool:
        return self._entries.get(os.fsencode(path), (None,))[0] == blob

    def get(self, path: str, blob: str) -> Facts | None:
        entry = self._entries.get(os.fsencode(path))
        return _FACTS.decode(entry[1]) if entry and entry[0] == blob else None

    def put(self, path: str, blob: str, facts: Facts) -> None:
        self.merge({os.fsencode(path): (blob, msgspec.msgpack.encode(facts))})

    def merge(self, entries: Packed) -> None:
        """Add the facts that another process has parsed."""
        self._entries.update((path, (blob, msgspec.Raw(facts))) for path, (blob, facts) in entries.items())
        self._unsent.update(entries)
        self._changed = self._changed or bool(entries)

    def take_new(self) -> Packed:
        """Return the entries added since the last call, for a worker to hand to the process that saves."""
        new, self._unsent = self._unsent, {}
        return new

    def save(self) -> None:
        """Write the cache if it has changed, less the entries of files that are gone."""
        if self.persistent and self._changed:
            root = os.fsencode(self._root)
            existing = (path for path in self._entries if os.path.exists(os.path.join(root, path)))
            self._entries = {path: self._entries[path] for path in existing}
            self._file.write(self._entries)
        self._changed = False
