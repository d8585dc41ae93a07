"""The `links` gate."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import presence, targets
from agent_notes.documents.presence import Presence
from agent_notes.documents.scope import page
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.prose import guesses
from agent_notes.lint.rules import FileRules, Finding, Fix
from agent_notes.markdown import destinations
from agent_notes.markdown.facts import Link, LinkKind

_LINE_ANCHOR = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")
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


def _dead_links(snapshot: Snapshot, path: str) -> list[DeadLink] | None:
    found = page(snapshot, path)
    folder, is_tracked = paths.parent(path), snapshot.layout.leads_to_tracked
    dead: list[DeadLink] = []
    for link in found.document.facts.links if found else ():
        if not link.fragment and is_tracked(folder, link.path) and not link.path.startswith("/"):
            continue
        target = targets.target(path, link)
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
        or ("plain=1" in link.written and bool(_LINE_ANCHOR.fullmatch(fragment)))
    )


RULES = FileRules(_dead_links)


@RULES.rule("links/missing-file")
def missing_file(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link, image or reference definition names a file or folder that does not exist.

    Letter case counts on every system, as it does on GitHub. A file that git ignores counts as missing,
    since no other checkout has it. A destination with a scheme, or inside a submodule, is not checked.
    Where a note has plainly moved, `an fix` repairs the link; `an move` avoids the damage.

        [why](../../proposed/feature/2026-03-01-cache.md)      the note was promoted
        [why](../../implemented/feature/2026-03-01-cache.md)   right
    """
    return _of_kind(dead, "file")


@RULES.rule("links/missing-anchor")
def missing_anchor(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link's `#fragment` names no heading or HTML anchor in its Markdown target.

    The link still opens the page, so nobody notices that it misses the passage. A heading's
    fragment is GitHub's: lowercase, without punctuation, with `-` for each space, and with `-1`,
    `-2` after repeats. On a link to a folder, the page is its `README.md`.

        [why](cache.md#Why not Redis?)   wrong
        [why](cache.md#why-not-redis)    right
    """
    return _of_kind(dead, "anchor")


@RULES.rule("links/html-target", "warning")
def html_target(dead: list[DeadLink]) -> Iterator[Finding]:
    """An HTML `href`, `src`, `srcset` or `poster` names a file or fragment that does not exist.

    It breaks for readers just as a Markdown link does. It is a warning because a site generator may
    resolve it another way.

        <img src="shots/gone.png" width="400">
    """
    return _of_kind(dead, "html")


@RULES.rule("links/from-root", "warning")
def from_root(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link that starts with `/` names a file or fragment that does not exist.

    GitHub reads such a link from the repository's top. It is a warning because on a site it may be a route.

        [fares](/docs/gone.md)
    """
    return _of_kind(dead, "from root")


def _of_kind(dead: list[DeadLink], kind: str) -> Iterator[Finding]:
    return (
        _no_anchor(link, link.page) if link.page else _no_file(link) for link in dead if link.kind == kind
    )


def _no_file(dead: DeadLink) -> Finding:
    link, fix = dead.link, None
    if dead.standing is not Presence.MISSING:
        message = f"`{link.written}` {dead.standing.value}; commit what it names, or remove the link"
        return Finding(link.span, message, key=paths.name(dead.target))
    advice = "correct the path or remove the link"
    guess = guesses.file(dead.snapshot, link.path, dead.target) if dead.guess else None
    if guess and guess.path != dead.source:
        edit = destinations.with_path(link, dead.source, guess.path)
        fix = Fix(f"Link to {edit.text}", (edit,), guess.is_moved_note)
        advice = (
            f"the note is now at `{edit.text}`" if guess.is_moved_note else f"did you mean `{edit.text}`?"
        )
        advice += _if_same_letters(dead.target, guess.path)
    return Finding(link.span, f"`{link.written}` does not exist; {advice}", fix, paths.name(dead.target))


def _no_anchor(dead: DeadLink, target: Document) -> Finding:
    link, fix = dead.link, None
    advice = "link to a heading that it has, or drop the fragment"
    if _LINE_ANCHOR.fullmatch(link.fragment):
        advice = "a line of Markdown needs `?plain=1` before the `#`"
    elif guess := dead.guess and guesses.fragment(dead.snapshot, target, link.fragment):
        fix = Fix.needs_review(f"Link to #{guess}", destinations.with_fragment(link, guess))
        advice = f"did you mean `#{guess}`?{_if_same_letters(link.fragment, guess)}"
    where = paths.name(target.path) if link.path else "this file"
    message = f"`{link.written}` names no heading or anchor in {where}; {advice}"
    return Finding(link.span, message, fix, f"#{link.fragment}")


def _if_same_letters(written: str, guess: str) -> str:
    is_same = unicodedata.normalize("NFC", written) == unicodedata.normalize("NFC", guess)
    return " The two look alike, and differ only in Unicode form (NFC or NFD)" if is_same else ""
