"""This module highlights the code in a note."""

from functools import cache
from html import escape
from typing import Any

from pygments import lexers
from pygments.token import Token
from pygments.util import ClassNotFound

# The first kind that a token is of gives its class. The style sheet has a colour for each, in light and dark.
_KINDS = (
    (Token.Comment, "comment"),
    (Token.Keyword.Type, "name"),
    (Token.Keyword.Constant, "constant"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "constant"),
    (Token.Name.Builtin, "constant"),
    (Token.Name.Attribute, "constant"),
    (Token.Name.Class, "name"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Function, "name"),
    (Token.Name.Tag, "tag"),
    (Token.Generic.Inserted, "tag"),
    (Token.Generic.Deleted, "keyword"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)
CLASSES = {name for _, name in _KINDS}

_LANGUAGE_ALIASES = {"guard": "toml", "jsonc": "json", "mjs": "js", "yml": "yaml"}
_MAX_CODE_LENGTH = 20_000
"""Some lexers take quadratic time, so a longer block stays plain."""


def highlight(language: str, code: str) -> str:
    """Return a block of code as HTML."""
    lexer = _find_lexer(_LANGUAGE_ALIASES.get(language, language)) if len(code) <= _MAX_CODE_LENGTH else None
    tokens = [(kind, text) for _, kind, text in lexer.get_tokens_unprocessed(code)] if lexer else []
    # A lexer for a console, for one, drops the lines that it does not understand.
    if "".join(text for _, text in tokens) != code:
        tokens = [(Token.Text, code)]
    parts = ((_css_class(kind), escape(text, quote=False)) for kind, text in tokens)
    spans = (f'<span class="{name}">{text}</span>' if name else text for name, text in parts)
    return f"<pre><code>{''.join(spans)}</code></pre>\n"


@cache
def _find_lexer(language: str) -> Any:
    try:
        return lexers.get_lexer_by_name(language)
    except ClassNotFound:
        return None


@cache
def _css_class(token_type: Any) -> str | None:
    return next((name for parent, name in _KINDS if token_type in parent), None)
