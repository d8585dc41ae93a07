"""The commands through which an agent's host reaches the engine."""

import importlib.util
import json
import os
import sys
from typing import Any

import click

from agent_notes.agent import hooks, tools
from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.cli import options, output


@click.command()
@options.common()
def mcp(root: str | None, output_format: str) -> None:
    """Run the MCP server on stdio.

    \b
    claude mcp add agent-notes -- an mcp
    """
    if not importlib.util.find_spec("mcp"):
        raise CannotRun('the MCP server is an extra; in a clone of Agent Notes, run `pip install ".[mcp]"`')
    from agent_notes.mcp.server import serve

    serve(paths.checked_root(root))


@click.group()
def tool() -> None:
    """List or call the tools that agents get."""


@tool.command("list")
@click.option(
    "--all", "everything", is_flag=True, help="Also the tools of formats that this project does not use."
)
@options.common()
def list_tools(everything: bool, root: str | None, output_format: str) -> None:
    """List the tools on offer here. JSON gives their schemas."""
    found = tools.everything() if everything else tools.offered(root)
    if output_format == "json":
        output.json({"tools": found})
    else:
        output.lines(f"{tool.name:16} {tool.description}" for tool in found)


@tool.command("call")
@click.argument("name")
@options.common()
def call_tool(name: str, root: str | None, output_format: str) -> None:
    """Call a tool, with a JSON object of arguments on standard input.

    Exits with 0 whenever the tool answered; `ok` in the answer says how it went.
    """
    answer = tools.call(root, name, _read_json(), in_conversation=True)
    if output_format == "json":
        output.json(answer)
    else:
        output.lines([answer.text])


@click.group()
def hook() -> None:
    """Guard and check the files that an agent edits."""


@hook.command("before-edit")
@click.argument("path", type=options.PATH)
@options.common()
def before_edit(path: str, root: str | None, output_format: str) -> None:
    """Exit with 1 and say why, if PATH may not be written."""
    reason = hooks.before_edit(root, path)
    _answer(reason, output_format)
    sys.exit(1 if reason else 0)


@hook.command("after-edit")
@click.argument("path", type=options.PATH)
@options.common()
def after_edit(path: str, root: str | None, output_format: str) -> None:
    """Print the findings that concern PATH, if there are any."""
    _answer(hooks.after_edit(root, path), output_format)


@hook.command()
@options.common()
def claude(root: str | None, output_format: str) -> None:
    """Both checks, as a PreToolUse and PostToolUse hook of Claude Code."""
    event = _read_json()
    edit = event.get("tool_input") if isinstance(event, dict) else None
    named = (edit.get("file_path") or edit.get("path")) if isinstance(edit, dict) else None
    if not isinstance(named, str):
        return
    folder = str(event.get("cwd") or os.getcwd())
    file = os.path.join(folder, named)
    root = root or hooks.root_of(file, folder)
    answer: dict[str, str] = {}
    if event.get("hook_event_name") == "PreToolUse":
        if reason := hooks.before_edit(root, file):
            answer = {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }
    elif text := hooks.after_edit(root, file):
        answer = {"hookEventName": "PostToolUse", "additionalContext": text}
    if answer:
        output.json({"hookSpecificOutput": answer})


def _answer(text: str | None, output_format: str) -> None:
    if output_format == "json":
        output.json({"text": text})
    elif text:
        output.lines([text])


def _read_json() -> Any:
    try:
        return json.loads((b"" if sys.stdin.isatty() else sys.stdin.buffer.read()).strip() or b"{}")
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"standard input is not JSON: {error}") from None
