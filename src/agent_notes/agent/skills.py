"""This module rewrites the bundled skills for dsh, with tools and slash commands for the `an` commands."""

import json
import os
import re
import shlex

from msgspec import Struct

from agent_notes.base import resources, spelling
from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown import front_matter

_SHELL_ONLY = lazy_regex(r"<!-- shell -->.*?<!-- /shell -->")
"""A skill puts these marks around the words that are only for an agent that runs `an` itself."""
_CODE_SPAN = lazy_regex(r"`([^`\n]+)`")


class Skill(Struct, frozen=True):
    description: str
    content: str


def for_dsh() -> dict[str, Skill]:
    """Return each skill by its name. They are our own texts, so every command in them is ours to respell."""
    home, skills = resources.folder("skills"), {}
    for name in sorted(os.listdir(home)):
        path = os.path.join(home, name, "SKILL.md")
        if not os.path.isfile(path):
            continue
        with open(path, encoding="utf-8") as file:
            _, head, body = file.read().split("---\n", 2)
        fields = front_matter.load(head)
        assert isinstance(fields, dict)
        skills[name] = Skill(_respell_text(str(fields["description"])), _respell_text(body.lstrip("\n")))
    return skills


def _respell_text(text: str) -> str:
    with spelling.for_dsh():
        return _CODE_SPAN.sub(_respell_code_span, _SHELL_ONLY.sub("", text))


def _respell_code_span(span: re.Match[str]) -> str:
    """Return an `an` command as dsh spells it, an option as a JSON field, and any other span as it is."""
    if span[1].startswith("an "):
        return spelling.command(span[1].removeprefix("an "))
    if span[1].startswith("--"):
        flag, *values = shlex.split(span[1])
        value = json.dumps(values[0] if values else True, ensure_ascii=False)
        return f'`"{spelling.field_of(flag)}": {value}`'
    return span[0]
