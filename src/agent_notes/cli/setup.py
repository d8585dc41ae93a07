"""The commands that take a project from nothing, or from an existing tree, to green CI."""

import sys
from typing import Literal

import click

import agent_notes
from agent_notes.base.wording import count
from agent_notes.cli import options, output
from agent_notes.lint.violation import format_violation


@click.command()
@click.option("--force", is_flag=True, help="Also overwrite the skeleton files that you have edited.")
@options.writing
def migrate(force: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Refresh the README and instructions to this version."""
    output.outcome(agent_notes.migrate(root, force=force, dry_run=dry_run), output_format)


@click.command()
@options.writing
def adopt(dry_run: bool, root: str | None, output_format: str) -> None:
    """Make existing notes verify clean, without editing any.

    Writes settings that describe the project's habits, and a baseline of the findings that are left, so
    that only new ones are reported. Exits with 1 if a seal is broken, which nothing can excuse.
    """
    done = agent_notes.adopt(root, dry_run=dry_run, workers=True)
    output.outcome(done, output_format)
    sys.exit(0 if done.ok else 1)


@click.command("import")
@click.argument("folder", type=options.PATH)
@click.option("--class", "note_class", metavar="CLASS", default="", help="Default: architecture.")
@options.writing
def import_records(folder: str, note_class: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Turn architecture decision records (ADRs) into notes.

    Reads those of adr-tools, MADR and log4brains, moves them, and repairs every link. A record that it
    cannot read is named and left in place.
    """
    output.outcome(agent_notes.import_records(root, folder, note_class, dry_run=dry_run), output_format)


@click.command()
@click.argument("hosts", metavar="[HOST]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Take out all that was added for these hosts, or for all.")
@options.writing
def setup(hosts: tuple[str, ...], remove: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Connect coding agents to the notes.

    HOST is claude, codex, gemini, opencode, copilot or cursor. Without one, takes those that the project
    shows signs of. Each gets a few lines of instructions, the skills, the MCP server and the hooks.
    """
    output.outcome(agent_notes.setup_agents(root, hosts, remove=remove, dry_run=dry_run), output_format)


@click.group()
def baseline() -> None:
    """List or prune the findings that `an adopt` set aside."""


@baseline.command("list")
@options.common()
def list_baseline(root: str | None, output_format: str) -> None:
    """List the findings that the baseline hides."""
    report = agent_notes.list_baseline(root, workers=True)
    if output_format == "json":
        output.json(report)
    else:
        output.lines(format_violation(violation, output.styled) for violation in report.violations)
    output.sum_up(report.violations)
    output.say("\n".join([f"The baseline hides {count(len(report.violations), 'finding')}.", *report.advice]))


@baseline.command()
@options.writing
def prune(dry_run: bool, root: str | None, output_format: str) -> None:
    """Drop what has been mended, so that it cannot come back."""
    output.outcome(agent_notes.prune_baseline(root, dry_run=dry_run, workers=True), output_format)


@click.command("ci-setup")
@click.option(
    "--ci",
    type=click.Choice(["github", "gitlab", "none"]),
    help="Default: found from .github or .gitlab-ci.yml.",
)
@click.option("--from", "source", metavar="SOURCE", help="The git URL or path that CI installs `an` from.")
@click.option("--confirm", is_flag=True, help="For GitLab, also add the include to .gitlab-ci.yml.")
@options.writing
def ci_setup(
    ci: Literal["github", "gitlab", "none"] | None,
    source: str | None,
    confirm: bool,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Add a CI job that runs `an verify` and `an review`.

    Without --from, the job installs from the git URL that this `an` came from, or else from a CI variable.
    """
    output.outcome(
        agent_notes.ci_setup(root, ci=ci, source=source, confirm=confirm, dry_run=dry_run), output_format
    )


@click.group()
def skills() -> None:
    """Install skills for coding agents."""


@skills.command()
@click.argument("source", required=False)
@click.option("--force", is_flag=True, help="Overwrite skills that are installed already.")
@options.writing
def add(source: str | None, force: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Copy skills into .agents/skills.

    SOURCE is a folder, a git URL or a GitHub owner/repo. Without it, installs the skills for Agent Notes.
    """
    output.outcome(agent_notes.add_skills(root, source, force=force, dry_run=dry_run), output_format)


@click.command("preset-install")
@click.option("--force", is_flag=True, help="Also overwrite the files that you have edited.")
@options.writing
def preset_install(force: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Write the `an` preset for DeepSeek Harness.

    It goes in $DSH_HOME/.agent-presets/an, and no other preset is touched.
    """
    output.outcome(agent_notes.install_preset(force=force, dry_run=dry_run), output_format)
