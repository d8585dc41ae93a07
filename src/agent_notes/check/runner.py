"""This module runs the rules over a snapshot: all at once for the CLI, or a file at a time for the server."""

import contextlib
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base import workers as pool
from agent_notes.base.steps import Advance, Progress
from agent_notes.check import catalogue
from agent_notes.check.passes import Outcome, Passes
from agent_notes.documents import decision_records, scope, vendored
from agent_notes.files import parsing
from agent_notes.files.cache import Packed
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.lint import baseline
from agent_notes.lint.rules import FileRules, Finding, Group, Project, Rule, Severity

Enabled = list[tuple[Rule[Any], Severity]]

_MIN_FILES_PER_WORKER = 100
_MIN_BATCH_SIZE = 24
_MAX_BATCHES = 254


class _Checked(NamedTuple):
    """What one job of a whole check gives back, perhaps from a worker."""

    findings: list[Finding]
    parsed: Packed
    files: int = 0
    outcome: Outcome | None = None


class _Batch(NamedTuple):
    files: list[str]
    number: int | None
    """The number under which its pass is kept, or None if these are only the files that failed."""


def open_project(root: paths.StrPath | None, *, cache: bool = True) -> Snapshot:
    """Return a snapshot of the project, or raise an error if its settings name an unknown rule."""
    snapshot = Snapshot.open(paths.checked_root(root), cache=cache)
    catalogue.check_settings(snapshot)
    return snapshot


@contextlib.contextmanager
def reading(root: paths.StrPath | None, *, cache: bool = True) -> Iterator[Snapshot]:
    """Open the project for a query, and afterwards save what was parsed to the cache."""
    snapshot = open_project(root, cache=cache)
    yield snapshot
    snapshot.disk.cache.save()


def sort_findings(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.sort_key) if len(findings) > 1 else findings


class Checker:
    """A `Checker` runs the `select`ed rules and gates, or all. `base` is the git ref to compare with."""

    def __init__(self, snapshot: Snapshot, select: Collection[str] = (), base: str | None = None) -> None:
        catalogue.check_names(select)
        self.snapshot = snapshot
        self._select = select
        self._base = base

    def unexcused(self, findings: list[Finding]) -> list[Finding]:
        """Return the findings that the baseline does not excuse."""
        return baseline.unexcused_findings(findings, baseline.read(self.snapshot))

    def check_file(self, path: str) -> list[Finding]:
        is_checked = path in registry.checked_files(self.snapshot)
        return _check_file(self._file_rules, self.snapshot, path) if is_checked else []

    def hints(self, path: str) -> list[Finding]:
        """Return the findings in one file that editors show as hints."""
        rules = self._enabled_groups(catalogue.hint_groups(), hints=True)
        return _check_file(rules, self.snapshot, path)

    def prepare_hints(self, path: str) -> Iterator[object]:
        """Do the slow part of `hints` ahead of time, yielding after each small step."""
        for group, _ in self._enabled_groups(catalogue.hint_groups(), hints=True):
            if group.prepare:
                yield from group.prepare(self.snapshot, path)

    def check_project(self, *, with_guards: bool = True) -> list[Finding]:
        """Return the findings of the rules about the whole project. For the guards, all the code is read."""
        return self._check_project(self.snapshot, skipped=() if with_guards else catalogue.GUARD_GROUPS)

    def _check_project(self, snapshot: Snapshot, skipped: Collection[Group] = ()) -> list[Finding]:
        """Return the sorted findings of the rules on the whole project, less the `skipped` groups."""
        project = Project(snapshot, self._base)
        found = [
            _complete_finding(snapshot, finding, rule, severity, "")
            for group in self._groups
            if not isinstance(group, FileRules) and group not in skipped
            for rule, severity in self._enabled_rules(group)
            for finding in rule.check(project)
            if not (rule.policy.obeys_exclude and scope.is_excluded(snapshot, finding.path))
            and (not rule.policy.obeys_gitignore or registry.is_checked(snapshot, finding.path))
        ]
        return sort_findings(found)

    def check_all(
        self, within: Collection[str] = ("",), *, workers: bool = False, progress: Progress | None = None
    ) -> list[Finding]:
        """Return all findings at or below the paths `within`. `workers` needs a process without threads.

        The files are not kept, so to act on a finding, check its file or the project again.
        """
        passes = Passes(self.snapshot) if self._can_reuse_passes(within) else None
        findings, outcomes, done = list[Finding](), list[Outcome](), 0
        # The rules about the project read many of the files that the passes rest on, so they share a view.
        with self.snapshot.temporary_view() as view:
            batches = list(_batches_due(self.files(within), passes, view))
            due = [path for batch in batches for path in batch.files]
            cores = min(pool.cores(), len(due) // _MIN_FILES_PER_WORKER) if workers else 1
            if cores > 1 and not pool.can_fork():
                parsing.fill_cache(self.snapshot.disk, due, cores)
                cores = 1
            jobs = [partial(self._check_project_within, view, within)]
            jobs += (partial(self._check_batch, batch, passes) for batch in batches)
            for result in pool.run(jobs, cores):
                findings += result.findings
                outcomes += filter(None, [result.outcome])
                if cores > 1:
                    self.snapshot.disk.cache.merge(result.parsed)
                done += result.files
                if progress:
                    progress(Advance("Checking the files", done, len(due)))
        if passes:
            passes.save(outcomes)
        return sort_findings(findings)

    def _can_reuse_passes(self, within: Collection[str]) -> bool:
        """Return whether this is a check of all the files on the disk, by the usual rules."""
        is_whole = "" in within and not self._select and not self.snapshot.overlay
        # A hint may rest on the history and on other caches, which a pass does not record.
        return is_whole and self.snapshot.disk.cache.persistent and not self._raised_hints

    def _check_project_within(self, view: Snapshot, within: Collection[str]) -> _Checked:
        """Run the rules about the whole project, and keep the findings that concern the paths `within`."""
        found = [finding for finding in self._check_project(view) if overlaps_any(finding.path, within)]
        return _Checked(found, self._take_new_facts())

    def _check_batch(self, batch: _Batch, passes: Passes | None) -> _Checked:
        """Run the rules about one file on each of a batch. With `passes`, also tell what they read."""
        checkout, outcome = self.snapshot.checkout, None
        untraced = checkout.untraced_reads
        with self.snapshot.temporary_view() as view:
            found = {path: _check_file(self._file_rules, view, path) for path in batch.files}
            if passes and batch.number is not None and checkout.untraced_reads == untraced:
                outcome = passes.outcome(view.disk, batch.number, filter(found.get, batch.files))
        return _Checked([*chain.from_iterable(found.values())], self._take_new_facts(), len(found), outcome)

    def _take_new_facts(self) -> Packed:
        cache = self.snapshot.disk.cache
        return cache.take_new() if cache.persistent else {}

    def files(self, within: Collection[str]) -> list[str]:
        """Return the files that the rules check, at or below the paths `within`."""
        if "" in within:
            return list(registry.checked_files(self.snapshot))
        wanted = set(within)
        folders = tuple(f"{path}/" for path in within)
        checked = registry.checked_files(self.snapshot)
        return [path for path in checked if path in wanted or path.startswith(folders)]

    @cached_property
    def _usual_groups(self) -> list[Group]:
        """The groups of rules of the formats in use, and those of the guards."""
        groups = [group for format in registry.in_use(self.snapshot) for group in format.rules()]
        return groups + catalogue.GUARD_GROUPS if scope.has_decisions(self.snapshot) else groups

    @cached_property
    def _raised_hints(self) -> list[Group]:
        return catalogue.raised_hints(self.snapshot, self._usual_groups)

    @property
    def _groups(self) -> list[Group]:
        return self._usual_groups + self._raised_hints

    @cached_property
    def _file_rules(self) -> list[tuple[FileRules[Any], Enabled]]:
        return self._enabled_groups(self._groups, hints=False)

    def _enabled_groups(self, groups: list[Group], *, hints: bool) -> list[tuple[FileRules[Any], Enabled]]:
        about_files = (group for group in groups if isinstance(group, FileRules))
        return [(group, rules) for group in about_files if (rules := self._enabled_rules(group, hints=hints))]

    def _enabled_rules(self, group: Group, *, hints: bool = False) -> Enabled:
        """Return the group's selected rules with their levels: only the hints, or only the others."""
        select = self._select
        chosen = (rule for rule in group if not select or rule.id in select or rule.gate in select)
        levels = ((rule, catalogue.severity(self.snapshot, rule)) for rule in chosen)
        return [(rule, level) for rule, level in levels if level and (level == "hint") is hints]


def _batches_due(files: list[str], passes: Passes | None, view: Snapshot) -> Iterator[_Batch]:
    """Yield the files in batches, less those that have a pass."""
    size = max(_MIN_BATCH_SIZE, len(files) // _MAX_BATCHES + 1)
    for number, start in enumerate(range(0, len(files), size)):
        failed = passes.files_due(view.disk, number) if passes else None
        if failed is None:
            yield _Batch(files[start : start + size], number)
        elif failed:
            yield _Batch(failed, None)


def _check_file(groups: list[tuple[FileRules[Any], Enabled]], snapshot: Snapshot, path: str) -> list[Finding]:
    found = []
    for group, rules in groups:
        if (subject := group.subject(snapshot, path)) is not None:
            for rule, severity in rules:
                for finding in rule.check(subject):
                    if not (rule.policy.free_prose_only and path in registry.laid_out(snapshot)):
                        found.append(_complete_finding(snapshot, finding, rule, severity, path))
    return sort_findings(found)


def _complete_finding(
    snapshot: Snapshot, finding: Finding, rule: Rule[Any], severity: Severity, path: str
) -> Finding:
    """Return the finding with its rule, level, policy and path set, and no fix if the file is vendored."""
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
    """Return whether the rule's errors are only warnings in this file, because it is an ADR."""
    # Nobody asked for ADRs to be read, so a fault in one is an error only if it is one in any page.
    if path not in decision_records.pages(snapshot) or rule.policy.is_counted:
        return False
    return rule.gate == "guard" or path not in scope.page_set(snapshot)


def overlaps_any(path: str, wanted: Collection[str]) -> bool:
    """Return whether `path` is within a wanted path or holds one, since a folder concerns its files too."""
    return any(paths.within(path, other) or paths.within(other, path) for other in wanted)
