"""An `Outline` holds a record's title and its sections, each with the role that its heading gives it."""

from typing import NamedTuple

from agent_notes.files.document import Document
from agent_notes.markdown.facts import Heading
from agent_notes.records.words import LABELS, Vocabulary

CORE_ROLES = ("problem", "decision")
OPTION_ROLES = ("options", "alternatives", "arguments", "comparison")
HEADER_ROLES = (*(kind for kind in LABELS if kind != "reason"), "metadata")


class Section(NamedTuple):
    role: str | None
    """The kind of its heading, such as `decision`, or None if the heading is in no known words."""
    heading: Heading
    end: int

    @property
    def lines(self) -> range:
        return range(self.heading.line, self.end)

    @property
    def body(self) -> range:
        return range(self.heading.end_line, self.end)


class Outline:
    def __init__(self, document: Document, words: Vocabulary) -> None:
        headings = [heading for heading in document.facts.headings if not heading.nested]
        roles = {heading: words.heading_kind(heading.text) for heading in headings}
        self.title = _find_title(roles)
        rest = [heading for heading in headings if heading is not self.title]
        core = [heading.level for heading in rest if roles[heading] in CORE_ROLES]
        self.level = min(core or [heading.level for heading in rest] or [2])
        """The heading level of the sections."""
        first = next((heading.line for heading in rest if heading.level <= self.level), 0)
        tops = [top for top in headings if top.level <= self.level or top.line < first or top is self.title]
        start, *ends = [*(heading.line for heading in tops), len(document.lines)]
        self.preamble = list(range(document.facts.body_line, start))
        """The lines that are under no heading but the title."""
        self.sections: list[Section] = []
        for heading, end in zip(tops, ends, strict=True):
            if heading is self.title:
                self.preamble += range(heading.end_line, end)
            else:
                self.sections.append(Section(roles[heading], heading, end))
        by_heading = {section.heading: section for section in self.sections}
        self.parts = [
            by_heading.get(heading) or Section(roles[heading], heading, document.section_end(heading))
            for heading in rest
        ]
        """The sections, and all their subsections."""
        self._proposed = words.pattern("proposed")

    def section(self, role: str) -> Section | None:
        """Return the first section with a role, or None. A Decision counts before any Proposal."""
        found = (section for section in self.sections if section.role == role)
        return min(found, key=lambda section: bool(self._proposed.search(section.heading.text)), default=None)

    def part(self, role: str) -> Section | None:
        """Return the section with a role, or else the first subsection with it, or None."""
        return self.section(role) or next((part for part in self.parts if part.role == role), None)

    def subsections(self, section: Section) -> list[Section]:
        """Return the sections one level below a section."""
        inside = [part for part in self.parts if section.heading.line < part.heading.line < section.end]
        level = min((part.heading.level for part in inside), default=0)
        return [part for part in inside if part.heading.level == level]

    def lines_above_subsections(self, section: Section) -> range:
        inner = self.subsections(section)
        return range(section.body.start, inner[0].heading.line if inner else section.end)


def _find_title(roles: dict[Heading, str | None]) -> Heading | None:
    """Return the only first-level heading, wherever it stands, or else a first heading that is no section."""
    first = next(iter(roles), None)
    highest = [heading for heading in roles if heading.level == 1]
    if len(highest) == 1 and not roles[highest[0]]:
        return highest[0]
    if first is None or not roles[first]:
        return first
    if highest == [first] and any(roles[other] in CORE_ROLES for other in roles if other is not first):
        return first  # A title may open with the word of a section, as “Context propagation” does.
    for heading, role in roles.items():
        if role not in HEADER_ROLES:
            return heading if heading.level == 1 and not role else None
    return None
