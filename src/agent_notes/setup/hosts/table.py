"""Each host: how a project shows that it is used, what it needs, and what only its user can do."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agent_notes.base import paths, resources
from agent_notes.base.errors import BadFile
from agent_notes.documents import decision_records, scope
from agent_notes.files.snapshot import PRIVATE, Snapshot
from agent_notes.markdown.text import searchable
from agent_notes.setup import skills
from agent_notes.setup.hosts.parts import (
    NEVER_FAILS,
    Instructions,
    JsonSetting,
    Line,
    Part,
    TomlSetting,
    WholeFile,
)

SERVER: dict[str, Any] = {"command": "an", "args": ["mcp"]}
PERSONAL = ".claude/settings.local.json"
"""Started in a subfolder, Claude Code reads this from the repository's top, and not the team's settings."""
PERSONAL_RULE = Line(".claude/.gitignore", paths.name(PERSONAL))

_NAME = "agent-notes"
_IMPORT = "@AGENTS.md"
_CLAUDES_WRITERS = "Write|Edit|MultiEdit|NotebookEdit"

Matchers = dict[str, str]
"""Each event, with the tools or triggers that it is wanted for. Empty for all."""


class Host(NamedTuple):
    title: str
    signs: tuple[str, ...]
    parts: Callable[[Snapshot], Iterator[Part]]
    left_to_do: str
    needs_the_root: Callable[[Snapshot], bool] = lambda _: False
    """Whether it loads no hook when it is started in a subfolder."""


def _command(host: str, event: str = "") -> str:
    """A host may take a hook's failure as a refusal, and a teammate may have no `an`, or an older one."""
    return " ".join(filter(None, ("an hook", host, event, NEVER_FAILS)))


def _in_claudes_shape(host: str, matchers: Matchers) -> dict[str, Any]:
    run = {"hooks": [{"type": "command", "command": _command(host)}]}
    return {event: {"matcher": matcher, **run} if matcher else run for event, matcher in matchers.items()}


def _flat(host: str, matchers: Matchers) -> dict[str, dict[str, Any]]:
    """With no matcher, every search and command would wait for two hooks."""
    return {
        event: ({"matcher": matcher} if matcher else {}) | {"command": _command(host, event)}
        for event, matcher in matchers.items()
    }


def _claudes_events(writers: str, readers: str) -> Matchers:
    return {
        "SessionStart": "",
        "SubagentStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": writers,
        "PostToolUse": f"{readers}|{writers}",
        "Stop": "",
    }


def claudes_hooks(host: str = "claude") -> dict[str, Any]:
    # Copilot and Cursor run these too, and send no `SessionStart` after a compaction.
    return _in_claudes_shape(
        host, _claudes_events(_CLAUDES_WRITERS, "Read|EnterWorktree") | {"PreCompact": ""}
    )


def _hooks(path: str, host: str, by_event: dict[str, Any], former_matcher: str = "") -> Iterator[JsonSetting]:
    """`former_matcher` is the one that version 0.2 wrote for a tool's events."""
    for event, entry in by_event.items():
        yield JsonSetting(path, ("hooks", event), entry, f"an hook {host}", former_matcher)


def _real(snapshot: Snapshot, path: str) -> str:
    """Hosts often share a file through a symlink, and it is then written once."""
    if snapshot.is_lure(path):
        raise BadFile(path, PRIVATE.cause)
    return snapshot.layout.real(path)


def _instructions(snapshot: Snapshot, path: str) -> Instructions:
    lines = resources.template("hosts/instructions.md").replace("@folder", snapshot.dialect.folder)
    if not scope.has_notes(snapshot) and (folders := decision_records.folders(snapshot)):
        lines = resources.template("hosts/instructions-records.md").replace(
            "@folder", "`, `".join(folders) or "."
        )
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
    yield from _hooks(".claude/settings.json", "claude", claudes_hooks(), _CLAUDES_WRITERS)
    if _takes_personal_hooks(snapshot):
        yield PERSONAL_RULE
        yield from personal_hooks()


def personal_hooks() -> Iterator[JsonSetting]:
    return _hooks(PERSONAL, "claude", claudes_hooks("claude --personal"))


def _takes_personal_hooks(snapshot: Snapshot) -> bool:
    checkout = snapshot.checkout
    is_at_the_top = checkout.has_git and not checkout.prefix
    has_no_link = all(snapshot.layout.real(path) == path for path in (PERSONAL, PERSONAL_RULE.path))
    return is_at_the_top and has_no_link and PERSONAL not in checkout.tracked


def _codex(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    yield TomlSetting(".codex/config.toml", ("mcp_servers", _NAME), SERVER)
    for folder in (snapshot.dialect.folder, snapshot.settings.anchors.folder):
        if paths.within(paths.parent(folder), ".agents"):  # Its sandbox makes that folder read-only.
            yield TomlSetting(
                ".codex/config.toml", ("sandbox_workspace_write", "writable_roots"), f"../{folder}"
            )
    events = _claudes_events("Write|Edit", "Bash")  # Its model reads through the shell.
    yield from _hooks(".codex/hooks.json", "codex", _in_claudes_shape("codex", events), "Write|Edit")


def _gemini(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "GEMINI.md")
    yield from _skills(snapshot)
    yield JsonSetting(".gemini/settings.json", ("mcpServers", _NAME), SERVER)
    # A subagent's events look like its parent's, so only the call that starts it tells them apart.
    events = {
        "SessionStart": "",
        "BeforeAgent": "",
        "BeforeTool": "write_file|replace|invoke_agent",
        "AfterTool": "read_file|write_file|replace|invoke_agent",
        "PreCompress": "manual",
        "AfterAgent": "",
    }
    yield from _hooks(
        ".gemini/settings.json", "gemini", _in_claudes_shape("gemini", events), "write_file|replace"
    )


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
    writers = "create|edit|apply_patch|str_replace_editor"
    events = {
        "sessionStart": "",
        "subagentStart": "",
        "userPromptSubmitted": "",
        "preToolUse": writers,
        "postToolUse": f"view|{writers}",
        "preCompact": "",
        "agentStop": "",
    }
    hooks = {event: [{"type": "command", **entry}] for event, entry in _flat("copilot", events).items()}
    yield WholeFile(
        f".github/hooks/{_NAME}.json", json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    )


def _cursor(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions(snapshot, "AGENTS.md")
    yield from _skills(snapshot)
    server = SERVER | {"args": ["mcp", "--root", "${workspaceFolder}"]}
    yield JsonSetting(".cursor/mcp.json", ("mcpServers", _NAME), server)
    yield JsonSetting(".cursor/hooks.json", ("version",), 1)
    events = {
        "sessionStart": "",
        "beforeSubmitPrompt": "",
        "preToolUse": "Write|Delete",
        "postToolUse": "Read|Write|Delete",
        "preCompact": "",
        "stop": "",
    }
    hooks = _flat("cursor", events)
    # Its limit of five follow-ups is for the whole conversation, and ours never makes a loop.
    hooks["stop"]["loop_limit"] = None
    yield from _hooks(".cursor/hooks.json", "cursor", hooks)


HOSTS = {
    "claude": Host(
        "Claude Code",
        (".claude", "CLAUDE.md"),
        _claude,
        "trust this folder, and approve the agent-notes server when asked",
        lambda snapshot: not _takes_personal_hooks(snapshot),
    ),
    "codex": Host("Codex", (".codex",), _codex, "trust this project, and approve its hooks in /hooks"),
    "gemini": Host("Gemini CLI", (".gemini", "GEMINI.md"), _gemini, "and trust this folder", lambda _: True),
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
