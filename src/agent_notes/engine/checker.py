"""Runs the rules over a snapshot. The CLI takes all findings at once, and the server a file at a time."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from msgspec import structs

from agent_notes.engine import catalogue
from agent_notes.notes import places
from agent_notes.workspace import baseline, paths, scope
from agent_notes.workspace.dialect import Lifecycle
from agent_notes.workspace.document import Document, parse_in_workers
from agent_notes.workspace.rules import FileRules, Finding, Project, Rule, Severity
from agent_notes.workspace.snapshot import Snapshot, per_layout

Enabled = list[tuple[Rule[Any], Severity]]


def open_project(root: paths.StrPath | None, *, cache: bool = True) -> Snapshot:
    snapshot = Snapshot.open(paths.checked_root(root), cache=cache)
    catalogue.check_settings(snapshot)
    return snapshot


def is_in_use(snapshot: Snapshot) -> bool:
    """Whether the project has anything of ours."""
    return scope.checks_prose(snapshot) or bool(snapshot.settings.refs.include or checked_files(snapshot))


@per_layout
def checked_files(snapshot: Snapshot) -> dict[str, None]:
    """The paths that the rules about one file run on, in order."""
    pages = scope.pages(snapshot)
    layout, notes = snapshot.layout, places.notes(snapshot)
    # A note that is a symlink is in scope under its real path, but has its format checked under its own.
    linked = [
        path
        for path, place in notes.items()
        if place.lifecycle is not Lifecycle.ARCHIVED and layout.real(path) not in notes and layout.kind(path)
    ]
    return dict.fromkeys(sorted({*pages.files, *pages.unlistable, *linked}))


def order(finding: Finding) -> tuple[object, ...]:
    return finding.path, finding.span.start, finding.rule, finding.message


class Checker:
    def __init__(
        self,
        snapshot: Snapshot,
        select: Collection[str] = (),
        base: str | None = None,
        *,
        excuse: bool = True,
    ) -> None:
        """`excuse` hides what the baseline records."""
        catalogue.check_names(select)
        self.snapshot = snapshot
        self.excused = 0
        self._select = select
        self._base = base
        self._baseline = baseline.read(snapshot) if excuse else None

    def file(self, path: str) -> list[Finding]:
        return self._run(self._file_rules, path) if path in checked_files(self.snapshot) else []

    def hints(self, path: str) -> list[Finding]:
        return self._run([(group, self._enabled(group)) for group in catalogue.HINT_RULES], path)

    def project(self) -> list[Finding]:
        project = Project(self.snapshot, self._base)
        rules = [it for group in catalogue.PROJECT_RULES for it in self._enabled(group)]
        return self._shown(_findings(rules, project, ""))

    def everything(self, within: Collection[str] = ("",), *, workers: bool = False) -> list[Finding]:
        """All findings at or below the paths `within`. `workers` needs a process without threads."""
        files = self.files(within)
        if workers:
            parse_in_workers([it for it in map(self.snapshot.file, files) if isinstance(it, Document)])
        found = [finding for path in files for finding in self.file(path)]
        excused = self.excused
        found += (it for it in self.project() if any(_concerns(it.path, path) for path in within))
        self.excused = self.excused if "" in within else excused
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

    def _run(self, groups: list[tuple[FileRules[Any], Enabled]], path: str) -> list[Finding]:
        found = []
        for group, rules in groups:
            if rules and (subject := group.subject(self.snapshot, path)) is not None:
                found += _findings(rules, subject, path)
        return self._shown(found) if found else found

    def _shown(self, findings: list[Finding]) -> list[Finding]:
        findings.sort(key=order)
        shown = baseline.unexcused(findings, self._baseline) if self._baseline else findings
        self.excused += len(findings) - len(shown)
        return shown


def _findings(rules: Enabled, subject: object, path: str) -> list[Finding]:
    return [
        structs.replace(finding, rule=rule.id, severity=severity, path=finding.path or path)
        for rule, severity in rules
        for finding in rule.check(subject)
    ]


def _concerns(finding: str, wanted: str) -> bool:
    """A finding about a folder concerns the files in it too."""
    return paths.within(finding, wanted) or paths.within(wanted, finding)
