"""This module reads a conversation's messages from the host's log, and finds the one that a note quotes."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from agent_notes.formats.lanes.notes import LaneNote

MAX_CONTEXT = 10
_MAX_CONTEXT_LENGTH = 2000

Event = Mapping[str, Any]


class Message(NamedTuple):
    seq: int
    id: str
    role: str
    text: str
    step: str
    """A reply's `turn:step`, by which dsh's page knows it."""


class Said(Struct, frozen=True):
    role: str
    text: str


class Source(Struct, frozen=True):
    """A `Source` says where a note came from. It gives only the anchored message, never a lookalike."""

    status: Literal["exact", "message", "unavailable"]
    """The status is `message` if the message is known, but the quoted words are not found in its text."""
    reason: str = ""
    snapshot: str | None = None
    message_id: str | None = None
    step: str = ""
    message: Said | None = None
    before: tuple[Said, ...] = ()
    after: tuple[Said, ...] = ()


def messages(events: Iterable[Event]) -> list[Message]:
    """Return the user's and the assistant's messages in a log, without context that the host injected."""
    spoken = []
    for event in events:
        role, data = str(event.get("type")).removesuffix("/message"), _dict_or_empty(event.get("data"))
        body = _dict_or_empty(data.get("message")) if role == "assistant" else data
        is_by_user = role == "user" and _dict_or_empty(body.get("source")).get("kind", "user") == "user"
        is_spoken = role == "assistant" or is_by_user
        if is_spoken and isinstance(event.get("seq"), int) and isinstance(body.get("id"), str):
            step = f"{data.get('turn')}:{data.get('step')}" if role == "assistant" else ""
            spoken.append(Message(event["seq"], body["id"], role, _content_text(body.get("content")), step))
    return spoken


def _dict_or_empty(value: object) -> Event:
    return value if isinstance(value, dict) else {}


def _content_text(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = map(_dict_or_empty, content)
    return "\n".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")


def find_anchored(source: Mapping[str, Any], history: list[Message]) -> int | None:
    """Return the index in `history` of the message that a note's source anchor names, or None."""
    if "messageId" in source:
        return next((n for n, message in enumerate(history) if message.id == source["messageId"]), None)
    seq = source["segments"][0]["eventSeq"]
    return next((n for n, message in enumerate(history) if message.seq == seq), None)


def source_of(note: LaneNote, history: list[Message], context: int) -> Source:
    """Return the message that a note quotes, with up to `context` on each side, or why it is unavailable."""
    if note.source is None:
        if note.snapshot is None:
            return Source("unavailable", "this note quotes nothing")
        return Source("unavailable", "this note's anchor is of an unknown form", note.snapshot)
    index = find_anchored(note.source, history)
    if index is None:
        reason = f"its message is no longer in the conversation {note.source['sessionId']}, or that is gone"
        return Source("unavailable", reason, note.snapshot)

    def excerpts(part: list[Message]) -> list[Said]:
        with_text = (message for message in part if message.text.strip())
        return [Said(message.role, message.text[:_MAX_CONTEXT_LENGTH]) for message in with_text]

    message, width = history[index], max(0, min(context, MAX_CONTEXT))
    is_exact = _without_markup(note.snapshot or "") in _without_markup(message.text)
    return Source(
        status="exact" if is_exact else "message",
        snapshot=note.snapshot,
        message_id=message.id,
        step=message.step,
        message=Said(message.role, message.text),
        before=tuple(excerpts(history[:index])[-width:] if width else ()),
        after=tuple(excerpts(history[index + 1 :])[:width]),
    )


def _without_markup(text: str) -> str:
    """Return `text` without markup or spacing, since a quote is rendered text and a message is Markdown."""
    return re.sub(r"\]\([^\])\s]*\)|[\s*_`~#>\[\]()$|\\-]", "", text)


def is_named_by_user(history: list[Message], session: str) -> bool:
    """Return whether the user's latest message names the id `session`, which opens that conversation."""
    request = next((message.text for message in reversed(history) if message.role == "user"), "")
    return bool(re.search(rf"(?<![0-9A-Za-z-]){re.escape(session)}(?![0-9A-Za-z-])", request))


def attachment(notes: list[LaneNote], session: str) -> str:
    """Return the text in which notes are sent along with a message of the conversation `session`."""
    lines = [f"Referenced Notes ({len(notes)})"]
    for number, note in enumerate(notes, 1):
        anchor = note.source and " ".join(f"{key}={value}" for key, value in note.source.items())
        carried = note.origin if note.origin != session else None
        fields = {
            "Note content": note.text,
            "Carried from session": carried,
            "Source selection": note.snapshot,
            "Source Anchor": anchor,
        }
        lines.append(f"- Note {number}")
        lines += (f"  {name}: " + value.replace("\n", "\n    ") for name, value in fields.items() if value)
    return "\n".join(lines)
