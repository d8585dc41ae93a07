"""This module parses a hook's payload into one `Event`, since keys differ between hosts and versions."""

import json
import os
import re
from enum import Enum, auto
from typing import Any, NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.hook import shell

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_PATCHED = lazy_regex(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
# A host may call a hook for every tool, and one that only lists or searches takes a path too.
_WRITE_TOOL = lazy_regex(r"write|edit|create|replace|patch|delete|insert", re.IGNORECASE)
_READ_TOOLS = ("read", "read_file", "view")
_SHELL_TOOL = "bash"
_SUBAGENT_TOOL = "invoke_agent"
_HOOK_CONTEXT = lazy_regex(r"\A<hook_context>.*?</hook_context>", re.DOTALL)
"""Gemini puts what the hooks said at the start in front of the first prompt."""
_DRIVE = lazy_regex(r"\A/([A-Za-z])(?::|%3[Aa])(?=/|\Z)")


class Moment(Enum):
    START = auto()
    PROMPT = auto()
    READ = auto()
    BEFORE = auto()
    """A file is about to be written."""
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
    """The kind of event, or None if the hooks ignore it."""
    name: str
    """The host's name for the event."""
    conversation: str | None
    agent: str
    """The subagent's name, if the event is a subagent's and the host says so."""
    folder: str
    files: list[str]
    """The absolute paths of the files that the tool reads or writes."""
    prompt: str
    is_emptied: bool
    """Whether a start follows a compaction, or the user has cleared the context."""
    is_resumed: bool
    is_repeated: bool | None
    """Whether a stop follows a hook's answer, or None if the host does not say."""
    guest: tuple[str, str] | None
    """The name and project folder of the sender, if it is another host that runs Claude Code's hooks too."""

    @property
    def awaits_permission(self) -> bool:
        """Whether the event comes before a tool's call, which the hook may allow or refuse."""
        return _MOMENTS.get(self.name.lower()) is Moment.BEFORE


def parse_event(payload: object, name: str | None) -> Event:
    """Parse a host's JSON payload. `name` is the event's name, for a host whose payload does not give it."""
    fields = payload if isinstance(payload, dict) else {}
    name = name or _get_string(fields, "hook_event_name") or "PostToolUse"
    roots = fields.get("workspace_roots")
    workspace = native_path(str(roots[0])) if isinstance(roots, list) and roots else None
    folder = native_path(_get_string(fields, "cwd") or "") or workspace or os.getcwd()
    moment, files = _MOMENTS.get(name.lower()), list[str]()
    if moment in (Moment.BEFORE, Moment.AFTER):
        moment, files = _classify_call(fields, moment, folder)
    repeated = fields.get("stop_hook_active")
    return Event(
        None if _is_ignored(fields, moment, name) else moment,
        name,
        # Copilot gives a subagent a session of its own, but its edits are its parent's to answer for.
        _get_string(fields, "parentAgentId", "parent_agent_id", "session_id", "sessionId", "conversation_id"),
        _get_string(fields, "agent_id", "agentId") or "",
        folder,
        [os.path.join(folder, native_path(file)) for file in dict.fromkeys(files)],
        _HOOK_CONTEXT.sub("", _get_string(fields, "prompt") or ""),
        fields.get("source") in ("compact", "clear"),
        fields.get("source") == "resume",
        None if repeated is None else bool(repeated),
        _detect_guest_host(fields, workspace or folder),
    )


def native_path(path: str, system: str = os.name) -> str:
    """Return a path as the system spells it. Cursor spells a Windows path as in a URI, such as `/c:/work`."""
    return _DRIVE.sub(r"\1:", path) if system == "nt" else path


def _is_ignored(fields: dict[str, Any], moment: Moment | None, name: str) -> bool:
    """Return whether the event is a stop after an abort or an error, or a compaction that does not happen."""
    if moment is Moment.STOP:  # An agent that the user has stopped is not sent back to work.
        return fields.get("status") in ("aborted", "error")
    # Gemini sends this before each request, and compacts only where the user has asked for it.
    return name == "PreCompress" and fields.get("trigger") != "manual"


def _detect_guest_host(fields: dict[str, Any], workspace: str) -> tuple[str, str] | None:
    """Return the sender's name and project folder if it is Cursor or Copilot, or else None."""
    if "cursor_version" in fields:
        return "cursor", native_path(os.environ.get("CURSOR_PROJECT_DIR", "")) or workspace
    # The variable alone may be inherited. Claude Code sends no time.
    project = os.environ.get("COPILOT_PROJECT_DIR")
    return ("copilot", project) if project and "timestamp" in fields else None


def _classify_call(fields: dict[str, Any], moment: Moment, folder: str) -> tuple[Moment | None, list[str]]:
    """Return the moment that a tool's call stands for, or None if it is ignored, and the call's files."""
    tool = (_get_string(fields, "tool_name", "toolName") or "write").lower()
    arguments = _tool_arguments(fields)
    if tool == _SUBAGENT_TOOL:
        return Moment.DELEGATION if moment is Moment.BEFORE else Moment.RETURN, []
    if tool == "enterworktree":
        return Moment.ARRIVAL if moment is Moment.AFTER else None, []
    named = _get_string(arguments, *_PATH_KEYS)
    # One tool of Copilot's both reads and writes.
    if tool in _READ_TOOLS or arguments.get("command") == "view":
        files = [named] if named else []
    elif tool == _SHELL_TOOL:
        files = shell.files_read(_get_string(arguments, "command") or "", folder)
    else:
        files = [named] if named else _PATCHED.findall(_get_string(arguments, *_PATCH_KEYS) or "")
        return (moment, files) if files and _WRITE_TOOL.search(tool) else (None, [])
    return (Moment.READ, files) if files and moment is Moment.AFTER else (None, [])


def _tool_arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a tool call's arguments from a host's event. A string that is no JSON is taken as a patch."""
    given = fields.get("tool_input", fields.get("toolArgs"))
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            return {"patch": given}
    return given if isinstance(given, dict) else {}


def _get_string(fields: dict[str, Any], *keys: str) -> str | None:
    """Return the first value at one of these keys that is a non-empty string, or None."""
    return next((fields[key] for key in keys if isinstance(fields.get(key), str) and fields[key]), None)
