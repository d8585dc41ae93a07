"""This module finds the names in code. It uses no grammar, so any language works, but it misses some."""

import re
from collections.abc import Iterator

from agent_notes.base.patterns import lazy_regex

_WORD = lazy_regex(r"\w+", re.ASCII)
_COMPOUND = lazy_regex(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]")
_DECLARATION = lazy_regex(
    r"""
      \b(?:def|defp|class|fn|fun|func|function\*?|sub|interface|type|typedef|struct|union|enum|trait|protocol
          |record|object|module|mod|namespace|const|let|var|val|define|macro_rules!|message|rpc|TABLE)
        [ \t]+(?:\([^()\n]*\)[ \t]*|mut[ \t]+|class[ \t]+|struct[ \t]+|self\.|IF\ NOT\ EXISTS\ )?(\w+)
    | ^(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=)
    | ^[ \t]*(?:public|private|protected|internal|static)[ \t][^=(){};\n]{0,160}?(\w+)
        [ \t]*(?:<[\w, ]+>)?[({=;]
    | ^[ \t]*(?:[\w:<>\[\]]+[ \t*&]+){0,4}(\w+)\([^(){};\n]*\)[^(){};=\n]{0,80}\{[ \t]*$
    """,
    re.ASCII | re.MULTILINE | re.VERBOSE,
)
_FIELD = lazy_regex(
    r"""
      ^[ \t]+(?:(?:pub(?:\(\w+\))?|readonly)[ \t])?(\w+)\??[ \t]*:[ \t]*[^\s:=]     # With a colon.
    | ^[ \t]+(\w+)[ \t]+[\w*\[\].{}]+(?:[ \t]+`.*`)?[ \t]*(?://.*)?$             # With a type after it.
    | ^[ \t]+(?!return\b)[\w:<>]+[ \t*&]+(\w+)(?:\[\w*\])?;                      # With a type before it.
    | ^[ \t]+(?:self\.|this\.|@)(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=)
    | ^[ \t]+([A-Z]\w*)(?:[ \t]+\w+)?[ \t]+=(?!=)                               # In a block of constants.
    | ^[ \t]+([A-Z]\w*)(?:\([^()\n]*\))?,$                                    # A variant.
        """,
    re.ASCII | re.MULTILINE | re.VERBOSE,
)
_NON_WORD_TO_SPACE = re.sub(rb"\W", b" ", bytes(range(256)))


def is_compound(name: str) -> bool:
    """Return whether a name joins several words, as `packRuns` and `pack_runs` do, and so is not prose."""
    return bool(_COMPOUND.search(name)) and not name[0].isdigit()


def compounds(text: str) -> set[str]:
    return set(filter(is_compound, set(_WORD.findall(text))))


def words(data: bytes) -> set[bytes]:
    """Return every name in a file. This is several times faster than a regular expression."""
    return set(data.translate(_NON_WORD_TO_SPACE).split())


def declarations(text: str) -> Iterator[tuple[str, int]]:
    """Yield each name that seems to be declared, with its offset."""
    return _names_with_offsets(_DECLARATION, text)


def fields(text: str) -> Iterator[tuple[str, int]]:
    """Yield each name that seems to be a field, with its offset. A key of a literal looks the same."""
    return _names_with_offsets(_FIELD, text)


def _names_with_offsets(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, int]]:
    for found in pattern.finditer(text):
        group = found.lastindex or 0
        yield found[group], found.start(group)


def declared_compounds(text: str) -> set[str]:
    """Return the compound names that a file declares."""
    return {name for name, _ in declarations(text) if is_compound(name)}
