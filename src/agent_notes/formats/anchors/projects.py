"""This module finds the anchored projects, and reads their files."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command, command_line
from agent_notes.base.wording import suggest
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.lint import logs
from agent_notes.markdown import escaping, tables
from agent_notes.markdown.text import Edit, Span

SEED = "SEED.md"
README = "README.md"
EVOLUTION = "EVOLUTION.md"
MAX_LINES = {SEED: 10, README: 150}
MAX_NEWS = 3
CARD_FIELDS = ("Goal", "Outputs", "Next")
SECTIONS = {
    "Background": "Background (frozen)",
    "Status": "Status (overwritten)",
    "Map": "Map (incremental index)",
    "Recent news": "Recent news (rolling window, keep ≤3)",
}
GROUPS = ("projects", "research", "notes", "misc")
"""In the grouped layout, projects stand in these folders of the root, and not in the root itself."""
RESERVED = ("archive", "temp", "_shared", "node_modules", "venv")

DATE = r"\d{4}-\d\d-\d\d"
CARD_STAMP = lazy_regex(rf"> (?P<created>{DATE}) created · updated ×(?P<touches>\d{{1,9}})\s*")
STATUS_LINE = lazy_regex(
    rf"> Status: (?P<status>active|done|paused) \| Tier: T2 \| Last update: (?P<updated>{DATE})\s*"
)
BANNER = lazy_regex(rf"(?=.*⚠).*?冷藏（(?P<date>{DATE})）(?:：(?P<days>\d{{1,6}})天)?")
NEWS = lazy_regex(rf"[-*] (?P<date>{DATE})?")


class Anchor(NamedTuple):
    """An `Anchor` is a project's folder with its seed card (tier T1), its README (tier T2), or both."""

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
        """Return the README, or else the seed card."""
        document = self.readme or self.seed
        assert document
        return document

    @property
    def status(self) -> str:
        found = matching_line(self.main, STATUS_LINE)
        return found[1]["status"] if found else "active"

    @property
    def promote_command(self) -> str:
        """Return the command line that makes this project a full anchor."""
        return command_line("anchor promote", self.name)

    def path(self, name: str) -> str:
        """Return the path of the file `name` in this project's folder."""
        return f"{self.folder}/{name}"


def root_folder(snapshot: Snapshot) -> str:
    return snapshot.settings.anchors.folder


def subfolders(snapshot: Snapshot, folder: str) -> list[str]:
    listed = snapshot.layout.listing(folder) or {}
    names = (name for name, kind in listed.items() if kind is EntryKind.FOLDER)
    return sorted(f"{folder}/{name}" for name in names if name[0] != ".")


def candidate_folders(snapshot: Snapshot) -> list[str]:
    """Return the folders that could hold a project, in the flat layout or the grouped one."""
    possible = []
    for folder in subfolders(snapshot, root_folder(snapshot)):
        if paths.name(folder) in GROUPS and not _is_anchored(snapshot, folder):
            possible += subfolders(snapshot, folder)
        elif paths.name(folder) not in RESERVED:
            possible.append(folder)
    return [folder for folder in possible if not paths.within(folder, snapshot.dialect.folder)]


def _is_anchor_readme(document: Document | None) -> bool:
    head = document.lines[:8] if document else []
    return any(re.match(r"# .*[—-] anchor\s*$|> .*\bTier: T2\b", line) for line in head)


def _is_anchored(snapshot: Snapshot, folder: str) -> bool:
    listed = snapshot.layout.listing(folder) or {}
    return SEED in listed or (README in listed and _is_anchor_readme(snapshot.document(f"{folder}/{README}")))


@per_layout
def anchored_folders(snapshot: Snapshot) -> list[str]:
    return [folder for folder in candidate_folders(snapshot) if _is_anchored(snapshot, folder)]


def is_in_use(snapshot: Snapshot) -> bool:
    """Return whether any project is anchored or archived. A folder of the root's name alone is not enough."""
    return bool(anchored_folders(snapshot)) or snapshot.is_folder(f"{root_folder(snapshot)}/archive/anchors")


def all_anchors(snapshot: Snapshot) -> list[Anchor]:
    return list(filter(None, (anchor_at(snapshot, folder) for folder in anchored_folders(snapshot))))


def anchor_at(snapshot: Snapshot, folder: str) -> Anchor | None:
    """Return the anchor in `folder`, or None. A README beside a seed card counts only if it is an anchor."""
    if folder not in anchored_folders(snapshot):
        return None
    seed, readme = (snapshot.document(f"{folder}/{name}") for name in (SEED, README))
    if not _is_anchor_readme(readme) and snapshot.layout.entry(f"{folder}/{SEED}"):
        readme = None
    return Anchor(folder, seed, readme) if seed or readme else None


def find(snapshot: Snapshot, name: str) -> Anchor:
    """Return the anchor with this name, or whose path ends in it. Refuse if there is none, or several."""
    known = all_anchors(snapshot)
    matches = [anchor for anchor in known if f"/{anchor.folder}".endswith(f"/{name.strip('/')}")]
    if len(matches) > 1:
        raise Refused(f"`{name}` could be {' or '.join(anchor.folder for anchor in matches)}; give the path")
    if not matches:
        names = [anchor.name for anchor in known]
        advice = suggest(name, names) if names else f"{command('anchor seed')} starts one"
        raise Refused(f"there is no anchored project `{name}`; {advice}")
    return matches[0]


def index_path(snapshot: Snapshot) -> str:
    shared = f"{root_folder(snapshot)}/_shared/INDEX.md"
    return shared if snapshot.layout.entry(shared) else f"{root_folder(snapshot)}/INDEX.md"


def task_files(snapshot: Snapshot, folder: str) -> list[str]:
    listed = snapshot.layout.listing(f"{folder}/tasks") or {}
    return sorted(f"{folder}/tasks/{name}" for name in listed if paths.is_markdown(name))


@per_layout
def files(snapshot: Snapshot) -> frozenset[str]:
    """Return the index, and each project's anchor, log and tasks. A project's other files are ordinary."""
    owned = [index_path(snapshot)]
    archived = subfolders(snapshot, f"{root_folder(snapshot)}/archive/anchors")
    for folder in anchored_folders(snapshot) + archived:
        owned += [f"{folder}/{SEED}", f"{folder}/{EVOLUTION}"]
        if _is_anchor_readme(snapshot.document(f"{folder}/{README}")):
            owned.append(f"{folder}/{README}")
        owned += task_files(snapshot, folder)
    return frozenset(filter(snapshot.layout.entry, owned))


def matching_line(document: Document, pattern: re.Pattern[str]) -> tuple[int, re.Match[str]] | None:
    """Return the number and the match of the first line that `pattern` matches whole, or None."""
    for n, line in enumerate(document.lines):
        if match := pattern.fullmatch(line):
            return n, match
    return None


def field_span(document: Document, label: str) -> Span | None:
    """Return the span of the value in a line such as `> Next: …` or `- Next: …`, or None."""
    heading = document.section_named("Status")
    lines = enumerate(document.body(heading), heading.end_line) if heading else enumerate(document.lines)
    pattern = re.compile(rf"[>*-] {label}: ?(.*?)\s*")
    matches = ((n, pattern.fullmatch(line)) for n, line in lines)
    return next((Span.on(n, *match.span(1)) for n, match in matches if match), None)


def field_value(document: Document, label: str) -> str:
    """Return the value in a line such as `> Next: …`, or an empty string if no line has this label."""
    span = field_span(document, label)
    return document.lines[span.line][span.column : span.end_column] if span else ""


def table_row_lines(document: Document, section: str) -> range | None:
    """Return the lines of the rows of a section's first table, without its header, or None."""
    if not (heading := document.section_named(section)):
        return None
    return tables.find_body(document.lines, heading.end_line, document.section_end(heading))


def paths_in_column(document: Document, section: str, index: int) -> dict[int, str]:
    """Return the paths in one column of a section's table, by line. They may be bare, code or links."""
    by_line = {}
    for line in table_row_lines(document, section) or ():
        cell = "".join(tables.split_row(document.lines[line])[index : index + 1])
        links = (link for link in document.facts.links if link.span.line == line and link.written in cell)
        path = next((link.path for link in links), None) or cell.strip("`")
        if path.strip("-—– ") and path.lower() not in ("none", "(none)", "tbd"):
            by_line[line] = path
    return by_line


def news_items(document: Document) -> list[tuple[int, str]]:
    """Return the line and the date of each item of recent news. An undated item has an empty date."""
    heading = document.section_named("Recent news")
    lines = enumerate(document.body(heading), heading.end_line) if heading else ()
    return [(n, found["date"] or "") for n, line in lines if (found := NEWS.match(line))]


def is_newest_first(items: list[tuple[int, str]]) -> bool:
    """Return whether the news runs newest first. Both orders are in use, and a tie counts as this one."""
    return not items or items[0][1] >= items[-1][1]


def surplus_news(document: Document, keep: int) -> list[Span]:
    """Return the spans of all but the newest `keep` items of news, each with the lines that continue it."""
    items = news_items(document)
    by_age = sorted(items if is_newest_first(items) else items[::-1], key=lambda item: item[1], reverse=True)
    spans = []
    for line, _ in by_age[keep:]:
        end = line + 1
        while document.line(end).startswith("  "):
            end += 1
        spans.append(Span.lines(line, end))
    return spans


def find_banner(document: Document) -> tuple[int, re.Match[str]] | None:
    """Return the line and the match of the doctor's cold-storage banner, or None."""
    for n, line in enumerate(document.lines):
        if "冷藏（" in line and (match := BANNER.match(line)):
            return n, match
    return None


def counted_lines(document: Document) -> list[int]:
    """Return the numbers of the lines that count toward a cap: all but the banner and trailing blanks."""
    last = next((n for n in reversed(range(len(document.lines))) if document.lines[n].strip()), -1)
    found = find_banner(document)
    span = banner_span(document, found[0]) if found else Span.at(0)
    return [n for n in range(last + 1) if not span.line <= n < span.end_line]


def banner_span(document: Document, line: int) -> Span:
    """Return the span of the banner on `line`, with the blank line that came with it."""
    if line and not document.lines[line - 1].strip():
        return Span.lines(line - 1, line + 1)
    return Span.lines(line, line + 1 if document.line(line + 1).strip() else line + 2)


def evolution_entries(document: Document) -> list[logs.LogEntry]:
    return logs.parse_entries(document, 0, len(document.lines))


def edit_to_add_task(document: Document, title: str, file_name: str) -> Edit | None:
    """Return the edit that adds a task's row, and the table if need be, or None if there is no place."""
    row = tables.format_row([escaping.as_text(title), f"tasks/{file_name}", "🔄"])
    if (rows := table_row_lines(document, "Status")) is not None:
        indent = document.lines[rows.start - 1].partition("|")[0]
        return document.insert_after_line(rows.stop - 1, indent + row)
    if not (label := field_span(document, "Active tasks")):
        return None
    lines = "\n".join(f"  {line}" for line in [*tables.format_header("Task", "Anchor", "Status"), row])
    return Edit(Span(label.line, label.column, *document.line_span(label.line).end), f"\n\n{lines}\n")
