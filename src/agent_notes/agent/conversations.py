"""This module keeps the hooks' log of one conversation, in the user's cache folder.

Hooks run side by side, so each only appends a line.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Collection, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from agent_notes.files import cache

_LOCK_TIMEOUT_SECONDS = 5

Kind = Literal[
    "began",  # The agent has started to work in a project.
    "marked",  # The project's mark has been saved. The subject is the stamp of the notes then.
    "rested",  # The agent's turn is over. The subject is the state of the project's files.
    "prompted",
    "wrote",
    "stopped",  # The agent has tried to stop. There is a subject if it was held up.
    "reported",  # A problem has held the agent up.
    "standing",  # The subject has a check's name, and the keys of the problems that it last found.
    "mended",
    "delegated",  # A subagent that the host does not name has started or, with no subject, has ended.
    "heard",
    "spent",
    "compacted",
]


class Event(Struct, frozen=True, array_like=True):
    kind: Kind
    root: bytes
    subject: bytes
    agent: str = ""
    """The subagent in whose context the event happened, or "" for the main agent."""


class Conversation:
    def __init__(self, name: str | None) -> None:
        """Load the log of the conversation that the host calls `name`. Without a name, nothing is stored."""
        digest = hashlib.sha1((name or "").encode(errors="replace"), usedforsecurity=False).hexdigest()
        self.id = digest[:16]
        self._path = os.path.join(cache.folder(), f"{self.id}.hooks") if name else None
        self._load_events()

    def _load_events(self) -> None:
        self.events: list[Event] = []
        with contextlib.suppress(OSError), open(self._path or os.devnull, "rb") as file:
            for line in file:
                with contextlib.suppress(msgspec.DecodeError):
                    self.events.append(msgspec.json.decode(line, type=Event))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock that keeps other hooks from answering at once, and reload the events."""
        import filelock  # It takes 16 ms to import, and most hooks have nothing to say.

        with contextlib.ExitStack() as held:
            if self._path:
                with contextlib.suppress(OSError):  # To repeat a sentence is better than to lose it.
                    held.enter_context(filelock.FileLock(f"{self._path}.lock", timeout=_LOCK_TIMEOUT_SECONDS))
                self._load_events()
            yield

    @property
    def is_remembered(self) -> bool:
        return self._path is not None

    def add(self, kind: Kind, root: str = "", subject: str = "", agent: str = "") -> None:
        """Append an event to the log. If the file cannot be written, warn and keep events only in memory."""
        event = Event(kind, os.fsencode(root), os.fsencode(subject), agent)
        self.events.append(event)
        if not self._path:
            return
        try:
            if len(self.events) == 1:
                cache.make_room()
            with open(self._path, "ab", buffering=0) as file:
                file.write(msgspec.json.encode(event) + b"\n")
        except OSError as error:
            self._path = None
            cost = "so hooks repeat themselves, and nothing is checked at the stop"
            print(f"an hook: cannot write in {cache.folder()} ({error.strerror}), {cost}", file=sys.stderr)

    def subjects(self, kind: Kind, root: str) -> list[str]:
        """Return the subjects of the events of this kind in the project at `root`, the earliest first."""
        matching = (event for event in self.events if (event.kind, event.root) == (kind, os.fsencode(root)))
        return [os.fsdecode(event.subject) for event in matching]

    def record_problems(self, root: str, check: str, keys: Collection[str]) -> None:
        """Record the keys of a check's current problems. One that has gone is told afresh if it returns."""
        runs = (subject.rpartition("\0") for subject in reversed(self.subjects("standing", root)))
        earlier = set(next((found for name, _, found in runs if name == check), "").split())
        if gone := earlier.difference(keys):
            self.add("mended", root, " ".join(gone))
        if earlier != set(keys):
            self.add("standing", root, f"{check}\0{' '.join(keys)}")

    def reported_keys(self, root: str) -> set[str]:
        """Return the keys of the problems that have held the agent up, and have not been mended since."""
        keys = set[str]()
        for event in self.events:
            if event.root == os.fsencode(root) and event.kind == "reported":
                keys.add(event.subject.decode())
            elif event.root == os.fsencode(root) and event.kind == "mended":
                keys.difference_update(event.subject.decode().split())
        return keys

    def roots(self) -> list[str]:
        """Return the roots of the projects that the agent has worked in."""
        return list(dict.fromkeys(os.fsdecode(event.root) for event in self.events if event.kind == "began"))

    def state_at_rest(self, root: str) -> str | None:
        """Return the hash of a project's files as the agent's turn ended, or None if it is at work again."""
        for event in reversed(self.events):
            if event.kind in ("prompted", "wrote"):
                return None
            if (event.kind, event.root) == ("rested", os.fsencode(root)):
                return event.subject.decode()
        return None

    @property
    def was_held_up(self) -> bool:
        """Whether the agent's last attempt to stop got an answer, and the user has not spoken since."""
        latest = (event for event in reversed(self.events) if event.kind in ("stopped", "prompted"))
        return next((bool(event.subject) for event in latest), False)

    @property
    def running_subagent(self) -> str:
        """A name for the subagent that is at work, in a host that gives it none, or "" if none is."""
        started, running = 0, 0
        for event in self.events:
            if event.kind == "prompted":  # A subagent that was interrupted never reports its end.
                running = 0
            elif event.kind == "delegated" and event.subject:
                started, running = started + 1, running + 1
            elif event.kind == "delegated":
                running = max(0, running - 1)
        return f"subagent {started}" if running else ""
