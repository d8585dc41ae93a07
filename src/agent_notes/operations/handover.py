"""Passing something on from one format to another. Formats do not know each other, so this is here."""

import datetime
from contextlib import AbstractContextManager
from typing import Annotated, Literal

from msgspec import Meta, field, structs

from agent_notes.base.errors import Refused
from agent_notes.base.wording import one_of, shortened
from agent_notes.config.dialect import ACCEPTANCE, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import folder, port_lock, promotion
from agent_notes.formats.lanes.conversation import Chat, Lanes
from agent_notes.formats.lanes.notes import PROMOTES_TO, LaneNote
from agent_notes.formats.lanes.operations import Close
from agent_notes.formats.notes import filing, starting
from agent_notes.formats.operation import Context, Write, nowhere
from agent_notes.formats.work import changes, items
from agent_notes.formats.work.items import Item
from agent_notes.formats.work.operations import ItemName, WorkWrite, in_use
from agent_notes.markdown import destinations, escaping
from agent_notes.retrieval.excerpts import plain

_CLASSES = {"knowledge_candidate": "architecture", "lesson_candidate": "process"}
_LONGEST_TITLE = 80


class Propose(WorkWrite):
    """Start a proposed Agent Note from a work item's plan, linked both ways."""

    name = "work-propose"
    item: ItemName
    note_class: Annotated[str, Meta(description="The note's class, such as `feature`.")] = field(
        default="", name="class"
    )
    slug: Annotated[str, Meta(description="The note's file name after the date.")] | None = None

    def plan(self, context: Context) -> Change:
        item = items.find(in_use(context.snapshot), self.item)
        return _from_plan(Draft(context.snapshot), item, self.note_class, self.slug, context.now)


class PromoteLaneNote(Write):
    """Make deferred work a TODO line or a work item, or a candidate a proposal, and close the lane note."""

    name = "lanes-promote"
    group = "lanes"
    withheld = nowhere("What a conversation set aside enters the project only by its user's hand.")
    context: Chat
    key: str
    to: Literal["todo", "work", "note"] | None = None
    title: str | None = None
    note_class: str | None = None

    def second_home(self, root: str) -> str:
        return folder.located(root, self.context.directory)

    def plan(self, context: Context) -> Change:
        draft, home = Draft(context.snapshot), self.second_home(context.root)
        closing = draft if home == context.root else Draft(Snapshot.open(home, cache=False))
        lanes = Lanes(closing.base, self.context.session)
        title, subject = self._pass_on(draft, lanes.note(self.key), context.now)
        Close(context=self.context, key=self.key, version=None).take(closing, lanes)
        elsewhere = None if closing is draft else closing.finish(title)
        return structs.replace(draft.finish(title, subject), elsewhere=elsewhere)

    def guarding(self, change: Change) -> AbstractContextManager[None]:
        return port_lock.held_for(change.elsewhere or change)

    def _pass_on(self, draft: Draft, note: LaneNote, now: datetime.datetime) -> tuple[str, str | None]:
        """Returns the change's title and its subject."""
        to, provenance = _destination(note, self.to), _provenance(note, self.context.session)
        first_line = (note.text.strip() or note.snapshot or "").strip().partition("\n")[0]
        name = self.title or shortened(escaping.one_line(first_line), _LONGEST_TITLE)
        if to == "todo":
            said, below = promotion.as_item(note, self.title)
            changes.add_todo(draft, "\n".join([f"{said} <!-- {provenance.replace('--', '- -')} -->", *below]))
            return f"Add “{name}” to {items.TODO}", None
        body = "\n\n".join([*promotion.as_section(note), f"{provenance}."])
        if to == "work":
            return f"Create “{name}”", changes.create(draft, items.new_id(now), name, now, context=body)
        usual = _CLASSES[note.lane] if _CLASSES[note.lane] in draft.base.dialect.classes else ""
        path = filing.new_path(
            draft.base, name, self.note_class or usual, Lifecycle.PROPOSED, None, now.date()
        )
        starting.start(draft, path, name, {PROBLEM: body}, now.date())
        draft.proofread.append(path)
        return f"Propose “{name}”", path


class PromoteFromPanel(PromoteLaneNote):
    name = "panel-promote"
    group = "panel"


def _from_plan(draft: Draft, item: Item, note_class: str, slug: str | None, now: datetime.datetime) -> Change:
    if not item.plan:
        raise Refused(f"{item.name} has no plan.md to start a note from")
    plan = item.plan.document
    path = filing.new_path(
        draft.base, item.title, note_class, Lifecycle.PROPOSED, slug, now.astimezone().date()
    )

    def copied(name: str) -> list[str]:
        heading = plan.section_named(name)
        blocks = (
            [plan.lines[start:end] for start, end in plan.blocks(heading.end_line, plan.section_end(heading))]
            if heading
            else []
        )
        parts = (
            part for block in blocks if not block[0].startswith("<!--") for part in _items_or_whole(block)
        )
        return [escaping.as_prose(plain(part, sum(map(len, part)) + 2 * len(part))) for part in parts]

    bodies = {
        PROPOSAL: "\n\n".join([*copied("Summary"), f"This comes from {_link('its plan', path, plan.path)}."])
    }
    if criteria := copied("Acceptance & Verification"):
        bodies[ACCEPTANCE] = "\n".join(f"- {criterion}" for criterion in criteria)
    draft.copying(plan.path, path)
    starting.start(draft, path, item.title, bodies, now.astimezone().date())
    references, line = plan.section_named("References"), f"- {_link('The proposed note', plan.path, path)}"
    draft.edit(
        plan.path,
        [plan.appending(references, line if references else f"## References\n\n{line}", tight=True)],
    )
    changes.touch(draft, item.plan, now)
    draft.proofread.append(path)
    return draft.finish(f"Propose “{item.title}”", path)


def _items_or_whole(block: list[str]) -> list[list[str]]:
    starts = [n for n, line in enumerate(block) if n == 0 or line.startswith(("- ", "* "))]
    return [block[start:end] for start, end in zip(starts, [*starts[1:], len(block)], strict=True)]


def _link(label: str, source: str, target: str) -> str:
    return f"[{label}]({destinations.between(source, target)})"


def _destination(note: LaneNote, to: str | None) -> str:
    allowed = PROMOTES_TO.get(note.lane)
    if not allowed:
        raise Refused("a conversation's own to-do is handled there, and then closed; it is not promoted")
    if to not in (None, *allowed):
        raise Refused(f"a note in {note.lane} goes to {one_of(allowed)}, not `{to}`")
    if note.closed:
        raise Refused("this note is closed; reopen it to promote it again, as with `an lane close --reopen`")
    return to or allowed[0]


def _provenance(note: LaneNote, session: str) -> str:
    message = note.source and note.source.get("messageId")
    quoting = f", quoting message {message}" if message else ""
    carried = f", carried to {session}" if note.origin != session else ""
    return escaping.as_text(
        f"From lane note {note.key} ({note.lane}) of conversation {note.origin}{quoting}{carried}"
    )
