"""This module gives each note's lifecycle, class and date from its path, and each record's from its text."""

import datetime
import re
from typing import TYPE_CHECKING, NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import printable
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import companions, decision_records, scope
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot, per_layout, per_snapshot

if TYPE_CHECKING:
    from agent_notes.records.collection import Collection

_DATED = lazy_regex(r"(\d{4}-\d\d-\d\d)-.+\.md", re.ASCII | re.DOTALL)


class Place(NamedTuple):
    """A `Place` says where a file stands below the notes folder, rightly or not."""

    path: str
    lifecycle: Lifecycle | None
    folders: tuple[str, ...]
    """Every folder between the notes folder and the file."""
    date: str | None
    is_record: bool = False
    """Whether it is a decision record. Its `folders` are then those that an import would give it."""

    @property
    def note_class(self) -> str:
        return self.folders[1] if len(self.folders) > 1 else ""

    @property
    def day(self) -> datetime.date | None:
        """Return the date, or None if the name has none or one that no calendar has."""
        try:
            return datetime.date.fromisoformat(self.date or "")
        except ValueError:
            return None

    def fault(self, dialect: Dialect) -> str | None:
        """Return the first thing wrong with the path: `lifecycle`, `depth`, `class`, `name`, or None."""
        if self.is_record:
            return None
        if self.lifecycle is None:
            return "lifecycle"
        if len(self.folders) != (2 if dialect.classes else 1):
            return "depth"
        if dialect.classes and self.note_class not in dialect.classes:
            return "class"
        return "name" if dialect.dated_names and not self.date else None

    def path_under(self, dialect: Dialect, lifecycle: Lifecycle) -> str:
        """Return the path that this file would have in the folder of `lifecycle`."""
        return "/".join([dialect.folder_of(lifecycle), *self.folders[1:], paths.name(self.path)])


def parse_place(dialect: Dialect, path: str) -> Place | None:
    """Parse a path into a `Place`. Return None unless it is inside a subfolder of the notes folder."""
    inner = path.removeprefix(f"{dialect.folder}/")
    *folders, name = inner.split("/")
    if not folders or inner == path:
        return None
    dated = _DATED.fullmatch(name)
    return Place(path, dialect.lifecycles.get(folders[0]), tuple(folders), dated[1] if dated else None)


def is_ignored(snapshot: Snapshot, path: str) -> bool:
    """Return whether the settings leave this path out, by the notes' `ignore` or by `exclude`."""
    dialect = snapshot.dialect
    if dialect.ignore and paths.matcher(dialect.ignore).match(path.removeprefix(f"{dialect.folder}/")):
        return True
    return scope.is_excluded(snapshot, path)


def would_be_note(snapshot: Snapshot, path: str) -> Place | None:
    """Return the place of a file that is, or is meant as, a note's main file, or None for any other."""
    if not paths.is_markdown(path) or companions.language(snapshot, path):
        return None
    found = parse_place(snapshot.dialect, path)
    if not found or is_ignored(snapshot, path):
        return None
    if not found.lifecycle or len(found.folders) > 1:
        return found
    instructions = ["AGENTS.md", "CLAUDE.md"]
    if found.lifecycle is Lifecycle.ARCHIVED:
        instructions.append("README.md")
    return None if paths.name(path) in instructions else found


@per_layout
def pages(snapshot: Snapshot) -> list[str]:
    """Return the Markdown files in the notes folder, and behind its symlinks to folders of the project."""
    layout, notes, found = snapshot.layout, snapshot.dialect.folder, list[str]()
    for path, kind in layout.walk(notes):
        if kind is EntryKind.SYMLINK and snapshot.is_folder(path):
            real = layout.real(path)
            if not (paths.leaves_root(real) or paths.within(real, notes) or paths.within(notes, real)):
                found += filter(paths.is_markdown, layout.files(path))
        elif kind is not EntryKind.FOLDER and paths.is_markdown(path):
            found.append(path)
    return found


@per_layout
def candidates(snapshot: Snapshot) -> dict[str, Place]:
    """Return the place, by path, of every main file that is meant as a note, well placed or not."""
    found = (would_be_note(snapshot, path) for path in pages(snapshot))
    return {place.path: place for place in found if place}


@per_layout
def filed(snapshot: Snapshot) -> dict[str, Place]:
    """Return the place, by path, of the main file of every well-placed note, archived ones too."""
    return {path: place for path, place in candidates(snapshot).items() if not place.fault(snapshot.dialect)}


@per_snapshot
def notes(snapshot: Snapshot) -> dict[str, Place]:
    """Return the place, by path, of every well-placed note and every decision record read in place."""
    return filed(snapshot) | records(snapshot) if decision_records.folders(snapshot) else filed(snapshot)


@per_snapshot
def records(snapshot: Snapshot) -> dict[str, Place]:
    """Return the place, by path, of the main file of every decision record that is read in place."""
    if not decision_records.folders(snapshot):
        return {}
    known, note_class, found = collection(snapshot), class_of_records(snapshot.dialect), {}
    for path in known.records:
        lifecycle, day = known.lifecycle(path), known.day(path)
        date = day.isoformat() if day else None
        found[path] = Place(path, lifecycle, (lifecycle, note_class), date, is_record=True)
    return found


@per_snapshot
def collection(snapshot: Snapshot) -> "Collection":
    """Return the project's decision records as one collection, which knows how they relate."""
    return build_collection(snapshot, decision_records.in_place(snapshot))


def build_collection(snapshot: Snapshot, files: decision_records.ClassifiedFiles) -> "Collection":
    """Build a collection of the records in `files`, which also knows the lifecycles of the notes."""
    from agent_notes.records.collection import Collection  # It takes 25 ms, and few projects have records.

    lifecycles = {path: place.lifecycle for path, place in filed(snapshot).items() if place.lifecycle}
    return Collection(files.records, files.unread, lifecycles)


def class_of_records(dialect: Dialect) -> str:
    """Return the class that decision records get: `architecture`, or else the first class, or ""."""
    return "architecture" if "architecture" in dialect.classes else next(iter(dialect.classes), "")


def describe_storage(snapshot: Snapshot) -> str:
    """Return a phrase such as "Agent Notes in .agents/notes", for how and where decisions are kept."""
    kinds = [f"Agent Notes in {snapshot.dialect.folder}"] if scope.has_notes(snapshot) else []
    if folders := decision_records.folders(snapshot):
        kinds.append(f"decision records (ADRs) in {', '.join(folder or '.' for folder in folders)}")
    return printable(" and as ".join(kinds))


def all_pages(snapshot: Snapshot) -> list[str]:
    """Return the Markdown files in the notes folder, and each language of each decision record."""
    known, record_pages = records(snapshot), decision_records.pages(snapshot)
    in_place = [path for path in record_pages if companions.main_file(snapshot, path) in known]
    return [*pages(snapshot), *in_place] if in_place else pages(snapshot)


def note_pattern(dialect: Dialect, lifecycle: Lifecycle | None = None) -> str:
    """Return the form of a note's path for messages, such as `proposed/<class>/yyyy-mm-dd-topic.md`."""
    folder = dialect.folders[lifecycle] if lifecycle else "<lifecycle>"
    name = "yyyy-mm-dd-topic.md" if dialect.dated_names else "topic.md"
    return f"{folder}/<class>/{name}" if dialect.classes else f"{folder}/{name}"
