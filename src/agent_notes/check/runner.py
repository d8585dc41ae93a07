"""Runs the rules over a snapshot. The CLI takes all findings at once, and the server a file at a time."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import Any

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base import workers as pool
from agent_notes.check import catalogue
from agent_notes.documents import decision_records, scope, vendored
from agent_notes.files import parsing
from agent_notes.files.cache import Packed
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.lint import baseline
from agent_notes.lint.rules import FileRules, Finding, Group, Project, Rule, Severity

Enabled = list[tuple[Rule[Any], Severity]]

_FILES_WORTH_A_WORKER = 100
_BATCH = 24


def open_project(root: paths.StrPath | None, *, cache: bool = True) -> Snapshot:
    snapshot = Snapshot.open(paths.checked_root(root), cache=cache)
    catalogue.check_settings(snapshot)
    return snapshot


@contextlib.contextmanager
def reading(root: paths.StrPath | None, *, cache: bool = True) -> Iterator[Snapshot]:
    """The project, for a question. What is parsed meanwhile is kept for the next."""
    snapshot = open_project(root, cache=cache)
    yield snapshot
    snapshot.disk.cache.save()


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.order) if len(findings) > 1 else findings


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
        is_checked = path in registry.checked_files(self.snapshot)
        return _of_file(self._file_rules, self.snapshot, path) if is_checked else []

    def hints(self, path: str) -> list[Finding]:
        return _of_file(self._by_group(catalogue.hint_groups(), hints=True), self.snapshot, path)

    def prepare_hints(self, path: str) -> Iterator[object]:
        """Does the slow part of `hints` in small steps."""
        for group, _ in self._by_group(catalogue.hint_groups(), hints=True):
            yield from group.prepare(self.snapshot, path) if group.prepare else ()

    def project(self, *, with_guards: bool = True) -> list[Finding]:
        """Return the findings of the rules about the whole project. For the guards, all the code is read."""
        return self._project(self.snapshot, skipped=() if with_guards else catalogue.GUARD_GROUPS)

    def _project(self, snapshot: Snapshot, skipped: Collection[Group] = ()) -> list[Finding]:
        groups = (
            group for group in self._groups if not isinstance(group, FileRules) and group not in skipped
        )
        project = Project(snapshot, self._base)
        return in_order(
            [
                _filled_in(snapshot, finding, rule, severity, "")
                for group in groups
                for rule, severity in self._enabled(group)
                for finding in rule.check(project)
                if not (rule.policy.obeys_exclude and scope.is_excluded(snapshot, finding.path))
                and (not rule.policy.obeys_gitignore or registry.is_checked(snapshot, finding.path))
            ]
        )

    def everything(self, within: Collection[str] = ("",), *, workers: bool = False) -> list[Finding]:
        """All findings at or below the paths `within`. `workers` needs a process without threads.

        The files are not kept, so to act on a finding, ask `file` or `project` for it again.
        """
        files, cache = self.files(within), self.snapshot.disk.cache
        cores = min(pool.cores(), len(files) // _FILES_WORTH_A_WORKER) if workers else 1
        if cores > 1 and not pool.can_fork():
            parsing.fill_cache(self.snapshot.disk, files, cores)
            cores = 1
        size = max(_BATCH, len(files) // (pool.MOST_JOBS - 2) + 1)
        rules = self._file_rules

        def new_facts() -> Packed:
            return cache.take_new() if cache.persistent else {}

        def check_project() -> tuple[list[Finding], Packed]:
            with self.snapshot.forgetful_view() as view:
                found = self._project(view)
            wanted = [finding for finding in found if any(_concerns(finding.path, path) for path in within)]
            return wanted, new_facts()

        def check_batch(start: int) -> tuple[list[Finding], Packed]:
            with self.snapshot.forgetful_view() as view:
                found = [
                    finding for path in files[start : start + size] for finding in _of_file(rules, view, path)
                ]
            return found, new_facts()

        jobs: list[Callable[[], tuple[list[Finding], Packed]]] = [check_project]
        jobs += (partial(check_batch, start) for start in range(0, len(files), size))
        found = []
        for findings, parsed in pool.run(jobs, cores) if cores > 1 else (job() for job in jobs):
            found += findings
            if cores > 1:
                cache.merge(parsed)
        return in_order(found)

    def files(self, within: Collection[str]) -> list[str]:
        wanted = set(within)
        folders = tuple(f"{path}/" if path else "" for path in within)
        checked = registry.checked_files(self.snapshot)
        return [path for path in checked if path in wanted or path.startswith(folders)]

    @cached_property
    def _groups(self) -> list[Group]:
        groups = [group for format in registry.in_use(self.snapshot) for group in format.rules()]
        if scope.has_decisions(self.snapshot):
            groups += catalogue.GUARD_GROUPS
        return groups + catalogue.raised_hints(self.snapshot, groups)

    @cached_property
    def _file_rules(self) -> list[tuple[FileRules[Any], Enabled]]:
        return self._by_group(self._groups, hints=False)

    def _by_group(self, groups: list[Group], *, hints: bool) -> list[tuple[FileRules[Any], Enabled]]:
        about_files = (group for group in groups if isinstance(group, FileRules))
        return [(group, rules) for group in about_files if (rules := self._enabled(group, hints=hints))]

    def _enabled(self, group: Group, *, hints: bool = False) -> Enabled:
        select = self._select
        chosen = (rule for rule in group if not select or rule.id in select or rule.gate in select)
        levels = ((rule, catalogue.severity(self.snapshot, rule)) for rule in chosen)
        return [(rule, level) for rule, level in levels if level and (level == "hint") is hints]


def _of_file(groups: list[tuple[FileRules[Any], Enabled]], snapshot: Snapshot, path: str) -> list[Finding]:
    found = []
    for group, rules in groups:
        if (subject := group.subject(snapshot, path)) is not None:
            for rule, severity in rules:
                for finding in rule.check(subject):
                    if not (rule.policy.free_prose_only and path in registry.laid_out(snapshot)):
                        found.append(_filled_in(snapshot, finding, rule, severity, path))
    return in_order(found)


def _filled_in(
    snapshot: Snapshot, finding: Finding, rule: Rule[Any], severity: Severity, path: str
) -> Finding:
    path = finding.path or path
    fix = None if finding.fix and vendored.lock_of(snapshot, path) else finding.fix
    if severity == "error" and _is_only_warned_of(snapshot, rule, path):
        severity = "warning"
    return structs.replace(
        finding,
        rule=rule.id,
        severity=severity,
        path=path,
        fix=fix,
        excusable=rule.policy.excusable,
        awaits_author=rule.policy.awaits_author,
        is_counted=rule.policy.is_counted,
    )


def _is_only_warned_of(snapshot: Snapshot, rule: Rule[Any], path: str) -> bool:
    """Nobody asked for records to be read, so a fault in one is an error only if it is one in any page."""
    if path not in decision_records.pages(snapshot) or rule.policy.is_counted:
        return False
    return rule.gate == "guard" or path not in scope.page_set(snapshot)


def _concerns(finding: str, wanted: str) -> bool:
    """A finding about a folder concerns the files in it too."""
    return paths.within(finding, wanted) or paths.within(wanted, finding)
