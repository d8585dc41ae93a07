"""Project anchors, as a format."""

from collections.abc import Sequence

from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.descriptor import Format
from agent_notes.lint.rules import Group


def _home(snapshot: Snapshot) -> str:
    return snapshot.settings.anchors.folder


def _files(snapshot: Snapshot) -> frozenset[str]:
    from agent_notes.formats.anchors import projects  # It takes 1 ms, and few projects have anchors.

    return projects.files(snapshot)


def _is_in_use(snapshot: Snapshot) -> bool:
    if not snapshot.is_folder(_home(snapshot)):
        return False
    from agent_notes.formats.anchors import projects  # It takes 1 ms, and few projects have anchors.

    return projects.is_in_use(snapshot)


def _rules() -> Sequence[Group]:
    from agent_notes.formats.anchors import project_rules, rules  # These take 10 ms to import.

    return rules.RULES, rules.TASK_RULES, project_rules.PROJECT_RULES


FORMAT = Format("anchors", _is_in_use, _files, _rules, _home, lays_out_lines=True)
