"""A repository to measure on, and the files in it that the measurements use."""

from pathlib import Path
from typing import NamedTuple, Self

import agent_notes
from agent_notes.check.runner import open_project
from agent_notes.formats.registry import checked_files

_EDITED_BYTES = 40_000


class Subject(NamedTuple):
    root: Path
    files: list[str]
    """What `an verify` checks. The peers are given the same list."""
    edited: str
    """The note nearest to 40 KB."""
    proposal: str | None

    @classmethod
    def of(cls, root: Path) -> Self:
        notes = agent_notes.list_notes(root)
        edited = min(notes, key=lambda result: abs((root / result.path).stat().st_size - _EDITED_BYTES))
        proposal = next((result.path for result in notes if result.lifecycle == "proposed"), None)
        return cls(root, list(checked_files(open_project(root))), edited.path, proposal)
