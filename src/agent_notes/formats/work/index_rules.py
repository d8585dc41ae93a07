"""These rules of the `work` gate check the Active Work Index, which sums up all the items."""

import re
from collections.abc import Iterator

from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.formats.work import indexes, items
from agent_notes.formats.work.items import Item
from agent_notes.lint import logs
from agent_notes.lint.rules import START, Finding, Fix, Project, Rules
from agent_notes.markdown import escaping

RULES = Rules[Project]()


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
        advice = unless_in_editor(f"{command('work init')} restores it", "restore it from git")
        yield Finding(START, f"this file holds the index, and is missing; {advice}", path=items.README)
    expected = [(snapshot.document(items.README), indexes.ACTIVE)]
    for item in items.open_items(snapshot):
        if item.build and indexes.build_rows(snapshot, item):
            expected.append((item.build.document, indexes.BUILD))
    for document, name in expected:
        if document and not indexes.read(document, name):
            advice = f"{indexes.how_to_restore(name)}, then run {command('work reindex')}"
            message = f"the index's markers are missing; {advice}"
            yield Finding(document.line_span(0), message, path=document.path)


def _stale_rows(project: Project) -> Iterator[tuple[bool, Finding]]:
    """Yield, for each fault of the index, whether only a row's summary differs, and the finding."""
    snapshot = project.snapshot
    document = snapshot.document(items.README)
    if not document or not (index := indexes.read(document, indexes.ACTIVE)):
        return
    edit = index.edit_to_fill(indexes.active_rows(snapshot, with_next=index.shows_next))
    fix = Fix.safe("Rewrite the index", edit, replaces=index.table, is_mechanical=False)
    known = {f"open/{item.name}/": item for item in items.items_for_index(snapshot)}

    def finding(line: int, what: str, path: str) -> Finding:
        """Return a finding at `line` that says `what`, keyed by the row's `path`, with the fix to reindex."""
        rows = (logs.comparable_text([description]) for at, _, description in index.rows if at == line)
        message, evidence = f"{what}; run {command('work reindex')}", next(rows, "no row")
        return Finding(document.line_span(line), message, fix, path, document.path, evidence=evidence)

    listed = [path for _, path, _ in index.rows]
    for path in (path for path in known if path not in listed):
        yield False, finding(index.line, f"the index has no row for `{path}`", path)
    if set(listed) == set(known) and listed != list(known):
        yield False, finding(index.line, "the index's rows are repeated or out of order", "")
    for line, path, description in index.rows:
        if path not in known:
            yield False, finding(line, f"`{path}` is not an open item", path)
            continue
        title, statuses, rest = description.partition(indexes.format_statuses(known[path]))
        summaries = {indexes.summary(known[path], exact_headings=exact) for exact in (False, True)}
        if not statuses or title.strip().replace("&lt;!--", "<!--") not in _accepted_titles(known[path]):
            yield False, finding(line, f"the title or status of `{path}` has changed", path)
        elif not any(_shows_summary(rest, summary) for summary in summaries):
            yield True, finding(line, f"the summary of `{path}` has changed", path)


def _shows_summary(rest: str, summary: str) -> bool:
    """Return whether `rest`, the text after a row's statuses, is `summary`, with or without a next step."""
    expected = f" - {summary}" if summary else ""
    shown = logs.comparable_text([rest.replace("&lt;!--", "<!--") + indexes.NEXT])
    return shown.startswith(logs.comparable_text([expected + indexes.NEXT]))


def _accepted_titles(item: Item) -> set[str]:
    """Return the forms that an item's title may take in the index: ours, and the original tool's."""
    sheet = next((sheet for sheet in item.sheets if sheet.get("title")), None)
    written = item.title
    if sheet:
        # The original tool cuts a title at ` #`, and removes only its outer quotes.
        span = sheet.fields["title"].span
        written = sheet.document.lines[span.line][span.column :].partition(" #")[0].strip()
    unquoted = re.sub(r"""^["']|["']$""", "", written)
    return {escaping.as_text(item.title), *map(escaping.one_line, (item.title, written, unquoted))}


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
