"""The folder that holds a project's lanes, and safe reads and writes in it."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths, processes
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import suggest
from agent_notes.edits import journal
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.cache import user_folder
from agent_notes.files.disk import MISSING, read_file
from agent_notes.formats.lanes import blocks
from agent_notes.formats.lanes.blocks import Block, Piece

LANES = paths.LANES
SUGGESTED = "notes"

_BOM = "\ufeff"
_LARGEST_LANE = 16 * 1024 * 1024
_WAIT_SECONDS = 5
_STALE_SECONDS = 30


class NotConfirmed(CannotRun):
    """The user has not yet said where lanes are kept."""


def _binding(root: str) -> str:
    # The choice is one user's, and may lie outside the project, so it is not among the project's settings.
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:24]
    return os.path.join(
        user_folder("XDG_STATE_HOME", "~/.local/state", "~/Library/Application Support"), "lanes", name
    )


def confirmed(root: str) -> str | None:
    data, _ = read_file(_binding(root))
    return os.fsdecode(data).removesuffix("\n") if isinstance(data, bytes) and data else None


def confirm(root: str, folder: str) -> None:
    _refuse_symlink(folder)
    os.makedirs(folder, exist_ok=True)
    os.makedirs(os.path.dirname(_binding(root)), exist_ok=True)
    journal.replace(_binding(root), os.fsencode(folder) + b"\n")


def _refuse_symlink(path: str) -> None:
    if os.path.islink(path):
        raise Refused(f"{path} is a symlink, and lanes are never read or written through one")


def lane_name(given: str) -> str:
    """A lane is named in full, or as L1 to L4."""
    name = {f"l{number}": it for number, it in enumerate(LANES, 1)}.get(
        given.lower(), given.replace("-", "_")
    )
    if name not in LANES:
        raise CannotRun(f"`{given}` is not a lane; {suggest(given, LANES)}")
    return name


def session_id(given: str) -> str:
    if not blocks.SESSION_ID.fullmatch(given):
        raise CannotRun(f"`{given}` is not a session id, which is 8 to 64 letters, digits and hyphens")
    return given


class Lane(NamedTuple):
    name: str
    path: str
    data: bytes | None
    pieces: list[Piece]
    is_crlf: bool = False

    @property
    def version(self) -> str:
        return "0" if self.data is None else hashlib.sha256(self.data).hexdigest()

    @property
    def notes(self) -> list[Block]:
        return [it for it in self.pieces if isinstance(it, Block)]

    @property
    def text(self) -> str:
        return blocks.join(self.pieces)

    def becoming(self, pieces: list[Piece]) -> FileChange:
        text = blocks.join(pieces)
        # An invalid block above may declare a length that happens to reach into what is written now.
        if [it for it in blocks.parse(text) if isinstance(it, Block)] != [
            it for it in pieces if isinstance(it, Block)
        ]:
            raise Refused(f"an invalid block in {self.path} would swallow a note; mend its length first")
        bom = _BOM if self.data and self.data.startswith(_BOM.encode()) else ""
        data = (bom + (text.replace("\n", "\r\n") if self.is_crlf else text)).encode()
        if len(data) > _LARGEST_LANE:
            raise Refused(f"{self.path} would be over {_LARGEST_LANE >> 20} MiB; delete some notes first")
        return FileChange(None if self.data is None else self.path, self.path, self.data, data)


class Folder:
    def __init__(self, root: str, chosen: str | None) -> None:
        """`chosen` overrides the confirmed folder, and is created when first written to."""
        path = chosen or confirmed(root)
        if path is None:
            raise NotConfirmed(
                f"say once where lanes are kept, as with `an lane folder {SUGGESTED}`, or pass --dir"
            )
        _refuse_symlink(path)
        if not os.path.isdir(path) and (not chosen or os.path.lexists(path)):
            raise CannotRun(
                f"the lanes' folder {path} is not there; restore it, or choose again with `an lane folder`"
            )
        self.path = os.path.realpath(path)

    def read(self, path: str) -> bytes | None:
        for part in (paths.parent(path), path):
            _refuse_symlink(os.path.join(self.path, part))
        data, _ = read_file(os.path.join(self.path, path), _LARGEST_LANE)
        if not isinstance(data, bytes) and data is not MISSING:
            cause = f"is over {_LARGEST_LANE >> 20} MiB" if data.kind == "too-large" else data.cause
            raise CannotRun(f"{os.path.join(self.path, path)} {cause}")
        return data if isinstance(data, bytes) else None

    def lane(self, name: str, session: str) -> Lane:
        path = f"{lane_name(name)}/{session_id(session)}.md"
        data = self.read(path)
        try:
            text = (data or b"").decode().removeprefix(_BOM)
        except UnicodeDecodeError:
            raise CannotRun(f"{os.path.join(self.path, path)} is not UTF-8; save it as UTF-8") from None
        # Lengths count a line ending as one, so a lane that was turned into CRLF is read as it was.
        is_crlf = f"{blocks.BEGIN}\r\n" in text and text.count("\n") == text.count("\r\n")
        return Lane(
            lane_name(name),
            path,
            data,
            blocks.parse(text.replace("\r\n", "\n") if is_crlf else text),
            is_crlf,
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        os.makedirs(self.path, exist_ok=True)
        with journal.locked(self.path):
            journal.recover(self.path)
            yield

    def apply(self, change: Change) -> None:
        """The caller holds `locked`."""
        with contextlib.ExitStack() as locks:
            for file in change.files:
                if file.new_path and paths.is_markdown(file.new_path):
                    locks.enter_context(_port_lock(os.path.join(self.path, file.new_path)))
            if change.files:
                journal.apply(self.path, change, "")


@contextlib.contextmanager
def _port_lock(file: str) -> Iterator[None]:
    """The Codex port's lock on a lane: `<file>.lock`, made exclusively, with a pid and a time."""
    lock, deadline = f"{file}.lock", time.monotonic() + _WAIT_SECONDS
    os.makedirs(os.path.dirname(file), exist_ok=True)
    while True:
        try:
            with open(lock, "x", encoding="ascii") as handle:
                handle.write(f"{os.getpid()}\n{time.time_ns() // 1_000_000}\n")
            break
        except FileExistsError:
            if _is_abandoned(lock):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(lock)
            elif time.monotonic() > deadline:
                raise Refused(f"another program holds {lock}; try again") from None
            else:
                time.sleep(0.02)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(lock)


def _is_abandoned(lock: str) -> bool:
    data, status = read_file(lock)
    pid = data.partition(b"\n")[0] if isinstance(data, bytes) else b""
    if pid.isdigit() and len(pid) < 10 and not processes.is_running(int(pid)):
        return True
    return bool(status and time.time() - status.st_mtime > _STALE_SECONDS)
