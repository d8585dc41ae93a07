"""The operations as an editor's commands. The lists in `editors/` are made from this one."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.formats.notes.operations import Supersede
from agent_notes.formats.operation import Ask, Shell, Write
from agent_notes.operations import catalogue

W = TypeVar("W", bound=Write)

_NAME_ANOTHER_NOTE = ("by", "into")
_QUERIES = {"review": "Review the Changes Against the Decisions", "stale": "Show Stale Mentions"}
_OTHER_NAMES = {
    "baseline prune": "baseline-prune",
    "supersede --partial": "supersede-partly",
    "--into": "merge",
    "work reindex": "fix",
}


class SupersedePartly(Supersede):
    """A command of its own, since an editor has no flags."""

    name = "notes-supersede-partly"
    label = "Mark as Superseded in Part"
    asks = (Ask("by", "The note that replaces a part of this one"),)
    partial: bool = True


class Question(Ask, frozen=True):
    is_note: bool = False
    """The choices are the other notes."""


class Command(Struct, frozen=True, rename="camel"):
    name: str
    """The server's command is `an.` and this."""
    label: str
    needs_file: bool
    asks: tuple[Question, ...]


@cache
def declarations() -> dict[str, type[Write]]:
    offered = list(catalogue.offered_to(Shell.EDITOR))
    offered.insert(offered.index(Supersede) + 1, SupersedePartly)
    return {
        operation.name.removeprefix("notes-"): operation
        for operation in offered
        if issubclass(operation, Write)
    }


def listed() -> list[Command]:
    return [
        Command(name, operation.label, bool(operation.subject), questions(operation))
        for name, operation in declarations().items()
    ]


def menu(snapshot: Snapshot, path: str) -> dict[str, type[Write]]:
    """Return the commands that apply to a note, for its row in a list and for its light bulb alike.

    What cannot be undone comes last, where no slip of the hand chooses it.
    """
    main = companions.main_file(snapshot, path)
    place = places.candidates(snapshot).get(main) or places.records(snapshot).get(main)
    offered = [
        (name, operation)
        for name, operation in declarations().items()
        if place and place.lifecycle in operation.lifecycles and not operation.obstacle(snapshot, path)
    ]
    return dict(sorted(offered, key=lambda entry: bool(entry[1].finality)))


def require_possible(snapshot: Snapshot, declaration: type[Write], path: str) -> None:
    """Refuse a command that no answers could make possible. The user is in the file, and needs no path."""
    if declaration.subject and not path:
        raise Refused("open a file first, since this command acts on the current one")
    if obstacle := declaration.obstacle(snapshot, path):
        raise Refused(
            f"this file{obstacle.removeprefix(path)}" if obstacle.startswith(f"{path} ") else obstacle
        )


def names_in(style: str) -> dict[str, str]:
    """Return how messages name the shell's commands in an editor. `style` is `palette`, or an Ex command."""
    is_palette = style == "palette"
    labels = {name: operation.label for name, operation in declarations().items()} | _QUERIES
    names = {name: f"“{label}”" if is_palette else f"`{style} {name}`" for name, label in labels.items()}
    names |= {shells: names[own] for shells, own in _OTHER_NAMES.items()}
    names["list"] = "the Agent Notes view" if is_palette else f"`{style} list`"
    names["verify"] = "the list of problems"
    return names


def questions(operation: type[Write]) -> tuple[Question, ...]:
    return tuple(map(_question, operation.asks))


def _question(ask: Ask) -> Question:
    if ask.field in _NAME_ANOTHER_NOTE:
        return Question(ask.field, ask.prompt.partition(":")[0], is_note=True)  # The rest says what to type.
    return Question(**structs.asdict(ask))


def request(declaration: type[W], path: str, answers: Sequence[Any]) -> W:
    """`path` is the subject, if it has one, and `answers` fill the other fields in order."""
    fields = {field.name: field.encode_name for field in msgspec.structs.fields(declaration)}
    given = {fields.pop(declaration.subject): path} if declaration.subject else {}
    if len(answers) > len(fields):
        raise CannotRun(f"{declaration.label} takes at most {len(fields)} arguments after the URI")
    for ask, answer in zip(declaration.asks, answers, strict=False):
        if answer == "" and not ask.is_class:
            raise CannotRun(f"nothing was changed, since `{ask.field}` was left empty")
    try:
        return msgspec.convert(given | dict(zip(fields.values(), answers, strict=False)), declaration)
    except msgspec.ValidationError as error:
        raise CannotRun(f"bad arguments for {declaration.label}: {error}") from None
