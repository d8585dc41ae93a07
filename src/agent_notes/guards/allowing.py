"""Writes an allow comment in a file's own language."""

import re
from collections.abc import Iterator

from agent_notes.base.errors import Refused
from agent_notes.guards import allows
from agent_notes.markdown import escaping
from agent_notes.markdown import text as texts
from agent_notes.markdown.text import Edit, Span
from agent_notes.source import comments

_FORMS = (
    "# {}",
    "// {}",
    "-- {}",
    "/* {} */",
    "<!-- {} -->",
    "; {}",
    "% {}",
    "(* {} *)",
    "{{# {} #}}",
    "' {}",
    "REM {}",
)
_IN_JSX = "{{/* {} */}}"
_CLOSES_A_COMMENT = re.compile(r"\*/|--|\*\)|#\}|\?>|\\")
_STAYS_FIRST = re.compile(r"#!|<\?(?:php|xml)|# ?syntax=|#.*coding[:=]|---$|<!(?i:doctype)")


def takes_comments(path: str) -> bool:
    return not path.endswith((".json", ".csv", ".tsv"))


def comment(path: str, text: str, line: int, slug: str, reason: str) -> Edit:
    """Return the edit that allows a line.

    No table of languages is kept. Each form of comment is tried, until the file's lexer reads one as that.
    """
    lines = text.split("\n")
    if not re.search(r"\w", reason):
        raise Refused("nothing was changed, since an allow comment needs a reason")
    if closer := _CLOSES_A_COMMENT.search(reason):
        raise Refused(f"`{closer[0]}` could end the comment early; give the reason without it")
    words = escaping.one_line(f"an: allow {slug} {reason}")
    for edit in _attempts(path, lines, min(line, len(lines) - 1), words) if takes_comments(path) else ():
        after = texts.decode(texts.apply(text.encode(), [edit]))
        if len(allows.in_file(path, after)) > len(allows.in_file(path, text)):
            return edit
    raise Refused(f"no comment can be put at {path}:{line + 1}; change the code, or the note")


def _attempts(path: str, lines: list[str], line: int, words: str) -> Iterator[Edit]:
    while line < min(2, len(lines) - 1) and _STAYS_FIRST.match(lines[line]):
        line += 1
    own, above = lines[line], lines[line - 1] if line else ""
    indent = own[: len(own) - len(own.lstrip())]
    is_in_markup = path.endswith((".jsx", ".tsx")) and re.search(r"(?<!=)>\s*$|^\s*\{.*\}\s*$", above)
    for form in (_IN_JSX,) if is_in_markup else _FORMS:
        written = form.format(words)
        if not is_in_markup and not comments.may_open(path, written):
            continue
        if not above.endswith("\\"):
            yield Edit(Span.at(line), f"{indent}{written}\n")
        elif not own.endswith("\\"):  # A comment above would cut a continued line in two.
            yield Edit(Span.at(line, len(own)), f"  {written}")
