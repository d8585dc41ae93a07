"""The tools for work items."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from agent_notes.agent.tools.base import Answer, DryRun, Request, as_data, bounded, changed
from agent_notes.api.work import Work
from agent_notes.operations import display

ItemName = Annotated[str, Meta(min_length=1, description="The item's id, or a part of its folder's name.")]


class WorkRequest(Request):
    group: ClassVar[str] = "work"


class List(WorkRequest):
    """List the open work items and up to three candidates to take up.
    Let the user choose; never choose for them."""

    name = "work-list"
    read_only = True

    def run(self, root: str) -> Answer:
        found = Work(root).list()
        return Answer(
            True,
            bounded(display.work_candidates(found), list(map(display.work_item, found.items))),
            as_data(found),
        )


class Create(WorkRequest):
    """Start a work item, with a build and optionally a plan."""

    name = "work-create"
    title: Annotated[str, Meta(description="May be left out if `todo` is given.")] = ""
    plan: Annotated[bool, Meta(description="Start a plan as well as a build.")] = False
    slug: Annotated[str, Meta(description="The folder's name after the id.")] = ""
    todo: Annotated[str, Meta(description="Words of the backlog line that this takes up.")] = ""
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(
            Work(root, dry_run=self.dry_run).create(
                self.title, plan=self.plan, slug=self.slug or None, todo=self.todo or None
            )
        )


class Status(WorkRequest):
    """Set a work item's status. A plan is draft or ready, a build todo, in_progress or blocked,
    and both done or cancelled."""

    name = "work-status"
    item: ItemName
    status: Literal["draft", "ready", "todo", "in_progress", "blocked", "done", "cancelled"]
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(Work(root, dry_run=self.dry_run).set_status(self.item, self.status))


class Log(WorkRequest):
    """Add an entry to a work item's execution log. Entries are never edited afterwards."""

    name = "work-log"
    item: ItemName
    changes: Annotated[tuple[str, ...], Meta(description="What was changed.")] = ()
    decisions: Annotated[tuple[str, ...], Meta(description="What was decided, and why.")] = ()
    verification: Annotated[tuple[str, ...], Meta(description="How it was checked.")] = ()
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        work = Work(root, dry_run=self.dry_run)
        return changed(
            work.log(self.item, changed=self.changes, decided=self.decisions, verified=self.verification)
        )


class Reindex(WorkRequest):
    """Rewrite the index of open work items, after one was edited by hand."""

    name = "work-reindex"
    next: Annotated[bool, Meta(description="Show each item's next step too.")] = False
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(Work(root, dry_run=self.dry_run).reindex(with_next=self.next))


class Archive(WorkRequest):
    """Move a work item that is done or cancelled to the archive, and repair the links to it."""

    name = "work-archive"
    item: ItemName
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(Work(root, dry_run=self.dry_run).archive(self.item))


class Propose(WorkRequest):
    """Start a proposed Agent Note from a work item's plan, linked both ways."""

    name = "work-propose"
    item: ItemName
    note_class: Annotated[str, Meta(description="The note's class, such as `feature`.")] = field(
        default="", name="class"
    )
    dry_run: DryRun = False

    def run(self, root: str) -> Answer:
        return changed(Work(root, dry_run=self.dry_run).propose(self.item, self.note_class))


TOOLS = (List, Create, Status, Log, Reindex, Archive, Propose)
