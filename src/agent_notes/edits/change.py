"""A `Change` is a planned change to files, held as a value until a shell applies, prints or sends it."""

import difflib
import os
import string
from collections.abc import Iterator

from msgspec import Struct

from agent_notes.base.wording import printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Edit, Span, decode


class FileChange(Struct, frozen=True):
    """The change to one file. A creation has no `old_path`, a deletion no `new_path`, and a move may edit."""

    old_path: str | None
    new_path: str | None
    before: bytes | None = None
    """The old content, or None where it does not matter: the file is new, only moves, or is a symlink."""
    after: bytes | None = None
    executable: bool = False
    """Whether a new file is executable. One that exists keeps its mode."""
    keeps_time: bool = False
    """Whether an edited file keeps its time of modification."""
    may_hold_secret: bool = False
    """Whether the file may hold a secret, and so is left out of a diff."""
    is_generated: bool = False
    """Whether a command can write the file again, so that to delete it loses nothing."""

    @property
    def is_move(self) -> bool:
        return bool(self.old_path and self.new_path and self.old_path != self.new_path)

    def edits(self) -> list[Edit]:
        """Return the change of content as small edits, which keep an editor's cursor and marks in place."""
        if self.after is None:
            return []
        old, new = _split_lines(decode(self.before or b"")), _split_lines(decode(self.after))
        return [
            _smallest_edit(start, "".join(old[start:end]), "".join(new[new_start:new_end]))
            for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]

    def diff(self) -> Iterator[str]:
        """Yield the lines of a patch in git's format, which `git apply` takes."""
        first, second = self.old_path or self.new_path, self.new_path or self.old_path
        yield f"diff --git {_quote_path(f'a/{first}')} {_quote_path(f'b/{second}')}\n"
        if self.is_move:
            yield f"rename from {_quote_path(f'{first}')}\nrename to {_quote_path(f'{second}')}\n"
        elif self.old_path != self.new_path:
            mode = 100755 if self.executable else 100644
            yield f"{'deleted' if self.old_path else 'new'} file mode {mode}\n"
        old_name = _quote_path(f"a/{self.old_path}") if self.old_path else "/dev/null"
        new_name = _quote_path(f"b/{self.new_path}") if self.new_path else "/dev/null"
        old, new = ((data or b"").decode(errors="backslashreplace") for data in (self.before, self.after))
        for line in difflib.unified_diff(_split_lines(old), _split_lines(new), old_name, new_name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quote_path(path: str) -> str:
    """Return a path as git writes it in a patch, where a line break in a name would start a new line."""
    if printable(path) == path and '"' not in path and "\\" not in path:
        return path
    plain = set(range(0x20, 0x7F)).difference(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'


def _split_lines(text: str) -> list[str]:
    """Split text at each LF and at nothing else, and keep the line endings."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _smallest_edit(line: int, old: str, new: str) -> Edit:
    """Return the edit from `old`, which starts at `line`, to `new`, less the whole words at both ends."""
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])

    def position(offset: int) -> tuple[int, int]:
        return line + old.count("\n", 0, offset), offset - old.rfind("\n", 0, offset) - 1

    return Edit(Span(*position(head), *position(len(old) - tail)), new[head : len(new) - tail])


def _common_prefix_length(first: str, second: str) -> int:
    """Return the length of the start that two texts share, cut back so that it ends no word halfway."""
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    length = next(differences, min(len(first), len(second)))
    if first[length : length + 1].isalnum() or second[length : length + 1].isalnum():
        return len(first[:length].rstrip(string.ascii_letters))
    return length


class Remarks(Struct, frozen=True):
    """The remarks are all that the user is told about a change, besides which files it touches."""

    review: tuple[Finding, ...] = ()
    """The findings that still need an author, at their places after the change."""
    kept: tuple[str, ...] = ()
    """The files that the operation could have written, and left as they were."""
    advice: tuple[str, ...] = ()
    snippet: str | None = None
    """Text for the user to paste somewhere."""
    cautions: tuple[str, ...] = ()
    """Warnings of what cannot be taken back and may not be meant. A shell that can ask does so first."""
    losses: tuple[str, ...] = ()
    """The cautions that tell of text which would be gone for good. The user must agree to them."""


class FilesToCheck(Struct, frozen=True):
    """These files get special treatment when a planned change is checked for errors."""

    proofread: tuple[str, ...] = ()
    """Documents that the author is to go on with, whose findings are all listed for review."""
    imported: frozenset[str] = frozenset()
    """Files whose text the rules see for the first time. Their errors are their own, and not the change's."""
    bystanders: frozenset[str] = frozenset()
    """Files that name what the change moves, whether or not it repairs them."""


class Change(Struct, frozen=True):
    """A change is a plan for files. An operation whose result needs more than this returns a subclass."""

    title: str
    files: tuple[FileChange, ...] = ()
    folders: tuple[tuple[str, str | None], ...] = ()
    """The folders that go away once they are empty, each with the one that takes its place."""
    subject: str | None = None
    """The file that the user will want to look at next."""
    result: Snapshot | None = None
    """The project as it will be."""
    remarks: Remarks = Remarks()
    to_check: FilesToCheck = FilesToCheck()
    elsewhere: "Change | None" = None
    """The change's part in another folder, which is made in the same transaction."""

    def diff(self) -> str:
        """Return the change as a patch, less the files that may hold a secret."""
        return "".join(line for file in self.files if not file.may_hold_secret for line in file.diff())
