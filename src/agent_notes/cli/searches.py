"""The commands that find notes."""

import click

import agent_notes
from agent_notes import Results
from agent_notes.base.wording import count
from agent_notes.cli import options, output
from agent_notes.retrieval.results import as_lines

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


def _text(words: tuple[str, ...]) -> str:
    return options.text_or_stdin(None, None, " ".join(words))


def _show(results: Results, output_format: str, summary: str, *, excerpts: bool = True) -> None:
    if output_format == "json":
        output.json({"results": list(results), "unread": results.unread})
    else:
        output.lines(as_lines(result, output.styled, excerpt=excerpts) for result in results)
    output.say("\n".join([*results.unread, summary]))


@click.command()
@click.argument("text", metavar="TEXT", nargs=-1, required=True)
@options.limit(3)
@_archived
@options.common()
def recall(text: tuple[str, ...], limit: int, archived: bool, root: str | None, output_format: str) -> None:
    """Find out whether an idea was already rejected.

    Ranks rejected notes and the entries of Alternatives sections, and quotes each with its reason. Give a
    title and a few sentences, or - to read standard input.
    """
    results = agent_notes.recall(root, _text(text), limit=limit, archived=archived, workers=True)
    likely = sum(result.likely for result in results)
    summary = f"{count(likely, 'likely match')}." if likely == 1 else f"{likely or 'No'} likely matches."
    _show(
        results,
        output_format,
        summary + (" Matching is by words, so judge each entry yourself." if results else ""),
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
    results = agent_notes.search(
        root,
        _text(text),
        lifecycles=lifecycles,
        classes=classes,
        limit=limit,
        archived=archived,
        workers=True,
    )
    _show(results, output_format, f"{count(len(results), 'note')}.")


@click.command()
@click.argument("path", type=options.PATH)
@options.limit(None)
@_archived
@options.common()
def why(path: str, limit: int | None, archived: bool, root: str | None, output_format: str) -> None:
    """Name the notes behind a file or folder.

    First those that it cites, then those that link to it or mention it, then those about its folder.
    """
    results = agent_notes.why(root, path, limit=limit, archived=archived)
    _show(results, output_format, f"{count(len(results), 'note')}.")


@click.command("list")
@_lifecycle
@_class
@options.limit(None)
@_archived
@options.common()
def list_notes(
    lifecycles: list[str],
    classes: list[str],
    limit: int | None,
    archived: bool,
    root: str | None,
    output_format: str,
) -> None:
    """List the notes, newest first."""
    results = agent_notes.list_notes(
        root, lifecycles=lifecycles, classes=classes, limit=limit, archived=archived
    )
    _show(results, output_format, f"{count(len(results), 'note')}.", excerpts=False)
