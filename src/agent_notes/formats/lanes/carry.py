"""Carries notes from a conversation into its fork. The copies then live apart."""

import hashlib
import json
from collections.abc import Callable, Collection
from typing import Any, Literal

from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import listing, shortened
from agent_notes.edits.draft import Draft
from agent_notes.formats.lanes import blocks, notes, transcript
from agent_notes.formats.lanes.blocks import Block, Piece
from agent_notes.formats.lanes.folder import CARRY_OVER, LANES, Folder, Lane, session_id
from agent_notes.formats.lanes.transcript import Message
from agent_notes.markdown import escaping
from agent_notes.markdown.text import decode

Conflict = Literal["merge", "keep", "replace"]

_FROM_PARENT, _FROM_CHILD = "## 来自父分支\n\n", "\n\n---\n\n## 当前分支已有内容\n\n"


class Offer(Struct, frozen=True):
    """What one lane could carry."""

    lane: str
    eligible: int
    left_behind: int
    occupied: bool
    """Whether the fork already has something in this lane."""


class Fork(Struct, frozen=True):
    parent: str
    decided: bool
    offers: list[Offer]
    version: str
    """Of every file involved. A carry that names it is refused if any has changed."""


class History(Struct, frozen=True):
    """The parent conversation, and how much of it the fork shares."""

    session: str
    inherited: int | None
    said: list[Message]

    def leaves_behind(self, note: Block) -> bool:
        """Only a note that quotes what the fork never saw. One that cannot be placed is carried.

        The parent may be a fork itself, whose notes name an earlier conversation. Its log holds the messages
        that it inherited, under the same ids and numbers, so those notes are placed in it too.
        """
        source = note.source
        if not source or self.inherited is None:
            return False
        if "segments" in source:
            return any(segment["eventSeq"] >= self.inherited for segment in source["segments"])
        index = transcript.anchored(source, self.said)
        return index is not None and self.said[index].seq >= self.inherited


def _marker_path(child: str) -> str:
    return f"{CARRY_OVER}/{session_id(child)}.json"


def marker(folder: Folder, child: str) -> dict[str, Any]:
    data = folder.read(_marker_path(child))
    try:
        found = json.loads(decode(data)) if data is not None else {}
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise CannotRun(
            f"{folder.path}/{_marker_path(child)} is not a JSON object; delete it to choose again"
        )
    return found


def recorded_parent(folder: Folder, child: str) -> str | None:
    found = marker(folder, child)
    parent = found.get("parentSessionId") or found.get("parentThreadId")
    return parent if isinstance(parent, str) else None


def _eligible(lane: Lane, history: History) -> list[Piece]:
    late = {
        n for n, piece in enumerate(lane.pieces) if isinstance(piece, Block) and history.leaves_behind(piece)
    }
    return notes.without(lane.pieces, late)


def _count(pieces: list[Piece]) -> int:
    return sum(isinstance(piece, Block) or bool(piece.strip()) for piece in pieces)


def preview(folder: Folder, child: str, history: History) -> Fork:
    offers, versions = [], hashlib.sha256()
    for name in LANES:
        theirs, ours = folder.lane(name, history.session), folder.lane(name, child)
        eligible, late = _count(_eligible(theirs, history)), sum(map(history.leaves_behind, theirs.notes))
        offers.append(Offer(name, eligible, late, bool(ours.text.strip())))
        versions.update(f"{theirs.version} {ours.version} ".encode())
    decided = marker(folder, child).get("status", "unresolved") != "unresolved"
    return Fork(history.session, decided, offers, versions.hexdigest())


def carry(
    draft: Draft,
    child: str,
    history: History,
    lanes: Collection[str],
    conflict: Conflict | None,
    new_key: Callable[[], str],
    milliseconds: int,
) -> None:
    """Carry `lanes`, which may be none, and record that the choice is made."""
    folder = Folder(draft.base)
    if history.session == child:
        raise CannotRun("a conversation cannot be its own parent")
    if preview(folder, child, history).decided:
        raise Refused(f"the carry for {child} was already decided, and is made only once")
    keys = {}
    late: list[str] = []
    for name in (name for name in LANES if name in lanes):
        theirs, ours = folder.lane(name, history.session), folder.lane(name, child)
        eligible = _eligible(theirs, history)
        late += (
            f"{name}: {shortened(escaping.one_line(note.text or note.snapshot or ''))}"
            for note in filter(history.leaves_behind, theirs.notes)
        )
        copies = [
            piece.with_meta("item-key", new_key()) if isinstance(piece, Block) else piece
            for piece in eligible
        ]
        occupied = bool(ours.text.strip())
        if _count(copies) and occupied and conflict is None:
            raise Refused(f"{child} already has notes in {name}; say whether to merge, keep or replace them")
        if _count(copies) and occupied and conflict == "keep":
            draft.advice.append(f"Left with the parent, since the fork keeps its own: all of {name}.")
        if _count(copies) and not (occupied and conflict == "keep"):
            ours.write(draft, _merged(copies, ours.pieces) if occupied and conflict == "merge" else copies)
            keys[name] = [block.key for block in copies if isinstance(block, Block)]
    if late:
        draft.advice.append(f"Left with the parent, for quoting a message after the fork:{listing(late)}")
    decision: dict[str, Any] = {
        "version": 2 if lanes else 1,
        "parentSessionId": history.session,
        "status": "carried" if lanes else "none",
        "carriedLanes": list(keys) if lanes else None,
        "decidedAt": milliseconds,
    }
    written = json.dumps(marker(folder, child) | decision | ({"bindings": keys} if lanes else {}), indent=2)
    draft.replace(_marker_path(child), written.encode())


def _merged(theirs: list[Piece], ours: list[Piece]) -> list[Piece]:
    """Free text has no markers to show whose it is, so it gets headings."""
    if any(isinstance(piece, str) and piece.strip() for piece in (*theirs, *ours)):
        return [_FROM_PARENT, *blocks.parse(blocks.join(theirs).rstrip("\n")), _FROM_CHILD, *ours]
    return notes.concatenated(theirs, ours)
