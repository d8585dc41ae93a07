"""The editors' commands are derived from the operations here, and so are the lists in `editors/`."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.operations import catalogue
from agent_notes.operations.declaration import Shell
from agent_notes.operations.writing import Ask, Write

W = TypeVar("W", bound=Write)

_QUERIES = {"review": "Review the Changes Against the Decisions", "stale": "Show Stale Mentions"}
_OTHER_NAMES = {
    "baseline prune": "baseline-prune",
    "supersede --partial": "supersede-partly",
    "--into": "merge",
    "work reindex": "fix",
}


class Command(Struct, frozen=True, rename="camel"):
    name: str
    """The server's command is `an.` followed by this name."""
    label: str
    needs_file: bool
    asks: tuple[Ask, ...]


@cache
def declarations() -> dict[str, type[Write]]:
    """Return the operations that an editor offers, by the names of their commands."""
    return {
        operation.name.removeprefix("notes-"): operation
        for operation in catalogue.offered_to(Shell.EDITOR)
        if issubclass(operation, Write)
    }


def list_commands() -> list[Command]:
    """Return each editor command as the clients' generated lists describe it."""
    return [
        Command(name, operation.label, bool(operation.subject), operation.asks)
        for name, operation in declarations().items()
    ]


def menu(snapshot: Snapshot, path: str) -> dict[str, type[Write]]:
    """Return the commands that apply to a note, those that cannot be undone last, safe from a slip."""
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
        starts_with_path = obstacle.startswith(f"{path} ")
        raise Refused(f"this file{obstacle.removeprefix(path)}" if starts_with_path else obstacle)


def names_in(style: str) -> dict[str, str]:
    """Return how messages name the shell's commands in an editor. `style` is `palette`, or an Ex command."""
    is_palette = style == "palette"
    labels = {name: operation.label for name, operation in declarations().items()} | _QUERIES
    names = {name: f"“{label}”" if is_palette else f"`{style} {name}`" for name, label in labels.items()}
    names |= {in_shell: names[in_editor] for in_shell, in_editor in _OTHER_NAMES.items()}
    names["list"] = "the Agent Notes view" if is_palette else f"`{style} list`"
    names["verify"] = "the list of problems"
    return names


def request(declaration: type[W], path: str, answers: Sequence[Any]) -> W:
    """Build an operation with the file `path` as its subject, and `answers` in its other fields, in order."""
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
