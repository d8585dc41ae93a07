"""This module writes an allow comment in a file's own language."""

import re
from collections.abc import Iterator

from agent_notes.base.errors import Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.guards import allows
from agent_notes.markdown import escaping
from agent_notes.markdown import text as texts
from agent_notes.markdown.text import Edit, Span
from agent_notes.source import comments

_COMMON_FORMS = ("# {}", "// {}", "-- {}", "/* {} */", "<!-- {} -->")
_FORMS = (*_COMMON_FORMS, "; {}", "% {}", "(* {} *)", "{{# {} #}}", "' {}", "REM {}")
_IN_JSX = "{{/* {} */}}"
_OPENS_CHILDREN = lazy_regex(r"(?:.*(?:return|[=(>?:&])\s*|\s*)<(?:[A-Za-z].*[^=/])?[A-Za-z]?>\s*|\s*>\s*")
"""Below such a line of JSX, a plain comment would be text on the page."""
_OPENS_TEXT = lazy_regex(r"^(?![\s-]*(?:run|script|command|cmd):).*\s[|>][+\d-]*\s*$")
"""Below such a line of YAML, a comment would be a part of the value. In a script it is a comment again."""
_FOR_THE_NEXT_LINE = lazy_regex(
    r"(?i)next-?line|@ts-(?:expect-error|ignore)|(?:prettier|biome)-ignore|shellcheck disable"
)
_CLOSES_A_COMMENT = lazy_regex(r"\*/|--|\*\)|#\}|\?>|\\")
_STAYS_FIRST = lazy_regex(r"#!|<\?(?:php|xml)|# ?syntax=|#.*coding[:=]|---$|<!(?i:doctype)")


def takes_comments(path: str) -> bool:
    return not path.endswith((".json", ".csv", ".tsv"))


def build_comment_edit(path: str, text: str, line: int, slug: str, reason: str) -> Edit:
    """Return the edit that adds an allow comment for the note `slug` at a line, or raise `Refused`."""
    lines = text.split("\n")
    if not re.search(r"\w", reason):
        raise Refused("nothing was changed, since an allow comment needs a reason")
    if closer := _CLOSES_A_COMMENT.search(reason):
        raise Refused(f"`{closer[0]}` could end the comment early; give the reason without it")
    comment_text = escaping.one_line(f"an: allow {slug} {reason}")
    # No table of languages is kept. Each form of comment is tried, until the file's lexer reads one as that.
    for edit in _candidate_edits(path, lines, min(line, len(lines) - 1), comment_text):
        after = texts.decode(texts.apply(text.encode(), [edit]))
        if len(allows.in_file(path, after)) > len(allows.in_file(path, text)):
            return edit
    raise Refused(f"no comment can be put at {path}:{line + 1}; change the code, or the note")


def _candidate_edits(path: str, lines: list[str], line: int, comment_text: str) -> Iterator[Edit]:
    """Yield an edit for each form of comment that might work above the line, or at its end."""
    if not takes_comments(path):
        return
    while line < min(2, len(lines) - 1) and _STAYS_FIRST.match(lines[line]):
        line += 1
    target, enclosing = lines[line], list(_enclosing_lines(lines, line))
    if path.endswith((".yml", ".yaml")) and any(map(_OPENS_TEXT.search, enclosing)):
        return
    forms = [form for form in _FORMS if comments.may_be_comment(path, form.format(comment_text))]
    may_be_jsx = path.endswith((".js", ".jsx", ".tsx"))
    opener = enclosing[0] if enclosing else ""
    if may_be_jsx and (target.lstrip().startswith("</") or _OPENS_CHILDREN.fullmatch(opener)):
        forms = [_IN_JSX]
    first = line
    while first and _FOR_THE_NEXT_LINE.search(lines[first - 1]):
        first -= 1
    for form in forms:
        if not first or not lines[first - 1].endswith("\\"):
            yield Edit(Span.at(first), f"{_leading_space(target)}{form.format(comment_text)}\n")
        elif not target.endswith("\\"):  # A comment above would cut a continued line in two.
            yield Edit(Span.at(line, len(target)), f"  {form.format(comment_text)}")


def _enclosing_lines(lines: list[str], line: int) -> Iterator[str]:
    """Yield the lines that a line is indented under, the nearest first."""
    depth = len(_leading_space(lines[line]))
    for above in filter(str.strip, reversed(lines[:line])):
        if len(_leading_space(above)) < depth:
            depth = len(_leading_space(above))
            yield above


def _leading_space(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
