"""This module finds the folder that holds a project's lanes, and reads and writes safely in it."""

import hashlib
import os
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command, is_for_dsh
from agent_notes.base.wording import suggest
from agent_notes.edits import atomic
from agent_notes.edits.draft import Draft
from agent_notes.files import confinement
from agent_notes.files.cache import user_folder
from agent_notes.files.checkout import Checkout
from agent_notes.files.disk import MISSING, read_file
from agent_notes.files.document import CONFLICT, Unreadable
from agent_notes.files.snapshot import Snapshot, is_lane
from agent_notes.formats.lanes import blocks
from agent_notes.formats.lanes.blocks import Block, Piece
from agent_notes.markdown import conflicts, text

LANES = paths.LANES
CARRY_OVER = ".carry-over"
SUGGESTED_FOLDER = "notes"
SHELL_SESSION = "command-line"
"""Notes that are made outside any conversation get this session id."""

_MAX_LANE_BYTES = 16 * 1024 * 1024
_IGNORE_FILE = ".gitignore"
_IGNORE_LINES = (
    "# Lanes quote private conversations. To commit them, run `an lane folder DIR --share`.",
    *(f"/{name}/" for name in (*LANES, CARRY_OVER)),
)


class NotConfirmed(CannotRun):
    """The user has not yet said where lanes are kept."""


class Missing(CannotRun):
    """The lanes' folder is not where it was."""


def _binding_file(root: str) -> str:
    """Return the file, in the user's own state, that names the lanes' folder of the project `root`."""
    # The choice is one user's, and may lie outside the project, so it is not among the project's settings.
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:24]
    return os.path.join(user_folder("state"), "lanes", name)


def _sharing_file(folder: str) -> str:
    """Return the file that says whether the user shares the lanes in a folder."""
    return f"{_binding_file(folder)}.choice"


def confirmed_folder(root: str) -> str | None:
    """Return the lanes' folder that the user confirmed for `root`, else for its repository, else None."""
    for owner in (root, paths.repository_top(root) or root):
        data, _ = read_file(_binding_file(owner))
        if isinstance(data, bytes) and data:
            return os.fsdecode(data).removesuffix("\n")
    return None


def confirm(root: str, folder: str, *, share: bool = False) -> None:
    """Create `folder`, and record it as the place for the lanes of the project `root`.

    Lanes quote private conversations, so git is told to ignore them, unless they are to be shared.
    """
    _refuse_symlink(folder)
    try:
        os.makedirs(folder, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise Refused(f"{folder} cannot be a folder, since a file is in the way; choose another") from None
    file = confinement.checked_write_path(paths.real(folder), _IGNORE_FILE)
    _refuse_symlink(file)
    old, _ = read_file(file)
    if not isinstance(old, bytes) and old is not MISSING:
        raise Refused(f"{file} {old.cause}")
    before = old if isinstance(old, bytes) else b""
    after = _without_ignore_lines(before) if share else _with_ignore_lines(before)
    if after != before and after:
        atomic.replace(file, after)
    elif after != before:
        os.unlink(file)
    os.makedirs(os.path.dirname(_binding_file(root)), exist_ok=True)
    atomic.replace(_binding_file(root), os.fsencode(folder) + b"\n")
    atomic.replace(_sharing_file(paths.real(folder)), b"shared\n" if share else b"private\n")


def ignore_if_new(draft: Draft) -> None:
    """Add the lanes to `.gitignore` if their folder holds no lane yet, unless the user shares them."""
    snapshot = draft.base
    if read_file(_sharing_file(snapshot.root))[0] == b"shared\n":
        return
    if not any(is_lane(snapshot, path) for lane in LANES for path in snapshot.layout.files(lane)):
        _refuse_symlink(os.path.join(snapshot.root, _IGNORE_FILE))
        draft.replace(_IGNORE_FILE, _with_ignore_lines(snapshot.read_control_file(_IGNORE_FILE) or b""))


def _without_ignore_lines(rules: bytes) -> bytes:
    """Return a `.gitignore` without our lines."""
    ours = "\r?\n".join(map(re.escape, _IGNORE_LINES))
    return re.sub(rf"(?:(?<=\n)\r?\n)?{ours}\r?\n(?:/\.gitignore\r?\n)?".encode(), b"", rules)


def _with_ignore_lines(rules: bytes) -> bytes:
    """Return a `.gitignore` that ends in our lines. One that is all ours ignores itself too."""
    others = _without_ignore_lines(rules)
    lines = _IGNORE_LINES if others else (*_IGNORE_LINES, f"/{_IGNORE_FILE}")
    return text.appended(_IGNORE_FILE, others, "".join(f"{line}\n" for line in lines))


def _refuse_symlink(path: str) -> None:
    if os.path.islink(path):
        raise Refused(f"{path} is a symlink, and lanes are never read or written through one")


def lane_name(given: str) -> str:
    """Return the full name of a lane that is given in full, or as L1 to L4. Refuse any other name."""
    by_number = {f"l{number}": lane for number, lane in enumerate(LANES, 1)}
    name = by_number.get(given.lower(), given.replace("-", "_"))
    if name not in LANES:
        raise CannotRun(f"`{given}` is not a lane; {suggest(given, LANES)}")
    return name


def session_id(given: str) -> str:
    """Return `given` if it is a valid session id, and raise an error otherwise."""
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
        """Return the hash of the lane's file, or "0" if there is no file."""
        return "0" if self.data is None else hashlib.sha256(self.data).hexdigest()

    @property
    def notes(self) -> list[Block]:
        return [block for block in self.pieces if isinstance(block, Block)]

    @property
    def text(self) -> str:
        return blocks.join(self.pieces)

    def write(self, draft: Draft, pieces: list[Piece]) -> None:
        """Make `pieces` the lane's content in `draft`. Refuse a conflict, a lost note or too large a file."""
        # A note may quote conflict markers, so only those in the free text between notes are a conflict.
        if any(isinstance(piece, str) and [*conflicts.marked_lines(piece.encode())] for piece in self.pieces):
            raise Refused(f"{self.path} {CONFLICT.cause}")
        draft.resolved.add(self.path)
        joined = blocks.join(pieces)
        # An invalid block above may declare a length that happens to reach into what is written now.
        read_back = [block for block in blocks.parse(joined) if isinstance(block, Block)]
        if read_back != [block for block in pieces if isinstance(block, Block)]:
            raise Refused(f"an invalid block in {self.path} would swallow a note; mend its length first")
        if self.is_crlf:
            joined = joined.replace("\n", "\r\n")
        data = text.bom(self.data or b"") + text.encode(joined)
        if len(data) > _MAX_LANE_BYTES:
            raise Refused(f"{self.path} would be over {_MAX_LANE_BYTES >> 20} MiB; delete some notes first")
        draft.replace(self.path, data)


def check_choice(project: Snapshot, chosen: paths.StrPath) -> str:
    """Return the absolute path of the folder `chosen`, or refuse if lanes may not be kept there."""
    if "\0" in os.fspath(chosen):
        raise Refused("a folder's name cannot hold a null character; choose another")
    full = os.path.normpath(os.path.join(project.root, os.path.expanduser(chosen)))
    inside = paths.from_root(project.root, confinement.resolve_named_folder(project.checkout, full))
    if paths.within(inside, project.dialect.folder):
        problem = f"lanes hold only candidates, so they cannot be kept in {inside}"
        raise Refused(f"{problem}; choose another folder")
    for lane in LANES:
        for path in filter(paths.is_markdown, project.layout.files(paths.join(inside, lane))):
            if path in project.checkout.tracked and not is_lane(project, path):
                raise Refused(f"{path} is no lane, and lanes would share its folder; choose another folder")
    return full


def how_to_choose() -> str:
    """Return the words that say where to choose the folder. A dsh profile without a page has no panel."""
    in_the_shell = f"with {command('lane folder')}"
    return f"in the Notes panel, or else {in_the_shell}" if is_for_dsh() else in_the_shell


def locate(root: str, chosen: str | None) -> str:
    """Return the lanes' folder: `chosen`, which need not exist yet, or else the confirmed one."""
    path = chosen or confirmed_folder(root)
    if path is None:
        example = command("lane folder", SUGGESTED_FOLDER)
        raise NotConfirmed(f"say once where lanes are kept, as with {example}, or pass --dir")
    _refuse_symlink(path)
    if not os.path.isdir(path) and (not chosen or os.path.lexists(path)):
        raise Missing(f"the lanes' folder {path} is not there; restore it, or choose again {how_to_choose()}")
    return confinement.resolve_named_folder(Checkout(root), path)


class Folder:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.path = snapshot.root

    def read(self, path: str) -> bytes | None:
        """Return the bytes of a file in the folder, or None if it is missing. Refuse a symlink."""
        for part in (paths.parent(path), path):
            _refuse_symlink(os.path.join(self.path, part))
        data: bytes | Unreadable | None = self.snapshot.data(path)
        if data is None:  # It may only be larger than a page can be.
            data, _ = read_file(os.path.join(self.path, path), _MAX_LANE_BYTES)
        if not isinstance(data, bytes) and data is not MISSING:
            cause = f"is over {_MAX_LANE_BYTES >> 20} MiB" if data.kind == "too-large" else data.cause
            raise CannotRun(f"{os.path.join(self.path, path)} {cause}")
        return data if isinstance(data, bytes) else None

    def sessions(self) -> list[str]:
        """Return the ids of the conversations that have a lane here."""
        names = (name for lane in LANES for name in self.snapshot.layout.listing(lane) or ())
        ids = {name.removesuffix(".md") for name in names if paths.is_markdown(name)}
        return sorted(filter(blocks.SESSION_ID.fullmatch, ids))

    def lane(self, name: str, session: str) -> Lane:
        """Read one lane of the conversation `session`. A lane without a file is empty."""
        path = f"{lane_name(name)}/{session_id(session)}.md"
        data = self.read(path)
        try:
            saved = (data or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise CannotRun(f"{os.path.join(self.path, path)} is not UTF-8; save it as UTF-8") from None
        # Lengths count a line ending as one, so a lane that was turned into CRLF is read as it was.
        is_crlf = f"{blocks.BEGIN}\r\n" in saved and saved.count("\n") == saved.count("\r\n")
        pieces = blocks.parse(saved.replace("\r\n", "\n") if is_crlf else saved)
        return Lane(lane_name(name), path, data, pieces, is_crlf)
