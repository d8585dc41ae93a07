"""This module manages a site's folder. Only what an earlier build wrote is ever replaced or removed."""

import contextlib
import json
import os

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.edits import atomic
from agent_notes.files import confinement
from agent_notes.files.disk import read_file
from agent_notes.markdown.text import decode
from agent_notes.site import pictures

ASSETS = ("site.css", "terms.js", "ranking.js", "hits.js", "search.js")
"""The files that are copied from the templates."""
SEARCH_DATA = "cards.js"

_MANIFEST = ".an-site.json"
_HIDDEN = (".gitignore", ".nojekyll")
_PAGE = lazy_regex(r"(?s)(?:(?:notes|records|rejected)/.*|(?:index|all|rejected)(?:\.[^/]+)?)\.html")


class Folder:
    def __init__(self, path: str, *, dry_run: bool) -> None:
        """Read what earlier builds wrote at `path`, which has no symlink in it. Refuse a foreign folder."""
        self.path = path
        self.earlier_files = self._read_manifest()
        """The files that earlier builds wrote."""
        self._claimed = set[str]()
        self._dry_run = dry_run

    def _read_manifest(self) -> set[str]:
        """Return the files that earlier builds wrote, or raise `Refused` if the folder is not a site's."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise Refused(f"{self.path} is a file; name a folder with --out")
        if not os.path.isdir(self.path) or not set(os.listdir(self.path)) - {atomic.PARTIAL}:
            return set()
        data, _ = read_file(os.path.join(self.path, _MANIFEST))
        if data == b"":  # A full disk could leave the manifest empty, in versions that wrote it in place.
            found = (os.path.join(folder, name) for folder, _, names in os.walk(self.path) for name in names)
            return set(filter(self._may_be_ours, (paths.from_root(self.path, file) for file in found)))
        with contextlib.suppress(ValueError, RecursionError):
            names = json.loads(decode(data) if isinstance(data, bytes) else "")
            if isinstance(names, list) and all(isinstance(name, str) for name in names):
                return set(filter(self._may_be_ours, names))
        remedy = "name an empty or a new folder with --out"
        raise Refused(f"{self.path} holds files that `an site` did not write; {remedy}")

    def _may_be_ours(self, name: str) -> bool:
        """Return whether a build could have written this file. The manifest may have come with a clone."""
        try:
            full = confinement.checked_write_path(self.path, name)
        except Refused:
            return False
        if name in _HIDDEN:
            return not os.path.lexists(full) or read_file(full)[0] in (b"", b"*\n", b"*\r\n")
        is_page_or_picture = _PAGE.fullmatch(name) or pictures.ADDRESS.fullmatch(name)
        return name in (*ASSETS, SEARCH_DATA) or bool(is_page_or_picture)

    def claim(self, names: set[str]) -> None:
        """Add files to the manifest before any is written, so that a stopped build can be run again."""
        new = sorted(names - self.earlier_files - self._claimed)
        # One file of each folder is enough to show a symlink on the way.
        for name in {paths.parent(name): name for name in new}.values():
            confinement.checked_write_path(self.path, name)
        for name in new:
            if os.path.lexists(full := os.path.join(self.path, name)):
                raise Refused(f"{full} is in the way, and `an site` did not write it")
        self._claimed |= names
        self._write_manifest(self._claimed | self.earlier_files)

    def put(self, name: str, data: bytes) -> bool:
        """Give a claimed file its content, and return whether that is a change."""
        if name in self.earlier_files and read_file(os.path.join(self.path, name), len(data) or 1)[0] == data:
            return False
        if not self._dry_run:
            self._write(name, data)
        return True

    def remove_unclaimed(self) -> list[str]:
        """Remove the files of earlier builds that this one has not claimed, and return their names."""
        gone = sorted(self.earlier_files - self._claimed)
        if not self._dry_run:
            for name in gone:
                self._remove_with_empty_parents(name)
        self._write_manifest(self._claimed)
        return gone

    def _write_manifest(self, names: set[str]) -> None:
        if not self._dry_run:
            os.makedirs(self.path, exist_ok=True)
            listed = json.dumps(sorted(names), indent=0).encode()
            atomic.replace(confinement.checked_write_path(self.path, _MANIFEST), listed)

    def _write(self, name: str, data: bytes) -> None:
        full = confinement.checked_write_path(self.path, name)
        if os.path.islink(full):
            raise Refused(f"{full} is a symlink; remove it")
        if not os.path.isdir(folder := os.path.dirname(full)):
            os.makedirs(folder, exist_ok=True)
        try:
            with open(full, "wb") as file:
                file.write(data)
        except OSError as error:
            error.filename = full  # The error for a full disk names no file.
            raise

    def _remove_with_empty_parents(self, name: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(confinement.checked_write_path(self.path, name))
            for folder in paths.upward(paths.parent(name)):
                os.rmdir(confinement.checked_write_path(self.path, folder))
