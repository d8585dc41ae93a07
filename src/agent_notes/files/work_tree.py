"""This module finds the tracked files that differ from a commit, and keeps the answer until one is written.

Git compares the bytes of every file that is as young as its index, as after a clone, or that has been
touched or copied. It would remember that by refreshing the index, which a command that reads must not do.
"""

import hashlib
import os
from typing import NamedTuple

import msgspec

from agent_notes.base.version import VERSION
from agent_notes.files import git, git_changes
from agent_notes.files.cache import CacheFile
from agent_notes.files.checkout import Checkout
from agent_notes.files.disk import settled_signature_at
from agent_notes.files.git_changes import DiffEntry


class _Known(NamedTuple):
    stamp: bytes
    entries: dict[str, list[list[bytes | None]]]
    """The fields of each `DiffEntry`, by the commit that was compared with. A path need not be UTF-8."""


def changed_files(checkout: Checkout, base: str) -> list[DiffEntry]:
    """Return the tracked files that differ from the commit `base`, staged or not."""
    asked = ("--git-path", "index", "--verify", "--end-of-options", f"{base}^{{commit}}")
    index, _, commit = (git.run_for_text(checkout.root, "rev-parse", *asked) or "").rpartition("\n")
    tracked = (f"{checkout.root}/{path}" for path in sorted(checkout.tracked))
    stamp = _stamp([os.path.join(checkout.root, index), *tracked]) if index else None
    if not stamp:
        return git_changes.in_work_tree(checkout, base)
    file = CacheFile(checkout.root, "changes", VERSION, _Known)
    known = file.read()
    if not known or known.stamp != stamp:
        known = _Known(stamp, {})
    if commit not in known.entries:
        found = git_changes.in_work_tree(checkout, commit)
        known.entries[commit] = [[os.fsencode(part) if part else None for part in entry] for entry in found]
        file.write(known)
    stored = known.entries[commit]
    return [DiffEntry(*(os.fsdecode(part) if part else None for part in entry)) for entry in stored]


def _stamp(names: list[str]) -> bytes | None:
    """Return a hash that changes whenever one of these files does, or None if one is too young to tell."""
    signatures = []
    for name in names:
        if not (signature := settled_signature_at(name)):
            return None
        signatures.append(signature)
    data = os.fsencode("\0".join(names)) + msgspec.json.encode(signatures)
    return hashlib.sha1(data, usedforsecurity=False).digest()
