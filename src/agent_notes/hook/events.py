"""What a host sends to a hook, read into one shape. Hosts differ in their keys, and their versions do too."""

import json
import os
import re
from enum import Enum
from typing import Any, NamedTuple

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
# Some hosts call a hook for every tool, and a tool that only reads takes a path too.
_WRITES = re.compile(r"write|edit|create|replace|patch|delete|insert", re.IGNORECASE)


class Moment(Enum):
    START = "start"
    BEFORE = "before-edit"
    AFTER = "after-edit"
    STOP = "stop"


_MOMENTS = {
    "sessionstart": Moment.START,
    "pretooluse": Moment.BEFORE,
    "beforetool": Moment.BEFORE,
    "posttooluse": Moment.AFTER,
    "aftertool": Moment.AFTER,
    "stop": Moment.STOP,
    "agentstop": Moment.STOP,
    "afteragent": Moment.STOP,
}


class Event(NamedTuple):
    moment: Moment
    name: str
    """As the host calls it."""
    conversation: str | None
    folder: str
    files: list[str]
    """Absolute."""
    is_repeated: bool | None
    """For a stop: whether it follows a hook's answer, if the host says."""
    copilots_project: str | None
    """The folder that Copilot took its hooks from, if it is the sender."""


def read(payload: object, name: str | None) -> Event | None:
    """`name` is the event's, for a host whose payload does not say. None if it is nothing of ours."""
    said = payload if isinstance(payload, dict) else {}
    name = name or _text(said, "hook_event_name") or "PostToolUse"
    if not (moment := _MOMENTS.get(name.lower())):
        return None
    roots = said.get("workspace_roots")
    folder = _text(said, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else os.getcwd())
    tool = _text(said, "tool_name", "toolName")
    files = _files(_arguments(said)) if not tool or _WRITES.search(tool) else []
    repeated = said.get("stop_hook_active", said.get("loop_count"))
    return Event(
        moment,
        name,
        _text(said, "session_id", "sessionId", "conversation_id"),
        folder,
        [os.path.join(folder, file) for file in dict.fromkeys(files)],
        None if repeated is None else bool(repeated),
        # The variable alone may be inherited. Claude Code sends no time.
        os.environ.get("COPILOT_PROJECT_DIR") if "timestamp" in said else None,
    )


def _arguments(said: dict[str, Any]) -> dict[str, Any]:
    given = said.get("tool_input", said.get("toolArgs"))
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            return {"patch": given}
    return given if isinstance(given, dict) else {}


def _files(arguments: dict[str, Any]) -> list[str]:
    if arguments.get("command") == "view":  # One tool of Copilot's both reads and writes.
        return []
    named = _text(arguments, *_PATH_KEYS)
    return [named] if named else _PATCHED.findall(_text(arguments, *_PATCH_KEYS) or "")


def _text(said: dict[str, Any], *keys: str) -> str | None:
    return next((said[key] for key in keys if isinstance(said.get(key), str) and said[key]), None)
