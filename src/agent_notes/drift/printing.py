"""This module formats a review as plain text, as Markdown for a pull request, or as a message per item."""

import re
from collections.abc import Iterator, Sequence

from agent_notes.base.wording import printable
from agent_notes.drift.review_text import Item, Section
from agent_notes.markdown import escaping


def as_text(sections: Sequence[Section]) -> Iterator[str]:
    for number, section in enumerate(sections):
        if number:
            yield ""
        yield printable(section.title)
        for item in section.items:
            first, *others = filter(None, (_text_with_quote(item), item.place, *item.details))
            yield f"  {printable(first)}"
            yield from (f"    {printable(line)}" for line in others)


def as_message(item: Item) -> str:
    """Return one item as a message for a CI service: its place and text, and then a line for each detail."""
    opening = ": ".join(filter(None, (item.place, _text_with_quote(item))))
    return "\n".join([opening, *item.details])


def _text_with_quote(item: Item) -> str:
    return f"{item.text} {item.quote}".strip()


def as_markdown(sections: Sequence[Section], prefix: str) -> Iterator[str]:
    """Yield the sections as lines of Markdown. `prefix` is the root's path from the repository's top."""
    if sections:
        yield "## Agent Notes"
    for section in sections:
        yield from ("", f"### {_to_markdown(section.title)}", "")
        for item in section.items:
            text = _to_markdown(item.text) + (f" *{_to_markdown(item.quote)}*" if item.quote else "")
            place = escaping.code_span(prefix + item.place) if item.place else ""
            yield "- " + "<br>".join(filter(None, (text, place, *map(_to_markdown, item.details))))


def _to_markdown(text: str) -> str:
    """Escape all but the code spans, so that nothing becomes a link, an image, HTML or a mention."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return "".join(
        escaping.code_span(part) if index % 2 else _escape_text(part) for index, part in enumerate(parts)
    )


def _escape_text(text: str) -> str:
    """Escape text for Markdown, and break each `@name`, `#number` and URL with an invisible word joiner."""
    escaped = escaping.literal(f"x{text}x")[1:-1]
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=\bwww)\.", "\\g<0>\u2060", escaped)
