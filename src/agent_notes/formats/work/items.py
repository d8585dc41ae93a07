"""This module finds and reads work items. An item is a folder with a plan, a build, or both."""

import datetime
import os
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing
from agent_notes.documents import presence
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.lint import logs
from agent_notes.markdown import front_matter
from agent_notes.markdown.front_matter import Field

FOLDER = paths.WORK
README = f"{FOLDER}/README.md"
TODO = f"{FOLDER}/TODO.md"
OPEN = f"{FOLDER}/open"
ARCHIVE = f"{FOLDER}/archive"

STATUSES = {
    "plan": ("draft", "ready", "done", "cancelled"),
    "build": ("todo", "in_progress", "blocked", "done", "cancelled"),
}
ALL_STATUSES = tuple(dict.fromkeys(status for statuses in STATUSES.values() for status in statuses))
FINISHED = ("done", "cancelled")
NAME = lazy_regex(r"([0-7][0-9A-HJKMNP-TV-Z]{25})-.+", re.DOTALL)
UNCHECKED = lazy_regex(r"\s*[-*+] \[ \]\s*(\S.*)")

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


class Sheet(NamedTuple):
    """An item's `plan.md` or `build.md`."""

    kind: str
    document: Document
    fields: dict[str, Field]

    def get(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    def unchecked(self, name: str) -> list[tuple[int, str]]:
        """Return the line and the text of each unticked box in the section `name` and its subsections."""
        document, heading = self.document, self.document.section_named(name)
        if not heading:
            return []
        matches = enumerate(map(UNCHECKED.match, document.body(heading)), heading.end_line)
        return [(n, match[1].strip()) for n, match in matches if match and not document.in_code(n)]


class Item(NamedTuple):
    folder: str
    plan: Sheet | None
    build: Sheet | None

    @property
    def name(self) -> str:
        return paths.name(self.folder)

    @property
    def id(self) -> str:
        return self.name.partition("-")[0]

    @property
    def sheets(self) -> list[Sheet]:
        return [sheet for sheet in (self.plan, self.build) if sheet]

    @property
    def title(self) -> str:
        titles = [sheet.get("title") for sheet in self.sheets if sheet.get("title")]
        return titles[0] if titles else self.name.partition("-")[2] or self.name

    @property
    def status(self) -> str:
        """Return the build's status, or the plan's if there is no build."""
        return self.sheets[-1].get("status") if self.sheets else ""


def log_entries(document: Document) -> list[logs.LogEntry]:
    heading = document.section_named("Execution Log")
    return logs.parse_entries(document, heading.line, document.section_end(heading)) if heading else []


def folders(snapshot: Snapshot, home: str) -> list[str]:
    """Return the items' folders in `home` (`OPEN` or `ARCHIVE`), less those that git would not keep."""
    listed = snapshot.layout.listing(home) or {}
    names = (name for name in sorted(listed, key=paths.locale_order) if listed[name] is EntryKind.FOLDER)
    return [f"{home}/{name}" for name in names if presence.presence_of(snapshot, f"{home}/{name}", home)]


def files(snapshot: Snapshot) -> list[str]:
    """Return the Markdown files that the `work` gate reads."""
    sheets = (f"{folder}/{kind}.md" for folder in folders(snapshot, OPEN) for kind in STATUSES)
    return [path for path in (README, TODO, *sheets) if snapshot.layout.entry(path)]


def read(snapshot: Snapshot, folder: str) -> Item:
    def read_sheet(kind: str) -> Sheet | None:
        document = snapshot.document(f"{folder}/{kind}.md")
        return Sheet(kind, document, front_matter.read(document.lines)) if document else None

    return Item(folder, read_sheet("plan"), read_sheet("build"))


@per_snapshot
def open_items(snapshot: Snapshot) -> list[Item]:
    return [read(snapshot, folder) for folder in folders(snapshot, OPEN)]


def items_for_index(snapshot: Snapshot) -> list[Item]:
    """Return the open items as the index may tell of them, which is without any file that git ignores."""

    def unless_ignored(sheet: Sheet | None) -> Sheet | None:
        return sheet if sheet and presence.presence_of(snapshot, sheet.document.path, README) else None

    return [
        Item(item.folder, unless_ignored(item.plan), unless_ignored(item.build))
        for item in open_items(snapshot)
    ]


def find(snapshot: Snapshot, wanted: str) -> Item:
    """Return the open item that `wanted` names by its id, a path in it, or a unique part of its name."""
    inside = re.search(r"(?:^|/)(?:open|archive)/([^/]+)", wanted.replace("\\", "/"))
    part = re.sub(r"^(?:plan|build)-(?=\w{26}$)", "", (inside[1] if inside else wanted).casefold())
    matches = [item for item in open_items(snapshot) if part and part in item.name.casefold()]
    matches = [item for item in matches if part == item.name.partition("-")[2]] or matches
    if len(matches) > 1:
        choices = listing([item.name for item in matches])
        raise Refused(f"`{wanted}` matches {len(matches)} items; name one of them:{choices}")
    if not matches:
        for name in snapshot.layout.listing(OPEN) or ():
            if part and part in name.casefold() and presence.is_ignored(snapshot, f"{OPEN}/{name}"):
                raise Refused(f"git ignores {OPEN}/{name}, so it is no open item; `git add -f` makes it one")
        if part and any(part in paths.name(folder).casefold() for folder in folders(snapshot, ARCHIVE)):
            raise Refused(f"`{wanted}` is already archived")
        raise Refused(f"no open item matches `{wanted}`; {command('work list')} shows them")
    return matches[0]


def new_id(now: datetime.datetime) -> str:
    """Return a random id for an item: a UUIDv7 in Crockford's base 32."""
    high, low = divmod(int.from_bytes(os.urandom(10)) >> 6, 1 << 62)
    number = int(now.timestamp() * 1000) << 80 | 0x7 << 76 | high << 64 | 0b10 << 62 | low
    return "".join(_CROCKFORD[number >> shift & 31] for shift in range(125, -1, -5))


def timestamp(now: datetime.datetime) -> str:
    return now.astimezone(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_timestamp(text: str) -> datetime.datetime | None:
    """Return the time in an RFC 3339 timestamp, or None if `text` is not one."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", text.upper()):
        return None
    try:
        return datetime.datetime.fromisoformat(text.upper())
    except ValueError:
        return None
