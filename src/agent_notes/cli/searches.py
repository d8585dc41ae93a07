"""The commands that find notes."""

import os
import sys
from collections.abc import Callable

import click

import agent_notes
from agent_notes import Result, Results
from agent_notes.base.wording import Style, count, printable
from agent_notes.cli import options, output
from agent_notes.retrieval import reasons, showing
from agent_notes.retrieval.results import format_list_entry, format_result, format_row

_archived = click.option("--archived", is_flag=True, help="Include the archive.")
_lifecycle = click.option(
    "--lifecycle",
    "lifecycles",
    metavar="NAME,…",
    multiple=True,
    callback=options.split,
    help="Only proposed, implemented, rejected or archived notes.",
)
_class = click.option(
    "--class", "classes", metavar="NAME,…", multiple=True, callback=options.split, help="Only these classes."
)


def _joined_or_stdin(words: tuple[str, ...]) -> str:
    return options.text_or_stdin(None, None, " ".join(words))


def _print_results(
    results: Results,
    output_format: str,
    summary: str,
    formatter: Callable[[Result, Style], str] = format_result,
) -> None:
    output.either(results.as_json(), (formatter(result, output.styled) for result in results), output_format)
    remarks = [*results.advice, summary] if results else [summary, *results.advice]
    output.say("\n".join([*results.unread, *remarks]))


@click.command()
@click.argument("text", metavar="TEXT", nargs=-1, required=True)
@options.limit(5)
@_archived
@click.option(
    "--semantic/--no-semantic", default=None, help="Re-rank by meaning. Needs the `semantic` extra."
)
@click.option(
    "--model", metavar="NAME|DIR", help="The model to re-rank with, on the Hugging Face hub or on disk."
)
@options.common()
def recall(
    text: tuple[str, ...],
    limit: int,
    archived: bool,
    semantic: bool | None,
    model: str | None,
    root: str | None,
    output_format: str,
) -> None:
    """Find the earlier rejections nearest to an idea.

    Ranks rejected notes and the alternatives that other notes turned down, and quotes each with its reason.
    Give a title and a few sentences, or - to read standard input.
    """
    model = os.path.abspath(model) if model and os.path.isdir(model) else model
    with output.progress() as progress:
        results = agent_notes.recall(
            root,
            _joined_or_stdin(text),
            limit=limit,
            archived=archived,
            semantic=semantic,
            model=model,
            workers=True,
            progress=progress,
        )
    summary = "These are the nearest in topic. Judge for yourself whether the idea is the same."
    _print_results(
        results, output_format, summary if results else "No earlier rejection shares any words with this."
    )


@click.command()
@click.argument("text", metavar="TEXT", nargs=-1, required=True)
@_lifecycle
@_class
@options.limit(10)
@_archived
@options.common()
def search(
    text: tuple[str, ...],
    lifecycles: list[str],
    classes: list[str],
    limit: int,
    archived: bool,
    root: str | None,
    output_format: str,
) -> None:
    """Rank notes by topic.

    TEXT may be English or Chinese, or - to read standard input.
    """
    with output.progress() as progress:
        results = agent_notes.search(
            root,
            _joined_or_stdin(text),
            lifecycles=lifecycles,
            classes=classes,
            limit=limit,
            archived=archived,
            workers=True,
            progress=progress,
        )
    _print_results(results, output_format, f"{count(len(results), 'note')}.")


@click.command()
@click.argument("asked", metavar="PATH[:LINE]|NAME...", nargs=-1, required=True, type=options.PATH_OR_NAME)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    help="The most results to give. Default: all strong ones.",
)
@_archived
@options.common()
def why(
    asked: tuple[str, ...], limit: int | None, archived: bool, root: str | None, output_format: str
) -> None:
    """Name the decisions behind a piece of code.

    Each result says why it is there. For a note, it gives the notes that link to it.

    \b
    an why src/cache.py        a file, or a folder
    an why src/cache.py:120    one place in it
    an why evict_oldest        a name in the code
    """
    with output.progress() as progress:
        results = agent_notes.why(
            root, asked, limit=limit, archived=archived, workers=True, progress=progress
        )
    output.either(results.as_json(), reasons.format_reasons(results, output.styled), output_format)
    for line in results.unread:
        output.say(line)
    # A text with weak results alone has said so already.
    if output_format != "text" or not results or any(result.strong for result in results):
        output.say(reasons.summarize(results))
    elif results.advice:
        output.say(" ".join(results.advice))


@click.command("list")
@_lifecycle
@_class
@click.option("--since", metavar="DATE", help="Only notes dated then or later: 2026-03-01, or 30d.")
@options.limit(None)
@_archived
@options.common()
def list_notes(
    lifecycles: list[str],
    classes: list[str],
    since: str | None,
    limit: int | None,
    archived: bool,
    root: str | None,
    output_format: str,
) -> None:
    """List the notes, newest first.

    On a terminal each leads with its title. In a pipe each is one line, which leads with its path.
    """
    results = agent_notes.list_notes(
        root, lifecycles=lifecycles, classes=classes, limit=limit, archived=archived, since=since
    )
    formatter = format_list_entry if sys.stdout and sys.stdout.isatty() else format_row
    _print_results(results, output_format, f"{count(len(results), 'note')}.", formatter)


@click.command()
@click.argument("note", type=options.NOTE)
@click.option("--section", metavar="NAME", help="Only this section, such as Decision.")
@options.common()
def show(note: str, section: str | None, root: str | None, output_format: str) -> None:
    """Print one note, with its links in and out.

    NOTE is the path of any file of a note, or a part of its name.
    """
    shown = agent_notes.show(root, note, section=section)
    text = ["\t".join(map(printable, line.split("\t"))) for line in shown.text.rstrip("\n").split("\n")]
    if not section:
        text += showing.format_links(shown)
    output.either(shown, text, output_format)
    output.say(format_result(shown, excerpt=False))
