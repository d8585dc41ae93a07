"""Writes a record's own lines in the order and under the headings of a note."""

import re
from collections.abc import Container, Iterable
from itertools import takewhile
from typing import NamedTuple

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
from agent_notes.formats.notes.succession import PROVENANCE
from agent_notes.markdown import escaping
from agent_notes.markdown.facts import Heading
from agent_notes.records import names
from agent_notes.records.lines import ITEM
from agent_notes.records.options import Option
from agent_notes.records.outline import OF_THE_HEADER, Section
from agent_notes.records.record import Record

_FIELD = re.compile(
    r"\s{0,3}(?:[-*+>] +)?[*_]{0,2}[^\W\d][\w -]{0,30}?[*_]{0,2} ?"
    r"(?:：[*_]{0,2}\s*|:[*_]{0,2}(?:\s+|$))(?P<value>.*)"
)


class Line(NamedTuple):
    text: str
    heading: Heading | None = None
    """The record's own heading that this line is, or stands for."""


Lines = list[Line]
_BLANK = Line("")


class Conversion:
    def __init__(
        self, record: Record, dialect: Dialect, lifecycle: Lifecycle, archived: str, successions: list[str]
    ) -> None:
        """`archived` is the day, for a record that goes into the archive. `successions` are lines to add."""
        self.record, self._outline = record, record.outline
        self.replaced = [record.written_title]
        """The record's words that are headings or labels, and that the note has others for."""
        self._dialect = dialect
        self._lifecycle = Lifecycle.IMPLEMENTED if lifecycle is Lifecycle.ARCHIVED else lifecycle
        self._document = record.document
        self._headings = {
            heading.line: heading
            for heading in self._document.facts.headings
            if not heading.nested and heading.end_line > heading.line
        }
        self._moved: set[int] = set()
        self._has_sections = any(section.role not in OF_THE_HEADER for section in self._outline.sections)
        self._fields = self._field_lines()
        self.lines = _trimmed([*self._header(archived, successions), *self._body(), *self._provenance()])

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def _header(self, archived: str, successions: list[str]) -> Lines:
        record, dialect = self.record, self._dialect
        reason = record.reason.text if record.reason else "the reason is not recorded"
        status = [Line(dialect.status_line(self._lifecycle, reason))]
        if archived and dialect.archived_label:
            status.append(Line(dialect.archived_label + archived))
        self._moved.update(number for field in self._fields for number in field)
        self._moved.update(self._rules_around_fields())
        if self._outline.title:
            self.replaced.append(self._outline.title.title)
        return [
            Line(f"# {dialect.title_prefix}{record.numbered_title}", self._outline.title),
            _BLANK,
            *status,
            *(Line(text) for text in successions if dialect.is_header_line(text)),
            _BLANK,
            *_spaced(self._copy(self._outline.preamble if self._has_sections else ())),
            *(
                line
                for text in successions
                if not dialect.is_header_line(text)
                for line in (Line(text), _BLANK)
            ),
        ]

    def _field_lines(self) -> list[range]:
        """Return the lines of each whole field or succession in the header. A sentence's start is none."""
        document, claims = self._document, {claim.line for claim in self.record.claims}
        outside_code = [number for number in self._outline.preamble if not document.in_code(number)]
        if not self._has_sections:  # Its whole text is here, in which any item may have a label.
            known = {line.number for field in self.record.fields if field.kind for line in field.value}
            blocks = (range(*block) for block in document.blocks())
            header = {number for block in blocks if not known.isdisjoint(block) for number in block}
            outside_code = [number for number in outside_code if number in header or number in claims]
        fields = {number: found for number in outside_code if (found := _FIELD.match(document.lines[number]))}
        own = [number for number in outside_code if number in claims and "|" not in document.lines[number]]
        whole: list[range] = []
        for number in sorted({*own, *(number for number, found in fields.items() if found["value"])}):
            end = self._end_of_field(number, fields)
            is_whole = end in fields or document.line(end).strip()[:1] in ("", "#")
            if is_whole and not (whole and number in whole[-1]):
                whole.append(range(number, end))
        return whole

    def _end_of_field(self, start: int, fields: Container[int]) -> int:
        """Only the status may be a wrapped sentence. Any other label that text follows may be prose."""
        status, end = self.record.status, start + 1
        if status and status.line.number == start:
            for line in self.record.visible[end:]:
                if line.opens or not line.text or line.text[0].isupper() or line.number in fields:
                    break
                end += 1
        return end

    def _rules_around_fields(self) -> list[int]:
        """Return the horizontal rules that only set off the fields, if those have moved."""
        left = (number for number in self._outline.preamble if number not in self._moved)
        filled = (number for number in left if self._document.lines[number].strip())
        rules = takewhile(lambda number: self._document.lines[number].strip() == "---", filled)
        return list(rules) if self._fields else []

    def _body(self) -> Lines:
        outline, dialect = self._outline, self._dialect
        verdict = DECISION if self._lifecycle is Lifecycle.IMPLEMENTED else PROPOSAL
        roles = {
            PROBLEM: "problem",
            verdict: "decision",
            ALTERNATIVES: "alternatives",
            CONSEQUENCES: "consequences",
        }
        own = {name: section for name, role in roles.items() if (section := outline.section(role))}
        # These take lines from other sections, and so come first.
        taken = {
            ALTERNATIVES: self._losers(),
            CONSEQUENCES: [] if CONSEQUENCES in own else self._inner_consequences(),
            verdict: self._options(self.record.options.unrejected, []),
        }
        self._drop_emptied()
        others = [
            section
            for section in outline.sections
            if section not in own.values() and section.role not in OF_THE_HEADER
        ]
        plans = [
            section for section in others if verdict == DECISION and dialect.banned_as(section.heading.title)
        ]
        taken[verdict] += [line for section in plans for line in self._section(section, deeper=1)]
        taken[verdict] += [] if self._has_sections else _spaced(self._copy(outline.preamble))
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
        if section and re.search(r"[:：]\s*\S", section.heading.text):
            body = [Line(section.heading.title), _BLANK, *body]  # It says more than what the section is.
        self.replaced += [section.heading.title] if section else []
        missing = [Line(languages.phrase(self._dialect, "not-recorded")), _BLANK]
        heading = Line(f"## {self._dialect.spellings(name)[0]}", section.heading if section else None)
        return [heading, _BLANK, *([*body, *more] or missing)]

    def _section(self, section: Section, deeper: int = 0) -> Lines:
        body = _spaced(self._copy(range(section.heading.end_line, section.end), deeper))
        if not body and any(number in self._moved for number in range(section.heading.line, section.end)):
            self.replaced.append(section.heading.title)  # All that it held has moved.
            return []
        heading = section.heading
        if heading.line not in self._headings:  # It is a bold label, which stays in its text.
            return [Line(f"{'#' * (2 + deeper)} {heading.title}"), _BLANK, *body]
        return [*self._copy([heading.line], deeper), _BLANK, *body]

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
                level = min(6, max(2, heading.level - self._outline.level + 2 + deeper))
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

    def _inner_consequences(self) -> Lines:
        """MADR keeps them inside the outcome."""
        lines, decision = [], self._outline.section("decision")
        for part in self._outline.subsections(decision) if decision else []:
            if part.role == "consequences":
                heading = part.heading
                is_plain = heading.text.strip().lower() == "consequences"
                self.replaced += [heading.title] * is_plain
                lines += self._take(heading.end_line if is_plain else heading.line, part.end)
                self._moved.update(range(heading.line, heading.end_line))
        return lines

    def _losers(self) -> Lines:
        """Return the options that lost, less those that are in the record's own section of alternatives."""
        own, listed = self._outline.section("alternatives"), self._outline.section("options")
        lost = [one for one in self.record.options.lost if not own or one.lines.start not in own.body]
        # The list of all options stays whole. Plain items come first, or they would read as a heading's text.
        kept = [one for one in lost if listed and not one.is_section and one.lines.start in listed.body]
        lines = _spaced([Line(f"- {one.name}") for one in lost if one.is_in_sentence])
        lines += self._options([one for one in lost if not one.is_section and not one.is_in_sentence], kept)
        return lines + self._options([one for one in lost if one.is_section], [])

    def _options(self, options: list[Option], kept: list[Option]) -> Lines:
        """Return the lines of some options, and take them from where they stand, unless they are `kept`."""
        lines: Lines = []
        for previous, option in zip([None, *options], options, strict=False):
            is_in_list = bool(ITEM.match(self._document.lines[option.lines.start]))
            if not previous or option.lead != previous.lead or not (is_in_list or option.lead):
                lines = _spaced(lines)
                lead = [Line(self._document.lines[number]) for number in option.lead]
                lines += _spaced(lead) if is_in_list else lead
            heading = self._headings.get(option.lines.start)
            deeper = self._outline.level + 1 - heading.level if heading else 0
            lines += _trimmed(self._copy(option.lines, deeper))
            if heading and not any(
                map(str.strip, self._document.lines[heading.end_line : option.lines.stop])
            ):
                lines += [_BLANK, Line(languages.phrase(self._dialect, "not-recorded"))]
            if option not in kept:
                self._moved.update(option.lines)
        return _spaced(lines)

    def _drop_emptied(self) -> None:
        """Leave out the leads and the inner headings of the options that have all moved."""
        options = self.record.options
        for lead in {one.lead for one in (*options.lost, *options.unrejected) if one.lead}:
            following = next(self._document.blocks(lead.start + 1), None)
            rest = range(lead.stop, next(self._document.blocks(lead.start))[1]) or range(*following or (0, 0))
            if self._is_emptied(rest):
                self._moved.update(lead)
        for part in self._outline.parts:
            is_inner = part.heading.level > self._outline.level
            if is_inner and part.heading.line not in self._moved and self._is_emptied(part.body):
                self.replaced.append(part.heading.title)
                self._moved.update(range(part.heading.line, part.heading.end_line))

    def _is_emptied(self, numbers: range) -> bool:
        filled = [number for number in numbers if self._document.lines[number].strip()]
        return bool(filled) and self._moved.issuperset(filled)

    def _provenance(self) -> Lines:
        """All that the record said of itself, and the name that it went by."""
        record, lines = self.record, self._document.lines
        stem = names.stem(self._document.path)
        facts = [f"Imported from: {escaping.literal(stem)}"]
        for key, field in record.front.items():
            facts.append(f"{key}: {escaping.literal(', '.join(field.items or [field.text]))}")
        for numbers in self._fields:
            facts.append(" ".join(re.sub(r"^\s*(?:[-*+>] +)?", "", lines[one]).rstrip() for one in numbers))
        facts += [] if record.status else ["Status: not recorded"]
        own = [section for section in self._outline.sections if section.role in OF_THE_HEADER]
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
