"""Long generated pages, and their facts as stock markdown-it sees them."""

import random
from html.parser import HTMLParser
from urllib.parse import unquote

from agent_notes.markdown import slugs
from drivers.markdown import STOCK

INLINES = [
    *(
        "word",
        "other words",
        "中文句子",
        "😀",
        "*em*",
        "**strong _both_**",
        "~~gone~~",
        "&amp;",
        "\\*",
        "a\\_b",
    ),
    *("`code`", "``a ` [b](c)``", "[a](x.md)", "[中 `]`](设计.md#节)", "[](empty.md)", "[a](<y z.md> 't')"),
    *("![i](i.png)", "[![i](i.png)](j.md)", "![a [b](c.md)](d.png)", "[a](b\\(1\\).md)", "[a](c(d).md)"),
    *('[a](t.md "b](c)")', "[a [b] c](e.md?q#f)", "[a](https://example.invalid)", "[r]", "[a][r]", "[open"),
    *(
        "[a](my%20page.md)",
        "[a](a&amp;b.md)",
        'x <a href="h.md" id="here">',
        "x <!-- [a](no.md) -->",
        "x ] (",
    ),
]
ACROSS_LINES = ["`split\ncode`", "[split\nlabel](s.md)", "[a](\nnext.md)", "hard  \nbreak", "hard\\\nbreak"]


def page(seed, blocks=120):
    pick = random.Random(seed)
    front_matter = pick.choice(["", "---\ntitle: '[a](no.md)'\n---\n"])
    return front_matter + _blocks(pick, blocks, depth=0) + pick.choice(["", "\n"])


def _blocks(pick, number, depth):
    kinds = [_paragraph] * 3 + [_heading, _code, _table, _definition, _html, lambda *_: "***"]
    kinds += [_quote, _list, _list] if depth < 3 else []
    return "\n\n".join(pick.choice(kinds)(pick, depth) for _ in range(number))


def _line(pick, pieces=INLINES):
    return " ".join(pick.choices(pieces, k=pick.randint(1, 5)))


def _paragraph(pick, depth):
    return "\n".join(_line(pick, INLINES + ACROSS_LINES) for _ in range(pick.choice([1, 1, 2, 4])))


def _heading(pick, depth):
    title = pick.choice(["Same", _line(pick)])
    return pick.choice([f"# {title}", f"### {title} ##", f"{title}\n---", f"{title}\n{title}\n===", "##"])


def _code(pick, depth):
    return pick.choice(
        ["```md\n[a](no.md)\n\n# No\n```", "~~~\n```\n~~~", "text\n\n    [a](no.md)\n    more"]
    )


def _table(pick, depth):
    rows = (f"| {_line(pick)} | a \\| {_line(pick)} |" for _ in range(3))
    return "\n".join([next(rows), "|---|:-:|", *rows])


def _definition(pick, depth):
    return pick.choice(
        ["[r]: z.md", "[r]: <w x.md> 'title'", '[s]:\nlater.md\n"[t]: no.md"', "[t]: a\\_b.md"]
    )


def _html(pick, depth):
    return pick.choice(['<div id="box">\n<img\n  src="p.png">\n</div>', "<!--\n\n[a](no.md)\n-->"])


def _quote(pick, depth):
    return "\n".join(f"> {line}" for line in _blocks(pick, pick.randint(1, 3), depth + 1).split("\n"))


def _list(pick, depth):
    marker = pick.choice(["- ", "1. "])
    items = (
        _paragraph(pick, depth) + pick.choice(["", "", "\n\n" + _blocks(pick, 1, depth + 1)])
        for _ in range(pick.randint(1, 3))
    )
    return "\n".join(marker + item.replace("\n", "\n" + " " * len(marker)) for item in items)


class _Tags(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.attributes = []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.attributes += attrs


def facts(text):
    """In the shape of `comparable`. It gives no columns, which the test checks against the text instead."""
    found = {name: [] for name in ("links", "headings", "anchors", "soft breaks", "code", "blocks")}
    tokens, found["body"] = STOCK.parse(text), 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "front_matter":
            found["body"] = token.map[1]
        elif token.map and token.level == 0:
            found["blocks"].append(token.map[0])
        if token.type in ("fence", "code_block"):
            found["code"].append(tuple(token.map))
        for part in token.children or [token]:
            _note_links(part, found)
        if token.type == "inline" and before.type == "heading_open":
            visible = "".join(part.content for part in token.children if part.type in ("text", "code_inline"))
            title = "\n".join(line.lstrip() for line in token.content.split("\n"))
            found["headings"].append([int(before.tag[1]), title, visible, *before.map, before.level > 0])
        elif token.type == "inline" and before.type == "paragraph_open":
            lines = enumerate(token.content.split("\n")[:-1], token.map[0])
            found["soft breaks"] += (number for number, line in lines if not line.endswith(("  ", "\\")))
    names = slugs.numbered(slugs.github_slug(heading[2]) for heading in found["headings"])
    found["headings"] = [(*heading, name) for heading, name in zip(found["headings"], names, strict=True)]
    return found | {"links": sorted(found["links"])}


def _note_links(token, found):
    links = []
    if token.type == "definition":
        links = [("DEFINITION", token.meta["url"])]
    elif token.type in ("link_open", "image") and not token.meta:
        links = [("IMAGE", token.attrs["src"]) if token.type == "image" else ("INLINE", token.attrs["href"])]
    elif token.type in ("html_inline", "html_block"):
        attributes = _Tags(token.content).attributes
        found["anchors"] += (value for name, value in attributes if name == "id")
        links = [("HTML", value) for name, value in attributes if name in ("href", "src")]
    for kind, url in links:
        if ":" not in url:
            found["links"].append(
                (kind, unquote(url.split("#")[0].split("?")[0]), unquote(url.partition("#")[2]))
            )


def comparable(facts):
    """The order of a link and the image inside it is left out."""
    return {
        "links": sorted((link.kind.name, link.path, link.fragment) for link in facts.links),
        "headings": [
            (head.level, head.title, head.text, head.line, head.end_line, head.nested, head.slug)
            for head in facts.headings
        ],
        "anchors": list(facts.anchors),
        "soft breaks": [join.span.line for run in facts.wrapped for join in run.joins],
        "code": list(facts.code),
        "blocks": list(facts.blocks),
        "body": facts.body_line,
    }
