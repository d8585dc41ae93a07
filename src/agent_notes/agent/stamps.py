"""A stamp is a hash of when some files were written, by which a hook tells that none has been since."""

import hashlib
import os
from collections.abc import Iterable

from agent_notes.documents import decision_records
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import places


@per_snapshot
def of_notes(snapshot: Snapshot) -> str:
    """Return a stamp that changes when any note's file is written, added or removed."""
    # To tell exactly which pages are notes would cost more than to look at a few others too.
    translated = tuple(f".{tag}.md" for tag in snapshot.dialect.translations)
    pages = [*places.pages(snapshot), *decision_records.pages(snapshot)]
    return _hash_write_times(snapshot.root, (path for path in pages if not path.endswith(translated)))


def of_work_tree(root: str) -> str:
    """Return a stamp that changes with HEAD and with any file that git does not ignore. No file is read."""
    # Git would compare the bytes of each file that is as young as its index, as after a checkout.
    return _hash_write_times(root, sorted(git.unignored(root) or ()), git.commit_id(root, "HEAD") or "")


def _hash_write_times(root: str, names: Iterable[str], salt: str = "") -> str:
    stamps = "\0".join([salt, *(f"{path} {written_at(root, path)}" for path in names)])
    return hashlib.sha1(os.fsencode(stamps), usedforsecurity=False).hexdigest()[:16]


def written_at(root: str, path: str) -> int:
    """Return when a file was last written or moved, in nanoseconds, or 0 if there is no such file."""
    try:
        status = os.lstat(f"{root}/{path}")
    except OSError:
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)
