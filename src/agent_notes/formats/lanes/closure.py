"""Whether a note is closed.

The format has no field for that. Its agents mark a handled note with a tick, so one goes before the text,
where other readers see it too. An author may begin with ticks as well: a meta line counts those.
"""

import re

from agent_notes.formats.lanes.blocks import Block

TICK = "✅"

_AUTHORS = "authored-ticks"
_ONE = rf"\s*{TICK}\ufe0f?"


def is_closed(block: Block) -> bool:
    counted = "".join(block.values(_AUTHORS))
    return _leading_ticks(block.text) > (int(counted) if re.fullmatch("[0-9]{1,9}", counted) else 0)


def as_written(block: Block, *, closed: bool = False) -> Block:
    """Records that the ticks in its text are the author's, but for the first if it is `closed`."""
    own = _leading_ticks(block.text) - closed
    return block.with_meta(_AUTHORS, str(own) if own > 0 else None)


def reworded(block: Block, text: str) -> Block:
    """It stays open or closed, whether or not the new text repeats the closing tick."""
    closed = is_closed(block)
    return marked(as_written(block.with_text(text), closed=closed), closed=closed)


def marked(block: Block, *, closed: bool) -> Block:
    if closed == is_closed(block):
        return block
    if closed:
        text = f"{TICK} {block.text}" if block.text else TICK
    else:
        text = re.sub(rf"\A{_ONE} ?", "", block.text)
    return as_written(block.with_text(text), closed=closed)


def _leading_ticks(text: str) -> int:
    found = re.match(rf"(?:{_ONE})++", text)
    return found[0].count(TICK) if found else 0
