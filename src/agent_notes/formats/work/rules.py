"""The `work` gate."""

import re
from collections import Counter
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.wording import nearest, one_of
from agent_notes.formats.work import indexes, items
from agent_notes.formats.work.items import Item, Sheet
from agent_notes.lint import logs
from agent_notes.lint.rules import START, Finding, Fix, Project, Rules
from agent_notes.markdown import escaping, front_matter
from agent_notes.markdown.text import Span

RULES = Rules[Project]()

_KEYS = {
    "plan": ("id", "title", "status", "created_at", "updated_at"),
    "build": ("id", "status", "created_at", "updated_at"),
}


def _sheets(project: Project) -> Iterator[tuple[Item, Sheet]]:
    return ((item, sheet) for item in items.open_items(project.snapshot) for sheet in item.sheets)


def _at(sheet: Sheet, key: str, message: str, value: str | None = None, *, safe: bool = False) -> Finding:
    """A finding at a key's value, with a fix that sets it to `value`."""
    span = sheet.fields[key].span if key in sheet.fields else sheet.document.line_span(0)
    fix = (
        Fix(f"Write `{key}: {value}`", (front_matter.setting(sheet.document.lines, key, value),), safe)
        if value
        else None
    )
    return Finding(span, message, fix, key, sheet.document.path)


def _about(item: Item, message: str) -> Finding:
    return Finding(START, message, path=item.sheets[0].document.path if item.sheets else item.folder)


@RULES.rule("work/id")
def item_id(project: Project) -> Iterator[Finding]:
    """An item's folder is not named `<ID>-<slug>`, its id is taken, or a file gives another id.

    The id is how people and tools name an item, in the archive too. It is a UUIDv7 in 26 characters
    of Crockford's base 32, and `an work create` makes one.

        open/01KDB0Y9V4E8ZQ3M5T7W2XH6NA-cache/plan.md    id: PLAN-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
    """
    found = items.open_items(project.snapshot)
    archived = (paths.name(it).partition("-")[0] for it in items.folders(project.snapshot, items.ARCHIVE))
    uses = Counter([*(it.id for it in found), *archived])
    for item in found:
        if not items.NAME.fullmatch(item.name):
            yield _about(
                item, f"the folder `{item.name}` must be named `<ID>-<slug>`; `an work create` makes an id"
            )
            continue
        if uses[item.id] > 1:
            yield _about(
                item, f"another item also has the id `{item.id}`; make this one afresh with `an work create`"
            )
        for sheet in item.sheets:
            expected = f"{sheet.kind.upper()}-{item.id}"
            if sheet.get("id") not in ("", expected):
                yield _at(sheet, "id", f"the id must be `{expected}`, as the folder says", expected)


@RULES.rule("work/front-matter")
def front_matter_keys(project: Project) -> Iterator[Finding]:
    """An item has no plan or build, or one of them lacks a key of its front matter.

    The index and `an work list` are made from these keys. Only a plan needs a title.

        ---
        id: BUILD-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
        status: todo
        created_at: 2026-03-01T09:00:00Z
        updated_at: 2026-03-01T09:00:00Z
        ---
    """
    for item in items.open_items(project.snapshot):
        if not any(project.snapshot.layout.entry(f"{item.folder}/{kind}.md") for kind in items.STATUSES):
            yield _about(item, "an item needs a `plan.md` or a `build.md`; add one, or remove the folder")
    for item, sheet in _sheets(project):
        guesses = {"id": f"{sheet.kind.upper()}-{item.id}", "status": items.STATUSES[sheet.kind][0]}
        if not front_matter.end_line(sheet.document.lines):
            yield _at(
                sheet, "", f"this file must open with front matter, with {', '.join(_KEYS[sheet.kind])}"
            )
            continue
        for key in (it for it in _KEYS[sheet.kind] if not sheet.get(it)):
            yield _at(sheet, key, f"the front matter needs `{key}`; add it", guesses.get(key))


@RULES.rule("work/status")
def status(project: Project) -> Iterator[Finding]:
    """A plan or a build has a status that is not one of its own.

    Tools and agents choose what to do next by these exact words.

        plan:    draft, ready, done, cancelled
        build:   todo, in_progress, blocked, done, cancelled
    """
    for _, sheet in _sheets(project):
        said, allowed = sheet.get("status"), items.STATUSES[sheet.kind]
        if said and said not in allowed:
            respelled = re.sub(r"[ -]", "_", said.lower())
            message = f"`{said}` is not the status of a {sheet.kind}; use {one_of(allowed)}"
            yield _at(sheet, "status", message, nearest(respelled, allowed), safe=respelled in allowed)


@RULES.rule("work/timestamp")
def timestamp(project: Project) -> Iterator[Finding]:
    """`created_at` or `updated_at` is not a time with a zone, or they are in the wrong order.

    Without a zone, times from two machines cannot be compared.

        updated_at: 2026-03-01             wrong
        updated_at: 2026-03-01T09:00:00Z   right
    """
    for _, sheet in _sheets(project):
        times = {key: items.parse_timestamp(sheet.get(key)) for key in ("created_at", "updated_at")}
        for key in (it for it in times if sheet.get(it) and not times[it]):
            midnight = f"{sheet.get(key)}T00:00:00Z"
            message = f"`{sheet.get(key)}` is not a time with a zone; write it as in 2026-03-01T09:00:00Z"
            yield _at(sheet, key, message, midnight if items.parse_timestamp(midnight) else None)
        created, updated = times.values()
        if created and updated and updated < created:
            yield _at(sheet, "updated_at", "`updated_at` is before `created_at`; correct one of them")


@RULES.rule("work/plan-id")
def plan_id(project: Project) -> Iterator[Finding]:
    """A build's `plan_id` does not name the plan beside it.

    The key is optional. Where it is given, a reader follows it to learn what is being built.

        plan_id: PLAN-01KDB0Y9V4E8ZQ3M5T7W2XH6NA
    """
    for item, sheet in _sheets(project):
        if sheet.kind == "build" and (said := sheet.get("plan_id")):
            if not project.snapshot.layout.entry(f"{item.folder}/plan.md"):
                yield _at(sheet, "plan_id", "this item has no `plan.md`; add the plan, or remove `plan_id`")
            elif said != f"PLAN-{item.id}":
                yield _at(
                    sheet,
                    "plan_id",
                    f"`plan_id` must be `PLAN-{item.id}`, the plan beside it",
                    f"PLAN-{item.id}",
                )


@RULES.rule("work/open-questions")
def open_questions(project: Project) -> Iterator[Finding]:
    """A plan is `ready`, but still has an open question.

    `ready` tells an agent to build without asking. Answer the question, or accept the risk in so many
    words, and tick its box.

        - [x] Does this work on NFS? Untested, and accepted.
    """
    for _, sheet in _sheets(project):
        if (
            sheet.kind == "plan"
            and sheet.get("status") == "ready"
            and (found := sheet.unchecked("Open Questions"))
        ):
            message = (
                f"this plan is ready, but line {found[0][0] + 1} is an open question; "
                "tick it, or go back to `draft`"
            )
            yield _at(sheet, "status", message, "draft")


@RULES.rule("work/finished", "warning")
def finished(project: Project) -> Iterator[Finding]:
    """An item that is done or cancelled is still in `open/`.

    It crowds the index that every session starts from. This is a warning, so that the last commit of
    the work need not also move it.

        an work archive ID
    """
    for item in items.open_items(project.snapshot):
        if item.status in items.FINISHED:
            yield _at(
                item.sheets[-1],
                "status",
                f"this item is {item.status}; move it with `an work archive {item.id}`",
            )


@RULES.rule("work/index-markers")
def index_markers(project: Project) -> Iterator[Finding]:
    """The markers around a generated table are missing.

    Only the text between them is ever rewritten, so without them the table cannot be kept. A build
    needs its own pair only if the item has a `build/` folder.

        <!-- ACTIVE_WORK_INDEX_START -->
        <!-- ACTIVE_WORK_INDEX_END -->
    """
    snapshot = project.snapshot
    if not snapshot.layout.entry(items.README):
        yield Finding(
            START, "this file holds the index, and is missing; `an work init` restores it", path=items.README
        )
    builds = [
        it.build.document
        for it in items.open_items(snapshot)
        if it.build and indexes.build_rows(snapshot, it)
    ]
    for document, name in [
        (snapshot.document(items.README), indexes.ACTIVE),
        *((it, indexes.BUILD) for it in builds),
    ]:
        if document and not indexes.read(document, name):
            message = (
                f"the index's markers are missing; {indexes.how_to_restore(name)}, then run `an work reindex`"
            )
            yield Finding(document.line_span(0), message, path=document.path)


def _stale_rows(project: Project) -> Iterator[tuple[bool, Finding]]:
    """Each with whether it is only the summary that differs."""
    snapshot = project.snapshot
    document = snapshot.document(items.README)
    if not document or not (index := indexes.read(document, indexes.ACTIVE)):
        return
    fix = Fix.safe(
        "Rewrite the index", index.filled(indexes.active_rows(snapshot, with_next=index.shows_next))
    )
    known = {f"open/{it.name}/": it for it in items.open_items(snapshot)}

    def finding(line: int, what: str, path: str) -> Finding:
        return Finding(document.line_span(line), f"{what}; run `an work reindex`", fix, path, document.path)

    listed = [path for _, path, _ in index.rows]
    for path in (it for it in known if it not in listed):
        yield False, finding(index.span.line, f"the index has no row for `{path}`", path)
    if set(listed) == set(known) and listed != list(known):
        yield False, finding(index.span.line, "the index's rows are repeated or out of order", "")
    for line, path, description in index.rows:
        if path not in known:
            yield False, finding(line, f"`{path}` is not an open item", path)
            continue
        title, statuses, rest = description.partition(indexes.statuses(known[path]))
        summaries = {indexes.summary(known[path], exact_headings=it) for it in (False, True)}
        if not statuses or title.strip().replace("&lt;!--", "<!--") not in _titles(known[path]):
            yield False, finding(line, f"the title or status of `{path}` has changed", path)
        elif not any(_says(rest, it) for it in summaries):
            yield True, finding(line, f"the summary of `{path}` has changed", path)


def _says(rest: str, summary: str) -> bool:
    """Whether what follows a row's statuses is `summary`, with or without a next step."""
    expected = f" - {summary}" if summary else ""
    return logs.words([rest.replace("&lt;!--", "<!--") + indexes.NEXT]).startswith(
        logs.words([expected + indexes.NEXT])
    )


def _titles(item: Item) -> set[str]:
    """As we write it, and as the original does: cut at ` #`, and with only its outer quotes removed."""
    sheet = next((it for it in item.sheets if it.get("title")), None)
    span = sheet.fields["title"].span if sheet else Span.at(0)
    written = (
        sheet.document.lines[span.line][span.column :].partition(" #")[0].strip() if sheet else item.title
    )
    return {
        escaping.as_text(item.title),
        *map(escaping.one_line, (item.title, written, re.sub(r"""^["']|["']$""", "", written))),
    }


@RULES.rule("work/index")
def index(project: Project) -> Iterator[Finding]:
    """The Active Work Index does not list the open items, with their titles and statuses.

    Sessions choose their work from it. `an work` commands keep it; after an edit by hand, `an fix`
    rewrites it, and so does:

        an work reindex
    """
    return (finding for is_summary, finding in _stale_rows(project) if not is_summary)


@RULES.rule("work/index-summary", "warning")
def index_summary(project: Project) -> Iterator[Finding]:
    """A row of the Active Work Index quotes a summary that has since changed.

    The row shows the first line of the build's Context, or else of the plan's Summary. Its `next:`
    part changes with every ticked box, and is not checked.

        an work reindex
    """
    return (finding for is_summary, finding in _stale_rows(project) if is_summary)


@RULES.rule("work/build-index")
def build_index(project: Project) -> Iterator[Finding]:
    """A build's file index does not match the Markdown files in its `build/` folder.

    An agent reads `build.md` first, and opens only the files that it lists.

        an work reindex
    """
    for item, sheet in _sheets(project):
        found = indexes.read(sheet.document, indexes.BUILD) if sheet.kind == "build" else None
        rows = indexes.build_rows(project.snapshot, item) or {}
        if found and [(path, logs.words([it])) for _, path, it in found.rows] != [
            (path, logs.words([it])) for path, it in rows.items()
        ]:
            message = "this table does not match the files in `build/`; run `an work reindex`"
            fix = Fix.safe("Rewrite the index", found.filled(rows))
            yield Finding(sheet.document.line_span(found.span.line), message, fix, path=sheet.document.path)


@RULES.rule("work/append-only")
def append_only(project: Project) -> Iterator[Finding]:
    """An entry of an execution log was edited or removed since the base commit.

    The log is what a later session trusts about what was done. Correct it with a new entry:

        an work log ID "The earlier figure was wrong: it is 40 ms."
    """
    return logs.broken(project, items.FOLDER, "build.md", items.log_entries)
