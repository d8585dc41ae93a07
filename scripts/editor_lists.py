"""Writes the lists in `editors/`, the plugin's files, and each copy of the version."""

import json
from pathlib import Path
from typing import Any

import msgspec

from agent_notes.agent import tools
from agent_notes.base import paths
from agent_notes.base.version import VERSION
from agent_notes.documents import decision_records
from agent_notes.ide import commands
from agent_notes.setup.hosts import table

EDITORS = Path(__file__).parents[1] / "editors"
_OTHER_MANIFESTS = (EDITORS.parent / "package.json", EDITORS.parent / ".claude-plugin/plugin.json")

# The extension's commands that are no operation, each with its title.
_OWN_COMMANDS = {
    "undo": "Undo the Last Change",
    "search": "Search Notes",
    "clearSearch": "Clear the Search",
    "why": "Show the Decisions About This File",
    "review": "Review the Changes Against the Decisions",
    "stale": "Show Stale Mentions",
    "install": "Install the Extension's Own Copy of an",
    "restart": "Restart Server",
}
_ICONS = {"new": "$(add)", "search": "$(search)", "clearSearch": "$(clear-all)"}


def texts() -> dict[Path, str]:
    listed = _formatted(commands.list_commands())
    return {
        EDITORS / "dsh/tools.json": _formatted({"tools": tools.all_tools()}),
        EDITORS / "neovim/lua/an/commands.json": listed,
        EDITORS / "neovim/lua/an/version.lua": f"return '{VERSION}'\n",
        EDITORS / "vscode/src/commands.json": listed,
        EDITORS / "neovim/lua/an/record-signs.json": _formatted(_record_signs()),
        EDITORS / "vscode/src/record-signs.json": _formatted(_record_signs()),
        EDITORS / "vscode/package.json": _formatted(_manifest()),
        EDITORS.parent / "hooks/hooks.json": _formatted(
            {"hooks": {event: [entry] for event, entry in table.claudes_hooks().items()}}
        ),
        EDITORS.parent / ".mcp.json": _formatted({"mcpServers": {"agent-notes": table.SERVER}}),
        **{path: _formatted(_with_version(path)) for path in _OTHER_MANIFESTS},
    }


def _with_version(manifest: Path) -> Any:
    """Return what a JSON manifest holds, with the engine's version in place of its own."""
    return json.loads(manifest.read_bytes()) | {"version": VERSION}


def _record_signs() -> list[str]:
    """Return the paths at a repository's top that make it worth starting the server to look for records."""
    spellings = (
        spelling
        for name in decision_records.USUAL_NAMES
        for spelling in (name, name.replace("adr", "ADR").replace("decisions", "Decisions"))
    )
    usual = (paths.join(parent, name) for name in spellings for parent in decision_records.USUAL_PARENTS)
    return [*decision_records.TOOLS_FILES, *usual]


def _manifest() -> Any:
    """The extension's manifest, with each command in the palette and in the menu of a listed note."""
    manifest = _with_version(EDITORS / "vscode/package.json")
    labels = {command.name: command.label for command in commands.list_commands()} | _OWN_COMMANDS
    manifest["contributes"]["commands"] = [
        {"command": f"agentNotes.{name}", "category": "Agent Notes", "title": label}
        | ({"icon": _ICONS[name]} if name in _ICONS else {})
        for name, label in labels.items()
    ]
    on_a_file = [command.name for command in commands.list_commands() if command.needs_file]
    manifest["contributes"]["menus"]["commandPalette"] = [
        *({"command": f"agentNotes.{name}", "when": "resourceScheme == file"} for name in on_a_file),
        {"command": "agentNotes.clearSearch", "when": "agentNotes.isSearching"},
    ]
    # As in the light bulb, what cannot be undone comes last.
    in_menu = sorted(on_a_file, key=lambda name: bool(commands.declarations()[name].finality))
    manifest["contributes"]["menus"]["view/item/context"] = [
        {"command": f"agentNotes.{name}", "when": f"viewItem =~ /,an:{name},/", "group": f"note@{place}"}
        for place, name in enumerate(in_menu)
    ]
    return manifest


def _formatted(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


if __name__ == "__main__":
    for path, text in texts().items():
        path.write_text(text, encoding="utf-8", newline="\n")
