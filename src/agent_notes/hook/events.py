"""What a host sends to a hook, read into one shape. Hosts differ in their keys, and their versions do too."""

import json
import os
import re
from enum import Enum, auto
from typing import Any, NamedTuple

from agent_notes.hook import shell

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
# A host may call a hook for every tool, and one that only lists or searches takes a path too.
_WRITES = re.compile(r"write|edit|create|replace|patch|delete|insert", re.IGNORECASE)
_READS = ("read", "read_file", "view")
_SHELL = "bash"
_DELEGATES = "invoke_agent"
_FROM_HOOKS = re.compile(r"\A<hook_context>.*?</hook_context>", re.DOTALL)
"""Gemini puts what the hooks said at the start in front of the first prompt."""
_DRIVE = re.compile(r"\A/([A-Za-z])(?::|%3[Aa])(?=/|\Z)")


class Moment(Enum):
    START = auto()
    PROMPT = auto()
    READ = auto()
    BEFORE = auto()
    """Before a write."""
    AFTER = auto()
    STOP = auto()
    COMPACTION = auto()
    DELEGATION = auto()
    """A subagent starts, whose events will look like its parent's."""
    RETURN = auto()
    ARRIVAL = auto()
    """The agent has moved to another checkout."""


_MOMENTS = {
    "sessionstart": Moment.START,
    "subagentstart": Moment.START,
    "userpromptsubmit": Moment.PROMPT,
    "userpromptsubmitted": Moment.PROMPT,
    "beforesubmitprompt": Moment.PROMPT,
    "beforeagent": Moment.PROMPT,
    "pretooluse": Moment.BEFORE,
    "beforetool": Moment.BEFORE,
    "posttooluse": Moment.AFTER,
    "aftertool": Moment.AFTER,
    "stop": Moment.STOP,
    "agentstop": Moment.STOP,
    "afteragent": Moment.STOP,
    "precompact": Moment.COMPACTION,
    "precompress": Moment.COMPACTION,
}


class Event(NamedTuple):
    moment: Moment | None
    """None if it is nothing of ours."""
    name: str
    """As the host calls it."""
    conversation: str | None
    agent: str
    """The subagent's name, if it is one's and the host says so."""
    folder: str
    files: list[str]
    """Absolute."""
    prompt: str
    is_emptied: bool
    """For a start: whether it follows a compaction, or the user has cleared the context."""
    is_resumed: bool
    is_repeated: bool | None
    """For a stop: whether it follows a hook's answer, if the host says."""
    guest: tuple[str, str] | None
    """If the sender is one that runs Claude Code's hooks too: its name, and the folder of its own hooks."""

    @property
    def awaits_permission(self) -> bool:
        return _MOMENTS.get(self.name.lower()) is Moment.BEFORE


def read(payload: object, name: str | None) -> Event:
    """`name` is the event's, for a host whose payload does not say."""
    said = payload if isinstance(payload, dict) else {}
    name = name or _text(said, "hook_event_name") or "PostToolUse"
    roots = said.get("workspace_roots")
    workspace = native(str(roots[0])) if isinstance(roots, list) and roots else None
    folder = native(_text(said, "cwd") or "") or workspace or os.getcwd()
    moment, files = _MOMENTS.get(name.lower()), list[str]()
    if moment in (Moment.BEFORE, Moment.AFTER):
        moment, files = _of_tool(said, moment, folder)
    repeated = said.get("stop_hook_active")
    return Event(
        None if _is_idle(said, moment, name) else moment,
        name,
        # Copilot gives a subagent a session of its own, but its edits are its parent's to answer for.
        _text(said, "parentAgentId", "parent_agent_id", "session_id", "sessionId", "conversation_id"),
        _text(said, "agent_id", "agentId") or "",
        folder,
        [os.path.join(folder, native(file)) for file in dict.fromkeys(files)],
        _FROM_HOOKS.sub("", _text(said, "prompt") or ""),
        said.get("source") in ("compact", "clear"),
        said.get("source") == "resume",
        None if repeated is None else bool(repeated),
        _guest(said, workspace or folder),
    )


def native(path: str, system: str = os.name) -> str:
    """Cursor spells a Windows path as in a URI, such as `/c:/work`."""
    return _DRIVE.sub(r"\1:", path) if system == "nt" else path


def _is_idle(said: dict[str, Any], moment: Moment | None, name: str) -> bool:
    if moment is Moment.STOP:  # An agent that the user has stopped is not sent back to work.
        return said.get("status") in ("aborted", "error")
    # Gemini sends this before each request, and compacts only where the user has asked for it.
    return name == "PreCompress" and said.get("trigger") != "manual"


def _guest(said: dict[str, Any], workspace: str) -> tuple[str, str] | None:
    if "cursor_version" in said:
        return "cursor", native(os.environ.get("CURSOR_PROJECT_DIR", "")) or workspace
    # The variable alone may be inherited. Claude Code sends no time.
    project = os.environ.get("COPILOT_PROJECT_DIR")
    return ("copilot", project) if project and "timestamp" in said else None


def _of_tool(said: dict[str, Any], moment: Moment, folder: str) -> tuple[Moment | None, list[str]]:
    """Return what a call of a tool is to us, and its files."""
    tool, arguments = (_text(said, "tool_name", "toolName") or "write").lower(), _arguments(said)
    if tool == _DELEGATES:
        return Moment.DELEGATION if moment is Moment.BEFORE else Moment.RETURN, []
    if tool == "enterworktree":
        return Moment.ARRIVAL if moment is Moment.AFTER else None, []
    named = _text(arguments, *_PATH_KEYS)
    if tool in _READS or arguments.get("command") == "view":  # One tool of Copilot's both reads and writes.
        files = [named] if named else []
    elif tool == _SHELL:
        files = shell.files_read(_text(arguments, "command") or "", folder)
    else:
        files = [named] if named else _PATCHED.findall(_text(arguments, *_PATCH_KEYS) or "")
        return (moment, files) if files and _WRITES.search(tool) else (None, [])
    return (Moment.READ, files) if files and moment is Moment.AFTER else (None, [])


def _arguments(said: dict[str, Any]) -> dict[str, Any]:
    given = said.get("tool_input", said.get("toolArgs"))
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            return {"patch": given}
    return given if isinstance(given, dict) else {}


def _text(said: dict[str, Any], *keys: str) -> str | None:
    return next((said[key] for key in keys if isinstance(said.get(key), str) and said[key]), None)
