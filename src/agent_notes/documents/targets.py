"""Where links lead."""

from collections.abc import Iterator

from agent_notes.base import paths
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.markdown.facts import Link


def target(source: str, link: Link) -> str:
    """The path that `link` names. A leading `/` means the root, as it does on GitHub."""
    if not link.path:
        return source
    if link.path.startswith("/"):
        return paths.resolve("", link.path.lstrip("/"))
    return paths.resolve(paths.parent(source), link.path)


def mentioning(snapshot: Snapshot, names: set[str]) -> Iterator[tuple[str, bytes]]:
    """Each text file that may link to or cite something with one of these file or folder names."""
    # Names that share a stem, such as a note and its companions, need only one search.
    stems = {name.partition(".")[0] or name for name in names}
    needles = [stem.encode(errors="surrogateescape") for stem in stems]
    for path in all_files(snapshot):
        planned = snapshot.overlay.get(path)
        data = planned.data if planned else snapshot.disk.glance(path)
        if data is None:
            continue
        searched = _unescaped(data) if paths.is_markdown(path) else data
        if any(needle in searched for needle in needles) and b"\0" not in data[:8000]:
            yield path, data


def _unescaped(data: bytes) -> bytes:
    """The text followed by its destinations with their escapes undone, where it has any."""
    if b"%" not in data and b"\\" not in data and b"&" not in data:
        return data
    import html
    from urllib.parse import unquote

    plain = unquote(html.unescape(data.decode(errors="replace").replace("\\", "")))
    return data + plain.encode(errors="replace")


def links_to(snapshot: Snapshot, files: set[str]) -> Iterator[tuple[Document, Link]]:
    """Every link in the project's Markdown, checked or not, that leads to one of `files`."""
    sources = {path for path, _ in mentioning(snapshot, set(map(paths.name, files)))} | files
    for path in sorted(filter(paths.is_markdown, sources)):
        if document := snapshot.document(path):
            for link in document.facts.links:
                if snapshot.layout.real(target(path, link)) in files:
                    yield document, link
