"""What the hooks remember of one conversation, in the user's cache folder.

Hooks run side by side, so each only appends a line.
"""

import contextlib
import hashlib
import os
import sys
from typing import Literal

import msgspec
from msgspec import Struct

from agent_notes.files import cache

Kind = Literal["began", "surveyed", "told", "quoted", "reported", "stopped"]


class Event(Struct, frozen=True, array_like=True):
    kind: Kind
    root: bytes
    subject: bytes


class Conversation:
    def __init__(self, name: str | None) -> None:
        """Without a name nothing is remembered."""
        digest = hashlib.sha1((name or "").encode(errors="replace"), usedforsecurity=False).hexdigest()
        self._path = os.path.join(cache.folder(), f"{digest[:16]}.hooks") if name else None
        self._events: list[Event] = []
        with contextlib.suppress(OSError), open(self._path or os.devnull, "rb") as file:
            for line in file:
                with contextlib.suppress(msgspec.DecodeError):
                    self._events.append(msgspec.json.decode(line, type=Event))

    @property
    def is_remembered(self) -> bool:
        return self._path is not None

    def add(self, kind: Kind, root: str, subject: str) -> None:
        event = Event(kind, os.fsencode(root), os.fsencode(subject))
        self._events.append(event)
        if not self._path:
            return
        try:
            if len(self._events) == 1:
                cache.make_room()
            with open(self._path, "ab", buffering=0) as file:
                file.write(msgspec.json.encode(event) + b"\n")
        except OSError as error:
            self._path = None
            cost = "so hooks repeat themselves, and nothing is checked at the stop"
            print(f"an hook: cannot write in {cache.folder()} ({error.strerror}), {cost}", file=sys.stderr)

    def known(self, kind: Kind, root: str) -> list[str]:
        """Return the subjects of such events, the earliest first."""
        own = (event for event in self._events if (event.kind, event.root) == (kind, os.fsencode(root)))
        return [os.fsdecode(event.subject) for event in own]

    def roots(self) -> list[str]:
        """The projects that it has worked in."""
        return list(dict.fromkeys(os.fsdecode(event.root) for event in self._events if event.kind == "began"))

    @property
    def was_held_up(self) -> bool:
        """Whether its last attempt to stop got an answer."""
        return next(
            (bool(event.subject) for event in reversed(self._events) if event.kind == "stopped"), False
        )
