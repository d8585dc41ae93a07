"""What site generators add to Markdown. To CommonMark it is prose, but its line breaks mean something.

Known here: Hugo, Jekyll and other Liquid or Jinja sites, MkDocs, Docusaurus and other MDX, VitePress,
Pandoc, kramdown, Obsidian and LaTeX. What is not known is caught by `is_plain`, and is then not joined.
"""

import re
from collections.abc import Sequence

_DIRECTIVE = re.compile(
    r"""
      :::|///|-+8<-+|<<<\s|@@@|\^\^\^|%%|;;;|\+\+\+  # Containers, includes and comments.
    | \{\{[<%]|\{[%:.\#/]|\{\{.*\}\}$                # Shortcodes, tags and attribute lists.
    | </?[A-Za-z][^<>]*>$|<!--.*-->$                 # A tag or a comment alone.
    | \*\[[^\]]+\]:|\[\[?_?(?i:toc)_?\]\]?$          # Abbreviations and tables of contents.
    | \\[\[\]]$|\\(?:begin|end)\{                    # Display math.
    | \|(?:\s|$)|\+[-=]{3}                           # Line blocks and grid tables.
    """,
    re.VERBOSE,
)
_OWNS_ITS_PARAGRAPH = re.compile(
    r"""
      (?:!!!|\?\?\?\+?)\ *[\w"]|===[!+]{0,2}\ +"     # Admonitions and tabs, whose body is indented.
    | [:~][ \t]+\S                                   # A definition under its term.
    | :::\ *\w+(?:\.\w+)+$                           # mkdocstrings, whose body is YAML.
    | import\s+(?:.*\sfrom\s+)?["']|import\s+\{|export\s+(?:const|default|function|let|\{)
    """,
    re.VERBOSE,
)
_REGION_EDGE = re.compile(
    r"\{%-?\s*(?P<end>end)?(?P<tag>\w+)|\{\{<\s*(?P<slash>/)?(?P<shortcode>[\w./-]+)"
    r"|\\(?:begin|(?P<closing>end))\{(?P<environment>[\w*]+)\}"
)
_FENCED_FRONT_MATTER = re.compile(r"(?:(\+\+\+|;;;)[ \t]*\n.*?^\1|\{[ \t]*\n.*?^\})[ \t]*$", re.DOTALL | re.M)
_FIELD = re.compile(r"[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}[:：]")
_PLAIN_START = re.compile(
    r"""[\w"'(\[`&<]|!\[|[^\x00-\x7f]|(?:[*~]{1,3}|--?|[$/.#+])[^\s*~=-]|\\[^\w\s(\[]"""
)
_DEEPEST_INDENT = 3


def is_directive(line: str) -> bool:
    """Whether a line, given without its indent, stands apart from the prose around it."""
    return bool(_DIRECTIVE.match(line.rstrip()))


def is_prose(lines: Sequence[str], *, opens_page: bool) -> bool:
    """False for a paragraph that is wholly a generator's, such as an admonition or a page's metadata."""
    if opens_page and len([line for line in lines if _FIELD.match(line)]) > 1 and _FIELD.match(lines[0]):
        return False
    return not any(_OWNS_ITS_PARAGRAPH.match(line.rstrip()) for line in lines)


def is_plain(lines: Sequence[str], indents: Sequence[int]) -> bool:
    """Whether lines are plainly one paragraph of prose, and not a list of fields or a syntax unknown here."""
    return (
        max(indents) - indents[0] <= _DEEPEST_INDENT
        and all(_PLAIN_START.match(line) and not line.rstrip().endswith(("{", "}")) for line in lines)
        and not all(map(_FIELD.match, lines))
    )


def regions(text: str) -> list[tuple[int, int]]:
    """The line ranges that a generator may not read as Markdown: other front matter, and paired tags."""
    front_matter = _FENCED_FRONT_MATTER.match(text)
    found = [(0, front_matter[0].count("\n") + 1)] if front_matter else []
    opened: dict[str, list[int]] = {}
    line = counted = 0
    for edge in _REGION_EDGE.finditer(text):
        line, counted = line + text.count("\n", counted, edge.start()), edge.start()
        starts = opened.setdefault(edge["tag"] or edge["shortcode"] or edge["environment"], [])
        if not (edge["end"] or edge["slash"] or edge["closing"]):
            starts.append(line)
        elif starts and (start := starts.pop()) < line:
            found.append((start, line + 1))
    return found
