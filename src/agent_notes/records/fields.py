"""This module reads a record's labelled fields: in front matter, on a line, in a table or under a heading."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.markdown import front_matter
from agent_notes.records import dates, lines
from agent_notes.records.lines import Line
from agent_notes.records.outline import HEADER_ROLES, Outline, Section
from agent_notes.records.words import LABELS, STATUSES, Vocabulary

_LABEL = lazy_regex(
    r"(?:^|(?<=[\d|·•,;，；(（–—]))\s*(?P<label>[^:：|·•,;，；–—\d\[\]]{1,40}?)\s?[:：](?!//)"
)
_AFTER_A_VALUE = lazy_regex(r"([:：].*?)\s[/-]\s(?=[^\W\d][\w ]{0,30}[:：])")
_BADGE = lazy_regex(r"/badge/(?:status|adr)[-/]([A-Za-z][\w%]*)[-/]", re.IGNORECASE)


class Field(NamedTuple):
    kind: str
    """One of `LABELS`, or empty for a line of the header that has no label."""
    value: list[Line]
    is_front_matter: bool = False
    label: str = ""

    @property
    def text(self) -> str:
        """The text of the value's first line, or "" if there is no value."""
        return self.value[0].text if self.value else ""


def read_front_matter(
    document: Document, front: Mapping[str, front_matter.Field], words: Vocabulary
) -> list[Field]:
    """Return the fields with known labels in the front matter, where a status may also be nested."""
    fields = []
    for key, field in front.items():
        texts = [field.text] if field.items is None else field.items
        value = [Line(field.span.line, text) for text in map(lines.strip_markup, texts) if text]
        if value and (kind := words.label_kind(key)):
            fields.append(Field(kind, value, is_front_matter=True, label=key))
    # A status may also stand on the line below its key, or under another key.
    if not any(field.kind == "status" for field in fields):
        inside = range(1, document.facts.body_line - 1)
        run = [Line(number, lines.strip_markup(document.lines[number])) for number in inside]
        nested = read_lines(run, words)
        fields += (field._replace(is_front_matter=True) for field in nested if field.kind == "status")
    return fields


def read_header(visible: list[Line], outline: Outline, words: Vocabulary) -> Iterator[Field]:
    """Yield the fields below the title, and those of sections such as Status and Metadata."""
    yield from read_lines([visible[number] for number in outline.preamble], words)
    for section in outline.sections:
        if section.role in HEADER_ROLES or section.role == "reason":
            yield from read_section(visible, section, words)


def read_section(visible: list[Line], section: Section, words: Vocabulary) -> Iterator[Field]:
    """Yield the fields of a section such as Status, whose heading is the label of its unlabelled lines."""
    heading, kind = section.heading, words.label_kind(section.heading.text)
    inner = list(read_lines([visible[number] for number in section.body], words))
    yield from (field for field in inner if field.kind)
    _, *inline = re.split(r"[:：]|\s[-–—]\s", lines.strip_markup(heading.title), maxsplit=1)
    if kind == "status" and not inline:
        bracketed = re.findall(r"[(（](.*?)[)）]", heading.text)
        inline = [text for text in bracketed if words.kind_of(text, STATUSES)]
    value = [Line(heading.line, text.strip()) for text in inline if text.strip()]
    value += (line for field in inner if not field.kind for line in field.value)
    if not kind or (not inline and any(field.kind == kind for field in inner)):
        yield from (Field("", [line]) for line in value)
    else:
        yield Field(kind, value, label=heading.text)


def read_lines(run: list[Line], words: Vocabulary) -> Iterator[Field]:
    """Yield the fields in a run of lines, tables included. A line with no known label has an empty kind."""
    position = 0
    while position < len(run):
        line, below = run[position], run[position + 1 :]
        if "|" in line.text and below and lines.is_table_rule(below[0].text):
            rows = list(takewhile(lambda row: "|" in row.text, below[1:]))
            yield from _read_table(line, rows, words)
            position += 1 + len(rows)
        elif line.text:
            labelled = list(_read_line(line, words))
            if labelled and labelled[-1].kind and not labelled[-1].value:
                value = _value_below_label(below, words)
                labelled[-1].value.extend(row for row in value if row.text)
                position += len(value)
            yield from labelled or [Field("", [line])]
        position += 1


def _value_below_label(below: list[Line], words: Vocabulary) -> list[Line]:
    """Return the paragraph or the list that follows a label with no value, unless that has a label too."""
    blanks = list(takewhile(lambda line: not line.text, below))
    value = list(takewhile(lambda line: line.text and not _has_label(line, words), below[len(blanks) :]))
    return blanks + value if value else []


def _has_label(line: Line, words: Vocabulary) -> bool:
    """Return whether a line opens with a field's label, and not with a status."""
    label = _LABEL.match(line.text)
    if label and len(label["label"].split()) <= 3:
        return not words.pattern(*STATUSES).match(label["label"]) or bool(words.label_kind(label["label"]))
    return bool(words.kind_of(line.text, LABELS)) and not words.kind_of(line.text, STATUSES)


def _read_line(line: Line, words: Vocabulary) -> Iterator[Field]:
    """Yield the fields on one line: a status badge, a table's row, or values after known labels."""
    text = _AFTER_A_VALUE.sub(r"\1 · ", line.text)
    if badge := _BADGE.search(text):
        yield Field("status", [line._replace(text=badge[1].replace("%20", " "))])
    elif text.startswith("|"):
        yield from _read_row(line, words)
    elif labels := _find_labels(text, words):
        if opening := text[: labels[0].start()].strip(" |·•,;，；(（–—"):
            yield Field("", [line._replace(text=opening)])
        for label, end in zip(labels, [*(later.start() for later in labels[1:]), len(text)], strict=True):
            if kind := words.label_kind(label["label"]):
                written = text[label.end() : end].strip(" |·•,;，；(（")
                value = [line._replace(text=written, opens=True)] if written else []
                yield Field(kind, value, label=label["label"])
    elif field := _read_without_colon(line, words):
        yield field


def _find_labels(text: str, words: Vocabulary) -> list[re.Match[str]]:
    """Return the labels on a line, if any is known. After a comma, only a known label ends a value."""
    # A link's words, which may be another record's title, hold no label.
    blank = lines.LINK.sub(lambda link: "0" * len(link[0]), text)
    labels = list(_LABEL.finditer(blank))
    known = [label for label in labels if words.label_kind(label["label"])]
    if not known:
        return []
    return [label for label in labels if label in known or blank.endswith(("|", "·", "•"), 0, label.start())]


def _read_without_colon(line: Line, words: Vocabulary) -> Field | None:
    """Return the field of a line such as `Date 2021-03-04`, `Status - Rejected` or `Status`, or None."""
    label = words.pattern("status", "date", "created", "updated").match(line.text)
    kind = label and words.label_kind(label[0])
    if not label or not kind:
        return None
    rest = line.text[label.end() :]
    value = rest.lstrip(" =–—-")
    if not value:
        return None if words.kind_of(line.text, STATUSES) else Field(kind, [])
    opening = re.sub(r"^\W+", "", value)
    if kind == "status":
        is_value = bool(words.pattern(*STATUSES).match(opening) or re.match(r" [=–—-] ", rest))
    else:
        is_value = bool(dates.pattern(words).match(opening))
    return Field(kind, [line._replace(text=value, opens=True)]) if is_value else None


def _read_table(head: Line, rows: list[Line], words: Vocabulary) -> Iterator[Field]:
    """Yield the fields of a table, which has its labels in its first column or in its head."""
    head_cells = lines.split_cells(head.text)
    kinds = [words.label_kind(cell) if cell else None for cell in head_cells]
    first_cells = (lines.split_cells(row.text)[0] for row in rows)
    has_row_labels = any(words.label_kind(cell) for cell in first_cells if not _is_value(cell, words))
    is_one_field = len(kinds) == 2 and not kinds[1] and _is_value(head_cells[1], words)
    if has_row_labels or is_one_field or not any(kinds):
        yield from _read_row(head, words)
        for row in rows:
            yield from list(_read_row(row, words)) or [Field("", [row])]
        return
    table = [dict(zip(kinds, lines.split_cells(row.text), strict=False)) for row in rows]
    for kind in dict.fromkeys(filter(None, kinds)):
        texts = [cells.get(kind, "") for cells in table]
        if kind == "status" and len(rows) > 1:  # It is a history, whose order the dates tell.
            texts = [f"{cells.get('date', '')} {cells.get(kind, '')}".strip() for cells in table]
        yield Field(kind, [row._replace(text=text) for row, text in zip(rows, texts, strict=True) if text])


def _is_value(cell: str, words: Vocabulary) -> bool:
    """Return whether a table's cell holds a status or a date, and is no label."""
    is_label = bool(words.kind_of(cell.rstrip(":："), LABELS)) and not words.kind_of(cell, STATUSES)
    return not is_label and bool(words.pattern(*STATUSES).search(cell) or dates.pattern(words).search(cell))


def _read_row(row: Line, words: Vocabulary) -> Iterator[Field]:
    """Yield the fields of a table's row, in which labels and values take turns."""
    cells = lines.split_cells(row.text)
    for label, value in zip(cells[::2], cells[1::2], strict=False):
        if label and (kind := words.label_kind(label)):
            yield Field(kind, [row._replace(text=value)] if value else [], label=label)
