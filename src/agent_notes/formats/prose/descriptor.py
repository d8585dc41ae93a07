"""Any Markdown in scope, as a format."""

from collections.abc import Sequence

from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.descriptor import Format
from agent_notes.formats.prose import inputs, links, names, pairing, wrap
from agent_notes.lint.rules import Group


def _files(snapshot: Snapshot) -> list[str]:
    pages = scope.pages(snapshot)
    return [*pages.files, *pages.unlistable]


def _rules() -> Sequence[Group]:
    return (
        links.RULES,
        wrap.RULES,
        pairing.RULES,
        pairing.RECORD_RULES,
        pairing.STRUCTURE_RULES,
        pairing.PROJECT_RULES,
        inputs.RULES,
        inputs.PROJECT_RULES,
        names.RULES,
    )


# Its rules also read the files of other formats, and so run wherever anything is checked.
FORMAT = Format("prose", lambda snapshot: True, _files, _rules)
