"""The public operations on project anchors."""

import contextlib
import datetime
import os
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.check.runner import open_project
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors import changes, doctor, funnel, projects
from agent_notes.formats.anchors.changes import Grade
from agent_notes.formats.anchors.doctor import Observation, Patient
from agent_notes.formats.anchors.projects import Anchor
from agent_notes.operations.commit import Outcome, write


class Survey(Struct, frozen=True):
    projects: list[Patient]
    observations: list[Observation]
    outcome: Outcome
    """The banners and the archiving. It has a diff if they were not carried out."""


class Anchors:
    """A project's anchors folder. `now` stands in for the clock."""

    def __init__(
        self, root: StrPath | None = None, *, dry_run: bool = False, now: datetime.datetime | None = None
    ) -> None:
        self._root = paths.checked_root(root)
        self._dry_run = dry_run
        self._fixed_time = now

    def seed(self, name: str, goal: str, next_step: str, *, outputs: str = "TBD") -> Outcome:
        """Start a light project (T1): a seed card, and its line in the index."""

        def plan(snapshot: Snapshot) -> Change:
            draft = Draft(snapshot)
            return draft.finish(
                f"Seed {name}", changes.seed(draft, name, goal, next_step, outputs, self._now().date())
            )

        return write(self._root, ("seed", name), plan, dry_run=self._dry_run)

    def touch(
        self,
        name: str,
        *,
        next_step: str | None = None,
        outputs: str | None = None,
        state: str | None = None,
        status: Literal["active", "paused", "done"] | None = None,
    ) -> Outcome:
        """Overwrite where things stand. `outputs` is a card's; `state` and `status` are a full anchor's."""
        if status not in (None, "active", "paused", "done"):
            raise CannotRun(f"`{status}` is not a status; use `active`, `paused` or `done`")
        values = {"Next": next_step, "Outputs": outputs, "One-line state": state}
        return self._change(
            "Touch",
            name,
            (values, status),
            lambda draft, it: changes.touch(draft, it, values, status, self._now().date()),
        )

    def promote(self, name: str) -> Outcome:
        """Turn a seed card into a full anchor (T2)."""
        return self._change(
            "Promote", name, (), lambda draft, it: changes.promote(draft, it, self._now().date())
        )

    def task(
        self,
        name: str,
        keyword: str,
        *,
        grade: Grade = "standard",
        title: str | None = None,
        next_step: str | None = None,
        inputs: Sequence[str] = (),
        outputs: Sequence[str] = (),
    ) -> Outcome:
        """Start a task: `minimal` under half an hour, `standard` up to half a day, `detailed` beyond."""

        def step(draft: Draft, anchor: Anchor) -> None:
            changes.task(
                draft,
                anchor,
                keyword,
                grade,
                title,
                next_step,
                paths.listed(inputs),
                paths.listed(outputs),
                self._now(),
            )

        return self._change("Start a task in", name, keyword, step)

    def done(self, name: str, keyword: str, *, why: str | None = None) -> Outcome:
        """Delete a finished task. Its key decisions, and `why`, first become one entry of `EVOLUTION.md`."""

        def step(draft: Draft, anchor: Anchor) -> None:
            if not changes.done(draft, anchor, keyword, why, self._now().date()):
                draft.advice.append("The task recorded no decision, so nothing went into EVOLUTION.md.")

        return self._change("Finish a task in", name, keyword, step)

    def decide(
        self, name: str, title: str, why: str, *, what: str | None = None, impact: str | None = None
    ) -> Outcome:
        """Add an entry to `EVOLUTION.md`."""
        return self._change(
            "Record a decision in",
            name,
            (title, why),
            lambda draft, it: changes.decide(draft, it, title, what, why, impact, self._now().date()),
        )

    def news(self, name: str, event: str) -> Outcome:
        """Add an item of news. The latest three are kept."""
        return self._change(
            "Add news to", name, event, lambda draft, it: changes.news(draft, it, event, self._now().date())
        )

    def resume(self, name: str) -> str:
        """What to read to take the project up again, in the order to read it."""
        snapshot = open_project(self._root)
        return funnel.text(snapshot, projects.find(snapshot, name))

    def doctor(self, *, execute: bool = False) -> Survey:
        """Survey all projects. Only with `execute` are banners set or lifted, and stale projects archived."""
        results: list[tuple[list[Patient], list[Observation]]] = []
        times: dict[str, os.stat_result] = {}

        def plan(snapshot: Snapshot) -> Change:
            if not snapshot.is_folder(projects.root(snapshot)):
                raise CannotRun(
                    f"{snapshot.root} has no {projects.root(snapshot)} folder; "
                    "`an anchor seed` starts a project"
                )
            draft = Draft(snapshot)
            results.append(doctor.survey(draft, self._now().date()))
            change = draft.finish("Care for the anchors")
            for file in change.files:
                if (
                    file.old_path
                    and file.new_path
                    and file.after
                    and paths.within(file.new_path, projects.root(snapshot))
                ):
                    times[snapshot.disk.full(file.new_path)] = os.stat(snapshot.disk.full(file.old_path))
            return change

        done = write(self._root, None, plan, dry_run=self._dry_run or not execute)
        # Without git a file's time is its age, which the doctor's own edit must not reset.
        for file, old in times.items() if done.diff is None else ():
            with contextlib.suppress(OSError):
                os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
        return Survey(*results[0], done)

    def _now(self) -> datetime.datetime:
        return self._fixed_time or datetime.datetime.now()

    def _change(
        self, verb: str, name: str, details: object, step: Callable[[Draft, Anchor], object]
    ) -> Outcome:
        def plan(snapshot: Snapshot) -> Change:
            draft, anchor = Draft(snapshot), projects.find(snapshot, name)
            step(draft, anchor)
            return draft.finish(f"{verb} {anchor.name}")

        return write(self._root, (verb, name, details), plan, dry_run=self._dry_run)
