"""All that one decision record says of itself."""

import re
from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.base.lazy import lazy
from agent_notes.base.wording import shortened
from agent_notes.files.document import Document
from agent_notes.markdown import front_matter
from agent_notes.records import claims, dates, fields, lines, names, options, standing
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.outline import CORE, OF_THE_HEADER, Outline
from agent_notes.records.standing import UNKNOWN, Status
from agent_notes.records.words import STANDINGS, Vocabulary

_TAG = re.compile(r"^\s*[\[(【]([^\])】]+)[\])】]|[\[(【（]([^\])】）]+)[\])】）]\s*$|^([A-Z]{5,}):")
_WEIGHING = ("options", "alternatives", "arguments", "comparison")
_OUT_OF_FORCE = {"deprecated", "superseded"}


class Record:
    def __init__(self, document: Document, words: Vocabulary) -> None:
        self.document = document
        self.words = words
        self.front = front_matter.read(document.lines)
        self.outline = Outline(document, words)
        self.visible = lines.visible(document, set(self.outline.preamble) if self.outline.sections else ())
        self.fields = [
            *fields.in_front_matter(self.front, words),
            *fields.in_header(self.visible, self.outline, words),
        ]
        name = names.stem(document.path)
        self.written_title = self._written_title()
        self.number_in_title, title = names.in_title(self.written_title)
        self.number = names.in_name(name, self.written_title) or self.number_in_title
        if self.number and not self.number_in_title:
            title = re.sub(rf"^0*{self.number.key[-1]} +(?=[A-Z])", "", title)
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
        """A label counts before a status that stands alone, and that before the title or the folder."""
        for sources in (self._labelled("status"), self._unlabelled(), self._further_down(), self._in_names()):
            said = [status for field in sources if (status := standing.read(field.value, self.words))]
            if said:
                return _agreed(said)
        return None

    def _unlabelled(self) -> Iterator[Field]:
        header = (field for field in self.fields if field.kind in ("", "date", "created", "updated"))
        found = [line for field in header for line in field.value if standing.alone(line, self.words)]
        if found := [line for line in found if line.opens or not self._follows_prose(line)]:
            yield Field("status", [line._replace(opens=True) for line in found])

    def _follows_prose(self, line: Line) -> bool:
        return line.text[:1].islower() and not re.search("[:：]", self.visible[line.number - 1].text)

    def _further_down(self) -> Iterator[Field]:
        """Yield a status below the header. One among the options is an option's, and not the record's."""
        for section in self.outline.sections:
            if section.role in (*_WEIGHING, *OF_THE_HEADER) or self.words.pattern("option").match(
                section.heading.text
            ):
                continue
            inner = self.outline.subsections(section)
            for part in inner:
                if part.role == "status":
                    yield from (
                        one
                        for one in fields.in_section(self.visible, part, self.words)
                        if one.kind == "status"
                    )
            own = self.visible[section.body.start : inner[0].heading.line if inner else section.end]
            for field in fields.on_lines(own, self.words):
                if (
                    field.kind == "status"
                    and len(field.value) == 1
                    and standing.alone(field.value[0], self.words)
                ):
                    yield field
            # The heading may be in a language that we lack, or be the status itself.
            first = next((line for line in own if line.text), None)
            if not section.role and section is self.outline.sections[0]:
                for line in filter(None, (self.visible[section.heading.line], first)):
                    if standing.alone(line, self.words):
                        yield Field("status", [line])

    def _in_names(self) -> Iterator[Field]:
        tags = [text for groups in _TAG.findall(self.title) for text in groups if text]
        line = self.outline.title.line if self.outline.title else 0
        for text in (*tags, *reversed(paths.parent(self.document.path).split("/")[-2:])):
            text = "archived" if text == "archive" else text
            if self.words.kind_of(text, STANDINGS):
                yield Field("status", [Line(line, text)])
                return

    @lazy
    def claims(self) -> list[claims.Claim]:
        reader = claims.Reader(self.document.lines, self.words, self._stated.standing if self._stated else "")
        found = list(reader.in_header(self.fields))
        for section in self.outline.sections:
            if section.role not in (*OF_THE_HEADER, *_WEIGHING):
                found += reader.in_body(self.visible[section.body.start : section.end])
        return found

    @lazy
    def status(self) -> Status | None:
        """None for a record that gives no status at all."""
        stated = self._stated
        # Front matter has no words for a part, so its claims count only where the text makes none.
        own = [claim for claim in self.claims if claim.is_passive and claim.is_in_header]
        own = [claim for claim in own if not claim.is_front_matter] or own
        named = [claim for claim in own if claim.target.destination or claim.target.number]
        whole = next((claim for claim in named if not claim.is_partial), None)
        if stated and stated.standing == "superseded" and named and not whole:
            return stated._replace(standing="accepted")
        if (
            whole
            and (not stated or stated.standing in ("accepted", UNKNOWN))
            and not self._is_template(stated)
        ):
            return Status("superseded", self.visible[whole.line])
        return stated

    def _is_template(self, stated: Status | None) -> bool:
        return bool(
            stated and stated.standing == UNKNOWN and self.words.pattern(*STANDINGS).search(stated.line.text)
        )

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
        """Why it was rejected: the rest of the status, a field or section for that, or the next paragraph."""
        status = self.status
        if not status or status.standing != "rejected":
            return None
        if status.rest:
            return status.line._replace(text=status.rest)
        below = [field.value for field in self._labelled("reason")]
        for field in self.fields if self.outline.sections else []:
            if field.kind in ("status", ""):
                below.append([line for line in field.value if line.number > status.line.number])
        prose = [line for value in below for line in value if self._is_prose(line)]
        if not prose:
            return None
        paragraph = [prose[0]]
        for line in prose[1:]:
            if line.opens or line.number != paragraph[-1].number + 1:
                break
            paragraph.append(line)
        return prose[0]._replace(text=lines.without_destinations(" ".join(line.text for line in paragraph)))

    def _is_prose(self, line: Line) -> bool:
        words, text = self.words, lines.LINK.sub("", line.text)
        is_field = re.match(r"[\w -]{1,30}[:：]|\|", text) or words.pattern(
            "superseded_by", "supersedes"
        ).match(text)
        is_links = text != line.text and len(text.split()) < 4
        has_words = re.search(r"[^\W\d_]", dates.pattern(words).sub("", text))
        return bool(has_words) and not is_field and not is_links and not standing.alone(line, words)

    @lazy
    def dates(self) -> list[tuple[str, dates.Written | None]]:
        """Each text that gives its date, the surest first, with what that reads as."""
        texts = [field.text for kind in ("date", "created") for field in self._labelled(kind)]
        loose = (line.text for field in self.fields if not field.kind for line in field.value)
        stated = [self.status.line.text] if self.status else []
        stated += (line.text for field in self._labelled("status") for line in field.value[:1])
        unlabelled = [lines.LINK.sub("", text) for text in stated]
        unlabelled += (text for text in loose if self._is_date_line(text))
        unlabelled.append(re.sub(r"(?i)^adr[-_]?", "", names.stem(self.document.path))[: len("yyyy-mm-dd")])
        texts += filter(dates.pattern(self.words).search, unlabelled)
        texts += (field.text for field in self._labelled("updated"))
        return [(text, dates.first_in(text, self.words)) for text in texts]

    def _is_date_line(self, text: str) -> bool:
        opening = self.words.pattern("filler", *STANDINGS).sub("", text)
        return bool(dates.pattern(self.words).match(re.sub(r"^\W+", "", opening)))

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
    def options(self) -> options.Options:
        return options.weigh(self.document, self.visible, self.outline, self.words)


def _agreed(said: list[Status]) -> Status:
    """Return the one status that all places give. A site's own `status: new` beside it does not count."""
    known = [status for status in said if status.standing != UNKNOWN] or said
    standings = {status.standing for status in known}
    if len(standings) == 1:
        return max(known, key=lambda status: bool(status.rest)) if known[0].standing != UNKNOWN else known[0]
    if "superseded" in standings and standings <= {"accepted", *_OUT_OF_FORCE}:
        return next(status for status in known if status.standing == "superseded")
    both = "” and “".join(dict.fromkeys(status.line.text for status in known))
    return Status(UNKNOWN, known[-1].line._replace(text=both))
