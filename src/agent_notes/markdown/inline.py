"""This module reads the inline markup of a piece of prose, which may be any part of a paragraph."""

import html
import re
from html.entities import html5

from agent_notes.base.patterns import lazy_regex

BOLD_OR_LINK = r"\*\*|!\[(?=[^\[\]]*\]\()|\[(?=[^\[\]]*\]\()|\]\([^\])\s]*\)"
"""This pattern matches a mark of bold text or of a link, whether or not the piece has its other half."""

COMMENT = r"<!--(?:(?!<!--).)*?-->"
"""This pattern of an HTML comment stops at the next `<!--`, so unclosed ones are not each read to the end."""

# Each branch starts with one plain character, so that the search can skip all other text.
_MARKUP = lazy_regex(
    r"""
      `(?<!``)(?P<ticks>`*+).{1,400}?`(?P=ticks)
    | \$(?=\S)[^$`]{1,400}+(?<=\S)\$(?!\d)                  # Math.
    | \\(?P<escaped>[!-/:-@\[-`{-~])
    | &\#?\w{1,30};
    | \*(?<![A-Za-z0-9/.]\*)(?=[\w`"“\[(])                  # The star of a glob or a product opens nothing.
      (?P<starred>(?:`[^`]*+`|\\.|\*\*(?!\*)|[^*`\\]){1,400}+)(?<=\S)\*
    | _(?<![\w/]_)(?!_\w++(?<=__))(?P<second>_?+)(?=\S)     # Nor does a name such as `__init__`.
      (?P<underscored>(?:`[^`]*+`|\\.|(?<=\w)_(?=\w)|[^_`\\]){1,400}?)(?<=\S)_(?P=second)(?!\w)
    | """
    + f"{COMMENT}|{BOLD_OR_LINK}",
    re.VERBOSE,
)


def strip_markup(text: str) -> str:
    """Return the text as a reader sees it, but for code spans and math, which stay as they are written."""
    return _MARKUP.sub(_visible_text_of_markup, text)


def _visible_text_of_markup(found: re.Match[str]) -> str:
    written = found[0]
    if written.startswith(("`", "$")):
        return written
    if written.startswith("&"):
        # By itself, `unescape` would also read the `&not` of `&notes;`.
        return html.unescape(written) if written[1] == "#" else html5.get(written[1:], written)
    if emphasised := found["starred"] or found["underscored"]:
        return strip_markup(emphasised)
    return found["escaped"] or ""
