"""`an verify` and `an explain`."""

import sys

import click

import agent_notes
from agent_notes.check.report import format_summary
from agent_notes.cli import options, output, reports
from agent_notes.lint.violation import format_violation

_MIN_ERRORS_TO_SUGGEST_ADOPT = 50


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=options.PATH)
@options.select
@click.option(
    "--base",
    metavar="REF",
    help="The commit that seals and logs are held to. Default: where this branch left the default one.",
)
@click.option(
    "--ci", is_flag=True, help="Take the base from the CI service's event, and fetch it if need be."
)
@click.option(
    "--merge",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    help="With --format gitlab, also print the entries of this report, such as a review's.",
)
@click.option("--no-cache", is_flag=True, help="Parse every file, and neither read nor write the cache.")
@options.tracked
@options.common("github", "gitlab", "sarif")
def verify(
    paths: tuple[str, ...],
    select: list[str],
    base: str | None,
    ci: bool,
    merge: str | None,
    no_cache: bool,
    tracked: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Check the notes and the docs around them.

    Prints one finding a line, and writes nothing in the repository. Exits with 1 if there is an error.

    \b
    an verify                       everything
    an verify docs --select links   one folder and one gate
    an verify --base origin/next    for a change that builds on another branch
    """
    if merge and output_format != "gitlab":
        raise click.UsageError("--merge goes with --format gitlab.")
    if ci:
        from agent_notes.cli.ci import announce_base  # It takes 1 ms to import, which any other run saves.

        base = announce_base(root, base)
    with output.progress() as progress:
        report = agent_notes.verify(
            root,
            paths,
            select=select,
            base=base,
            cache=not no_cache,
            tracked=tracked,
            workers=True,
            progress=progress,
        )
    found = report.violations
    if output_format == "text":
        output.lines(format_violation(violation, output.styled) for violation in found)
    elif output_format == "json":
        output.json(report)
    else:
        reports.write(report, output_format, merge)

    output.sum_up(found)
    output.say(format_summary(report))
    if found:
        fixable = sum(violation.fixable for violation in found)
        output.say(
            (f"`an fix` mends {fixable:,}. " if fixable else "") + f"`an explain {found[0].rule}` says why."
        )
    excusable_errors = sum(
        error.severity == "error" and not error.rule.startswith("guard/") for error in found
    )
    if excusable_errors >= _MIN_ERRORS_TO_SUGGEST_ADOPT and not report.excused:
        output.say("If these notes follow other habits, `an adopt` describes them and sets the rest aside.")
    for advice in report.advice:
        output.say(advice)
    sys.exit(0 if report.ok else 1)


@click.command()
@click.argument("rule", required=False, shell_complete=options.complete_rule)
@options.common()
def explain(rule: str | None, root: str | None, output_format: str) -> None:
    """Say what a rule asks and why.

    RULE is an id such as links/missing-file, or a gate such as links. Without it, lists all rules.
    """
    docs = agent_notes.explain(rule)
    if output_format == "json":
        output.json({"rules": docs})
    elif rule is None:
        output.lines(f"{rule.id:30} {rule.summary}" for rule in docs)
    else:
        output.result(
            "\n".join(f"{output.styled(rule.id, 'cyan')} ({rule.severity})\n\n{rule.text}\n" for rule in docs)
        )
