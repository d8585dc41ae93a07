"""The public operations that bring a project in."""

import datetime
import os
from collections.abc import Iterable

from agent_notes.base import paths
from agent_notes.base.paths import StrPath, as_list
from agent_notes.base.wording import without_credentials
from agent_notes.check.report import Report
from agent_notes.check.runner import reading
from agent_notes.edits.outcome import Outcome
from agent_notes.operations import setup
from agent_notes.operations.commit import perform
from agent_notes.operations.notes import Migrate
from agent_notes.setup import skills
from agent_notes.setup.adoption import plans
from agent_notes.setup.ci import Service, may_hold_a_token
from agent_notes.setup.next_steps import Step
from agent_notes.setup.next_steps import find as find_next_steps


def init(
    root: StrPath | None = None,
    *,
    preset: str | None = None,
    force: bool = False,
    date: datetime.date | None = None,
    dry_run: bool = False,
    workers: bool = False,
) -> Outcome:
    """Set up the notes folder, and name the next steps. `force` overwrites a skeleton, but never a note."""
    if root is None and not paths.repository_top(paths.checked_root(None)):
        root = os.curdir  # With no repository to bound the search, a new project would join any above it.
    return perform(root, setup.Init(preset, force), dry_run=dry_run, now=date, workers=workers)


def next_steps(root: StrPath | None = None, *, workers: bool = False) -> list[Step]:
    """Return the commands that a project's notes, records, coding agents and CI service still call for."""
    with reading(root) as snapshot:
        return find_next_steps(snapshot, workers=workers)


def migrate(root: StrPath | None = None, *, force: bool = False, dry_run: bool = False) -> Outcome:
    """Refresh the skeleton to this version. A file that was edited is kept, unless `force`."""
    return perform(root, Migrate(force), dry_run=dry_run)


def install_preset(dsh_home: StrPath | None = None, *, force: bool = False, dry_run: bool = False) -> Outcome:
    """Write the `an` preset of DeepSeek Harness, and touch no other. Paths are reported from its home.

    A file that the user has edited is overwritten only with `force`.
    """
    operation = setup.InstallPreset(os.fspath(dsh_home) if dsh_home else None, force)
    return perform(None, operation, dry_run=dry_run)


def adopt(root: StrPath | None = None, *, dry_run: bool = False, workers: bool = False) -> Outcome:
    """Write settings that describe the project's habits, and a baseline of the findings that are left.

    No note is edited, and a setting that is already written is kept. A broken seal cannot be
    excused, and is listed under `review`.
    """
    return perform(root, setup.Adopt(), dry_run=dry_run, workers=workers)


def import_records(
    root: StrPath | None, folder: StrPath, note_class: str = "", *, dry_run: bool = False
) -> Outcome:
    """Turn architecture decision records into notes. Those that cannot be read are listed under `kept`."""
    return perform(root, setup.Import(os.fspath(folder), note_class), dry_run=dry_run)


def list_baseline(root: StrPath | None = None, *, workers: bool = False) -> Report:
    """Return the findings that the baseline hides today."""
    with reading(root) as snapshot:
        return plans.report_excused(snapshot, workers)


def prune_baseline(root: StrPath | None = None, *, dry_run: bool = False, workers: bool = False) -> Outcome:
    """Drop from the baseline what no longer occurs, so that it cannot come back unnoticed."""
    return perform(root, setup.PruneBaseline(), dry_run=dry_run, workers=workers)


def add_skills(
    root: StrPath | None = None, source: StrPath | None = None, *, force: bool = False, dry_run: bool = False
) -> Outcome:
    """Copy skills into `.agents/skills` from a folder, a git URL or a GitHub `owner/repo`.

    With no source, installs ours. Nothing is overwritten without `force`, and no symlink is followed
    out of the source.
    """
    given = None if source is None else os.fspath(source)
    with skills.fetch(given) as folder:
        operation = setup.AddSkills(folder, given and without_credentials(given), force)
        return perform(root, operation, dry_run=dry_run)


def setup_agents(
    root: StrPath | None = None, hosts: Iterable[str] = (), *, remove: bool = False, dry_run: bool = False
) -> Outcome:
    """Connect the named coding agents, or those that the project uses, to the notes."""
    return perform(root, setup.SetUpAgents(tuple(as_list(hosts)), remove), dry_run=dry_run)


def ci_setup(
    root: StrPath | None = None,
    *,
    ci: Service | None = None,
    source: str | None = None,
    confirm: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Add a CI job for GitHub or GitLab, or else give a snippet to paste. No file is overwritten.

    `source` is where CI installs this package from. By default that is the git URL that it was
    installed from here, or else a CI variable. One with a token in it is never written.
    `confirm` allows adding an include to `.gitlab-ci.yml`.
    The job is written at the top of the repository, and the outcome's paths start there.
    """
    is_secret = source is not None and may_hold_a_token(source)
    operation = setup.AddCiJob(ci, None if is_secret else source, is_secret, confirm)
    return perform(root, operation, dry_run=dry_run)
