"""This module reads a link's destination, and writes another in the same style."""

import re
from urllib.parse import quote, unquote

from agent_notes.base.patterns import lazy_regex
from agent_notes.markdown.facts import Link, LinkKind
from agent_notes.markdown.text import Edit, Span

_EXTERNAL = lazy_regex(r"[A-Za-z][A-Za-z0-9+.\-]*:|//")
# The `#` of a character reference such as `&#35;` starts no fragment.
_SUFFIX = lazy_regex(r"\\?(?:\?|(?<!&)#)")
_FRAGMENT = lazy_regex(r"(?<!&)#")
_ENCODED_NON_ASCII = lazy_regex(r"%[89A-Fa-f][0-9A-Fa-f]")
_UNSAFE = lazy_regex(r"""[%#?<>\\|"`\x00-\x1f\x7f]|&(?=#?\w+;)""")


def is_external(url: str) -> bool:
    return bool(_EXTERNAL.match(url))


def build_link(kind: LinkKind, span: Span, written: str, url: str, *, enclosed: bool) -> Link:
    """Build the `Link` for a destination. `written` is its source text, and `url` is that text unescaped."""
    rest, _, fragment = url.partition("#")
    path = rest.partition("?")[0]
    if "%" in url:
        path, fragment = unquote(path), unquote(fragment)
    return Link(kind, span, written, path, fragment, enclosed)


def suffix(link: Link) -> str:
    """Return the link's query and fragment as they are written, which may be empty."""
    found = _SUFFIX.search(link.written)
    return link.written[found.start() :] if found else ""


def relative(source: str, target: str) -> str:
    """Return the relative path from the file `source` to `target`. Both are given from the root."""
    start = source.split("/")[:-1]
    end = target.split("/") if target else []
    shared = 0
    while shared < min(len(start), len(end)) and start[shared] == end[shared]:
        shared += 1
    return "/".join([".."] * (len(start) - shared) + end[shared:]) or "."


def encode_path(path: str, *, enclosed: bool = False, ascii_only: bool = False) -> str:
    """Return `path` as a link destination, percent-encoded no more than it must be."""
    spelled = _UNSAFE.sub(lambda found: quote(found[0], safe=""), path)
    if not enclosed:
        spelled = spelled.replace(" ", "%20")
        if not re.fullmatch(r"[^()]*(?:\([^()]*\)[^()]*)*", spelled):
            spelled = spelled.replace("(", "%28").replace(")", "%29")
    if ascii_only:
        spelled = re.sub(r"[^\x00-\x7f]+", lambda found: quote(found[0]), spelled)
    return f"./{spelled}" if _EXTERNAL.match(spelled) else spelled


def between(source: str, target: str, *, enclosed: bool = False) -> str:
    """Return the encoded destination for a link from the file `source` to `target`."""
    return encode_path(relative(source, target), enclosed=enclosed)


def edit_path(link: Link, source: str, target: str) -> Edit:
    """Return the edit that points a link in `source` at `target`, and keeps its query, fragment and style."""
    written = link.written.removesuffix(suffix(link))
    path = f"/{target}" if link.path.startswith("/") else relative(source, target)
    if link.path.startswith("./") and path.split("/")[0] not in (".", ".."):
        path = f"./{path}"
    if link.path.endswith("/") and not path.endswith("/"):
        path += "/"
    enclosed = link.enclosed and "%20" not in written
    spelled = encode_path(path, enclosed=enclosed, ascii_only=bool(_ENCODED_NON_ASCII.search(written)))
    if link.kind is LinkKind.HTML:
        spelled = spelled.replace("'", "%27")
    # Folders and names that the new path shares with the old keep their exact spelling.
    old = dict(zip(link.path.split("/"), written.split("/"), strict=False))
    if written.count("/") == link.path.count("/") and spelled.count("/") == path.count("/"):
        spelled = "/".join(old.get(*part) for part in zip(path.split("/"), spelled.split("/"), strict=True))
    return Edit(Span.on(link.span.line, link.span.column, link.span.column + len(written)), spelled)


def edit_fragment(link: Link, fragment: str) -> Edit:
    """Return the edit that replaces the fragment of a link that has one."""
    found = _FRAGMENT.search(link.written)
    start = found.end() if found else len(link.written)
    spelled = encode_path(fragment, ascii_only=bool(_ENCODED_NON_ASCII.search(link.written[start:])))
    return Edit(Span.on(link.span.line, link.span.column + start, link.span.end_column), spelled)
