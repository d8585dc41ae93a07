"""This module words the advice on folders and files of decision records that are not read."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.base.wording import printable
from agent_notes.config import settings
from agent_notes.documents import decision_records
from agent_notes.documents.decision_records import LIKELY_FOLDER, NUMBERED, ClassifiedFiles
from agent_notes.files.snapshot import Snapshot, all_files

_MAX_FOLDERS = 5


def describe_unread_files(found: ClassifiedFiles, verb: str) -> list[str]:
    """Return sentences that name every file which is no record. `verb` says what became of them."""
    advice = [f"{verb}: {path} {why}." for path, why in sorted(found.unread.items())]
    if found.others:
        advice.append(f"{verb}, since they are not records: {', '.join(found.others)}.")
    return list(map(printable, advice))


def setup_advice(snapshot: Snapshot) -> list[str]:
    """Return the sentences that tell a project which is being set up about its decision records."""
    records = decision_records.in_place(snapshot).records
    advice = []
    for folder in decision_records.folders(snapshot):
        if any(paths.within(path, folder) for path in records):
            name = folder or "."
            line = f"The records in {name} are read as they are; {command('import', name)} would move them."
            advice.append(printable(line))
    return [*advice, *describe_unread_folders(snapshot)]


def missing_folders(snapshot: Snapshot) -> list[str]:
    """Return a sentence for each folder of records that is named, and is not there."""
    named = snapshot.settings.records.folders
    source = "Another tool's settings name" if named is None else f"{settings.PATH} names"
    folders = decision_records.named_by_tools(snapshot) if named is None else named
    missing = filterfalse(snapshot.is_folder, folders)
    return [printable(f"{source} {folder} as a folder of records, and there is none.") for folder in missing]


def describe_unread_folders(snapshot: Snapshot) -> Iterator[str]:
    """Yield sentences on the folders that are missing, and on those that seem to be left out."""
    yield from missing_folders(snapshot)
    if snapshot.settings.records.folders is not None:
        return
    likely = (
        _likely_folder(path)
        for path in all_files(snapshot)
        if NUMBERED.fullmatch(paths.name(path))
        and not any(paths.within(path, folder) for folder in decision_records.folders(snapshot))
        and not paths.within(path, snapshot.dialect.folder)
    )
    counts = Counter(folder for folder in likely if folder)
    if others := [folder for folder, _ in counts.most_common(_MAX_FOLDERS)]:
        named = json.dumps([*decision_records.folders(snapshot), *others], ensure_ascii=False)
        yield printable(
            f"There seem to be decision records in {', '.join(others)}. To have them read, put "
            f"`folders = {named}` under `[records]` in {settings.PATH}."
        )


def _likely_folder(path: str) -> str:
    """Return the folder of records that a numbered file's path suggests, or an empty string."""
    # The import takes 2 ms, which every search would pay.
    from agent_notes.records import names

    if names.mentions_template(path):
        return ""
    if found := LIKELY_FOLDER.search(paths.parent(path)):
        return path[: found.end()]
    return paths.parent(path) if paths.name(path).lower().startswith("adr") else ""
