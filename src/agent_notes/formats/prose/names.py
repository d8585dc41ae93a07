"""This rule finds names that are distinct on Linux, but one and the same on Windows and macOS."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.documents import scope
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint.rules import START, Finding, Project, Rules

RULES = Rules[Project]()


@per_layout
def _clashes(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Return each checked page or folder that has a namesake, with that namesake."""
    pages, checkout = scope.pages(snapshot).files, snapshot.checkout
    # A disk that ignores case shows only one of the two, so git's own list counts as well.
    known = _with_parent_folders({*pages, *(path for path in checkout.tracked if path.endswith(".md"))})
    if len(set(paths.folded("\0".join(known)).split("\0"))) >= len(known):
        return []
    by_name: dict[str, list[str]] = {paths.folded(path): [] for path in _with_parent_folders(set(pages))}
    for path in sorted(known):
        by_name.get(paths.folded(path), []).append(path)
    clashes: list[tuple[str, str]] = []
    for namesakes in by_name.values():
        # A rename that changed only the case, and is not staged yet, leaves one file under two names.
        tracked = (path in checkout.tracked or path in checkout.tracked_folders for path in namesakes)
        is_renamed = not all(map(snapshot.layout.entry, namesakes)) and not all(tracked)
        if not is_renamed:
            first, *others = namesakes
            clashes += ((path, first) for path in others if paths.name(path) != paths.name(first))
    return clashes


def _with_parent_folders(files: set[str]) -> set[str]:
    return files.union(*map(paths.upward, set(map(paths.parent, files))))


@RULES.rule("input/name-clash", "warning")
def name_clash(project: Project) -> Iterator[Finding]:
    """Two pages, or two folders of them, have names that differ only in letter case or Unicode form.

    On Windows and macOS they are one, so a checkout there gets the text of one under both names. Rename
    one of them with `an move`.

        2026-03-01-queue.md   2026-03-01-Queue.md
    """
    for path, other in _clashes(project.snapshot):
        how = "letter case" if path.lower() == other.lower() else "Unicode form"
        message = (
            f"this name and `{paths.name(other)}` differ only in {how}, so on Windows and macOS one hides "
            f"the other; rename one with {command('move')}"
        )
        yield Finding(START, message, key=paths.name(other), path=path)
