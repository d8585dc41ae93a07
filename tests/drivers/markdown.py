"""Awkward Markdown, and a stock parser's view of it to compare ours with."""

import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

PIECES = [
    *("[a](x.md)", "![b](<y z.png> 't')", "[c](d\\(.md#e)", "[r]", "[r]: z.md", "[![i](i.png)](j.md)"),
    *(
        "[",
        "]",
        "(",
        ")",
        "](",
        "](k.md)",
        "`",
        "``",
        "\\",
        "*",
        "**",
        "_",
        "<",
        ">",
        "<b>",
        "&amp;",
        "!",
        "|",
    ),
    *(
        "word",
        "中文",
        "😀",
        " ",
        "  ",
        "\t",
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\n> ",
        "\n- ",
        "\n1. ",
        "\n  ",
        "\n    ",
    ),
    *("\n# ", "\n===", "\n```", "\n|-|-|\n", "<!--", "-->"),
]
documents = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)

STOCK = MarkdownIt("commonmark", {"inline_definitions": True, "store_labels": True}).enable(
    ["table", "strikethrough"]
)
STOCK.use(footnote_plugin, inline=False, move_to_end=False).use(front_matter_plugin)


def destinations(text):
    """Those of inline links, images and definitions, percent-encoded."""
    found = []
    for block in STOCK.parse(text):
        if block.type == "definition":
            found.append(block.meta["url"])
        for token in block.children or ():
            if token.type in ("link_open", "image") and not token.meta and token.markup != "autolink":
                found.append(token.attrs.get("href", token.attrs.get("src")))
    return list(filter(None, found))


def rendered(text):
    """The page, less the white space that joining lines may change."""
    return re.sub(r"\s+", "", STOCK.render(text))
