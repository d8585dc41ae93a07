"""Results go to stdout, and all that is said about them to stderr."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import msgspec

from agent_notes.base.steps import Advance, Progress, Wait
from agent_notes.base.wording import printable
from agent_notes.lint.violation import format_rule_counts, format_violation

if TYPE_CHECKING:
    from agent_notes import Outcome, Violation

_QUICK_SECONDS = 0.5


def result(text: str) -> None:
    """Write `text` to stdout. A reader that has gone, as `head` does, leaves the exit status as it is."""
    try:
        if sys.stdout:
            sys.stdout.write(text)
            sys.stdout.flush()
    except BrokenPipeError:
        discard_stdout()


def discard_stdout() -> None:
    """Point stdout at nothing, or Python's last flush would complain of what it could not write."""
    if sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def lines(items: Iterable[str]) -> None:
    """Write each item to stdout as a line."""
    result(_escape_runner_commands("".join(f"{item}\n" for item in items)))


def _escape_runner_commands(text: str) -> str:
    """Escape a `::` at the start of a line, which GitHub's runner would obey whoever wrote it."""
    return re.sub(r"^(\s*)::", r"\1\\::", text, flags=re.MULTILINE) if "::" in text else text


def json(value: object) -> None:
    """Write `value` to stdout as indented JSON."""
    result(f"{msgspec.json.format(msgspec.json.encode(value)).decode()}\n")


def either(value: object, text: Iterable[str], output_format: str) -> None:
    """Write `value` as JSON if that format is asked for, and otherwise the lines of `text`."""
    if output_format == "json":
        json(value)
    else:
        lines(text)


def say(text: str) -> None:
    """Write a line to stderr."""
    try:
        print(_escape_runner_commands(text), file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def complain(label: str, message: str) -> None:
    """Write an error's message to stderr, after a red `label`."""
    say(f"{styled(f'{label}:', 'red', sys.stderr)} " + "\n".join(map(printable, message.split("\n"))))


def styled(text: str, colour: str, stream: TextIO | None = None) -> str:
    """Return `text` in colour if the stream, by default stdout, is a terminal that wants colours."""
    stream = stream or sys.stdout
    if not stream or not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    import click  # It takes 20 ms to import, which a hook saves.

    return click.style(text, fg=colour)


@contextlib.contextmanager
def progress() -> Iterator[Progress | None]:
    """Give a callback that shows slow work on one line until it is done, or None without a terminal."""
    if not sys.stderr or not sys.stderr.isatty():
        yield None
        return
    started, bar = time.monotonic(), None

    def show(advance: Advance) -> None:
        nonlocal bar
        is_urgent = isinstance(advance, Wait)
        if bar is None and not is_urgent and time.monotonic() - started < _QUICK_SECONDS:
            return
        text = f"{advance.task}: {advance.done:,} of {advance.total:,}"
        if bar is None:
            from tqdm import tqdm  # It takes 30 ms to import, which quick work saves.

            tqdm.monitor_interval = 0  # Its monitor is a thread, and a process that forks must have none.
            bar = tqdm(desc=text, bar_format="{desc}", leave=False, miniters=1, ncols=0, nrows=2)
        else:
            bar.set_description_str(text, refresh=is_urgent)
            bar.update()

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()


def sum_up(violations: list["Violation"]) -> None:
    """Write to stderr how many violations each rule has, if there are many."""
    if counts := format_rule_counts(violations):
        say("\n".join(["", *counts, ""]))


def outcome(done: "Outcome", output_format: str) -> None:
    """Print a writing command's outcome: its files or its patch to stdout, and its summary to stderr."""
    if output_format == "json":
        json(done)
    elif done.diff is None:
        lines([*done.actions(), *(format_violation(violation, styled) for violation in done.review)])
        result(done.snippet or "")
    else:
        result(done.diff or done.snippet or "")
        for violation in done.review:  # Stdout holds the patch alone.
            say(format_violation(violation))
    sum_up(done.review)
    for line in done.summary():
        say(line)
