"""This module declares two formats: Agent Notes, and the decision records that are read as notes."""

from collections.abc import Sequence

from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import decision_records, scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.descriptor import Format
from agent_notes.formats.notes import (
    archive,
    header,
    pin,
    places,
    record_rules,
    refs,
    sections,
    succession,
    translated,
    tree,
)
from agent_notes.lint.rules import Group


def _is_in_use(snapshot: Snapshot) -> bool:
    return scope.checks_prose(snapshot) or bool(snapshot.settings.refs.include)


def _files(snapshot: Snapshot) -> list[str]:
    """Return the unarchived notes in scope. One behind a symlink keeps its own path, not its real one."""
    layout, notes, in_scope = snapshot.layout, places.filed(snapshot), scope.page_set(snapshot)
    return [
        path
        for path, place in notes.items()
        if place.lifecycle is not Lifecycle.ARCHIVED
        and (path in in_scope or (layout.real(path) not in notes and layout.kind(path)))
    ]


def _rules() -> Sequence[Group]:
    return (
        tree.RULES,
        pin.RULES,
        header.RULES,
        sections.RULES,
        succession.RULES,
        translated.RULES,
        translated.PROMPT_RULES,
        archive.RULES,
        refs.RULES,
    )


def _hints() -> Sequence[Group]:
    from agent_notes.formats.notes import hints  # It takes 1 ms to import, and only editors show hints.

    return [hints.RULES]


def _record_files(snapshot: Snapshot) -> list[str]:
    """Return the decision records, and each unreadable file that may be one, so that a rule says why."""
    pages = decision_records.pages(snapshot)
    return [path for path in pages if decision_records.is_record(snapshot, path) or snapshot.problem(path)]


def _record_rules() -> Sequence[Group]:
    return [record_rules.RULES]


FORMAT = Format("notes", _is_in_use, _files, _rules, hints=_hints)
RECORDS = Format(
    "records", lambda snapshot: bool(decision_records.folders(snapshot)), _record_files, _record_rules
)
