"""The `links` gate."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents.scope import page
from agent_notes.files.disk import EntryKind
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
    page: Document | None
    """The target, where only the fragment is wrong."""
    guess: bool


def _dead_links(snapshot: Snapshot, path: str) -> list[DeadLink] | None:
    found = page(snapshot, path)
    folder, has_file = paths.parent(path), snapshot.layout.has_file
    dead: list[DeadLink] = []
    for link in found.document.facts.links if found else ():
        if link.path.startswith("/") or (not link.fragment and has_file(folder, link.path)):
            continue
        target = paths.resolve(folder, link.path) if link.path else path
        kind = snapshot.layout.kind(target)
        if kind is None:
            dead.append(DeadLink(snapshot, path, link, target, None, len(dead) < _MOST_GUESSES))
        elif link.fragment and kind is EntryKind.FILE and paths.is_markdown(target):
            document = snapshot.document(target)
            if document and not _has_fragment(document, link):
                dead.append(DeadLink(snapshot, path, link, target, document, len(dead) < _MOST_GUESSES))
    return dead or None


def _has_fragment(document: Document, link: Link) -> bool:
    fragment = link.fragment
    return (
        fragment.removeprefix("user-content-") in document.fragments
        or fragment in document.fragments
        or fragment.lower() == "top"
        or ("plain=1" in link.written and bool(_LINE_ANCHOR.fullmatch(fragment)))
    )


RULES = FileRules(_dead_links)


@RULES.rule("links/missing-file")
def missing_file(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link, image or reference definition names a file or folder that does not exist.

    Letter case counts on every system, as it does on GitHub. A destination with a scheme or a
    leading `/` is not checked. Where a note has plainly moved, `an fix` repairs the link; `an move`
    avoids the damage.

        [why](../../proposed/feature/2026-03-01-cache.md)      the note was promoted
        [why](../../implemented/feature/2026-03-01-cache.md)   right
    """
    return (_no_file(it) for it in dead if not it.page and it.link.kind is not LinkKind.HTML)


@RULES.rule("links/missing-anchor")
def missing_anchor(dead: list[DeadLink]) -> Iterator[Finding]:
    """A link's `#fragment` names no heading or HTML anchor in its Markdown target.

    The link still opens the page, so nobody notices that it misses the passage. A heading's
    fragment is GitHub's: lowercase, without punctuation, with `-` for each space, and with `-1`,
    `-2` after repeats.

        [why](cache.md#Why not Redis?)   wrong
        [why](cache.md#why-not-redis)    right
    """
    return (_no_anchor(it, it.page) for it in dead if it.page and it.link.kind is not LinkKind.HTML)


@RULES.rule("links/html-target", "warning")
def html_target(dead: list[DeadLink]) -> Iterator[Finding]:
    """An HTML `href` or `src` names a file or fragment that does not exist.

    It breaks for readers just as a Markdown link does. It is a warning because a site generator may
    resolve it another way.

        <img src="shots/gone.png" width="400">
    """
    return (
        _no_anchor(it, it.page) if it.page else _no_file(it) for it in dead if it.link.kind is LinkKind.HTML
    )


def _no_file(dead: DeadLink) -> Finding:
    link, fix = dead.link, None
    advice = "correct the path or remove the link"
    guess = guesses.file(dead.snapshot, link.path, dead.target) if dead.guess else None
    if guess and guess.path != dead.source:
        edit = destinations.with_path(link, dead.source, guess.path)
        fix = Fix(f"Link to {edit.text}", (edit,), guess.is_moved_note)
        advice = (
            f"the note is now at `{edit.text}`" if guess.is_moved_note else f"did you mean `{edit.text}`?"
        )
    return Finding(link.span, f"`{link.written}` does not exist; {advice}", fix, paths.name(dead.target))


def _no_anchor(dead: DeadLink, target: Document) -> Finding:
    link, fix = dead.link, None
    advice = "link to a heading that it has, or drop the fragment"
    if _LINE_ANCHOR.fullmatch(link.fragment):
        advice = "a line of Markdown needs `?plain=1` before the `#`"
    elif guess := dead.guess and guesses.fragment(dead.snapshot, target, link.fragment):
        fix = Fix.needs_review(f"Link to #{guess}", destinations.with_fragment(link, guess))
        advice = f"did you mean `#{guess}`?"
    where = paths.name(dead.target) if link.path else "this file"
    message = f"`{link.written}` names no heading or anchor in {where}; {advice}"
    return Finding(link.span, message, fix, f"#{link.fragment}")
