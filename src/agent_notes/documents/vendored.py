"""This module finds skills that a lock file pins. An edit breaks their hash, and an update undoes it."""

import json

from agent_notes.base import paths
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.markdown.text import decode

SKILLS = ".agents/skills"
_LOCK_FILES = ("skills-lock.json", ".agents/.skill-lock.json")


@per_snapshot
def _pinned(snapshot: Snapshot) -> dict[str, str]:
    """Return the lock file that pins each pinned skill's folder, by folder."""
    pinned: dict[str, str] = {}
    for lock in _LOCK_FILES:
        try:
            skills = json.loads(decode(snapshot.data(lock) or b"{}"))["skills"]
            names = [name for name in skills if isinstance(name, str)]
        except (KeyError, TypeError):
            continue
        except (ValueError, RecursionError):  # It may name any of them.
            names = list(snapshot.layout.listing(SKILLS) or ())
        for home in (SKILLS, ".claude/skills"):
            pinned |= {snapshot.layout.real(paths.join(home, name)): lock for name in names}
    return pinned


def lock_of(snapshot: Snapshot, path: str) -> str | None:
    """Return the lock file that pins the skill in which `path` lies, or None."""
    pinned = _pinned(snapshot)
    return next((pinned[above] for above in paths.upward(path) if above in pinned), None)
