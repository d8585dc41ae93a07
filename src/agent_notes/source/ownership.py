"""This module tells the names that a project's code defines from those that it only imports or uses.

A name is judged by what stands beside it on its line. Where a definition and a use look alike, as the key of
an options object does, it counts as the project's own.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.source import files

_CONTEXT_CHARACTERS = 160
"""How many characters are read on either side of a name."""

# In any other file, such as settings, a schema or a template, each name that is not imported is defined.
_PROGRAM = lazy_regex(
    r"""\.(?: pyi?|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|scala|groovy|cs|fs|swift|dart|mm?
            | c|cc|[ch]pp|cxx|hh?|cu|zig|rb|php|p[lm]|lua|exs?|erl|hs|jl|[rR] )\Z""",
    re.VERBOSE,
)
_REQUIREMENTS = lazy_regex(r"(?:requirements|constraints)[\w.-]*\.(?:txt|in)|Gemfile|Pipfile|mix\.exs")
_DEPENDENCY = lazy_regex(r"""(?i)\d\.\d|["'=<>~^]\d|dependenc|require|workspace|Reference|^\s*["'][^:=]*$""")
_IMPORT = lazy_regex(
    r"""\n[ \t]*(?:
        (?:import|export)\ (?:type\ )?(?:\w+,\ )?\{[^{}]*\}\s*from\b.*
      | (?:from\ \S+\ )?import\b[^\n(=]{0,80}\([^()]*\)
      | (?:pub(?:\(\w+\))?\ )?use\ [\w:\\]+\{[^;]*
      | (?:const|let|var)\ \{[^{}]*\}\ =\ (?:require|await\ import)\b.*
      | (?:const|let|var|local)\ \w+\ =\ (?:require|await\ import|@import)\b.*
      | (?:from\ \S+\ import|@?import|(?:pub\ )?use|extern\ crate|\#\ ?include|require|alias)\ (?![=:]).*
      | (?:global\ )?using\ (?:static\ |namespace\ )?[\w.:]+;
    )""",
    re.VERBOSE,
)
# On a line of its own, a parameter with a default looks like an argument that is passed to a dependency.
_LONG_SIGNATURE = lazy_regex(r"def \w+\(\n[^)]*")
_PARAMETER = lazy_regex(r"\n +(\w+)=")
_WORD = lazy_regex(r"\w+", re.ASCII)
_STRING_OR_COMMENT = lazy_regex(
    r"""(?P<string>"(?:[^"\\]|\\.)*"|(?<![&<])'(?:[^'\\]|\\.)*')|(?:^|\s)(?://|/\*|\#\s|--\s).*|^\s*\*\s.*"""
)
_SQL = lazy_regex(r"\b(?:SELECT|INSERT|UPDATE|CREATE|ALTER|WHERE)\b")

# These match a line in which `§` stands for the name.
_MODIFIERS = r"(?:(?:pub(?:\(\w+\))?|public|private|protected|readonly|static|async|override|get|set|mut)\ )*"
_PARENTHESES = r"\((?:[^()]|\([^()]*\))*\)"
_MEMBER = lazy_regex(r"(?:(?<!\.)\.|::|->|\\)§")
_DEFINED_MEMBER = lazy_regex(
    r"""\b(?:self|this|cls|(?i:env))\??(?:\.|->)§(?!\()     # A field, or an environment variable.
      | §\ *=(?![=>])
      | \b(?:def|function|fun|defmodule|namespace|package)\ [\w.:\\]+§
      | ^\w[^=(]*[ *&]\w+::§\([^;]*$                        # A method of C++, outside its class.
    """,
    re.VERBOSE,
)
_USE = lazy_regex(
    r"""\b(?: return|new|await|throws?|raise|yield|in|of|is|as|extends|implements|with|else|and|or|not|if|elif
            | while|for|typeof|keyof|instanceof|satisfies|except|rescue|assert|default|impl|dyn|go|defer|try
            | include|extend|from|delete )\ +[*&]*§
      | &(?:'\w+\ )?mut\ § | :\ *(?:public\ )?§\ *[={]
      | \b(?:const|struct|union|enum)\ §\ *[*&] | \b(?:struct|union|enum)\ §\ \w+\ *[;,)=]
      | ^\s*§=.*,$ | <\w[^<>]*\ §=                          # A keyword argument, or a tag's attribute.
    """,
    re.VERBOSE,
)
_DEFINITION = lazy_regex(
    rf"""\b(?: def\w*|class|fn|fun|func|function\*?|sub|interface|type|typealias|data|newtype|struct|union
             | enum|trait|protocol|record|object|module|mod|namespace|const|let|var|val|local|macro_rules! )
          \ +(?:\([^()]*\)\ *|<[^<>]*>\ *|mut\ )?§
      | (?:^|[{{(,;])\s*{_MODIFIERS}\#?§[?!]?\ *:(?!:\w)     # A key, a field or a typed parameter.
      | (?:^|[^(,\s])\s*§\ *(?:=(?![=>])|:=|<-) | §\ :?=\  | ^\s*(?:\w+,\ )*§(?:,\ \w+)+\ :?=
      | \b(?:def|function|fn|func|fun)\b[^={{]*\((?:[^()]*,\ )?\**§(?:[,)=]|\ [\w*\[])   # A parameter.
      | \w[>\]*&?]*\ +[*&]*§(?:\ *[(=;,){{]|\[\w*\][;\ ]|<[\w,\ ]+>\(|\ *$)     # A name after its type.
      | ^\s*{_MODIFIERS}\*?§\??(?:<.*>)?(?:\($|{_PARENTHESES}\ *(?:[:{{]|->))    # A method.
      | ^\s*(?:\|\ )?§(?:{_PARENTHESES},|\ \{{.*|[,;])?\ *(?://.*)?$ | \benum\b.*[{{,]\ *§   # A variant.
      | ^\s*§\ +(?:[\w.*\[\]]+(?:\{{\}})?\ *(?:`.*|//.*|=\ iota)?$|[A-Z]{{3,}}\b)  # A field before its type.
      | (?<![:\w]):§ | \$§ | \}}\ *§; | \(\*§\)\(            # A symbol, a variable, or a `typedef`.
    """,
    re.VERBOSE,
)


def find_defined(path: str, text: str, lines: Iterable[str], wanted: Collection[str]) -> set[str]:
    """Return those of the `wanted` names that one of `lines` defines. The lines are from the file `text`."""
    if files.is_generated(path) or _REQUIREMENTS.fullmatch(paths.name(path)):
        return set()
    if files.is_manifest(paths.name(path)):
        names = _words(line for line in lines if not _DEPENDENCY.search(line)).intersection(wanted)
    elif _PROGRAM.search(path):
        names = set(_defined_in_program(lines, set(wanted)))
        names |= set(_PARAMETER.findall("".join(_LONG_SIGNATURE.findall(text)))).intersection(wanted)
    else:
        names = set(wanted)
    return names - _words(_IMPORT.findall(f"\n{text}")) if names else names


def _words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))


def _defined_in_program(lines: Iterable[str], pending: set[str]) -> Iterator[str]:
    """Yield each name of `pending` that one of the lines defines, and remove it from `pending`."""
    for line in lines:
        if not pending:
            return
        if pending.isdisjoint(_WORD.findall(line)):
            continue
        for word in _WORD.finditer(line):
            if word[0] in pending:
                before = line[max(0, word.start() - _CONTEXT_CHARACTERS) : word.start()]
                if _is_defined(word[0], before, line[word.end() : word.end() + _CONTEXT_CHARACTERS].rstrip()):
                    pending.remove(word[0])
                    yield word[0]


def _is_defined(name: str, before: str, after: str) -> bool:
    """Return whether a line defines `name`, given the text of the line before and after the name."""
    line = f"{before}§{after}"
    for found in _STRING_OR_COMMENT.finditer(line):
        if found.start() <= len(before) < found.end():
            return bool(found["string"]) and _is_key(name, found[0])
    if _MEMBER.search(line):
        return bool(_DEFINED_MEMBER.search(line))
    return not _USE.search(line) and bool(_DEFINITION.search(line))


def _is_key(name: str, string: str) -> bool:
    """Return whether a string, with `§` for the name, holds it as a key, column or variable, not as prose."""
    if name.isupper() or _SQL.search(string):
        return True
    is_qualified_type = name[0].isupper() and ".§" in string
    return " " not in string and not is_qualified_type
