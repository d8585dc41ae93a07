"""The text of one lane: note blocks among free text.

A lane is held as pieces that join back into the very same text, and an edit touches only the lines
that it must. So unknown keys, free text and invalid blocks all survive.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_notes.base import paths

BEGIN, BODY, END = paths.LANE_MARK, "--- dsh-body", "--- dsh-note v1 end"
PLAIN, QUOTED = "source-independent", "source-aware"
SESSION_ID = re.compile(r"[0-9A-Za-z][0-9A-Za-z-]{7,63}")

_META = "dsh-meta "
_HEAD = re.compile(rf"^{BEGIN}\n((?:{_META}[^\n]*\n)*+){BODY}\n", re.MULTILINE)
_LENGTHS = {PLAIN: ("body-length",), QUOTED: ("snapshot-length", "comment-length")}
_RESERVED = ("kind", "origin", "body-length", "snapshot-length", "comment-length")
_LONGEST_ID = 512


class Block(NamedTuple):
    meta: tuple[str, ...]
    """The meta lines, as written."""
    snapshot: str | None
    text: str

    def values(self, key: str) -> list[str]:
        return [value for name, value in map(_split, self.meta) if name == key]

    @property
    def key(self) -> str | None:
        keys = self.values("item-key")
        return keys[0] if len(keys) == 1 and keys[0] else None

    @property
    def origin(self) -> str:
        return self.values("origin")[0]

    @property
    def source(self) -> dict[str, Any] | None:
        """The source anchor, if it is of a form that we know."""
        return next(filter(None, map(_anchor, self.values("source-payload"))), None)

    def written(self) -> str:
        payload = (self.snapshot or "") + self.text
        return "\n".join([BEGIN, *self.meta, BODY, *([payload] if payload else []), END])

    def with_text(self, text: str) -> "Block":
        """Only the authored text changes. The snapshot and the anchor never do."""
        if self.snapshot is None:
            return self._replace(text=text).with_meta("body-length", str(len(text)))
        length = str(len(text)) if text else None
        return self._replace(text=text).with_meta("comment-length", length, after="snapshot-length")

    def with_meta(self, key: str, value: str | None, after: str | None = None) -> "Block":
        """One line for `key` in the place of its first, or none."""
        names = [name for name, _ in map(_split, self.meta)]
        place = names.index(key) if key in names else names.index(after) + 1 if after else len(names)
        others = [line for line, name in zip(self.meta, names, strict=True) if name != key]
        line = [] if value is None else [f"{_META}{key}: {value}"]
        return self._replace(meta=(*others[:place], *line, *others[place:]))


Piece = str | Block


def new(
    origin: str, key: str, text: str, snapshot: str | None = None, message_id: str | None = None
) -> Block:
    meta = {"kind": PLAIN if snapshot is None else QUOTED, "origin": origin}
    if snapshot is not None:
        anchor = {"sessionId": origin, "messageId": message_id}
        meta["snapshot-length"] = str(len(snapshot))
        meta["source-payload"] = json.dumps(anchor, separators=(",", ":"), ensure_ascii=False)
    lines = tuple(f"{_META}{name}: {value}" for name, value in meta.items())
    return Block(lines, snapshot, "").with_text(text).with_meta("item-key", key)


def parse(text: str) -> list[Piece]:
    return [piece for piece in _pieces(text) if piece != ""]


def join(pieces: list[Piece]) -> str:
    return "".join(piece if isinstance(piece, str) else piece.written() for piece in pieces)


def _pieces(text: str) -> Iterator[Piece]:
    done = at = 0
    while head := _HEAD.search(text, at):
        if found := _block(text, head):
            yield text[done : head.start()]
            yield found[0]
            done = at = found[1]
        else:
            at = head.end()
    yield text[done:]


def _block(text: str, head: re.Match[str]) -> tuple[Block, int] | None:
    block = Block(tuple(head[1].split("\n")[:-1]), None, "")
    values = {key: block.values(key) for key in _RESERVED}
    kind, origin = "".join(values["kind"]), "".join(values["origin"])
    anchors = list(map(_anchor, block.values("source-payload")))
    if any(len(written) > 1 for written in values.values()) or any(anchors[:-1]):
        return None
    if kind not in _LENGTHS or not SESSION_ID.fullmatch(origin) or not values[_LENGTHS[kind][0]]:
        return None
    lengths = {key: written[0] for key, written in values.items() if written and key.endswith("-length")}
    if any(
        key not in _LENGTHS[kind] or not re.fullmatch(r"[0-9]{1,18}", length)
        for key, length in lengths.items()
    ):
        return None
    stop = head.end() + sum(map(int, lengths.values()))
    closing = f"\n{END}" if stop > head.end() else END
    end = stop + len(closing)
    if not text.startswith(closing, stop) or text[end : end + 1] not in ("", "\n"):
        return None
    split = head.end() + int(lengths.get("snapshot-length", 0))
    return Block(block.meta, text[head.end() : split] if kind == QUOTED else None, text[split:stop]), end


def _split(line: str) -> tuple[str, str]:
    key, _, value = line.removeprefix(_META).partition(":")
    return key.strip(), value.strip()


def _anchor(written: str) -> dict[str, Any] | None:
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
    return (
        isinstance(value, str) and 0 < len(value) <= _LONGEST_ID and not re.search("[\ud800-\udfff]", value)
    )


def _is_segment(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(name), int) for name in ("eventSeq", "start", "end")
    )
