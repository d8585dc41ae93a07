"""This module offers the operations as tools for an agent, for both the MCP server and the dsh bundle."""

import inspect
import os
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.agent.answers import Answer, as_data, join_to_fit
from agent_notes.base import paths
from agent_notes.base.errors import Error, Refused, Unconfirmed
from agent_notes.base.paths import StrPath
from agent_notes.base.spelling import is_for_dsh
from agent_notes.base.wording import encodable, suggest
from agent_notes.check.runner import open_project
from agent_notes.formats import registry
from agent_notes.formats.lanes import folder
from agent_notes.formats.lanes.conversation import NeedsLog
from agent_notes.formats.lanes.notes import Gone, Stale
from agent_notes.operations import catalogue, commit
from agent_notes.operations.asking import ask
from agent_notes.operations.catalogue import Declaration
from agent_notes.operations.declaration import Operation, Query, Shell
from agent_notes.operations.writing import Write, Writing

Schema = dict[str, Any]

_HOST_FIELD = "context"
"""A host that has conversations fills in the field of this name, which a model never sees."""
_DRY_RUN = {"description": "Only show the change.", "type": "boolean", "default": False}


class Tool(Struct, frozen=True):
    name: str
    description: str
    input_schema: dict[str, Any]
    read_only: bool
    destructive: bool
    group: str
    only_adds: bool
    """Whether it changes and removes nothing. `destructive` is narrower: that cannot be taken back."""
    idempotent: bool


def all_tools() -> list[Tool]:
    return list(map(_as_tool, catalogue.offered_to(Shell.AGENT)))


def offered(root: StrPath | None) -> list[Tool]:
    """Return the tools for notes, and those of each other format that the project uses."""
    try:
        groups = registry.names_in_use(open_project(root))
    except Error:
        groups = set()  # Any tool that is called will say what is wrong.
    return [tool for tool in all_tools() if tool.group == "notes" or tool.group in groups]


def _as_tool(operation: Declaration) -> Tool:
    """Return an operation as a tool, with the JSON schema of its fields and its docstring as description."""
    schema = msgspec.json.schema(operation)["$defs"][operation.__name__]
    fields = schema["properties"]
    properties = {name: _simplify_schema(field) for name, field in fields.items() if name != _HOST_FIELD}
    shape = {
        "type": "object",
        "properties": properties | ({"dry_run": _DRY_RUN} if issubclass(operation, Write) else {}),
        "required": [name for name in schema["required"] if name in properties],
        "additionalProperties": False,
    }
    description = " ".join((inspect.getdoc(operation) or "").split())
    writes = operation if issubclass(operation, Writing) else None
    return Tool(
        operation.name,
        description,
        shape,
        operation.read_only,
        operation.destructive,
        operation.group,
        only_adds=not writes or writes.only_adds,
        idempotent=not writes or writes.repeatable,
    )


def _simplify_schema(schema: Schema) -> Schema:
    """Reduce a field's schema to its first type. Some hosts take no union, or want a type for an enum."""
    if "anyOf" in schema:
        default = schema.get("default")
        schema = next(choice for choice in schema["anyOf"] if choice.get("type") != "null")
        if default is not None:
            schema = schema | {"default": default}
    return {"type": "string"} | schema if "enum" in schema else schema


def project_among(folders: list[str], started_in: str) -> str:
    """Return the first root with notes among a host's folders, or else `started_in` or the first root."""
    roots = [paths.find_root(folder) for folder in folders if os.path.isdir(folder)]
    return next(filter(paths.has_signs, roots), started_in if started_in in roots or not roots else roots[0])


def _callable_operations(in_conversation: bool) -> dict[str, Declaration]:
    """Return the operations that `call` accepts, by name. Those of lanes need a conversation."""
    panel = [operation for operation in catalogue.all_operations().values() if operation.group == "panel"]
    return {
        operation.name: operation
        for operation in (*catalogue.offered_to(Shell.AGENT), *panel)
        if in_conversation or _HOST_FIELD not in operation.__struct_fields__
    }


def why_unknown(name: str, *, in_conversation: bool = False) -> str | None:
    """Return a message that suggests another name if `name` is not a tool, or else None."""
    known = _callable_operations(in_conversation)
    return None if name in known else f"`{name}` is not a tool; {suggest(name, known)}"


def call(root: StrPath | None, name: str, arguments: object, *, in_conversation: bool = False) -> Answer:
    """Run a tool. Every failure is returned as an answer, worded so that the model can correct its call."""
    if unknown := why_unknown(name, in_conversation=in_conversation):
        return _failure(unknown)
    known = _callable_operations(in_conversation)
    try:
        operation, dry_run = _parse_request(known[name], arguments)
    except msgspec.ValidationError as error:
        fields = ", ".join(_as_tool(known[name]).input_schema["properties"]) or "none"
        return _failure(f"Bad arguments: {error}. The arguments of {name} are: {fields}.")
    try:
        return _answer(root, operation, dry_run)
    except (Error, OSError) as error:
        return _answer_for_error(root, error)


def _parse_request(declaration: Declaration, arguments: object) -> tuple[Operation[Any], bool]:
    """Return the operation that a tool's arguments ask for, and whether they ask for a dry run."""
    given = msgspec.convert(arguments, dict[str, Any])
    optional = {field.encode_name for field in msgspec.structs.fields(declaration) if field.default is None}
    # A model often says "" for an argument that it means to leave out.
    given = {name: value for name, value in given.items() if value != "" or name not in optional}
    dry_run = given.pop("dry_run", False) if issubclass(declaration, Write) else False
    return msgspec.convert(given, declaration), msgspec.convert(dry_run, bool)


def _answer(root: StrPath | None, operation: Operation[Any], dry_run: bool) -> Answer:
    """Run an operation, and return its result cut to the length that an agent may be sent."""
    if isinstance(operation, Query):
        reading = operation.format_for_agent(ask(root, operation))
    else:
        assert isinstance(operation, Writing)
        reading = operation.format_for_agent(commit.perform(root, operation, dry_run=dry_run))
    data = msgspec.to_builtins(reading.data) if reading.keeps_all_data else as_data(reading.data)
    summary = join_to_fit(reading.head, (), reading.tail)
    return Answer(reading.ok, join_to_fit(reading.head, reading.items, reading.tail), data, summary)


def _answer_for_error(root: StrPath | None, error: Exception) -> Answer:
    """Return an error as an answer. The failures that a host acts on come with data for it."""
    if isinstance(error, NeedsLog):
        return Answer(False, str(error), {"needs": error.session})
    if isinstance(error, folder.NotConfirmed):
        remedy = f"The user must first choose their folder, {folder.how_to_choose()}."
        data = {"code": "setup", "suggested": f"{paths.checked_root(root)}/{folder.SUGGESTED_FOLDER}"}
        return Answer(False, f"Lanes are not set up here. {remedy}", data)
    if isinstance(error, folder.Missing):
        return Answer(False, encodable(f"Could not run: {error}"), {"code": "no-folder"})
    if isinstance(error, Stale):
        text = join_to_fit([f"Nothing was written: {error.why}"], [error.current.text])
        return Answer(False, text, {"code": "stale", "note": msgspec.to_builtins(error.current)})
    if isinstance(error, Gone):
        return _failure(f"Refused, and nothing was written: {error}", {"code": "gone"})
    if isinstance(error, Unconfirmed):
        other_way = "" if is_for_dsh() else ", or to run the command with --yes"
        remedy = f"Only the user can agree to that: ask them to commit it{other_way}."
        return _failure(f"Refused, and nothing was written: {error.losses} {remedy}")
    if isinstance(error, Refused):
        return _failure(f"Refused, and nothing was written: {error}")
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return _failure(f"Could not run: {place}{error.strerror}")
    return _failure(f"Could not run: {error}")


def _failure(message: str, data: dict[str, Any] | None = None) -> Answer:
    return Answer(False, join_to_fit([encodable(message)]), data)
