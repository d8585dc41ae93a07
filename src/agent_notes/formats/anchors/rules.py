"""These rules of the `anchors` gate check one file: a seed card, a README or a task."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.documents import presence
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors import projects
from agent_notes.formats.anchors.findings import finding_at, removal_fix
from agent_notes.formats.anchors.projects import README, SECTIONS, Anchor
from agent_notes.lint.rules import FileRules, Finding, Fix
from agent_notes.markdown import front_matter
from agent_notes.markdown.text import Edit, Span


class AnchorFile(NamedTuple):
    """A project's seed card or its README."""

    snapshot: Snapshot
    anchor: Anchor
    document: Document

    @property
    def is_card(self) -> bool:
        return self.document is self.anchor.seed


def _anchor_file(snapshot: Snapshot, path: str) -> AnchorFile | None:
    """Return the rules' subject for `path`, or None if it is no project's seed card or README."""
    name = paths.name(path)
    anchor = projects.anchor_at(snapshot, paths.parent(path)) if name in projects.MAX_LINES else None
    document = anchor and (anchor.readme if name == README else anchor.seed)
    return AnchorFile(snapshot, anchor, document) if anchor and document else None


def _task_file(snapshot: Snapshot, path: str) -> Document | None:
    """Return the document at `path` if it is a task of a full anchor, or else None."""
    folder = paths.parent(path)
    anchor = projects.anchor_at(snapshot, paths.parent(folder)) if paths.name(folder) == "tasks" else None
    return snapshot.document(path) if anchor and anchor.readme else None


RULES = FileRules(_anchor_file)
TASK_RULES = FileRules(_task_file)

_TASK_KEYS = {
    "time": (r"\d{4}-\d\d-\d\d \d\d:\d\d", "a time, as in 2026-03-01 09:30"),
    "type": ("checkpoint|final", "`checkpoint` or `final`"),
    "inputs": (None, "a list of paths, as in [src/cache.py]"),
    "outputs": (None, "a list of paths, as in [src/cache.py]"),
    "next": (".+", "an action, or `done`"),
}


@RULES.rule("anchors/line-cap")
def line_cap(file: AnchorFile) -> Iterator[Finding]:
    """A seed card is over 10 lines, or a project's README over 150.

    An anchor is useful only while it can be read at the start of every session. A card that does not
    fit has outgrown its tier, and a README's history belongs in `EVOLUTION.md`. The doctor's banner
    is not counted.

        an anchor promote NAME
    """
    _, anchor, document = file
    lines, cap = projects.counted_lines(document), projects.MAX_LINES[paths.name(document.path)]
    if len(lines) > cap:
        advice = unless_in_editor(f"run `{anchor.promote_command}`", "shorten it")
        if document is anchor.readme:
            advice = "move history to EVOLUTION.md"
        message = f"this anchor has {len(lines)} lines, and the cap is {cap}; cut it, or {advice}"
        yield finding_at(document, lines[cap], message)


@RULES.rule("anchors/card")
def card(file: AnchorFile) -> Iterator[Finding]:
    """A seed card lacks its title or one of its four lines, or has them out of order.

    The card is all that a later session gets, so each line must be there.

        # cache

        > Goal: Make a second run instant
        > Outputs: src/cache.py
        > Next: Key the cache by content, so that a touch is a hit
        > 2026-03-01 created · updated ×0
    """
    if not file.is_card:
        return
    document = file.document
    if not any(heading.level == 1 for heading in document.facts.headings):
        yield finding_at(document, 0, "a seed card opens with `# <project>`; add it", key="title")
    spans = {label: projects.field_span(document, label) for label in projects.CARD_FIELDS}
    for label, span in spans.items():
        if not projects.field_value(document, label):
            message = f"the card needs a line `> {label}: …`, with its text"
            yield finding_at(document, span.line if span else 0, message, key=label)
    if not (stamp := projects.matching_line(document, projects.CARD_STAMP)):
        loose = re.compile(rf">\s*({projects.DATE})\s*created\W*updated\s*[x×*]?\s*(\d+)\s*")
        line, match = projects.matching_line(document, loose) or (0, None)
        fix = None
        if match:
            mended = f"> {match[1]} created · updated ×{match[2]}"
            fix = Fix.safe(f"Write `{mended}`", Edit(document.line_span(line), mended), replaces="x")
        message = "the card must end with `> YYYY-MM-DD created · updated ×N`"
        yield finding_at(document, line, message, fix, "stamp")
    order = [span.line for span in spans.values() if span]
    if stamp:
        order.append(stamp[0])
    if order != sorted(order):
        message = "put the card's lines in order: Goal, Outputs, Next, then the date"
        yield finding_at(document, min(order), message, key="order")


@RULES.rule("anchors/tier")
def tier(file: AnchorFile) -> Iterator[Finding]:
    """A project has both a seed card and a full anchor, or has tasks with only a card.

    Two anchors give two answers. Promotion folds the card into the README and deletes it.

        an anchor promote NAME
    """
    if not file.is_card:
        return
    snapshot, anchor, document = file
    if anchor.readme:
        message = "this project has a full anchor too; fold this card into its README and delete it"
        yield finding_at(document, 0, message)
    elif projects.task_files(snapshot, anchor.folder):
        by_hand = "make the card a README.md, or remove the tasks"
        advice = unless_in_editor(f"run `{anchor.promote_command}`", by_hand)
        yield finding_at(document, 0, f"a project with only a card has no `tasks/`; {advice}")


@RULES.rule("anchors/readme")
def readme(file: AnchorFile) -> Iterator[Finding]:
    """A full anchor lacks its status line or one of its four sections, or has them out of order.

    Resuming reads the sections by name, and each has its own way of changing.

        > Status: active | Tier: T2 | Last update: 2026-03-01

        ## Background (frozen)
        ## Status (overwritten)
        ## Map (incremental index)
        ## Recent news (rolling window, keep ≤3)
    """
    if file.is_card:
        return
    document = file.document
    if not projects.matching_line(document, projects.STATUS_LINE):
        line = next((n for n, line in enumerate(document.head) if "Status" in line), 0)
        form = "> Status: <active|done|paused> | Tier: T2 | Last update: <YYYY-MM-DD>"
        message = f"the title must be followed by `{form}`"
        evidence = document.lines[line] if "Status" in document.lines[line] else "missing"
        yield finding_at(document, line, message, key="status", evidence=evidence)
    headings = {name: document.section_named(name) for name in SECTIONS}
    for position, name in enumerate(SECTIONS):
        if not headings[name]:
            later = next(filter(None, list(headings.values())[position:]), None)
            title = f"## {SECTIONS[name]}"
            edit = Edit(Span.at(later.line), f"{title}\n\n") if later else document.append_block(None, title)
            fix = Fix.needs_review(f"Add {title}", edit)
            yield finding_at(document, 0, f"the anchor needs a `{title}` section; add it", fix, name)
    lines = [heading.line for heading in headings.values() if heading]
    if lines != sorted(lines):
        message = f"put the sections in order: {', '.join(SECTIONS)}"
        yield finding_at(document, min(lines), message, key="order")
    if (status := headings["Status"]) and not projects.field_value(document, "Next"):
        message = "the status needs a line `- Next: …`, with the next step"
        yield finding_at(document, status.line, message, key="next")


@RULES.rule("anchors/news")
def news(file: AnchorFile) -> Iterator[Finding]:
    """An anchor has more than three items of recent news, or an undated one.

    The window rolls, so that the README carries no history. This adds one and drops the oldest:

        an anchor news NAME "Shipped the cache"
    """
    if file.is_card:
        return
    document = file.document
    items = projects.news_items(document)
    if surplus := projects.surplus_news(document, projects.MAX_NEWS):
        fix = Fix.needs_review("Drop the oldest news", *(Edit(span, "") for span in surplus))
        message = f"there are {len(items)} items of news; keep the latest {projects.MAX_NEWS}"
        yield finding_at(document, surplus[0].line, message, fix)
    for line, date in items:
        if not date:
            message = "start this item with its date, as `- YYYY-MM-DD: `"
            yield finding_at(document, line, message, key="date", evidence=document.lines[line])


@RULES.rule("anchors/task-table")
def task_table(file: AnchorFile) -> Iterator[Finding]:
    """The table of active tasks does not list exactly the files in `tasks/`.

    A session finds its task through the table. `an anchor task` and `an anchor done` keep both in step.

        | Task | Anchor | Status |
        | ---- | ------ | ------ |
        | cache-key | tasks/cache-key.md | 🔄 |
    """
    if file.is_card:
        return
    _, anchor, document = file
    column = projects.paths_in_column(document, "Status", 1)
    listed = {line: paths.resolve(anchor.folder, written) for line, written in column.items()}
    files, status = projects.task_files(file.snapshot, anchor.folder), document.section_named("Status")
    for line, path in listed.items():
        if path not in files:
            message = f"`tasks/` has no `{paths.name(path)}`; remove the row, or restore the file"
            yield finding_at(document, line, message, removal_fix("row", line), paths.name(path))
    shared = [path for path in files if presence.presence_of(file.snapshot, path, document.path)]
    for name in (paths.name(path) for path in shared if path not in listed.values()):
        edit = projects.edit_to_add_task(document, name.removesuffix(".md"), name)
        advice = unless_in_editor(f"finish it with {command('anchor done')}", "delete the file")
        message = f"`tasks/{name}` is not among the active tasks; add its row, or {advice}"
        fix = Fix.safe("Add the row", edit, is_mechanical=False) if edit else None
        yield finding_at(document, status.line if status else 0, message, fix, name)


@TASK_RULES.rule("anchors/task")
def task(document: Document) -> Iterator[Finding]:
    """A task's front matter lacks a key, or has a value of the wrong form.

    Whoever resumes the task starts from these five lines.

        time: 2026-03-01 09:30
        type: checkpoint
        inputs: [src/cache.py]
        outputs: [tests/test_cache.py]
        next: Add the test for a touched file, and see it pass
    """
    fields = front_matter.read(document.lines)
    for key, (pattern, expected) in _TASK_KEYS.items():
        field, message = fields.get(key), f"the front matter needs `{key}`: {expected}"
        if not field:
            yield finding_at(document, 0, message, key=key, evidence="missing")
        elif not (re.fullmatch(pattern, field.text) if pattern else any(field.items or ())):
            yield finding_at(document, field.span.line, message, key=key, evidence=field.text or "missing")


@RULES.rule("anchors/map-path")
def map_path(file: AnchorFile) -> Iterator[Finding]:
    """A path in an anchor's map does not exist.

    A session opens what the map names, and nothing else. Paths are given from the project's folder.

        | data/results.csv | file | The latest run | Before comparing |
    """
    if file.is_card:
        return
    _, anchor, document = file
    for line, written in projects.paths_in_column(document, "Map", 0).items():
        if not _map_path_exists(file.snapshot, paths.resolve(anchor.folder, written), document.path):
            message = f"`{written}` does not exist in {anchor.folder}; correct it, or remove the row"
            yield finding_at(document, line, message, removal_fix("row", line), written)


def _map_path_exists(snapshot: Snapshot, path: str, source: str) -> bool:
    """Return whether `path` exists for a reader of the file `source`. A glob must match some file."""
    if "*" not in path or paths.leaves_root(path):
        # Git keeps no empty folder, so a clone lacks `tasks/` whenever no task is in flight.
        return bool(presence.presence_of(snapshot, path, source)) or paths.name(path) == "tasks"
    return any(map(paths.matcher((path,)).match, snapshot.layout.files(paths.glob_bases([path])[0])))
