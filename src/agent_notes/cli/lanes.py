"""`an lane`."""

import functools
import itertools
import json
import sys
from collections.abc import Callable
from typing import Any, Literal, TextIO

import click
import msgspec

import agent_notes
from agent_notes import Conversation, LaneNote, LaneOutcome
from agent_notes.base.wording import count, printable
from agent_notes.cli import options, output


def _in_conversation(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that name a conversation, and give the command that conversation and a whole key."""

    @click.option(
        "--session",
        metavar="ID",
        help="The conversation: 8 to 64 letters, digits and hyphens. Default: the shell's own, or the key's.",
    )
    @click.option(
        "--dir",
        "directory",
        metavar="DIR",
        type=options.PATH,
        help="The lanes' folder, instead of the confirmed one.",
    )
    @functools.wraps(command)
    def run(
        root: str | None, session: str | None, directory: str | None, dry_run: bool = False, **others: Any
    ) -> None:
        if directory is None and sys.stdin.isatty() and not agent_notes.lanes_folder(root):
            answer = click.prompt("Keep this project's lanes in which folder?", default="notes", err=True)
            agent_notes.lanes_folder(root, answer)
        named = () if session is None else (session,)
        conversation = Conversation(root, *named, directory=directory, dry_run=dry_run)
        if "key" in others:
            conversation, others["key"] = conversation.find(others["key"], anywhere=not named)
        command(conversation, **others)

    return run


_everywhere = click.option("--all", "everywhere", is_flag=True, help="In every conversation.")
_VERSION_HELP = "The note's version as you read it. A stale one is refused."
_version = click.option("--version", metavar="VERSION", help=_VERSION_HELP)


def _print_saved(done: LaneOutcome, output_format: str) -> None:
    output.outcome(done, output_format)
    if done.note and output_format == "text":
        output.lines([f"key {printable(done.note.key or '')}", f"version {done.note.note_version}"])


def _print_notes(by_session: dict[str, list[LaneNote]], output_format: str, *, with_sessions: bool) -> None:
    notes = [(session, note) for session, members in by_session.items() for note in members]
    if output_format == "json":
        output.json({"notes": [msgspec.to_builtins(note) | {"session": session} for session, note in notes]})
    else:
        for (session, name), members in itertools.groupby(notes, lambda pair: (pair[0], pair[1].lane)):
            where = f" of {session}" if with_sessions else ""
            output.lines([f"{output.styled(name, 'cyan')}{where}"])
            for _, note in members:
                quoted = [f"> {line}" for line in note.snapshot.split("\n")] if note.snapshot else []
                lines = [*quoted, *(note.text.split("\n") if note.text else ())]
                key = f"{printable(note.key)} (version {note.note_version})" if note.key else "(no key)"
                output.lines([f"  {key}", *(f"    {printable(line)}" for line in lines)])
    output.say(f"{count(len(notes), 'note')}.")


def _read_events(file: TextIO | None) -> list[Any]:
    """Return the events of a conversation's log, which is a JSON list or JSON lines. No file has none."""
    try:
        text = file.read().strip() if file else "[]"
        events = (
            json.loads(text)
            if text.startswith("[")
            else [json.loads(line) for line in text.split("\n") if line.strip()]
        )
    except (ValueError, RecursionError) as error:
        raise agent_notes.CannotRun(
            f"{file and file.name} is not a JSON list or JSON lines of events: {error}"
        ) from None
    return [event for event in events if isinstance(event, dict)]


@click.group()
def lane() -> None:
    """Set thoughts aside beside a conversation.

    \b
    Each conversation has four lanes, also known as L1 to L4:
      conversation_todo     still to be done in this conversation
      deferred_work         worth doing, but not now
      knowledge_candidate   worth verifying and writing down
      lesson_candidate      may change how the team works

    A KEY may be shortened to its first characters.
    """


@lane.command()
@click.argument("directory", metavar="[DIR]", required=False, type=options.PATH)
@click.option("--share", is_flag=True, help="Let git see the lanes, so that they can be committed.")
@options.common()
def folder(directory: str | None, share: bool, root: str | None, output_format: str) -> None:
    """Confirm where this project's lanes are kept, or show it.

    Lanes quote private conversations, so a .gitignore in DIR keeps them out of commits.
    """
    if share and not directory:
        raise click.UsageError("--share goes with DIR.")
    chosen = agent_notes.lanes_folder(root, directory, share=share)
    if directory and not share:
        output.say("git ignores new lanes there. To commit them, run this again with --share.")
    if output_format == "json":
        output.json({"folder": chosen})
    elif chosen:
        output.lines([printable(chosen)])
    else:
        output.say("No folder is confirmed yet; choose one, as with `an lane folder notes`.")


@lane.command()
@click.argument("name", metavar="LANE")
@click.argument("text", callback=options.text_or_stdin)
@click.option("--quote", help="Words from a message, kept apart from TEXT.")
@click.option("--message", metavar="ID", help="The id of the quoted message.")
@options.writing
@_in_conversation
def add(
    conversation: Conversation,
    name: str,
    text: str,
    quote: str | None,
    message: str | None,
    output_format: str,
) -> None:
    """Add a note to a lane. TEXT may be - for standard input."""
    _print_saved(conversation.add(name, text, quote=quote, message_id=message), output_format)


@lane.command("list")
@click.argument("name", metavar="[LANE]", required=False)
@_everywhere
@options.common()
@_in_conversation
def list_notes(conversation: Conversation, name: str | None, everywhere: bool, output_format: str) -> None:
    """List a conversation's notes, with their keys and versions."""
    chosen = conversation.all_conversations() if everywhere else [conversation]
    _print_notes({each.session: each.notes(name) for each in chosen}, output_format, with_sessions=everywhere)


@lane.command()
@click.argument("text")
@_everywhere
@options.common()
@_in_conversation
def search(conversation: Conversation, text: str, everywhere: bool, output_format: str) -> None:
    """Find the notes whose text or quote holds TEXT, in any letter case."""
    chosen = conversation.all_conversations() if everywhere else [conversation]
    _print_notes(
        {each.session: each.search(text) for each in chosen}, output_format, with_sessions=everywhere
    )


@lane.command()
@click.argument("key")
@click.argument("text", callback=options.text_or_stdin)
@click.option("--version", metavar="VERSION", required=True, help=_VERSION_HELP)
@options.writing
@_in_conversation
def edit(conversation: Conversation, key: str, text: str, version: str, output_format: str) -> None:
    """Replace a note's text. Its quote and source never change."""
    _print_saved(conversation.edit(key, text, version), output_format)


@lane.command()
@click.argument("key")
@_version
@click.option("--reopen", is_flag=True, help="Take the mark off instead.")
@options.writing
@_in_conversation
def close(
    conversation: Conversation, key: str, version: str | None, reopen: bool, output_format: str
) -> None:
    """Mark a note as handled. It stays until you delete it."""
    _print_saved(conversation.close(key, version, reopen=reopen), output_format)


@lane.command()
@click.argument("key")
@_version
@click.option("--yes", is_flag=True, help="Do not ask. Needed where there is no terminal to ask on.")
@options.writing
@_in_conversation
def delete(conversation: Conversation, key: str, version: str | None, yes: bool, output_format: str) -> None:
    """Delete a note for good."""
    note = conversation.note(key)
    if not yes and not conversation.dry_run:
        if not sys.stdin.isatty():
            raise agent_notes.Refused(
                "only the user deletes a note; confirm with --yes, or use `an lane close`"
            )
        click.confirm(f"Delete “{printable(note.text or note.snapshot or '')[:200]}”?", abort=True, err=True)
    _print_saved(conversation.delete(key, version), output_format)


@lane.command()
@click.argument("choice", type=click.Choice(["all", "some", "none"]))
@click.argument("lanes", metavar="[LANE]...", nargs=-1)
@click.option("--from", "parent", metavar="ID", help="The conversation that was forked.")
@click.option(
    "--inherited", metavar="N", type=click.IntRange(min=0), help="How many of its events the fork shares."
)
@click.option(
    "--events", type=click.File(encoding="utf-8-sig"), help="Its log, as a JSON list or JSON lines."
)
@click.option(
    "--conflict",
    type=click.Choice(["merge", "keep", "replace"]),
    help="For a lane that the fork already uses.",
)
@options.writing
@_in_conversation
def carry(
    conversation: Conversation,
    choice: str,
    lanes: tuple[str, ...],
    parent: str | None,
    inherited: int | None,
    events: TextIO | None,
    conflict: Literal["merge", "keep", "replace"] | None,
    output_format: str,
) -> None:
    """Carry notes into a fork: all lanes, some, or none.

    With --inherited and --events, a note that quotes a message after the fork is left behind.
    """
    if (choice == "some") != bool(lanes):
        raise click.UsageError("Name lanes after `some`, and only after it.")
    done = conversation.carry(
        "all" if choice == "all" else lanes, parent, inherited, _read_events(events), conflict=conflict
    )
    output.outcome(done, output_format)


@lane.command()
@click.argument("key")
@click.option(
    "--to",
    type=click.Choice(["todo", "work", "note"]),
    help="Default: todo for deferred work, note for a candidate.",
)
@click.option("--title", help="Default: the note's first line.")
@click.option("--class", "note_class", metavar="CLASS", help="The class of the proposed note.")
@options.writing
@_in_conversation
def promote(
    conversation: Conversation,
    key: str,
    to: Literal["todo", "work", "note"] | None,
    title: str | None,
    note_class: str | None,
    output_format: str,
) -> None:
    """Turn a lane note into a TODO line, a work item or a proposal.

    This also closes it. To mark a proposal as implemented, use `an promote`.
    """
    output.outcome(conversation.promote(key, to, title=title, note_class=note_class), output_format)
