"""This module tells HTML from words in angle brackets, such as `Promise<Result>` and `cache/<time>/x`."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

ALLOWED_ELEMENTS = frozenset(
    """
    a abbr b bdi bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure h1 h2
    h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp small span strike strong sub summary sup
    table tbody td tfoot th thead time tr tt u ul var wbr
    """.split()  # noqa: SIM905
)
"""The elements that a page may have."""

# A browser takes `<?x…>` and `<!…>` as comments too, and ends them at the first `>`. `List<?>` is none.
COMMENT_OPENING = r"<!--|<!|<\?(?=\w)"

# These only arrange or style what they hold, so nothing is lost with their tags.
_WRAPPERS = frozenset({"article", "big", "center", "col", "colgroup", "font", "picture", "section", "source"})
_NEED_NO_END = frozenset({"dd", "dt", "li", "p", "td", "th", "tr"})
_ATTRIBUTES = r"""(?:[\s/](?:[^<>"']++|"[^"]*+"|'[^']*+')*+)?"""
_TAG = rf"<(?P<slash>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)(?P<attributes>{_ATTRIBUTES})>"
_BRACKETED = rf"(?s)<!--.*?(?:-->|\Z)|{_TAG}|<"


def words_among(tags: Mapping[int, str]) -> set[int]:
    """Return the keys of the tags, all from one paragraph, heading or cell, that are words and not HTML.

    In a sentence, the name of an element may well be a word. It is HTML only if it is also written like HTML.
    """
    words, opened = set[int](), defaultdict[str, list[int]](list)
    for key, tag in tags.items():
        parsed = re.fullmatch(_TAG, tag)
        if not parsed or not _is_known_element(parsed):
            if not re.match(COMMENT_OPENING, tag):
                words.add(key)
            continue
        name = parsed["name"].lower()
        if parsed["slash"]:
            if opened[name]:
                words.discard(opened[name].pop())
            else:
                words.add(key)
            continue
        is_inner = name in _NEED_NO_END and any(opened[outer] for outer in ("dl", "ol", "table", "ul"))
        # A capital, as in `Vec<P>` and `Set<Br>`, shows a type's name.
        stands_alone = is_inner or "=" in parsed["attributes"] or name in ("br", "hr", "wbr")
        if not stands_alone or parsed["name"].istitle():
            words.add(key)
        opened[name].append(key)
    return words


def with_words_escaped(block: str) -> str:
    """Return a block of HTML in which all that opens with `<` and is no known element has become text."""
    ends = set(re.findall(r"</(\w+)", block))

    def escape_unless_html(found: re.Match[str]) -> str:
        if found[0].startswith("<!--"):
            return ""
        if not _is_known_element(found):
            return html.escape(found[0])
        # A type's parameter, as in `Vec<U>` or `Promise<Table>`, follows its name at once.
        follows_word = block[found.start() - 1 : found.start()].isalnum()
        is_parameter = follows_word and not found["name"].islower() and found["name"] not in {*ends, "BR"}
        return html.escape(found[0]) if is_parameter else found[0]

    return re.sub(_BRACKETED, escape_unless_html, block)


def headings(block: str) -> Iterator[tuple[int, str]]:
    """Yield where the content of each heading in a block of HTML starts, and its text."""
    if "<h" not in block and "<H" not in block:
        return
    start = None
    for found in re.finditer(_BRACKETED, block):
        if not re.fullmatch("[hH][1-6]", found["name"] or ""):
            continue
        if not found["slash"]:
            start = found.end()
        elif start is not None:
            text = re.sub(rf"(?s)<!--.*?-->|{_TAG}", "", block[start : found.start()])
            yield start, html.unescape(text)
            start = None


def _is_known_element(tag: re.Match[str]) -> bool:
    name = (tag["name"] or "").lower()
    return name in ALLOWED_ELEMENTS or name in _WRAPPERS
