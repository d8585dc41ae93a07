"""The public operations on work items. An item is named by its id, or by a part of its folder's name."""

import datetime
from collections.abc import Sequence
from typing import Literal

from agent_notes.base.paths import StrPath, as_list
from agent_notes.edits.outcome import Outcome
from agent_notes.formats.work.listing import WorkList
from agent_notes.operations import handover
from agent_notes.operations import work as operations
from agent_notes.operations.asking import ask
from agent_notes.operations.commit import perform
from agent_notes.operations.writing import Write


class Work:
    """This class works on a project's `.agentprotocol` folder. `now` stands in for the clock."""

    def __init__(
        self, root: StrPath | None = None, *, dry_run: bool = False, now: datetime.datetime | None = None
    ) -> None:
        self._root = root
        self._dry_run = dry_run
        self._fixed_time = now

    def init(self) -> Outcome:
        """Create the folder of work items, with its indexes and its backlog."""
        return self._perform(operations.Init())

    def create(
        self, title: str = "", *, plan: bool = False, slug: str | None = None, todo: str | None = None
    ) -> Outcome:
        """Create a work item. `todo` names a backlog line, which is taken up and can give the title."""
        return self._perform(operations.Create(title, plan, slug, todo))

    def set_status(self, item: str, status: str, *, only: Literal["plan", "build"] | None = None) -> Outcome:
        """Set an item's status. `done` and `cancelled` apply to plan and build, unless `only` names one."""
        return self._perform(operations.SetStatus(item, status, only))

    def log(
        self,
        item: str,
        *,
        changed: Sequence[str] = (),
        decided: Sequence[str] = (),
        verified: Sequence[str] = (),
    ) -> Outcome:
        """Add an entry to the execution log."""
        parts = (tuple(as_list(texts)) for texts in (changed, decided, verified))
        return self._perform(operations.Log(item, *parts))

    def reindex(self, *, with_next: bool = False) -> Outcome:
        """Write the indexes again from the items."""
        return self._perform(operations.Reindex(with_next))

    def archive(self, item: str, *, status: Literal["done", "cancelled"] | None = None) -> Outcome:
        """Move a finished item to `archive/`, and repair the links. `status` finishes it first."""
        return self._perform(operations.Archive(item, status))

    def propose(self, item: str, note_class: str = "", *, slug: str | None = None) -> Outcome:
        """Start a proposed note from an item's plan. Each links to the other."""
        return self._perform(handover.Propose(item, note_class, slug))

    def migrate(self) -> Outcome:
        """Turn the unfinished PRDs in `context/` into items. Nothing is deleted."""
        return self._perform(operations.Migrate())

    def list(self, item: str | None = None) -> WorkList:
        """Return the open items, or the one that `item` names, and the backlog."""
        return ask(self._root, operations.List(item))

    def _perform(self, operation: Write) -> Outcome:
        return perform(self._root, operation, dry_run=self._dry_run, now=self._fixed_time)
