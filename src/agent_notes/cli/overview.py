"""The commands `an status` and `an site`."""

import click

import agent_notes
from agent_notes.cli import options, output
from agent_notes.operations.status import as_text


@click.command()
@options.common()
def status(root: str | None, output_format: str) -> None:
    """Show the decisions at a glance.

    The counts, the most overdue proposals, the recent and the most cited decisions, and what needs care.
    """
    with output.progress() as progress:
        found = agent_notes.status(root, workers=True, progress=progress)
    output.either(found, as_text(found, output.styled), output_format)


@click.command()
@click.option("--out", metavar="DIR", type=options.PATH, help="Default: notes-site, at the root.")
@click.option("--dry-run", is_flag=True, help="List the files that would change, and write nothing.")
@options.common()
def site(out: str | None, dry_run: bool, root: str | None, output_format: str) -> None:
    """Write the notes as static pages.

    They work from a folder, from any sub-path of a server, and with no network. Open DIR/index.html.
    """
    with output.progress() as progress:
        done = agent_notes.build_site(root, out, dry_run=dry_run, workers=True, progress=progress)
    output.either(done, done.actions() if dry_run else (), output_format)
    for line in done.summary():
        output.say(line)
