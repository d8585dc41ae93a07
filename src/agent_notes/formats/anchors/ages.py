"""This module finds when a project was last worked on. Git comes first, as a clone resets file times."""

import datetime
import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from agent_notes.base import paths
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, committed_files
from agent_notes.formats.anchors import projects


def last_activity(snapshot: Snapshot, files: Iterable[str]) -> datetime.date | None:
    """Return the day of the latest change to `files`, or None. The doctor's banners count as no change."""
    files = list(files)
    if not files:
        return None
    folder = posixpath.commonpath(list(map(paths.parent, files)))
    unchanged = git.unchanged(snapshot.root, folder)
    has_git = unchanged is not None
    days = [_uncommitted_day(snapshot, path, has_git) for path in files if path not in (unchanged or ())]
    if has_git:
        days.append(next(_commit_days(snapshot, folder, set(files)), None))
    return max(filter(None, days), default=None)


def _content_lines(data: bytes | None) -> list[bytes]:
    """Return the lines of `data` that are neither blank nor a cold-storage banner."""
    return [line for line in (data or b"").splitlines() if line.strip() and "冷藏（".encode() not in line]


def _is_card_or_readme(path: str) -> bool:
    return paths.name(path) in projects.MAX_LINES


def _uncommitted_day(snapshot: Snapshot, path: str, has_git: bool) -> datetime.date | None:
    """Return the day of a file's uncommitted change, or None if it is gone or only its banner changed."""
    if has_git and _is_card_or_readme(path):
        old = committed_files(snapshot, None, path).get(path)
        if old is not None and _content_lines(old) == _content_lines(snapshot.data(path)):
            return None
    try:
        day = datetime.date.fromtimestamp(os.lstat(snapshot.disk.absolute_path(path)).st_mtime)
    except (OSError, ValueError, OverflowError):
        return None
    document = snapshot.document(path) if _is_card_or_readme(path) and not has_git else None
    return _day_before_banner(document, day) if document else day


def _day_before_banner(document: Document, day: datetime.date) -> datetime.date:
    """Return the file's modification `day`, less the idle days that a banner of that same day states.

    Another tool's banner resets the file's time, but says how old the project then was.
    """
    found = projects.find_banner(document)
    if found and found[1]["date"] == day.isoformat() and found[1]["days"]:
        return day - datetime.timedelta(days=min(int(found[1]["days"]), day.toordinal() - 1))
    return day


def _commit_days(snapshot: Snapshot, folder: str, files: set[str]) -> Iterator[datetime.date]:
    """Yield the day of each commit that changed more than a banner in `files`, newest first."""
    for commit, seconds, changed in git.history(snapshot.root, folder):
        relevant = [path for path in changed if path in files]
        are_anchors = all(map(_is_card_or_readme, relevant))
        if relevant and not (are_anchors and _changes_only_banners(snapshot, commit, relevant)):
            yield datetime.date.fromtimestamp(seconds)


def _changes_only_banners(snapshot: Snapshot, commit: str, files: list[str]) -> bool:
    """Return whether `commit` changed nothing in `files` but banners and blank lines."""
    flags = ["--format=", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv"]
    patch = git.run(snapshot.root, "show", *flags, commit, "--", *files)
    changed = re.findall(rb"^[-+](?![-+]{2} )(.*)$", patch or b"", re.MULTILINE)
    return bool(patch) and not _content_lines(b"\n".join(changed))
