"""The folder of a site. Only what an earlier build wrote there is ever replaced or removed."""

import contextlib
import json
import os

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.edits import atomic
from agent_notes.files import confinement
from agent_notes.files.disk import read_file
from agent_notes.markdown.text import decode
from agent_notes.site.pages import WHOLE

_LIST = ".an-site.json"
_HIDDEN = (".gitignore", ".nojekyll")


class Folder:
    def __init__(self, path: str) -> None:
        """`path` has no symlink in it."""
        self.path = path
        self.ours = self._listed()

    def _listed(self) -> set[str]:
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise Refused(f"{self.path} is a file; name a folder with --out")
        if not os.path.isdir(self.path) or not set(os.listdir(self.path)) - {atomic.PARTIAL}:
            return set()
        data, _ = read_file(os.path.join(self.path, _LIST))
        if data == b"":  # A full disk could leave the list so, before it was replaced in one step.
            found = (os.path.join(folder, name) for folder, _, names in os.walk(self.path) for name in names)
            return set(filter(self._may_be_ours, (paths.from_root(self.path, file) for file in found)))
        with contextlib.suppress(ValueError, RecursionError):
            names = json.loads(decode(data) if isinstance(data, bytes) else "")
            if isinstance(names, list) and all(isinstance(name, str) for name in names):
                return set(filter(self._may_be_ours, names))
        raise Refused(
            f"{self.path} holds files that `an site` did not write; name an empty or a new folder with --out"
        )

    def _may_be_ours(self, name: str) -> bool:
        """The list may have come with a clone, so it counts only for files that a build could write."""
        try:
            full = confinement.checked(self.path, name)
        except Refused:
            return False
        if name in _HIDDEN:
            return not os.path.lexists(full) or read_file(full)[0] in (b"", b"*\n", b"*\r\n")
        return name in WHOLE or (name.startswith(("notes/", "records/")) and name.endswith(".html"))

    def check(self, names: set[str]) -> None:
        for name in sorted(names - self.ours):
            if os.path.lexists(full := confinement.checked(self.path, name)):
                raise Refused(f"{full} is in the way, and `an site` did not write it")

    def claim(self, names: set[str]) -> None:
        """Before any is written, so that a build that is stopped can be run again."""
        os.makedirs(self.path, exist_ok=True)
        atomic.replace(confinement.checked(self.path, _LIST), json.dumps(sorted(names), indent=0).encode())

    def holds(self, name: str, data: bytes) -> bool:
        return name in self.ours and read_file(os.path.join(self.path, name), len(data) or 1)[0] == data

    def write(self, name: str, data: bytes) -> None:
        full = confinement.checked(self.path, name)
        if os.path.islink(full):
            raise Refused(f"{full} is a symlink; remove it")
        os.makedirs(os.path.dirname(full), exist_ok=True)
        try:
            with open(full, "wb") as file:
                file.write(data)
        except OSError as error:
            error.filename = full  # That of a full disk names no file.
            raise

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(confinement.checked(self.path, name))
            for folder in paths.upward(paths.parent(name)):
                os.rmdir(confinement.checked(self.path, folder))
