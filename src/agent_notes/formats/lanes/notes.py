"""The notes of a lane, and the changes to one."""

import random
import re
import string
import time
from collections import Counter
from typing import Any, Literal

from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.edits.draft import Draft
from agent_notes.formats.lanes import blocks
from agent_notes.formats.lanes.blocks import Block, Piece
from agent_notes.formats.lanes.folder import Lane

MOST_BYTES = 1024 * 1024
# The format has no field for closure. Its agents mark a handled note with this, so other readers see it too.
CLOSED = "✅"

_DIGITS = string.digits + string.ascii_lowercase


class LaneNote(Struct, frozen=True):
    lane: str
    key: str | None
    """None for free text, and for a note whose key is missing or repeated. Those cannot be changed."""
    text: str
    """What the author wrote."""
    kind: Literal["source-independent", "source-aware", "legacy", "opaque-structured"]
    version: str
    """Of the whole lane. An edit names it."""
    closed: bool = False
    snapshot: str | None = None
    """The quoted words, as they were shown."""
    source: dict[str, Any] | None = None
    origin: str | None = None
    """The conversation in which it was written."""


class Stale(Refused):
    """The lane has changed since it was read."""

    def __init__(self, current: LaneNote) -> None:
        super().__init__(
            f"the lane has changed since you read it. Its version is now {current.version}, "
            f"and the note says:\n{current.text}"
        )
        self.current = current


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
            key, closed = piece.key if keys[piece.key] == 1 else None, _is_closed(piece.text)
            kind: Any = piece.values("kind")[0]
            found.append(
                LaneNote(
                    lane.name,
                    key,
                    piece.text,
                    kind,
                    version,
                    closed,
                    piece.snapshot,
                    piece.source,
                    piece.origin,
                )
            )
        elif piece.strip():
            kind = "opaque-structured" if blocks.BEGIN in piece else "legacy"
            found.append(LaneNote(lane.name, None, piece.strip("\n"), kind, version))
    return found


def _is_closed(text: str) -> bool:
    return text.lstrip().startswith(CLOSED) or text.rstrip().endswith(CLOSED)


def marked(text: str, *, closed: bool) -> str:
    if closed:
        return text if _is_closed(text) else f"{CLOSED} {text}" if text else CLOSED
    return re.sub(rf"\A\s*{CLOSED} ?| ?{CLOSED}\s*\Z", "", text)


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
    lane.write(draft, concatenated(lane.pieces, [block]))


def edit(draft: Draft, lane: Lane, key: str, text: str) -> None:
    index, block = _located(lane, key)
    check_text(text, block.snapshot)
    lane.write(draft, [*lane.pieces[:index], block.with_text(text), *lane.pieces[index + 1 :]])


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
