"""Brings the PRDs of the older `context/` layout over as work items. Nothing there is changed or deleted."""

import datetime
import re
from collections.abc import Callable
from typing import Any

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import count
from agent_notes.documents import targets
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import changes, items
from agent_notes.markdown import destinations, escaping, front_matter

OLD = "context"

_NOTES = "Implementation Notes"


def migrate(draft: Draft, new_id: Callable[[], str], now: datetime.datetime) -> int:
    """Returns how many PRDs became items. One that an item already refers to is left out."""
    snapshot = draft.base
    prds = [
        path for path in snapshot.layout.files(f"{OLD}/prds") if re.fullmatch(r"PRD-.*\.md", paths.name(path))
    ]
    if not prds:
        raise Refused(f"there is no {OLD}/prds/PRD-*.md to migrate")
    known = [
        *items.open_items(snapshot),
        *(items.read(snapshot, folder) for folder in items.folders(snapshot, items.ARCHIVE)),
    ]
    done = {
        ref
        for item in known
        if item.plan and "refs" in item.plan.fields
        for ref in item.plan.fields["refs"].items or ()
    }
    changes.init(draft)
    for path in prds:
        status = front_matter.read(draft.readable(path).lines).get("status")
        if path in done or (status and status.text in items.FINISHED):
            draft.kept.append(path)
        else:
            _convert(draft, path, new_id(), now)
    _list_specs(draft)
    changes.reindex(draft)
    if draft.kept:
        draft.advice.append(
            f"{count(len(draft.kept), 'PRD')} stayed behind, being finished or migrated before."
        )
    draft.advice.append(
        f"Nothing in {OLD}/ was changed. Move any loose to-dos to {items.TODO}, "
        "and delete it when you are ready."
    )
    return len(prds) - len(draft.kept)


def _convert(draft: Draft, path: str, item_id: str, now: datetime.datetime) -> None:
    slug = changes.slug_of(re.sub(r"^PRD-\d+-?", "", paths.name(path).removesuffix(".md")))
    folder = f"{items.OPEN}/{item_id}-{slug}"
    old = repair.rebased(draft.readable(path), f"{folder}/plan.md")
    fields = front_matter.read(old.lines)
    said = {key: field.text for key, field in fields.items()}
    top = next((heading for heading in old.facts.headings[:1] if heading.level == 1), None)
    title = said.get("title") or (re.sub(r"^PRD-\d+: *", "", top.text) if top else slug)

    notes = old.section_named(_NOTES)
    logged = range(notes.line, old.section_end(notes)) if notes else range(0)
    lines = [
        line
        for n, line in enumerate(old.lines)
        if n >= (top.end_line if top else old.facts.body_line) and n not in logged
    ]
    stories = _stories(draft.readable(path), fields)
    body = _unpadded("\n".join(lines).strip("\n") + _story_sections(stories)) + "\n"

    status = said.get("status", "draft")
    has_questions = items.Sheet("plan", old, {}).unchecked("Open Questions")
    plan_status = "ready" if status in ("ready", "in_progress") and not has_questions else "draft"
    if has_questions and status != "draft":
        draft.advice.append(f"{path} was {status}, but has open questions, so its plan is a draft.")
    created = _time(said.get("createdAt", ""), now)
    times = {
        "created_at": items.timestamp(created),
        "updated_at": items.timestamp(max(created, _time(said.get("updatedAt", ""), created))),
    }
    related = [
        said.get("projectId", ""),
        *((fields["initiativeIds"].items or ()) if "initiativeIds" in fields else ()),
    ]
    refs = [path, *(_path_of(draft.base, old_id) for old_id in related if old_id not in ("", "null", "~"))]
    plan = {
        "title": front_matter.quoted(title),
        "status": plan_status,
        **times,
        "refs": changes.block_list(refs),
    }
    draft.copying(path, f"{folder}/plan.md")
    draft.create(f"{folder}/plan.md", changes.sheet_text("plan", item_id, title, plan, body))

    entries = "\n".join(old.lines[logged.start + 1 : logged.stop]).strip("\n") if notes else ""
    if status == "in_progress" or entries:
        steps = (
            f"- [{'x' if story.get('passes') == 'true' else ' '}] {_story_name(story)}" for story in stories
        )
        tasks = _unpadded("\n".join(["### Task: Deliver the stories\n", *steps])) if stories else None
        log = re.sub(r"^(### \d{4}-\d\d-\d\d)[ \t]*$", r"\1T00:00:00Z", entries, flags=re.MULTILINE)
        build = {
            "plan_id": f"PLAN-{item_id}",
            "status": "in_progress" if status == "in_progress" else "todo",
            **times,
        }
        body = changes.build_body(tasks=tasks) + (f"\n{log}\n" if log else "")
        draft.create(f"{folder}/build.md", changes.sheet_text("build", item_id, title, build, body))


def _time(date: str, otherwise: datetime.datetime) -> datetime.datetime:
    return items.parse_timestamp(date) or items.parse_timestamp(f"{date}T00:00:00Z") or otherwise


def _path_of(snapshot: Snapshot, old_id: str) -> str:
    return next(
        (
            path
            for path in snapshot.layout.files(OLD)
            if paths.name(path).startswith((f"{old_id}-", f"{old_id}."))
        ),
        old_id,
    )


def _unpadded(body: str) -> str:
    return re.sub(r"\bUS-0+(?=\d)", "US-", body)


def _stories(old: Document, fields: dict[str, front_matter.Field]) -> list[dict[str, Any]]:
    """Read apart from the other keys, so that an invalid title does not cost the stories."""
    if "stories" not in fields:
        return []
    loaded = front_matter.load("\n".join(old.lines[fields["stories"].span.line : fields["stories"].end_line]))
    if not isinstance(loaded, dict):
        raise Refused(f"the `stories` of {old.path} are not valid YAML; quote any title that holds a colon")
    return (
        [story for story in loaded["stories"] if isinstance(story, dict)]
        if isinstance(loaded["stories"], list)
        else []
    )


def _story_name(story: dict[str, Any]) -> str:
    return escaping.as_text(f"{story.get('id', 'US')} - {story.get('title', '')}")


def _story_sections(stories: list[dict[str, Any]]) -> str:
    parts = ["", "## Story Status"] if stories else []
    for story in stories:
        criteria = story.get("acceptanceCriteria")
        facts = [
            f"{key}: {story[key]}"
            for key in ("priority", "passes", "completedAt", "notes")
            if story.get(key) not in (None, "", "null")
        ]
        parts += [f"### {_story_name(story)}", *filter(None, [escaping.as_prose("; ".join(facts))])]
        if isinstance(criteria, list) and criteria:
            parts += [
                "**Acceptance Criteria**",
                "\n".join(f"- {escaping.as_prose(str(criterion))}" for criterion in criteria),
            ]
    return "\n\n".join(parts)


def _list_specs(draft: Draft) -> None:
    readme = draft.readable(items.README)
    linked = {targets.target(items.README, link) for link in readme.facts.links}
    specs = [
        path
        for path in draft.base.layout.files(f"{OLD}/specs")
        if paths.is_markdown(path) and path not in linked
    ]
    if specs:
        links = (
            f"- [{escaping.literal(paths.name(spec))}]({destinations.between(items.README, spec)})"
            for spec in specs
        )
        draft.edit(items.README, [readme.appending(None, "\n".join(["## Specs\n", *links]))])
