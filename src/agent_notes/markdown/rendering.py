"""This module renders a page with stock markdown-it, as a second opinion beside the parser of facts."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _renderer() -> "MarkdownIt":
    # These take 30 ms to import, and most commands render nothing.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    renderer = MarkdownIt("commonmark", {"maxNesting": 250}).enable(["table", "strikethrough"])
    return renderer.use(footnote_plugin, inline=False, move_to_end=False).use(front_matter_plugin)


def visible_text(inline: str) -> str:
    """Return the characters that a reader sees of one paragraph's text."""
    tokens = _renderer().parseInline(inline)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline"))


def reads_the_same(before: str, after: str) -> bool:
    """Return whether two texts render to the same page, apart from white space."""
    return "".join(_renderer().render(before).split()) == "".join(_renderer().render(after).split())
