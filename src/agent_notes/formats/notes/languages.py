"""This module gives the dialect of a translation, and the few sentences that `an` writes into notes."""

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
    """Return the dialect for a language tag, or the project's for None. An unknown one gets English."""
    if tag is None or tag.startswith(snapshot.dialect.language):
        return snapshot.dialect
    english = snapshot.dialect if snapshot.dialect.language == "en" else Dialect()
    return presets.dialect_for_language(tag) or english


def phrase(dialect: Dialect, name: str) -> str:
    """Return the stock sentence called `name`, in the dialect's language."""
    return _load_phrases(dialect.language)[name]


@cache
def _load_phrases(language: str) -> dict[str, str]:
    return tomllib.loads(resources.template(f"{language}/phrases.toml"))
