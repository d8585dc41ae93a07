"""This module installs the `an` preset of DeepSeek Harness (dsh)."""

import hashlib
import os

from agent_notes.base import resources
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot

_FOLDER = ".agent-presets/an"
_DIGESTS = f"{_FOLDER}/.an-written"
"""This file lists the hash of each text that we wrote, so that a later release knows what it may renew."""


def home(given: str | None) -> str:
    """Return the real path of dsh's home folder: the given one, or else `$DSH_HOME`, or else `~/.dsh`."""
    return os.path.realpath(os.path.expanduser(given or os.environ.get("DSH_HOME") or "~/.dsh"))


def install_preset(snapshot: Snapshot, *, force: bool) -> Change:
    """Plan to copy the preset into dsh's home, the snapshot's root. Edited files stay, unless `force`."""
    draft = Draft(snapshot)
    written = set((snapshot.data(_DIGESTS) or b"").split())
    for name in sorted(os.listdir(os.path.join(resources.folder("templates"), "dsh", "presets", "an"))):
        path, data = f"{_FOLDER}/{name}", resources.template(f"dsh/presets/an/{name}").encode()
        written.add(_digest(data))
        if force or not snapshot.layout.entry(path) or _digest(snapshot.data(path) or b"") in written:
            draft.replace(path, data)
        else:
            draft.kept.append(path)
    draft.replace(_DIGESTS, b"".join(digest + b"\n" for digest in sorted(written)))
    if draft.kept:
        draft.advice.append("The files that were kept have been edited; --force overwrites them.")
    draft.advice.append(
        "It needs the bundle in dsh's `web` profile. dsh 0.1 reads this copy in place of the bundle's own."
    )
    return draft.finish(f"Install the preset in {snapshot.root}")


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
