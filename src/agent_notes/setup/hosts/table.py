"""Each host: how a project shows that it is used, what it needs, and what only its user can do."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agent_notes.base import paths, resources
from agent_notes.base.errors import BadFile
from agent_notes.files.snapshot import PRIVATE, Snapshot
from agent_notes.markdown.text import searchable
from agent_notes.setup import skills
from agent_notes.setup.hosts.parts import Instructions, JsonSetting, Part, TomlSetting, WholeFile

SERVER: dict[str, Any] = {"command": "an", "args": ["mcp"]}

_NAME = "agent-notes"
_IMPORT = "@AGENTS.md"


class Host(NamedTuple):
    title: str
    signs: tuple[str, ...]
    parts: Callable[[Snapshot], Iterator[Part]]
    left_to_do: str


def _command(host: str, event: str = "") -> str:
    """A host may take a hook's failure as a refusal, and a teammate may have no `an`, or an older one."""
    return " ".join(filter(None, ("an hook", host, event, "|| exit 0")))


def _in_claudes_shape(
    host: str, start: str, around: tuple[str, str], stop: str, writers: str
) -> dict[str, Any]:
    run = {"hooks": [{"type": "command", "command": _command(host)}]}
    return {start: run, **{event: {"matcher": writers, **run} for event in around}, stop: run}


def claudes_hooks() -> dict[str, Any]:
    return _in_claudes_shape(
        "claude", "SessionStart", ("PreToolUse", "PostToolUse"), "Stop", "Write|Edit|MultiEdit|NotebookEdit"
    )


def _hooks(path: str, host: str, by_event: dict[str, Any]) -> Iterator[Part]:
    return (
        JsonSetting(path, ("hooks", event), entry, f"an hook {host}") for event, entry in by_event.items()
    )


def _real(snapshot: Snapshot, path: str) -> str:
    """Hosts often share a file through a symlink, and it is then written once."""
    if snapshot.is_lure(path):
        raise BadFile(path, PRIVATE.cause)
    return snapshot.layout.real(path)


def _instructions(snapshot: Snapshot, path: str) -> Instructions:
    lines = resources.template("hosts/instructions.md").replace("@folder", snapshot.dialect.folder)
    return Instructions(_real(snapshot, path), lines)


def _skills(snapshot: Snapshot, folder: str = skills.FOLDER) -> Iterator[Part]:
    return (WholeFile(_real(snapshot, f"{folder}/{path}"), text) for path, text in skills.ours(snapshot))


def _claudes_instructions(snapshot: Snapshot) -> Iterator[Part]:
    """It reads AGENTS.md only while there is no CLAUDE.md, so a new one imports that.

    Where AGENTS.md is imported, the lines go there alone, since other hosts put them there too.
    """
    path = next(filter(snapshot.exists, ("CLAUDE.md", ".claude/CLAUDE.md")), "CLAUDE.md")
    own = snapshot.data(path)
    lines = searchable(own)
    if (own is None and snapshot.exists("AGENTS.md")) or f"start -->\n\n{_IMPORT}\n" in lines:
        yield Instructions(_real(snapshot, path), _IMPORT)
        path = "AGENTS.md"
    elif _IMPORT in lines.split("\n") and "agent-notes:start" not in lines and path == "CLAUDE.md":
        path = "AGENTS.md"
    yield _instructions(snapshot, path)


def _claude(snapshot: Snapshot) -> Iterator[Part]:
    yield from _claudes_instructions(snapshot)
    yield from _skills(snapshot, ".claude/skills")
    yield JsonSetting(".mcp.json", ("mcpServers", _NAME), SERVER)
    yield from _hooks(".claude/settings.json", "claude", claudes_hooks())


def _codex(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    yield TomlSetting(".codex/config.toml", ("mcp_servers", _NAME), SERVER)
    for folder in (snapshot.dialect.folder, snapshot.settings.anchors.folder):
        if paths.within(paths.parent(folder), ".agents"):  # Its sandbox makes that folder read-only.
            yield TomlSetting(
                ".codex/config.toml", ("sandbox_workspace_write", "writable_roots"), f"../{folder}"
            )
    yield from _hooks(
        ".codex/hooks.json",
        "codex",
        _in_claudes_shape("codex", "SessionStart", ("PreToolUse", "PostToolUse"), "Stop", "Write|Edit"),
    )


def _gemini(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "GEMINI.md")
    yield from _skills(snapshot)
    yield JsonSetting(".gemini/settings.json", ("mcpServers", _NAME), SERVER)
    events = _in_claudes_shape(
        "gemini", "SessionStart", ("BeforeTool", "AfterTool"), "AfterAgent", "write_file|replace"
    )
    yield from _hooks(".gemini/settings.json", "gemini", events)


def _opencode(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    path = "opencode.jsonc" if snapshot.exists("opencode.jsonc") else "opencode.json"
    # Otherwise OpenCode adds this line itself, and the file could not be taken out again.
    yield JsonSetting(path, ("$schema",), "https://opencode.ai/config.json")
    yield JsonSetting(path, ("mcp", _NAME), {"type": "local", "command": ["an", "mcp"]})
    yield WholeFile(f".opencode/plugins/{_NAME}.js", resources.template("hosts/opencode.js"))


def _copilot(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    yield JsonSetting(".mcp.json", ("mcpServers", _NAME), SERVER)
    # With no matcher, every read and search would wait for two hooks.
    writers = {"matcher": "create|edit|apply_patch|str_replace_editor"}
    events = {"sessionStart": {}, "preToolUse": writers, "postToolUse": writers, "agentStop": {}}
    hooks = {
        event: [{"type": "command", **only, "command": _command("copilot", event)}]
        for event, only in events.items()
    }
    yield WholeFile(
        f".github/hooks/{_NAME}.json", json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    )


def _cursor(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    server = SERVER | {"args": ["mcp", "--root", "${workspaceFolder}"]}
    yield JsonSetting(".cursor/mcp.json", ("mcpServers", _NAME), server)
    yield JsonSetting(".cursor/hooks.json", ("version",), 1)
    events = ("sessionStart", "preToolUse", "postToolUse", "stop")
    yield from _hooks(
        ".cursor/hooks.json", "cursor", {event: {"command": _command("cursor", event)} for event in events}
    )


HOSTS = {
    "claude": Host(
        "Claude Code",
        (".claude", "CLAUDE.md"),
        _claude,
        "trust this folder, and approve the agent-notes server when asked",
    ),
    "codex": Host("Codex", (".codex",), _codex, "trust this project, and approve its hooks in /hooks"),
    "gemini": Host("Gemini CLI", (".gemini", "GEMINI.md"), _gemini, "and trust this folder"),
    "opencode": Host("OpenCode", (".opencode", "opencode.json", "opencode.jsonc"), _opencode, ""),
    "copilot": Host(
        "Copilot CLI",
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/copilot"),
        _copilot,
        "and trust this folder",
    ),
    "cursor": Host(
        "Cursor", (".cursor", ".cursorrules"), _cursor, "and turn the agent-notes server on in its settings"
    ),
}
