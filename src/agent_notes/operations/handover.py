"""Passing something on from one format to another. Formats do not know each other, so this is here."""

import datetime

from agent_notes.base.errors import Refused
from agent_notes.base.wording import one_of, shortened
from agent_notes.config.dialect import ACCEPTANCE, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes.notes import LaneNote
from agent_notes.formats.notes import filing
from agent_notes.formats.work import changes, items
from agent_notes.formats.work.items import Item
from agent_notes.markdown import destinations, escaping
from agent_notes.operations import plans
from agent_notes.operations.commit import Outcome, write
from agent_notes.retrieval.excerpts import plain

_DESTINATIONS = {
    "deferred_work": ("todo", "work"),
    "knowledge_candidate": ("note",),
    "lesson_candidate": ("note",),
}
_CLASSES = {"knowledge_candidate": "architecture", "lesson_candidate": "process"}
_LONGEST_TITLE = 80


def from_plan(draft: Draft, item: Item, note_class: str, slug: str | None, now: datetime.datetime) -> Change:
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
        return [escaping.as_prose(plain(it, 4000)) for it in parts]

    bodies = {
        PROPOSAL: "\n\n".join([*copied("Summary"), f"This comes from {_link('its plan', path, plan.path)}."])
    }
    if criteria := copied("Acceptance & Verification"):
        bodies[ACCEPTANCE] = "\n".join(f"- {it}" for it in criteria)
    filing.start(draft, path, item.title, Lifecycle.PROPOSED, bodies)
    references, line = plan.section_named("References"), f"- {_link('The proposed note', plan.path, path)}"
    draft.edit(
        plan.path,
        [plan.appending(references, line if references else f"## References\n\n{line}", tight=True)],
    )
    changes.touch(draft, item.plan, now)
    return plans.reviewed(draft.finish(f"Propose “{item.title}”", path), [path], warnings=True)


def _items_or_whole(block: list[str]) -> list[list[str]]:
    starts = [n for n, line in enumerate(block) if n == 0 or line.startswith(("- ", "* "))]
    return [block[start:end] for start, end in zip(starts, [*starts[1:], len(block)], strict=True)]


def _link(label: str, source: str, target: str) -> str:
    return f"[{label}]({destinations.between(source, target)})"


def from_lane(
    root: str,
    note: LaneNote,
    session: str,
    to: str | None,
    title: str | None,
    note_class: str | None,
    *,
    dry_run: bool,
) -> Outcome:
    allowed = _DESTINATIONS.get(note.lane)
    if not allowed:
        raise Refused("a conversation's own to-do is handled there, and then closed; it is not promoted")
    if to not in (None, *allowed):
        raise Refused(f"a note in {note.lane} goes to {one_of(allowed)}, not `{to}`")
    if note.closed:
        raise Refused("this note is closed; reopen it to promote it again")
    first_line = (note.text.strip() or note.snapshot or "").strip().partition("\n")[0]
    name, now = (
        title or shortened(escaping.one_line(first_line), _LONGEST_TITLE),
        datetime.datetime.now(datetime.UTC),
    )
    quote = ["\n>\n".join(f"> {it}" for it in _paragraphs(note.snapshot))] if note.snapshot else []
    body = "\n\n".join([*_paragraphs(note.text), *quote, f"{_provenance(note, session)}."])

    def plan(snapshot: Snapshot) -> Change:
        draft, classes = Draft(snapshot), snapshot.dialect.classes
        if (to or allowed[0]) == "todo":
            said = escaping.as_text(
                " ".join(
                    filter(None, (title and f"{title}:", note.text, note.snapshot and f"“{note.snapshot}”"))
                )
            )
            changes.add_todo(draft, f"{said} <!-- {_provenance(note, session).replace('--', '- -')} -->")
            return draft.finish(f"Add “{name}” to {items.TODO}")
        if to == "work":
            return draft.finish(
                f"Create “{name}”", changes.create(draft, items.new_id(now), name, now, context=body)
            )
        usual = _CLASSES[note.lane] if _CLASSES[note.lane] in classes else ""
        path = filing.new_path(
            snapshot, name, note_class or usual, Lifecycle.PROPOSED, None, now.astimezone().date()
        )
        filing.start(draft, path, name, Lifecycle.PROPOSED, {PROBLEM: body})
        return plans.reviewed(draft.finish(f"Propose “{name}”", path), [path], warnings=True)

    return write(root, ("lane", note.key), plan, dry_run=dry_run)


def _paragraphs(text: str) -> list[str]:
    return [escaping.as_prose(line) for line in text.splitlines() if escaping.one_line(line)]


def _provenance(note: LaneNote, session: str) -> str:
    message = note.source and note.source.get("messageId")
    quoting = f", quoting message {message}" if message else ""
    carried = f", carried to {session}" if note.origin != session else ""
    return escaping.as_text(
        f"From lane note {note.key} ({note.lane}) of conversation {note.origin}{quoting}{carried}"
    )
