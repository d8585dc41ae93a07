"""How each host is answered."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent_notes.hook.events import Event

Reply = dict[str, object]
Wording = Callable[[Event, str], Reply]


class Protocol(NamedTuple):
    refuse: Wording
    tell: Wording
    hold_up: Wording
    """Sends an agent that wants to stop back to work."""
    listens_before: bool = False
    """Whether what is told before a write reaches the model, which still reads it with the write's result."""


def _nested_refusal(event: Event, text: str) -> Reply:
    decision = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": decision}


def _nested_context(event: Event, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _block(_: Event, text: str) -> Reply:
    return {"decision": "block", "reason": text}


def _deny(_: Event, text: str) -> Reply:
    return {"decision": "deny", "reason": text}


PROTOCOLS = {
    "claude": Protocol(_nested_refusal, _nested_context, _block, listens_before=True),
    "codex": Protocol(_nested_refusal, _nested_context, _block, listens_before=True),
    "gemini": Protocol(_deny, _nested_context, _deny),
    "opencode": Protocol(
        lambda _, text: {"refusal": text}, lambda _, text: {"text": text}, lambda _, text: {"text": text}
    ),
    "copilot": Protocol(
        lambda _, text: {"permissionDecision": "deny", "permissionDecisionReason": text},
        lambda _, text: {"additionalContext": text},
        _block,
        listens_before=True,
    ),
    "cursor": Protocol(
        lambda _, text: {"permission": "deny", "agent_message": text, "user_message": text},
        lambda _, text: {"additional_context": text},
        lambda _, text: {"followup_message": text},
    ),
}


def spoken(named: Protocol, event: Event) -> Protocol | None:
    """Copilot runs Claude Code's hooks too, but reads only its own answers. None if its own hook answers."""
    if named is not PROTOCOLS["claude"] or not event.copilots_project:
        return named
    own = Path(event.copilots_project, ".github/hooks").glob("*.json")
    return None if any(b"an hook copilot" in file.read_bytes() for file in own) else PROTOCOLS["copilot"]
