"""Where the site finds a file of the project: on a page of its own, or on the repository's host."""

import base64
import mimetypes
import re
from urllib.parse import quote, unquote, urlsplit

from agent_notes.base import paths
from agent_notes.documents import decision_records, note_names, presence, sealed_links, targets
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, per_layout
from agent_notes.markdown import destinations
from agent_notes.retrieval.store import editions

_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?(?P<host>[\w.-]+\.[a-z]+)(?::\d+)?[:/](?P<name>[\w.~/-]+?)(?:\.git)?/?"
)
_BROWSING = {
    "github": "blob",
    "gitlab": "-/blob",
    "bitbucket": "src",
    "codeberg": "src/commit",
    "gitea": "src/commit",
}
_LARGEST_IMAGE = 4 * 1024 * 1024


def page(snapshot: Snapshot, note: str) -> str:
    """The path of an edition's page, from the site's top."""
    if note in decision_records.pages(snapshot):
        return f"records/{note.removesuffix('.md')}.html"
    return f"notes/{note.removeprefix(f'{snapshot.dialect.folder}/').removesuffix('.md')}.html"


def between(source_page: str, target_page: str) -> str:
    return quote(destinations.relative(source_page, target_page), errors="surrogateescape")


@per_layout
def _host(snapshot: Snapshot) -> str | None:
    """What stands before a path in its address. Only a kind of host whose addresses are known gives one."""
    remote = _REMOTE.fullmatch(git.remote_url(snapshot.root) or "")
    verb = remote and next((verb for name, verb in _BROWSING.items() if name in remote["host"]), None)
    commit = verb and git.commit_id(snapshot.root, "HEAD")
    return f"https://{remote['host']}/{remote['name']}/{verb}/{commit}/" if remote and commit else None


def on_host(snapshot: Snapshot, path: str) -> str | None:
    checkout, host = snapshot.checkout, _host(snapshot)
    is_there = not path or path in checkout.tracked or path in checkout.tracked_folders
    return host + quote(checkout.prefix + path, errors="surrogateescape") if host and is_there else None


@per_layout
def _by_name(snapshot: Snapshot) -> dict[str, str]:
    return {
        paths.name(path): path for path in editions(snapshot) if note_names.slug(path) in paths.name(path)
    }


def of_link(snapshot: Snapshot, note: str, url: str) -> str | None:
    """None where it would lead nowhere. A fragment that is not on its page is left off."""
    if destinations.is_external(url):
        return url
    parts = urlsplit(url)
    target, fragment = _target(note, parts.path), unquote(parts.fragment).removeprefix("user-content-")
    target = targets.source_of_page(
        snapshot, sealed_links.target(snapshot, note, target, unquote(parts.path))
    )
    if target not in editions(snapshot) and not snapshot.exists(target):
        # A note keeps its name wherever it moves.
        target = _by_name(snapshot).get(paths.name(target), target)
    if target in editions(snapshot) and (document := snapshot.document(target)):
        is_there = fragment in document.fragments or (target == note and fragment.startswith("fn-"))
        return between(page(snapshot, note), page(snapshot, target)) + (
            f"#{quote(fragment)}" if is_there else ""
        )
    address = on_host(snapshot, snapshot.layout.real(target))
    return address and address + f"?{parts.query}" * bool(parts.query) + f"#{parts.fragment}" * bool(fragment)


def of_image(snapshot: Snapshot, note: str, url: str) -> str | None:
    """The image itself, so that a page needs no network, and an SVG's scripts have no page to run in."""
    if destinations.is_external(url):
        return url if url.startswith("data:image/") else None
    written = urlsplit(url).path
    path = snapshot.layout.real(sealed_links.target(snapshot, note, _target(note, written), unquote(written)))
    kind = mimetypes.guess_type(path)[0] or ""
    is_shared = not paths.leaves_root(path) and presence.of(snapshot, path, note) is presence.Presence.THERE
    data = snapshot.disk.glance(path, _LARGEST_IMAGE) if is_shared and kind.startswith("image/") else None
    return f"data:{kind};base64,{base64.b64encode(data).decode()}" if data else None


def _target(note: str, written: str) -> str:
    path = unquote(written)
    return (
        paths.resolve("" if path.startswith("/") else paths.parent(note), path.lstrip("/")) if path else note
    )
