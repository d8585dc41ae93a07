"""`an review` and `an stale`."""

import sys

import click

import agent_notes
from agent_notes.cli import options, output
from agent_notes.drift import telling
from agent_notes.drift.upkeep import IDLE_DAYS


@click.command()
@click.option("--base", metavar="REF", help="What the change builds on. Default: the default branch.")
@click.option(
    "--strict", is_flag=True, help="Exit with 1 if a mention is left stale, or a required note is missing."
)
@options.common("markdown", "github")
def review(base: str | None, strict: bool, root: str | None, output_format: str) -> None:
    """Say what a change does to the decisions.

    Compares the work tree, committed or not, with its merge base. Names the notes that it deletes or
    rewords, the mentions that it makes stale, the decisions nearest to its code, and the rejections
    nearest to each new proposal. Prints nothing if there is nothing to say.
    """
    with output.progress() as progress:
        found = agent_notes.review(root, base=base, workers=True, progress=progress)
    if output_format == "github":
        from agent_notes.cli import reports

        output.result("".join(f"{command}\n" for command in reports.github_review(found)))
    else:
        told = telling.as_markdown(found) if output_format == "markdown" else telling.as_text(found)
        output.either(found, told, output_format)
    for line in (telling.verdict(found), *found.advice):
        output.say(line)
    sys.exit(1 if strict and not found.ok else 0)


@click.command()
@click.option(
    "--idle-days",
    metavar="N",
    type=click.IntRange(min=0),
    default=IDLE_DAYS,
    show_default=True,
    help="When a proposal that nobody has edited counts as idle.",
)
@click.option("--fix", is_flag=True, help="Rewrite the paths that were renamed, in every language.")
@options.writing
def stale(idle_days: int, fix: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """List what the notes name and the code has lost.

    Also lists idle proposals. The first run reads git's history, and later ones only its new commits.
    """
    if dry_run and not fix:
        raise click.UsageError("--dry-run goes with --fix.")
    if fix:
        with output.progress() as progress:
            done = agent_notes.fix_stale(root, dry_run=dry_run, progress=progress)
        output.outcome(done, output_format)
        return
    with output.progress() as progress:
        found = agent_notes.stale(root, idle_days=idle_days, progress=progress)
    output.either(found, telling.stale_lines(found), output_format)
    for line in (telling.stale_verdict(found), *found.advice):
        output.say(line)
