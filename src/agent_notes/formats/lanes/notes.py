"""The notes of a lane, and the changes to one."""

import hashlib
import random
import string
import time
from collections import Counter
from typing import Any, Literal

from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.edits.draft import Draft
from agent_notes.formats.lanes import blocks, closure
from agent_notes.formats.lanes.blocks import Block, Piece
from agent_notes.formats.lanes.folder import Lane

MOST_BYTES = 1024 * 1024
PROMOTES_TO = {
    "deferred_work": ("todo", "work"),
    "knowledge_candidate": ("note",),
    "lesson_candidate": ("note",),
}

_PINNED = "pinned"
_BACKLOG_DIGEST = "backlog-digest"
_DIGITS = string.digits + string.ascii_lowercase


class LaneNote(Struct, frozen=True):
    lane: str
    key: str | None
    """None for free text, and for a note whose key is missing or repeated. Those cannot be changed."""
    text: str
    """What the author wrote."""
    kind: Literal["source-independent", "source-aware", "legacy", "opaque-structured"]
    version: str
    """Of the whole lane. An edit that names it is refused after any write to the lane."""
    closed: bool = False
    snapshot: str | None = None
    """The quoted words, as they were shown."""
    source: dict[str, Any] | None = None
    origin: str | None = None
    """The conversation in which it was written."""
    note_version: str = ""
    """Of this note alone. An edit that names it is refused only if this note has changed."""
    pinned: bool = False


class Stale(Refused):
    """What an edit named has changed since it was read."""

    def __init__(self, current: LaneNote, named: str = "") -> None:
        is_of_note = len(named) == len(current.note_version)
        what, now = ("note", current.note_version) if is_of_note else ("lane", current.version)
        self.why = f"the {what} has changed since you read it. Its version is now {now}, and the note says:"
        super().__init__("\n  ".join([self.why, *current.text.split("\n")]))
        self.current = current


class Gone(Refused):
    """No note has that key."""


def fresh_key() -> str:
    milliseconds, stamp = time.time_ns() // 1_000_000, ""
    while milliseconds:
        milliseconds, digit = divmod(milliseconds, 36)
        stamp = _DIGITS[digit] + stamp
    return f"ik-{stamp}-{''.join(random.SystemRandom().choices(_DIGITS, k=16))}"


def listed(lane: Lane) -> list[LaneNote]:
    keys, version = Counter(block.key for block in lane.notes), lane.version
    found = []
    for piece in lane.pieces:
        if isinstance(piece, Block):
            found.append(_as_note(piece, lane.name, version, has_key=keys[piece.key] == 1))
        elif piece.strip():
            kind: Any = "opaque-structured" if blocks.BEGIN in piece else "legacy"
            found.append(LaneNote(lane.name, None, piece.strip("\n"), kind, version))
    return found


def _as_note(block: Block, lane: str, version: str, *, has_key: bool) -> LaneNote:
    kind: Any = block.values("kind")[0]
    closed = closure.is_closed(block)
    return LaneNote(
        lane,
        block.key if has_key else None,
        block.text,
        kind,
        version,
        closed,
        block.snapshot,
        block.source,
        block.origin,
        note_version=hashlib.sha256(ascii((block.snapshot, block.text, closed)).encode()).hexdigest()[:12],
        pinned=block.values(_PINNED) == ["yes"],
    )


def check_text(text: str, snapshot: str | None) -> None:
    if not (text if snapshot is None else snapshot).strip():
        raise CannotRun("a note needs some text" if snapshot is None else "the quoted text is blank")
    try:
        size = len(text.encode()) + len((snapshot or "").encode())
    except UnicodeEncodeError:
        raise CannotRun("the text is not valid Unicode") from None
    if size > MOST_BYTES:
        raise Refused(f"a note holds at most 1 MiB of text, and this is {size:,} bytes")


def concatenated(first: list[Piece], second: list[Piece]) -> list[Piece]:
    """One line ending between the two, and one at the end only if `first` had one, as the original writes."""
    if not first or not second:
        return first or second
    if blocks.join(first[-1:]).endswith("\n"):
        return [*first, *second, *([] if blocks.join(second[-1:]).endswith("\n") else ["\n"])]
    return [*first, "\n", *second]


def add(draft: Draft, lane: Lane, block: Block) -> None:
    check_text(block.text, block.snapshot)
    lane.write(draft, concatenated(lane.pieces, [closure.as_written(block)]))


def edit(draft: Draft, lane: Lane, key: str, text: str) -> None:
    index, block = _located(lane, key)
    check_text(text, block.snapshot)
    _put(draft, lane, index, closure.reworded(block, text))


def close(draft: Draft, lane: Lane, key: str, *, closed: bool) -> None:
    index, block = _located(lane, key)
    _put(draft, lane, index, closure.marked(block, closed=closed))


def backlog_digest(lane: Lane, key: str) -> str | None:
    """Return the digest of the words with which the note last went to the backlog, if it has."""
    return next(iter(_located(lane, key)[1].values(_BACKLOG_DIGEST)), None)


def close_as_promoted(draft: Draft, lane: Lane, key: str, digest: str | None) -> None:
    index, block = _located(lane, key)
    block = closure.marked(block, closed=True)
    _put(draft, lane, index, block.with_meta(_BACKLOG_DIGEST, digest) if digest else block)


def pin(draft: Draft, lane: Lane, key: str, *, pinned: bool) -> None:
    index, block = _located(lane, key)
    _put(draft, lane, index, block.with_meta(_PINNED, "yes" if pinned else None))


def _put(draft: Draft, lane: Lane, index: int, block: Block) -> None:
    lane.write(draft, [*lane.pieces[:index], block, *lane.pieces[index + 1 :]])


def delete(draft: Draft, lane: Lane, key: str) -> None:
    lane.write(draft, without(lane.pieces, {_located(lane, key)[0]}))


def without(pieces: list[Piece], indexes: set[int]) -> list[Piece]:
    """Each block goes with the line ending after it, or else with the one before it."""
    kept: list[Piece] = []
    for index, piece in enumerate(pieces):
        if index not in indexes:
            kept.append(
                piece.removeprefix("\n") if isinstance(piece, str) and index - 1 in indexes else piece
            )
    kept = [piece for piece in kept if piece != ""]
    if len(pieces) - 1 in indexes and kept and isinstance(kept[-1], str):
        kept[-1] = kept[-1].removesuffix("\n")
    return [piece for piece in kept if piece != ""]


def _located(lane: Lane, key: str) -> tuple[int, Block]:
    return next(
        (index, block)
        for index, block in enumerate(lane.pieces)
        if isinstance(block, Block) and block.key == key
    )
