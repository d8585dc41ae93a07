"""This module holds the rules about a note's translations."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.documents import companions, presence
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places, skeleton
from agent_notes.formats.notes.note import PLACEHOLDER, Note, read_active
from agent_notes.lint.rules import FileRules, Finding
from agent_notes.markdown.facts import Heading

_PROMPT = PLACEHOLDER.encode()


def _note_to_translate(snapshot: Snapshot, path: str) -> Note | None:
    """Return the active note at `path` if the settings require translations, or else None."""
    return read_active(snapshot, path) if snapshot.dialect.require_translations else None


RULES = FileRules(_note_to_translate)


@RULES.rule("pairing/untranslated")
def untranslated(note: Note) -> Iterator[Finding]:
    """A note lacks a translation that the settings require.

    This rule is off unless `.agents/an.toml` asks for it. `an new` then starts every side, and the record.

        [notes]
        require-translations = true
    """
    for tag in note.dialect.translations:
        side = companions.translation_path(note.path, tag)
        if not presence.presence_of(note.snapshot, side, note.path):
            message = f"this project keeps each note in every language; write `{paths.name(side)}`"
            yield Finding(note.title_span, message, key=tag)


def _pairs_with_prompts(snapshot: Snapshot, path: str) -> list[tuple[Document, Document]] | None:
    """Return the note's document paired with each translation that still holds a prompt, or None."""
    if path not in places.filed(snapshot):
        return None
    pairs = []
    for tag in snapshot.dialect.translations:
        translation = companions.translation_path(path, tag)
        if _PROMPT in (snapshot.data(translation) or b""):
            note, side = read_active(snapshot, path), snapshot.document(translation)
            if note and side:
                pairs.append((note.document, side))
    return pairs or None


PROMPT_RULES = FileRules(_pairs_with_prompts)


@PROMPT_RULES.rule("pairing/unwritten", "warning")
def unwritten(pairs: list[tuple[Document, Document]]) -> Iterator[Finding]:
    """A section of a note is written, and its translation holds only the prompt that it started with.

    A record says only that neither file has changed since `an pair`, so the pair may pass as in sync while
    one language says nothing. Translate the section.

        <!-- TODO: … -->    all that `cache.zh.md` has under a heading
    """
    for main, side in pairs:
        for written, translated in zip(main.sections, side.sections, strict=False):
            if _is_blank(side, translated) and not _is_blank(main, written):
                message = f"`{paths.name(side.path)}` holds only a prompt for this section; translate it"
                yield Finding(written.span, message, key=written.title)


def _is_blank(document: Document, section: Heading) -> bool:
    """Return whether a section holds nothing but prompts, subheadings and blank lines."""
    return all(skeleton.is_unwritten(line) or line.startswith("###") for line in document.body(section))
