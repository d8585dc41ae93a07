"""This module escapes a user's text so that it is safe to put into Markdown."""

import re
import unicodedata

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import printable

_CODE_OR_MARKUP = lazy_regex(
    r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)|\\.|(?P<markup><(?=[A-Za-z/!?])|(?<=\])\()"
)
_OPENS_BLOCK = lazy_regex(
    r"^(?:[#>|=]|[-+*_](?=[\s*_-]*$| )|`(?=``)|~(?=~~)|\$(?=\$)|:(?=::)"
    r"|\[(?=[^\]]*\]:)|\d+[.)](?= |$)|(?i:status):)"
)
_CONTROL = lazy_regex("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """Return `text` stripped, with one space for each run of spaces, line breaks and control characters."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return re.sub("  +", " ", _CONTROL.sub(" ", text)).strip()


def as_text(text: str) -> str:
    """Return `text` on one line, escaped so that it opens no link or HTML. Code spans and emphasis stay."""
    line = one_line(text)
    escaped = _CODE_OR_MARKUP.sub(lambda match: f"\\{match[0]}" if match["markup"] else match[0], line)
    return re.sub(r"(^| )(#+)$", r"\1\\\2", escaped)  # These would close a heading.


def as_prose(text: str) -> str:
    """Return `text` escaped as by `as_text`, and also so that it opens no block at the start of a line."""
    return escape_block_start(as_text(text))


def escape_block_start(line: str) -> str:
    """Return `line` escaped so that it opens no heading, list, fence, table or status."""
    return _OPENS_BLOCK.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", line, count=1)


def literal(text: str) -> str:
    """Return `text` on one line, escaped so that nothing in it is markup."""
    return re.sub(r"[\\`*_\[\]<>&~|$]|^[#+=-]", r"\\\g<0>", one_line(text))


def code_span(text: str) -> str:
    """Return `text` as one code span, whatever backticks it holds."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if len(fence) > 1 else ""
    return f"{fence}{gap}{printable(text)}{gap}{fence}"


def fenced_block(lines: list[str], language: str) -> str:
    """Return lines of code as a block, whatever backticks they hold."""
    text = "\n".join(lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language if language.isalnum() else ''}\n{text}\n{fence}"


def slug(text: str, longest: int = 60) -> str:
    """Return the words of `text`, in any script, in lower case and joined by hyphens, for a file name."""
    lowered = unicodedata.normalize("NFC", text).lower()
    spaced = "".join(c if unicodedata.category(c)[0] in "LNM" and c != "\ufe0f" else " " for c in lowered)
    joined = "-".join(spaced.split())
    if len(joined) > longest:
        joined = joined[: longest + 1].rpartition("-")[0] or joined[:longest]
    return joined.encode()[: 3 * longest].decode(errors="ignore")
