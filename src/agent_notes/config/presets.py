"""A preset is a named dialect. Each is a file in `templates/presets`, in the form of the settings."""

import os
from functools import cache

import msgspec
from msgspec import Struct, field

from agent_notes.base import resources
from agent_notes.config.dialect import Dialect, Names

DEFAULT = "default"


class Preset(Struct, frozen=True, forbid_unknown_fields=True):
    notes: Dialect = field(default_factory=Dialect)
    signs: Names = ()
    """Files by which a project shows that it follows this preset."""


@cache
def names() -> Names:
    files = os.listdir(os.path.join(resources.folder("templates"), "presets"))
    return (DEFAULT, *sorted(file.removesuffix(".toml") for file in files))


@cache
def load(name: str) -> Preset:
    if name == DEFAULT:
        return Preset()
    return msgspec.toml.decode(resources.template(f"presets/{name}.toml"), type=Preset)


def dialect_for_language(tag: str) -> Dialect | None:
    """Return the preset dialect for translations into the language `tag`, or None, as for English."""
    return next((dialect for dialect in translated_dialects() if tag.startswith(dialect.language)), None)


def translated_dialects() -> list[Dialect]:
    """Return the preset dialects whose language is not English."""
    dialects = (load(name).notes for name in names())
    return [dialect for dialect in dialects if dialect.language != "en"]


def is_translated_section(title: str, section: str) -> bool:
    return any(dialect.is_section(title, section) for dialect in translated_dialects())
