"""This module applies a `Change` so that an interruption loses nothing.

Several files cannot be replaced atomically, so the whole change is first written to a journal. Each
step says what a file was and what it becomes, and so can be repeated; whoever next holds the lock
rolls an unfinished journal forward, unless the user has since undone it or left its branch.

A change to two folders has a journal in each. The second follows the first: it counts only once that
has begun, and is finished before that is removed.
"""

import contextlib
import errno
import hashlib
import os
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import is_for_dsh
from agent_notes.base.wording import encodable
from agent_notes.edits import atomic
from agent_notes.edits.change import Change, FileChange
from agent_notes.files import confinement, git
from agent_notes.files.checkout import Checkout
from agent_notes.files.disk import read_file

PATH = paths.JOURNAL
FOLDER = paths.parent(PATH)

_LOCK_SECONDS = 60
_SANDBOX_ADVICE = ". Codex's sandbox makes it so until the user runs `an setup codex`, and starts Codex again"
_ABANDON_ADVICE = f"or delete {FOLDER}/ to abandon what is left of that change"


class Step(Struct, frozen=True):
    """A `Step` creates, edits, moves or deletes one file. Paths are bytes, since a name need not be UTF-8."""

    old: bytes | None
    new: bytes | None
    digest: str | None
    content: bytes | None
    executable: bool = False
    modified_ns: int | None = None
    """The time of modification that the file keeps."""


class Journal(Struct, frozen=True):
    title: str
    request: str
    """This identifies the command, so that running it again is recognised as a retry."""
    steps: list[Step]
    folders: list[tuple[bytes, bytes | None]]
    version: int = 2
    branch: str | None = None
    token: str = ""
    """The random value that the two journals of one change share."""
    leader: bytes | None = None
    follower: bytes | None = None

    def ordered_steps(self) -> list[Step]:
        """Return the steps with deletions last, so that each text is always somewhere in the tree."""
        return sorted(self.steps, key=lambda step: step.new is None)

    def as_change(self) -> Change:
        """Return a `Change` with this journal's title and paths, but without the files' content."""
        files = tuple(FileChange(_decode_path(step.old), _decode_path(step.new)) for step in self.steps)
        return Change(self.title, files)

    def paths(self) -> set[str]:
        pairs = [*((step.old, step.new) for step in self.steps), *self.folders]
        return {os.fsdecode(path) for pair in pairs for path in pair if path is not None}


@contextlib.contextmanager
def locked(root: str) -> Iterator[None]:
    """Hold the lock that keeps other writing commands out. Only an unfinished change leaves files behind."""
    import filelock  # It takes 18 ms to import, which a dry run saves.

    folder, file = os.path.join(root, FOLDER), confinement.checked_write_path(root, f"{FOLDER}/lock")
    if os.path.islink(file):
        raise Refused(f"{FOLDER}/lock is a symlink; remove it")
    lock = filelock.FileLock(file, timeout=_LOCK_SECONDS)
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
        leaving.callback(_remove_lock_files_if_finished, root)
        yield


def _remove_lock_files_if_finished(root: str) -> None:
    if os.path.lexists(os.path.join(root, PATH)):
        return
    for name in (atomic.PARTIAL, ".gitignore", "lock"):
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(root, FOLDER, name))


def _remove_if_empty(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def apply(root: str, change: Change, request: str) -> None:
    """Journal a change, and then make it on the disk. The caller holds the lock of each folder involved."""
    journal, other = _build_journal(root, change, request), change.elsewhere
    if other and other.result:
        token, folder = os.urandom(16).hex(), other.result.root
        follower = _build_journal(folder, other, "")
        _write_journal(folder, structs.replace(follower, token=token, leader=os.fsencode(root)))
        journal = structs.replace(journal, token=token, follower=os.fsencode(folder))
    _write_journal(root, journal)
    _roll_forward(root, journal)


def _build_journal(root: str, change: Change, request: str) -> Journal:
    """Return the journal for a change, or refuse if a file cannot be written or has changed meanwhile."""
    steps = []
    for file in change.files:
        check_access(root, file)
        if file.new_path and file.new_path != file.old_path:
            _check_disk_allows_name(root, file.new_path)
        old, new = _encode_path(file.old_path), _encode_path(file.new_path)
        step = Step(old, new, _digest(file.before), file.after, file.executable)
        if not _is_untouched(root, step):
            raise Refused(f"{file.old_path or file.new_path} changed while the command ran; run it again")
        keeps_time = file.keeps_time and step.old and step.content is not None
        modified = os.stat(_full_path(root, step.old)).st_mtime_ns if keeps_time else None
        steps.append(structs.replace(step, modified_ns=modified))
    folders = [(os.fsencode(old), _encode_path(new)) for old, new in change.folders]
    branch = git.branch(root) if len(steps) > 1 or any(file.is_move for file in change.files) else None
    return Journal(encodable(change.title), request, steps, folders, branch=branch and encodable(branch))


def _check_disk_allows_name(root: str, path: str) -> None:
    """Refuse a name that this disk cannot hold, which would otherwise stop the change half-way for good."""
    for name in path.split("/"):
        if re.fullmatch(r"[\w.-]{0,100}\w", name, re.ASCII):
            continue
        probe = os.path.join(root, FOLDER, name)
        try:
            os.mkdir(probe)
            os.rmdir(probe)
        except OSError as error:
            if error.errno in (errno.EINVAL, errno.EILSEQ, errno.ENAMETOOLONG, errno.ENOENT):
                raise Refused(f"{path} is not a name that this disk allows; choose another") from None


def _write_journal(root: str, journal: Journal) -> None:
    try:
        atomic.replace(os.path.join(root, FOLDER, ".gitignore"), b"*\n")
        atomic.replace(os.path.join(root, PATH), msgspec.msgpack.encode(journal))
        atomic.sync_folder(os.path.join(root, FOLDER))
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(root, PATH))
        raise Refused(f"cannot write {PATH}: {error.strerror}; nothing was changed") from None


def _read_journal(root: str) -> Journal | None:
    """Return the journal of an interrupted change, or None. Raise `CannotRun` if it cannot be trusted."""
    full = os.path.join(root, PATH)
    if not os.path.lexists(full):
        return None
    if any(paths.within(path.lower(), FOLDER) for path in Checkout(root).tracked):
        raise CannotRun(f"{FOLDER} came with the repository, so it is not obeyed; run `git rm -r {FOLDER}`")
    data, _ = read_file(full, limit=None)
    try:
        journal = msgspec.msgpack.decode(data if isinstance(data, bytes) else b"", type=Journal)
    except msgspec.DecodeError:
        raise CannotRun(f"{PATH} cannot be read; check `git status`, then delete {FOLDER}/") from None
    try:
        for path in journal.paths():
            confinement.checked_write_path(root, path)
    except Refused as refusal:
        cause = f"names a path that is not the project's ({refusal})"
        raise CannotRun(f"{PATH} {cause}; delete {FOLDER}/") from None
    return journal


def _read_partner(folder: bytes | None, journal: Journal) -> Journal | None:
    """Return the journal in `folder` if it has the same token as `journal`, or else None."""
    # A journal may come with a clone, so only its partner's own token lets it reach another folder.
    other = _read_journal(os.fsdecode(folder)) if folder else None
    return other if other and other.token == journal.token != "" else None


def _has_begun(root: str, journal: Journal) -> bool:
    """Return whether any step shows in the files. If none does, the change stopped at once or was undone."""
    if journal.leader:
        leader = _read_partner(journal.leader, journal)
        return bool(leader and not leader.leader and _has_begun(os.fsdecode(journal.leader), leader))
    return any(_has_step_begun(root, step) for step in journal.steps)


def is_unfinished(root: str) -> bool:
    """Return whether a change was interrupted. Raise `CannotRun` for an unreadable or untrusted journal."""
    if not (journal := _read_journal(root)):
        return False
    return _has_begun(root, journal) or any(map(os.path.lexists, _partial_file_paths(root, journal)))


def recover(root: str) -> Journal | None:
    """Complete any interrupted change and return its journal, or else None. The caller holds the lock."""
    if not (journal := _read_journal(root)):
        return None
    if not _has_begun(root, journal):
        _discard_journal(root, journal)
        return None
    interrupted = f"“{journal.title}” was interrupted"
    if journal.branch and journal.branch != encodable(git.branch(root) or journal.branch):
        raise Refused(f"{interrupted} on `{journal.branch}`; go back there to complete it, {_ABANDON_ADVICE}")
    untaken = None
    for step in journal.ordered_steps():
        path = os.fsdecode(step.new or step.old or b"")
        if not _can_finish(root, step):
            raise Refused(f"{path} has changed since {interrupted}; undo that edit, {_ABANDON_ADVICE}")
        if not _has_step_begun(root, step):
            untaken = untaken or path
        elif untaken:  # Steps are taken in order, so the earlier step was taken and then undone.
            raise Refused(f"{interrupted}, and then undone in {untaken}; undo the rest, and delete {FOLDER}/")
    follower = journal.follower and _read_partner(journal.follower, journal)
    with locked(os.fsdecode(journal.follower or b"")) if follower else contextlib.nullcontext():
        _roll_forward(root, journal)
    return journal


def _partial_file_paths(root: str, journal: Journal) -> list[str]:
    folders = set(map(paths.parent, journal.paths()))
    return [confinement.checked_write_path(root, paths.join(folder, atomic.PARTIAL)) for folder in folders]


def _discard_journal(root: str, journal: Journal) -> None:
    """Delete the journal, and any half-written files of its change."""
    for partial in _partial_file_paths(root, journal):
        with contextlib.suppress(OSError):
            os.unlink(partial)
    os.unlink(os.path.join(root, PATH))


def _has_step_begun(root: str, step: Step) -> bool:
    """Return whether the disk shows that a step's deletion, rename or write has been made."""
    if step.new is None:
        return not _exists(root, step.old)
    if step.old is not None and step.old != step.new:
        return _exists(root, step.new, step.old) and not _exists(root, step.old, step.new)
    return _file_digest(root, step.new) == _digest(step.content)


def _encode_path(path: str | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def _decode_path(path: bytes | None) -> str | None:
    return None if path is None else os.fsdecode(path)


def _full_path(root: str, path: bytes | None) -> str:
    return os.path.join(root, os.fsdecode(path or b""))


def _confined_path(root: str, path: bytes | None) -> str:
    return confinement.checked_write_path(root, os.fsdecode(path or b""))


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _exists(root: str, path: bytes | None, other_path: bytes | None = None) -> bool:
    """Return whether `path` exists, in that very spelling if `other_path` differs from it only in case."""
    if path is None or not os.path.lexists(_full_path(root, path)):
        return False
    folder, name = os.path.split(_full_path(root, path))
    differs_in_case = other_path and os.fsdecode(other_path).casefold() == os.fsdecode(path).casefold()
    return not differs_in_case or name in os.listdir(folder)


def _file_digest(root: str, path: bytes | None) -> str | None:
    data, _ = read_file(_full_path(root, path), limit=None)
    return _digest(data) if isinstance(data, bytes) else None


def _is_untouched(root: str, step: Step) -> bool:
    """Return whether the step's files are as they were when it was planned."""
    if step.new != step.old and _exists(root, step.new, step.old):
        return False
    if step.digest:
        return _file_digest(root, step.old) == step.digest
    return step.old is None or _exists(root, step.old)


def _can_finish(root: str, step: Step) -> bool:
    """Return whether the step's files are as before it, half-way through it, or as after it."""
    if _is_untouched(root, step):
        return True
    if step.old != step.new and _exists(root, step.old, step.new):
        return False
    if not _exists(root, step.new):
        return step.new is None
    expected = (step.digest or "", _digest(step.content))
    return step.content is None or _file_digest(root, step.new) in expected


def check_access(root: str, file: FileChange) -> None:
    """Raise `Refused` if the file's old or new path leaves the project or lies in a read-only folder."""
    for path in filter(None, (file.old_path, file.new_path)):
        confinement.checked_write_path(root, path)
        folders = paths.upward(paths.parent(path))
        folder = next((above for above in folders if os.path.lexists(os.path.join(root, above))), "")
        if not os.access(os.path.join(root, folder), os.W_OK | os.X_OK):
            remedy = _SANDBOX_ADVICE if paths.within(path, ".agents") and not is_for_dsh() else ""
            raise Refused(f"cannot write {path}: its folder is read-only{remedy}")


def _roll_forward(root: str, journal: Journal) -> None:
    """Take all the steps, complete any follower's journal, and delete this one. This is safe to repeat."""
    try:
        for step in journal.ordered_steps():
            _apply_step(root, step)
        for old, new in reversed(journal.folders):
            if new:
                os.makedirs(_confined_path(root, new), exist_ok=True)
            _remove_if_empty(_confined_path(root, old))
        for folder in set(map(paths.parent, journal.paths())):
            atomic.sync_folder(os.path.join(root, folder))
        if journal.follower and _read_partner(journal.follower, journal):
            recover(os.fsdecode(journal.follower))
        os.unlink(os.path.join(root, PATH))
    except OSError as error:
        where = f" at {paths.from_root(root, error.filename)}" if error.filename else ""
        raise CannotRun(
            f"“{journal.title}” stopped{where}: {error.strerror}. Nothing is lost: "
            "remove the cause and run the command again, which completes the change"
        ) from None


def _apply_step(root: str, step: Step) -> None:
    """Delete, rename or write one file. A step that was already made can be made again."""
    if step.new is None:
        with contextlib.suppress(FileNotFoundError):
            atomic.retry_while_in_use(os.unlink, _confined_path(root, step.old))
        return
    new = _confined_path(root, step.new)
    os.makedirs(os.path.dirname(new), exist_ok=True)
    if step.old != step.new and _exists(root, step.old, step.new):
        atomic.retry_while_in_use(os.rename, _confined_path(root, step.old), new)
    if step.content is not None:
        atomic.replace(new, step.content, executable=step.executable)
        if step.modified_ns is not None:
            os.utime(new, ns=(step.modified_ns, step.modified_ns))
