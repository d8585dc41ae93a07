"""The links and anchors in HTML that stands among Markdown."""

import html
import re
from collections.abc import Iterator

from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.source import Destination

_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1>|\Z)"""
    rb"""|<(?P<name>[a-z][a-z0-9-]*+)(?P<attributes>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(rb"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
# A URL may hold commas, as a data URL does, and only those at its end part it from the next.
_CANDIDATE = re.compile(rb"([^\s,](?:\S*[^\s,])?)(?:,|\s[^,]*|\Z)")
_UNQUOTED = 4


def scan(markup: bytes, offset: int) -> Iterator[Destination | str]:
    """Each destination, and the name of each anchor, in `markup` that stands at `offset`."""
    for tag in _TAG.finditer(markup):
        for found in _ATTRIBUTE.finditer(markup, *tag.span("attributes")) if tag["attributes"] else ():
            name, value = found[1].lower(), found.lastindex or 1
            if value == 1:
                continue
            if name in (b"id", b"name"):
                yield _unescaped(found[value])
            elif name == b"srcset":
                for url in _CANDIDATE.finditer(markup, *found.span(value)):
                    start, end = url.span(1)
                    yield Destination(LinkKind.HTML, offset + start, offset + end, _unescaped(url[1]), False)
            elif _is_link(tag["name"].lower(), name) and b"\n" not in found[value]:
                start, end = found.span(value)
                url_text = _unescaped(found[value]).strip()
                yield Destination(LinkKind.HTML, offset + start, offset + end, url_text, value != _UNQUOTED)


def _is_link(tag: bytes, attribute: bytes) -> bool:
    return attribute in (b"href", b"src", b"poster") or (tag, attribute) == (b"object", b"data")


def _unescaped(value: bytes) -> str:
    return html.unescape(value.decode())
