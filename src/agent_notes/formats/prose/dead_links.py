"""This module finds the links in a page that lead nowhere."""

from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import decision_records, presence, targets
from agent_notes.documents.presence import Presence
from agent_notes.documents.scope import page_or_record
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.facts import Link, LinkKind

LINE_ANCHOR = lazy_regex(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")
# Guessing costs far more than checking, and past this many dead links in a file nobody reads the guesses.
_MAX_GUESSES = 200


class DeadLink(NamedTuple):
    snapshot: Snapshot
    source: str
    link: Link
    target: str
    target_state: Presence
    page: Document | None
    """The page that lacks the fragment, if only that is wrong: the target, or a folder's README."""
    should_guess: bool

    @property
    def kind(self) -> str:
        """Return which rule reports the link: `html`, `from root`, `anchor` or `file`."""
        if self.link.kind is LinkKind.HTML:
            return "html"
        if self.link.path.startswith("/"):
            return "from root"
        return "anchor" if self.target_state else "file"


def find_in_page(snapshot: Snapshot, path: str) -> list[DeadLink] | None:
    """Return the dead links of the page at `path`, or None if it has none or is not checked."""
    if not (page := page_or_record(snapshot, path)):
        return None
    folder, is_tracked = paths.parent(path), snapshot.layout.leads_to_tracked
    dead: list[DeadLink] = []
    for link in page.document.facts.links:
        if not link.fragment and is_tracked(folder, link.path) and link.path[0] != "/":
            continue
        target = targets.target(path, link)
        if path in decision_records.pages(snapshot):
            target = targets.source_of_page(snapshot, target)
        state = presence.presence_of(snapshot, target, path) if link.path else Presence.THERE
        if not state and link.path.startswith("/") and snapshot.checkout.prefix:
            # The project is a folder of its repository, and GitHub reads the link from the top of that.
            state = presence.presence_of(snapshot, "../" * snapshot.checkout.prefix.count("/") + target, path)
        shown = targets.page_at(snapshot, target) if link.fragment and state is Presence.THERE else None
        if not state or (shown and not _has_fragment(shown, link, of_folder=snapshot.is_folder(target))):
            dead.append(DeadLink(snapshot, path, link, target, state, shown, len(dead) < _MAX_GUESSES))
    return dead or None


def _has_fragment(document: Document, link: Link, *, of_folder: bool) -> bool:
    """Return whether GitHub finds the link's fragment in `document`, a folder's README if `of_folder`."""
    fragment = link.fragment
    return (
        fragment.removeprefix("user-content-") in document.fragments
        or fragment in document.fragments
        or fragment.lower() == "top"
        or (of_folder and fragment in ("readme", "readme-ov-file"))
        or ("plain=1" in link.written and bool(LINE_ANCHOR.fullmatch(fragment)))
    )
