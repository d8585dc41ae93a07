"""A note's text as HTML in which nothing runs."""

import re

import nh3
from markupsafe import Markup

from agent_notes.documents import companions, targets
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import rendering
from agent_notes.site import addresses

_TAGS = nh3.ALLOWED_TAGS - {"map", "area"}
_ATTRIBUTES = {
    "*": {"id", "align", "title", "lang"},
    "a": {"href", "name"},
    "img": {"src", "alt", "width", "height"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "style"},
    "th": {"colspan", "rowspan", "style"},
    "details": {"open"},
}
_SCHEMES = {"http", "https", "mailto", "data"}
_ALERT = re.compile(r"(?<=<blockquote>\n<p>)\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")


def of(note: Note) -> Markup:
    """Less the title, the status and the switch of language, which the page shows in its own way."""
    snapshot, document = note.snapshot, note.document
    lines = list(document.lines)
    for number in _own_lines(note):
        lines[number] = ""

    def allowed(tag: str, attribute: str, value: str) -> str | None:
        try:
            if attribute == "src":
                return addresses.of_image(snapshot, note.path, value)
            if attribute == "href":
                is_data = re.sub(r"[\x00-\x20]", "", value).lower().startswith("data:")
                return None if is_data else addresses.of_link(snapshot, note.path, value)
        except ValueError:  # It is no address at all.
            return None
        return value

    html = rendering.html(
        "\n".join(lines), {heading.line: heading.slug for heading in document.facts.headings}
    )
    return Markup(
        nh3.clean(
            _ALERT.sub(lambda found: f"<strong>{found[1].title()}.</strong>", html),
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=allowed,
            url_schemes=_SCHEMES,
            filter_style_properties={"text-align"},
            allowed_classes={"div": {"footnote"}},
        )
    )


def _own_lines(note: Note) -> list[int]:
    document, headed = note.document, note.as_headed()
    title = next((heading for heading in document.facts.headings[:1] if heading.level == 1), None)
    if note.record:
        title = note.record.outline.title
    found = list(range(title.line, title.end_line)) if title else []
    is_shown = headed.status and (headed.reason or not headed.status.rest)
    if headed.status_line is not None and is_shown and not headed.has_status_in_front_matter:
        found.append(headed.status_line)
    for link in document.facts.links:
        line, target = link.span.line, targets.target(note.path, link)
        is_twin = target != note.path and companions.main_file(note.snapshot, target) == note.place.path
        if is_twin and line < len(document.head) and len(document.lines[line]) - len(link.written) < 30:
            found.append(line)
    return found
