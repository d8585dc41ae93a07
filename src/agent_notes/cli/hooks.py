"""`an hook`: what a coding agent's host runs around the agent's work."""

import sys
from collections.abc import Callable

import click
import msgspec

from agent_notes.agent import hooks
from agent_notes.agent.conversations import Conversation
from agent_notes.cli import options, output
from agent_notes.hook import answering, events
from agent_notes.hook.hosts import PROTOCOLS

_conversation = click.option("--conversation", metavar="ID", help="The host's name for the conversation.")


@click.group()
def hook() -> None:
    """Guard and check the files that an agent edits.

    `an setup` wires the commands that are named for hosts. The others are for any other host.
    """


@hook.command()
@_conversation
@options.common()
def start(conversation: str | None, root: str | None, output_format: str) -> None:
    """Print a line or two on the notes, as a conversation starts."""
    _answer(hooks.start(root, Conversation(conversation)), output_format)


@hook.command("before-edit")
@click.argument("path", type=options.PATH)
@options.common()
def before_edit(path: str, root: str | None, output_format: str) -> None:
    """Exit with 1 and say why, if PATH may not be written."""
    reason = hooks.before_edit(root or hooks.root_of(path, "."), path)
    _answer(reason, output_format)
    sys.exit(1 if reason else 0)


@hook.command()
@click.argument("path", type=options.PATH)
@_conversation
@options.common()
def decisions(path: str, conversation: str | None, root: str | None, output_format: str) -> None:
    """Print the decisions behind PATH, once in a conversation."""
    _answer(
        hooks.decisions(root or hooks.root_of(path, "."), path, Conversation(conversation)), output_format
    )


@hook.command("after-edit")
@click.argument("path", type=options.PATH)
@_conversation
@options.common()
def after_edit(path: str, conversation: str | None, root: str | None, output_format: str) -> None:
    """Print the findings that concern PATH, if there are any."""
    _answer(hooks.after_edit(root or hooks.root_of(path, "."), path), output_format)


@hook.command()
@_conversation
@options.common()
def stop(conversation: str | None, root: str | None, output_format: str) -> None:
    """Print what the conversation's own changes broke, once."""
    _answer(hooks.stop(Conversation(conversation), workers=True), output_format)


def _answer(text: str | None, output_format: str) -> None:
    output.either({"text": text}, [text] if text else [], output_format)


def _for_host(host: str) -> Callable[..., None]:
    @click.argument("event", required=False)
    @options.common()
    def answer(event: str | None, root: str | None, output_format: str) -> None:
        try:
            heard = events.read(options.json_from_stdin(), event)
            reply = heard and answering.reply(PROTOCOLS[host], heard, root)
        except (
            Exception
        ) as error:  # Hosts take a failure as a refusal, and a fault of ours must stop no edit.
            output.complain("an hook", str(error) or type(error).__name__)
            return
        if reply:
            output.result(f"{msgspec.json.encode(reply).decode()}\n")

    return answer


for _host in PROTOCOLS:
    hook.command(_host, help=f"Answer the event that {_host} gives on standard input.")(_for_host(_host))
