"""These rules of the `work` gate check the items themselves."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.base.wording import nearest, one_of
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import indexes, items
from agent_notes.formats.work.items import Item, Sheet
from agent_notes.lint import logs
from agent_notes.lint.rules import START, FileRules, Finding, Fix, Project, Rules
from agent_notes.markdown import front_matter


class ItemFile(NamedTuple):
    """An open item's plan or build."""

    snapshot: Snapshot
    item: Item
    sheet: Sheet


def _item_file(snapshot: Snapshot, path: str) -> ItemFile | None:
    """Return the rules' subject for `path`, or None if it is no open item's plan or build."""
    if paths.parent(paths.parent(path)) != items.OPEN:
        return None
    item = items.read(snapshot, paths.parent(path))
    sheet = next((sheet for sheet in item.sheets if f"{sheet.kind}.md" == paths.name(path)), None)
    return ItemFile(snapshot, item, sheet) if sheet else None


RULES = FileRules(_item_file)
PROJECT_RULES = Rules[Project]()

_KEYS = {
    "plan": ("id", "title", "status", "created_at", "updated_at"),
    "build": ("id", "status", "created_at", "updated_at"),
}


def _at_key(sheet: Sheet, key: str, message: str, value: str | None = None, *, safe: bool = False) -> Finding:
    """Return a finding at a key of the front matter, with a fix that sets it to `value` if one is given."""
    span = sheet.fields[key].span if key in sheet.fields else sheet.document.line_span(0)
    fix = None
    if value:
        edit = front_matter.edit_field(sheet.document.lines, key, value)
        fix = Fix(f"Write `{key}: {value}`", (edit,), safe, replaces=sheet.get(key))
    return Finding(span, message, fix, key, sheet.document.path, evidence=sheet.get(key) or "missing")


def _finding_for_item(item: Item, message: str) -> Finding:
    return Finding(START, message, path=item.sheets[0].document.path if item.sheets else item.folder)


@RULES.rule("work/id")
def item_id(file: ItemFile) -> Iterator[Finding]:
    """An item's folder is not named `<ID>-<slug>`, its id is taken, or a file gives another id.

    The id is how people and tools name an item, in the archive too. It is a UUIDv7 in 26 characters
    of Crockford's base 32, and `an work create` makes one.

        open/01KDB0Y9V4E8ZQ3M5T7W2XH6NA-cache/plan.md    id: PLAN-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
    """
    _, item, sheet = file
    expected = f"{sheet.kind.upper()}-{item.id}"
    if items.NAME.fullmatch(item.name) and sheet.get("id") not in ("", expected):
        yield _at_key(sheet, "id", f"the id must be `{expected}`, as the folder says", expected)


@PROJECT_RULES.extend(item_id)
def folder_id(project: Project) -> Iterator[Finding]:
    """Report each open item whose folder is not named `<ID>-<slug>`, or whose id another item has."""
    open_items = items.open_items(project.snapshot)
    archived = [Item(folder, None, None) for folder in items.folders(project.snapshot, items.ARCHIVE)]
    uses = Counter(item.id for item in open_items + archived)
    for item in open_items:
        if not items.NAME.fullmatch(item.name):
            advice = unless_in_editor(f"; {command('work create')} makes an id")
            yield _finding_for_item(item, f"the folder `{item.name}` must be named `<ID>-<slug>`{advice}")
        elif uses[item.id] > 1:
            create = command("work create")
            advice = unless_in_editor(f"make this one afresh with {create}", "give this one another")
            yield _finding_for_item(item, f"another item also has the id `{item.id}`; {advice}")


@RULES.rule("work/front-matter")
def front_matter_keys(file: ItemFile) -> Iterator[Finding]:
    """An item has no plan or build, or one of them lacks a key of its front matter.

    The index and `an work list` are made from these keys. Only a plan needs a title.

        ---
        id: BUILD-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
        status: todo
        created_at: 2026-03-01T09:00:00Z
        updated_at: 2026-03-01T09:00:00Z
        ---
    """
    _, item, sheet = file
    guesses = {"id": f"{sheet.kind.upper()}-{item.id}", "status": items.STATUSES[sheet.kind][0]}
    if not front_matter.end_line(sheet.document.lines):
        keys = ", ".join(_KEYS[sheet.kind])
        yield _at_key(sheet, "", f"this file must open with front matter, with {keys}")
        return
    for key in (key for key in _KEYS[sheet.kind] if not sheet.get(key)):
        yield _at_key(sheet, key, f"the front matter needs `{key}`; add it", guesses.get(key))


@PROJECT_RULES.extend(front_matter_keys)
def no_sheet(project: Project) -> Iterator[Finding]:
    """Report each open item that has neither a plan nor a build."""
    for item in items.open_items(project.snapshot):
        if not any(project.snapshot.layout.entry(f"{item.folder}/{kind}.md") for kind in items.STATUSES):
            message = "an item needs a `plan.md` or a `build.md`; add one, or remove the folder"
            yield _finding_for_item(item, message)


@RULES.rule("work/status")
def status(file: ItemFile) -> Iterator[Finding]:
    """A plan or a build has a status that is not one of its own.

    Tools and agents choose what to do next by these exact words.

        plan:    draft, ready, done, cancelled
        build:   todo, in_progress, blocked, done, cancelled
    """
    sheet = file.sheet
    written, allowed = sheet.get("status"), items.STATUSES[sheet.kind]
    if written and written not in allowed:
        respelled = re.sub(r"[ -]", "_", written.lower())
        message = f"`{written}` is not the status of a {sheet.kind}; use {one_of(allowed)}"
        yield _at_key(sheet, "status", message, nearest(respelled, allowed), safe=respelled in allowed)


@RULES.rule("work/timestamp")
def timestamp(file: ItemFile) -> Iterator[Finding]:
    """`created_at` or `updated_at` is not a time with a zone, or they are in the wrong order.

    Without a zone, times from two machines cannot be compared.

        updated_at: 2026-03-01             wrong
        updated_at: 2026-03-01T09:00:00Z   right
    """
    sheet = file.sheet
    times = {key: items.parse_timestamp(sheet.get(key)) for key in ("created_at", "updated_at")}
    for key in (key for key in times if sheet.get(key) and not times[key]):
        midnight = f"{sheet.get(key)}T00:00:00Z"
        message = f"`{sheet.get(key)}` is not a time with a zone; write it as in 2026-03-01T09:00:00Z"
        yield _at_key(sheet, key, message, midnight if items.parse_timestamp(midnight) else None)
    created, updated = times.values()
    if created and updated and updated < created:
        yield _at_key(sheet, "updated_at", "`updated_at` is before `created_at`; correct one of them")


@RULES.rule("work/plan-id")
def plan_id(file: ItemFile) -> Iterator[Finding]:
    """A build's `plan_id` does not name the plan beside it.

    The key is optional. Where it is given, a reader follows it to learn what is being built.

        plan_id: PLAN-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
    """
    _, item, sheet = file
    if sheet.kind == "build" and (written := sheet.get("plan_id")):
        if not file.snapshot.layout.entry(f"{item.folder}/plan.md"):
            yield _at_key(sheet, "plan_id", "this item has no `plan.md`; add the plan, or remove `plan_id`")
        elif written != f"PLAN-{item.id}":
            message = f"`plan_id` must be `PLAN-{item.id}`, the plan beside it"
            yield _at_key(sheet, "plan_id", message, f"PLAN-{item.id}")


@RULES.rule("work/open-questions")
def open_questions(file: ItemFile) -> Iterator[Finding]:
    """A plan is `ready`, but still has an open question.

    `ready` tells an agent to build without asking. Answer the question, or accept the risk in so many
    words, and tick its box.

        - [x] Does this work on NFS? Untested, and accepted.
    """
    sheet = file.sheet
    is_ready = sheet.kind == "plan" and sheet.get("status") == "ready"
    if is_ready and (questions := sheet.unchecked("Open Questions")):
        line = questions[0][0] + 1
        message = f"this plan is ready, but line {line} is an open question; tick it, or go back to `draft`"
        yield _at_key(sheet, "status", message, "draft")


@RULES.rule("work/finished", "warning")
def finished(file: ItemFile) -> Iterator[Finding]:
    """An item that is done or cancelled is still in `open/`.

    It crowds the index that every session starts from. This is a warning, so that the last commit of
    the work need not also move it.

        an work archive ID
    """
    _, item, sheet = file
    if item.status in items.FINISHED and sheet is item.sheets[-1]:
        archive = command("work archive", item.id)
        advice = unless_in_editor(f"move it with {archive}", "move its folder into the archive")
        yield _at_key(sheet, "status", f"this item is {item.status}; {advice}")


@RULES.rule("work/build-index")
def build_index(file: ItemFile) -> Iterator[Finding]:
    """A build's file index does not match the Markdown files in its `build/` folder.

    An agent reads `build.md` first, and opens only the files that it lists.

        an work reindex
    """
    _, item, sheet = file
    document = sheet.document
    if sheet.kind != "build" or not (index := indexes.read(document, indexes.BUILD)):
        return
    rows = indexes.build_rows(file.snapshot, item)
    listed = [(path, logs.comparable_text([summary])) for _, path, summary in index.rows]
    if listed != [(path, logs.comparable_text([summary])) for path, summary in rows.items()]:
        message = f"this table does not match the files in `build/`; run {command('work reindex')}"
        edit = index.edit_to_fill(rows)
        fix = Fix.safe("Rewrite the index", edit, replaces=index.table, is_mechanical=False)
        evidence = " ".join(sorted({path for path, _ in listed}.symmetric_difference(rows))) or "summaries"
        yield Finding(document.line_span(index.line), message, fix, path=document.path, evidence=evidence)


@PROJECT_RULES.rule("work/append-only")
def append_only(project: Project) -> Iterator[Finding]:
    """An entry of an execution log was edited or removed since the base commit.

    The log is what a later session trusts about what was done. Correct it with a new entry:

        an work log ID "The earlier figure was wrong: it is 40 ms."
    """
    return logs.report_lost_entries(project, items.FOLDER, "build.md", items.log_entries)
