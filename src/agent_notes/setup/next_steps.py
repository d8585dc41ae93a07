"""This module sees what a project has, and names the commands that bring each part of it in."""

import contextlib
import os
from collections.abc import Iterator

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.version import VERSION
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import Checker
from agent_notes.documents import decision_records
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import pin, places
from agent_notes.lint import baseline
from agent_notes.setup import ci
from agent_notes.setup.hosts import plans
from agent_notes.setup.hosts.table import HOSTS

_SERVICES = {"github": "GitHub Actions", "gitlab": "GitLab CI"}


class Step(Struct, frozen=True):
    """A command that would serve this project."""

    arguments: tuple[str, ...]
    """The words after `an`. A path among them is from the working directory."""
    effect: str
    """What the command does here, worded to follow it."""
    is_advised: bool = True
    """This is False for a command that the project can well do without."""

    def __str__(self) -> str:
        return printable(f"{command(self.arguments[0], *self.arguments[1:])} {self.effect}")


def find(snapshot: Snapshot, *, workers: bool = False) -> list[Step]:
    """Return the steps that the project's notes, records, coding agents and CI service call for, in order."""
    steps: list[Step] = []
    for part in (
        _for_notes(snapshot, workers),
        _for_agents(snapshot),
        _for_ci(snapshot),
        _for_records(snapshot),
    ):
        with contextlib.suppress(CannotRun):  # What one part lacks must not keep the project from starting.
            steps += part
    if _is_found_from_here(snapshot.root):
        return steps
    return [Step((*step.arguments, "--root", snapshot.root), step.effect, step.is_advised) for step in steps]


def _is_found_from_here(root: str) -> bool:
    """Return whether a command in the working directory takes `root` for its root, once that has notes."""
    for folder in paths.ancestors(paths.real(os.curdir)):
        if folder == root or paths.project_around(folder) == folder:
            return folder == root
    return False


def _for_notes(snapshot: Snapshot, workers: bool) -> Iterator[Step]:
    """Yield `migrate` for an older skeleton, and `adopt` for errors in a project that has no baseline."""
    if pin.read(snapshot) not in (None, VERSION) and not pin.is_newer(snapshot):
        yield Step(("migrate",), "refreshes the README and the instructions in the notes folder.")
    if snapshot.exists(baseline.PATH):
        return
    findings = Checker(snapshot).check_all(workers=workers)
    # A broken guard is a fault in the code, and no habit.
    habits = (finding for finding in findings if finding.excusable and not finding.is_counted)
    if errors := sum(finding.severity == "error" for finding in habits):
        effect = f"sets aside {count(errors, 'error')} that your notes and docs have, and edits none of them."
        yield Step(("adopt",), effect)


def _for_agents(snapshot: Snapshot) -> Iterator[Step]:
    if names := plans.hosts_not_set_up(snapshot):
        titles = " and ".join(HOSTS[name].title for name in names)
        yield Step(("setup", *names), f"tells {titles} of the decisions, and checks each edit.")


def _for_ci(snapshot: Snapshot) -> Iterator[Step]:
    service = ci.service_without_job(snapshot.root)
    if service in _SERVICES:
        arguments = ("ci-setup", "--confirm") if service == "gitlab" else ("ci-setup",)
        yield Step(arguments, f"adds a job to {_SERVICES[service]} that verifies and reviews each change.")


def _for_records(snapshot: Snapshot) -> Iterator[Step]:
    for folder in decision_records.folders(snapshot):
        if number := sum(paths.within(path, folder) for path in places.records(snapshot)):
            named = os.path.relpath(snapshot.disk.absolute_path(folder)).replace(os.sep, "/")
            effect = (
                f"is optional, since the {count(number, 'record')} there can be read as they are: "
                f"see {command('list')}. It would make notes of them, and repair the links and citations. "
                "Commit first, and try it with `--dry-run`."
            )
            yield Step(("import", named), effect, is_advised=False)
