"""A dialect says how one team spells its notes. Every gate, transition, template and completion reads it."""

import datetime
import re
from enum import StrEnum
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex


class Lifecycle(StrEnum):
    PROPOSED = "proposed"
    IMPLEMENTED = "implemented"
    REJECTED = "rejected"
    ARCHIVED = "archived"
    UNKNOWN = "unknown"
    """Only a decision record can have this lifecycle, when its status cannot be read."""


FILED_LIFECYCLES = (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED, Lifecycle.REJECTED, Lifecycle.ARCHIVED)
"""The lifecycles that have a folder."""


# A section is known by its English name, whatever a dialect calls it.
PROBLEM = "Problem"
PROPOSAL = "Proposal"
DECISION = "Decision"
ALTERNATIVES = "Alternatives considered"
ACCEPTANCE = "Acceptance criteria"
RISKS = "Risks"
CONSEQUENCES = "Consequences"

Names = tuple[str, ...]

# These are the defaults. An archived note keeps the status and the sections that it had.
_REQUIRED: dict[Lifecycle, Names] = {
    Lifecycle.PROPOSED: (PROPOSAL, ALTERNATIVES, ACCEPTANCE, RISKS),
    Lifecycle.IMPLEMENTED: (DECISION, ALTERNATIVES, CONSEQUENCES),
    Lifecycle.REJECTED: (PROPOSAL, ALTERNATIVES),
}
_STATUSES: dict[Lifecycle, Names] = {lifecycle: (lifecycle.value,) for lifecycle in _REQUIRED}
_FOLDERS = {lifecycle: lifecycle.value for lifecycle in FILED_LIFECYCLES}

_NUMBER = lazy_regex(r"(?:\d+(?:\.\d+)*[.)、．]?|[一二三四五六七八九十]+[、.．])\s*")


class Dialect(Struct, frozen=True, rename="kebab", dict=True):
    """The `[notes]` table of the settings, which docs/settings.md describes key by key."""

    folder: str = ".agents/notes"
    classes: Names = ("feature", "bug-fix", "simplification", "architecture", "process", "testing")
    classes_file: str = ""
    folders: dict[Lifecycle, str] = field(default_factory=_FOLDERS.copy)
    ignore: Names = ()
    dated_names: bool = True
    translations: Names = ("zh",)
    require_translations: bool = False
    language: Literal["en", "zh"] = "en"

    title_prefix: str = "Agent Note: "
    status_label: str = "Status: "
    statuses: dict[Lifecycle, Names] = field(default_factory=_STATUSES.copy)
    reason_separators: Names = (" — ",)
    archived_label: str = "Archived: "
    header_lines: Names = ()
    front_matter: bool = False
    status_in_front_matter: bool = False

    opening: Names = (PROBLEM,)
    required: dict[Lifecycle, Names] = field(default_factory=_REQUIRED.copy)
    banned: Names = (PROPOSAL, "Plan", "Migration plan", ACCEPTANCE)
    headings: dict[str, Names] = {}
    numbered_headings: bool = False
    exempt_before: datetime.date | None = None

    sealed: bool = True
    manifest: Literal["an-archive-manifest.json", "manifest.json", "manifest.sha256"] = (
        "an-archive-manifest.json"
    )

    def folder_of(self, lifecycle: Lifecycle) -> str:
        return paths.join(self.folder, self.folders[lifecycle])

    @cached_property
    def lifecycles(self) -> dict[str, Lifecycle]:
        """The lifecycle of each folder, by the folder's name."""
        return {folder: lifecycle for lifecycle, folder in reversed(self.folders.items())}

    @property
    def archive(self) -> str:
        return self.folder_of(Lifecycle.ARCHIVED)

    @property
    def allows_front_matter(self) -> bool:
        return self.front_matter or self.status_in_front_matter

    def status_line(self, lifecycle: Lifecycle, reason: str = "", word: str | None = None) -> str:
        """Return a lifecycle's status line, with `reason` if rejected. `word` replaces the usual word."""
        line = self.status_label + (word or self.statuses[lifecycle][0])
        return line + self.reason_separators[0] + reason if lifecycle is Lifecycle.REJECTED else line

    def is_status_line(self, line: str) -> bool:
        return line.startswith(self.status_label.rstrip())

    def is_header_line(self, line: str) -> bool:
        """Return whether `line` starts like one of `header_lines`, in which `*` stands for any text."""
        return any(re.match(".*".join(map(re.escape, start.split("*"))), line) for start in self.header_lines)

    def spellings(self, section: str) -> Names:
        """Return the headings that a section may have. The first is the one that is written."""
        return self.headings.get(section, (section,))

    def unnumbered(self, title: str) -> str:
        """Return a heading's title without its leading number, if the dialect numbers its headings."""
        number = _NUMBER.match(title) if self.numbered_headings else None
        return title[number.end() :] if number else title

    def is_section(self, title: str, section: str) -> bool:
        return self.unnumbered(title) in self.spellings(section)

    def banned_as(self, title: str) -> str | None:
        """Return the banned section whose name `title` begins with, or None."""
        found = self._banned_heading_pattern.match(self.unnumbered(title))
        return self.banned[found.lastindex - 1] if found and found.lastindex else None

    @cached_property
    def _banned_heading_pattern(self) -> re.Pattern[str]:
        groups = (f"({'|'.join(map(re.escape, self.spellings(section)))})" for section in self.banned)
        # Only scripts that put spaces between words have whole words to match.
        return re.compile(rf"(?:{'|'.join(groups)})(?a:(?<!\w)|(?!\w))", re.IGNORECASE)

    @cached_property
    def loose_status_label(self) -> re.Pattern[str]:
        """Return a pattern for the status label in any letter case, spacing, emphasis or width of colon."""
        word = re.escape(self.status_label.rstrip(" :："))
        decorated = rf" {{0,3}}(?:[-*>] )?[*_]{{0,2}}{word}[*_]{{0,2}}\s*[:：](?:[*_]{{1,2}}(?!\w))?\s*"
        return re.compile(rf"{decorated}|{re.escape(self.status_label)}", re.IGNORECASE)
