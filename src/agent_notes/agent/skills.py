"""The bundled skills as dsh serves them, with tools and slash commands in place of `an` commands."""

import json
import os
import re
import shlex

from msgspec import Struct

from agent_notes.base import resources, spelling
from agent_notes.markdown import front_matter

_SHELL_ONLY = re.compile(r"<!-- shell -->.*?<!-- /shell -->")
"""A skill puts these marks around the words that are only for an agent that runs `an` itself."""
_CODE_SPAN = re.compile(r"`([^`\n]+)`")


class Skill(Struct, frozen=True):
    description: str
    content: str


def for_dsh() -> dict[str, Skill]:
    """Return each skill by its name. They are our own texts, so every command in them is ours to respell."""
    home, found = resources.folder("skills"), {}
    for name in sorted(os.listdir(home)):
        path = os.path.join(home, name, "SKILL.md")
        if not os.path.isfile(path):
            continue
        with open(path, encoding="utf-8") as file:
            _, head, body = file.read().split("---\n", 2)
        fields = front_matter.load(head)
        assert isinstance(fields, dict)
        found[name] = Skill(_respelled(str(fields["description"])), _respelled(body.lstrip("\n")))
    return found


def _respelled(text: str) -> str:
    with spelling.for_dsh():
        return _CODE_SPAN.sub(_respelled_span, _SHELL_ONLY.sub("", text))


def _respelled_span(span: re.Match[str]) -> str:
    if span[1].startswith("an "):
        return spelling.command(span[1].removeprefix("an "))
    if span[1].startswith("--"):
        flag, *values = shlex.split(span[1])
        value = json.dumps(values[0] if values else True, ensure_ascii=False)
        return f'`"{spelling.field_of(flag)}": {value}`'
    return span[0]
