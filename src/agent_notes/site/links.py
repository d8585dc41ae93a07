"""This module says where a note's link leads on the site: to another page, or to the repository's host."""

import re
from urllib.parse import quote, unquote, urlsplit

from agent_notes.base import paths
from agent_notes.documents import note_names, sealed_links, targets
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.markdown import destinations, html_page
from agent_notes.retrieval.store import editions
from agent_notes.site import addresses, hosts


def address(snapshot: Snapshot, note: str, url: str) -> str | None:
    """Return the site's URL for a note's link, or None if it leads nowhere. A dead fragment is left off."""
    if re.sub(r"[\x00-\x20]", "", url).lower().startswith("data:"):
        return None
    if destinations.is_external(url):
        return url
    parts = urlsplit(url)
    fragment = unquote(parts.fragment).removeprefix("user-content-")
    if not parts.path and fragment.startswith(html_page.FOOTNOTE_PREFIXES):
        return url
    path = targets.source_of_page(snapshot, target(snapshot, note, url))
    if path not in editions(snapshot) and not snapshot.exists(path):
        # A note keeps its name wherever it moves.
        path = _note_paths_by_file_name(snapshot).get(paths.name(path), path)
    if path in editions(snapshot) and (document := snapshot.document(path)):
        page = addresses.relative_url(addresses.page(snapshot, note), addresses.page(snapshot, path))
        return f"{page}#{quote(fragment)}" if fragment and fragment in document.fragments else page
    on_host = hosts.address(snapshot, snapshot.layout.real(path))
    return on_host and on_host + parts._replace(path="").geturl()


def target(snapshot: Snapshot, note: str, url: str) -> str:
    """Return the path in the project that a link or an image of a note means."""
    written = unquote(urlsplit(url).path)
    folder = "" if written.startswith("/") else paths.parent(note)
    as_written = paths.resolve(folder, written.lstrip("/")) if written else note
    return sealed_links.target(snapshot, note, as_written, written)


@per_layout
def _note_paths_by_file_name(snapshot: Snapshot) -> dict[str, str]:
    named_by_slug = (path for path in editions(snapshot) if note_names.slug(path) in paths.name(path))
    return {paths.name(path): path for path in named_by_slug}
