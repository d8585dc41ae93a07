"""When a project was last worked on. A clone resets every file's time, so git's history comes first."""

import datetime
import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from agent_notes.base import paths
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, committed
from agent_notes.formats.anchors import projects


def last_activity(snapshot: Snapshot, files: Iterable[str]) -> datetime.date | None:
    """The latest change to any of `files`. Adding or removing a banner is the doctor's doing, and is none."""
    files = list(files)
    if not files:
        return None
    folder = posixpath.commonpath(list(map(paths.parent, files)))
    unchanged = git.unchanged(snapshot.root, folder)
    days = [_edited(snapshot, path, unchanged is not None) for path in files if path not in (unchanged or ())]
    if unchanged is not None:
        days.append(next(_committed(snapshot, folder, set(files)), None))
    return max(filter(None, days), default=None)


def _day(seconds: float) -> datetime.date:
    return datetime.date.fromtimestamp(seconds)


def _without_banner(data: bytes | None) -> list[bytes]:
    return [line for line in (data or b"").splitlines() if line.strip() and "冷藏（".encode() not in line]


def _is_anchor_file(path: str) -> bool:
    return paths.name(path) in projects.CAPS


def _edited(snapshot: Snapshot, path: str, has_git: bool) -> datetime.date | None:
    """The day of a change that is not committed."""
    if has_git and _is_anchor_file(path):
        old = committed(snapshot, None, path).get(path)
        if old is not None and _without_banner(old) == _without_banner(snapshot.data(path)):
            return None
    try:
        day = _day(os.lstat(snapshot.disk.full(path)).st_mtime)
    except (OSError, ValueError, OverflowError):
        return None
    document = snapshot.document(path) if _is_anchor_file(path) and not has_git else None
    return _before_banner(document, day) if document else day


def _before_banner(document: Document, day: datetime.date) -> datetime.date:
    """Another tool's banner resets the file's time, but says how old the project then was."""
    found = projects.banner(document)
    if found and found[1]["date"] == day.isoformat() and found[1]["days"]:
        return day - datetime.timedelta(days=min(int(found[1]["days"]), day.toordinal() - 1))
    return day


def _committed(snapshot: Snapshot, folder: str, files: set[str]) -> Iterator[datetime.date]:
    for commit, seconds, changed in git.history(snapshot.root, folder):
        own = [path for path in changed if path in files]
        if own and not (all(map(_is_anchor_file, own)) and _changes_only_banners(snapshot, commit, own)):
            yield _day(seconds)


def _changes_only_banners(snapshot: Snapshot, commit: str, files: list[str]) -> bool:
    patch = git.run(
        snapshot.root,
        "show",
        "--format=",
        "--unified=0",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        commit,
        "--",
        *files,
    )
    changed = re.findall(rb"^[-+](?![-+]{2} )(.*)$", patch or b"", re.MULTILINE)
    return bool(patch) and not _without_banner(b"\n".join(changed))
