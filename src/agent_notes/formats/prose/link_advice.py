"""This module words the finding for a dead link, and offers fixes."""

import unicodedata
from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.documents.presence import Presence
from agent_notes.files.document import Document
from agent_notes.formats.prose import guesses
from agent_notes.formats.prose.dead_links import LINE_ANCHOR, DeadLink
from agent_notes.lint.rules import Finding, Fix
from agent_notes.markdown import destinations, unlinking
from agent_notes.markdown.text import Edit


def build_finding(dead: DeadLink) -> Finding:
    """Return the finding for a dead link, with any guess at its target and the ways to remove it."""
    found = _missing_anchor_finding(dead, dead.page) if dead.page else _missing_file_finding(dead)
    other_fixes = tuple(_removal_fixes(dead)) if dead.should_guess else ()
    return structs.replace(found, evidence=dead.target, other_fixes=other_fixes)


def _removal_fixes(dead: DeadLink) -> Iterator[Fix]:
    link, document = dead.link, dead.snapshot.document(dead.source)
    if dead.page and link.path and "#" in link.written:
        yield Fix.needs_review("Link to the whole page", Edit(link.span, link.written.partition("#")[0]))
    if document and (edits := unlinking.edits_for(link, document.lines, document.in_code)):
        yield Fix.needs_review("Remove the link, and keep its text", *edits)


def _missing_file_finding(dead: DeadLink) -> Finding:
    link, fix = dead.link, None
    if dead.target_state is not Presence.MISSING:
        remedy = "commit what it names, or remove the link"
        if dead.target_state is Presence.RESPELLED:
            remedy = "`git rm --cached` the old name, and `git add` the new one"
        message = f"`{link.written}` {dead.target_state.value}; {remedy}"
        return Finding(link.span, message, key=paths.name(dead.target))
    advice = "correct the path or remove the link"
    guess = guesses.guess_file(dead.snapshot, link.path, dead.target) if dead.should_guess else None
    if guess and guess.path != dead.source:
        edit = destinations.edit_path(link, dead.source, guess.path)
        fix = Fix(f"Link to {edit.text}", (edit,), guess.is_moved_note, replaces=link.written)
        new_path = f"`{edit.text}`"
        advice = f"the note is now at {new_path}" if guess.is_moved_note else f"did you mean {new_path}?"
        advice += _unicode_hint(dead.target, guess.path)
    return Finding(link.span, f"`{link.written}` does not exist; {advice}", fix, paths.name(dead.target))


def _missing_anchor_finding(dead: DeadLink, target: Document) -> Finding:
    link, fix = dead.link, None
    advice = "link to a heading that it has, or drop the fragment"
    if LINE_ANCHOR.fullmatch(link.fragment):
        advice = "a line of Markdown needs `?plain=1` before the `#`"
    elif dead.should_guess and (guess := guesses.guess_fragment(dead.snapshot, target, link.fragment)):
        fix = Fix.needs_review(f"Link to #{guess}", destinations.edit_fragment(link, guess))
        advice = f"did you mean `#{guess}`?{_unicode_hint(link.fragment, guess)}"
    where = paths.name(target.path) if link.path else "this file"
    message = f"`{link.written}` names no heading or anchor in {where}; {advice}"
    return Finding(link.span, message, fix, f"#{link.fragment}")


def _unicode_hint(written: str, guess: str) -> str:
    """Return a sentence to append if two names differ only in Unicode form, or else an empty string."""
    is_same = unicodedata.normalize("NFC", written) == unicodedata.normalize("NFC", guess)
    return " The two look alike, and differ only in Unicode form (NFC or NFD)" if is_same else ""
