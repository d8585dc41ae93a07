"""This module tracks what the hooks have told one model, and how much more they may tell it.

A conversation has a context for its main agent and one for each subagent. A compaction empties a context.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from agent_notes.agent.answers import MAX_CHARACTERS
from agent_notes.agent.conversations import Conversation
from agent_notes.base.spelling import command
from agent_notes.base.wording import shortened

Topic = Literal["rejections", "decisions", "findings", "objections", "stops"]

BUDGET: dict[Topic, int] = {
    "rejections": 3_000,
    "decisions": 14_000,
    "findings": 4_000,
    "objections": 6_000,
    "stops": 5_000,
}
"""Each topic has its own budget of characters, so that much reading cannot silence a broken guard."""

MAX_ITEM_LENGTH = 2_000

_MAX_ANSWER_LENGTH = 3_000
_SHARE_FOR_BRIEFS = 1 / 4
"""This last share of a budget goes to items in their brief form, so that it reaches further."""
_ROOM_FOR_COUNT_LINE = 80
_COMMAND_FOR_TOPIC: dict[Topic, str] = {
    "rejections": 'recall "IDEA"',
    "decisions": "why PATH",
    "findings": "verify",
    "objections": "review",
    "stops": "review",
}


class Item(NamedTuple):
    """One thing to tell."""

    keys: Sequence[str]
    """The keys by which a context remembers that it has heard the item."""
    text: str
    brief: str = ""


class Context:
    def __init__(self, conversation: Conversation, agent: str = "") -> None:
        """Load what a conversation's main agent has heard or, if `agent` names one, what a subagent has."""
        self.conversation = conversation
        self.agent = agent
        self._heard = set[str]()
        self._spent = Counter[str]()
        self._replay_events()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the conversation's lock, and reload what has been heard."""
        # A model may read several files at once, and their hooks must not each tell the same note.
        with self.conversation.locked():
            self._replay_events()
            yield

    def _replay_events(self) -> None:
        """Work out from the conversation's events what this agent has heard and spent since a compaction."""
        self._heard.clear()
        self._spent.clear()
        for event in self.conversation.events:
            if event.kind == "mended":
                self._heard.difference_update(event.subject.decode().split())
            elif event.agent != self.agent:
                continue
            elif event.kind == "compacted":
                self._heard.clear()
                self._spent.clear()
            elif event.kind == "heard":
                self._heard.add(event.subject.decode())
            elif event.kind == "spent":
                topic, _, size = event.subject.decode().partition(" ")
                self._spent[topic] += int(size)

    def has_heard(self, key: str) -> bool:
        return key in self._heard

    def mark_heard(self, key: str) -> None:
        if key not in self._heard:
            self._heard.add(key)
            self.conversation.add("heard", subject=key, agent=self.agent)

    def compact(self) -> None:
        """Forget what was heard and spent, because the host has emptied the model's context."""
        self.conversation.add("compacted", agent=self.agent)
        self._replay_events()

    def is_spent(self, topic: Topic) -> bool:
        return self.has_heard(f"spent {topic}")

    def tell(self, topic: Topic, head: str, items: Sequence[Item], tail: Sequence[str] = ()) -> str | None:
        """Return a message with as many items as the topic's budget allows, and mark those as heard.

        If no item fits, the message says so, once. Return None after that, or if there are no items.
        """
        if not items or self.is_spent(topic):
            return None
        left = BUDGET[topic] - self._spent[topic]
        room = min(left, _MAX_ANSWER_LENGTH) if self.conversation.is_remembered else MAX_CHARACTERS
        room -= len("\n".join([head, *tail])) + _ROOM_FOR_COUNT_LINE
        lines = []
        for item in items:
            text = shortened(item.text, MAX_ITEM_LENGTH)
            if item.brief and (len(text) >= room or left - len(text) < _SHARE_FOR_BRIEFS * BUDGET[topic]):
                text = item.brief
            if len(text) >= room:
                break
            room, left = room - len(text) - 1, left - len(text) - 1
            lines.append(text)
            for key in item.keys:
                self.mark_heard(key)
        lookup = command(_COMMAND_FOR_TOPIC[topic])
        if not lines:
            self.mark_heard(f"spent {topic}")
            return f"Agent Notes has more {topic} to tell, but has used its room here. Ask with {lookup}."
        if len(lines) < len(items):
            lines.append(f"… and {len(items) - len(lines):,} more, which {lookup} lists.")
        message = "\n".join(filter(None, [head, *lines, *tail]))
        self._spent[topic] += len(message)
        self.conversation.add("spent", subject=f"{topic} {len(message)}", agent=self.agent)
        return message
