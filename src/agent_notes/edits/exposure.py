"""This module keeps text that git ignores from reaching a place where `git add -A` would take it."""

from collections.abc import Iterator, Mapping

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.documents import presence
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot


def find_exposed(snapshot: Snapshot, destinations: Mapping[str, str]) -> list[str]:
    """Return the ignored files that git would not ignore at their destinations."""
    checkout = snapshot.checkout
    ignored = [path for path in destinations if presence.is_ignored(snapshot, path)]
    if not ignored:
        return []
    safe = git.would_ignore(snapshot.root, {destinations[path] for path in ignored}) - checkout.tracked
    unsafe = [path for path in ignored if destinations[path] not in safe]
    rules = git.ignore_files(snapshot.root, unsafe) if unsafe else {}

    def moves_with_its_gitignore(path: str) -> bool:
        rule = rules.get(path, "").removeprefix(checkout.prefix)
        if paths.name(destinations.get(rule, "")) != ".gitignore":
            return False
        below = path.removeprefix(rule.removesuffix(".gitignore"))
        return destinations[path] == destinations[rule].removesuffix(".gitignore") + below

    return [path for path in unsafe if not moves_with_its_gitignore(path)]


def _paths_losing_their_gitignore(snapshot: Snapshot, moves: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each ignored path that stays while the `.gitignore` that names it moves away, with that file."""
    for gitignore in (path for path in moves if paths.name(path) == ".gitignore"):
        ignored = git.ignored(snapshot.root, paths.parent(gitignore) or ".")
        moving = {above for path in moves for above in paths.upward(path)}
        for path, source in sorted(git.ignore_files(snapshot.root, ignored - moving).items()):
            if source == snapshot.checkout.prefix + gitignore:
                yield path, gitignore


def refuse_if_exposed(snapshot: Snapshot, destinations: Mapping[str, str]) -> None:
    """Raise `Refused` if moving or copying each file to its destination would show ignored text to git."""
    if left := next(_paths_losing_their_gitignore(snapshot, destinations), None):
        cause = f"git would no longer ignore {left[0]} once {left[1]} has moved"
        raise Refused(f"{cause}; use `git mv` if that is meant")
    if found := find_exposed(snapshot, destinations):
        path, destination = found[0], destinations[found[0]]
        raise Refused(
            f"git ignores {path}, and this would put its text in {destination}, which git does not ignore. "
            "Add that to .gitignore too or, to share the text, `git add -f` the first"
        )
