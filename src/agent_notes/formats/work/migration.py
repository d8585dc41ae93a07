"""This module turns the PRDs of the older `context/` layout into work items, and leaves them untouched."""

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

OLD_FOLDER = "context"

_NOTES_SECTION = "Implementation Notes"


def migrate(draft: Draft, new_id: Callable[[], str], now: datetime.datetime) -> int:
    """Make an item of each PRD that is not finished or migrated already, and return how many were made."""
    snapshot = draft.base
    files = snapshot.layout.files(f"{OLD_FOLDER}/prds")
    prds = [path for path in files if re.fullmatch(r"PRD-.*\.md", paths.name(path))]
    if not prds:
        raise Refused(f"there is no {OLD_FOLDER}/prds/PRD-*.md to migrate")
    archived = [items.read(snapshot, folder) for folder in items.folders(snapshot, items.ARCHIVE)]
    migrated: set[str] = set()
    for item in items.open_items(snapshot) + archived:
        if item.plan and "refs" in item.plan.fields:
            migrated.update(item.plan.fields["refs"].items or ())
    changes.init(draft)
    for path in prds:
        status = front_matter.read(draft.require_document(path).lines).get("status")
        if path in migrated or (status and status.text in items.FINISHED):
            draft.kept.append(path)
        else:
            _convert_prd(draft, path, new_id(), now)
    _link_specs_from_readme(draft)
    changes.reindex(draft)
    if draft.kept:
        kept = count(len(draft.kept), "PRD")
        draft.advice.append(f"{kept} stayed behind, being finished or migrated before.")
    draft.advice.append(
        f"Nothing in {OLD_FOLDER}/ was changed. Move any loose to-dos to {items.TODO}, "
        f"and delete {OLD_FOLDER}/ when you are ready."
    )
    return len(prds) - len(draft.kept)


def _convert_prd(draft: Draft, path: str, item_id: str, now: datetime.datetime) -> None:
    """Create an item's plan from the PRD at `path`, and a build too if it is under way or has notes."""
    slug = changes.slug_of(re.sub(r"^PRD-\d+-?", "", paths.name(path).removesuffix(".md")))
    folder = f"{items.OPEN}/{item_id}-{slug}"
    prd = repair.rebase_links(draft.require_document(path), f"{folder}/plan.md")
    fields = front_matter.read(prd.lines)
    values = {key: field.text for key, field in fields.items()}
    top = next((heading for heading in prd.facts.headings[:1] if heading.level == 1), None)
    title = values.get("title") or (re.sub(r"^PRD-\d+: *", "", top.text) if top else slug)

    notes_heading = prd.section_named(_NOTES_SECTION)
    log_lines = range(notes_heading.line, prd.section_end(notes_heading)) if notes_heading else range(0)
    body_start = top.end_line if top else prd.facts.body_line
    lines = [line for n, line in enumerate(prd.lines) if n >= body_start and n not in log_lines]
    stories = _stories(draft.require_document(path), fields)
    body = _unpad_story_ids("\n".join(lines).strip("\n") + _story_sections(stories)) + "\n"

    status = values.get("status", "draft")
    has_questions = items.Sheet("plan", prd, {}).unchecked("Open Questions")
    plan_status = "ready" if status in ("ready", "in_progress") and not has_questions else "draft"
    if has_questions and status != "draft":
        draft.advice.append(f"{path} was {status}, but has open questions, so its plan is a draft.")
    created = _parse_time(values.get("createdAt", ""), now)
    updated = max(created, _parse_time(values.get("updatedAt", ""), created))
    times = {"created_at": items.timestamp(created), "updated_at": items.timestamp(updated)}
    related = [values.get("projectId", "")]
    if "initiativeIds" in fields:
        related += fields["initiativeIds"].items or ()
    refs = [path, *(_path_of(draft.base, old_id) for old_id in related if old_id not in ("", "null", "~"))]
    refs_yaml = changes.yaml_block_list(refs)
    plan = {"title": front_matter.quoted(title), "status": plan_status, **times, "refs": refs_yaml}
    draft.record_copy(path, f"{folder}/plan.md")
    draft.create(f"{folder}/plan.md", changes.sheet_text("plan", item_id, title, plan, body))

    entries = "\n".join(prd.lines[log_lines.start + 1 : log_lines.stop]).strip("\n") if notes_heading else ""
    if status == "in_progress" or entries:
        steps = []
        for story in stories:
            steps.append(f"- [{'x' if story.get('passes') == 'true' else ' '}] {_story_name(story)}")
        tasks = _unpad_story_ids("\n".join(["### Task: Deliver the stories\n", *steps])) if stories else None
        log = re.sub(r"^(### \d{4}-\d\d-\d\d)[ \t]*$", r"\1T00:00:00Z", entries, flags=re.MULTILINE)
        build_status = "in_progress" if status == "in_progress" else "todo"
        build = {"plan_id": f"PLAN-{item_id}", "status": build_status, **times}
        body = changes.build_body(tasks=tasks) + (f"\n{log}\n" if log else "")
        draft.create(f"{folder}/build.md", changes.sheet_text("build", item_id, title, build, body))


def _parse_time(date: str, otherwise: datetime.datetime) -> datetime.datetime:
    return items.parse_timestamp(date) or items.parse_timestamp(f"{date}T00:00:00Z") or otherwise


def _path_of(snapshot: Snapshot, old_id: str) -> str:
    """Return the file in `context/` that has this id, or the id itself if there is none."""
    for path in snapshot.layout.files(OLD_FOLDER):
        if paths.name(path).startswith((f"{old_id}-", f"{old_id}.")):
            return path
    return old_id


def _unpad_story_ids(body: str) -> str:
    """Return `body` with each story id such as `US-001` written as `US-1`."""
    return re.sub(r"\bUS-0+(?=\d)", "US-", body)


def _stories(prd: Document, fields: dict[str, front_matter.Field]) -> list[dict[str, Any]]:
    """Return a PRD's user stories. Their YAML is parsed alone, so that an invalid title cannot spoil it."""
    if "stories" not in fields:
        return []
    loaded = front_matter.load("\n".join(prd.lines[fields["stories"].span.line : fields["stories"].end_line]))
    if not isinstance(loaded, dict):
        raise Refused(f"the `stories` of {prd.path} are not valid YAML; quote any title that holds a colon")
    if not isinstance(loaded["stories"], list):
        return []
    return [story for story in loaded["stories"] if isinstance(story, dict)]


def _story_name(story: dict[str, Any]) -> str:
    return escaping.as_text(f"{story.get('id', 'US')} - {story.get('title', '')}")


def _story_sections(stories: list[dict[str, Any]]) -> str:
    """Return a "Story Status" section with a subsection for each story, or an empty string for none."""
    parts = ["", "## Story Status"] if stories else []
    for story in stories:
        criteria = story.get("acceptanceCriteria")
        keys = ("priority", "passes", "completedAt", "notes")
        facts = [f"{key}: {story[key]}" for key in keys if story.get(key) not in (None, "", "null")]
        parts.append(f"### {_story_name(story)}")
        if paragraph := escaping.as_prose("; ".join(facts)):
            parts.append(paragraph)
        if isinstance(criteria, list) and criteria:
            parts.append("**Acceptance Criteria**")
            parts.append("\n".join(f"- {escaping.as_prose(str(criterion))}" for criterion in criteria))
    return "\n\n".join(parts)


def _link_specs_from_readme(draft: Draft) -> None:
    readme = draft.require_document(items.README)
    linked = {targets.target(items.README, link) for link in readme.facts.links}
    links = [
        f"- [{escaping.literal(paths.name(spec))}]({destinations.between(items.README, spec)})"
        for spec in draft.base.layout.files(f"{OLD_FOLDER}/specs")
        if paths.is_markdown(spec) and spec not in linked
    ]
    if links:
        draft.edit(items.README, [readme.append_block(None, "\n".join(["## Specs\n", *links]))])
