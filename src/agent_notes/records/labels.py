"""This module takes a record's bold labels for headings, if it has no real ones for its sections."""

from msgspec import structs

from agent_notes.base.patterns import lazy_regex
from agent_notes.files.document import Document
from agent_notes.markdown.facts import Heading
from agent_notes.records.outline import CORE_ROLES
from agent_notes.records.words import Vocabulary

_LABEL = lazy_regex(
    r"(?P<bold>\*\*|__)(?P<stressed>[^*_]{1,60}?)(?:[:：] ?(?P=bold)|(?P=bold) ?(?:[:：]|$))(?P<rest>.*)"
    r"|(?P<plain>[^\W\d][\w ]{0,40})[:：]\s*$"
)
_ROLES = (*CORE_ROLES, "options", "alternatives", "arguments", "consequences")


def as_headings(document: Document, words: Vocabulary) -> Document:
    """Return a view of the document with labels such as `**Decision:**` as headings, if it needs them."""
    real = document.facts.headings
    if any(words.heading_kind(heading.text) in CORE_ROLES for heading in real if heading.level > 1):
        return document
    by_role: dict[str, Heading] = {}
    for number, line in enumerate(document.lines[document.facts.body_line :], document.facts.body_line):
        label = None if document.in_code(number) else _LABEL.match(line)
        text = (label["stressed"] or label["plain"]).strip() if label else ""
        role, has_text = words.heading_kind(text), bool(label and (label["rest"] or "").strip())
        # Above the first section, a status is a field of the header.
        if role and (role in _ROLES or (role == "status" and by_role and not has_text)):
            # A label with text on its own line is the first line of its section.
            end = number if has_text else number + 1
            heading = Heading(2, text, text, "", document.line_span(number), end, nested=False)
            by_role.setdefault(role, heading)
    if by_role.keys().isdisjoint(CORE_ROLES):
        return document
    starts = {line for heading in by_role.values() for line in (heading.line, heading.end_line)}
    blocks = {*document.facts.blocks, *(line for line in starts if document.line(line).strip())}
    headings = sorted([*real, *by_role.values()], key=lambda heading: heading.line)
    view = Document(document.path, document.data)
    view.facts = structs.replace(document.facts, headings=tuple(headings), blocks=tuple(sorted(blocks)))
    return view
