"""This module parses and writes the text of one lane, which is note blocks among free text.

A lane is held as pieces that join back into the very same text, and an edit touches only the lines
that it must. So unknown keys, free text and invalid blocks all survive.
"""

import json
import re
from typing import Any, NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex

BEGIN = paths.LANE_MARK
BODY = "--- dsh-body"
END = "--- dsh-note v1 end"
PLAIN = "source-independent"
QUOTED = "source-aware"
SESSION_ID = lazy_regex(r"[0-9A-Za-z][0-9A-Za-z-]{7,63}")

_META = "dsh-meta "
_HEAD = lazy_regex(rf"^{BEGIN}\n((?:{_META}[^\n]*\n)*+){BODY}\n", re.MULTILINE)
_LENGTHS = {PLAIN: ("body-length",), QUOTED: ("snapshot-length", "comment-length")}
_RESERVED = ("kind", "origin", "body-length", "snapshot-length", "comment-length")
_MAX_ID_LENGTH = 512


class Block(NamedTuple):
    """A `Block` is one note: its meta lines as written, any words it quotes (`snapshot`), and its text."""

    meta: tuple[str, ...]
    snapshot: str | None
    text: str

    def meta_values(self, key: str) -> list[str]:
        return [value for name, value in map(_split_meta_line, self.meta) if name == key]

    @property
    def key(self) -> str | None:
        """Return the note's key, or None unless it has exactly one."""
        keys = self.meta_values("item-key")
        return keys[0] if len(keys) == 1 and keys[0] else None

    @property
    def origin(self) -> str:
        """Return the id of the conversation in which the note was written."""
        return self.meta_values("origin")[0]

    @property
    def source(self) -> dict[str, Any] | None:
        """Return the source anchor, which names the quoted message, or None if none has a known form."""
        return next(filter(None, map(_parse_anchor, self.meta_values("source-payload"))), None)

    def serialize(self) -> str:
        head = "\n".join([BEGIN, *self.meta, BODY])
        payload = (self.snapshot or "") + self.text
        return f"{head}\n{payload}\n{END}" if payload else f"{head}\n{END}"

    def with_text(self, text: str) -> "Block":
        """Return a copy with another text by the author. The quote and the source anchor stay."""
        if self.snapshot is None:
            return self._replace(text=text).with_meta("body-length", str(len(text)))
        length = str(len(text)) if text else None
        return self._replace(text=text).with_meta("comment-length", length, after="snapshot-length")

    def with_meta(self, key: str, value: str | None, after: str | None = None) -> "Block":
        """Return a copy with one meta line for `key`, or with none if `value` is None.

        The line takes the place of the key's first line. Otherwise it follows the key `after`, or goes last.
        """
        names = [name for name, _ in map(_split_meta_line, self.meta)]
        if key in names:
            place = names.index(key)
        elif after:
            place = names.index(after) + 1
        else:
            place = len(names)
        lines = [line for line, name in zip(self.meta, names, strict=True) if name != key]
        if value is not None:
            lines.insert(place, f"{_META}{key}: {value}")
        return self._replace(meta=tuple(lines))


Piece = str | Block


def new_block(
    origin: str, key: str, text: str, snapshot: str | None = None, message_id: str | None = None
) -> Block:
    """Return a note of the conversation `origin`. `snapshot` is what it quotes from `message_id`."""
    meta = {"kind": PLAIN if snapshot is None else QUOTED, "origin": origin}
    if snapshot is not None:
        anchor = {"sessionId": origin, "messageId": message_id}
        meta["snapshot-length"] = str(len(snapshot))
        meta["source-payload"] = json.dumps(anchor, separators=(",", ":"), ensure_ascii=False)
    lines = tuple(f"{_META}{name}: {value}" for name, value in meta.items())
    return Block(lines, snapshot, "").with_text(text).with_meta("item-key", key)


def parse(text: str) -> list[Piece]:
    """Split a lane's text into its valid blocks and the free text between them."""
    pieces: list[Piece] = []
    done = at = 0
    while head := _HEAD.search(text, at):
        if parsed := _parse_block(text, head):
            pieces += (text[done : head.start()], parsed[0])
            done = at = parsed[1]
        else:
            at = head.end()
    pieces.append(text[done:])
    return [piece for piece in pieces if piece != ""]


def join(pieces: list[Piece]) -> str:
    return "".join(piece if isinstance(piece, str) else piece.serialize() for piece in pieces)


def _parse_block(text: str, head: re.Match[str]) -> tuple[Block, int] | None:
    """Return the block that starts at `head` and the offset of its end, or None if it is invalid."""
    block = Block(tuple(head[1].split("\n")[:-1]), None, "")
    values = {key: block.meta_values(key) for key in _RESERVED}
    kind, origin = "".join(values["kind"]), "".join(values["origin"])
    anchors = list(map(_parse_anchor, block.meta_values("source-payload")))
    if any(len(written) > 1 for written in values.values()) or any(anchors[:-1]):
        return None
    if kind not in _LENGTHS or not SESSION_ID.fullmatch(origin) or not values[_LENGTHS[kind][0]]:
        return None
    lengths = {key: written[0] for key, written in values.items() if written and key.endswith("-length")}
    for key, length in lengths.items():
        if key not in _LENGTHS[kind] or not re.fullmatch(r"[0-9]{1,18}", length):
            return None
    stop = head.end() + sum(map(int, lengths.values()))
    closing = f"\n{END}" if stop > head.end() else END
    end = stop + len(closing)
    if not text.startswith(closing, stop) or text[end : end + 1] not in ("", "\n"):
        return None
    split = head.end() + int(lengths.get("snapshot-length", 0))
    return Block(block.meta, text[head.end() : split] if kind == QUOTED else None, text[split:stop]), end


def _split_meta_line(line: str) -> tuple[str, str]:
    key, _, value = line.removeprefix(_META).partition(":")
    return key.strip(), value.strip()


def _parse_anchor(written: str) -> dict[str, Any] | None:
    """Return the source anchor that the JSON `written` holds, or None if it is of no known form."""
    try:
        anchor = json.loads(written)
    except (ValueError, RecursionError):
        return None
    if not isinstance(anchor, dict) or not _is_id(anchor.get("sessionId")):
        return None
    if anchor.keys() == {"sessionId", "messageId"}:
        return anchor if _is_id(anchor["messageId"]) else None
    segments = anchor.get("segments")
    is_older_form = anchor.get("projectionVersion") in (1, 2) and isinstance(segments, list) and segments
    return anchor if is_older_form and all(map(_is_segment, anchor["segments"])) else None


def _is_id(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return 0 < len(value) <= _MAX_ID_LENGTH and not re.search("[\ud800-\udfff]", value)


def _is_segment(value: object) -> bool:
    """Return whether `value` is a range of text in a message, as the older source anchors have it."""
    keys = ("eventSeq", "start", "end")
    return isinstance(value, dict) and all(isinstance(value.get(key), int) for key in keys)
