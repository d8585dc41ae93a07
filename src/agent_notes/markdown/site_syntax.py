"""This module knows the syntax of site generators, which CommonMark reads as prose but whose lines matter.

It covers Hugo, Jekyll and other Liquid or Jinja sites, MkDocs, Docusaurus and other MDX, VitePress,
MyST, Pandoc, kramdown, Obsidian and LaTeX. `is_plain` catches what is not known, which is then not joined.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from agent_notes.base.patterns import lazy_regex

_DIRECTIVE = lazy_regex(
    r"""
      :::|///|-+8<-+|<<<\s|@@@|\^\^\^|%%|;;;|\+\+\+  # Containers, includes and comments.
    | \{\{[<%]|\{[%:.\#/]|\{\{.*\}\}$                # Shortcodes, tags and attribute lists.
    | </?[A-Za-z][^<>]*>$|<!--.*-->$                 # A tag or a comment alone.
    | \*\[[^\]]+\]:|\[\[?_?(?i:toc)_?\]\]?$          # Abbreviations and tables of contents.
    | \([^\s()]+\)=$                                 # A MyST target.
    | \\[\[\]]$|\\(?:begin|end)\{                    # Display math.
    | \|(?:\s|$)|\+[-=]{3}                           # Line blocks and grid tables.
    """,
    re.VERBOSE,
)
_OWNS_ITS_PARAGRAPH = lazy_regex(
    r"""
      (?:!!!|\?\?\?\+?)\ *[\w"]|===[!+]{0,2}\ +"     # Admonitions and tabs, whose body is indented.
    | [:~][ \t]+\S                                   # A definition under its term.
    | :::\ *\w+(?:\.\w+)+$                           # mkdocstrings, whose body is YAML.
    | import\s+(?:.*\sfrom\s+)?["']|import\s+\{|export\s+(?:const|default|function|let|\{)
    """,
    re.VERBOSE,
)
_REGION_EDGE = lazy_regex(
    r"\{%-?\s*(?P<end>end)?(?P<tag>\w+)|\{\{<\s*(?P<slash>/)?(?P<shortcode>[\w./-]+)"
    r"|\\(?:begin|(?P<closing>end))\{(?P<environment>[\w*]+)\}"
)
_FENCED_FRONT_MATTER = lazy_regex(r"(?:(\+\+\+|;;;)[ \t]*\n.*?^\1|\{[ \t]*\n.*?^\})[ \t]*$", re.DOTALL | re.M)
_FENCE = lazy_regex(r"^[ \t>]*(?:(:{3,})[ \t]*(?:\{([\w:-]+)\}.*)?|(-+8<-+|\$\$|\\\[|\\\]))[ \t]*$", re.M)
_HOLDS_PROSE = lazy_regex("admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning")
_ITEM = lazy_regex(
    r"""
      \(?(?:[A-Za-z\#]|[ivxIVX]{2,4}|\d{1,2}|@[\w-]*)[.)][ \t]   # Pandoc's lists.
    | [(（]?[\d一二三四五六七八九十]{1,3}[、）．]|[①-⒛]            # Chinese and Japanese ones.
    """,
    re.VERBOSE,
)
_FIELD = lazy_regex(r"[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}[:：]")
_PLAIN_START = lazy_regex(
    r"""[\w"'(\[`&<]|!\[|[^\x00-\x7f]|(?:[*~]{1,3}|--?|[$/.#+])[^\s*~=-]|\\[^\w\s(\[]"""
)
_MAX_INDENT = 3


def is_directive(line: str) -> bool:
    """Return whether a line, given without its indent, is generator syntax that stands apart from prose."""
    return bool(_DIRECTIVE.match(line.rstrip()))


def is_prose(lines: Sequence[str], *, opens_page: bool) -> bool:
    """Return False for a paragraph that is wholly a generator's, such as an admonition or page metadata."""
    if opens_page and len([line for line in lines if _FIELD.match(line)]) > 1 and _FIELD.match(lines[0]):
        return False
    return not any(_OWNS_ITS_PARAGRAPH.match(line.rstrip()) for line in lines)


def is_plain(lines: Sequence[str], indents: Sequence[int]) -> bool:
    """Return whether lines are plainly one paragraph of prose, and not fields or an unknown syntax."""
    return (
        max(indents) - indents[0] <= _MAX_INDENT
        and all(_PLAIN_START.match(line) and not line.rstrip().endswith(("{", "}")) for line in lines)
        and not all(map(_FIELD.match, lines))
        and not all("|" in re.sub("`.*?`", "", line) for line in lines)
        and not any(map(_is_foreign_list_item, lines[1:]))
    )


def _is_foreign_list_item(line: str) -> bool:
    """Return whether a line starts like an item of a list unknown to Markdown, as with a bullet or emoji."""
    return bool(_ITEM.match(line)) or line[0] in "•·‣・" or unicodedata.category(line[0]) == "So"


def regions(text: str) -> list[tuple[int, int]]:
    """Return the line ranges that a generator may not read as Markdown: its front matter, tags and fences."""
    front_matter = _FENCED_FRONT_MATTER.match(text)
    ranges = [(0, front_matter[0].count("\n") + 1)] if front_matter else []
    opened: dict[str, list[int]] = {}
    line = counted = 0
    for edge in _REGION_EDGE.finditer(text):
        line, counted = line + text.count("\n", counted, edge.start()), edge.start()
        starts = opened.setdefault(edge["tag"] or edge["shortcode"] or edge["environment"], [])
        if not (edge["end"] or edge["slash"] or edge["closing"]):
            starts.append(line)
        elif starts and (start := starts.pop()) < line:
            ranges.append((start, line + 1))
    return [*ranges, *_fenced_regions(text)]


def _fenced_regions(text: str) -> Iterator[tuple[int, int]]:
    """Yield the line ranges of math, of lists of snippets, and of MyST directives other than admonitions."""
    closing, start, line, counted = "", 0, 0, 0
    for fence in _FENCE.finditer(text):
        line, counted = line + text.count("\n", counted, fence.start()), fence.start()
        colons, directive, mark = fence.groups()
        if closing:
            if not directive and (colons or mark) == closing:
                closing = ""
                yield start, line + 1
        elif (directive and not _HOLDS_PROSE.fullmatch(directive)) or mark not in (None, "\\]"):
            closing, start = colons or mark.replace("[", "]"), line
