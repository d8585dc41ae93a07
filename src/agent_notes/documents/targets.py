"""This module works out where links lead, and which links lead to a file."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from agent_notes.base import paths
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.markdown import text
from agent_notes.markdown.facts import Link


def target(source: str, link: Link) -> str:
    """Return the path that a link in the file `source` names. A leading `/` means the root, as on GitHub."""
    if not link.path:
        return source
    if link.path.startswith("/"):
        return paths.resolve("", link.path.lstrip("/"))
    return paths.resolve(paths.parent(source), link.path)


def source_of_page(snapshot: Snapshot, path: str) -> str:
    """Return the Markdown from which a site makes the page `path`, or else `path`. Records often link so."""
    source = f"{path.removesuffix('.html')}.md"
    is_generated = path.endswith(".html") and not snapshot.exists(path) and snapshot.exists(source)
    return source if is_generated else path


def page_path(snapshot: Snapshot, path: str) -> str:
    """Return the file that a link to `path` shows: a folder's README, or else `path` itself."""
    return paths.join(path, "README.md") if snapshot.is_folder(path) else path


def page_at(snapshot: Snapshot, path: str) -> Document | None:
    """Return the Markdown document that a link to `path` shows, or None if there is no readable one."""
    shown = page_path(snapshot, path)
    return snapshot.document(shown) if paths.is_markdown(shown) else None


def files_mentioning(snapshot: Snapshot, names: set[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and bytes of each file that may link to or cite one of these file or folder names."""
    # Names that share a stem, such as a note and its companions, need only one search.
    stems = {name.partition(".")[0] or name for name in names}
    needles = {stem.encode(errors="surrogateescape") for stem in stems}
    needles |= {quote(needle).encode() for needle in needles}
    for path in all_files(snapshot):
        planned = snapshot.overlay.get(path)
        data = planned.data if planned else snapshot.disk.read_uncached(path)
        if data is None:
            continue
        is_page = paths.has_markdown_links(path)
        if text.is_binary(data):
            if is_page:  # It cannot be searched, so it may hold any of them.
                yield path, data
            continue
        searched = _with_unescaped_copy(data) if is_page else data
        if any(needle in searched for needle in needles):
            yield path, data


def _with_unescaped_copy(data: bytes) -> bytes:
    """Return `data`, followed by a copy with its URL, HTML and backslash escapes undone if it has any."""
    if b"%" not in data and b"\\" not in data and b"&" not in data:
        return data
    import html  # It takes 2 ms to import, and only a change searches.

    plain = unquote(html.unescape(text.decode_for_search(data).replace("\\", "")))
    return data + plain.encode()


def links_to(snapshot: Snapshot, files: set[str]) -> Iterator[tuple[Document, Link]]:
    """Yield each link that leads to one of `files`, with its document, from all Markdown, checked or not."""
    sources = {path for path, _ in files_mentioning(snapshot, set(map(paths.name, files)))} | files
    for path in sorted(filter(paths.has_markdown_links, sources)):
        if document := snapshot.document(path):
            for link in document.facts.links:
                if snapshot.layout.real(target(path, link)) in files:
                    yield document, link
