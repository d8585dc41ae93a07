"""The commands `an review` and `an stale`."""

import sys

import click

import agent_notes
from agent_notes.cli import options, output, reports
from agent_notes.drift import printing, review_text
from agent_notes.drift.upkeep import IDLE_DAYS
from agent_notes.objections import judge as judges


@click.command()
@click.option("--base", metavar="REF", help="What the change builds on. Default: the default branch.")
@click.option(
    "--ci", is_flag=True, help="Take the base from the CI service's event, and fetch it if need be."
)
@click.option(
    "--strict",
    is_flag=True,
    help="Exit with 1 for a stale mention, a missing note, or an objection that a judge confirms.",
)
@click.option("--nearby", is_flag=True, help="Also list the decisions near the changed code.")
@click.option("--candidates", is_flag=True, help="Also list the sentences that a judge would be sent.")
@click.option(
    "--judge",
    metavar="COMMAND",
    envvar=judges.VARIABLE,
    show_envvar=True,
    help="A model's command, which is sent the change and the likeliest sentences.",
)
@click.option(
    "--judge-calls",
    metavar="N",
    type=click.IntRange(min=1),
    default=judges.MAX_CALLS,
    show_default=True,
    help="The most calls to make.",
)
@click.option(
    "--judge-timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 3600),
    default=judges.TIMEOUT_SECONDS,
    show_default=True,
    help="How long to wait for each.",
)
@options.common("markdown", "github", "gitlab")
def review(
    base: str | None,
    ci: bool,
    strict: bool,
    nearby: bool,
    candidates: bool,
    judge: str | None,
    judge_calls: int,
    judge_timeout: int,
    root: str | None,
    output_format: str,
) -> None:
    """Say which decisions a change goes against.

    Compares the work tree, committed or not, with its merge base. Quotes the sentences that the change goes
    against, and names the guards that it weakens, the notes that it changes and the mentions that it makes
    stale. Prints nothing if there is nothing to say.
    """
    if ci:
        from agent_notes.cli.ci import announce_base  # It takes 1 ms to import, which any other run saves.

        base = announce_base(root, base, is_brief=True)
    with output.progress() as progress:
        found = agent_notes.review(
            root,
            base=base,
            nearby=nearby or output_format == "json",
            candidates=candidates,
            judge=judge,
            judge_calls=judge_calls,
            judge_timeout=judge_timeout,
            workers=True,
            progress=progress,
        )
    sections = review_text.build_sections(found, nearby=nearby, for_service=output_format != "text")
    if output_format in ("github", "gitlab"):
        reports.write_review(sections, found.prefix, output_format)
    elif output_format == "markdown":
        output.lines(printing.as_markdown(sections, found.prefix))
    else:
        output.either(found, printing.as_text(sections), output_format)
    for line in (review_text.format_summary(found), *found.advice):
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
        found = agent_notes.stale(root, idle_days=idle_days, workers=True, progress=progress)
    output.either(found, review_text.format_stale_lines(found), output_format)
    for line in (review_text.format_stale_summary(found), *found.advice):
        output.say(line)
