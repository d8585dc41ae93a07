"""This module turns a bare address into a link and a code such as `:tada:` into an emoji, as GitHub does."""

import re
from html import escape

from agent_notes.base.patterns import lazy_regex

# An address also ends at Chinese punctuation, after which no space follows.
_ADDRESS = lazy_regex(
    r"""(?<![A-Za-z0-9/@.+-])(?:(?P<web>(?:https?://|www\.)\w[^\s<>"“”\u3000-\u303f\uff00-\uff65]*)"""
    r"""|[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}(?![A-Za-z0-9]))"""
)
_EMOJI_CODE = lazy_regex(r"(?<![A-Za-z0-9]):[a-z0-9_+-]+:(?![A-Za-z0-9])")


def as_html(text: str, *, may_link: bool) -> str:
    """Return plain text as HTML, with emoji for their codes and, if `may_link`, links for bare addresses."""
    if not may_link or not ("://" in text or "www." in text or "@" in text):
        return escape(with_emoji(text), quote=False)
    parts, done = [], 0
    for found in _ADDRESS.finditer(text):
        written = _without_punctuation(found[0])
        scheme = "mailto:"
        if found["web"]:
            scheme = "http://" if written.startswith("www.") else ""
        parts.append(as_html(text[done : found.start()], may_link=False))
        parts.append(f'<a href="{scheme}{escape(written)}">{escape(written)}</a>')
        done = found.start() + len(written)
    return "".join([*parts, as_html(text[done:], may_link=False)])


def with_emoji(text: str) -> str:
    return _EMOJI_CODE.sub(_emoji_for_code, text) if ":" in text else text


def _emoji_for_code(code: re.Match[str]) -> str:
    import emoji  # It takes 25 ms to import, and few notes have a code.

    return emoji.emojize(code[0], language="alias")


def _without_punctuation(address: str) -> str:
    """Return an address without the punctuation after it. A `)` that closes its own `(` is kept."""
    end, unopened = len(address), address.count(")") - address.count("(")
    while address[end - 1] in "?!.,:;*_~']" or (address[end - 1] == ")" and unopened > 0):
        end -= 1
        unopened -= address[end] == ")"
    return address[:end]
