"""The rule for a project that keeps every note in more than one language."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.documents import companions, presence
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes.note import Note, active
from agent_notes.lint.rules import FileRules, Finding


def _where_required(snapshot: Snapshot, path: str) -> Note | None:
    return active(snapshot, path) if snapshot.dialect.require_translations else None


RULES = FileRules(_where_required)


@RULES.rule("pairing/untranslated")
def untranslated(note: Note) -> Iterator[Finding]:
    """A note lacks a translation that the settings require.

    This rule is off unless `.agents/an.toml` asks for it. `an new` then starts every side, and the record.

        [notes]
        require-translations = true
    """
    for tag in note.dialect.translations:
        side = companions.in_language(note.path, tag)
        if not presence.of(note.snapshot, side, note.path):
            message = f"this project keeps each note in every language; write `{paths.name(side)}`"
            yield Finding(note.document.line_span(note.title_line), message, key=tag)
