"""This module tells a file's comments and docstrings from its code, in any language."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Range = tuple[int, int]

_LONG_STRINGS = r"\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)"
# The limit keeps a line of many quotes that never close from being read again at each.
_STRINGS = r"""\\.|"(?:\\.|[^"\\\n]){0,500}+"|'(?:\\.|[^'\\\n]){0,500}+'"""
_SLASHES = r"(?<![:\\/\w])//.*|(?:^|(?<=[\s{(,;]))/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"(?:^|(?<=\s))\#.*"
_TAGS = r"<!--(?s:.*?)(?:-->|\Z)"
_DOCSTRINGS = rf"(?<![(,]\n)^[ \t]*r?(?:{_LONG_STRINGS})"
_MARKS = {
    _SLASHES: "c h cc cpp cxx hpp m mm cs java kt kts scala groovy gradle go mod rs swift dart zig js jsx "
    "mjs cjs ts tsx mts cts json jsonc json5 css scss less proto sol slang glsl hlsl wgsl cu fs",
    f"{_SLASHES}|{_TAGS}": "html htm xml svg csproj props targets plist xaml vue svelte astro templ",
    f"{_DOCSTRINGS}|{_HASH}": "py pyi",
    _HASH: "yml yaml toml sh",
    r"(?:^|(?<=\s))--.*": "sql lua hs elm",
    r"(?:^|(?<=\s))[;\#].*": "ini cfg clj el lisp",
}
_MARKS_BY_SUFFIX = {suffix: marks for marks, suffixes in _MARKS.items() for suffix in suffixes.split()}
_IN_AN_ADDRESS = lazy_regex(r"(?<=\w:)//\S|(?<=\w)/\*[*.]")
"""Outside a string, as in JSX text or a macro, a lexer takes `https://a` and `src/*.ts` for comments."""
_UNUSABLE_LEXERS = ("Text only", "YAML", "Docker")
"""The YAML and Docker lexers take a script inside the file for one string, comments and all."""
_DEFAULT_MARKS = rf"{_HASH}|(?:^|(?<=\s))//.*"
_QUOTED = r'"(?:\\.|[^"\\])*+"'
_AFTER_PARAMETERS = rf"\(def(?:un|macro)\s+\S+\s+\([^()]*\)\s+({_QUOTED})(?!\s*\))"
_UNMARKED_DOCSTRINGS = {
    "Elixir": rf"@(?:module|type)?doc\s+(?:~[sS])?({_LONG_STRINGS}|{_QUOTED})",
    "Julia": rf"(?m)^({_LONG_STRINGS}|{_QUOTED})(?=\n(?!end\b)[\w@])",
    "GraphQL": f"({_LONG_STRINGS})",
    "Clojure": rf"\((?:ns|defn-?|defmacro|defmulti|defprotocol)\s+\S+\s+({_QUOTED})",
    "Common Lisp": _AFTER_PARAMETERS,
    "EmacsLisp": _AFTER_PARAMETERS,
}
"""The lexers of these languages take a docstring, which is each pattern's group, for any other string."""


def find_by_marks(path: str, text: str) -> Iterator[Range]:
    """Yield the ranges of comments by their usual marks. This is fast, but multi-line strings mislead it."""
    if paths.has_markdown_links(path):
        pattern = f"(?P<comment>{_TAGS})|(`++)(?s:.{{1,5000}}?)\\2"
    else:
        marks = _MARKS_BY_SUFFIX.get(path.rpartition(".")[2].lower(), _DEFAULT_MARKS)
        pattern = f"(?P<comment>{marks})|{_LONG_STRINGS}|{_STRINGS}"
    return (found.span() for found in re.finditer(pattern, text, re.MULTILINE) if found["comment"])


def find_by_lexer(path: str, text: str, end: int, *, docstrings: bool = True) -> list[Range]:
    """Return the start and end offsets of the comments that start before `end`, as Pygments sees them."""
    lexer = None if paths.has_markdown_links(path) else _find_lexer(paths.name(path))
    if lexer is None:
        return [comment for comment in find_by_marks(path, text) if comment[0] < end]
    from pygments import token  # It takes 1 ms to import, which a project with no guard saves.

    directives = (token.Comment.Preproc, token.Comment.PreprocFile, token.Comment.Hashbang)
    ranges: list[Range] = []
    # The offsets that a lexer gives are wrong inside an embedded language, but it never drops a character.
    start, depth, previous = 0, 0, ""
    unmarked = _UNMARKED_DOCSTRINGS.get(lexer.name) if docstrings else None
    docstring, is_in_string = range(0), False
    for _, kind, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        may_open_docstring = not is_in_string and start >= docstring.stop
        if unmarked and may_open_docstring and (opened := re.compile(unmarked).match(text, start)):
            docstring = range(*opened.span(1))
        is_in_string = kind in token.String
        if start in docstring:
            is_comment = True
        elif kind in token.String.Doc and value.startswith(('"', "'")):
            # To Python's lexer, each long string that opens its line is a docstring.
            is_comment = docstrings and not depth and previous != "\\"
        else:
            is_comment = kind in token.String.Doc or (kind in token.Comment and kind not in directives)
        if is_comment and not _IN_AN_ADDRESS.match(text, start):
            continues = bool(ranges) and ranges[-1][1] == start
            ranges.append((ranges.pop()[0] if continues else start, start + len(value)))
        elif kind in token.Punctuation:
            depth += sum(map(value.count, "([{")) - sum(map(value.count, ")]}"))
        previous = value.strip() or previous
        start += len(value)
        if start >= end:
            break
    return ranges


def may_be_comment(path: str, comment: str) -> bool:
    """Return whether `comment` opens like a comment in the file's language. In an unknown one, any may."""
    is_known = path.rpartition(".")[2].lower() in _MARKS_BY_SUFFIX
    return not is_known or any(start == 0 for start, _ in find_by_marks(path, comment))


def is_program(path: str) -> bool:
    """Return whether a file's name says that it is text in some language."""
    return path.rpartition(".")[2].lower() in _MARKS_BY_SUFFIX or _find_lexer(paths.name(path)) is not None


@lru_cache(maxsize=1024)
def _find_lexer(name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename  # These take 5 ms.

    found = find_lexer_class_by_name("perl") if name.endswith(".pl") else find_lexer_class_for_filename(name)
    return found() if found and found.name not in _UNUSABLE_LEXERS else None


def blank_out(text: str, comments: Iterable[Range]) -> str:
    """Return `text` with spaces for its comments, so that all else keeps its line and its column."""
    pieces, done = [], 0
    for start, end in comments:
        pieces += [text[done:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        done = end
    return "".join([*pieces, text[done:]])
