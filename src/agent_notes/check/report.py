"""`verify`: run the gates and write nothing in the repository."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import encodable, printable
from agent_notes.check.runner import Checker, is_in_use, open_project
from agent_notes.config import settings
from agent_notes.documents import companions, scope, seals
from agent_notes.files.snapshot import Snapshot, committed
from agent_notes.formats.notes import refs
from agent_notes.lint.rules import Finding


class Violation(Struct, frozen=True):
    """One finding. Lines and columns count from 1, columns in code points, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Literal["error", "warning"]
    message: str
    fixable: bool
    """Whether `fix` mends it."""


class Report(Struct, frozen=True):
    files: int
    """How many Markdown files were checked."""
    violations: list[Violation]
    excused: int = 0
    """How many more the baseline hides."""
    advice: list[str] = []

    @property
    def ok(self) -> bool:
        return all(it.severity != "error" for it in self.violations)


def verify(
    root: StrPath | None = None,
    paths: Iterable[StrPath] = (),
    *,
    select: Collection[str] = (),
    base: str | None = None,
    cache: bool = True,
    workers: bool = False,
) -> Report:
    """Check a project.

    `paths` and `select` (rule ids or gate names) narrow the report. Append-only files are compared
    with the git ref `base`, by default HEAD. `workers` uses all cores;
    it forks, so pass it only from a process without threads.
    """
    snapshot = open_project(root, cache=cache)
    require_use(snapshot)
    if base is not None:
        committed(snapshot, base)  # An unknown ref is an error, whichever rules are selected.
    checker, within = Checker(snapshot, select, base), narrowed(snapshot, paths)
    found = checker.everything(within, workers=workers)
    shown = checker.unexcused(found)
    snapshot.disk.cache.save()
    files = [it for it in checker.files(within) if it.endswith(".md")]
    advice = [*_unchecked(checker, within, found), *_switched_off(snapshot, select), *_git_trouble(snapshot)]
    return Report(len(files), violations(shown), len(found) - len(shown), advice)


def violations(findings: Iterable[Finding]) -> list[Violation]:
    return [
        Violation(
            path=encodable(it.path),
            line=it.span.line + 1,
            column=it.span.column + 1,
            end_line=it.span.end_line + 1,
            end_column=it.span.end_column + 1,
            rule=it.rule,
            severity="error" if it.severity == "error" else "warning",
            message=printable(it.message),
            fixable=bool(it.fix and it.fix.is_safe),
        )
        for it in findings
    ]


def require_use(snapshot: Snapshot) -> None:
    if not is_in_use(snapshot):
        raise CannotRun(
            f"nothing to check: {snapshot.root} has no {snapshot.dialect.folder} folder. "
            "Start one with `an init`, describe existing notes with `an adopt`, "
            "or name another root with --root"
        )


def narrowed(snapshot: Snapshot, wanted: Iterable[StrPath]) -> list[str]:
    """The paths to report on. A sidecar stands for its documents, and a symlink for its target too."""
    found = []
    for given in paths.listed(wanted):
        path = paths.from_root(snapshot.root, given)
        if paths.leaves_root(path):
            raise CannotRun(f"{given} is outside the project at {snapshot.root}")
        if path and not snapshot.layout.entry(path) and not seals.is_sealed(snapshot, path):
            raise CannotRun(f"{path} does not exist")
        found += [path, snapshot.layout.real(path)]
        if path.endswith(companions.SIDECARS):
            found += companions.family(snapshot, companions.main_file(snapshot, path))
    return list(dict.fromkeys(found)) or [""]


def _unchecked(checker: Checker, within: list[str], found: list[Finding]) -> list[str]:
    snapshot = checker.snapshot

    def is_checked(path: str) -> bool:
        real = snapshot.layout.real(path)
        if (
            paths.within(real, snapshot.dialect.folder)
            or paths.within(real, paths.WORK)
            or path.endswith(companions.SIDECARS)
        ):
            return True
        others = [*refs.cited_from(snapshot), *(it.path for it in found)]
        return not path or bool(checker.files([path, real])) or any(paths.within(it, path) for it in others)

    unchecked = [path for path in within if not is_checked(path)]
    why = f"it is git-ignored, excluded, or not under `include` in {settings.PATH}"
    if len(unchecked) == len(within):
        raise CannotRun(f"nothing to check at {unchecked[0]}: {why}")
    return [f"{printable(path)} was not checked: {why}." for path in unchecked]


def _switched_off(snapshot: Snapshot, select: Collection[str]) -> list[str]:
    levels = snapshot.settings.rules
    off = [name for name in select if (levels.get(name) or levels.get(name.partition("/")[0])) == "off"]
    off += [name for name in select if name.startswith("refs") and not snapshot.settings.refs.include]
    return [f"`{name}` is off; {settings.PATH} can turn it on." for name in off]


def _git_trouble(snapshot: Snapshot) -> list[str]:
    if snapshot.layout.entry(".git") and scope.ignored_by_git(snapshot) is None:
        return ["git cannot open this repository, so its ignore rules and its history were not used."]
    return []
