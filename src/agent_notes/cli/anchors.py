"""The `an anchor` commands."""

from typing import Any

import click
import msgspec

from agent_notes import Anchors
from agent_notes.cli import options, output

_name = click.argument("name")
_NEXT_HELP = "The next step: a verb, an object, and how to tell that it is done."


@click.group()
def anchor() -> None:
    """Keep anchors, which say where each project stands.

    A light project has a seed card (T1). A larger one has a README, tasks and a log of decisions (T2).
    """


@anchor.command()
@_name
@click.option("--goal", required=True, help="What the project is for, in one line.")
@click.option("--next", "next_step", required=True, help=_NEXT_HELP)
@click.option("--outputs", default="TBD", help="Where its results go.")
@options.writing
def seed(dry_run: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Start a project with a seed card."""
    output.outcome(Anchors(root, dry_run=dry_run).seed(**given), output_format)


@anchor.command()
@_name
@click.option("--next", "next_step", help=_NEXT_HELP)
@click.option("--outputs", help="For a card: where the results go.")
@click.option("--state", help="For a full anchor: where things stand, in one line.")
@click.option("--status", type=click.Choice(["active", "paused", "done"]), help="For a full anchor.")
@options.writing
def touch(dry_run: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Overwrite a project's next step or status."""
    output.outcome(Anchors(root, dry_run=dry_run).touch(**given), output_format)


@anchor.command()
@_name
@options.writing
def promote(name: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Turn a seed card into a full anchor, with tasks and a log.

    To mark a proposed note as implemented, use `an promote`.
    """
    output.outcome(Anchors(root, dry_run=dry_run).promote(name), output_format)


@anchor.command()
@_name
@click.argument("keyword")
@click.option(
    "--grade",
    type=click.Choice(["minimal", "standard", "detailed"]),
    default="standard",
    help="Under half an hour, up to half a day (the default), or longer.",
)
@click.option("--title", help="For the table of tasks. Default: the keyword.")
@click.option("--next", "next_step", help=_NEXT_HELP)
@click.option("--input", "inputs", metavar="PATH", multiple=True, help="What it reads. May be repeated.")
@click.option("--output", "outputs", metavar="PATH", multiple=True, help="What it writes. May be repeated.")
@options.writing
def task(dry_run: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Start a task in a full anchor."""
    output.outcome(Anchors(root, dry_run=dry_run).task(**given), output_format)


@anchor.command()
@_name
@click.argument("keyword")
@click.option("--why", help="A reason worth keeping, besides the task's own key decisions.")
@options.yes
@options.writing
def done(yes: bool, dry_run: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Distil a task's decisions into EVOLUTION.md, and delete it."""
    finished = options.after_asking(
        lambda dry, agreed: Anchors(root, dry_run=dry).done(**given, yes=agreed), dry_run=dry_run, yes=yes
    )
    output.outcome(finished, output_format)


@anchor.command()
@_name
@click.argument("title")
@click.option("--why", required=True, help="The reason.")
@click.option("--what", help="What was decided. Default: the title.")
@click.option("--impact", help="What it changes.")
@options.writing
def decide(dry_run: bool, root: str | None, output_format: str, **given: Any) -> None:
    """Add a decision to EVOLUTION.md."""
    output.outcome(Anchors(root, dry_run=dry_run).decide(**given), output_format)


@anchor.command()
@_name
@click.argument("event", metavar="TEXT")
@options.writing
def news(name: str, event: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Add an item of news, and keep the latest three."""
    output.outcome(Anchors(root, dry_run=dry_run).news(name, event), output_format)


@anchor.command()
@_name
@options.common()
def resume(name: str, root: str | None, output_format: str) -> None:
    """Print what to read to take a project up again."""
    text = Anchors(root).resume(name)
    output.either({"text": text}, [text], output_format)


@anchor.command()
@click.option(
    "--execute", is_flag=True, help="Set and lift cold-storage banners, and archive stale projects."
)
@options.writing
def doctor(execute: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Survey the projects: their age, and what is due.

    Writes only with --execute. Its findings never change the exit status.
    """
    survey = Anchors(root, dry_run=dry_run).doctor(execute=execute)
    whole = msgspec.to_builtins(survey.outcome) | {
        "projects": survey.projects,
        "observations": survey.observations,
    }
    output.either(whole, [] if dry_run else survey.lines(), output_format)
    if output_format == "text" and (execute or dry_run):
        output.outcome(survey.outcome, output_format)
    elif survey.outcome.diff:
        output.say(
            "Nothing was written. --dry-run shows the banners and the archiving as a diff, "
            "and --execute carries them out."
        )
