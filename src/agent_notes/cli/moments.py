"""The `an hook` commands for a host that `an setup` does not know, one for each moment."""

import sys
from collections.abc import Callable
from typing import Any

import click

from agent_notes.agent import file_hooks, hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation
from agent_notes.check.runner import open_project
from agent_notes.cli import options, output, stdin

Command = Callable[..., None]


def _with_context_options(command: Command) -> Command:
    """Add `--conversation`, `--agent` and the common options to a command. `_load_context` reads them."""
    conversation = click.option("--conversation", metavar="ID", help="The host's name for the conversation.")
    agent = click.option("--agent", metavar="ID", default="", help="The subagent's, if it is one.")
    return conversation(agent(options.common()(command)))


def _load_context(given: dict[str, Any]) -> Context:
    return Context(Conversation(given["conversation"]), given["agent"])


@click.command()
@click.option("--compacted", is_flag=True, help="The context was compacted, so all is to be told again.")
@_with_context_options
def start(compacted: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Print a line or two on the notes, as a context starts."""
    context = _load_context(given)
    if compacted:
        context.compact()
    _print_text(hooks.start(root, context), output_format)


@click.command()
@_with_context_options
def prompt(root: str | None, output_format: str, **given: Any) -> None:
    """Print the rejections that the request on standard input names."""
    text = hooks.prompt(root, stdin.read_if_piped(), ".", _load_context(given), workers=True)
    _print_text(text, output_format)


@click.command()
@click.argument("path", type=options.PATH)
@_with_context_options
def decisions(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Print the decisions that bind PATH, once in a context."""
    snapshot, context = open_project(root or file_hooks.root_of(path, ".")), _load_context(given)
    file_hooks.update_mark(snapshot, path, context)
    _print_text(file_hooks.decisions(snapshot, path, context), output_format)


@click.command("before-edit")
@click.argument("path", type=options.PATH)
@_with_context_options
def before_edit(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Exit with 1 and say why, if PATH may not be written."""
    snapshot = file_hooks.open_unless_broken(root or file_hooks.root_of(path, "."))
    reason = file_hooks.before_edit(snapshot, path) if snapshot else None
    _print_text(reason, output_format)
    sys.exit(1 if reason else 0)


@click.command("after-edit")
@click.argument("path", type=options.PATH)
@_with_context_options
def after_edit(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Print what the edit of PATH broke or goes against, if anything."""
    text = hooks.after_edit(root or file_hooks.root_of(path, "."), [path], _load_context(given))
    _print_text(text, output_format)


@click.command()
@_with_context_options
def stop(root: str | None, output_format: str, **given: Any) -> None:
    """Print what the conversation's own changes left unanswered, once."""
    _print_text(hooks.stop(_load_context(given), workers=True), output_format)


def _print_text(text: str | None, output_format: str) -> None:
    output.either({"text": text}, [text] if text else [], output_format)


COMMANDS = {
    command.name or "": command for command in (start, prompt, decisions, before_edit, after_edit, stop)
}
