"""The language of one edition of a note, and the few sentences that `an` writes into notes."""

import tomllib
from functools import cache

from agent_notes.base import resources
from agent_notes.config import presets
from agent_notes.config.dialect import Dialect
from agent_notes.documents import companions
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.note import Note


def dialect_of(edition: Note) -> Dialect:
    return dialect_for(edition.snapshot, companions.language(edition.snapshot, edition.path))


def dialect_for(snapshot: Snapshot, tag: str | None) -> Dialect:
    """How the sections are headed in the translation with that tag. Any unknown language gets English."""
    if tag is None or tag.startswith(snapshot.dialect.language):
        return snapshot.dialect
    return presets.of_language(tag) or (snapshot.dialect if snapshot.dialect.language == "en" else Dialect())


def phrase(dialect: Dialect, name: str) -> str:
    return _phrases(dialect.language)[name]


@cache
def _phrases(language: str) -> dict[str, str]:
    return tomllib.loads(resources.template(f"{language}/phrases.toml"))
