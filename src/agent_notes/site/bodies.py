"""This module renders a note's text as HTML in which nothing runs."""

from collections.abc import Container, Mapping
from functools import cache

import nh3
from markupsafe import Markup, escape

from agent_notes.base.wording import printable, shortened
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import destinations, html_page, tags
from agent_notes.markdown.facts import Facts
from agent_notes.site import addresses, colours, diagrams, links, pictures
from agent_notes.site.phrases import Phrases

_TAGS = {*tags.ALLOWED_ELEMENTS, "input", "section"}
_ATTRIBUTES = {
    "*": {"id", "align", "title", "lang", "dir"},
    "a": {"href", "name", "aria-label"},
    "img": {"src", "alt", "width", "height"},
    "input": {"checked", "disabled", "aria-label"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "style"},
    "th": {"colspan", "rowspan", "style"},
    "details": {"open"},
}
# Each element gets one at most. nh3 adds several in a random order, and two builds would then differ.
_FIXED_ATTRIBUTES = {
    "input": {"type": "checkbox"},
    # These may scroll sideways, which a keyboard can do only to what has the focus.
    "pre": {"tabindex": "0"},
    "table": {"tabindex": "0"},
}
_CLASSES = html_page.CLASSES | {"span": html_page.CLASSES["span"] | colours.CLASSES, "figure": {"diagram"}}
_SCHEMES = {"http", "https", "mailto", "data"}


class Body:
    """A `Body` renders the HTML of one note, and collects its pictures and any advice about them."""

    def __init__(self, note: Note, say: Phrases) -> None:
        self._note = note
        self._say = say
        self._page = addresses.page(note.snapshot, note.path)
        self._address = cache(self._resolve_url)
        self._diagram_count = 0
        self.pictures: pictures.Pictures = {}
        self.advice: list[str] = []

    def render_note(self, left_out: Container[int], marks: Mapping[int, str]) -> Markup:
        """Return the note as HTML without the lines `left_out`, with an anchor at each line of `marks`."""
        document = self._note.document
        lines = ["" if number in left_out else line for number, line in enumerate(document.lines)]
        return self._sanitise(html_page.render(lines, document.facts, self._render_code_block, marks))

    def render_snippet(self, markdown: str) -> Markup:
        return self._sanitise(html_page.render([markdown], Facts(), self._render_code_block, {}))

    def _sanitise(self, html: str) -> Markup:
        def filter_attribute(tag: str, attribute: str, value: str) -> str | None:
            return self._address(attribute, value) if attribute in ("href", "src") else value

        cleaned = nh3.clean(
            html,
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=filter_attribute,
            set_tag_attribute_values=_FIXED_ATTRIBUTES,
            url_schemes=_SCHEMES,
            filter_style_properties={"text-align"},
            allowed_classes=_CLASSES,
        )
        return Markup(cleaned)

    def _resolve_url(self, attribute: str, url: str) -> str | None:
        """Return the address on the site for an `href` or a `src`, or None to drop the attribute."""
        if url in self.pictures:  # It is a diagram.
            return addresses.relative_url(self._page, url)
        try:
            if attribute == "src":
                return self._image_address(url)
            return links.address(self._note.snapshot, self._note.path, url)
        except ValueError:  # It is no address at all.
            return None

    def _image_address(self, url: str) -> str | None:
        """Register an image to be copied and return its address, or None. A page must need no network."""
        if destinations.is_external(url):
            return url if url.startswith("data:image/") else None
        snapshot = self._note.snapshot
        path = snapshot.layout.real(links.target(snapshot, self._note.path, url))
        if not (address := pictures.address_of_file(snapshot, path, self._note.path)):
            return None
        self.pictures[address] = path
        return addresses.relative_url(self._page, address)

    def _render_code_block(self, language: str, code: str) -> str:
        block = colours.highlight(language, code)
        if language == "mermaid":
            return self._render_diagram(code, block)
        return _figure_with_caption(self._say("guard"), block) if language == "guard" else block

    def _render_diagram(self, source: str, block: str) -> str:
        """Return a figure for Mermaid `source`, or its HTML code `block` if it cannot be drawn."""
        self._diagram_count += 1
        try:
            svg = diagrams.draw(source)
        except diagrams.NotDrawn as error:
            which, cause = f"Diagram {self._diagram_count} in {self._note.path}", shortened(str(error), 200)
            self.advice.append(printable(f"{which} is shown as its source: {cause}"))
            return _figure_with_caption(self._say("diagram-not-drawn"), block)
        address = pictures.address_of_drawing(svg)
        self.pictures[address] = svg
        # The link opens it at its full size, and the source says in words what it shows.
        image = f'<a href="{address}"><img src="{address}" alt="{escape(self._say("diagram"))}"></a>'
        details = f"<details><summary>{escape(self._say('diagram-source'))}</summary>{block}</details>"
        return f'<figure class="diagram">{image}{details}</figure>\n'


def _figure_with_caption(caption: str, block: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>\n{block}</figure>\n"
