"""The operations as an editor's commands. The lists in `editors/` are made from this one."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.base.errors import CannotRun
from agent_notes.formats.operation import Ask, Shell, Write
from agent_notes.operations import catalogue


class Command(Struct, frozen=True, rename="camel"):
    name: str
    """The server's command is `an.` and this."""
    label: str
    needs_file: bool
    asks: tuple[Ask, ...]


def declarations() -> dict[str, type[Write]]:
    offered = catalogue.offered_to(Shell.EDITOR)
    return {
        operation.name.removeprefix("notes-"): operation
        for operation in offered
        if issubclass(operation, Write)
    }


def listed() -> list[Command]:
    return [
        Command(name, operation.label, bool(operation.subject), operation.asks)
        for name, operation in declarations().items()
    ]


def request(declaration: type[Write], path: str, answers: Sequence[Any]) -> Write:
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
