"""The operations as an editor's commands. The lists in `editors/` are made from this one."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct, structs

from agent_notes.base.errors import CannotRun
from agent_notes.formats.notes.operations import Supersede
from agent_notes.formats.operation import Ask, Shell, Write
from agent_notes.operations import catalogue

_NAME_ANOTHER_NOTE = ("by", "into")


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
        Command(name, operation.label, bool(operation.subject), tuple(map(_question, operation.asks)))
        for name, operation in declarations().items()
    ]


def _question(ask: Ask) -> Question:
    if ask.field in _NAME_ANOTHER_NOTE:
        return Question(ask.field, ask.prompt.partition(":")[0], is_note=True)  # The rest says what to type.
    return Question(**structs.asdict(ask))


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
