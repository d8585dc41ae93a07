"""Writes the lists in `editors/`, from the operations' declarations, and the plugin's files."""

import json
from pathlib import Path
from typing import Any

import msgspec

from agent_notes.agent import tools
from agent_notes.ide import commands
from agent_notes.setup.hosts import table

EDITORS = Path(__file__).parents[1] / "editors"


def texts() -> dict[Path, str]:
    listed = _formatted(commands.listed())
    return {
        EDITORS / "dsh/tools.json": _formatted({"tools": tools.everything()}),
        EDITORS / "neovim/lua/an/commands.json": listed,
        EDITORS / "vscode/src/commands.json": listed,
        EDITORS / "vscode/package.json": _formatted(_manifest()),
        EDITORS.parent / "hooks/hooks.json": _formatted(
            {"hooks": {event: [entry] for event, entry in table.claudes_hooks().items()}}
        ),
        EDITORS.parent / ".mcp.json": _formatted({"mcpServers": {"agent-notes": table.SERVER}}),
    }


def _manifest() -> Any:
    """The extension's manifest, with a palette entry for each command and the one to restart the server."""
    manifest = json.loads((EDITORS / "vscode/package.json").read_bytes())
    labels = {command.name: command.label for command in commands.listed()} | {"restart": "Restart Server"}
    manifest["contributes"]["commands"] = [
        {"command": f"agentNotes.{name}", "category": "Agent Notes", "title": label}
        for name, label in labels.items()
    ]
    manifest["contributes"]["menus"]["commandPalette"] = [
        {"command": f"agentNotes.{command.name}", "when": "resourceScheme == file"}
        for command in commands.listed()
        if command.needs_file
    ]
    return manifest


def _formatted(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


if __name__ == "__main__":
    for path, text in texts().items():
        path.write_text(text, encoding="utf-8")
