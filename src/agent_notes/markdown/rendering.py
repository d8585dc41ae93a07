"""A page as readers see it, by stock markdown-it. It is a second opinion, apart from the parser of facts."""

from collections.abc import Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _renderer() -> "MarkdownIt":
    # These take 50 ms to import, and most commands render nothing.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    renderer = MarkdownIt("commonmark", {"maxNesting": 250}).enable(["table", "strikethrough"])
    return renderer.use(footnote_plugin, inline=False, move_to_end=False).use(front_matter_plugin)


def visible_text(inline: str) -> str:
    """The characters that a reader sees of one paragraph's text."""
    tokens = _renderer().parseInline(inline)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline"))


def html(text: str, ids: Mapping[int, str]) -> str:
    """Not yet safe to show. `ids` has the fragment of the heading on each line."""
    renderer, environment = _renderer(), dict[str, Any]()
    tokens = renderer.parse(text, environment)
    for token in tokens:
        if token.type == "heading_open" and token.map and token.map[0] in ids:
            token.attrSet("id", ids[token.map[0]])
        elif token.type == "footnote_reference_open":
            label = escape(token.meta["label"])
            token.type, token.content = (
                "html_block",
                f'<div class="footnote" id="fn-{label}"><sup>{label}</sup>',
            )
        elif token.type == "footnote_reference_close":
            token.type, token.content = "html_block", "</div>"
        for child in token.children or ():
            if child.type == "footnote_ref":
                label = escape(child.meta["label"])
                child.type, child.content = "html_inline", f'<sup><a href="#fn-{label}">{label}</a></sup>'
    rendered: str = renderer.renderer.render(tokens, renderer.options, environment)
    return rendered


def reads_the_same(before: str, after: str) -> bool:
    """Whether two texts give the same page, apart from white space."""
    return "".join(_renderer().render(before).split()) == "".join(_renderer().render(after).split())
