"""All that one decision record says of itself."""

import re

from agent_notes.base.lazy import lazy
from agent_notes.base.wording import shortened
from agent_notes.config.records import Words
from agent_notes.files.document import Document
from agent_notes.markdown import front_matter
from agent_notes.records import claims, dates, fields, labels, lines, names, stated, weighing
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.outline import CORE, OF_THE_HEADER, WEIGHING, Outline
from agent_notes.records.standing import UNKNOWN, Status
from agent_notes.records.words import STANDINGS, vocabulary_for


class Record:
    def __init__(self, document: Document, own_words: Words) -> None:
        self.words = words = vocabulary_for(document.text, own_words)
        self.document = document = labels.as_headings(document, words)
        self.front = front_matter.read(document.lines)
        self.outline = Outline(document, words)
        header = {line for one in self.outline.sections if one.role in OF_THE_HEADER for line in one.body}
        self.visible = lines.visible(
            document, header.union(self.outline.preamble) if self.outline.sections else ()
        )
        self.fields = [
            *fields.in_front_matter(document, self.front, words),
            *fields.in_header(self.visible, self.outline, words),
        ]
        name = names.stem(document.path)
        self.written_title = self._written_title()
        self.number_in_title, title = names.in_title(self.written_title)
        self.number = names.in_name(name, self.written_title) or self.number_in_title
        if self.number and not self.number_in_title:
            title = re.sub(rf"^(?:0*{self.number.key[-1]}|ADR(?: -)?) +(?=[A-Z]|[^\x00-\x7f])", "", title)
        topic = names.topic(name)
        self.title = (
            title or self._first("title") or topic[:1].upper() + topic[1:] or self.written_title or name
        )

    def _written_title(self) -> str:
        heading = self.outline.title
        written = (
            re.sub(r"<!--.*?-->|\{#[\w-]+\}|\*\*", "", heading.title) if heading else self._first("title")
        )
        return " ".join(written.split())

    def _labelled(self, kind: str) -> list[Field]:
        return [field for field in self.fields if field.kind == kind and field.value]

    def _first(self, kind: str) -> str:
        return next((field.text for field in self._labelled(kind)), "")

    @property
    def has_known_sections(self) -> bool:
        return any(part.role in (*CORE, "consequences", "options") for part in self.outline.parts)

    @property
    def has_text(self) -> bool:
        return any(line.text for line in self.visible if not self.document.lines[line.number].startswith("#"))

    @property
    def numbered_title(self) -> str:
        return f"{self.number}: {self.title}" if self.number else self.title

    @lazy
    def _stated(self) -> Status | None:
        title = Line(self.outline.title.line if self.outline.title else 0, self.title)
        found = stated.in_text(self.fields, self.visible, self.outline, self.words)
        found = found or stated.in_names(title, self.document.path, self.words)
        return found or stated.suspected(self._opening(), self.words)

    def _opening(self) -> list[Line]:
        """Return its front matter, all above its first section's text, and the first line of its decision."""
        written, sections = self.document.lines, self.outline.sections
        front = [Line(number, written[number]) for number in range(self.document.facts.body_line)]
        above = self.visible[: sections[0].heading.line + 1] if sections else []
        decision = self.outline.part("decision")
        verdict = [self.visible[number] for number in decision.body] if decision else []
        first = next((line for line in verdict if line.text), None)
        is_verdict = first and self.words.pattern("rejected").match(first.text)
        return [*front, *above, *([first] if first and is_verdict else [])]

    @lazy
    def claims(self) -> list[claims.Claim]:
        standing = self._stated.standing if self._stated else ""
        reader = claims.Reader(self.document.lines, self.words, standing, self.number)
        found = list(reader.in_header(self.fields))
        for section in self.outline.sections:
            if section.role not in (*OF_THE_HEADER, *WEIGHING):
                found += reader.in_body(self.visible[section.body.start : section.end])
        return found

    @lazy
    def status(self) -> Status | None:
        """None for a record that gives no status at all."""
        said = self._stated
        # Front matter has no words for a part, so its claims count only where the text makes none.
        own = [claim for claim in self.claims if claim.is_passive and claim.is_labelled]
        own = [claim for claim in own if not claim.is_front_matter] or own
        named = [claim for claim in own if claim.target.destination or claim.target.number]
        whole = next((claim for claim in named if not claim.is_partial), None)
        if not whole:
            is_partly_superseded = said and said.standing == "superseded" and named
            return said._replace(standing="accepted") if said and is_partly_superseded else said
        # An unread status that has known words is a template's choice, with an example of a successor.
        is_unread = (
            said and said.standing == UNKNOWN and not self.words.pattern(*STANDINGS).search(said.line.text)
        )
        if not said or said.standing == "accepted" or is_unread:
            return Status("superseded", self.visible[whole.line])
        return said

    @property
    def standing(self) -> str:
        """One of `STANDINGS`, or `UNKNOWN`. Under a heading that we cannot read there may be a status."""
        if self.status:
            return self.status.standing
        parts = self.outline.parts
        return "accepted" if not parts or any(part.role for part in parts) else UNKNOWN

    @property
    def why_unknown(self) -> str:
        """The words that follow its name, if its standing is unknown."""
        if self.status:
            return f"has the status “{shortened(self.status.line.text, 80)}”, which names no one standing"
        return "has no status and no heading in known words"

    @lazy
    def reason(self) -> Line | None:
        """Why it was rejected, if it was and says why."""
        if not self.status or self.status.standing != "rejected":
            return None
        # With no sections, what follows the status is the record's whole text.
        header = [field for field in self.fields if field.kind or self.outline.sections]
        if found := stated.reason(self.status, header, self.words):
            return found
        decision = self.outline.part("decision")
        said = [self.visible[number] for number in decision.body] if decision else []
        return stated.dismissal(said, self.title, self.words)

    @lazy
    def dates(self) -> list[tuple[str, dates.Written | None]]:
        """Each text that gives its date, the surest first, with what that reads as."""
        labelled = [*self.fields, *stated.in_footer(self.visible, self.outline, self.words)]
        texts = [
            one.text for kind in ("date", "created") for one in labelled if one.kind == kind and one.value
        ]
        name = re.sub(r"(?i)^adr[-_]?", "", names.stem(self.document.path))[: len("yyyy-mm-dd")]
        if dates.pattern(self.words).match(name):
            texts.append(name)
        if self._stated and self._stated.day:
            texts.append(self._stated.day.isoformat())
        loose = [one for one in self.fields if one.kind in ("", "status")]
        texts += (line.text for one in loose for line in one.value if self._is_date_line(line.text))
        texts = texts or self._first_revision() or [field.text for field in self._labelled("updated")]
        return [(text, dates.first_in(text, self.words)) for text in texts]

    def _first_revision(self) -> list[str]:
        """Return the earliest line in its list of revisions, which may run either way."""
        history = self.words.pattern("history")
        parts = (part for part in self.outline.parts if history.fullmatch(part.heading.text))
        texts = (self.visible[line].text for part in parts for line in part.body)
        dated = ((text, dates.first_in(text, self.words)) for text in texts)
        days = [(day, text) for text, date in dated if date and (day := date.day_first or date.month_first)]
        return [min(days)[1]] if days else []

    def _is_date_line(self, text: str) -> bool:
        opening = self.words.pattern("filler", "proposed", "accepted", "rejected").sub("", text)
        has_ended = self.words.pattern("deprecated", "superseded").search(text)
        return not has_ended and bool(dates.pattern(self.words).match(re.sub(r"^\W+", "", opening)))

    @lazy
    def asides(self) -> set[int]:
        """The lines of its header, its problem, and the other sections that decide nothing."""
        roles = ("problem", "aside", "reason", *OF_THE_HEADER)
        sections = [section for section in self.outline.sections if section.role in roles]
        found = {line for section in sections for line in range(section.heading.line, section.end)}
        if decision := self.outline.part("decision"):
            found.difference_update(decision.body)
        labelled = (line.number for field in self.fields if field.kind for line in field.value)
        return found.union(range(self.document.facts.body_line), labelled)

    @lazy
    def options(self) -> weighing.Options:
        return weighing.weigh(self.document, self.visible, self.outline, self.words)
