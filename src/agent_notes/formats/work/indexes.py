"""This module reads and writes two tables: the README's open items, and the files in an item's `build/`."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import presence
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.work import items
from agent_notes.formats.work.items import Item, Sheet
from agent_notes.markdown import escaping, tables
from agent_notes.markdown.text import Edit, Span

ACTIVE = "ACTIVE_WORK_INDEX"
BUILD = "BUILD_FILE_INDEX"
NEXT = " - next: "


class Index(NamedTuple):
    line: int
    """The line of the index's first marker."""
    span: Span
    """The table, or the place for one. Any other text between the markers is the author's."""
    table: str
    rows: list[tuple[int, str, str]]
    """Each row's line, path and description."""
    added: tuple[list[str], dict[str, list[str]]] = ([], {})
    """The names of the columns that the team has added, and their cells by each row's path."""

    @property
    def shows_next(self) -> bool:
        return any(NEXT in description for _, _, description in self.rows)

    def edit_to_fill(self, rows: dict[str, str]) -> Edit:
        """Return the edit that rewrites the table from `rows`, a description by path. Added columns stay."""
        names, cells = self.added
        lines, empty_cells = tables.format_header("Path", "Description", *names), ["" for _ in names]
        for path, description in rows.items():
            row = [escaping.code_span(path), description, *cells.get(path, empty_cells)]
            lines.append(tables.format_row(row))
        return Edit(self.span, ("" if self.table else "\n") + "\n".join(lines) + "\n")


def markers(name: str) -> tuple[str, str]:
    return f"<!-- {name}_START -->", f"<!-- {name}_END -->"


def how_to_restore(name: str) -> str:
    start, end = markers(name)
    return f"put `{start}` and `{end}` on lines of their own, in that order, where the table belongs"


def read(document: Document, name: str) -> Index | None:
    """Return the index between the markers called `name`, or None if they are missing or out of order."""
    start, end = markers(name)
    first = next((n for n, line in enumerate(document.lines) if start in line), None)
    last = next((n for n, line in enumerate(document.lines) if end in line), None)
    if first is None or last is None:
        return None
    span = Span(first, document.lines[first].index(start) + len(start), last, document.lines[last].index(end))
    if span.start > span.end:
        return None
    lines, body = document.lines, tables.find_body(document.lines, first + 1, last)
    if body is None:
        is_blank = not "\n".join(lines[first : last + 1]).partition(start)[2].partition(end)[0].strip()
        return Index(first, span if is_blank else Span.at(*span.end), "", [])
    names = tables.split_row(lines[body.start - 2])[2:]
    rows, added = [], {}
    for n in body:
        if cells := tables.split_row(lines[n]):
            # Another tool leaves a `|` in a description unescaped, so added cells are counted from the end.
            path, added_at = cells[0].strip("`").strip(), max(2, len(cells) - len(names))
            rows.append((n, path, " | ".join(cells[1:added_at])))
            added[path] = cells[added_at:]
    table = "\n".join(lines[body.start - 2 : body.stop])
    return Index(first, Span.lines(body.start - 2, body.stop), table, rows, (names, added))


def active_rows(snapshot: Snapshot, *, with_next: bool) -> dict[str, str]:
    """Return the rows that the README's index should have: each open item's description, by its path."""
    rows = {}
    for item in items.items_for_index(snapshot):
        description = f"{escaping.as_text(item.title)} {format_statuses(item)}"
        if line := summary(item):
            description += f" - {line}"
        if with_next and (step := next_step(item)):
            description += NEXT + step
        # A marker that is quoted in an item must not end the table.
        rows[f"open/{item.name}/"] = re.sub(r"<!--(?= \w+_INDEX_)", "&lt;!--", description)
    return rows


def format_statuses(item: Item) -> str:
    plan, build = (sheet and sheet.get("status") for sheet in (item.plan, item.build))
    return f"(plan:{plan or '-'}, build:{build or '-'})"


def summary(item: Item, *, exact_headings: bool = False) -> str:
    """Return the first line of the build's Context, or else of the plan's Summary, or an empty string.

    `exact_headings` reads as the original tool does, which misses its own `Context (Optional)`.
    """
    for sheet, name in ((item.build, "Context"), (item.plan, "Summary")):
        heading = sheet and sheet.document.section_named(name)
        if sheet and heading and (heading.title == name or not exact_headings):
            for line in map(str.strip, sheet.document.body(heading)):
                if line.startswith("#") and exact_headings:
                    break
                if line and not line.startswith(("<!--", "#")):
                    return escaping.one_line(re.sub(r"^[-*] ", "", line))
    return ""


def next_step(item: Item) -> str:
    """Return the build's first unticked step, or else the plan's first open question, or an empty string."""
    sections: list[tuple[Sheet | None, str]] = [(item.build, "Task Plan"), (item.plan, "Open Questions")]
    return next((text for sheet, name in sections if sheet for _, text in sheet.unchecked(name)), "")


def build_rows(snapshot: Snapshot, item: Item) -> dict[str, str]:
    """Return the first line of each page in an item's `build/`, by its path from the item's folder."""
    listed = snapshot.layout.listing(f"{item.folder}/build") or {}
    rows = {}
    for name in sorted(filter(paths.is_markdown, listed), key=paths.locale_order):
        path = f"{item.folder}/build/{name}"
        is_file = listed[name] is not EntryKind.FOLDER
        if is_file and presence.presence_of(snapshot, path, f"{item.folder}/build.md"):
            document = snapshot.document(path)
            first = next(filter(str.strip, document.lines), "") if document else ""
            rows[f"build/{name}"] = escaping.one_line(first.strip().lstrip("#"))
    return rows
