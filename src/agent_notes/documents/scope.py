"""This module decides which files are in scope, that is, which ones the gates look at."""

from itertools import filterfalse
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import decision_records, presence
from agent_notes.files import git
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, is_lane, per_layout

DEFAULT_GLOBS = (".agents", "docs", "README.md", "AGENTS.md", "CLAUDE.md", "SPEC.md")


class Matches(NamedTuple):
    files: list[str]
    unlistable: list[str]
    """Folders that may hold matches, but cannot be opened."""


class Page(NamedTuple):
    """A readable Markdown file in scope."""

    snapshot: Snapshot
    document: Document


def page(snapshot: Snapshot, path: str) -> Page | None:
    """Return the page at `path`, or None if the file is out of scope or cannot be read."""
    document = snapshot.document(path) if path in page_set(snapshot) else None
    return Page(snapshot, document) if document else None


def page_or_record(snapshot: Snapshot, path: str) -> Page | None:
    """Return a page in scope or a decision record, whose links are checked wherever it is, or else None."""
    is_checked = path in page_set(snapshot) or decision_records.is_record(snapshot, path)
    document = snapshot.document(path) if is_checked else None
    return Page(snapshot, document) if document else None


def has_notes(snapshot: Snapshot) -> bool:
    return snapshot.is_folder(snapshot.dialect.folder)


def has_decisions(snapshot: Snapshot) -> bool:
    """Return whether a project has notes, or decision records that are read in place."""
    return has_notes(snapshot) or bool(decision_records.folders(snapshot))


def is_excluded(snapshot: Snapshot, path: str) -> bool:
    return bool(snapshot.settings.exclude and paths.matcher(snapshot.settings.exclude).match(path))


def checks_prose(snapshot: Snapshot) -> bool:
    """Return whether Markdown is checked, as it is if there are notes or the settings ask for it."""
    settings = snapshot.settings
    enabled = (name for name, level in settings.rules.items() if level != "off")
    asked = any(name.startswith(("links", "wrap")) for name in enabled)
    return has_notes(snapshot) or asked or bool(settings.include)


@per_layout
def pages(snapshot: Snapshot) -> Matches:
    """Return the Markdown files in scope, each once, under its real path."""
    if not checks_prose(snapshot):
        return Matches([], [])
    globs = (*DEFAULT_GLOBS, snapshot.dialect.folder, *snapshot.settings.include)
    files, unlistable = matching(snapshot, globs, ".md")
    archive = f"{snapshot.dialect.archive}/"
    return Matches([file for file in files if not file.startswith(archive)], unlistable)


@per_layout
def page_set(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(pages(snapshot).files)


def is_checked(snapshot: Snapshot, path: str, *homes: str) -> bool:
    """Return False if git ignores `path`, unless it ignores the whole notes folder or home that holds it."""
    if not presence.is_ignored(snapshot, path):
        return True
    # A user who keeps a whole folder private still wants it checked.
    folders = (snapshot.dialect.folder, *homes)
    return any(paths.within(path, folder) and _is_ignored_whole(snapshot, folder) for folder in folders)


@per_layout
def _is_ignored_whole(snapshot: Snapshot, folder: str) -> bool:
    return bool(git.would_ignore(snapshot.root, [folder, f"{folder}/any"]))


@per_layout
def matching(snapshot: Snapshot, globs: tuple[str, ...], suffix: str = "") -> Matches:
    """Return the files that `globs` match, less those that are excluded, ignored or another repository's."""
    layout, notes, match = snapshot.layout, snapshot.dialect.folder, paths.matcher(globs).match
    submodules = {path for path in snapshot.checkout.submodules if not paths.within(notes, path)}
    tracked, tracked_folders = snapshot.checkout.tracked, snapshot.checkout.tracked_folders
    matches, unlistable, visited = set[str](), set[str](), set[str]()
    trail: list[str] = []

    def is_skipped(path: str) -> bool:
        """Return whether `path` is in a submodule, or is ignored by git and so is not checked."""
        if not submodules.isdisjoint(paths.upward(path)):
            return True
        # Git is asked what it ignores only once something turns up that it does not track.
        is_known = path in tracked or path in tracked_folders or paths.within(notes, path)
        return not is_known and bool(layout.entry(path)) and not is_checked(snapshot, path)

    def visit(path: str, kind: EntryKind | None) -> None:
        """Add the file at `path` to the matches if it is one, or walk it if it is a folder."""
        real = layout.real(path)
        if real != path and not submodules.isdisjoint(paths.upward(real)):
            return
        if kind is EntryKind.FOLDER or (kind is EntryKind.SYMLINK and layout.kind(path) is EntryKind.FOLDER):
            # A link back up the tree would bring the whole project into scope.
            goes_up = real != path and paths.within(paths.parent(path), real)
            if path not in visited and real not in trail and not goes_up and not paths.leaves_root(real):
                walk(path, real)
        elif kind and path.endswith(suffix) and match(path):
            is_shared = not paths.leaves_root(real) and layout.kind(real) and not is_skipped(real)
            matches.add(real if is_shared else path)

    def walk(folder: str, real: str) -> None:
        """Add the matches below `folder`, whose path with symlinks resolved is `real`."""
        listing = layout.listing(folder)
        if listing is None and layout.why_unlistable(folder):
            unlistable.add(folder)
        visited.add(folder)
        trail.append(real)
        prefix, real_prefix = paths.join(folder, ""), paths.join(real, "")
        may_hold_lanes = paths.name(folder) in paths.LANES
        for name, kind in (listing or {}).items():
            path = prefix + name
            if name == ".git" or (may_hold_lanes and is_lane(snapshot, path)):
                continue
            if kind is not EntryKind.FILE:
                if not is_excluded(snapshot, path) and not is_skipped(path):
                    visit(path, kind)
            elif name.endswith(suffix) and match(path) and (path in tracked or not is_skipped(path)):
                matches.add(real_prefix + name)
        trail.pop()

    for base in [*paths.glob_bases(globs), notes]:
        if not is_skipped(base) and not paths.leaves_root(layout.real(paths.parent(base))):
            visit(base, layout.entry(base) if base else EntryKind.FOLDER)
    files = sorted(filterfalse(paths.matcher(snapshot.settings.exclude).match, matches))
    return Matches(files, sorted(unlistable))
