"""This module copies notes from a conversation into its fork. The copies are then independent."""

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

_PARENT_HEADING = "## 来自父分支\n\n"
_CHILD_HEADING = "\n\n---\n\n## 当前分支已有内容\n\n"


class Offer(Struct, frozen=True):
    """An `Offer` counts the notes that one lane could carry into the fork, and those that it would leave."""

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
    """The version of all the files involved. A carry that names it is refused if any has changed."""


class History(Struct, frozen=True):
    """The parent conversation, and how much of it the fork shares."""

    session: str
    inherited: int | None
    messages: list[Message]

    def leaves_behind(self, note: Block) -> bool:
        """Return whether a note quotes a message that the fork never saw. An unknown message gives False.

        The parent may be a fork itself, whose notes name an earlier conversation. Its log holds the messages
        that it inherited, under the same ids and numbers, so those notes are placed in it too.
        """
        source = note.source
        if not source or self.inherited is None:
            return False
        if "segments" in source:
            return any(segment["eventSeq"] >= self.inherited for segment in source["segments"])
        index = transcript.find_anchored(source, self.messages)
        return index is not None and self.messages[index].seq >= self.inherited


def _record_path(child: str) -> str:
    return f"{CARRY_OVER}/{session_id(child)}.json"


def read_record(folder: Folder, child: str) -> dict[str, Any]:
    """Return the JSON record of what was carried into the fork `child`. It is empty before the choice."""
    path = _record_path(child)
    data = folder.read(path)
    try:
        record = json.loads(decode(data)) if data is not None else {}
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise CannotRun(f"{folder.path}/{path} is not a JSON object; delete it to choose again")
    return record


def recorded_parent(folder: Folder, child: str) -> str | None:
    """Return the id of the conversation from which `child` was forked, if its record of a carry says so."""
    record = read_record(folder, child)
    parent = record.get("parentSessionId") or record.get("parentThreadId")
    return parent if isinstance(parent, str) else None


def _pieces_to_carry(lane: Lane, history: History) -> list[Piece]:
    """Return the parent's `lane` without the notes that quote a message after the fork."""
    pieces = enumerate(lane.pieces)
    late = {n for n, piece in pieces if isinstance(piece, Block) and history.leaves_behind(piece)}
    return notes.without_blocks(lane.pieces, late)


def _count_notes(pieces: list[Piece]) -> int:
    return sum(isinstance(piece, Block) or bool(piece.strip()) for piece in pieces)


def preview(folder: Folder, child: str, history: History) -> Fork:
    """Return what each lane could carry into the fork `child`, and whether the choice is already made."""
    offers, versions = [], hashlib.sha256()
    for name in LANES:
        theirs, ours = folder.lane(name, history.session), folder.lane(name, child)
        eligible = _count_notes(_pieces_to_carry(theirs, history))
        late = sum(map(history.leaves_behind, theirs.notes))
        offers.append(Offer(name, eligible, late, bool(ours.text.strip())))
        versions.update(f"{theirs.version} {ours.version} ".encode())
    decided = read_record(folder, child).get("status", "unresolved") != "unresolved"
    return Fork(history.session, decided, offers, versions.hexdigest())


def carry(
    draft: Draft,
    child: str,
    history: History,
    lanes: Collection[str],
    conflict: Conflict | None,
    new_key: Callable[[], str],
    now_ms: int,
) -> None:
    """Copy the parent's notes in `lanes`, which may be none, into `child`, and record the choice."""
    folder = Folder(draft.base)
    if history.session == child:
        raise CannotRun("a conversation cannot be its own parent")
    if preview(folder, child, history).decided:
        raise Refused(f"the carry for {child} was already decided, and is made only once")
    keys = {}
    late: list[str] = []
    for name in (name for name in LANES if name in lanes):
        theirs, ours = folder.lane(name, history.session), folder.lane(name, child)
        for note in filter(history.leaves_behind, theirs.notes):
            late.append(f"{name}: {shortened(escaping.one_line(note.text or note.snapshot or ''))}")
        copies = [
            piece.with_meta("item-key", new_key()) if isinstance(piece, Block) else piece
            for piece in _pieces_to_carry(theirs, history)
        ]
        if not _count_notes(copies):
            continue
        occupied = bool(ours.text.strip())
        if occupied and conflict is None:
            raise Refused(f"{child} already has notes in {name}; say whether to merge, keep or replace them")
        if occupied and conflict == "keep":
            draft.advice.append(f"Left with the parent, since the fork keeps its own: all of {name}.")
        else:
            ours.write(draft, _merged(copies, ours.pieces) if occupied and conflict == "merge" else copies)
            keys[name] = [block.key for block in copies if isinstance(block, Block)]
    if late:
        draft.advice.append(f"Left with the parent, for quoting a message after the fork:{listing(late)}")
    decision: dict[str, Any] = {
        "version": 2 if lanes else 1,
        "parentSessionId": history.session,
        "status": "carried" if lanes else "none",
        "carriedLanes": list(keys) if lanes else None,
        "decidedAt": now_ms,
    }
    if lanes:
        decision["bindings"] = keys
    draft.replace(_record_path(child), json.dumps(read_record(folder, child) | decision, indent=2).encode())


def _merged(theirs: list[Piece], ours: list[Piece]) -> list[Piece]:
    """Return the parent's pieces and then the fork's. Free text shows no owner, so it gets headings."""
    if any(isinstance(piece, str) and piece.strip() for piece in (*theirs, *ours)):
        return [_PARENT_HEADING, *blocks.parse(blocks.join(theirs).rstrip("\n")), _CHILD_HEADING, *ours]
    return notes.concatenated(theirs, ours)
