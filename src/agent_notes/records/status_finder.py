"""This module finds where a record states its status, and why it was rejected."""

import re
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.records import choice, dates, fields, lines, status_parser
from agent_notes.records.fields import Field
from agent_notes.records.lines import Line
from agent_notes.records.outline import HEADER_ROLES, OPTION_ROLES, Outline, Section
from agent_notes.records.status_parser import UNKNOWN, Status
from agent_notes.records.words import STATUSES, VERBS, Vocabulary

_TAG = lazy_regex(r"^\s*[\[(【]([^\])】]+)[\])】]|[\[(【（]([^\])】）]+)[\])】）]\s*$|^([A-Z]{5,}):")
_MAX_FOOTER_LINES = 6
_OUT_OF_FORCE = {"deprecated", "superseded"}


def find_in_text(
    header: list[Field], visible: list[Line], outline: Outline, words: Vocabulary
) -> Status | None:
    """Return the status under a label or else one that stands alone or further down, or None."""
    sources = (
        (field.value for field in header if field.kind == "status"),
        _unlabelled_statuses(header, visible, words),
        (value for part in outline.sections for value in _section_statuses(part, visible, outline, words)),
    )
    for values in sources:
        parsed = [status_parser.read(value, words) for value in values]
        if any(parsed):
            return _reconcile([status for status in parsed if status])
    return None


def find_in_title_or_folder(title: Line, path: str, words: Vocabulary) -> Status | None:
    """Return the status that a tag in the title or the name of the record's folder gives, or None."""
    tags = [text for groups in _TAG.findall(title.text) for text in groups if text]
    folders = ["archived" if name == "archive" else name for name in reversed(path.split("/")[-3:-1])]
    status_word = next((text for text in (*tags, *folders) if words.kind_of(text, STATUSES)), None)
    return status_parser.read([title._replace(text=status_word)], words) if status_word else None


def find_unknown_status(opening: list[Line], words: Vocabulary) -> Status | None:
    """Return an unknown status if a record's first lines seem to give one in an unknown form, or None."""
    for line in opening:
        text = lines.without_destinations(line.text)
        for word in words.pattern(*STATUSES).finditer(text):
            before, after = text[: word.start()], text[word.end() :].lstrip()
            kind, last = words.kind_of(word[0], STATUSES), "".join(before.split()[-1:])
            follows_label = "status" in before or words.pattern("status").search(before)
            is_labelled = follows_label and kind != "accepted"
            is_set_off = not last[-1:].isalpha() or words.pattern("filler").fullmatch(last)
            ends_clause = not after[:1].isalpha() or words.pattern("filler", "because").match(after)
            if ends_clause and (is_labelled or (is_set_off and kind in ("rejected", "deprecated"))):
                return Status(UNKNOWN, line)
    return None


def _unlabelled_statuses(header: list[Field], visible: list[Line], words: Vocabulary) -> Iterator[list[Line]]:
    """Yield one list, of the header's lines that are a status although they have no such label."""

    def continues_a_sentence(line: Line) -> bool:
        above = visible[line.number - 1].text
        return not line.opens and line.text[:1].islower() and not re.search("[:：]", above)

    loose = _value_lines(header, "", "date", "created", "updated")
    statuses = (line for line in loose if status_parser.is_status_line(line, words))
    yield [line._replace(opens=True) for line in statuses if not continues_a_sentence(line)]


def _value_lines(header: list[Field], *kinds: str) -> list[Line]:
    return [line for field in header if field.kind in kinds for line in field.value]


def _section_statuses(
    section: Section, visible: list[Line], outline: Outline, words: Vocabulary
) -> Iterator[list[Line]]:
    """Yield the lines of each status in a section. A status among the options is not the record's."""
    if section.role in (*OPTION_ROLES, *HEADER_ROLES) or words.pattern("option").match(section.heading.text):
        return
    for part in outline.subsections(section):
        if part.role == "status":
            part_fields = fields.read_section(visible, part, words)
            yield from (field.value for field in part_fields if field.kind == "status")
    direct = [visible[number] for number in outline.lines_above_subsections(section)]
    for field in fields.read_lines(direct, words):
        is_own_status = field.kind == "status" and section.role and _may_describe_record(field)
        if is_own_status and words.pattern(*STATUSES).search(field.text[:20]):
            yield field.value
    # The first heading may be in a language that we lack, or be the status itself.
    if not section.role and section is outline.sections[0]:
        opening = [visible[section.heading.line], *(line for line in direct if line.text)][:2]
        yield from ([line] for line in opening if status_parser.is_status_line(line, words))


def _may_describe_record(field: Field) -> bool:
    """Return whether a field below the header may be the record's own, and not part of some data."""
    return len(field.value) == 1 and not field.label.strip("`")[:1].islower() and "`" not in field.label


def read_footer_fields(visible: list[Line], outline: Outline, words: Vocabulary) -> Iterator[Field]:
    """Yield the fields at the record's end, where some put its date."""
    if outline.sections and outline.sections[-1].role not in (*OPTION_ROLES, *HEADER_ROLES):
        last = [line for line in visible[outline.sections[-1].body.start :] if line.text][-_MAX_FOOTER_LINES:]
        yield from filter(_may_describe_record, fields.read_lines(last, words))


def _reconcile(statuses: list[Status]) -> Status:
    """Return the status on which all places agree, or an unknown one that quotes them if they conflict.

    An unknown status beside a known one, such as a site's own `status: new`, does not count.
    """
    known = [status for status in statuses if status.kind != UNKNOWN] or statuses
    kinds = {status.kind for status in known}
    if len(kinds) == 1:
        return next((status for status in known if status.rest), known[0])
    if "superseded" in kinds and kinds <= {"accepted", *_OUT_OF_FORCE}:
        return next(status for status in known if status.kind == "superseded")
    quoted = "” and “".join(dict.fromkeys(status.line.text for status in known))
    return Status(UNKNOWN, known[-1].line._replace(text=quoted))


def find_reason(status: Status, header: list[Field], words: Vocabulary) -> Line | None:
    """Return a rejection's reason: the rest of its line, a Reason field or the next paragraph, or None."""
    if status.rest:
        return status.line._replace(text=status.rest)
    below = [line for line in _value_lines(header, "status", "") if line.number > status.line.number]
    candidates = _value_lines(header, "reason") + below
    return _first_paragraph([line for line in candidates if _is_prose(line, words)])


def find_dismissal(decision: list[Line], title: str, words: Vocabulary) -> Line | None:
    """Return a decision's first paragraph if it turns down what the title names, or else None."""
    paragraph = _first_paragraph([line for line in decision if line.text])
    clause = re.split(r"[,.;]\s|\sbut\s", paragraph.text)[0] if paragraph else ""
    topic = set(choice.tokens(title)).difference(words.list_words("filler", "choose", "remark"), ["of"])
    if words.pattern("proposed").search(clause) and words.pattern("rejected").search(clause):
        return paragraph
    # If the title is a refusal itself, then so is the idea.
    is_of_the_topic = not topic.isdisjoint(choice.tokens(clause)) and not words.pattern("doubt").search(title)
    return paragraph if is_of_the_topic and words.pattern("dismissed").search(clause) else None


def _first_paragraph(prose: list[Line]) -> Line | None:
    """Return the first paragraph of some lines, joined into one line without link addresses, or None."""
    if not prose:
        return None
    paragraph = [prose[0]]
    for line in prose[1:]:
        if line.opens or line.number != paragraph[-1].number + 1:
            break
        paragraph.append(line)
    text = lines.without_destinations(" ".join(line.text for line in paragraph))
    return paragraph[0]._replace(text=text)


def _is_prose(line: Line, words: Vocabulary) -> bool:
    """Return whether a line has words of its own, and is no field, status or bare link."""
    text = lines.LINK.sub("", line.text)
    is_field = re.match(r"[\w -]{1,30}[:：]|\|", text) or words.pattern(*VERBS).match(text)
    is_links = text != line.text and len(text.split()) < 4
    has_words = re.search(r"[^\W\d_]", dates.remove_all(text, words))
    return bool(has_words) and not is_field and not is_links and not status_parser.is_status_line(line, words)
