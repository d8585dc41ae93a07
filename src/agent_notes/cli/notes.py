"""The commands that change notes."""

import datetime
import os
import sys
from typing import Literal

import click
from msgspec import structs

import agent_notes
from agent_notes.cli import options, output


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=options.PATH)
@options.select
@options.tracked
@options.writing
def fix(
    paths: tuple[str, ...],
    select: list[str],
    tracked: bool,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Apply the fixes that change no meaning.

    Joins wrapped paragraphs, mends header spacing and status punctuation, and repairs links to a note
    that has plainly moved. Lists what remains, and exits with 1 if that holds an error.
    """
    done = agent_notes.fix(root, paths, select=select, tracked=tracked, dry_run=dry_run, workers=True)
    output.outcome(done, output_format)
    sys.exit(0 if done.ok else 1)


@click.command()
@click.argument("title")
@click.option(
    "--class", "note_class", metavar="CLASS", default="", help="Such as feature, bug-fix or architecture."
)
@click.option(
    "--lifecycle", type=click.Choice(["proposed", "implemented"]), default="proposed", show_default=True
)
@click.option("--slug", help="The file name after the date. Default: made from the title.")
@click.option(
    "--section",
    "sections",
    metavar="NAME TEXT",
    nargs=2,
    multiple=True,
    help="A section's text, in place of its prompt.",
)
@click.option(
    "--supersedes",
    metavar="NOTE",
    type=options.NOTE,
    help="The note that it replaces, whose class it takes by default.",
)
@options.writing
def new(
    title: str,
    note_class: str,
    lifecycle: Literal["proposed", "implemented"],
    slug: str | None,
    sections: tuple[tuple[str, str], ...],
    supersedes: str | None,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Start a note, dated today.

    \b
    an new "Key the cache by content" --class architecture
    """
    done = agent_notes.new(
        root,
        title,
        note_class,
        lifecycle=lifecycle,
        slug=slug,
        sections=dict(sections),
        supersedes=supersedes,
        dry_run=dry_run,
        workers=True,
    )
    if output_format == "text":  # Nobody needs a warning that a note is unwritten as they start it.
        done = structs.replace(done, review=[found for found in done.review if found.severity == "error"])
    output.outcome(done, output_format)


@click.command()
@click.argument("notes", metavar="NOTE...", nargs=-1, required=True, type=options.NOTE)
@options.writing
def promote(notes: tuple[str, ...], dry_run: bool, root: str | None, output_format: str) -> None:
    """Turn proposals into implemented notes.

    Changes the status and the sections in every language, moves the files, repairs all links, and lists
    the passages that still read as a plan. It also finishes a move that was begun with `git mv`.

    NOTE is the path of any file of a note, or a part of its name. Anchors and lane notes have commands of
    their own: `an anchor promote` and `an lane promote`.
    """
    output.outcome(agent_notes.promote(root, notes, dry_run=dry_run), output_format)


@click.command()
@click.argument("notes", metavar="NOTE...", nargs=-1, required=True, type=options.NOTE)
@click.option("--reason", required=True, help="Why, in one line. It becomes part of the status.")
@options.writing
def reject(notes: tuple[str, ...], reason: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Reject proposals, and keep them as a warning.

    NOTE is the path of any file of a note, or a part of its name.
    """
    output.outcome(agent_notes.reject(root, notes, reason, dry_run=dry_run), output_format)


@click.command()
@click.argument("note", type=options.NOTE)
@options.writing
def reopen(note: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Make a rejection a proposal again.

    The note keeps the reason why it was rejected.
    """
    output.outcome(agent_notes.reopen(root, note, dry_run=dry_run), output_format)


@click.command()
@click.argument("note", metavar="OLD", type=options.NOTE)
@click.option("--by", metavar="NEW", required=True, type=options.NOTE, help="The note that replaces it.")
@click.option("--partial", is_flag=True, help="The rest of the old decision stays in force.")
@options.writing
def supersede(note: str, by: str, partial: bool, dry_run: bool, root: str | None, output_format: str) -> None:
    """Record that one decision replaces another.

    Both notes get a link to the other, in every language, and searches put the successor first.
    """
    output.outcome(agent_notes.supersede(root, note, by, partial=partial, dry_run=dry_run), output_format)


@click.command()
@click.argument("note", type=options.NOTE)
@click.option("--by", metavar="NEW", type=options.NOTE, help="Only the supersession by this note.")
@options.writing
def withdraw(note: str, by: str | None, dry_run: bool, root: str | None, output_format: str) -> None:
    """Take back a supersession.

    Both notes lose their link to the other, and the older decision is in force again.
    """
    output.outcome(agent_notes.withdraw(root, note, by=by, dry_run=dry_run), output_format)


@click.command()
@click.argument("notes", metavar="NOTE...", nargs=-1, required=True, type=options.NOTE)
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Default: today.")
@options.yes
@options.writing
def archive(
    notes: tuple[str, ...],
    date: datetime.datetime | None,
    yes: bool,
    dry_run: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Retire implemented notes, and seal them for good.

    NOTE is the path of any file of a note, or a part of its name.
    """
    done = options.after_asking(
        lambda dry, _: agent_notes.archive(root, notes, date=date, dry_run=dry), dry_run=dry_run, yes=yes
    )
    output.outcome(done, output_format)


@click.command()
@click.argument("source", metavar="FROM", type=click.Path(readable=False))
@click.argument("destination", metavar="TO", type=click.Path(readable=False))
@options.writing
def move(source: str, destination: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Move a note, file or folder, and repair the links.

    TO is the new path or, for a file, a folder to put it in. FROM may be a part of a note's name, and
    TO then just its new name. Translations and sidecars go along, and missing folders are created.
    """
    done = agent_notes.move(root, source, destination, start=os.getcwd(), dry_run=dry_run)
    output.outcome(done, output_format)


@click.command()
@click.argument("note", type=options.NOTE)
@click.argument("note_class", metavar="CLASS")
@options.writing
def reclassify(note: str, note_class: str, dry_run: bool, root: str | None, output_format: str) -> None:
    """Move a note to another class, and repair the links.

    NOTE is the path of any file of a note, or a part of its name.
    """
    output.outcome(agent_notes.reclassify(root, note, note_class, dry_run=dry_run), output_format)


@click.command()
@click.argument("note", type=options.NOTE)
@click.option("--into", metavar="NOTE", type=options.NOTE, help="The note that it was merged into.")
@options.yes
@options.writing
def delete(
    note: str, into: str | None, yes: bool, dry_run: bool, root: str | None, output_format: str
) -> None:
    """Remove a note that nothing links to, or that was merged into another.

    With --into, every link and citation is redirected; its text is yours to carry over first.
    Its translations and sidecars go with it. NOTE is the path of any of them, or a part of its name.
    """
    done = options.after_asking(
        lambda dry, agreed: agent_notes.delete(root, note, into=into, yes=agreed, dry_run=dry),
        dry_run=dry_run,
        yes=yes,
    )
    output.outcome(done, output_format)


@click.command()
@click.option("--amend", metavar="FILE", type=options.PATH, help="Renew the seal of this one edited file.")
@click.option("--reason", help="Why the sealed file had to change. It is recorded.")
@options.writing
def seal(amend: str | None, reason: str | None, dry_run: bool, root: str | None, output_format: str) -> None:
    """Seal the files that are already in the archive.

    If a merge left a conflict in the manifest, this resolves it as the union of both sides.
    """
    if (amend is None) != (reason is None):
        raise click.UsageError("--amend and --reason go together.")
    if amend is None:
        output.outcome(agent_notes.seal(root, dry_run=dry_run), output_format)
    else:
        output.outcome(agent_notes.amend_seal(root, amend, reason or "", dry_run=dry_run), output_format)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.NOTE)
@options.writing
def pair(files: tuple[str, ...], dry_run: bool, root: str | None, output_format: str) -> None:
    """Record a document and its translation as in sync."""
    output.outcome(agent_notes.pair(root, files, dry_run=dry_run), output_format)
