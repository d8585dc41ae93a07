"""A planned change to files, as a value."""

import difflib
import os
import string
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from agent_notes.base.wording import printable
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding
from agent_notes.markdown.text import Edit, Span, decode


class FileChange(Struct, frozen=True):
    """A creation has no `old_path` and a deletion no `new_path`. A move may edit as well."""

    old_path: str | None
    new_path: str | None
    before: bytes | None = None
    """None where the content does not matter: the file is new, is only moved, or is a symlink."""
    after: bytes | None = None
    executable: bool = False
    """For a new file. One that exists keeps its mode."""

    @property
    def is_move(self) -> bool:
        return bool(self.old_path and self.new_path and self.old_path != self.new_path)

    def edits(self) -> list[Edit]:
        """The change of content as small edits, which keep an editor's cursor and marks in place."""
        if self.after is None:
            return []
        old, new = _lines(self.before or b""), _lines(self.after)
        return [
            _trimmed(start, "".join(old[start:end]), "".join(new[new_start:new_end]))
            for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]

    def diff(self) -> Iterator[str]:
        """In git's format, so that `git apply` takes it."""
        first, second = self.old_path or self.new_path, self.new_path or self.old_path
        yield f"diff --git {_quoted(f'a/{first}')} {_quoted(f'b/{second}')}\n"
        if self.is_move:
            yield f"rename from {_quoted(f'{first}')}\nrename to {_quoted(f'{second}')}\n"
        elif self.old_path != self.new_path:
            yield f"{'deleted' if self.old_path else 'new'} file mode 100644\n"
        names = [
            _quoted(f"{side}/{path}") if path else "/dev/null"
            for side, path in (("a", self.old_path), ("b", self.new_path))
        ]
        old, new = (
            _split((data or b"").decode(errors="backslashreplace")) for data in (self.before, self.after)
        )
        for line in difflib.unified_diff(old, new, names[0], names[1]):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    """Return a path as git writes it in a patch, where a line break in a name would start a new line."""
    if printable(path) == path and '"' not in path and "\\" not in path:
        return path
    plain = set(range(0x20, 0x7F)).difference(b'"\\')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'


def _split(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _lines(data: bytes) -> list[str]:
    return _split(decode(data))


def _trimmed(line: int, old: str, new: str) -> Edit:
    """Return the edit from `old` to `new` in whole words, which an editor's preview can show."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])

    def position(offset: int) -> tuple[int, int]:
        return line + old.count("\n", 0, offset), offset - old.rfind("\n", 0, offset) - 1

    return Edit(Span(*position(head), *position(len(old) - tail)), new[head : len(new) - tail])


def _shared(first: str, second: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    length = next(differences, min(len(first), len(second)))
    if first[length : length + 1].isalnum() or second[length : length + 1].isalnum():
        return len(first[:length].rstrip(string.ascii_letters))
    return length


class Change(Struct, frozen=True):
    title: str
    files: tuple[FileChange, ...] = ()
    folders: tuple[tuple[str, str | None], ...] = ()
    """Folders that go away once they are empty, each with the one that takes its place."""
    review: tuple[Finding, ...] = ()
    """What still needs an author, at its place after the change."""
    kept: tuple[str, ...] = ()
    """Files that the operation could have written, and left as they were."""
    advice: tuple[str, ...] = ()
    subject: str | None = None
    """The file that the user will want to look at next."""
    result: Snapshot | None = None
    """The project as it will be."""
    snippet: str | None = None
    """Text for the user to paste somewhere."""
    cautions: tuple[str, ...] = ()
    """What cannot be taken back, and may not be meant. A shell that can ask does so first."""
    losses: tuple[str, ...] = ()
    """Those of the cautions that tell of text which would be gone for good. The user must agree to them."""
    proofread: tuple[str, ...] = ()
    """Documents that the author is to go on with, whose findings are all added to `review`."""
    imported: frozenset[str] = frozenset()
    """Files whose text the rules see for the first time. Their errors are their own, and not the change's."""
    bystanders: frozenset[str] = frozenset()
    """Files that name what it moves, whether or not it repairs them."""
    deletes_only_generated: bool = False
    """Whether all that it deletes can be written again by a command."""
    unshown: frozenset[str] = frozenset()
    """Files that may hold a secret. Its diff leaves out each of them that exists already."""
    keeps_times: bool = False
    """Whether the files that it edits keep their time of modification."""
    details: Any = None
    """What else its operation found, and gives in its result."""
    elsewhere: "Change | None" = None
    """Its part in another folder, which is made in the same transaction."""

    def diff(self) -> str:
        return "".join(
            line for file in self.files if file.old_path not in self.unshown for line in file.diff()
        )
