"""Applies a `Change` so that an interruption loses nothing.

Several files cannot be replaced atomically, so the whole change is first written to a journal. Each
step says what a file was and what it becomes, and so can be repeated; whoever next holds the lock
rolls an unfinished journal forward.
"""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.disk import read_file

PATH = paths.JOURNAL
FOLDER = paths.parent(PATH)

_TEMPORARY = ".an-partial"
_LOCK_SECONDS = 60
_ABANDON = f"or delete {FOLDER}/ to abandon what is left of that change"


class Step(Struct, frozen=True):
    """Paths are bytes, since a file's name need not be UTF-8."""

    old: bytes | None
    new: bytes | None
    digest: str | None
    content: bytes | None
    executable: bool = False


class Journal(Struct, frozen=True):
    title: str
    request: str
    """Identifies the command, so that running it again is known for a retry."""
    steps: list[Step]
    folders: list[tuple[bytes, bytes | None]]
    version: int = 1

    def change(self) -> Change:
        return Change(self.title, tuple(FileChange(_named(it.old), _named(it.new)) for it in self.steps))

    def paths(self) -> set[str]:
        pairs = [*((step.old, step.new) for step in self.steps), *self.folders]
        return {os.fsdecode(path) for pair in pairs for path in pair if path}


@contextlib.contextmanager
def locked(root: str) -> Iterator[None]:
    """Keeps other writing commands out. Nothing stays behind, unless a change is unfinished."""
    import filelock

    folder = os.path.join(root, FOLDER)
    if os.path.islink(folder):
        raise Refused(f"{FOLDER} is a symlink; remove it")
    lock = filelock.FileLock(os.path.join(folder, "lock"), timeout=_LOCK_SECONDS)
    try:
        while not lock.is_locked:
            # The last holder may be removing the folder at this very moment.
            with contextlib.suppress(FileNotFoundError, FileExistsError):
                os.makedirs(folder, exist_ok=True)
                lock.acquire()
            if not os.path.isdir(root) or os.path.isfile(folder):
                raise Refused(f"cannot make the folder {FOLDER} in {root}")
    except filelock.Timeout:
        raise Refused("another `an` command is still writing to this project; try again") from None
    except OSError as error:
        raise Refused(f"cannot write in {root}: {error.strerror}") from None
    with contextlib.ExitStack() as leaving:  # Last in, first out.
        leaving.callback(_remove_if_empty, folder)
        leaving.callback(lock.release)
        leaving.callback(_tidy, root)
        yield


def _tidy(root: str) -> None:
    finished = not os.path.lexists(os.path.join(root, PATH))
    for name in (_TEMPORARY, ".gitignore", "lock") if finished else ():
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(root, FOLDER, name))


def _remove_if_empty(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def apply(root: str, change: Change, request: str) -> None:
    """The caller holds the lock."""
    steps = [
        Step(_raw(it.old_path), _raw(it.new_path), _digest(it.before), it.after, it.executable)
        for it in change.files
    ]
    folders = [(os.fsencode(old), _raw(new)) for old, new in change.folders]
    journal = Journal(change.title.encode(errors="replace").decode(), request, steps, folders)
    for file, step in zip(change.files, steps, strict=True):
        check_access(root, file)
        if not _is_untouched(root, step):
            raise Refused(f"{file.old_path or file.new_path} changed while the command ran; run it again")
    try:
        replace(os.path.join(root, FOLDER, ".gitignore"), b"*\n")
        replace(os.path.join(root, PATH), msgspec.msgpack.encode(journal))
        _sync_folder(os.path.join(root, FOLDER))
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(root, PATH))
        raise Refused(f"cannot write {PATH}: {error.strerror}; nothing was changed") from None
    _roll_forward(root, journal)


def recover(root: str) -> Journal | None:
    """Complete an interrupted change, if there is one. The caller holds the lock."""
    full = os.path.join(root, PATH)
    if not os.path.lexists(full):
        return None
    data, _ = read_file(full, limit=None)
    try:
        journal = msgspec.msgpack.decode(data if isinstance(data, bytes) else b"", type=Journal)
    except msgspec.DecodeError:
        raise CannotRun(f"{PATH} cannot be read; check `git status`, then delete {FOLDER}/") from None
    for path in (paths.from_root(root, it) for it in journal.paths()):
        if paths.leaves_root(path) or ".git" in path.lower().split("/"):
            raise CannotRun(f"{PATH} names {path}, which is not the project's; delete {FOLDER}/")
    for step in journal.steps:
        if not _can_finish(root, step):
            path = os.fsdecode(step.new or step.old or b"")
            raise Refused(
                f"{path} has changed since “{journal.title}” was interrupted; undo that edit, {_ABANDON}"
            )
    _roll_forward(root, journal)
    return journal


def is_unfinished(root: str) -> bool:
    return os.path.lexists(os.path.join(root, PATH))


def _raw(path: str | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def _named(path: bytes | None) -> str | None:
    return None if path is None else os.fsdecode(path)


def _full(root: str, path: bytes | None) -> str:
    return os.path.join(root, os.fsdecode(path or b""))


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _exists(root: str, path: bytes | None, twin: bytes | None = None) -> bool:
    """Where a move changes only letter case, some file systems find the file under both names."""
    if path is None or not os.path.lexists(_full(root, path)):
        return False
    folder, name = os.path.split(_full(root, path))
    differs_in_case = twin and os.fsdecode(twin).casefold() == os.fsdecode(path).casefold()
    return not differs_in_case or name in os.listdir(folder)


def _digest_at(root: str, path: bytes | None) -> str | None:
    data, _ = read_file(_full(root, path), limit=None)
    return _digest(data) if isinstance(data, bytes) else None


def _is_untouched(root: str, step: Step) -> bool:
    if step.new != step.old and _exists(root, step.new, step.old):
        return False
    if step.digest:
        return _digest_at(root, step.old) == step.digest
    return step.old is None or _exists(root, step.old)


def _can_finish(root: str, step: Step) -> bool:
    if _is_untouched(root, step):
        return True
    if step.old != step.new and _exists(root, step.old, step.new):
        return False
    if step.new is None or not _exists(root, step.new):
        return step.new is None
    return step.content is None or _digest_at(root, step.new) in (step.digest or "", _digest(step.content))


def check_access(root: str, file: FileChange) -> None:
    for path in filter(None, (file.old_path, file.new_path)):
        folder = paths.parent(path)
        while folder and not os.path.lexists(os.path.join(root, folder)):
            folder = paths.parent(folder)
        if not os.access(os.path.join(root, folder), os.W_OK | os.X_OK):
            raise Refused(f"cannot write {path}: its folder is read-only")


def _roll_forward(root: str, journal: Journal) -> None:
    try:
        # Deletions go last, so that at every moment each text is somewhere in the tree.
        for step in sorted(journal.steps, key=lambda step: step.new is None):
            _take(root, step)
        for old, new in reversed(journal.folders):
            if new:
                os.makedirs(_full(root, new), exist_ok=True)
            _remove_if_empty(_full(root, old))
        for folder in set(map(paths.parent, journal.paths())):
            _sync_folder(os.path.join(root, folder))
        os.unlink(os.path.join(root, PATH))
    except OSError as error:
        where = f" at {paths.from_root(root, error.filename)}" if error.filename else ""
        raise CannotRun(
            f"“{journal.title}” stopped{where}: {error.strerror}. Nothing is lost: "
            "remove the cause and run the command again, which completes the change"
        ) from None


def _take(root: str, step: Step) -> None:
    old, new = _full(root, step.old), _full(root, step.new)
    if step.new is None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(old)
        return
    os.makedirs(os.path.dirname(new), exist_ok=True)
    if step.old != step.new and _exists(root, step.old, step.new):
        os.rename(old, new)
    if step.content is not None:
        replace(new, step.content, executable=step.executable)


def replace(full: str, content: bytes, *, executable: bool = False) -> None:
    """Readers see the old file or the new one, never a part. The mode and owner are kept."""
    partial = os.path.join(os.path.dirname(full), _TEMPORARY)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(partial)
    try:
        with open(
            partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if executable else 0o666)
        ) as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = os.stat(full)
                os.chmod(partial, stat.S_IMODE(old.st_mode))
                if hasattr(os, "chown"):
                    os.chown(partial, old.st_uid, old.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, full)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        raise


def _sync_folder(folder: str) -> None:
    # Windows and some network file systems cannot sync a folder, and a moved one is gone.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
