"""Which files the gates look at."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.workspace import git, paths
from agent_notes.workspace.disk import Kind
from agent_notes.workspace.document import Document
from agent_notes.workspace.snapshot import Snapshot, per_layout

DEFAULT_GLOBS = (".agents/**/*.md", "docs/**/*.md", "README.md", "AGENTS.md", "CLAUDE.md", "SPEC.md")


class Matches(NamedTuple):
    files: list[str]
    unlistable: list[str]
    """Folders that may hold matches, but cannot be opened."""


class Page(NamedTuple):
    """A readable Markdown file in scope."""

    snapshot: Snapshot
    document: Document


def page(snapshot: Snapshot, path: str) -> Page | None:
    document = snapshot.document(path) if path in page_set(snapshot) else None
    return Page(snapshot, document) if document else None


def has_notes(snapshot: Snapshot) -> bool:
    return snapshot.is_folder(snapshot.dialect.folder)


def is_excluded(snapshot: Snapshot, path: str) -> bool:
    return bool(snapshot.settings.exclude and paths.matcher(snapshot.settings.exclude).match(path))


def checks_prose(snapshot: Snapshot) -> bool:
    settings = snapshot.settings
    asked = any(
        name.startswith(("links", "wrap")) and level != "off" for name, level in settings.rules.items()
    )
    return has_notes(snapshot) or asked or bool(settings.include)


@per_layout
def pages(snapshot: Snapshot) -> Matches:
    """The Markdown files in scope, each once, under its real path."""
    if not checks_prose(snapshot):
        return Matches([], [])
    files, unlistable = matching(
        snapshot, (*DEFAULT_GLOBS, snapshot.dialect.folder, *snapshot.settings.include)
    )
    archive = f"{snapshot.dialect.archive}/"
    return Matches([it for it in files if paths.is_markdown(it) and not it.startswith(archive)], unlistable)


@per_layout
def page_set(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(pages(snapshot).files)


@per_layout
def ignored_by_git(snapshot: Snapshot) -> frozenset[str] | None:
    """What git ignores, wherever a gate may look. None if git cannot say."""
    settings = snapshot.settings
    globs = (*DEFAULT_GLOBS, snapshot.dialect.folder, *settings.include, *settings.refs.include)
    return git.ignored(snapshot.root, paths.glob_bases(globs))


@per_layout
def matching(snapshot: Snapshot, globs: tuple[str, ...]) -> Matches:
    """The files that `globs` name, less those that are excluded, or ignored outside the notes folder."""
    layout, notes, match = snapshot.layout, snapshot.dialect.folder, paths.matcher(globs).match
    skip = {it for it in ignored_by_git(snapshot) or () if not paths.within(it, notes)}
    found, unlistable, visited = set[str](), set[str](), set[str]()

    def is_skipped(path: str) -> bool:
        while path and path not in skip and path != notes:
            path = paths.parent(path)
        return path in skip

    def visit(path: str, kind: Kind | None) -> Iterator[str]:
        real = layout.real(path) if kind is Kind.SYMLINK else path
        if kind is Kind.FOLDER or (kind is Kind.SYMLINK and layout.kind(path) is Kind.FOLDER):
            # A link back up the tree would bring the whole project into scope.
            if (
                real not in visited
                and not paths.leaves_root(real)
                and not paths.within(paths.parent(path), real)
            ):
                visited.add(real)
                yield from walk(path)
        elif kind and match(path):
            real = layout.real(path)
            yield real if not paths.leaves_root(real) and layout.kind(real) else path

    def walk(folder: str) -> Iterator[str]:
        listing = layout.listing(folder)
        if listing is None and layout.unlistable(folder):
            unlistable.add(folder)
        # Real folders go first, so that a symlink to one of them is the duplicate.
        for name, kind in sorted((listing or {}).items(), key=lambda entry: entry[1] is Kind.SYMLINK):
            path = paths.join(folder, name)
            if name != ".git" and path not in skip and not is_excluded(snapshot, path):
                yield from visit(path, kind)

    for base in [*paths.glob_bases(globs), notes]:
        if not base:
            found.update(walk(base))
        elif not is_skipped(base) and not paths.leaves_root(layout.real(paths.parent(base))):
            found.update(visit(base, layout.entry(base)))
    files = sorted(it for it in found if not is_excluded(snapshot, it))
    return Matches(files, sorted(unlistable))
