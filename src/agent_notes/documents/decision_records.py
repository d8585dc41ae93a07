"""This module finds a project's folders of architecture decision records (ADRs), and the records in them."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import companions, presence
from agent_notes.files import confinement
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, all_files, per_layout, per_snapshot
from agent_notes.markdown.text import decode_for_search

if TYPE_CHECKING:
    from agent_notes.records.record import Record

USUAL_PARENTS = ("", "doc", "docs", "docs/architecture")
USUAL_NAMES = ("adr", "adrs", "decisions")
TOOLS_FILES = {
    ".adr-dir": r"\A\s*(\S[^\r\n]*)",
    ".log4brains.yml": r"""adrFolder:[ \t]*["']?([^"'#\r\n}]+)""",
    "adrs.toml": r"""(?m)^[ \t]*adr_dir[ \t]*=[ \t]*["']([^"'\r\n]+)""",
}
"""The settings of other tools, each with the pattern that finds the folders that it names."""

_OTHER_MARKUP = (".rst", ".adoc", ".asciidoc", ".mdx", ".markdown", ".org", ".txt", ".html", ".docx", ".pdf")
_NOT_RECORDS = ("toc.md", "summary.md", "agents.md", "claude.md", "contributing.md", "changelog.md")
LIKELY_FOLDER = lazy_regex(
    r"(?:^|/)(?:adrs?|(?:architecture[-_]?)?decisions?(?:[-_]?(?:records?|log))?)(?=/|\Z)", re.IGNORECASE
)
NUMBERED = lazy_regex(r"(?:[a-z-]*adr[a-z_-]*)?\d{3,}[-_. ].*\.md", re.IGNORECASE)
_CITED_NUMBER = lazy_regex(r"(?<![A-Za-z])ADR[-_ #]{0,2}(\d{1,5})(?!\d)")


class ClassifiedFiles(NamedTuple):
    """The files of some folders, by kind. A translation or sidecar goes with its main file, unlisted."""

    records: "dict[str, Record]"
    unread: dict[str, str]
    """The files that may be meant as records but are not, each with a reason worded to follow its name."""
    others: list[str]
    """The indexes, templates, pictures and the like."""


@per_layout
def folders(snapshot: Snapshot) -> list[str]:
    """Return the folders of records, as named by the settings, or else another tool's, or the usual ones."""
    if (named := snapshot.settings.records.folders) is not None:
        return _resolve_existing_folders(snapshot, named)
    found = _resolve_existing_folders(snapshot, named_by_tools(snapshot))
    if not found:
        found = _resolve_existing_folders(snapshot, _usual_folders(snapshot))
    return [folder for folder in found if _holds_records(snapshot, folder)]


def _holds_records(snapshot: Snapshot, folder: str) -> bool:
    """Return whether a folder has a record. A numbered file that fails counts, so that the user hears why."""
    reasons = ((path, _why_no_record(snapshot, path)) for path in _included_files(snapshot, folder))
    return any(why is None or (why and NUMBERED.fullmatch(paths.name(path))) for path, why in reasons)


def named_by_tools(snapshot: Snapshot) -> Iterator[str]:
    """Yield each folder of records that the settings of another ADR tool name, whether or not it exists."""
    for path, pattern in TOOLS_FILES.items():
        if snapshot.layout.entry(path):
            for written in re.findall(pattern, decode_for_search(snapshot.data(path))):
                yield paths.resolve("", written.strip().replace("\\", "/").replace("\0", ""))


def _usual_folders(snapshot: Snapshot) -> Iterator[str]:
    """Yield each existing entry that has a usual name and place for ADRs, such as `docs/adr`."""
    for parent in USUAL_PARENTS:
        names = sorted(name for name in snapshot.layout.listing(parent) or () if name.lower() in USUAL_NAMES)
        yield from (paths.join(parent, name) for name in names)


def is_in_usual_folder(path: str) -> bool:
    usual = (paths.join(parent, name) for parent in USUAL_PARENTS for name in USUAL_NAMES)
    return any(path.lower().startswith(f"{folder}/") for folder in usual)


def _resolve_existing_folders(snapshot: Snapshot, named: Iterable[str]) -> list[str]:
    """Return the real paths of those named folders that exist inside the project and outside `.git`."""
    real = dict.fromkeys(map(snapshot.layout.real, named))
    inside = (path for path in real if not paths.leaves_root(path) and not confinement.enters_git(path))
    return [folder for folder in inside if snapshot.is_folder(folder)]


def files_in(snapshot: Snapshot, folder: str) -> list[str]:
    """Return the unignored files below a folder, less notes, anchors, work and the root's hidden entries."""
    ours = (snapshot.dialect.folder, snapshot.settings.anchors.folder, paths.WORK)
    files = snapshot.layout.files(folder) if folder else [p for p in all_files(snapshot) if p[0] != "."]
    others = (path for path in files if not any(paths.within(path, home) for home in ours))
    return [path for path in others if not presence.is_ignored(snapshot, path)]


@per_layout
def _included_files(snapshot: Snapshot, folder: str) -> list[str]:
    return list(filterfalse(paths.matcher(snapshot.settings.exclude).match, files_in(snapshot, folder)))


@per_layout
def _files_in_record_folders(snapshot: Snapshot) -> list[str]:
    files = (path for folder in folders(snapshot) for path in _included_files(snapshot, folder))
    return list(dict.fromkeys(files))


@per_layout
def pages(snapshot: Snapshot) -> dict[str, None]:
    """Return the Markdown files in the records' folders, whatever they hold."""
    return dict.fromkeys(filter(paths.is_markdown, _files_in_record_folders(snapshot)))


def is_record(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file is a record that is read in place, or a translation of one."""
    return path in pages(snapshot) and _why_no_record(snapshot, companions.main_file(snapshot, path)) is None


@per_snapshot
def in_place(snapshot: Snapshot) -> ClassifiedFiles:
    """Return the files of the project's folders of records, classified into records and the rest."""
    return classify_files(snapshot, _files_in_record_folders(snapshot))


def classify_files(snapshot: Snapshot, files: Iterable[str]) -> ClassifiedFiles:
    """Sort files into records, those that should be but cannot be read, and others. Skip translations."""
    classified = ClassifiedFiles({}, {}, [])
    for path in files:
        main = companions.main_file(snapshot, path)
        if main != path and snapshot.layout.entry(main):
            continue
        if (why := _why_no_record(snapshot, path)) is None and (record := read(snapshot, path)):
            classified.records[path] = record
        elif why:
            classified.unread[path] = why
        else:
            classified.others.append(path)
    return classified


@per_layout
def _record_cache(_: Snapshot) -> "dict[str, Record]":
    """Return the records read so far, by path, so that a keystroke does not have them all read again."""
    return {}


def read(snapshot: Snapshot, path: str) -> "Record | None":
    """Return any Markdown file parsed as a record, or None if it cannot be read."""
    # The reader takes 25 ms to import, and most projects have no records.
    from agent_notes.records.record import Record

    known, document = _record_cache(snapshot), snapshot.document(path)
    if not document:
        return None
    if path not in known or known[path].document.data != document.data:
        known[path] = Record(document, snapshot.settings.records.words)
    return known[path]


def _why_no_record(snapshot: Snapshot, path: str) -> str | None:
    """Return why a file is no record: None if it is one, and empty if nobody would take it for one."""
    from agent_notes.records import names  # It takes 2 ms to import, and few projects have records.

    name = names.stem(path)
    is_numbered = bool(names.number_in_name(name)) or names.is_dated(name)
    if paths.name(path).lower() in _NOT_RECORDS or names.is_template(path):
        return ""
    if (not is_numbered or names.is_index(path)) and _is_attachment(snapshot, path):
        return ""
    if not paths.is_markdown(path):
        return "does not end in `.md`" if path.lower().endswith((*_OTHER_MARKUP, ".md")) else ""
    if snapshot.layout.entry(path) is EntryKind.SYMLINK:
        return "" if paths.parent(snapshot.layout.real(path)) == paths.parent(path) else "is a symlink"
    if problem := snapshot.problem(path):
        return problem.cause
    if companions.language(snapshot, path):
        return "is a translation whose main file is missing"
    record = read(snapshot, path)
    assert record
    if names.mentions_template(path) and record.status_kind == "unknown":
        return ""
    if names.is_index(path):
        if _copies_an_index(snapshot, path):
            return ""
        return None if (is_numbered or record.has_known_sections) and _has_own_folder(snapshot, path) else ""
    if record.status or record.has_known_sections or (is_numbered and record.has_text):
        return None
    return "has no status, and no section such as Context or Decision"


def _is_attachment(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file lies beside or below a record that has a numbered folder to itself."""
    from agent_notes.records import names  # It takes 2 ms to import, and few projects have records.

    for folder in paths.upward(paths.parent(path)):
        if number := names.number_in_name(paths.name(folder)):
            beside = snapshot.layout.listing(folder) or ()
            in_names = (names.number_in_name(name) for name in beside if paths.is_markdown(name))
            numbers = {found.key for found in in_names if found}
            if numbers == {number.key}:
                return True
            return not numbers and not names.is_index(path) and any(map(names.is_index, beside))
    return False


def _copies_an_index(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file has the same bytes as the `index.md` beside it."""
    # A site shows a folder's `index.md` and GitHub its README, so some teams keep the same text in both.
    index = paths.join(paths.parent(path), "index.md")
    is_file = snapshot.layout.entry(index) is EntryKind.FILE  # A symlink to the README is no record itself.
    return path != index and is_file and snapshot.data(index) == snapshot.data(path)


def _has_own_folder(snapshot: Snapshot, index: str) -> bool:
    """Return whether a README stands for one decision, and not for a folder of them."""
    folder = paths.parent(index)
    beside = snapshot.layout.listing(folder) or ()
    return not LIKELY_FOLDER.fullmatch(paths.name(folder)) and not any(map(NUMBERED.fullmatch, beside))


def cited_in(snapshot: Snapshot, text: str) -> list[str]:
    """Return the records that a text names by path, or by a number such as `ADR-7` that only one has."""
    if not folders(snapshot):
        return []
    records = [path for path in in_place(snapshot).records if path in text]
    for digits in dict.fromkeys(_CITED_NUMBER.findall(text)):
        numbered = with_number(snapshot, int(digits))
        if len(numbered) == 1:
            records += numbered
    return records


def with_number(snapshot: Snapshot, number: int) -> list[str]:
    records = in_place(snapshot).records.items()
    return [path for path, record in records if record.number and record.number.key == (number,)]
