"""The folder of a site. Only what an earlier build wrote there is ever replaced or removed."""

import contextlib
import json
import os

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.files.disk import read_file

_LIST = ".an-site.json"


class Folder:
    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(path)
        self.ours = self._listed()

    def _listed(self) -> set[str]:
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise Refused(f"{self.path} is a file; name a folder with --out")
        if not os.path.isdir(self.path) or not os.listdir(self.path):
            return set()
        data, _ = read_file(os.path.join(self.path, _LIST), limit=None)
        with contextlib.suppress(ValueError):
            names = json.loads(data if isinstance(data, bytes) else b"")
            if isinstance(names, list) and all(isinstance(name, str) for name in names):
                return set(filter(self._is_inside, names))
        raise Refused(
            f"{self.path} holds files that `an site` did not write; name an empty or a new folder with --out"
        )

    def _is_inside(self, name: str) -> bool:
        """With no symlink on the way, through which a write would land elsewhere."""
        full = os.path.join(self.path, name)
        return (
            "\0" not in name
            and os.path.realpath(full) == os.path.normpath(full)
            and not paths.leaves_root(paths.from_root(self.path, name))
        )

    def check(self, names: set[str]) -> None:
        for name in sorted(names - self.ours):
            if os.path.lexists(os.path.join(self.path, name)) or not self._is_inside(name):
                raise Refused(
                    f"{os.path.join(self.path, name)} is in the way, and `an site` did not write it"
                )

    def claim(self, names: set[str]) -> None:
        """Before any is written, so that a build that is stopped can be run again."""
        self.write(_LIST, json.dumps(sorted(names), indent=0).encode())

    def holds(self, name: str, data: bytes) -> bool:
        return name in self.ours and read_file(os.path.join(self.path, name), limit=None)[0] == data

    def write(self, name: str, data: bytes) -> None:
        full = os.path.join(self.path, name)
        if os.path.islink(full):
            raise Refused(f"{full} is a symlink; remove it")
        os.makedirs(os.path.dirname(full), exist_ok=True)
        with open(full, "wb") as file:
            file.write(data)

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(self.path, name))
            for folder in paths.upward(paths.parent(name)):
                os.rmdir(os.path.join(self.path, folder))
