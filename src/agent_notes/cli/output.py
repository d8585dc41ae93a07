"""Results go to stdout, and all that is said about them to stderr."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

import click
import msgspec

from agent_notes.workspace.wording import count, printable

if TYPE_CHECKING:
    from agent_notes import Outcome, Violation

_LONG_LIST = 10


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
    result("".join(f"{item}\n" for item in items))


def json(value: object) -> None:
    result(f"{msgspec.json.format(msgspec.json.encode(value)).decode()}\n")


def say(text: str) -> None:
    try:
        print(text, file=sys.stderr)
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


def violation_line(it: "Violation", stream: TextIO | None = None) -> str:
    is_error = it.severity == "error"
    rule = styled(it.rule, "red" if is_error else "yellow", stream)
    return f"{printable(it.path)}:{it.line}:{it.column}: {rule} {'' if is_error else 'warning: '}{it.message}"


def tally(violations: list["Violation"]) -> str:
    errors = sum(it.severity == "error" for it in violations)
    parts = [
        count(number, noun)
        for number, noun in ((errors, "error"), (len(violations) - errors, "warning"))
        if number
    ]
    return " and ".join(parts) or "no problems"


def sum_up(violations: list["Violation"]) -> None:
    if len(violations) > _LONG_LIST:
        say("")
        for rule, number in sorted(
            Counter(it.rule for it in violations).items(), key=lambda it: (-it[1], it[0])
        ):
            say(f"{number:>7,}  {rule}")
        say("")


def outcome(done: "Outcome", output_format: str) -> None:
    if output_format == "json":
        json(done)
    elif done.diff is not None:
        result(done.diff)
    else:
        actions = {
            "created": done.created,
            "moved": [f"{it.source} -> {it.destination}" for it in done.moved],
        }
        actions |= {"changed": done.changed, "deleted": done.deleted, "kept": done.kept}
        lines(f"{action} {printable(path)}" for action, paths in actions.items() for path in paths)
    if output_format != "json" and done.diff is None:
        lines(map(violation_line, done.review))
    elif output_format != "json":
        for violation in done.review:  # Stdout holds the patch alone.
            say(violation_line(violation, sys.stderr))
    sum_up(done.review)
    touched = len(done.created) + len(done.changed) + len(done.moved) + len(done.deleted)
    verb = "would change" if done.diff is not None else "changed"
    summary = f"{verb} {count(touched, 'file')}" if touched else "nothing to change"
    say(f"{done.title}: {summary}" + (f"; {len(done.review):,} to review." if done.review else "."))
    for advice in done.advice:
        say(advice)
