"""The `an guard` commands."""

import click

import agent_notes
from agent_notes.base.wording import count
from agent_notes.cli import options, output
from agent_notes.guards import listing


def _single_value(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Return an option's only value, or None. Refuse several, of which click would silently keep the last."""
    if len(values) > 1:
        raise click.BadParameter("a guard has one expression; join them with `|`, or add a guard for each.")
    return values[0] if values else None


@click.group()
def guard() -> None:
    """Make decisions enforceable.

    A guard is a small block in a note, which `an verify` holds the code to.
    """


@guard.command()
@click.argument("note", type=options.NOTE)
@click.option(
    "--forbid",
    metavar="RE",
    multiple=True,
    callback=_single_value,
    help="No line of code may match this regular expression.",
)
@click.option(
    "--require",
    metavar="RE",
    multiple=True,
    callback=_single_value,
    help="Some line of each file must match this one.",
)
@click.option("--forbid-path", metavar="GLOB", multiple=True, help="No file may match this glob.")
@click.option("--in", "scope", metavar="GLOB", multiple=True, help="The files, from the root. Default: all.")
@click.option("--except", "exceptions", metavar="GLOB", multiple=True, help="Files to leave out.")
@click.option("--freeze", is_flag=True, help="Put the breaches that exist into the baseline.")
@options.writing
def add(
    note: str,
    forbid: str | None,
    require: str | None,
    forbid_path: tuple[str, ...],
    scope: tuple[str, ...],
    exceptions: tuple[str, ...],
    freeze: bool,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Write a guard into a note, in each language.

    It goes below the paragraph that has its words, or else the decision's first, which becomes its reason.
    It is refused if the code breaks it already, unless that is frozen.

    \b
    an guard add no-redis --forbid '\\bredis\\b' --in 'src/**'
    """
    done = agent_notes.add_guard(
        root,
        note,
        forbid=forbid,
        require=require,
        forbid_path=forbid_path,
        scope=scope,
        exceptions=exceptions,
        freeze=freeze,
        dry_run=dry_run,
    )
    output.outcome(done, output_format)


@guard.command("list")
@options.common()
def list_guards(root: str | None, output_format: str) -> None:
    """List the guards in force, with their files, breaches and allows."""
    found = agent_notes.list_guards(root)
    output.either(
        {"guards": found}, (listing.format_guard(one, output.styled) for one in found), output_format
    )
    output.say(f"{count(len(found), 'guard')} in force." + ("" if found else " `an guard add` starts one."))
