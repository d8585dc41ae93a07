"""This module tells how the files on this disk differ from what git gives to every other checkout."""

import os
from functools import cached_property
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.files import git, git_objects

_SUBMODULE = "160000"
_SYMLINK = "120000"
_PREFETCHED_SUFFIXES = (".md", ".yaml", ".json", ".toml")


class LeftOut(NamedTuple):
    """A tracked file that a sparse checkout need not have."""

    blob: str
    is_symlink: bool


class Checkout:
    """A `Checkout` asks git each question once. Without git, nothing is tracked and nothing is ignored."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.untraced_reads = 0
        """A count of the answers that rest on more than git's index and what a `Disk` keeps."""
        self._ignored: dict[str, frozenset[str]] = {}
        self._inner: dict[str, Checkout] = {}
        self._blobs: dict[str, bytes | None] = {}

    @cached_property
    def _index(self) -> list[str] | None:
        return git.index(self.root)

    @property
    def has_git(self) -> bool:
        return self._index is not None

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset([record.partition("\t")[2] for record in self._index or ()])

    @cached_property
    def blobs(self) -> dict[str, str]:
        """Return the id of the staged blob of each regular file that this checkout has, by path."""
        records = (record.split(maxsplit=3) for record in self._index or () if record[:5] == "H 100")
        return {rest[2:]: blob for _, _, blob, rest in records}

    def tracked_with(self, part: str) -> list[str]:
        """Return the tracked paths that hold `part`, which has a slash."""
        return [record.partition("\t")[2] for record in self._index or () if part in record]

    def entries_except(self, suffixes: tuple[str, ...]) -> list[str]:
        """Return the entries of the index, with their blobs, less those whose paths end in these suffixes."""
        return [record for record in self._index or () if not record.endswith(suffixes)]

    def entries_without_content(self) -> list[str]:
        """Return the state, mode and path of each entry of the index, which staging an edit leaves alone."""
        return [record[:8] + record.partition("\t")[2] for record in self._index or ()]

    @cached_property
    def tracked_folders(self) -> frozenset[str]:
        folders = {path.rpartition("/")[0] for path in self.tracked}
        while above := set(map(paths.parent, folders)) - folders:
            folders |= above
        return frozenset(folders)

    @cached_property
    def submodules(self) -> frozenset[str]:
        records = self._index or ()
        return frozenset([record.partition("\t")[2] for record in records if record[2:8] == _SUBMODULE])

    @cached_property
    def symlinks(self) -> frozenset[str]:
        records = self._index or ()
        return frozenset([record.partition("\t")[2] for record in records if record[2:8] == _SYMLINK])

    @cached_property
    def symlinks_as_text(self) -> frozenset[str]:
        """Return the symlinks that git wrote as files holding their targets, its default on Windows."""
        files = {path: os.path.join(self.root, path) for path in self.symlinks}
        found = [path for path, full in files.items() if os.path.isfile(full) and not os.path.islink(full)]
        # Under any other setting, such a file is one that the user has put in the symlink's place.
        if found and git.config_flag(self.root, "core.symlinks") is False:
            return frozenset(found)
        return frozenset()

    def differs_only_in_case(self, path: str) -> bool:
        """Return whether git takes an untracked path for a tracked one, which differs in letter case."""
        # On a disk that ignores case git does not notice such a rename, so it goes on committing the old one.
        is_new = path not in self.tracked and path not in self.tracked_folders
        return is_new and self._ignores_case and path.casefold() in self._casefolded_tracked

    @cached_property
    def _ignores_case(self) -> bool:
        return bool(git.config_flag(self.root, "core.ignoreCase"))

    @cached_property
    def _casefolded_tracked(self) -> frozenset[str]:
        return frozenset(path.casefold() for path in self.tracked | self.tracked_folders)

    @cached_property
    def unmerged(self) -> frozenset[str]:
        return frozenset([record.partition("\t")[2] for record in self._index or () if record[0] == "M"])

    def submodule_of(self, path: str) -> str | None:
        return next((above for above in paths.upward(path) if above in self.submodules), None)

    @cached_property
    def left_out(self) -> dict[str, LeftOut]:
        """Return the tracked files that a sparse checkout need not have, by path."""
        records = (record.split(maxsplit=3) for record in self._index or () if record[0] == "S")
        return {rest[2:]: LeftOut(blob, mode == _SYMLINK) for _, mode, blob, rest in records}

    def lacks(self, path: str) -> bool:
        """Return whether a sparse checkout has left the tracked file `path` off the disk."""
        return path in self.left_out and not os.path.lexists(os.path.join(self.root, path))

    @cached_property
    def left_out_names(self) -> dict[str, set[str]]:
        """Return, for each folder, the names in it that a sparse checkout need not have."""
        names: dict[str, set[str]] = {}
        for path in self.left_out:
            for above in paths.upward(path):
                names.setdefault(paths.parent(above), set()).add(paths.name(above))
        return names

    def read(self, path: str) -> bytes | None:
        """Return from git the bytes of a file that a sparse checkout leaves out, or None if git lacks it."""
        blob = self.left_out[path].blob
        if blob not in self._blobs:
            # The files beside it that may be read next are asked for at the same time.
            folder = paths.parent(path)
            names = (name for name in self.left_out_names[folder] if name.endswith(_PREFETCHED_SUFFIXES))
            beside = (paths.join(folder, name) for name in names)
            wanted = list({blob, *(self.left_out[other].blob for other in beside if other in self.left_out)})
            git_objects.fetch_missing(self.root, wanted)
            self._blobs.update(zip(wanted, git_objects.read(self.root, wanted), strict=True))
        return self._blobs[blob]

    def ignores(self, path: str) -> bool:
        """Return whether git ignores `path`, which must exist."""
        if path in self.tracked or path in self.tracked_folders or not self.has_git:
            return False
        self.untraced_reads += 1
        if (submodule := self.submodule_of(path)) and submodule != path:
            if submodule not in self._inner:
                self._inner[submodule] = Checkout(os.path.join(self.root, *submodule.split("/")))
            return self._inner[submodule].ignores(path.removeprefix(f"{submodule}/"))
        top = path.partition("/")[0]  # A tree may be vast, so git is asked about one top folder at a time.
        if top not in self._ignored:
            self._ignored[top] = git.ignored(self.root, top)
        return not self._ignored[top].isdisjoint(paths.upward(path))

    @cached_property
    def prefix(self) -> str:
        """Return the path of the root from the repository's top, with a final slash unless it is empty."""
        return git.prefix(self.root)

    @cached_property
    def top(self) -> "Checkout":
        """Return the checkout of the whole repository, of which the project may be one folder."""
        if not self.prefix:
            return self
        return Checkout(os.path.normpath(os.path.join(self.root, "../" * self.prefix.count("/"))))
