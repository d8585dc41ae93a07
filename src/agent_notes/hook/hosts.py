"""This module holds the form in which each host takes a hook's answer."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_notes.hook.events import Event, Moment

Reply = dict[str, object]
Wording = Callable[[Event, str], Reply]


class Protocol(NamedTuple):
    refuse: Wording
    tell: Wording
    hold_up: Wording
    """The wording that sends an agent that wants to stop back to work."""
    listens_before: bool = False
    """Whether what is told before a write reaches the model, which still reads it with the write's result."""
    assent: Reply | None = None
    """The reply that lets a tool run, in a host that takes silence for a refusal."""


def _nested_deny_reply(event: Event, text: str) -> Reply:
    decision = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": decision}


def _nested_context_reply(event: Event, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _block_reply(_: Event, text: str) -> Reply:
    return {"decision": "block", "reason": text}


def _deny_reply(_: Event, text: str) -> Reply:
    return {"decision": "deny", "reason": text}


def _cursor_context_reply(event: Event, text: str) -> Reply:
    if event.moment is Moment.PROMPT:
        return {"continue": True, "additional_context": text}
    return {"additional_context": text}


PROTOCOLS = {
    "claude": Protocol(_nested_deny_reply, _nested_context_reply, _block_reply, listens_before=True),
    "codex": Protocol(_nested_deny_reply, _nested_context_reply, _block_reply, listens_before=True),
    "gemini": Protocol(_deny_reply, _nested_context_reply, _deny_reply),
    "opencode": Protocol(
        lambda _, text: {"refusal": text}, lambda _, text: {"text": text}, lambda _, text: {"text": text}
    ),
    "copilot": Protocol(
        lambda _, text: {"permissionDecision": "deny", "permissionDecisionReason": text},
        lambda _, text: {"additionalContext": text},
        _block_reply,
        listens_before=True,
    ),
    "cursor": Protocol(
        lambda _, text: {"permission": "deny", "agent_message": text, "user_message": text},
        _cursor_context_reply,
        lambda _, text: {"followup_message": text},
        assent={"permission": "allow"},
    ),
}
_HOOK_FILES = {
    "claude": ".claude/settings.json",
    "copilot": ".github/hooks/*.json",
    "cursor": ".cursor/hooks.json",
}


def choose_protocol(host: str, event: Event) -> Protocol:
    """Return the protocol of the event's real sender, for a hook that was set up for `host`."""
    # Copilot and Cursor run Claude Code's hooks too, but read only answers in their own form.
    return PROTOCOLS[event.guest[0] if host == "claude" and event.guest else host]


def is_left_to_another(host: str, event: Event, *, is_personal: bool) -> bool:
    """Return whether the sender runs another hook of ours, which answers this event.

    A personal hook only stands in for the team's, which Claude Code reads in the folder where it starts.
    """
    if is_personal:
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") or event.folder
        return bool(event.guest) or _has_hook_configured("claude", started_in)
    return host == "claude" and event.guest is not None and _has_hook_configured(*event.guest)


def _has_hook_configured(host: str, project: str) -> bool:
    from pathlib import Path  # It takes 5 ms to import, and most events need no look at another hook.

    files = Path(project).glob(_HOOK_FILES[host])
    return any(f"an hook {host}".encode() in file.read_bytes() for file in files)
