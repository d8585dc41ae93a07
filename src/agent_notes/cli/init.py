"""`an init` sets a project up, and on a terminal offers to run the commands that it names."""

import contextlib
import sys

import click

import agent_notes
from agent_notes.base.errors import Error, HasSkeleton, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import printable
from agent_notes.cli import options, output
from agent_notes.config import presets


@click.command()
@click.option("--preset", type=click.Choice(presets.names()), help="The dialect to write notes in.")
@click.option(
    "--force", is_flag=True, help="Overwrite an existing README and instructions. Notes are never touched."
)
@options.writing
def init(preset: str | None, force: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Set a project up, whatever it has so far.

    Writes the notes folder, and names the next commands for the project's notes, ADRs, coding agents and
    CI service. On a terminal it offers to run each. Otherwise it runs none.
    """
    streams = (sys.stdin, sys.stdout, sys.stderr)
    may_ask = not dry_run and output_format == "text" and all(stream.isatty() for stream in streams)
    try:
        done = agent_notes.init(root, preset=preset, force=force, dry_run=dry_run, workers=True)
    except HasSkeleton as refusal:
        # A project that wrote its own README meets `an` for the first time here.
        if not may_ask or refusal.is_ours:
            raise
        output.say(str(refusal))
        sys.exit(0 if _offer_next_steps(root) else 1)
    output.outcome(done, output_format)
    if may_ask:
        _offer_next_steps(root)


def _offer_next_steps(root: str | None) -> bool:
    """Ask about each of the project's next steps, run those agreed to, and return whether any was."""
    has_run = False
    for step in agent_notes.next_steps(root, workers=True):
        name, *arguments = step.arguments
        question = f"\nRun {printable(command(name, *arguments))}?"
        try:
            is_agreed = click.confirm(question, default=step.is_advised, err=True)
        except click.Abort:
            output.say("\nWhat was written stays. You can run the other commands at any time.")
            break
        if is_agreed:
            has_run = True
            _run(name, arguments)
    return has_run


def _run(name: str, arguments: list[str]) -> None:
    """Run another of our commands. If it fails, say why, so that the next can still be offered."""
    group = click.get_current_context().find_root()
    assert isinstance(group.command, click.Group)
    found = group.command.get_command(group, name)
    assert found
    try:
        with contextlib.suppress(SystemExit), found.make_context(name, arguments, group) as context:
            found.invoke(context)
    except Error as error:
        output.complain("refused" if isinstance(error, Refused) else "error", str(error))
