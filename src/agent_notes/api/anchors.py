"""The public operations on project anchors."""

import datetime
from collections.abc import Sequence
from typing import Literal, TypeVar

from agent_notes.base import paths
from agent_notes.base.paths import StrPath
from agent_notes.edits.outcome import Outcome
from agent_notes.formats.anchors.changes import Grade
from agent_notes.operations import anchors as operations
from agent_notes.operations.anchors import Survey
from agent_notes.operations.asking import ask
from agent_notes.operations.commit import perform
from agent_notes.operations.writing import Writing

R = TypeVar("R")


class Anchors:
    """This class works on a project's anchors folder. `now` stands in for the clock."""

    def __init__(
        self, root: StrPath | None = None, *, dry_run: bool = False, now: datetime.datetime | None = None
    ) -> None:
        self._root = paths.checked_root(root)
        self._dry_run = dry_run
        self._fixed_time = now

    def seed(self, name: str, goal: str, next_step: str, *, outputs: str = "TBD") -> Outcome:
        """Start a light project (T1): a seed card, and its line in the index."""
        return self._perform(operations.Seed(name, goal, next_step, outputs))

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
        return self._perform(operations.Touch(name, next_step, outputs, state, status))

    def promote(self, name: str) -> Outcome:
        """Turn a seed card into a full anchor (T2)."""
        return self._perform(operations.Promote(name))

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
        read, written = tuple(paths.as_list(inputs)), tuple(paths.as_list(outputs))
        return self._perform(operations.Task(name, keyword, grade, title, next_step, read, written))

    def done(self, name: str, keyword: str, *, why: str | None = None, yes: bool = False) -> Outcome:
        """Delete a finished task. Its key decisions, and `why`, first become one entry of `EVOLUTION.md`.

        A task that git has never seen as it is, is deleted only with `yes`.
        """
        done = operations.Done(name, keyword, why)
        return perform(self._root, done, yes=yes, dry_run=self._dry_run, now=self._fixed_time)

    def decide(
        self, name: str, title: str, why: str, *, what: str | None = None, impact: str | None = None
    ) -> Outcome:
        """Add an entry to `EVOLUTION.md`."""
        return self._perform(operations.Decide(name, title, why, what, impact))

    def news(self, name: str, event: str) -> Outcome:
        """Add an item of news. The latest three are kept."""
        return self._perform(operations.News(name, event))

    def resume(self, name: str) -> str:
        """Return the text to read to take the project up again, in the order to read it."""
        return ask(self._root, operations.Resume(name))

    def doctor(self, *, execute: bool = False) -> Survey:
        """Survey all projects. Only with `execute` are banners set or lifted, and stale projects archived."""
        return self._perform(operations.Doctor(execute))

    def _perform(self, operation: Writing[R]) -> R:
        return perform(self._root, operation, dry_run=self._dry_run, now=self._fixed_time)
