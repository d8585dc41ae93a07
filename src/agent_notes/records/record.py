"""A `Record` is one decision record, with its title, status, dates, successions and options."""

import re
from functools import cached_property

from agent_notes.base.wording import shortened
from agent_notes.config.records import Words
from agent_notes.files.document import Document
from agent_notes.markdown import front_matter
from agent_notes.records import claims, dates, fields, labels, lines, names, status_finder, weighing
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.outline import CORE_ROLES, HEADER_ROLES, OPTION_ROLES, Outline
from agent_notes.records.status_parser import UNKNOWN, Status
from agent_notes.records.words import STATUSES, vocabulary_for


class Record:
    def __init__(self, document: Document, project_words: Words) -> None:
        """Read a record's outline, fields, number and title. `project_words` add to the built-in words."""
        self.words = words = vocabulary_for(document.text, project_words)
        self.document = document = labels.as_headings(document, words)
        self.front = front_matter.read(document.lines)
        self.outline = Outline(document, words)
        sections = self.outline.sections
        header = {line for section in sections if section.role in HEADER_ROLES for line in section.body}
        self.visible = lines.read_visible(document, header.union(self.outline.preamble) if sections else ())
        self.fields = [
            *fields.read_front_matter(document, self.front, words),
            *fields.read_header(self.visible, self.outline, words),
        ]
        name = names.stem(document.path)
        self.written_title = self._read_written_title()
        self.number_in_title, title = names.split_title(self.written_title)
        self.number = names.number_in_name(name, self.written_title) or self.number_in_title
        if self.number and not self.number_in_title:
            title = re.sub(rf"^(?:0*{self.number.key[-1]}|ADR(?: -)?) +(?=[A-Z]|[^\x00-\x7f])", "", title)
        topic = names.topic(name)
        fallback = topic[:1].upper() + topic[1:] or self.written_title or name
        self.title = title or self._title_field() or fallback

    def _read_written_title(self) -> str:
        if heading := self.outline.title:
            return " ".join(re.sub(r"<!--.*?-->|\{#[\w-]+\}|\*\*", "", heading.title).split())
        return " ".join(self._title_field().split())

    def _title_field(self) -> str:
        return next(iter(_field_texts(self.fields, "title")), "")

    @property
    def has_known_sections(self) -> bool:
        return any(part.role in (*CORE_ROLES, "consequences", "options") for part in self.outline.parts)

    @property
    def has_text(self) -> bool:
        return any(line.text for line in self.visible if not self.document.lines[line.number].startswith("#"))

    @property
    def numbered_title(self) -> str:
        return f"{self.number}: {self.title}" if self.number else self.title

    @cached_property
    def _stated_status(self) -> Status | None:
        """The status that its text, title or folder gives, before its claims count, or None."""
        title = Line(self.outline.title.line if self.outline.title else 0, self.title)
        status = status_finder.find_in_text(self.fields, self.visible, self.outline, self.words)
        status = status or status_finder.find_in_title_or_folder(title, self.document.path, self.words)
        return status or status_finder.find_unknown_status(self._opening_lines(), self.words)

    def _opening_lines(self) -> list[Line]:
        """Return the front matter, all above the first section's text, and a decision's opening rejection."""
        written, sections = self.document.lines, self.outline.sections
        front = [Line(number, written[number]) for number in range(self.document.facts.body_line)]
        above = self.visible[: sections[0].heading.line + 1] if sections else []
        first = next((line for line in self._decision_lines() if line.text), None)
        if first and self.words.pattern("rejected").match(first.text):
            return [*front, *above, first]
        return [*front, *above]

    def _decision_lines(self) -> list[Line]:
        decision = self.outline.part("decision")
        return [self.visible[number] for number in decision.body] if decision else []

    @cached_property
    def claims(self) -> list[claims.Claim]:
        """The statements in which the record says that it supersedes another or is superseded."""
        status_kind = self._stated_status.kind if self._stated_status else ""
        reader = claims.ClaimReader(self.document.lines, self.words, status_kind, self.number)
        all_claims = list(reader.read_header(self.fields))
        for section in self.outline.sections:
            if section.role not in (*HEADER_ROLES, *OPTION_ROLES):
                all_claims += reader.read_body(self.visible[section.body.start : section.end])
        return all_claims

    @cached_property
    def status(self) -> Status | None:
        """The stated status, corrected by the claims of a successor, or None if the record gives neither."""
        status = self._stated_status
        # Front matter has no words for a part, so its claims count only where the text makes none.
        passive = [claim for claim in self.claims if claim.is_passive and claim.is_labelled]
        passive = [claim for claim in passive if not claim.is_front_matter] or passive
        named = [claim for claim in passive if claim.target.destination or claim.target.number]
        whole = next((claim for claim in named if not claim.is_partial), None)
        if not whole:
            if named and status and status.kind == "superseded":  # Only a part of it is superseded.
                return Status("accepted", status.line, status.rest, status.day)
            return status
        # An unknown status that has known words is a template's choice, with an example of a successor.
        if status and status.kind == UNKNOWN and self.words.pattern(*STATUSES).search(status.line.text):
            return status
        if not status or status.kind in ("accepted", UNKNOWN):
            return Status("superseded", self.visible[whole.line])
        return status

    @property
    def status_kind(self) -> str:
        """One of `STATUSES`, or `UNKNOWN`. With no status it is accepted, unless all headings are unknown."""
        if self.status:
            return self.status.kind
        parts = self.outline.parts  # A heading in unknown words may hide a status.
        return "accepted" if not parts or any(part.role for part in parts) else UNKNOWN

    @property
    def why_unknown(self) -> str:
        """The reason why its status is unknown, worded to follow the record's name in a message."""
        if self.status:
            return f"has the status “{shortened(self.status.line.text, 80)}”, which is unknown or ambiguous"
        return "has no status and no heading in known words"

    @cached_property
    def reason(self) -> Line | None:
        """The line that says why the record was rejected. None if it was not, or gives no reason."""
        if not self.status or self.status.kind != "rejected":
            return None
        # With no sections, what follows the status is the record's whole text.
        header = [field for field in self.fields if field.kind or self.outline.sections]
        reason = status_finder.find_reason(self.status, header, self.words)
        return reason or status_finder.find_dismissal(self._decision_lines(), self.title, self.words)

    @cached_property
    def dates(self) -> list[tuple[str, dates.Written | None]]:
        """Each text that may give the record's date, the surest first, with the parsed date or None."""
        labelled = [*self.fields, *status_finder.read_footer_fields(self.visible, self.outline, self.words)]
        texts = _field_texts(labelled, "date") + _field_texts(labelled, "created")
        name = re.sub(r"(?i)^adr[-_]?", "", names.stem(self.document.path))[: len("yyyy-mm-dd")]
        if dates.pattern(self.words).match(name):
            texts.append(name)
        if self._stated_status and self._stated_status.day:
            texts.append(self._stated_status.day.isoformat())
        loose = [field for field in self.fields if field.kind in ("", "status")]
        texts += (line.text for field in loose for line in field.value if self._is_date_line(line.text))
        if not texts:
            texts = self._earliest_revision() or _field_texts(self.fields, "updated")
        return [(text, dates.find_first(text, self.words)) for text in texts]

    def _earliest_revision(self) -> list[str]:
        """Return the earliest line of the revision history, which may run either way, as a list of 0 or 1."""
        history = self.words.pattern("history")
        parts = (part for part in self.outline.parts if history.fullmatch(part.heading.text))
        texts = (self.visible[line].text for part in parts for line in part.body)
        dated = ((text, dates.find_first(text, self.words)) for text in texts)
        days = [(day, text) for text, date in dated if date and (day := date.day_first or date.month_first)]
        return [min(days)[1]] if days else []

    def _is_date_line(self, text: str) -> bool:
        """Return whether a line opens with a date, perhaps after a status that does not end the record."""
        opening = self.words.pattern("filler", "proposed", "accepted", "rejected").sub("", text)
        has_ended = self.words.pattern("deprecated", "superseded").search(text)
        return not has_ended and bool(dates.pattern(self.words).match(re.sub(r"^\W+", "", opening)))

    @cached_property
    def asides(self) -> set[int]:
        """The numbers of the lines in the header, the problem, and the other sections that decide nothing."""
        roles = ("problem", "aside", "reason", *HEADER_ROLES)
        sections = [section for section in self.outline.sections if section.role in roles]
        numbers = {line for section in sections for line in section.lines}
        if decision := self.outline.part("decision"):
            numbers.difference_update(decision.body)
        labelled = (line.number for field in self.fields if field.kind for line in field.value)
        return numbers.union(range(self.document.facts.body_line), labelled)

    @cached_property
    def options(self) -> weighing.Options:
        return weighing.weigh(self.document, self.visible, self.outline, self.words)


def _field_texts(labelled: list[Field], kind: str) -> list[str]:
    """Return the first line of the value of each field of this kind that has one."""
    return [field.text for field in labelled if field.kind == kind and field.value]
