"""This module searches all the code in the work tree for given names and paths."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agent_notes.base.steps import Advance, Steps, finish
from agent_notes.base.wording import count, printable
from agent_notes.files import git_objects
from agent_notes.files.disk import read_chunks
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import Span, decode_for_search, is_binary
from agent_notes.source import files, names

# To split a file into words costs about as much as to search it this many times.
_MAX_SEPARATE_SEARCHES = 30
_MAX_NAME_LENGTH = 500
_MAX_LINE_LENGTH = 1000


class Absence(NamedTuple):
    names: set[str]
    """The names that no file of code holds."""
    doubts: list[str]
    """A sentence for each file that may hold some of the other names, but could not be read."""


def find_absent(snapshot: Snapshot, wanted: Collection[str]) -> Absence:
    """Return the names that no code holds. One that an unreadable file may hold does not count."""
    return finish(search_for_names(snapshot, wanted, files.code_files(snapshot) if wanted else ()))[1]


def search_for_names(
    snapshot: Snapshot, wanted: Collection[str], paths: Sequence[str]
) -> Steps[tuple[dict[str, str], Absence]]:
    """Return the first of these files that holds each name, and the names that none of them holds."""
    missing, unread = {name.encode() for name in wanted}, list[str]()
    holders: dict[str, str] = {}
    binary: dict[bytes, str] = {}
    for done, (path, data) in enumerate(_read_code(snapshot, paths if wanted else ())):
        yield Advance("Searching the code", min(done, len(paths)), len(paths))
        if data is None:
            unread.append(path)
        elif is_binary(data):
            # Text in a wide encoding has NULs between its letters.
            binary |= dict.fromkeys(_names_in_data(missing, data.replace(b"\0", b"")), path)
        elif found := _names_in_data(missing, data):
            holders |= dict.fromkeys(map(bytes.decode, found), path)
            missing -= found
            if not missing:
                break
    if missing and unread:
        others = f" and {count(len(unread) - 1, 'other file')}" if len(unread) > 1 else ""
        doubt = f"{printable(unread[0])}{others} cannot be read here, so no name is called gone."
        return holders, Absence(set(), [doubt])
    doubts = [
        f"{printable(path)} is not UTF-8 text, and may hold `{name.decode()}`, so that is not called gone."
        for name, path in sorted(binary.items())
        if name in missing
    ]
    return holders, Absence({name.decode() for name in missing - binary.keys()}, doubts)


def _names_in_data(wanted: set[bytes], data: bytes) -> set[bytes]:
    is_worth_splitting = len(wanted) > _MAX_SEPARATE_SEARCHES or any(name in data for name in wanted)
    return wanted & names.words(data) if is_worth_splitting else set()


def _read_code(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
    """Yield each file's path and bytes, a large file in several parts, and None for unreadable bytes."""
    checkout, left_out = snapshot.checkout, []
    for path in paths:
        if path in snapshot.overlay:
            yield path, snapshot.data(path)
        elif checkout.lacks(path):
            left_out.append(path)
        else:
            try:
                yield from ((path, part) for part in _read_chunks(snapshot.disk.absolute_path(path)))
            except OSError:
                yield path, None
    if left_out and git_objects.promisor(snapshot.root):  # To read them would fetch the whole repository.
        yield from ((path, None) for path in left_out)
    else:
        blobs = [checkout.left_out[path].blob for path in left_out]
        yield from zip(left_out, git_objects.read_texts(snapshot.root, blobs), strict=True)


def _read_chunks(full_path: str) -> Iterator[bytes]:
    """Yield a file in chunks that overlap, so that no name is cut in two. A binary file gives only one."""
    overlap = b""
    for piece in read_chunks(full_path):
        yield overlap + piece
        if not overlap and is_binary(piece):
            return
        overlap = piece[-_MAX_NAME_LENGTH:]


def search_files(snapshot: Snapshot, name: str) -> Iterator[tuple[str, str] | None]:
    """Yield the path and text of each file of code that holds `name`, and None for each that does not."""
    needle = name.encode(errors="replace")
    for path in files.code_files(snapshot):
        data = b"" if files.is_generated(path) else files.read(snapshot, path) or b""
        is_there = needle in data and (not name.isascii() or "-" in name or needle in names.words(data))
        yield (path, decode_for_search(data)) if is_there else None


def occurrences(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line that holds `name`, but for those of minified code."""
    word, number, counted, end = re.compile(rf"{re.escape(name)}\b"), 0, 0, -1
    while found := word.search(text, end + 1):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start())
        end = len(text) if end < 0 else end
        number, counted = number + text.count("\n", counted, start), start
        if end - start <= _MAX_LINE_LENGTH:
            yield number, text[start:end]


def find_declaration(text: str, name: str) -> Span | None:
    for number, line in occurrences(text, name):
        for found, column in names.declarations(line):
            if found == name:
                return Span.on(number, column, column + len(name))
    return None
