"""Reads one decision record: its title, number, status, date and sections."""

import contextlib
import datetime
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.document import Document
from agent_notes.markdown import front_matter
from agent_notes.markdown.facts import Heading

_ROLES = {
    "status": r"status|state|状态",
    "date": r"date|日期",
    "problem": r"context\b.*|problem\b.*|background|issue|motivation|背景|上下文|问题",
    "decision": r"decisions?(?: outcome| made)?|outcome|chosen .*|propos(?:al|ed solution)|solution|决[策定]",
    "options": r"(?:considered|possible) (?:options|solutions)|options(?: considered)?|"
    r"considered alternatives",
    "alternatives": r"(?:rejected |other )?alternatives?(?: considered| options| solutions)?|"
    r"rejected options|备选方案",
    "arguments": r"pros and cons\b.*",
    "consequences": r"(?:(?:positive|negative|neutral) )?consequences|implications|后果|影响",
}
_STATUSES = {
    Lifecycle.IMPLEMENTED: r"accepted|approved|adopted|agreed|active|decided|done|final|implemented|amended|"
    r"(?:part\w+ )?super[sc]eded|replaced|已接受|已采纳|已通过",
    Lifecycle.PROPOSED: r"proposed|proposal|draft|pending|on hold|open|wip|in progress|"
    r"(?:in|under) (?:review|discussion)|deferred|postponed|提议|草案",
    Lifecycle.REJECTED: r"rejected|declined|withdrawn|abandoned|not accepted|已拒绝|已否决",
    Lifecycle.ARCHIVED: r"deprecated|obsolete|reverted|retired|已废弃",
}
_FIELD = re.compile(
    r"\s{0,3}(?:[-*+>] +)?[*_]{0,2}(?P<key>[^\W\d][\w -]{0,30}?)[*_]{0,2} ?[:：][*_]{0,2}"
    r"(?:\s+|$)(?P<value>.*)"
)
_ROW = re.compile(r"\| *[*_]{0,2}(?P<key>status|date)[*_:]{0,3} *\| *(?P<value>[^|]*)\|", re.IGNORECASE)
_NUMBERED_TITLE = re.compile(
    r"(?:\[?ADR[-_ #]*(\d+)\]?[\s.:–—-]*|(\d{1,5})(?:[.:]| [–—-])\s+|architecture decision record: *)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_LOCAL_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})")
_DATE_FORMS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


class Unreadable(Exception):
    """Its text says why, to follow the file's name."""


class Section(NamedTuple):
    role: str | None
    heading: Heading
    end: int


class Record:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.front = front_matter.read(document.lines)
        headings = [heading for heading in document.facts.headings if not heading.nested]
        self.title_heading = next((heading for heading in headings[:1] if not role_of(heading)), None)
        rest = headings[1:] if self.title_heading else headings
        levels = [heading.level for heading in rest if role_of(heading) in ("problem", "decision")]
        self.level = min(levels or [heading.level for heading in rest] or [2])
        tops = [heading for heading in rest if heading.level <= self.level]
        first, *ends = [*(heading.line for heading in tops), len(document.lines)]
        self.sections = [
            Section(role_of(heading), heading, end) for heading, end in zip(tops, ends, strict=True)
        ]
        title = range(self.title_heading.line, self.title_heading.end_line) if self.title_heading else ()
        self.preamble = [number for number in range(document.facts.body_line, first) if number not in title]
        written = self.title_heading.title if self.title_heading else self._front("title")
        if not written:
            raise Unreadable("has no title")
        self.written_title = " ".join(_COMMENT.sub("", written).split())
        prefix = _NUMBERED_TITLE.match(self.written_title)
        self.title = self.written_title[prefix.end() if prefix else 0 :] or self.written_title
        self.number = number_in_name(document.path) or (prefix and (prefix[1] or prefix[2]))
        self.status, self.written_date = self._value("status"), self._value("date")
        if not levels and not self.status:
            raise Unreadable("has no status, and no section such as Context or Decision")
        self.lifecycle = self._lifecycle()

    def section(self, role: str) -> Section | None:
        return next((section for section in self.sections if section.role == role), None)

    def fields(self) -> Iterator[tuple[int, re.Match[str]]]:
        """The lines above the first section that have the form `Key: value`."""
        for number in self.preamble:
            if not self.document.in_code(number) and (found := _FIELD.match(self.document.lines[number])):
                yield number, found

    def _front(self, key: str) -> str:
        return next((field.text for name, field in self.front.items() if name.lower() == key), "")

    def _value(self, role: str) -> str:
        """From the front matter, a line or a table above the first section, or a section of its own."""
        rows = (_ROW.match(self.document.lines[number]) for number in self.preamble)
        fields = [*(found for _, found in self.fields()), *filter(None, rows)]
        own = self.section(role)
        inner = next((heading for heading in self.document.facts.headings if role_of(heading) == role), None)
        values = [
            self._front(role),
            *(found["value"] for found in fields if re.fullmatch(_ROLES[role], found["key"].lower())),
            "\n".join(
                self.document.lines[own.heading.end_line : own.end]
                if own
                else self.document.body(inner)
                if inner
                else ()
            ),
        ]
        return next(filter(None, (_COMMENT.sub("", value).strip() for value in values)), "")

    def _lifecycle(self) -> Lifecycle:
        """Where a status was struck out or added to, the last line that is one counts. MADR may give none."""
        if not self.status:
            return Lifecycle.IMPLEMENTED if self.section("decision") else Lifecycle.PROPOSED
        lines = re.sub(r"~~.*?~~", "", self.status).split("\n")
        said = [
            lifecycle
            for line in lines
            for lifecycle, words in _STATUSES.items()
            if re.match(rf"[\W\d_]*(?:status\W+)?(?:{words})(?![a-z])", line, re.IGNORECASE)
        ]
        is_template = len(re.findall(r"\||/", lines[0])) > 1 and "](" not in lines[0]
        if not said or is_template:
            raise Unreadable(f"has the status “{lines[0][:60]}”, which names no one lifecycle")
        return said[-1]

    def reason(self) -> str:
        """What its status says besides that it is rejected."""
        said = " ".join(self.status.split("\n\n")[0].split())
        return re.sub(rf"(?i)^.*?(?:{_STATUSES[Lifecycle.REJECTED]})[\s*_,.:;，：。–—-]*", "", said)

    def date(self, is_day_first: bool | None) -> datetime.date | None:
        """As the record or its name gives it. `03/04/2020` is no day, unless the order is known."""
        said, name = self.written_date, paths.name(self.document.path)
        days = [
            re.search(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)", said),
            re.match(r"(\d{4})-?(\d\d)-?(\d\d)", name),
        ]
        numbers = [tuple(map(int, day.groups())) for day in days if day]
        if (local := _LOCAL_DATE.search(said)) and not days[0]:
            first, second, year = map(int, local.groups())
            if max(first, second) > 12 or first == second:
                numbers.insert(0, (year, *sorted((first, second))))
            elif is_day_first is not None:
                numbers.append((year, second, first) if is_day_first else (year, first, second))
        for form in _DATE_FORMS:
            with contextlib.suppress(ValueError):
                return datetime.datetime.strptime(re.sub(r"(?<=\d)(?:st|nd|rd|th)|,", "", said), form).date()
        for year, month, day in numbers:
            with contextlib.suppress(ValueError):
                return datetime.date(year, month, day)
        return None


def role_of(heading: Heading) -> str | None:
    title = re.sub(r"^[\W\d_]+|\s*\(.*\)|[\W_]+$", "", heading.text.strip().lower())
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, title)), None)


def number_in_name(path: str) -> str | None:
    found = re.match(r"(?:adr[-_ ]?)?(\d{1,5})(?![\d]|-\d\d-\d\d)", paths.name(path), re.IGNORECASE)
    return found[1] if found else None


def puts_day_first(records: Iterable[Record]) -> bool | None:
    """How a collection writes its dates, if all those that can be read only one way agree."""
    dates = filter(None, (_LOCAL_DATE.search(record.written_date) for record in records))
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[2])) > 12}
    return orders.pop() if len(orders) == 1 else None
