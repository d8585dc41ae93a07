"""The hooks for a host that `an setup` does not know: one command for each moment."""

import sys
from collections.abc import Callable
from typing import Any

import click

from agent_notes.agent import hooks
from agent_notes.agent.contexts import Context
from agent_notes.agent.conversations import Conversation
from agent_notes.cli import options, output

Command = Callable[..., None]


def _in_context(command: Command) -> Command:
    """Add the options that say who is listening. `_context` reads them."""
    conversation = click.option("--conversation", metavar="ID", help="The host's name for the conversation.")
    agent = click.option("--agent", metavar="ID", default="", help="The subagent's, if it is one.")
    return conversation(agent(options.common()(command)))


def _context(given: dict[str, Any]) -> Context:
    return Context(Conversation(given["conversation"]), given["agent"])


@click.command()
@click.option("--compacted", is_flag=True, help="The context was compacted, so all is to be told again.")
@_in_context
def start(compacted: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Print a line or two on the notes, as a context starts."""
    context = _context(given)
    if compacted:
        context.compact()
    _answer(hooks.start(root, context), output_format)


@click.command()
@_in_context
def prompt(root: str | None, output_format: str, **given: Any) -> None:
    """Print the rejections that the request on standard input names."""
    _answer(hooks.prompt(root, options.text_from_stdin(), ".", _context(given), workers=True), output_format)


@click.command()
@click.argument("path", type=options.PATH)
@_in_context
def decisions(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Print the decisions that bind PATH, once in a context."""
    _answer(hooks.decisions(root or hooks.root_of(path, "."), path, _context(given)), output_format)


@click.command("before-edit")
@click.argument("path", type=options.PATH)
@_in_context
def before_edit(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Exit with 1 and say why, if PATH may not be written."""
    reason = hooks.before_edit(root or hooks.root_of(path, "."), path)
    _answer(reason, output_format)
    sys.exit(1 if reason else 0)


@click.command("after-edit")
@click.argument("path", type=options.PATH)
@_in_context
def after_edit(path: str, root: str | None, output_format: str, **given: Any) -> None:
    """Print what the edit of PATH broke or goes against, if anything."""
    _answer(hooks.after_edit(root or hooks.root_of(path, "."), [path], _context(given)), output_format)


@click.command()
@_in_context
def stop(root: str | None, output_format: str, **given: Any) -> None:
    """Print what the conversation's own changes left unanswered, once."""
    _answer(hooks.stop(_context(given), workers=True), output_format)


def _answer(text: str | None, output_format: str) -> None:
    output.either({"text": text}, [text] if text else [], output_format)


COMMANDS = {
    command.name or "": command for command in (start, prompt, decisions, before_edit, after_edit, stop)
}
