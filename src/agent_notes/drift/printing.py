"""A review's sections as plain text, as Markdown for a pull request, and as one message for each item."""

import re
from collections.abc import Iterator, Sequence

from agent_notes.base.wording import printable
from agent_notes.drift.telling import Item, Section
from agent_notes.markdown import escaping


def as_text(sections: Sequence[Section]) -> Iterator[str]:
    for number, section in enumerate(sections):
        if number:
            yield ""
        yield printable(section.title)
        for item in section.items:
            first, *others = filter(None, (_said(item), "" if item.is_placed else item.place, *item.details))
            yield f"  {printable(first)}"
            yield from (f"    {printable(line)}" for line in others)


def as_message(item: Item) -> str:
    opening = _said(item) if item.is_placed else ": ".join(filter(None, (item.place, _said(item))))
    return "\n".join([opening, *item.details])


def _said(item: Item) -> str:
    return f"{item.text} {item.quote}".strip()


def as_markdown(sections: Sequence[Section], prefix: str) -> Iterator[str]:
    """`prefix` is the root's path from the repository's top."""
    if sections:
        yield "## Agent Notes"
    for section in sections:
        yield from ("", f"### {_inert(section.title)}", "")
        for item in section.items:
            said = f"{_inert(item.text)} *{_inert(item.quote)}*" if item.quote else _inert(item.text)
            place = escaping.code(prefix + item.place) if item.place and not item.is_placed else ""
            yield "- " + "<br>".join(filter(None, (said, place, *map(_inert, item.details))))


def _inert(text: str) -> str:
    """A title cannot become a link, an image, HTML, or a mention of a person or an issue."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return "".join(escaping.code(part) if number % 2 else _literal(part) for number, part in enumerate(parts))


def _literal(text: str) -> str:
    escaped = escaping.literal(f"x{text}x")[1:-1]
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=\bwww)\.", "\\g<0>\u2060", escaped)
