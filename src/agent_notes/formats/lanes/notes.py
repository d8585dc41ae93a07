"""This module lists the notes of a lane, and plans the changes to one note."""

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

MAX_NOTE_BYTES = 1024 * 1024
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
    """Free text has no key, nor has a note whose key is missing or repeated. Those cannot be changed."""
    text: str
    """The words that the author wrote."""
    kind: Literal["source-independent", "source-aware", "legacy", "opaque-structured"]
    closed: bool = False
    snapshot: str | None = None
    """The quoted words, as they were shown."""
    source: dict[str, Any] | None = None
    origin: str | None = None
    """The conversation in which the note was written."""
    note_version: str = ""
    """An edit names this version, and is refused if the note has changed since."""
    pinned: bool = False


class Stale(Refused):
    """The note has changed since the version that an edit named was read."""

    def __init__(self, current: LaneNote, named: str = "") -> None:
        now = current.note_version
        self.why = f"the note has changed since you read it. Its version is now {now}, and the note says:"
        super().__init__("\n  ".join([self.why, *current.text.split("\n")]))
        self.current = current
        self.named = named


class Gone(Refused):
    """No note has that key."""


def fresh_key() -> str:
    milliseconds, stamp = time.time_ns() // 1_000_000, ""
    while milliseconds:
        milliseconds, digit = divmod(milliseconds, 36)
        stamp = _DIGITS[digit] + stamp
    return f"ik-{stamp}-{''.join(random.SystemRandom().choices(_DIGITS, k=16))}"


def list_notes(lane: Lane) -> list[LaneNote]:
    """Return a lane's notes in order. Each stretch of free text counts as a note without a key."""
    keys = Counter(block.key for block in lane.notes)
    notes = []
    for piece in lane.pieces:
        if isinstance(piece, Block):
            notes.append(_as_note(piece, lane.name, has_key=keys[piece.key] == 1))
        elif piece.strip():
            kind: Any = "opaque-structured" if blocks.BEGIN in piece else "legacy"
            notes.append(LaneNote(lane.name, None, piece.strip("\n"), kind))
    return notes


def _as_note(block: Block, lane: str, *, has_key: bool) -> LaneNote:
    kind: Any = block.meta_values("kind")[0]
    closed = closure.is_closed(block)
    key = block.key if has_key else None
    version = hashlib.sha256(ascii((block.snapshot, block.text, closed)).encode()).hexdigest()[:12]
    pinned = block.meta_values(_PINNED) == ["yes"]
    return LaneNote(
        lane, key, block.text, kind, closed, block.snapshot, block.source, block.origin, version, pinned
    )


def check_text(text: str, snapshot: str | None) -> None:
    """Refuse a note whose quote (`snapshot`), or else text, is blank, or that is not Unicode or too large."""
    if not (text if snapshot is None else snapshot).strip():
        raise CannotRun("a note needs some text" if snapshot is None else "the quoted text is blank")
    try:
        size = len(text.encode()) + len((snapshot or "").encode())
    except UnicodeEncodeError:
        raise CannotRun("the text is not valid Unicode") from None
    if size > MAX_NOTE_BYTES:
        raise Refused(f"a note holds at most 1 MiB of text, and this is {size:,} bytes")


def concatenated(first: list[Piece], second: list[Piece]) -> list[Piece]:
    """Join two lists with one line ending, and end in one if `first` did, as the original tool writes."""
    if not first or not second:
        return first or second
    if not blocks.join(first[-1:]).endswith("\n"):
        return [*first, "\n", *second]
    return [*first, *second] if blocks.join(second[-1:]).endswith("\n") else [*first, *second, "\n"]


def add(draft: Draft, lane: Lane, block: Block) -> None:
    check_text(block.text, block.snapshot)
    lane.write(draft, concatenated(lane.pieces, [closure.with_tick_count(block)]))


def edit(draft: Draft, lane: Lane, key: str, text: str) -> None:
    index, block = _find_block(lane, key)
    check_text(text, block.snapshot)
    _replace_block(draft, lane, index, closure.reworded(block, text))


def close(draft: Draft, lane: Lane, key: str, *, closed: bool) -> None:
    index, block = _find_block(lane, key)
    _replace_block(draft, lane, index, closure.with_closed_state(block, closed=closed))


def backlog_digest(lane: Lane, key: str) -> str | None:
    """Return the digest of the words with which the note last went to the backlog, or None."""
    return next(iter(_find_block(lane, key)[1].meta_values(_BACKLOG_DIGEST)), None)


def close_as_promoted(draft: Draft, lane: Lane, key: str, digest: str | None) -> None:
    """Close a note, and record the `digest` of its line in the backlog if it has one."""
    index, block = _find_block(lane, key)
    block = closure.with_closed_state(block, closed=True)
    _replace_block(draft, lane, index, block.with_meta(_BACKLOG_DIGEST, digest) if digest else block)


def pin(draft: Draft, lane: Lane, key: str, *, pinned: bool) -> None:
    index, block = _find_block(lane, key)
    _replace_block(draft, lane, index, block.with_meta(_PINNED, "yes" if pinned else None))


def _replace_block(draft: Draft, lane: Lane, index: int, block: Block) -> None:
    lane.write(draft, [*lane.pieces[:index], block, *lane.pieces[index + 1 :]])


def delete(draft: Draft, lane: Lane, key: str) -> None:
    lane.write(draft, without_blocks(lane.pieces, {_find_block(lane, key)[0]}))


def without_blocks(pieces: list[Piece], indexes: set[int]) -> list[Piece]:
    """Return the pieces less the blocks at `indexes`. Each takes the line ending after it, or else before."""
    kept: list[Piece] = []
    for index, piece in enumerate(pieces):
        if index - 1 in indexes and isinstance(piece, str):
            piece = piece.removeprefix("\n")
        if index not in indexes and piece != "":
            kept.append(piece)
    if len(pieces) - 1 in indexes and kept and isinstance(kept[-1], str):
        kept[-1] = kept[-1].removesuffix("\n")
    return [piece for piece in kept if piece != ""]


def _find_block(lane: Lane, key: str) -> tuple[int, Block]:
    """Return the index among the lane's pieces, and the block, of the note `key`, which must exist."""
    pieces = enumerate(lane.pieces)
    return next((index, piece) for index, piece in pieces if isinstance(piece, Block) and piece.key == key)
