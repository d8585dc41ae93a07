"""This module finds the address at which the repository's host, such as GitHub, shows a file."""

import re
from urllib.parse import quote, urlsplit

from agent_notes.base.patterns import lazy_regex
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, per_layout

_BROWSING = {
    r"github": "blob",
    r"gitlab": "-/blob",
    r"^bitbucket\.org$": "src",  # A Bitbucket of one's own has other addresses.
    r"codeberg|forgejo|gitea": "src/commit",
}
_LIKE_SCP = lazy_regex(r"(?P<login>[^/:]+):/?(?!/)")


def address(snapshot: Snapshot, path: str) -> str | None:
    """Return where a file or folder is at the present commit, if git tracks it and the host is known."""
    checkout, top = snapshot.checkout, _top_address(snapshot)
    is_there = not path or path in checkout.tracked or path in checkout.tracked_folders
    return top + quote(checkout.prefix + path, errors="surrogateescape") if top and is_there else None


@per_layout
def _top_address(snapshot: Snapshot) -> str | None:
    """Return the host's address of the repository's top folder at `HEAD`, or None if it is not known."""
    browsing = _browsing_address(git.remote_url(snapshot.root) or "")
    commit = browsing and git.commit_id(snapshot.root, "HEAD")
    return f"{browsing}/{commit}/" if commit else None


def _browsing_address(remote: str) -> str | None:
    """Return the start of a file's address for a remote's URL, up to the commit, or None if unknown."""
    if found := _LIKE_SCP.match(remote):
        remote = f"ssh://{found['login']}/{remote[found.end() :]}"
    try:
        parts = urlsplit(remote)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme in ("http", "https"):
        origin = f"{parts.scheme}://{host}:{port}" if port else f"{parts.scheme}://{host}"
    else:
        # The port is SSH's own. Hosts offer SSH over port 443 under a name of its own, which serves no pages.
        host = re.sub(r"^(?:alt)?ssh\.(?=.*\.)", "", host)
        # Someone with two accounts gives the host an alias for each, such as `github.com-work`.
        host = re.sub(r"(?<=\.com|\.org)[-_][\w-]+$", "", host)
        origin = f"https://{host}"
    name = parts.path.strip("/").removesuffix(".git")
    verb = next((verb for kind, verb in _BROWSING.items() if re.search(kind, host)), None)
    is_plain = re.fullmatch(r"[\w.-]+\.[a-z]+", host) and re.fullmatch(r"[\w.~/-]+", name)
    return f"{origin}/{name}/{verb}" if verb and is_plain else None
