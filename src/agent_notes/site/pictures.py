"""This module names and reads a site's images. Each is one file, however many notes show it."""

import base64
import hashlib
import os
import posixpath

from markupsafe import escape

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import presence
from agent_notes.files.snapshot import Snapshot

Pictures = dict[str, str | bytes]
"""The source of each image by its address: the path of a file of the project, or a drawing in SVG."""

_SUFFIXES = ("avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp")
ADDRESS = lazy_regex(rf"images/[0-9a-f]{{16}}\.(?:{'|'.join(_SUFFIXES)})")

_MAX_BYTES = 4 * 1024 * 1024
_ROOT = lazy_regex(rb"<svg\s[^<>]*>")
_ATTRIBUTE = lazy_regex(r"""\s(width|height|viewBox)\s*=\s*["']([^"']*)""")


def address_of_file(snapshot: Snapshot, path: str, note: str) -> str | None:
    """Return the site's address for an image of the project, or None unless every clone has that image."""
    suffix = posixpath.splitext(path)[1][1:].lower()
    if suffix not in _SUFFIXES or paths.leaves_root(path):
        return None
    is_shared = presence.presence_of(snapshot, path, note) is presence.Presence.THERE
    data = snapshot.disk.read_uncached(path, _MAX_BYTES) if is_shared else None
    return _hashed_address(os.fsencode(path), suffix) if data else None


def address_of_drawing(svg: bytes) -> str:
    return _hashed_address(svg, "svg")


def content(snapshot: Snapshot, address: str, source: str | bytes) -> bytes:
    """Return the bytes to publish at `address`. `source` is the path of an image, or a drawing in SVG."""
    data = source if isinstance(source, bytes) else snapshot.disk.read_uncached(source, _MAX_BYTES) or b""
    return _wrap_svg(data) if address.endswith(".svg") else data


def _hashed_address(identity: bytes, suffix: str) -> str:
    return f"images/{hashlib.sha256(identity).hexdigest()[:16]}.{suffix}"


def _wrap_svg(svg: bytes) -> bytes:
    """Return an SVG of the same size that only shows this one, as an image."""
    # Opened alone, an SVG is a page of the site, whose scripts run. As an image it runs and loads nothing.
    root = _ROOT.search(svg)
    declared = dict(_ATTRIBUTE.findall(root[0].decode(errors="replace") if root else ""))
    box = declared.get("viewBox", "").replace(",", " ").split()[2:]
    size = {name: declared[name] for name in ("width", "height") if not declared.get(name, "%").endswith("%")}
    if len(box) == 2:
        size = (size or {"width": box[0], "height": box[1]}) | {"viewBox": f"0 0 {box[0]} {box[1]}"}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in size.items())
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<image width="100%" height="100%" href="{source}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg"{attributes}>{image}</svg>'.encode()
