"""The public operations on work items. An item is named by its id, or by a part of its folder's name."""

import datetime
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath, listed
from agent_notes.base.wording import count, encodable, printable
from agent_notes.check.runner import open_project
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import changes, indexes, items, migration
from agent_notes.operations import handover
from agent_notes.operations.commit import Outcome, write

_MOST_CANDIDATES = 3


class WorkItem(Struct, frozen=True):
    id: str
    path: str
    title: str
    plan: str | None
    """The plan's status, if there is a plan."""
    build: str | None
    next: str
    """The first step or question that is still open."""


class Candidate(Struct, frozen=True):
    title: str
    why: str
    id: str | None = None
    """None for a line of the backlog."""


class WorkList(Struct, frozen=True):
    items: list[WorkItem]
    todo: list[str]
    candidates: list[Candidate]
    """Up to three things to take up next. The choice is the user's."""


class Work:
    """A project's `.agentprotocol` folder. `now` stands in for the clock."""

    def __init__(
        self, root: StrPath | None = None, *, dry_run: bool = False, now: datetime.datetime | None = None
    ) -> None:
        self._root = root
        self._dry_run = dry_run
        self._fixed_time = now

    def init(self) -> Outcome:
        def step(draft: Draft) -> Change:
            changes.init(draft)
            changes.reindex(draft)
            draft.advice.append(
                f'Next: list ideas in {items.TODO}, or start on one with `an work create "Title"`.'
            )
            return draft.finish(f"Set up {items.FOLDER}")

        return self._write(None, step, is_first=True)

    def create(
        self, title: str = "", *, plan: bool = False, slug: str | None = None, todo: str | None = None
    ) -> Outcome:
        """`todo` is a part of a backlog line, which is marked as promoted and can give the title."""

        def step(draft: Draft) -> Change:
            same = next((it for it in changes.todos(draft.base) if it.text == title.strip()), None)
            line = same if todo is None else changes.find_todo(draft.base, todo)
            name = title or (line.text if line else "")
            path = changes.create(
                draft, items.new_id(self._now()), name, self._now(), plan=plan, slug=slug, todo=line
            )
            return draft.finish(f"Create “{name}”", path)

        return self._write(("create", title, plan, slug, todo), step, is_first=True)

    def set_status(self, item: str, status: str, *, only: Literal["plan", "build"] | None = None) -> Outcome:
        """`done` and `cancelled` apply to both the plan and the build, unless `only` names one."""

        def step(draft: Draft) -> Change:
            found = items.find(draft.base, item)
            changes.set_status(draft, found, status, only, self._now())
            changes.reindex(draft)
            if items.read(draft.snapshot, found.folder).status in items.FINISHED:
                draft.advice.append(f"Next: `an work archive {found.id}`.")
            return draft.finish(f"Mark “{found.title}” {status}")

        return self._write(None, step)

    def log(
        self,
        item: str,
        *,
        changed: Sequence[str] = (),
        decided: Sequence[str] = (),
        verified: Sequence[str] = (),
    ) -> Outcome:
        """Add an entry to the execution log."""
        parts = {"Decisions": listed(decided), "Changes": listed(changed), "Verification": listed(verified)}

        def step(draft: Draft) -> Change:
            found = items.find(draft.base, item)
            changes.log(draft, found, parts, self._now())
            return draft.finish(f"Log work on “{found.title}”")

        return self._write(("log", item, parts), step)

    def reindex(self, *, with_next: bool = False) -> Outcome:
        def step(draft: Draft) -> Change:
            changes.reindex(draft, with_next=with_next)
            return draft.finish("Rewrite the indexes")

        return self._write(None, step)

    def archive(self, item: str, *, status: Literal["done", "cancelled"] | None = None) -> Outcome:
        """Move a finished item to `archive/`, and repair the links. `status` finishes it first."""

        def step(draft: Draft) -> Change:
            found = items.find(draft.base, item)
            if status:
                changes.set_status(draft, found, status, None, self._now())
            changes.archive(draft, found)
            return draft.finish(f"Archive “{found.title}”")

        return self._write(("archive", item, status), step)

    def propose(self, item: str, note_class: str = "", *, slug: str | None = None) -> Outcome:
        """Start a proposed note from an item's plan. Each links to the other."""
        return self._write(
            ("propose", item, note_class, slug),
            lambda draft: handover.from_plan(
                draft, items.find(draft.base, item), note_class, slug, self._now()
            ),
        )

    def migrate(self) -> Outcome:
        """Turn the unfinished PRDs in `context/` into items. Nothing is deleted."""

        def step(draft: Draft) -> Change:
            number = migration.migrate(draft, lambda: items.new_id(self._now()), self._now())
            return draft.finish(f"Migrate {count(number, 'PRD')}")

        return self._write(None, step, is_first=True)

    def list(self, item: str | None = None) -> WorkList:
        """The open items, or one of them, and the backlog."""
        snapshot = _in_use(open_project(self._root))
        found = [items.find(snapshot, item)] if item else items.open_items(snapshot)
        todo = [] if item else [printable(it.text) for it in changes.todos(snapshot)]
        snapshot.disk.cache.save()
        summaries = [
            WorkItem(
                encodable(it.id),
                encodable(it.folder),
                printable(it.title),
                it.plan and it.plan.get("status"),
                it.build and it.build.get("status"),
                printable(indexes.next_step(it)),
            )
            for it in found
        ]
        ranked = sorted((rank, it.id, it.title, why) for it in summaries for rank, why in _readiness(it))
        candidates = [
            *(Candidate(title, why, id) for _, id, title, why in ranked),
            *(Candidate(it, "in the backlog") for it in todo),
        ]
        return WorkList(summaries, todo, candidates[:_MOST_CANDIDATES])

    def _now(self) -> datetime.datetime:
        return self._fixed_time or datetime.datetime.now(datetime.UTC)

    def _write(self, request: object, step: Callable[[Draft], Change], *, is_first: bool = False) -> Outcome:
        return write(
            self._root,
            request,
            lambda it: step(Draft(it if is_first else _in_use(it))),
            dry_run=self._dry_run,
        )


def _in_use(snapshot: Snapshot) -> Snapshot:
    if not items.is_in_use(snapshot):
        raise CannotRun(f"{snapshot.root} has no {items.FOLDER} folder; start one with `an work init`")
    return snapshot


def _readiness(item: WorkItem) -> list[tuple[int, str]]:
    """Nothing for an item that is blocked or finished."""
    if item.build == "in_progress":
        return [(0, "under way")]
    if item.build not in ("todo", None) or item.plan in items.FINISHED:
        return []
    return [(2, "its plan is a draft") if item.plan == "draft" else (1, "ready to start")]
