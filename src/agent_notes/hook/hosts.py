"""How each host is answered."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent_notes.hook.events import Event, Moment

Reply = dict[str, object]
Wording = Callable[[Event, str], Reply]


class Protocol(NamedTuple):
    refuse: Wording
    tell: Wording
    hold_up: Wording
    """Sends an agent that wants to stop back to work."""
    listens_before: bool = False
    """Whether what is told before a write reaches the model, which still reads it with the write's result."""
    assent: Reply | None = None
    """What lets a tool run, in a host that takes silence for a refusal."""


def _nested_refusal(event: Event, text: str) -> Reply:
    decision = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": decision}


def _nested_context(event: Event, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _block(_: Event, text: str) -> Reply:
    return {"decision": "block", "reason": text}


def _deny(_: Event, text: str) -> Reply:
    return {"decision": "deny", "reason": text}


def _cursors_context(event: Event, text: str) -> Reply:
    if event.moment is Moment.PROMPT:
        return {"continue": True, "additional_context": text}
    return {"additional_context": text}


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
        _cursors_context,
        lambda _, text: {"followup_message": text},
        assent={"permission": "allow"},
    ),
}


_OWN_HOOKS = {
    "claude": ".claude/settings.json",
    "copilot": ".github/hooks/*.json",
    "cursor": ".cursor/hooks.json",
}


def spoken(named: str, event: Event) -> Protocol:
    """Copilot and Cursor run Claude Code's hooks too, but read only answers in their own form."""
    return PROTOCOLS[event.guest[0] if named == "claude" and event.guest else named]


def is_left_to_another(named: str, event: Event, *, is_personal: bool) -> bool:
    """Return whether the sender runs another hook of ours, which answers this event.

    A personal hook only stands in for the team's, which Claude Code reads in the folder where it starts.
    """
    if is_personal:
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") or event.folder
        return bool(event.guest) or _is_wired("claude", started_in)
    return named == "claude" and event.guest is not None and _is_wired(*event.guest)


def _is_wired(host: str, project: str) -> bool:
    return any(
        f"an hook {host}".encode() in file.read_bytes() for file in Path(project).glob(_OWN_HOOKS[host])
    )
