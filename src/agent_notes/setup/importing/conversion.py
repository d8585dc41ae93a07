"""A `Conversion` writes a record's own lines in the order and under the headings of a note."""

import re
from collections.abc import Container, Iterable
from itertools import takewhile
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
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
from agent_notes.records.outline import HEADER_ROLES, Section
from agent_notes.records.record import Record

_FIELD = lazy_regex(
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
        """Convert a record into the `lines` of a note.

        `archived` is the day if the record goes into the archive, and `successions` are lines to add.
        """
        self.record, self._outline = record, record.outline
        self.replaced = [record.written_title]
        """The record's headings and labels that the note words differently."""
        self._dialect = dialect
        self._lifecycle = Lifecycle.IMPLEMENTED if lifecycle is Lifecycle.ARCHIVED else lifecycle
        self._document = record.document
        headings = (heading for heading in self._document.facts.headings if not heading.nested)
        self._headings = {heading.line: heading for heading in headings if heading.end_line > heading.line}
        self._moved: set[int] = set()
        """The numbers of the record's lines that have a place elsewhere, and so are not copied again."""
        self._body_sections = [part for part in self._outline.sections if part.role not in HEADER_ROLES]
        self._fields = self._field_lines()
        header = self._build_header(archived, successions)
        self.lines = _trim_blanks([*header, *self._build_body(), *self._build_provenance()])

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def _build_header(self, archived: str, successions: list[str]) -> Lines:
        """Return the note's title, status, successions and preamble, and mark the fields' lines as moved."""
        record, dialect = self.record, self._dialect
        reason = record.reason.text if record.reason else "the reason is not recorded"
        status = [Line(dialect.status_line(self._lifecycle, reason))]
        if archived and dialect.archived_label:
            status.append(Line(dialect.archived_label + archived))
        self._moved.update(number for field in self._fields for number in field)
        self._moved.update(self._rules_around_fields())
        if self._outline.title:
            self.replaced.append(self._outline.title.title)
        title = Line(f"# {dialect.title_prefix}{record.numbered_title}", self._outline.title)
        below_status = [Line(text) for text in successions if dialect.is_header_line(text)]
        lines = [title, _BLANK, *status, *below_status, _BLANK]
        if self._body_sections:
            lines += _end_with_blank(self._copy_lines(self._outline.preamble))
        for text in successions:
            if not dialect.is_header_line(text):
                lines += [Line(text), _BLANK]
        return lines

    def _field_lines(self) -> list[range]:
        """Return the line range of each field or succession in the header that is no sentence's start."""
        document, claims = self._document, {claim.line for claim in self.record.claims}
        outside_code = [number for number in self._outline.preamble if not document.in_code(number)]
        if not self._body_sections:  # Its whole text is here, in which any item may have a label.
            known = {line.number for field in self.record.fields if field.kind for line in field.value}
            blocks = (range(*block) for block in document.blocks())
            header = {number for block in blocks if not known.isdisjoint(block) for number in block}
            outside_code = [number for number in outside_code if number in header or number in claims]
        matches = {number: _FIELD.match(document.lines[number]) for number in outside_code}
        fields = {number: match["value"] for number, match in matches.items() if match}
        starts = {number for number, value in fields.items() if value}
        starts |= {number for number in claims & matches.keys() if "|" not in document.lines[number]}
        whole: list[range] = []
        for number in sorted(starts):
            end = self._end_of_field(number, fields)
            is_whole = end in fields or document.line(end).strip()[:1] in ("", "#")
            if is_whole and not (whole and number in whole[-1]):
                whole.append(range(number, end))
        return whole

    def _end_of_field(self, start: int, fields: Container[int]) -> int:
        """Return the number of the line after the field at `start`, given the lines where `fields` start.

        Only the status may be a wrapped sentence. Any other label that text follows may be prose.
        """
        status, end = self.record.status, start + 1
        if status and status.line.number == start:
            for line in self.record.visible[end:]:
                if line.opens or not line.text or line.text[0].isupper() or line.number in fields:
                    break
                end += 1
        return end

    def _rules_around_fields(self) -> list[int]:
        """Return the line numbers of the horizontal rules that only set off the fields, which have moved."""
        left = (number for number in self._outline.preamble if number not in self._moved)
        filled = (number for number in left if self._document.lines[number].strip())
        rules = takewhile(lambda number: self._document.lines[number].strip() == "---", filled)
        return list(rules) if self._fields else []

    def _build_body(self) -> Lines:
        """Return the sections that a note must have, filled from the record, and the record's other ones."""
        outline, dialect = self._outline, self._dialect
        verdict = DECISION if self._lifecycle is Lifecycle.IMPLEMENTED else PROPOSAL
        roles = {
            PROBLEM: "problem",
            verdict: "decision",
            ALTERNATIVES: "alternatives",
            CONSEQUENCES: "consequences",
        }
        standard = {name: section for name, role in roles.items() if (section := outline.section(role))}
        # These take lines from other sections, and so come first.
        additions = {
            ALTERNATIVES: self._collect_losers(),
            CONSEQUENCES: [] if CONSEQUENCES in standard else self._move_inner_consequences(),
            verdict: self._move_options(self.record.options.unrejected, []),
        }
        self._drop_emptied()
        others = [section for section in self._body_sections if section not in standard.values()]
        plans = [part for part in others if verdict == DECISION and dialect.banned_as(part.heading.title)]
        additions[verdict] += [line for section in plans for line in self._copy_section(section, deeper=1)]
        if not self._body_sections:
            additions[verdict] += _end_with_blank(self._copy_lines(outline.preamble))
        free = [section for section in others if section not in plans]
        verdict_line = standard[verdict].heading.line if verdict in standard else 0
        early = [section for section in free if section.heading.line < verdict_line]
        lines: Lines = []
        with_additions = [name for name in additions if additions[name]]
        required = skeleton.section_names(dialect, self._lifecycle)
        for name in dict.fromkeys([*required, *standard, *with_additions]):
            if name == verdict:
                lines += (line for section in early for line in self._copy_section(section))
            lines += self._build_standard_section(name, standard.get(name), additions.get(name, []))
        late = [section for section in free if section not in early]
        return lines + [line for section in late for line in self._copy_section(section)]

    def _build_standard_section(self, name: str, section: Section | None, more: Lines) -> Lines:
        """Return the note's section `name`, with the record's `section` and `more`, or “not recorded”."""
        body: Lines = []
        if section:
            if re.search(r"[:：]\s*\S", section.heading.text):  # It says more than what the section is.
                body += [Line(section.heading.title), _BLANK]
            body += _end_with_blank(self._copy_lines(section.body))
            self.replaced.append(section.heading.title)
        missing = [Line(languages.phrase(self._dialect, "not-recorded")), _BLANK]
        heading = Line(f"## {self._dialect.spellings(name)[0]}", section.heading if section else None)
        return [heading, _BLANK, *([*body, *more] or missing)]

    def _copy_section(self, section: Section, deeper: int = 0) -> Lines:
        """Return a section under its own heading, `deeper` levels down, or nothing if its text has moved."""
        body = _end_with_blank(self._copy_lines(section.body, deeper))
        if not body and not self._moved.isdisjoint(section.lines):
            self.replaced.append(section.heading.title)  # All that it held has moved.
            return []
        heading = section.heading
        if heading.line not in self._headings:  # It is a bold label, which stays in its text.
            return [Line(f"{'#' * (2 + deeper)} {heading.title}"), _BLANK, *body]
        return [*self._copy_lines([heading.line], deeper), _BLANK, *body]

    def _copy_lines(self, numbers: Iterable[int], deeper: int = 0) -> Lines:
        """Return the record's lines with these numbers, less the moved ones. Heading levels are adjusted."""
        headings = self._headings.values()
        underlines = {line for heading in headings for line in range(heading.line + 1, heading.end_line)}
        lines: Lines = []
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

    def _move_inner_consequences(self) -> Lines:
        """Return the consequences that MADR keeps inside the decision, and mark their lines as moved."""
        decision = self._outline.section("decision")
        if not decision:
            return []
        lines: Lines = []
        for part in self._outline.subsections(decision):
            if part.role == "consequences":
                is_plain = part.heading.text.strip().lower() == "consequences"
                if is_plain:
                    self.replaced.append(part.heading.title)
                lines += _end_with_blank(self._copy_lines(part.body if is_plain else part.lines))
                self._moved.update(part.lines)
        return lines

    def _collect_losers(self) -> Lines:
        """Return the lines of the options that lost, less those in the record's section of alternatives."""
        alternatives, listed = self._outline.section("alternatives"), self._outline.section("options")
        lost = self.record.options.lost
        if alternatives:
            lost = [option for option in lost if option.lines.start not in alternatives.body]
        items = [option for option in lost if not option.is_section and not option.is_in_sentence]
        # The list of all options stays whole. Plain items come first, or they would read as a heading's text.
        kept = [option for option in items if listed and option.lines.start in listed.body]
        lines = _end_with_blank([Line(f"- {option.name}") for option in lost if option.is_in_sentence])
        lines += self._move_options(items, kept)
        return lines + self._move_options([option for option in lost if option.is_section], [])

    def _move_options(self, options: list[Option], kept: list[Option]) -> Lines:
        """Return the lines of some options, and mark them as moved unless the option is among `kept`."""
        lines: Lines = []
        for previous, option in zip([None, *options], options, strict=False):
            is_in_list = bool(ITEM.match(self._document.lines[option.lines.start]))
            if not previous or option.lead != previous.lead or not (is_in_list or option.lead):
                lines = _end_with_blank(lines)
                lead = [Line(self._document.lines[number]) for number in option.lead]
                lines += _end_with_blank(lead) if is_in_list else lead
            heading = self._headings.get(option.lines.start)
            deeper = self._outline.level + 1 - heading.level if heading else 0
            lines += _trim_blanks(self._copy_lines(option.lines, deeper))
            if heading and not "".join(self._document.lines[heading.end_line : option.lines.stop]).strip():
                lines += [_BLANK, Line(languages.phrase(self._dialect, "not-recorded"))]
            if option not in kept:
                self._moved.update(option.lines)
        return _end_with_blank(lines)

    def _drop_emptied(self) -> None:
        """Mark as moved the leads and the inner headings whose options have all moved."""
        options = self.record.options
        for lead in {option.lead for option in (*options.lost, *options.unrejected) if option.lead}:
            following = next(self._document.blocks(lead.start + 1), None)
            _, block_end = next(self._document.blocks(lead.start))
            rest = range(lead.stop, block_end)
            if not rest and following:  # The lead is a whole block, so its options are in the next one.
                rest = range(*following)
            if self._has_all_text_moved(rest):
                self._moved.update(lead)
        for part in self._outline.parts:
            is_inner = part.heading.level > self._outline.level
            if is_inner and part.heading.line not in self._moved and self._has_all_text_moved(part.body):
                self.replaced.append(part.heading.title)
                self._moved.update(range(part.heading.line, part.heading.end_line))

    def _has_all_text_moved(self, numbers: range) -> bool:
        filled = [number for number in numbers if self._document.lines[number].strip()]
        return bool(filled) and self._moved.issuperset(filled)

    def _build_provenance(self) -> Lines:
        """Return the section that keeps the record's former name, front matter and header fields."""
        record, lines = self.record, self._document.lines
        stem = names.stem(self._document.path)
        facts = [f"Imported from: {escaping.literal(stem)}"]
        for key, field in record.front.items():
            facts.append(f"{key}: {escaping.literal(', '.join(field.items or [field.text]))}")
        for numbers in self._fields:
            texts = (re.sub(r"^\s*(?:[-*+>] +)?", "", lines[number]).rstrip() for number in numbers)
            facts.append(" ".join(texts))
        if not record.status:
            facts.append("Status: not recorded")
        header_sections = [section for section in self._outline.sections if section.role in HEADER_ROLES]
        rest = [line for section in header_sections for line in self._copy_section(section, deeper=1)]
        items = [Line(f"- {fact}") for fact in facts]
        return [Line(f"## {PROVENANCE}"), _BLANK, *items, _BLANK, *self._quote_complex_front_matter(), *rest]

    def _quote_complex_front_matter(self) -> Lines:
        """Return the front matter as a code block if it has comments or nested values, which fit no list."""
        inside = self._document.lines[1 : max(1, self._document.facts.body_line - 1)]
        if all(not line.strip() or (re.match(r"[\w-]+:", line) and " #" not in line) for line in inside):
            return []
        return [*map(Line, ["~~~~yaml", *inside, "~~~~"]), _BLANK]


def _trim_blanks(lines: Lines) -> Lines:
    filled = [number for number, line in enumerate(lines) if line.text.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _end_with_blank(lines: Lines) -> Lines:
    """Return the lines with no blank line before them and one after them, or nothing if all are blank."""
    kept = _trim_blanks(lines)
    return [*kept, _BLANK] if kept else []
