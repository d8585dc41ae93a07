"""This module keeps the names that each file of code declares, and updates them as files change."""

import os
from collections.abc import Mapping

from agent_notes.base.steps import Steps
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.disk import Signature
from agent_notes.files.snapshot import Snapshot
from agent_notes.source import comments, files, names

Names = dict[str, str]
"""Each file's names, with a space between them. A few long strings are quick to send and to search."""

_MIN_NAME_LENGTH = 3


class Vocabulary:
    def __init__(self, root: str) -> None:
        version = source_digest(os.path.dirname(__file__))
        self._file = CacheFile(root, "vocabulary", version, dict[bytes, tuple[Signature | None, str]])
        self._known = self._file.read() or {}
        self.names: Names = {}
        self.lost: dict[str, str | None] = {}
        """The names that files have lost since the first reading, each with its replacement or None."""

    def renew(self, snapshot: Snapshot, signatures: Mapping[str, Signature | None]) -> Steps[None]:
        """Read the files whose signatures have changed. What is read is kept, even if this is stopped."""
        current, is_changed = dict[str, str](), False
        for path, signature in signatures.items():
            known = self._known.get(os.fsencode(path))
            if not known or not signature or known[0] != signature:
                data = b"" if files.is_generated(path) else snapshot.disk.read_uncached(path)
                declared = " ".join(_declared_names_and_fields(path, files.leading_text(data)))
                known = self._known[os.fsencode(path)] = (signature, declared)
                is_changed = True
                yield None
            if known[1]:
                current[path] = known[1]
        for path, before in self.names.items():
            if before != current.get(path):
                old, new = set(before.split()), set(current.get(path, "").split())
                is_rename = len(old - new) == len(new - old) == 1
                self.lost |= dict.fromkeys(old - new, min(new - old) if is_rename else None)
        self.names = current
        if is_changed:
            self._known = {key: known for key, known in self._known.items() if os.fsdecode(key) in signatures}
            self._file.write(self._known)


def _declared_names_and_fields(path: str, text: str) -> list[str]:
    if "\0" in text:
        return []
    text = comments.blank_out(text, comments.find_by_marks(path, text))
    declarations = names.declarations(text)
    declared = (name for name, _ in declarations if len(name) >= _MIN_NAME_LENGTH and not name[0].isdigit())
    fields = (name for name, _ in names.fields(text) if names.is_compound(name))
    return list(dict.fromkeys([*declared, *fields]))
