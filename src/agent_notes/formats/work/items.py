"""A work item: a folder with a plan, a build, or both."""

import datetime
import os
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import Refused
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
README, TODO, OPEN, ARCHIVE = (f"{FOLDER}/{name}" for name in ("README.md", "TODO.md", "open", "archive"))

STATUSES = {
    "plan": ("draft", "ready", "done", "cancelled"),
    "build": ("todo", "in_progress", "blocked", "done", "cancelled"),
}
ALL_STATUSES = tuple(dict.fromkeys(status for own in STATUSES.values() for status in own))
FINISHED = ("done", "cancelled")
NAME = re.compile(r"([0-7][0-9A-HJKMNP-TV-Z]{25})-.+", re.DOTALL)
UNCHECKED = re.compile(r"\s*[-*+] \[ \]\s*(\S.*)")

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


class Sheet(NamedTuple):
    """An item's `plan.md` or `build.md`."""

    kind: str
    document: Document
    fields: dict[str, Field]

    def get(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    def unchecked(self, name: str) -> list[tuple[int, str]]:
        """The open boxes of a section, its subsections included."""
        document, heading = self.document, self.document.section_named(name)
        lines = range(heading.end_line, document.section_end(heading)) if heading else ()
        return [
            (n, found[1].strip())
            for n in lines
            if (found := UNCHECKED.match(document.lines[n])) and not document.in_code(n)
        ]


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
        return next(
            filter(None, (sheet.get("title") for sheet in self.sheets)),
            self.name.partition("-")[2] or self.name,
        )

    @property
    def status(self) -> str:
        """The build's, where there is one."""
        return self.sheets[-1].get("status") if self.sheets else ""


def is_in_use(snapshot: Snapshot) -> bool:
    return snapshot.is_folder(FOLDER)


def log_entries(document: Document) -> list[logs.Entry]:
    heading = document.section_named("Execution Log")
    return logs.entries(document, heading.line, document.section_end(heading)) if heading else []


def folders(snapshot: Snapshot, home: str) -> list[str]:
    listed = snapshot.layout.listing(home) or {}
    return [
        f"{home}/{name}"
        for name in sorted(listed, key=paths.locale_order)
        if listed[name] is EntryKind.FOLDER and presence.of(snapshot, f"{home}/{name}", home)
    ]


def files(snapshot: Snapshot) -> list[str]:
    """The Markdown files that the `work` gate reads."""
    sheets = (f"{folder}/{kind}.md" for folder in folders(snapshot, OPEN) for kind in STATUSES)
    return [path for path in (README, TODO, *sheets) if snapshot.layout.entry(path)]


def read(snapshot: Snapshot, folder: str) -> Item:
    def sheet(kind: str) -> Sheet | None:
        document = snapshot.document(f"{folder}/{kind}.md")
        return Sheet(kind, document, front_matter.read(document.lines)) if document else None

    return Item(folder, sheet("plan"), sheet("build"))


@per_snapshot
def open_items(snapshot: Snapshot) -> list[Item]:
    return [read(snapshot, folder) for folder in folders(snapshot, OPEN)]


def indexed(snapshot: Snapshot) -> list[Item]:
    """Return the open items as the index may tell of them, which is without any file that git ignores."""

    def shared(sheet: Sheet | None) -> Sheet | None:
        return sheet if sheet and presence.of(snapshot, sheet.document.path, README) else None

    return [Item(item.folder, shared(item.plan), shared(item.build)) for item in open_items(snapshot)]


def find(snapshot: Snapshot, wanted: str) -> Item:
    """`wanted` is an open item's id, a path in it, or a part of its folder's name that only it has."""
    inside = re.search(r"(?:^|/)(?:open|archive)/([^/]+)", wanted.replace("\\", "/"))
    part = re.sub(r"^(?:plan|build)-(?=\w{26}$)", "", (inside[1] if inside else wanted).casefold())
    matches = [item for item in open_items(snapshot) if part and part in item.name.casefold()]
    matches = [item for item in matches if part == item.name.partition("-")[2]] or matches
    if len(matches) > 1:
        raise Refused(
            f"`{wanted}` matches {len(matches)} items; "
            f"name one of them:{listing([item.name for item in matches])}"
        )
    if not matches:
        for name in snapshot.layout.listing(OPEN) or ():
            if part and part in name.casefold() and presence.is_ignored(snapshot, f"{OPEN}/{name}"):
                raise Refused(f"git ignores {OPEN}/{name}, so it is no open item; `git add -f` makes it one")
        is_archived = part and any(
            part in name.casefold() for name in map(paths.name, folders(snapshot, ARCHIVE))
        )
        raise Refused(
            f"`{wanted}` is already archived"
            if is_archived
            else f"no open item matches `{wanted}`; {command('work list')} shows them"
        )
    return matches[0]


def new_id(now: datetime.datetime) -> str:
    """A UUIDv7 in Crockford's base 32."""
    high, low = divmod(int.from_bytes(os.urandom(10)) >> 6, 1 << 62)
    number = int(now.timestamp() * 1000) << 80 | 0x7 << 76 | high << 64 | 0b10 << 62 | low
    return "".join(_CROCKFORD[number >> shift & 31] for shift in range(125, -1, -5))


def timestamp(now: datetime.datetime) -> str:
    return now.astimezone(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_timestamp(text: str) -> datetime.datetime | None:
    try:
        is_rfc_3339 = re.fullmatch(
            r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", text.upper()
        )
        return datetime.datetime.fromisoformat(text.upper()) if is_rfc_3339 else None
    except ValueError:
        return None
