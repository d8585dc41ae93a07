"""This module plans the steps of a work item's life. Each step adds its edits to a draft."""

import datetime
import re
from collections.abc import Mapping, Sequence
from string import Template
from typing import NamedTuple

from agent_notes.base import resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import listing, suggest
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import indexes, items
from agent_notes.formats.work.items import Item, Sheet
from agent_notes.markdown import escaping, front_matter
from agent_notes.markdown.text import Edit, Span

_PROMOTED = "<!-- promoted:"


class Todo(NamedTuple):
    line: int
    text: str


def init(draft: Draft) -> None:
    """Create the README, the backlog and the two folders where they are missing, and change nothing else."""
    for path, name in ((items.README, "readme"), (items.TODO, "todo")):
        if not draft.snapshot.layout.entry(path):
            draft.create(path, resources.template(f"work/{name}.md"))
    for folder in (items.OPEN, items.ARCHIVE):
        if not draft.snapshot.layout.entry(folder):
            draft.create(f"{folder}/.gitkeep", "")


def reindex(draft: Draft, *, with_next: bool | None = None) -> None:
    """Rewrite the index of open items, and each build's index of files.

    `with_next` says whether rows show the next step. By default they go on doing as they did.
    """
    snapshot = draft.snapshot
    if not (index := indexes.read(draft.require_document(items.README), indexes.ACTIVE)):
        advice = indexes.how_to_restore(indexes.ACTIVE)
        raise Refused(f"{items.README} has lost its index's markers; {advice}")
    rows = indexes.active_rows(snapshot, with_next=index.shows_next if with_next is None else with_next)
    draft.overwrite(items.README, [index.edit_to_fill(rows)])
    for item in items.open_items(snapshot):
        files = indexes.build_rows(snapshot, item)
        if item.build and (index := indexes.read(item.build.document, indexes.BUILD)):
            if files or index.rows:
                draft.overwrite(item.build.document.path, [index.edit_to_fill(files)])
        elif item.build and files:
            advice = indexes.how_to_restore(indexes.BUILD)
            raise Refused(f"{item.build.document.path} has lost its index's markers; {advice}")


def todos(snapshot: Snapshot) -> list[Todo]:
    """Return the lines of the backlog that are neither ticked nor promoted."""
    if not (document := snapshot.document(items.TODO)):
        return []
    backlog = []
    for n, line in enumerate(document.lines):
        if _PROMOTED not in line and (match := items.UNCHECKED.match(line)) and not document.in_code(n):
            backlog.append(Todo(n, re.sub(r"\s*<!--.*?-->", "", match[1]).strip()))
    return backlog


def find_todo(snapshot: Snapshot, words: str) -> Todo:
    """Return the open line of the backlog that equals `words`, or else the only one that holds them."""
    matches = [todo for todo in todos(snapshot) if words.casefold() in todo.text.casefold()]
    matches = [todo for todo in matches if todo.text.casefold() == words.casefold()][:1] or matches
    if len(matches) != 1:
        choices = listing([todo.text for todo in matches or todos(snapshot)])
        raise Refused(f"{len(matches) or 'no'} open lines of {items.TODO} hold `{words}`; name one:{choices}")
    return matches[0]


def add_todo(draft: Draft, line: str) -> None:
    init(draft)
    document = draft.require_document(items.TODO)
    heading = document.section_named("Backlog")
    draft.edit(items.TODO, [document.append_block(heading, f"- [ ] {line}", tight=True)])


def slug_of(words: str) -> str:
    return escaping.slug(re.sub(r"[^a-z0-9]+", " ", words.lower()), 80) or "work"


def sheet_text(kind: str, item_id: str, title: str, fields: Mapping[str, str], body: str) -> str:
    """Return the text of a plan or a build: its front matter, its title and `body`."""
    head = front_matter.format_block({"id": f"{kind.upper()}-{item_id}", **fields})
    return f"{head}# {escaping.as_text(title)}\n\n{body}"


def yaml_block_list(values: Sequence[str]) -> str:
    return "".join(f"\n  - {front_matter.quoted(value)}" for value in values)


def create(
    draft: Draft,
    item_id: str,
    title: str,
    now: datetime.datetime,
    *,
    plan: bool = False,
    slug: str | None = None,
    todo: Todo | None = None,
    context: str | None = None,
) -> str:
    """Create an item with a build, and a plan if asked. Return the plan's path, or else the build's."""
    if not (title := escaping.one_line(title)):
        raise CannotRun("give the item a title")
    init(draft)
    name = f"{item_id}-{slug_of(title if slug is None else slug)}"
    folder, titled = f"{items.OPEN}/{name}", {"title": front_matter.quoted(title)}
    times = dict.fromkeys(("created_at", "updated_at"), items.timestamp(now))
    if plan:
        fields = {**titled, "status": "draft", **times, "refs": yaml_block_list([items.TODO])}
        body = resources.template("work/plan.md")
        draft.create(f"{folder}/plan.md", sheet_text("plan", item_id, title, fields, body))
    # Without a plan the title has no other home, and the index would show only the slug.
    fields = {**({"plan_id": f"PLAN-{item_id}"} if plan else titled), "status": "todo", **times}
    draft.create(f"{folder}/build.md", sheet_text("build", item_id, title, fields, build_body(context)))
    if todo:
        draft.record_copy(items.TODO, f"{folder}/build.md")
        end = draft.require_document(items.TODO).line_span(todo.line).end
        draft.edit(items.TODO, [Edit(Span(*end, *end), f" {_PROMOTED} open/{name}/ -->")])
    reindex(draft)
    return f"{folder}/{'plan' if plan else 'build'}.md"


def build_body(context: str | None = None, tasks: str | None = None) -> str:
    """Return the body of a `build.md`, with a placeholder comment for each part that is not given."""
    context = context or "<!-- What someone must know before starting. The first line shows in the index. -->"
    tasks = tasks or "<!-- Groups headed `### Task: name`, each with `- [ ]` steps. -->"
    return Template(resources.template("work/build.md")).substitute(context=context, tasks=tasks)


def set_status(draft: Draft, item: Item, status: str, kind: str | None, now: datetime.datetime) -> None:
    """Set the status of an item's plan or build (`kind`), or by default of each that can have it."""
    status = status.replace("-", "_")
    allowed = items.ALL_STATUSES if kind is None else items.STATUSES.get(kind, ())
    if status not in allowed:
        what = f"a status of a {kind}" if kind else "a status"
        raise CannotRun(f"`{status}` is not {what}; {suggest(status, allowed)}")
    chosen = (sheet for sheet in item.sheets if kind in (None, sheet.kind))
    sheets = [sheet for sheet in chosen if status in items.STATUSES[sheet.kind]]
    if not sheets:
        raise Refused(f"{item.name} has no {kind or ('build' if item.plan else 'plan')}.md to be {status}")
    for sheet in sheets:
        if status == "ready" and (questions := sheet.unchecked("Open Questions")):
            listed = listing([question for _, question in questions])
            raise Refused(f"the plan has open questions; answer and tick them first:{listed}")
        if sheet.get("status") != status:
            edit = front_matter.edit_field(sheet.document.lines, "status", status)
            draft.overwrite(sheet.document.path, [edit])
            touch(draft, sheet, now)


def touch(draft: Draft, sheet: Sheet, now: datetime.datetime) -> None:
    """Set the `updated_at` of a plan or build to `now`, but never to before its `created_at`."""
    created = items.parse_timestamp(sheet.get("created_at"))
    lines = draft.require_document(sheet.document.path).lines
    updated = items.timestamp(max(now, created or now))
    draft.overwrite(sheet.document.path, [front_matter.edit_field(lines, "updated_at", updated)])


def log(draft: Draft, item: Item, parts: Mapping[str, Sequence[str]], now: datetime.datetime) -> None:
    """Append an entry to the build's execution log. `parts` gives the bullets under each label."""
    if not item.build:
        raise Refused(f"{item.name} has no build.md to log in")
    bullets = {
        name: [f"- {escaping.as_prose(text)}" for text in texts if text.strip()]
        for name, texts in parts.items()
    }
    if not any(bullets.values()):
        raise CannotRun("give something to log: a change, a decision or a verification")
    document = item.build.document
    groups = (f"**{name}**\n\n" + "\n".join(lines or ["- None"]) for name, lines in bullets.items())
    entry = "\n\n".join([f"### {items.timestamp(now)}", *groups])
    heading = document.section_named("Execution Log")
    if not heading:
        entry = f"## Execution Log (Append-only)\n\n{entry}"
    draft.edit(document.path, [document.append_block(heading, entry)])
    touch(draft, item.build, now)
    reindex(draft)


def archive(draft: Draft, item: Item) -> None:
    """Move a finished item's folder into the archive, and update the backlog and the index."""
    status = items.read(draft.snapshot, item.folder).status
    if status not in items.FINISHED:
        advice = "only an item that is done or cancelled is archived; set its status first"
        raise Refused(f"{item.name} is {status or 'without a status'}; {advice}")
    draft.move_folder(item.folder, f"{items.ARCHIVE}/{item.name}")
    draft.settle()
    if todo := draft.snapshot.data(items.TODO):
        old = f"{_PROMOTED} open/{item.name}/".encode(errors="replace")
        new = f"{_PROMOTED} archive/{item.name}/".encode(errors="replace")
        draft.write(items.TODO, todo.replace(old, new), replacing="open " * todo.count(old))
    if not draft.snapshot.layout.listing(items.OPEN):
        draft.create(f"{items.OPEN}/.gitkeep", "")
    reindex(draft)
