"""This module reads and edits `INDEX.md`, which has one line for each project.

The format fixes what a line says and not how, so any line that names a project is read as its line,
and is edited in place.
"""

import re

from agent_notes.base import paths, resources
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import encodable, shortened
from agent_notes.documents import targets
from agent_notes.edits import exposure
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors import projects
from agent_notes.formats.anchors.projects import Anchor
from agent_notes.markdown import destinations, escaping, tables
from agent_notes.markdown.text import Edit, Span

_TIER = lazy_regex(r"\bT[12]\b")
# A status counts only as a cell of its own, since the words are common in a line's other text.
_STATUS = lazy_regex(r"(?<=[|·] )(?:active|paused|done)(?= +[|·])")
_COLUMNS = ["Project", "Status", "Focus", "Anchor", "Tier"]


def find_line(index: Document, anchor: Anchor) -> int | None:
    """Return the index's first line that links into the project, else the first that names it, else None."""
    for link in index.facts.links:
        if paths.within(targets.target(index.path, link), anchor.folder):
            return link.span.line
    name = re.escape(anchor.name)
    leading = re.compile(rf"\s*(?:[-*+|]|\d+\.)\W*?{name}(?![\w-])|.*(?<![\w-]){name}/(?:SEED|README)\.md")
    return next((n for n, line in enumerate(index.lines) if leading.match(line)), None)


def edit_to_add(index: Document, anchor: Anchor) -> Edit:
    """Return the edit that adds a project to the index: a row of its table, or else a list item."""
    focus = projects.field_value(anchor.main, "One-line state") or projects.field_value(anchor.main, "Goal")
    link = f"[{paths.name(anchor.main.path)}]({destinations.between(index.path, anchor.main.path)})"
    name = escaping.as_text(encodable(anchor.name))
    cells = [name, anchor.status, escaping.as_text(shortened(focus, 120)), link, anchor.tier]
    rows = tables.find_body(index.lines, 0, len(index.lines))
    if rows is not None and tables.split_row(index.lines[rows.start - 2]) == _COLUMNS:
        return index.insert_after_line(rows.stop - 1, tables.format_row(cells))
    return index.append_block(None, f"- {' · '.join(cells)}", tight=True)


def corrections(index: Document, line: int, anchor: Anchor) -> list[Edit]:
    """Return the edits that make a project's line agree with its tier, its status and its anchor's file."""
    text = index.lines[line]
    tiers, status = list(_TIER.finditer(text)), _STATUS.search(text)
    edits = []
    if tiers and tiers[-1][0] != anchor.tier:
        edits.append(Edit(Span.on(line, *tiers[-1].span()), anchor.tier))
    if anchor.readme and status and status[0] != anchor.status:
        edits.append(Edit(Span.on(line, *status.span()), anchor.status))
    if anchor.readme and not anchor.seed:
        for match in re.finditer(r"SEED\.md", text):
            edits.append(Edit(Span.on(line, *match.span()), projects.README))
    return edits


def may_list(snapshot: Snapshot, anchor: Anchor) -> bool:
    """Return whether the index may name a project. One that git ignores stays out of an index in git."""
    return not exposure.find_exposed(snapshot, {anchor.main.path: projects.index_path(snapshot)})


def update_line(draft: Draft, folder: str) -> None:
    """Add or correct the line of the project in `folder`, and create the index if it is missing."""
    path, anchor = projects.index_path(draft.snapshot), projects.find(draft.snapshot, folder)
    if not may_list(draft.snapshot, anchor):
        return
    if not draft.snapshot.layout.entry(path):
        draft.create(path, resources.template("anchors/index.md"))
    index = draft.require_document(path)
    line = find_line(index, anchor)
    draft.overwrite(path, [edit_to_add(index, anchor)] if line is None else corrections(index, line, anchor))


def remove_line(draft: Draft, anchor: Anchor) -> None:
    index = draft.snapshot.document(projects.index_path(draft.snapshot))
    if index and (line := find_line(index, anchor)) is not None:
        draft.overwrite(index.path, [Edit(Span.lines(line, line + 1), "")])
