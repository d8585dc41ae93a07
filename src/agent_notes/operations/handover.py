"""This operation turns a work item's plan into a proposed note, and so needs two formats."""

import datetime
from typing import Annotated

from msgspec import Meta, field

from agent_notes.base.errors import Refused
from agent_notes.config.dialect import ACCEPTANCE, PROPOSAL, Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.formats.notes import filing, starting
from agent_notes.formats.work import changes, items
from agent_notes.formats.work.items import Item
from agent_notes.markdown import destinations, escaping
from agent_notes.operations.declaration import Context
from agent_notes.operations.work import ItemName, WorkWrite, require_in_use
from agent_notes.retrieval import excerpts

NoteClass = Annotated[str, Meta(description="The note's class, such as `feature`.")]


class Propose(WorkWrite):
    """Start a proposed Agent Note from a work item's plan, linked both ways."""

    name = "work-propose"
    item: ItemName
    note_class: NoteClass = field(default="", name="class")
    slug: Annotated[str, Meta(description="The note's file name after the date.")] | None = None

    def plan(self, context: Context) -> Change:
        item = items.find(require_in_use(context.snapshot), self.item)
        return _from_plan(Draft(context.snapshot), item, self.note_class, self.slug, context.now)


def _from_plan(draft: Draft, item: Item, note_class: str, slug: str | None, now: datetime.datetime) -> Change:
    """Plan a proposal from the item's Summary and acceptance criteria, and link the two both ways."""
    if not item.plan:
        raise Refused(f"{item.name} has no plan.md to start a note from")
    plan, today = item.plan.document, now.astimezone().date()
    path = filing.new_path(draft.base, item.title, note_class, Lifecycle.PROPOSED, slug, today)

    def read_section(name: str) -> list[str]:
        """Return the paragraphs and list items of the plan's section `name`, each as one line of prose."""
        if not (heading := plan.section_named(name)):
            return []
        parts = []
        for start, end in plan.blocks(heading.end_line, plan.section_end(heading)):
            if not plan.lines[start].startswith("<!--"):
                parts += _items_or_whole(plan.lines[start:end])
        return [escaping.as_prose(excerpts.join_markdown(part)) for part in parts]

    origin = f"This comes from {_link('its plan', path, plan.path)}."
    bodies = {PROPOSAL: "\n\n".join([*read_section("Summary"), origin])}
    if criteria := read_section("Acceptance & Verification"):
        bodies[ACCEPTANCE] = "\n".join(f"- {criterion}" for criterion in criteria)
    draft.record_copy(plan.path, path)
    starting.create_note(draft, path, item.title, bodies, today)
    references, line = plan.section_named("References"), f"- {_link('The proposed note', plan.path, path)}"
    block = line if references else f"## References\n\n{line}"
    draft.edit(plan.path, [plan.append_block(references, block, tight=True)])
    changes.touch(draft, item.plan, now)
    draft.proofread.append(path)
    return draft.finish(f"Propose “{item.title}”", path)


def _items_or_whole(block: list[str]) -> list[list[str]]:
    """Split a block's lines at each bullet. A block with no bullets stays whole."""
    starts = [n for n, line in enumerate(block) if n == 0 or line.startswith(("- ", "* "))]
    return [block[start:end] for start, end in zip(starts, [*starts[1:], len(block)], strict=True)]


def _link(label: str, source: str, target: str) -> str:
    return f"[{label}]({destinations.between(source, target)})"
