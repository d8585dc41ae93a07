"""This module declares the operations on work items."""

import shlex
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import changes, items, listing, migration
from agent_notes.formats.work.items import Item
from agent_notes.formats.work.listing import WorkList
from agent_notes.operations.declaration import Context, Query, Reading, Shell
from agent_notes.operations.writing import SET_UP, Write

ItemName = Annotated[str, Meta(min_length=1, description="The item's id, or a part of its folder's name.")]

_NOT_IN_EDITORS = {Shell.EDITOR: "In an editor an item is edited as text, and its rules run as one types."}


def require_in_use(snapshot: Snapshot) -> Snapshot:
    """Return `snapshot` if the project has a folder of work items, and raise an error otherwise."""
    if not snapshot.is_folder(items.FOLDER):
        advice = f"start one with {command('work init')}"
        raise CannotRun(f"{snapshot.root} has no {items.FOLDER} folder; {advice}")
    return snapshot


def _advice_on_proposals(draft: Draft, item: Item) -> list[str]:
    """Return a line of advice for each note that a finished item links to and that is still proposed."""
    snapshot, finished = draft.snapshot, items.read(draft.snapshot, item.folder)
    documents = (sheet.document for sheet in finished.sheets)
    linked = (targets.target(document.path, link) for document in documents for link in document.facts.links)
    proposed = snapshot.dialect.folder_of(Lifecycle.PROPOSED)

    def command_for(name: str) -> str:
        if finished.status == "done":
            return command("promote", name)
        return command(f'reject {shlex.quote(name)} --reason "…"')

    return [
        printable(f"Its proposal {path} is still open: {command_for(paths.name(path))}.")
        for path in dict.fromkeys(companions.main_file(snapshot, target) for target in linked)
        if paths.within(path, proposed) and paths.is_markdown(path) and snapshot.exists(path)
    ]


class WorkWrite(Write):
    group: ClassVar[str] = "work"
    withheld: ClassVar[Mapping[Shell, str]] = _NOT_IN_EDITORS


class List(Query[WorkList]):
    """List the open work items and up to three candidates to take up.
    Let the user choose; never choose for them."""

    name = "work-list"
    group = "work"
    withheld = _NOT_IN_EDITORS
    item: ItemName | None = None

    def run(self, context: Context) -> WorkList:
        return listing.list_work(require_in_use(context.snapshot), self.item)

    def format_for_agent(self, result: WorkList) -> Reading:
        return Reading(result, result.candidate_lines(), [item.line() for item in result.items])


class Init(WorkWrite):
    """Set up the folder of work items."""

    name = "work-init"
    withheld = SET_UP
    repeatable = True

    def plan(self, context: Context) -> Change:
        draft = Draft(context.snapshot)
        changes.init(draft)
        changes.reindex(draft)
        create = command('work create "Title"')
        draft.advice.append(f"Next: list ideas in {items.TODO}, or start on one with {create}.")
        return draft.finish(f"Set up {items.FOLDER}")


class Create(WorkWrite):
    """Start a work item, with a build and optionally a plan."""

    name = "work-create"
    title: Annotated[str, Meta(description="May be left out if `todo` is given.")] = ""
    with_plan: Annotated[bool, Meta(description="Start a plan as well as a build.")] = field(
        default=False, name="plan"
    )
    slug: Annotated[str, Meta(description="The folder's name after the id.")] | None = None
    todo: Annotated[str, Meta(description="Words of the backlog line that this takes up.")] | None = None

    def plan(self, context: Context) -> Change:
        draft, now = Draft(context.snapshot), context.now
        same = next((line for line in changes.todos(draft.base) if line.text == self.title.strip()), None)
        todo = same if self.todo is None else changes.find_todo(draft.base, self.todo)
        title = self.title or (todo.text if todo else "")
        item_id = items.new_id(now)
        path = changes.create(draft, item_id, title, now, plan=self.with_plan, slug=self.slug, todo=todo)
        return draft.finish(f"Create “{title}”", path)


class SetStatus(WorkWrite):
    """Set a work item's status. A plan is draft or ready, a build todo, in_progress or blocked,
    and both done or cancelled."""

    name = "work-status"
    repeatable = True
    item: ItemName
    status: Annotated[str, Meta(extra_json_schema={"enum": list(items.ALL_STATUSES)})]
    only: Annotated[Literal["plan", "build"], Meta(description="Finish just this file.")] | None = None

    def plan(self, context: Context) -> Change:
        draft = Draft(require_in_use(context.snapshot))
        item = items.find(draft.base, self.item)
        changes.set_status(draft, item, self.status, self.only, context.now)
        changes.reindex(draft)
        if items.read(draft.snapshot, item.folder).status in items.FINISHED:
            draft.advice += _advice_on_proposals(draft, item)
            draft.advice.append(f"Next: {command('work archive', item.id)}.")
        return draft.finish(f"Mark “{item.title}” {self.status}")


class Log(WorkWrite):
    """Add an entry to a work item's execution log. Entries are never edited afterwards."""

    name = "work-log"
    only_adds = True
    item: ItemName
    changes: Annotated[tuple[str, ...], Meta(description="What was changed.")] = ()
    decisions: Annotated[tuple[str, ...], Meta(description="What was decided, and why.")] = ()
    verification: Annotated[tuple[str, ...], Meta(description="How it was checked.")] = ()

    def plan(self, context: Context) -> Change:
        draft = Draft(require_in_use(context.snapshot))
        item = items.find(draft.base, self.item)
        parts = {"Decisions": self.decisions, "Changes": self.changes, "Verification": self.verification}
        changes.log(draft, item, parts, context.now)
        return draft.finish(f"Log work on “{item.title}”")


class Reindex(WorkWrite):
    """Rewrite the index of open work items, after one was edited by hand."""

    name = "work-reindex"
    repeatable = True
    next: Annotated[bool, Meta(description="Show each item's next step too.")] = False

    def plan(self, context: Context) -> Change:
        draft = Draft(require_in_use(context.snapshot))
        changes.reindex(draft, with_next=self.next)
        return draft.finish("Rewrite the indexes")


class Archive(WorkWrite):
    """Move a work item that is done or cancelled to the archive, and repair the links to it."""

    name = "work-archive"
    item: ItemName
    status: Annotated[Literal["done", "cancelled"], Meta(description="Set this status first.")] | None = None

    def plan(self, context: Context) -> Change:
        draft = Draft(require_in_use(context.snapshot))
        item = items.find(draft.base, self.item)
        if self.status:
            changes.set_status(draft, item, self.status, None, context.now)
        draft.advice += _advice_on_proposals(draft, item)
        changes.archive(draft, item)
        return draft.finish(f"Archive “{item.title}”")


class Migrate(WorkWrite):
    """Turn the unfinished PRDs in `context/` into items."""

    name = "work-migrate"
    withheld = SET_UP
    repeatable = True
    may_add_errors = True  # The PRDs' text is checked for the first time.

    def plan(self, context: Context) -> Change:
        draft = Draft(context.snapshot)
        number = migration.migrate(draft, lambda: items.new_id(context.now), context.now)
        return draft.finish(f"Migrate {count(number, 'PRD')}")
