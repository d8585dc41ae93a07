"""Lists the tools and calls one by name."""

import inspect
from typing import Any

import msgspec
from msgspec import Struct

from agent_notes.agent.tools import anchors, lanes, notes, panel, work
from agent_notes.agent.tools.base import Answer, Request, bounded
from agent_notes.base import paths
from agent_notes.base.errors import Error, Refused
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import encodable, suggest
from agent_notes.check.runner import open_project
from agent_notes.formats import registry

_TOOLS: dict[str, type[Request]] = {
    it.name: it for it in (*notes.TOOLS, *anchors.TOOLS, *work.TOOLS, *lanes.TOOLS, *panel.REQUESTS)
}


class Tool(Struct, frozen=True):
    name: str
    description: str
    input_schema: dict[str, Any]
    read_only: bool
    destructive: bool
    group: str


def everything() -> list[Tool]:
    return [_described(it) for it in _TOOLS.values() if it.group != "panel"]


def offered(root: StrPath | None) -> list[Tool]:
    """The tools for notes, and those of each other format that the project uses."""
    try:
        groups = registry.in_use(open_project(root))
    except Error:
        groups = set()  # Any tool that is called will say what is wrong.
    return [it for it in everything() if it.group == "notes" or it.group in groups]


def _described(request: type[Request]) -> Tool:
    schema = msgspec.json.schema(request)["$defs"][request.__name__]
    properties = {
        # Some hosts want a type beside each enum.
        name: {"type": "string"} | it if "enum" in it else it
        for name, it in schema["properties"].items()
        if name != "context"
    }
    shape = {
        "type": "object",
        "properties": properties,
        "required": [it for it in schema["required"] if it in properties],
        "additionalProperties": False,
    }
    description = " ".join((inspect.getdoc(request) or "").split())
    return Tool(request.name, description, shape, request.read_only, request.destructive, request.group)


def call(root: StrPath | None, name: str, arguments: object, *, in_conversation: bool = False) -> Answer:
    """Every failure is an answer, worded so that the model can correct its call."""
    known = [key for key, it in _TOOLS.items() if in_conversation or not issubclass(it, lanes.LaneRequest)]
    if name not in known:
        return _failure(f"`{name}` is not a tool; {suggest(name, known)}")
    try:
        request = msgspec.convert(arguments, _TOOLS[name])
    except msgspec.ValidationError as error:
        fields = ", ".join(it for it in _TOOLS[name].__struct_encode_fields__ if it != "context") or "none"
        return _failure(f"Bad arguments: {error}. The arguments of {name} are: {fields}.")
    try:
        return request.run(paths.checked_root(root))
    except Refused as error:
        return _failure(f"Refused, and nothing was written: {error}")
    except (Error, OSError) as error:
        return _failure(f"Could not run: {error}")


def _failure(message: str) -> Answer:
    return Answer(False, bounded([encodable(message)]))
