"""Results go to stdout, and all that is said about them to stderr."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import click
import msgspec

from agent_notes.base.steps import Wait
from agent_notes.base.wording import printable
from agent_notes.lint.violation import as_line, by_rule

if TYPE_CHECKING:
    from agent_notes import Outcome, Violation
    from agent_notes.base.steps import Advance, Progress

_QUICK_SECONDS, _REFRESH_SECONDS = 0.5, 0.1
_MANY = 100


def result(text: str) -> None:
    """A reader that has gone, as `head` does, is no failure, and leaves the exit status as it is."""
    try:
        if sys.stdout:
            sys.stdout.write(text)
            sys.stdout.flush()
    except BrokenPipeError:
        discard_stdout()


def discard_stdout() -> None:
    """Python flushes stdout once more on exit, and would complain of what it could not write."""
    if sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def lines(items: Iterable[str]) -> None:
    result(_inert("".join(f"{item}\n" for item in items)))


def _inert(text: str) -> str:
    """GitHub's runner obeys a line that starts with `::`, whoever wrote it."""
    return re.sub(r"^(\s*)::", r"\1\\::", text, flags=re.MULTILINE) if "::" in text else text


def json(value: object) -> None:
    result(f"{msgspec.json.format(msgspec.json.encode(value)).decode()}\n")


def either(value: object, text: Iterable[str], output_format: str) -> None:
    if output_format == "json":
        json(value)
    else:
        lines(text)


def say(text: str) -> None:
    try:
        print(_inert(text), file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def complain(label: str, message: str) -> None:
    say(f"{styled(f'{label}:', 'red', sys.stderr)} " + "\n".join(map(printable, message.split("\n"))))


def styled(text: str, colour: str, stream: TextIO | None = None) -> str:
    stream = stream or sys.stdout
    wanted = (
        stream and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return click.style(text, fg=colour) if wanted else text


@contextlib.contextmanager
def progress() -> "Iterator[Progress | None]":
    """One line on a terminal, which goes when the work is done."""
    due, width = time.monotonic() + _QUICK_SECONDS, 0

    def show(advance: "Advance") -> None:
        nonlocal due, width
        # Work that starts on all cores does not report again, and is known to be long.
        if (
            isinstance(advance, Wait)
            or time.monotonic() >= due
            or (not advance.done and advance.total > _MANY)
        ):
            line = (
                f"{advance.task}: {advance.done:,} of {advance.total:,}"
                if advance.done
                else f"{advance.task}…"
            )
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            due, width = time.monotonic() + _REFRESH_SECONDS, max(width, len(line))

    try:
        yield show if sys.stderr and sys.stderr.isatty() else None
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def sum_up(violations: list["Violation"]) -> None:
    if counts := by_rule(violations):
        say("\n".join(["", *counts, ""]))


def outcome(done: "Outcome", output_format: str) -> None:
    if output_format == "json":
        json(done)
    elif done.diff is None:
        lines([*done.actions(), *(as_line(violation, styled) for violation in done.review)])
        result(done.snippet or "")
    else:
        result(done.diff or done.snippet or "")
        for violation in done.review:  # Stdout holds the patch alone.
            say(as_line(violation))
    sum_up(done.review)
    for line in done.summary():
        say(line)
