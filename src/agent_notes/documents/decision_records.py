"""Where a project keeps architecture decision records (ADRs)."""

import re
from collections import Counter
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.markdown.text import searchable

_FOLDER = re.compile(
    r"(?:^|/)(?:adrs?|(?:architecture[-_]?)?decisions?(?:[-_]?(?:records?|log))?)\Z", re.IGNORECASE
)
_NUMBERED = re.compile(r"(?:adr[-_]?)?\d{3,}[-_. ].*\.md", re.IGNORECASE)
_MOST_FOLDERS = 5


def advice(snapshot: Snapshot) -> Iterator[str]:
    """A sentence for each folder of them."""
    named = paths.resolve("", searchable(snapshot.data(".adr-dir")).strip() or "\0")
    folders = Counter(
        folder
        for path in all_files(snapshot)
        if _NUMBERED.fullmatch(paths.name(path))
        and not paths.within(folder := paths.parent(path), snapshot.dialect.folder)
        and (folder == named or _FOLDER.search(folder))
    )
    for folder, number in folders.most_common(_MOST_FOLDERS):
        records = count(number, "decision record")
        yield printable(f"{folder} holds {records}; {command('import', folder)} turns them into notes.")
