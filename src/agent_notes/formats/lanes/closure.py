"""This module reads and sets whether a lane note is closed.

The format has no field for that. Its agents mark a handled note with a tick, so one goes before the text,
where other readers see it too. An author may begin with ticks as well: a meta line counts those.
"""

import re

from agent_notes.formats.lanes.blocks import Block

TICK = "✅"

_AUTHORED_TICKS = "authored-ticks"
_TICK_PATTERN = rf"\s*{TICK}\ufe0f?"


def is_closed(block: Block) -> bool:
    counted = "".join(block.meta_values(_AUTHORED_TICKS))
    return _count_leading_ticks(block.text) > (int(counted) if re.fullmatch("[0-9]{1,9}", counted) else 0)


def with_tick_count(block: Block, *, closed: bool = False) -> Block:
    """Return the block with a count of its author's leading ticks: all, or all but one if `closed`."""
    authored = _count_leading_ticks(block.text) - (1 if closed else 0)
    return block.with_meta(_AUTHORED_TICKS, str(authored) if authored > 0 else None)


def reworded(block: Block, text: str) -> Block:
    """Return the block with another text. It stays open or closed, whether or not `text` has the tick."""
    closed = is_closed(block)
    return with_closed_state(with_tick_count(block.with_text(text), closed=closed), closed=closed)


def with_closed_state(block: Block, *, closed: bool) -> Block:
    """Return the note with a tick before its text if `closed`, and without one otherwise."""
    if closed == is_closed(block):
        return block
    if closed:
        text = f"{TICK} {block.text}" if block.text else TICK
    else:
        text = re.sub(rf"\A{_TICK_PATTERN} ?", "", block.text)
    return with_tick_count(block.with_text(text), closed=closed)


def _count_leading_ticks(text: str) -> int:
    found = re.match(rf"(?:{_TICK_PATTERN})++", text)
    return found[0].count(TICK) if found else 0
