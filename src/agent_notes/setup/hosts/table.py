"""This table says of each host how a project shows its use, what it needs, and what only its user can do."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agent_notes.base import paths, resources
from agent_notes.base.errors import BadFile
from agent_notes.documents import decision_records, scope
from agent_notes.files.snapshot import PRIVATE, Snapshot
from agent_notes.markdown.text import decode_for_search
from agent_notes.setup import skills
from agent_notes.setup.hosts.parts import (
    NEVER_FAILS,
    Instructions,
    JsonSetting,
    ListLine,
    Part,
    TomlSetting,
    WholeFile,
)

SERVER: dict[str, Any] = {"command": "an", "args": ["mcp"]}
PERSONAL = ".claude/settings.local.json"
"""Claude Code reads this file of the user's even when started in a subfolder, unlike the team's settings."""
PERSONAL_RULE = ListLine(".claude/.gitignore", paths.name(PERSONAL))

_NAME = "agent-notes"
_IMPORT = "@AGENTS.md"
_CLAUDES_WRITERS = "Write|Edit|MultiEdit|NotebookEdit"

Matchers = dict[str, str]
"""`Matchers` map each event to the tools or triggers that it is wanted for, or to "" for all."""


class Host(NamedTuple):
    title: str
    signs: tuple[str, ...]
    parts: Callable[[Snapshot], Iterator[Part]]
    left_to_do: str
    needs_the_root: Callable[[Snapshot], bool] = lambda _: False
    """Whether it loads no hook when it is started in a subfolder."""


def _hook_command(host: str, event: str = "") -> str:
    """Return the `an hook` command line for a host, with an ending that makes it always succeed.

    A host may take a hook's failure as a refusal, and a teammate may have no `an`, or an older one.
    """
    return f"an hook {host} {event} {NEVER_FAILS}" if event else f"an hook {host} {NEVER_FAILS}"


def _nested_hook_entries(host: str, matchers: Matchers) -> dict[str, Any]:
    """Return each event's entry in Claude Code's shape, which has the command inside a list of `hooks`."""
    run = {"hooks": [{"type": "command", "command": _hook_command(host)}]}
    return {event: {"matcher": matcher, **run} if matcher else run for event, matcher in matchers.items()}


def _flat_hook_entries(host: str, matchers: Matchers) -> dict[str, dict[str, Any]]:
    """Return each event's command and matcher. With no matcher, every tool call would wait for two hooks."""
    entries: dict[str, dict[str, Any]] = {}
    for event, matcher in matchers.items():
        run = {"command": _hook_command(host, event)}
        entries[event] = {"matcher": matcher, **run} if matcher else run
    return entries


def _claudes_matchers(writers: str, readers: str) -> Matchers:
    return {
        "SessionStart": "",
        "SubagentStart": "",
        "UserPromptSubmit": "",
        "PreToolUse": writers,
        "PostToolUse": f"{readers}|{writers}",
        "Stop": "",
    }


def claudes_hooks(host: str = "claude") -> dict[str, Any]:
    """Return the entry of Claude Code's settings for each event, which runs `an hook` for `host`."""
    # Copilot and Cursor run these too, and send no `SessionStart` after a compaction.
    matchers = _claudes_matchers(_CLAUDES_WRITERS, "Read|EnterWorktree") | {"PreCompact": ""}
    return _nested_hook_entries(host, matchers)


def _hook_settings(
    path: str, host: str, by_event: dict[str, Any], former_matcher: str = ""
) -> Iterator[JsonSetting]:
    """Yield a setting for each event's entry. `former_matcher` is what version 0.2 wrote for tool events."""
    for event, entry in by_event.items():
        yield JsonSetting(path, ("hooks", event), entry, f"an hook {host}", former_matcher)


def _resolve_symlinks(snapshot: Snapshot, path: str) -> str:
    """Return a file's real path, so that a shared file is written once. Refuse a link to an ignored file."""
    if snapshot.is_symlink_to_ignored(path):
        raise BadFile(path, PRIVATE.cause)
    return snapshot.layout.real(path)


def _instructions_part(snapshot: Snapshot, path: str) -> Instructions:
    lines = resources.template("hosts/instructions.md").replace("@folder", snapshot.dialect.folder)
    if not scope.has_notes(snapshot) and (folders := decision_records.folders(snapshot)):
        template = resources.template("hosts/instructions-records.md")
        lines = template.replace("@folder", "`, `".join(folders) or ".")
    return Instructions(_resolve_symlinks(snapshot, path), lines)


def _skill_parts(snapshot: Snapshot, folder: str = skills.FOLDER) -> Iterator[Part]:
    for path, text in skills.read_bundled_skills(snapshot):
        yield WholeFile(_resolve_symlinks(snapshot, f"{folder}/{path}"), text)


def _claudes_instructions(snapshot: Snapshot) -> Iterator[Part]:
    """Yield the instructions for CLAUDE.md, or for AGENTS.md where CLAUDE.md imports that.

    Claude Code reads AGENTS.md only while there is no CLAUDE.md, so a CLAUDE.md that we create imports it.
    The lines then go into AGENTS.md alone, since other hosts put them there too.
    """
    path = next(filter(snapshot.exists, ("CLAUDE.md", ".claude/CLAUDE.md")), "CLAUDE.md")
    data = snapshot.data(path)
    lines = decode_for_search(data)
    if (data is None and snapshot.exists("AGENTS.md")) or f"start -->\n\n{_IMPORT}\n" in lines:
        yield Instructions(_resolve_symlinks(snapshot, path), _IMPORT)
        path = "AGENTS.md"
    elif _IMPORT in lines.split("\n") and "agent-notes:start" not in lines and path == "CLAUDE.md":
        path = "AGENTS.md"
    yield _instructions_part(snapshot, path)


def _claude_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield from _claudes_instructions(snapshot)
    yield from _skill_parts(snapshot, ".claude/skills")
    yield JsonSetting(".mcp.json", ("mcpServers", _NAME), SERVER)
    yield from _hook_settings(".claude/settings.json", "claude", claudes_hooks(), _CLAUDES_WRITERS)
    if _takes_personal_hooks(snapshot):
        yield PERSONAL_RULE
        yield from personal_hooks()


def personal_hooks() -> Iterator[JsonSetting]:
    return _hook_settings(PERSONAL, "claude", claudes_hooks("claude --personal"))


def _takes_personal_hooks(snapshot: Snapshot) -> bool:
    """Return whether the user's own Claude settings get hooks: at git's top, if untracked and not linked."""
    checkout = snapshot.checkout
    is_at_the_top = checkout.has_git and not checkout.prefix
    has_no_link = all(snapshot.layout.real(path) == path for path in (PERSONAL, PERSONAL_RULE.path))
    return is_at_the_top and has_no_link and PERSONAL not in checkout.tracked


def _codex_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions_part(snapshot, "AGENTS.md")
    yield from _skill_parts(snapshot)
    config = ".codex/config.toml"
    yield TomlSetting(config, ("mcp_servers", _NAME), SERVER)
    for folder in (snapshot.dialect.folder, snapshot.settings.anchors.folder):
        if paths.within(paths.parent(folder), ".agents"):  # Its sandbox makes that folder read-only.
            yield TomlSetting(config, ("sandbox_workspace_write", "writable_roots"), f"../{folder}")
    events = _claudes_matchers("Write|Edit", "Bash")  # Its model reads through the shell.
    entries = _nested_hook_entries("codex", events)
    yield from _hook_settings(".codex/hooks.json", "codex", entries, "Write|Edit")


def _gemini_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions_part(snapshot, "GEMINI.md")
    yield from _skill_parts(snapshot)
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
    entries = _nested_hook_entries("gemini", events)
    yield from _hook_settings(".gemini/settings.json", "gemini", entries, "write_file|replace")


def _opencode_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions_part(snapshot, "AGENTS.md")
    yield from _skill_parts(snapshot)
    path = "opencode.jsonc" if snapshot.exists("opencode.jsonc") else "opencode.json"
    # Otherwise OpenCode adds this line itself, and the file could not be taken out again.
    yield JsonSetting(path, ("$schema",), "https://opencode.ai/config.json")
    yield JsonSetting(path, ("mcp", _NAME), {"type": "local", "command": ["an", "mcp"]})
    yield WholeFile(f".opencode/plugins/{_NAME}.js", resources.template("hosts/opencode.js"))


def _copilot_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions_part(snapshot, "AGENTS.md")
    yield from _skill_parts(snapshot)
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
    entries = _flat_hook_entries("copilot", events)
    hooks = {event: [{"type": "command", **entry}] for event, entry in entries.items()}
    text = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    yield WholeFile(f".github/hooks/{_NAME}.json", text)


def _cursor_parts(snapshot: Snapshot) -> Iterator[Part]:
    yield _instructions_part(snapshot, "AGENTS.md")
    yield from _skill_parts(snapshot)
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
    hooks = _flat_hook_entries("cursor", events)
    # Its limit of five follow-ups is for the whole conversation, and ours never makes a loop.
    hooks["stop"]["loop_limit"] = None
    yield from _hook_settings(".cursor/hooks.json", "cursor", hooks)


HOSTS = {
    "claude": Host(
        "Claude Code",
        (".claude", "CLAUDE.md"),
        _claude_parts,
        "trust this folder, and approve the agent-notes server when asked",
        lambda snapshot: not _takes_personal_hooks(snapshot),
    ),
    "codex": Host("Codex", (".codex",), _codex_parts, "trust this project, and approve its hooks in /hooks"),
    "gemini": Host(
        "Gemini CLI", (".gemini", "GEMINI.md"), _gemini_parts, "and trust this folder", lambda _: True
    ),
    "opencode": Host("OpenCode", (".opencode", "opencode.json", "opencode.jsonc"), _opencode_parts, ""),
    "copilot": Host(
        "Copilot CLI",
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/copilot"),
        _copilot_parts,
        "and trust this folder",
    ),
    "cursor": Host(
        "Cursor",
        (".cursor", ".cursorrules"),
        _cursor_parts,
        "and turn the agent-notes server on in its settings",
    ),
}
