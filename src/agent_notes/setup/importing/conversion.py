"""Writes a record's own lines in the order and under the headings of a note."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.config.dialect import (
    ALTERNATIVES,
    CONSEQUENCES,
    DECISION,
    PROBLEM,
    PROPOSAL,
    Dialect,
    Lifecycle,
)
from agent_notes.formats.notes import languages, skeleton
from agent_notes.markdown import escaping
from agent_notes.markdown.facts import Heading
from agent_notes.setup.importing import options
from agent_notes.setup.importing.records import Record, Section, role_of

PROVENANCE = "Imported record"
_ITEM = re.compile(r" ?(?:[-*+]|\d+[.)])\s+")


class Line(NamedTuple):
    text: str
    heading: Heading | None = None
    """The record's own heading that this line is, or stands for."""


Lines = list[Line]
_BLANK = Line("")


class Conversion:
    def __init__(self, record: Record, dialect: Dialect, lifecycle: Lifecycle, archived: str = "") -> None:
        """`archived` is the day, for a record that goes into the archive."""
        self.record = record
        self.replaced = [record.written_title]
        """The record's words that are headings or labels, and that the note has others for."""
        self.is_choice_unknown = False
        self._dialect = dialect
        self._lifecycle = Lifecycle.IMPLEMENTED if lifecycle is Lifecycle.ARCHIVED else lifecycle
        self._document = record.document
        self._headings = {
            heading.line: heading for heading in self._document.facts.headings if not heading.nested
        }
        self._moved: set[int] = set()
        self._has_sections = any(section.role not in ("status", "date") for section in record.sections)
        self.lines = _trimmed([*self._header(archived), *self._body(), *self._provenance()])

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def _header(self, archived: str) -> Lines:
        record, dialect = self.record, self._dialect
        number = f"ADR-{record.number}: " if record.number else ""
        status = dialect.status_line(self._lifecycle, record.reason() or "the reason is not recorded")
        dated = [Line(dialect.archived_label + archived)] if archived and dialect.archived_label else []
        self._moved.update(number for number, _ in self._fields())
        title = Line(f"# {dialect.title_prefix}{number}{record.title}", record.title_heading)
        if record.title_heading:
            self.replaced.append(record.title_heading.title)
        return [
            title,
            _BLANK,
            Line(status),
            *dated,
            _BLANK,
            *_spaced(self._copy(record.preamble if self._has_sections else ())),
        ]

    def _fields(self) -> list[tuple[int, re.Match[str]]]:
        """Those that are whole on their lines, and not a sentence's start."""
        found = dict(self.record.fields())
        ends = (
            number
            for number in found
            if number + 1 in found or self._document.line(number + 1).strip()[:1] in ("", "#")
        )
        return [(number, found[number]) for number in ends if found[number]["value"]]

    def _body(self) -> Lines:
        record, dialect = self.record, self._dialect
        verdict = DECISION if self._lifecycle is Lifecycle.IMPLEMENTED else PROPOSAL
        roles = {
            PROBLEM: "problem",
            verdict: "decision",
            ALTERNATIVES: "alternatives",
            CONSEQUENCES: "consequences",
        }
        own = {name: section for name, role in roles.items() if (section := record.section(role))}
        # These take lines from other sections, and so come first.
        taken = {
            ALTERNATIVES: self._losers(),
            CONSEQUENCES: [] if CONSEQUENCES in own else self._inner_consequences(),
        }
        others = [
            section
            for section in record.sections
            if section not in own.values() and section.role not in ("status", "date")
        ]
        plans = [
            section for section in others if verdict == DECISION and dialect.banned_as(section.heading.title)
        ]
        taken[verdict] = [line for section in plans for line in self._section(section, deeper=1)]
        taken[verdict] += [] if self._has_sections else _spaced(self._copy(record.preamble))
        free = [section for section in others if section not in plans]
        early = [
            section for section in free if verdict in own and section.heading.line < own[verdict].heading.line
        ]
        lines: Lines = []
        for name in dict.fromkeys(
            [*skeleton.section_names(dialect, self._lifecycle), *own, *filter(taken.get, taken)]
        ):
            lines += (line for section in early for line in self._section(section)) if name == verdict else ()
            lines += self._named(name, own.get(name), taken.get(name, []))
        return lines + [line for section in free if section not in early for line in self._section(section)]

    def _named(self, name: str, section: Section | None, more: Lines) -> Lines:
        body = _spaced(self._copy(range(section.heading.end_line, section.end))) if section else []
        self.replaced += [section.heading.title] if section else []
        missing = [Line(languages.phrase(self._dialect, "not-recorded")), _BLANK]
        heading = Line(f"## {self._dialect.spellings(name)[0]}", section.heading if section else None)
        return [heading, _BLANK, *([*body, *more] or missing)]

    def _section(self, section: Section, deeper: int = 0) -> Lines:
        body = _spaced(self._copy(range(section.heading.end_line, section.end), deeper))
        if not body and any(number in self._moved for number in range(section.heading.line, section.end)):
            self.replaced.append(section.heading.title)  # All that it held has moved.
            return []
        return [*self._copy([section.heading.line], deeper), _BLANK, *body]

    def _copy(self, numbers: Iterable[int], deeper: int = 0) -> Lines:
        """Those that have not moved elsewhere. A heading's depth is made to fit."""
        lines, underlines = (
            [],
            {
                line
                for heading in self._headings.values()
                for line in range(heading.line + 1, heading.end_line)
            },
        )
        for number in numbers:
            text = self._document.lines[number]
            if number in self._moved or number in underlines:
                continue
            if heading := self._headings.get(number):
                level = min(6, max(2, heading.level - self.record.level + 2) + deeper)
                lines.append(Line(f"{'#' * level} {' '.join(heading.title.split())}", heading))
            elif self._dialect.is_status_line(text) and not self._document.in_code(number):
                lines.append(Line(f"- {text}"))  # Only the header may start a line so.
            else:
                lines.append(Line(text))
        return lines

    def _take(self, start: int, end: int) -> Lines:
        lines = _spaced(self._copy(range(start, end)))
        self._moved.update(range(start, end))
        return lines

    def _subsections(self, section: Section | None) -> list[tuple[Heading, int]]:
        inside = [
            heading
            for line, heading in self._headings.items()
            if section and section.heading.line < line < section.end
        ]
        level = min((heading.level for heading in inside), default=0)
        return [
            (heading, self._document.section_end(heading)) for heading in inside if heading.level == level
        ]

    def _inner_consequences(self) -> Lines:
        """MADR keeps them inside the outcome."""
        lines = []
        for heading, end in self._subsections(self.record.section("decision")):
            if role_of(heading) == "consequences":
                is_plain = heading.text.strip().lower() == "consequences"
                self.replaced += [heading.title] * is_plain
                lines += self._take(heading.end_line if is_plain else heading.line, end)
                self._moved.update(range(heading.line, heading.end_line))
        return lines

    def _losers(self) -> Lines:
        """Each option that lost: its arguments if the record has any, or else its item in the list."""
        listed, decision = self.record.section("options"), self.record.section("decision")
        argued = [*self._subsections(listed), *self._subsections(self.record.section("arguments"))]
        items = self._items(listed, argued[0][0].line if argued else None)
        if not items and not argued:
            return []
        said = (
            "\n".join(self._document.lines[decision.heading.end_line : decision.end]).strip()
            if decision
            else ""
        )
        named, names = options.phrases(said), [_ITEM.sub("", item[0], 1) for item in items]
        titles = [heading.title for heading, _ in argued]
        won = options.chosen(names, named, said)
        pairs = {number: options.chosen(titles, [name]) for number, name in enumerate(names)}
        if len(names) == len(titles) and len({title for found in pairs.values() for title in found}) < len(
            titles
        ):
            pairs = {number: {number} for number in pairs}
        won_arguments = {title for number in won for title in pairs[number]} or options.chosen(
            titles, named, said
        )
        if not won and not won_arguments:
            self.is_choice_unknown = True
            return []
        bare = [item for number, item in enumerate(items) if number not in won and not pairs[number]]
        lines = _spaced([Line(text) for item in bare for text in item])
        for number, (heading, end) in enumerate(argued):
            if number not in won_arguments:
                has_text = any(map(str.strip, self._document.lines[heading.end_line : end]))
                missing = [Line(languages.phrase(self._dialect, "not-recorded")), _BLANK]
                lines += [*self._take(heading.line, end), *([] if has_text else missing)]
        return lines

    def _items(self, section: Section | None, before: int | None) -> list[list[str]]:
        """The lines of each item of the section's first list."""
        items: list[list[str]] = []
        end = min(section.end, before or section.end) if section else 0
        for start, stop in self._document.blocks(section.heading.end_line, end) if section else ():
            if not items and _ITEM.match(self._document.lines[start]):
                for line in self._document.lines[start:stop]:
                    items += [[]] if _ITEM.match(line) else []
                    items[-1].append(line)
        return items

    def _provenance(self) -> Lines:
        """All that the record said of itself, and the name that it went by."""
        record, lines = self.record, self._document.lines
        stem = paths.name(self._document.path).rpartition(".")[0]
        facts = [f"Imported from: {escaping.literal(stem)}"]
        for key, field in record.front.items():
            facts.append(f"{key}: {escaping.literal(', '.join(field.items or [field.text]))}")
        facts += (re.sub(r"^\s*(?:[-*+>] +)?", "", lines[number]).rstrip() for number, _ in self._fields())
        facts += [] if record.status else ["Status: not recorded"]
        own = [section for section in record.sections if section.role in ("status", "date")]
        rest = [line for section in own for line in self._section(section, deeper=1)]
        return [
            Line(f"## {PROVENANCE}"),
            _BLANK,
            *(Line(f"- {fact}") for fact in facts),
            _BLANK,
            *self._odd_front_matter(),
            *rest,
        ]

    def _odd_front_matter(self) -> Lines:
        """Comments and nested values fit no list of keys, so front matter that has any is quoted whole."""
        inside = self._document.lines[1 : max(1, self._document.facts.body_line - 1)]
        if all(not line.strip() or (re.match(r"[\w-]+:", line) and " #" not in line) for line in inside):
            return []
        return [*map(Line, ["~~~~yaml", *inside, "~~~~"]), _BLANK]


def _trimmed(lines: Lines) -> Lines:
    filled = [number for number, line in enumerate(lines) if line.text.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _spaced(lines: Lines) -> Lines:
    """With one blank line after them, if there are any."""
    kept = _trimmed(lines)
    return [*kept, _BLANK] if kept else []
