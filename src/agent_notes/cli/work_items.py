"""The `an work` commands."""

from typing import Literal

import click

from agent_notes import Work
from agent_notes.cli import options, output

_item = click.argument("item", metavar="ID")


@click.group()
def work() -> None:
    """Keep work items in .agentprotocol.

    ID is an item's id, or a part of its folder's name.
    """


@work.command()
@options.writing
def init(dry_run: bool, root: str | None, output_format: str) -> None:
    """Set up .agentprotocol. What is already there stays."""
    output.outcome(Work(root, dry_run=dry_run).init(), output_format)


@work.command()
@click.argument("title", default="")
@click.option("--plan", is_flag=True, help="Start a plan as well as a build.")
@click.option("--slug", help="The folder's name after the id. Default: made from the title.")
@click.option(
    "--todo",
    metavar="WORDS",
    help="Take up the backlog line that holds these words, and mark it as promoted.",
)
@options.writing
def create(
    title: str,
    plan: bool,
    slug: str | None,
    todo: str | None,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Start an item."""
    output.outcome(Work(root, dry_run=dry_run).create(title, plan=plan, slug=slug, todo=todo), output_format)


@work.command()
@_item
@click.argument("value", metavar="[STATUS]", required=False)
@click.option("--only", type=click.Choice(["plan", "build"]), help="Set done or cancelled on just this file.")
@options.writing
def status(
    item: str,
    value: str | None,
    only: Literal["plan", "build"] | None,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Set an item's status, or show it.

    A plan is draft, ready, done or cancelled. A build is todo, in_progress, blocked, done or cancelled.
    """
    if value is not None:
        output.outcome(Work(root, dry_run=dry_run).set_status(item, value, only=only), output_format)
    else:
        found = Work(root).list(item).items[0]
        output.either(found, [found.line()], output_format)


@work.command()
@_item
@click.argument("changed", metavar="[CHANGE]...", nargs=-1)
@click.option(
    "--decision", "decided", metavar="TEXT", multiple=True, help="What was decided. May be repeated."
)
@click.option(
    "--verification", "verified", metavar="TEXT", multiple=True, help="How it was checked. May be repeated."
)
@options.writing
def log(
    item: str,
    changed: tuple[str, ...],
    decided: tuple[str, ...],
    verified: tuple[str, ...],
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Add an entry to an item's execution log."""
    output.outcome(
        Work(root, dry_run=dry_run).log(item, changed=changed, decided=decided, verified=verified),
        output_format,
    )


@work.command()
@click.option("--next", "with_next", is_flag=True, help="Show each item's next step too.")
@options.writing
def reindex(with_next: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Rewrite the index of open items, and of each build's files."""
    output.outcome(Work(root, dry_run=dry_run).reindex(with_next=with_next), output_format)


@work.command("list")
@options.common()
def list_items(root: str | None, output_format: str) -> None:
    """List the open items, and up to three candidates to take up."""
    found = Work(root).list()
    output.either(found, found.lines(), output_format)


@work.command()
@_item
@click.option("--status", "final", type=click.Choice(["done", "cancelled"]), help="Set this status first.")
@options.writing
def archive(
    item: str, final: Literal["done", "cancelled"] | None, dry_run: bool, root: str | None, output_format: str
) -> None:
    """Move a finished item to the archive, and repair the links."""
    output.outcome(Work(root, dry_run=dry_run).archive(item, status=final), output_format)


@work.command()
@_item
@click.option("--class", "note_class", metavar="CLASS", default="", help="The note's class.")
@click.option("--slug", help="The note's file name after the date.")
@options.writing
def propose(
    item: str, note_class: str, slug: str | None, dry_run: bool, root: str | None, output_format: str
) -> None:
    """Start a proposed note from an item's plan."""
    output.outcome(Work(root, dry_run=dry_run).propose(item, note_class, slug=slug), output_format)


@work.command()
@options.writing
def migrate(dry_run: bool, root: str | None, output_format: str) -> None:
    """Turn the PRDs of an old context/ folder into items."""
    output.outcome(Work(root, dry_run=dry_run).migrate(), output_format)
