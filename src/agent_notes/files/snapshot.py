"""A snapshot is one unchanging view of a project: the disk, with buffers or planned files laid over it."""

import contextlib
import functools
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Concatenate, ParamSpec, Self, TypeVar

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import BadFile, Conflicted
from agent_notes.config import settings
from agent_notes.config.settings import Settings
from agent_notes.files import confinement, git, git_objects
from agent_notes.files.cache import FactsCache
from agent_notes.files.disk import MISSING, Disk, EntryKind, read_file
from agent_notes.files.document import CONFLICT, Document, Unreadable
from agent_notes.files.layout import Layout
from agent_notes.markdown import conflicts

P = ParamSpec("P")
T = TypeVar("T")

OUTSIDE = Unreadable("outside-root", "is a symlink that leaves the project, so it is not read or checked")
PRIVATE = Unreadable(
    "broken-symlink",
    "is a symlink whose target is ignored by git, or is git's own, so no other checkout has it; "
    "point it at another file, or remove it",
)
_SESSION_FILE = r"(?:command-line|session-[0-9a-f-]*\d[0-9a-f-]*|[\w-]*[0-9a-f]{8}-[0-9a-f]{4}-[\w-]+)\.md"


class Snapshot:
    """A `Snapshot` reads a file when first asked, and then gives the same answer for its whole life."""

    def __init__(self, disk: Disk, overlay: Mapping[str, Document | None], like: Self | None = None) -> None:
        """Lay `overlay` over `disk`. Reuse the work of `like`, which has the same names and settings."""
        self.disk = disk
        self.root = disk.root
        self.checkout = disk.checkout
        self.overlay = overlay
        self._files: dict[str, Document | Unreadable] = {}
        self.memo: dict[Hashable, object] = {}
        self.layout: Layout = like.layout if like else Layout(disk, {p: bool(d) for p, d in overlay.items()})
        self.settings: Settings = like.settings if like else self._read_settings()
        self.dialect = self.settings.notes

    @classmethod
    def open(cls, root: str, *, cache: bool = True) -> Self:
        return cls(Disk(root, FactsCache(root, persistent=cache)), {})

    def after(self, files: Mapping[str, bytes | None]) -> Self:
        """Return a snapshot like this one with `files` written, or deleted where the value is None."""
        documents = {path: None if data is None else Document(path, data) for path, data in files.items()}
        same_names = all(
            document is not None and self.layout.entry(path) is EntryKind.FILE
            for path, document in documents.items()
        )
        like = self if same_names and settings.PATH not in files else None
        return type(self)(self.disk, {**self.overlay, **documents}, like)

    def tracked_only(self) -> Self:
        """Return this snapshot as a commit would have it, without the untracked files."""
        return self.after(dict.fromkeys(name.removesuffix("/") for name in git.untracked(self.root)))

    @contextlib.contextmanager
    def temporary_view(self) -> Iterator[Self]:
        """Yield a view of the same files, and free whatever was read through it afterwards."""
        # A pass over many files then needs the memory of a few, which is also much faster.
        view = type(self)(self.disk.with_nothing_read(), self.overlay, self)
        yield view
        view.memo.clear()

    def file(self, path: str) -> Document | Unreadable:
        """Return the file at `path`, from the overlay or else the disk, or why it cannot be read."""
        found = self._files.get(path)
        if found is None:
            found = self._files[path] = self._load_file(path)
        return found

    def _load_file(self, path: str) -> Document | Unreadable:
        """Return a file from the overlay or the disk, following symlinks, or why it may not be read."""
        if not self.overlay and self.layout.is_plain_file(path):
            return self.disk.file(path)
        real = self.layout.real(path)
        if real in self.overlay:
            return self.overlay[real] or MISSING
        if paths.leaves_root(real):
            if self.layout.kind(path):
                return OUTSIDE
            return self.disk.file(path) if real != path else MISSING
        kind = self.layout.entry(real)
        if kind is EntryKind.FILE:
            return PRIVATE if real != path and self._is_private(path, real) else self.disk.file(real)
        # The disk is asked about a broken symlink only so that it can say what is wrong.
        return self.disk.file(path) if self.layout.entry(path) and kind is not EntryKind.FOLDER else MISSING

    def _is_private(self, path: str, real: str) -> bool:
        """Return whether a committed symlink leads to a file that is the user's alone, such as `.env`."""
        is_committed = not self.checkout.symlinks.isdisjoint(paths.upward(path))
        return confinement.enters_git(real) or (is_committed and self.checkout.ignores(real))

    def is_symlink_to_ignored(self, path: str) -> bool:
        """Return whether a write to `path` would follow a committed symlink to where git sees nothing."""
        if self.layout.resolve_parent(path) not in self.checkout.symlinks:
            return False
        real = self.layout.real(path)
        return real not in self.checkout.tracked and bool(git.would_ignore(self.root, [real]))

    def document(self, path: str) -> Document | None:
        """Return the file at `path` if it can be read as Markdown, and otherwise None."""
        file = self._files.get(path) or self.file(path)
        return file if isinstance(file, Document) and not file.problem else None

    def problem(self, path: str) -> Unreadable | None:
        """Return why the file at `path` cannot be read as Markdown, or None if it can."""
        file = self.file(path)
        if not isinstance(file, Document):
            return file
        return file.problem or (self.conflict(path) if file.facts.has_conflict_markers else None)

    def conflict(self, path: str) -> Unreadable | None:
        """Return a file's unresolved conflict, or None. Markers in code count while git is merging it."""
        file = self.file(path)
        if not isinstance(file, Document) or not conflicts.may_have_markers(file.data):
            return None
        line = next(conflicts.marked_lines(file.data), None)
        if line is not None and path in self.checkout.unmerged:
            return CONFLICT._replace(line=line)
        return file.conflict

    def data(self, path: str) -> bytes | None:
        file = self.file(path)
        return file.data if isinstance(file, Document) else None

    def data_of_any_size(self, path: str) -> bytes | Unreadable:
        """Return a file's bytes, however large it is, or why it cannot be read."""
        file = self.file(path)
        if isinstance(file, Document):
            return file.data
        if file.kind == "too-large":
            return read_file(self.disk.absolute_path(self.layout.real(path)), limit=None)[0]
        return file

    def read_control_file(self, path: str) -> bytes | None:
        """Return the bytes of a file that controls the run, or None. Raise if unreadable or conflicted."""
        data = self.data_of_any_size(path)
        if isinstance(data, Unreadable) and data is not MISSING:
            raise BadFile(path, data.cause)
        if isinstance(data, bytes) and (conflict := Document(path, data).conflict):
            raise Conflicted(path, conflict.cause, conflict.line + 1)
        return data if isinstance(data, bytes) else None

    def exists(self, path: str) -> bool:
        return self.layout.kind(path) is not None

    def is_folder(self, path: str) -> bool:
        return self.layout.kind(path) is EntryKind.FOLDER

    def _read_settings(self) -> Settings:
        data = self.read_control_file(settings.PATH)
        parsed = Settings() if data is None else settings.parse(data, self.read_control_file)
        named = parsed.notes.folder
        folder = self.layout.real(named)
        if paths.leaves_root(folder) and self.is_folder(named):
            raise BadFile(named, "is a symlink that leaves the project; keep the notes inside it")
        if not folder or paths.leaves_root(folder):
            return parsed
        return structs.replace(parsed, notes=structs.replace(parsed.notes, folder=folder))


Query = Callable[Concatenate[Snapshot, P], T]


def per_snapshot(query: Query[P, T]) -> Query[P, T]:
    """Decorate a query so that its answer is worked out once for each snapshot and set of arguments."""
    return _memoised(query, lambda snapshot: snapshot.memo)


def per_layout(query: Query[P, T]) -> Query[P, T]:
    """Decorate a query that rests on names, settings and git alone, to keep its answer until they change."""
    return _memoised(query, lambda snapshot: snapshot.layout.memo)


def _memoised(query: Query[P, T], memo_of: Callable[[Snapshot], dict[Hashable, object]]) -> Query[P, T]:
    @functools.wraps(query)
    def cached_query(snapshot: Snapshot, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memo, key = memo_of(snapshot), (query, args, *kwargs.items()) if args or kwargs else query
        if key not in memo:
            memo[key] = query(snapshot, *args, **kwargs)
        return memo[key]  # type: ignore[return-value]

    return cached_query


@per_layout
def committed_files(snapshot: Snapshot, base: str | None, *files: str) -> dict[str, bytes]:
    """Return the bytes of each of `files` that existed at the commit `base`, or else at HEAD."""
    return git_objects.files_at(snapshot.root, base, files)


@per_layout
def _unignored_entries(snapshot: Snapshot) -> dict[str, EntryKind | None]:
    """Return the kind of each file that git does not ignore or that is in the notes folder, less lanes."""
    layout = snapshot.layout
    names = git.unignored(snapshot.root)
    if names is None:
        names = layout.files("", skip=_DependencyFolders())
    wanted = sorted({*names, *layout.files(snapshot.dialect.folder), *snapshot.overlay})
    return {
        path: layout.entry(path)
        for path in wanted
        if layout.real(folder := paths.parent(path)) == folder and not is_lane(snapshot, path)
    }


def is_lane(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file is a conversation's lane, which is never checked, searched or repaired."""
    if paths.name(paths.parent(path)) not in paths.LANES:
        return False
    # The folder's name is not enough, since a project may have a `deferred_work` folder of its own.
    if re.fullmatch(_SESSION_FILE, paths.name(path)):  # A lane may hold free text alone, or nothing.
        return True
    data = snapshot.disk.read_uncached(path, git_objects.MAX_TEXT_BYTES * 2) or b""
    return paths.LANE_MARK.encode() in data


def all_files(snapshot: Snapshot) -> list[str]:
    """Return every file that git does not ignore, less symlinks and lanes. Notes count even if ignored."""
    return [path for path, kind in _unignored_entries(snapshot).items() if kind is EntryKind.FILE]


def symlinks(snapshot: Snapshot) -> list[str]:
    """Return every symlink that git does not ignore."""
    return [path for path, kind in _unignored_entries(snapshot).items() if kind is EntryKind.SYMLINK]


class _DependencyFolders:
    """This container of folders to skip stands in for `.gitignore` in a project without git."""

    def __contains__(self, path: object) -> bool:
        return paths.name(str(path)) in ("node_modules", ".venv", "venv", "__pycache__")
