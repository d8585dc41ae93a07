"""This module finds the links and anchors in HTML that stands among Markdown."""

import html
import re
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.facts import LinkKind
from agent_notes.markdown.source import Destination

_TAG = lazy_regex(
    rb"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1>|\Z)"""
    rb"""|<(?P<name>[a-z][a-z0-9-]*+)(?P<attributes>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = lazy_regex(rb"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
# A URL may hold commas, as a data URL does, and only those at its end part it from the next.
_SRCSET_URL = lazy_regex(rb"([^\s,](?:\S*[^\s,])?)(?:,|\s[^,]*|\Z)")
_UNQUOTED_GROUP = 4


def scan(markup: bytes, offset: int) -> Iterator[Destination | str]:
    """Yield each link destination and each anchor's name in `markup`, which starts at byte `offset`."""
    for tag in _TAG.finditer(markup):
        if not tag["attributes"]:
            continue
        for attribute in _ATTRIBUTE.finditer(markup, *tag.span("attributes")):
            name, group = attribute[1].lower(), attribute.lastindex or 1
            if group == 1:  # The attribute has no value.
                continue
            if name in (b"id", b"name"):
                yield _unescaped(attribute[group])
            elif name == b"srcset":
                for url in _SRCSET_URL.finditer(markup, *attribute.span(group)):
                    start, end = url.span(1)
                    yield Destination(LinkKind.HTML, offset + start, offset + end, _unescaped(url[1]), False)
            elif _is_link_attribute(tag["name"].lower(), name) and b"\n" not in attribute[group]:
                start, end = attribute.span(group)
                url_text, is_quoted = _unescaped(attribute[group]).strip(), group != _UNQUOTED_GROUP
                yield Destination(LinkKind.HTML, offset + start, offset + end, url_text, is_quoted)


def _is_link_attribute(tag: bytes, attribute: bytes) -> bool:
    return attribute in (b"href", b"src", b"poster") or (tag, attribute) == (b"object", b"data")


def _unescaped(value: bytes) -> str:
    return html.unescape(value.decode())
