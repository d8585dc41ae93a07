"""The options and argument types that commands share."""

import functools
import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click
from click.shell_completion import CompletionItem

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import encodable
from agent_notes.cli import stdin

if TYPE_CHECKING:
    from agent_notes import Outcome

F = TypeVar("F", bound=Callable[..., Any])


def common(*formats: str) -> Callable[[F], F]:
    """Return a decorator that adds `--root` and `--format`. `formats` are offered besides text and JSON."""
    root = click.option(
        "--root",
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="The project's root. Default: the nearest folder upward with notes, else the repository's top.",
    )
    output_format = click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", "json", *formats]),
        default="text",
        help="How to print the result.",
    )
    return lambda command: root(output_format(_refusing_other_encodings(command)))


def _refusing_other_encodings(command: F) -> F:
    """Wrap a command to refuse text that is not UTF-8, which would lose letters. Paths are exempt."""

    @functools.wraps(command)
    def checked(*arguments: Any, **given: Any) -> Any:
        context = click.get_current_context()
        for param in context.command.params:
            is_path = isinstance(param.type, _Path | click.Path)
            if not is_path and _has_stray_bytes(given.get(param.name or "")):
                raise CannotRun(f"{param.get_error_hint(context)} is not UTF-8; give it in UTF-8")
        return command(*arguments, **given)

    return cast(F, checked)


def _has_stray_bytes(value: object) -> bool:
    """Return whether an argument, or any in a list of them, has bytes that are not UTF-8."""
    if isinstance(value, tuple | list):
        return any(map(_has_stray_bytes, value))
    return isinstance(value, str) and encodable(value) != value


def writing(command: F) -> F:
    """Add the options of a command that writes: `--dry-run`, `--root` and `--format`."""
    dry_run = click.option("--dry-run", is_flag=True, help="Print the change as a diff, and write nothing.")
    return dry_run(common()(command))


def limit(default: int | None) -> Callable[[F], F]:
    """Return a decorator that adds `--limit`."""
    text = f"The most results to give. Default: {default or 'all'}."
    return click.option("--limit", metavar="N", type=click.IntRange(min=1), default=default, help=text)


def split(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Return the names given to an option, which may be repeated or hold several names with commas."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def text_or_stdin(ctx: click.Context | None, param: click.Parameter | None, value: str) -> str:
    """Return `value`, or the text of standard input if it is `-`."""
    return stdin.read_text() if value == "-" else value


def complete_rule(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """Return the shell's completions for the last rule or gate in a list with commas."""
    from agent_notes.check import catalogue  # It takes 35 ms to import, which a quiet hook saves.

    done, comma, last = incomplete.rpartition(",")
    return [done + comma + name for name in catalogue.gate_and_rule_names() if name.startswith(last)]


select = click.option(
    "--select",
    metavar="RULE,…",
    multiple=True,
    callback=split,
    shell_complete=complete_rule,
    help="Only these rules or gates, such as links or wrap/paragraph.",
)


class _Path(click.ParamType[str]):
    """A path from the working directory. The engine takes it in absolute form."""

    name = "path"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return os.path.join(os.getcwd(), value)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class _Note(_Path):
    """A path, or else a part of a note's name."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """Return the argument as an absolute path if it is a path, and else unchanged, as a note's name."""
        first, slash, _ = value.replace(os.sep, "/").partition("/")
        is_path = os.path.isfile(value) or (slash and os.path.isdir(first or os.sep))
        return super().convert(value, param, ctx) if is_path else value


class _PathOrName(_Path):
    """A path, with or without a line, or else the name of something: of a note, or in the code."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        is_path = "/" in value or os.sep in value or os.path.lexists(re.split("[:#]", value)[0])
        return super().convert(value, param, ctx) if is_path or os.path.lexists(value) else value


PATH = _Path()
PATH_OR_NAME = _PathOrName()
NOTE = _Note()


tracked = click.option(
    "--tracked", is_flag=True, help="Take the files that git does not track as absent, as a commit would."
)
yes = click.option("--yes", is_flag=True, help="Agree to what cannot be taken back, without being asked.")


def after_asking(change: "Callable[[bool, bool], Outcome]", *, dry_run: bool, yes: bool) -> "Outcome":
    """Make a change, once a user at a terminal has heard its cautions.

    `change` takes whether it is a dry run, and whether the user has agreed.
    """
    if not dry_run and not yes and sys.stdin.isatty() and sys.stderr.isatty():
        try:
            cautions = change(True, False).cautions
        except Refused:
            cautions = []  # The real run says why, or completes the interrupted change that was in the way.
        if cautions and not (yes := click.confirm("\n".join([*cautions, "Go on?"]), err=True)):
            raise Refused("nothing was changed")
    return change(dry_run, yes)
