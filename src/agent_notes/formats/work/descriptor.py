"""Work items, as a format."""

from collections.abc import Sequence

from agent_notes.base import paths
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.descriptor import Format
from agent_notes.lint.rules import Group


def _is_in_use(snapshot: Snapshot) -> bool:
    return snapshot.is_folder(paths.WORK)


def _files(snapshot: Snapshot) -> list[str]:
    from agent_notes.formats.work import items  # It takes 2 ms to import, and few projects have work items.

    return items.files(snapshot)


def _rules() -> Sequence[Group]:
    from agent_notes.formats.work import index_rules, rules  # These take 3 ms to import.

    return rules.RULES, rules.PROJECT_RULES, index_rules.RULES


FORMAT = Format("work", _is_in_use, _files, _rules, lambda _: paths.WORK, lays_out_lines=True)
