"""A conversation's messages, as the host logs them, and the way from a note back to one."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from agent_notes.formats.lanes.notes import LaneNote

MOST_CONTEXT = 10
_LONGEST_CONTEXT = 2000

Event = Mapping[str, Any]


class Message(NamedTuple):
    seq: int
    id: str
    role: str
    text: str
    step: str
    """`turn:step`, by which dsh's page knows a reply."""


class Said(Struct, frozen=True):
    role: str
    text: str


class Source(Struct, frozen=True):
    """Where a note came from. Only the anchored message is ever given, never one that looks like it."""

    status: Literal["exact", "message", "unavailable"]
    """`message` where the message is known, but the quoted words cannot be found in its text."""
    reason: str = ""
    snapshot: str | None = None
    message_id: str | None = None
    step: str = ""
    message: Said | None = None
    before: tuple[Said, ...] = ()
    after: tuple[Said, ...] = ()


def messages(events: Iterable[Event]) -> list[Message]:
    """What the user and the assistant said. Context that the host injected is left out."""
    found = []
    for event in events:
        role, data = str(event.get("type")).removesuffix("/message"), _table(event.get("data"))
        body = _table(data.get("message")) if role == "assistant" else data
        is_spoken = role == "assistant" or (
            role == "user" and _table(body.get("source")).get("kind", "user") == "user"
        )
        if is_spoken and isinstance(event.get("seq"), int) and isinstance(body.get("id"), str):
            step = f"{data.get('turn')}:{data.get('step')}" if role == "assistant" else ""
            found.append(Message(event["seq"], body["id"], role, _text(body.get("content")), step))
    return found


def _table(value: object) -> Event:
    return value if isinstance(value, dict) else {}


def _text(content: object) -> str:
    parts = map(_table, content) if isinstance(content, list) else ()
    return (
        content
        if isinstance(content, str)
        else "\n".join(str(mapping.get("text", "")) for mapping in parts if mapping.get("type") == "text")
    )


def anchored(source: Mapping[str, Any], said: list[Message]) -> int | None:
    if "messageId" in source:
        return next((n for n, message in enumerate(said) if message.id == source["messageId"]), None)
    return next(
        (n for n, message in enumerate(said) if message.seq == source["segments"][0]["eventSeq"]), None
    )


def source_of(note: LaneNote, said: list[Message], context: int) -> Source:
    if note.source is None:
        reason = (
            "this note quotes nothing"
            if note.snapshot is None
            else "this note's anchor is of an unknown form"
        )
        return Source("unavailable", reason, note.snapshot)
    index = anchored(note.source, said)
    if index is None:
        reason = f"its message is no longer in the conversation {note.source['sessionId']}, or that is gone"
        return Source("unavailable", reason, note.snapshot)

    def around(part: list[Message]) -> list[Said]:
        return [
            Said(message.role, message.text[:_LONGEST_CONTEXT]) for message in part if message.text.strip()
        ]

    message, width = said[index], max(0, min(context, MOST_CONTEXT))
    return Source(
        status="exact" if _letters(note.snapshot or "") in _letters(message.text) else "message",
        snapshot=note.snapshot,
        message_id=message.id,
        step=message.step,
        message=Said(message.role, message.text),
        before=tuple(around(said[:index])[-width:] if width else ()),
        after=tuple(around(said[index + 1 :])[:width]),
    )


def _letters(text: str) -> str:
    """A snapshot is rendered text and a message is Markdown, so markup and spacing are set aside."""
    return re.sub(r"\]\([^\])\s]*\)|[\s*_`~#>\[\]()$|\\-]", "", text)


def allows(said: list[Message], session: str) -> bool:
    """Whether the user's current request opens another conversation, which it does by naming its id."""
    request = next((message.text for message in reversed(said) if message.role == "user"), "")
    return bool(re.search(rf"(?<![0-9A-Za-z-]){re.escape(session)}(?![0-9A-Za-z-])", request))


def attachment(notes: list[LaneNote], session: str) -> str:
    """Notes as they are sent along with a message."""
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
