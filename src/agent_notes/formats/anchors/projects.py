"""Finds the anchored projects, and reads their files."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.spelling import command, command_line
from agent_notes.base.wording import suggest
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint import logs
from agent_notes.markdown import escaping, tables
from agent_notes.markdown.text import Edit, Span

SEED, README, EVOLUTION = "SEED.md", "README.md", "EVOLUTION.md"
CAPS = {SEED: 10, README: 150}
MOST_NEWS = 3
SECTIONS = {
    "Background": "Background (frozen)",
    "Status": "Status (overwritten)",
    "Map": "Map (incremental index)",
    "Recent news": "Recent news (rolling window, keep ≤3)",
}
GROUPS = ("projects", "research", "notes", "misc")
"""In the second layout, projects stand in these folders of the root."""
RESERVED = ("archive", "temp", "_shared", "node_modules", "venv")

DATE = r"\d{4}-\d\d-\d\d"
CARD_STAMP = re.compile(rf"> (?P<created>{DATE}) created · updated ×(?P<touches>\d{{1,9}})\s*")
STATUS_LINE = re.compile(
    rf"> Status: (?P<status>active|done|paused) \| Tier: T2 \| Last update: (?P<updated>{DATE})\s*"
)
BANNER = re.compile(rf"(?=.*⚠).*?冷藏（(?P<date>{DATE})）(?:：(?P<days>\d{{1,6}})天)?")
NEWS = re.compile(rf"[-*] (?P<date>{DATE})?")


class Anchor(NamedTuple):
    folder: str
    seed: Document | None
    readme: Document | None

    @property
    def name(self) -> str:
        return paths.name(self.folder)

    @property
    def tier(self) -> str:
        return "T2" if self.readme else "T1"

    @property
    def main(self) -> Document:
        found = self.readme or self.seed
        assert found
        return found

    @property
    def status(self) -> str:
        found = matching_line(self.main, STATUS_LINE)
        return found[1]["status"] if found else "active"

    @property
    def promotion(self) -> str:
        """The command that makes a full anchor of it."""
        return command_line("anchor promote", self.name)

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"


def root(snapshot: Snapshot) -> str:
    return snapshot.settings.anchors.folder


def subfolders(snapshot: Snapshot, folder: str) -> list[str]:
    listed = snapshot.layout.listing(folder) or {}
    return sorted(
        f"{folder}/{name}" for name, kind in listed.items() if kind is EntryKind.FOLDER and name[0] != "."
    )


def candidates(snapshot: Snapshot) -> list[str]:
    """The folders that could hold a project, in either layout."""
    found = []
    for folder in subfolders(snapshot, root(snapshot)):
        if paths.name(folder) in GROUPS and not _is_anchored(snapshot, folder):
            found += subfolders(snapshot, folder)
        elif paths.name(folder) not in RESERVED:
            found.append(folder)
    return [cell for cell in found if not paths.within(cell, snapshot.dialect.folder)]


def _is_anchor_readme(document: Document | None) -> bool:
    head = document.lines[:8] if document else []
    return any(re.match(r"# .*[—-] anchor\s*$|> .*\bTier: T2\b", line) for line in head)


def _is_anchored(snapshot: Snapshot, folder: str) -> bool:
    listed = snapshot.layout.listing(folder) or {}
    return SEED in listed or (README in listed and _is_anchor_readme(snapshot.document(f"{folder}/{README}")))


@per_layout
def folders(snapshot: Snapshot) -> list[str]:
    return [folder for folder in candidates(snapshot) if _is_anchored(snapshot, folder)]


def is_in_use(snapshot: Snapshot) -> bool:
    """A folder of that name without anchor files is not ours, unless its projects have all been archived."""
    return bool(folders(snapshot)) or snapshot.is_folder(f"{root(snapshot)}/archive/anchors")


def every(snapshot: Snapshot) -> list[Anchor]:
    return list(filter(None, (at(snapshot, folder) for folder in folders(snapshot))))


def at(snapshot: Snapshot, folder: str) -> Anchor | None:
    """A README beside a seed card, if it is no anchor itself, is just one of the project's files."""
    if folder not in folders(snapshot):
        return None
    seed, readme = (snapshot.document(f"{folder}/{name}") for name in (SEED, README))
    if not _is_anchor_readme(readme) and snapshot.layout.entry(f"{folder}/{SEED}"):
        readme = None
    return Anchor(folder, seed, readme) if seed or readme else None


def find(snapshot: Snapshot, name: str) -> Anchor:
    known = every(snapshot)
    matches = [anchor for anchor in known if f"/{anchor.folder}".endswith(f"/{name.strip('/')}")]
    if len(matches) > 1:
        raise Refused(f"`{name}` could be {' or '.join(anchor.folder for anchor in matches)}; give the path")
    if not matches:
        advice = (
            suggest(name, [anchor.name for anchor in known])
            if known
            else f"{command('anchor seed')} starts one"
        )
        raise Refused(f"there is no anchored project `{name}`; {advice}")
    return matches[0]


def index_path(snapshot: Snapshot) -> str:
    shared = f"{root(snapshot)}/_shared/INDEX.md"
    return shared if snapshot.layout.entry(shared) else f"{root(snapshot)}/INDEX.md"


def task_files(snapshot: Snapshot, folder: str) -> list[str]:
    listed = snapshot.layout.listing(f"{folder}/tasks") or {}
    return sorted(f"{folder}/tasks/{name}" for name in listed if paths.is_markdown(name))


@per_layout
def files(snapshot: Snapshot) -> frozenset[str]:
    """The files that this format owns. A project's other files are ordinary ones."""
    own = [index_path(snapshot)]
    for folder in [*folders(snapshot), *subfolders(snapshot, f"{root(snapshot)}/archive/anchors")]:
        names = (
            SEED,
            EVOLUTION,
            *([README] if _is_anchor_readme(snapshot.document(f"{folder}/{README}")) else []),
        )
        own += [*(f"{folder}/{name}" for name in names), *task_files(snapshot, folder)]
    return frozenset(filter(snapshot.layout.entry, own))


def matching_line(document: Document, pattern: re.Pattern[str]) -> tuple[int, re.Match[str]] | None:
    return next(
        ((n, found) for n, line in enumerate(document.lines) if (found := pattern.fullmatch(line))), None
    )


def field(document: Document, label: str) -> Span | None:
    """The value of a line such as `> Next: …` or `- Next: …`."""
    heading = document.section_named("Status")
    lines = range(heading.end_line, document.section_end(heading)) if heading else range(len(document.lines))
    pattern = re.compile(rf"[>*-] {label}: ?(.*?)\s*")
    found = ((n, pattern.fullmatch(document.lines[n])) for n in lines)
    return next((Span.on(n, *cell.span(1)) for n, cell in found if cell), None)


def value(document: Document, label: str) -> str:
    span = field(document, label)
    return document.lines[span.line][span.column : span.end_column] if span else ""


def table(document: Document, name: str) -> range | None:
    heading = document.section_named(name)
    return tables.body(document.lines, heading.end_line, document.section_end(heading)) if heading else None


def column(document: Document, name: str, index: int) -> dict[int, str]:
    """The paths in one column of a section's table, by line. They may be bare, in backticks or linked."""
    found = {}
    for line in table(document, name) or ():
        cell = "".join(tables.cells(document.lines[line])[index : index + 1])
        link = next(
            (link.path for link in document.facts.links if link.span.line == line and link.written in cell),
            None,
        )
        if (
            (path := link or cell.strip("`"))
            and path.strip("-—– ")
            and path.lower() not in ("none", "(none)", "tbd")
        ):
            found[line] = path
    return found


def news(document: Document) -> list[tuple[int, str]]:
    """The line and date of each item."""
    heading = document.section_named("Recent news")
    lines = range(heading.end_line, document.section_end(heading)) if heading else ()
    return [(n, found["date"] or "") for n in lines if (found := NEWS.match(document.lines[n]))]


def is_newest_first(items: list[tuple[int, str]]) -> bool:
    """Either order is found in the wild. Where the dates do not tell, it is ours: newest first."""
    return not items or items[0][1] >= items[-1][1]


def surplus_news(document: Document, keep: int) -> list[Span]:
    """The oldest items beyond `keep`, each with any lines that continue it."""
    items = news(document)
    by_age = sorted(items if is_newest_first(items) else items[::-1], key=lambda item: item[1], reverse=True)
    spans = []
    for line, _ in by_age[keep:]:
        end = next(
            n for n in range(line + 1, len(document.lines) + 1) if not document.line(n).startswith("  ")
        )
        spans.append(Span.lines(line, end))
    return spans


def banner(document: Document) -> tuple[int, re.Match[str]] | None:
    return next(
        (
            (n, found)
            for n, line in enumerate(document.lines)
            if "冷藏（" in line and (found := BANNER.match(line))
        ),
        None,
    )


def own_lines(document: Document) -> list[int]:
    """The lines that count toward a cap: not the doctor's banner, nor blank lines at the end."""
    last = next((n for n in reversed(range(len(document.lines))) if document.lines[n].strip()), -1)
    found = banner(document)
    span = banner_span(document, found[0]) if found else Span.at(0)
    return [n for n in range(last + 1) if not span.line <= n < span.end_line]


def banner_span(document: Document, line: int) -> Span:
    """The banner with the blank line that came with it."""
    if line and not document.lines[line - 1].strip():
        return Span.lines(line - 1, line + 1)
    return Span.lines(line, line + 1 + (not document.line(line + 1).strip()))


def evolution_entries(document: Document) -> list[logs.Entry]:
    return logs.entries(document, 0, len(document.lines))


def adding_task(document: Document, title: str, file_name: str) -> Edit | None:
    """A row for the active tasks, with their table if need be. None if there is no place for it."""
    row, rows = tables.row([escaping.as_text(title), f"tasks/{file_name}", "🔄"]), table(document, "Status")
    if rows is not None:
        return document.after_line(rows.stop - 1, document.lines[rows.start - 1].partition("|")[0] + row)
    label = field(document, "Active tasks")
    lines = "\n".join(f"  {line}" for line in [*tables.header("Task", "Anchor", "Status"), row])
    return (
        Edit(Span(label.line, label.column, *document.line_span(label.line).end), f"\n\n{lines}\n")
        if label
        else None
    )
