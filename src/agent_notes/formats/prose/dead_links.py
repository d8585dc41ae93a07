"""Finds the links in a page that lead nowhere."""

import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import decision_records, presence, targets
from agent_notes.documents.presence import Presence
from agent_notes.documents.scope import page_or_record
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.facts import Link, LinkKind

LINE_ANCHOR = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")
# Guessing costs far more than checking, and past this many dead links in a file nobody reads the guesses.
_MOST_GUESSES = 200


class DeadLink(NamedTuple):
    snapshot: Snapshot
    source: str
    link: Link
    target: str
    standing: Presence
    page: Document | None
    """Where only the fragment is wrong: the target, or the README that a folder shows."""
    guess: bool

    @property
    def kind(self) -> str:
        """Which rule reports it."""
        if self.link.kind is LinkKind.HTML:
            return "html"
        if self.link.path.startswith("/"):
            return "from root"
        return "anchor" if self.standing else "file"


def of_page(snapshot: Snapshot, path: str) -> list[DeadLink] | None:
    found = page_or_record(snapshot, path)
    folder, is_tracked = paths.parent(path), snapshot.layout.leads_to_tracked
    dead: list[DeadLink] = []
    for link in found.document.facts.links if found else ():
        if not link.fragment and is_tracked(folder, link.path) and link.path[0] != "/":
            continue
        target = targets.target(path, link)
        if path in decision_records.pages(snapshot):
            target = targets.source_of_page(snapshot, target)
        standing = presence.of(snapshot, target, path) if link.path else Presence.THERE
        if not standing and link.path.startswith("/") and snapshot.checkout.prefix:
            # The project is a folder of its repository, and GitHub reads the link from the top of that.
            standing = presence.of(snapshot, "../" * snapshot.checkout.prefix.count("/") + target, path)
        shown = targets.page_at(snapshot, target) if link.fragment and standing is Presence.THERE else None
        if not standing or (shown and not _has_fragment(shown, link, of_folder=snapshot.is_folder(target))):
            dead.append(DeadLink(snapshot, path, link, target, standing, shown, len(dead) < _MOST_GUESSES))
    return dead or None


def _has_fragment(document: Document, link: Link, *, of_folder: bool) -> bool:
    fragment = link.fragment
    return (
        fragment.removeprefix("user-content-") in document.fragments
        or fragment in document.fragments
        or fragment.lower() == "top"
        or (of_folder and fragment in ("readme", "readme-ov-file"))
        or ("plain=1" in link.written and bool(LINE_ANCHOR.fullmatch(fragment)))
    )
