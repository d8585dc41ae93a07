"""Runs the rules over a snapshot. The CLI takes all findings at once, and the server a file at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base import workers as pool
from agent_notes.check import catalogue
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import scope
from agent_notes.files.cache import Packed
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.formats import registry
from agent_notes.formats.notes import places
from agent_notes.formats.prose import wrap
from agent_notes.lint import baseline
from agent_notes.lint.rules import FileRules, Finding, Project, Rule, Severity

Enabled = list[tuple[Rule[Any], Severity]]

_FILES_WORTH_A_WORKER = 100
_BATCH = 24


def open_project(root: paths.StrPath | None, *, cache: bool = True) -> Snapshot:
    snapshot = Snapshot.open(paths.checked_root(root), cache=cache)
    catalogue.check_settings(snapshot)
    return snapshot


def is_in_use(snapshot: Snapshot) -> bool:
    """Whether the project has anything of ours."""
    return scope.checks_prose(snapshot) or bool(snapshot.settings.refs.include or registry.in_use(snapshot))


@per_layout
def checked_files(snapshot: Snapshot) -> dict[str, None]:
    """The paths that the rules about one file run on, in order."""
    pages = scope.pages(snapshot)
    layout, notes, in_scope = snapshot.layout, places.notes(snapshot), scope.page_set(snapshot)
    # A note that is a symlink is in scope under its real path, but has its format checked under its own.
    linked = [
        path
        for path, place in notes.items()
        if path not in in_scope
        and place.lifecycle is not Lifecycle.ARCHIVED
        and layout.real(path) not in notes
        and layout.kind(path)
    ]
    owned = (it for it in registry.owned(snapshot) if not scope.is_excluded(snapshot, it))
    return dict.fromkeys(sorted({*pages.files, *pages.unlistable, *linked, *owned}))


def order(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.span.start, finding.rule, finding.message


class Checker:
    def __init__(self, snapshot: Snapshot, select: Collection[str] = (), base: str | None = None) -> None:
        catalogue.check_names(select)
        self.snapshot = snapshot
        self._select = select
        self._base = base

    def unexcused(self, findings: list[Finding]) -> list[Finding]:
        """`findings` less those that the baseline records."""
        return baseline.unexcused(findings, baseline.read(self.snapshot))

    def file(self, path: str) -> list[Finding]:
        return _run(self._file_rules, self.snapshot, path) if path in checked_files(self.snapshot) else []

    def hints(self, path: str) -> list[Finding]:
        return _run([(group, self._enabled(group)) for group in catalogue.hint_rules()], self.snapshot, path)

    def prepare_hints(self, path: str) -> Iterator[None]:
        """Does the slow part of `hints` in small steps."""
        from agent_notes.retrieval import hints

        if self._enabled(hints.RULES):
            yield from hints.likely(self.snapshot, path)

    def project(self) -> list[Finding]:
        return self._project(self.snapshot)

    def _project(self, snapshot: Snapshot) -> list[Finding]:
        project = Project(snapshot, self._base)
        groups = [*catalogue.PROJECT_RULES, *(it.rules for it in registry.neighbours(snapshot).values())]
        found = _findings([it for group in groups for it in self._enabled(group)], project, "")
        return sorted(
            (
                it
                for it in found
                if it.rule.startswith("archive/") or not scope.is_excluded(snapshot, it.path)
            ),
            key=order,
        )

    def everything(self, within: Collection[str] = ("",), *, workers: bool = False) -> list[Finding]:
        """All findings at or below the paths `within`. `workers` needs a process without threads.

        The files are not kept, so to act on a finding, ask `file` or `project` for it again.
        """
        files, cache = self.files(within), self.snapshot.disk.cache
        cores = min(pool.available(), len(files) // _FILES_WORTH_A_WORKER) if workers else 1
        size = max(_BATCH, len(files) // (pool.MOST_JOBS - 2) + 1)

        def check_project() -> tuple[list[Finding], Packed]:
            with self.snapshot.forgetful_view() as view:
                found = self._project(view)
            return [it for it in found if any(_concerns(it.path, path) for path in within)], cache.take_new()

        def check_batch(start: int) -> tuple[list[Finding], Packed]:
            with self.snapshot.forgetful_view() as view:
                found = [
                    it for path in files[start : start + size] for it in _run(self._file_rules, view, path)
                ]
            return found, cache.take_new()

        jobs: list[Callable[[], tuple[list[Finding], Packed]]] = [check_project]
        jobs += (partial(check_batch, start) for start in range(0, len(files), size))
        found = []
        for findings, parsed in pool.run(jobs, cores) if cores > 1 else (job() for job in jobs):
            found += findings
            if cores > 1:
                cache.merge(parsed)
        return sorted(found, key=order)

    def files(self, within: Collection[str]) -> list[str]:
        wanted = set(within)
        folders = tuple(f"{path}/" if path else "" for path in within)
        return [it for it in checked_files(self.snapshot) if it in wanted or it.startswith(folders)]

    @cached_property
    def _file_rules(self) -> list[tuple[FileRules[Any], Enabled]]:
        return [(group, self._enabled(group)) for group in catalogue.FILE_RULES]

    def _enabled(self, rules: Iterable[Rule[Any]]) -> Enabled:
        chosen = (it for it in rules if not self._select or it.id in self._select or it.gate in self._select)
        return [(rule, level) for rule in chosen if (level := catalogue.severity(self.snapshot, rule))]


def _run(groups: list[tuple[FileRules[Any], Enabled]], snapshot: Snapshot, path: str) -> list[Finding]:
    found, is_owned = [], path in registry.owned(snapshot)
    for group, rules in groups:
        if (
            rules
            and not (is_owned and group is wrap.RULES)
            and (subject := group.subject(snapshot, path)) is not None
        ):
            found += _findings(rules, subject, path)
    return sorted(found, key=order) if found else found


def _findings(rules: Enabled, subject: object, path: str) -> list[Finding]:
    return [
        structs.replace(finding, rule=rule.id, severity=severity, path=finding.path or path)
        for rule, severity in rules
        for finding in rule.check(subject)
    ]


def _concerns(finding: str, wanted: str) -> bool:
    """A finding about a folder concerns the files in it too."""
    return paths.within(finding, wanted) or paths.within(wanted, finding)
