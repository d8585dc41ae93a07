"""This module reads which decisions replaced which, from lines in their notes such as these.

> Superseded by [the new way](2026-05-01-new.md).
> Partly supersedes [the old way](2026-03-01-old.md).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, sealed_links, targets
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import FileRules, Finding
from agent_notes.markdown.text import Span

PROVENANCE = "Imported record"
"""The title of an imported record's last section. The import copied its claims into the header."""

_OPENING = r"""(?ix)[>*_\s-]*(?P<partly>part(?:ial)?ly\ |部分)?
    (?: (?P<passive>superseded|已?被取代|已?被(?=\ ?\[.*取代)) | supersedes | 取代 )
    (?P<between>[^\[]{0,200})\["""
# Any other words before the link, such as `for the CLI by`, narrow the claim to a part.
_WHOLLY = r"(?i)[\W_]*(?:(?:on|in|since) )?[\W\d_]*(?:by|见|由)?[\W_]*(?:the )?"


class Claim(NamedTuple):
    """A `Claim` is one line's statement that `new` supersedes `old`. Both are paths of main files."""

    old: str
    new: str
    is_partial: bool
    span: Span
    """The span of the link to the other note."""


def may_claim(data: bytes) -> bool:
    """Return whether a file's bytes have a word with which a claim of supersession could start."""
    # Most notes lack these words, and each search passes over every byte, so there are as few as can be.
    has_english = b"upersede" in data and (b"Supersede" in data or b"ly supersede" in data)
    return has_english or (not data.isascii() and "取代".encode() in data)


def claims(note: Note) -> Iterator[Claim]:
    """Yield each statement in the note that it supersedes another note, or is superseded by one."""
    document, main = note.document, note.place.path
    if note.record:
        yield from _claims_of_record(note)
        return
    if not may_claim(document.data):
        return
    pending = {*document.lines_with("upersede"), *document.lines_with("取代")}
    if document.section_named(PROVENANCE):
        pending = {line for line in pending if line < note.body_line}
    for link in document.facts.links:
        line = link.span.line
        if line not in pending or not (found := re.match(_OPENING, document.lines[line])):
            continue
        other = companions.main_file(note.snapshot, sealed_links.resolve_link(note.snapshot, note.path, link))
        if other != main and other in places.notes(note.snapshot):
            is_partial = bool(found["partly"]) or not re.fullmatch(_WHOLLY, found["between"])
            old, new = (main, other) if found["passive"] else (other, main)
            yield Claim(old, new, is_partial, link.span)
        if not found["between"].rstrip("* ").endswith(":"):  # A field may list several.
            pending.remove(line)


def _claims_of_record(note: Note) -> Iterator[Claim]:
    """Yield the claims of a decision record. Its main file speaks for its translations."""
    known = places.notes(note.snapshot)
    for old, new, is_partial, line in places.collection(note.snapshot).claims.get(note.path, []):
        if old in known and new in known:
            yield Claim(old, new, is_partial, note.document.line_span(line))


@per_snapshot
def all_successions(snapshot: Snapshot) -> dict[tuple[str, str], bool]:
    """Map each (old, new) pair that either note claims to whether only a part was replaced."""
    successions: dict[tuple[str, str], bool] = {}
    if places.records(snapshot):
        known, stated = places.notes(snapshot), places.collection(snapshot).successions
        successions = {(old, new): stated[old, new] for old, new in stated if old in known and new in known}
    for path in places.filed(snapshot):
        if may_claim(snapshot.data(path) or b"") and (note := notes.read(snapshot, path)):
            for old, new, is_partial, _ in claims(note):
                successions[old, new] = successions.get((old, new), False) or is_partial
    return successions


@per_snapshot
def _successors(snapshot: Snapshot) -> dict[str, str]:
    """Map the path of each wholly superseded note to that of its successor, the newest of several."""
    known = places.notes(snapshot)
    decided = (Lifecycle.IMPLEMENTED, Lifecycle.ARCHIVED)  # A proposal replaces nothing until it is promoted.
    whole = [pair for pair, is_partial in all_successions(snapshot).items() if not is_partial]
    whole.sort(key=lambda pair: known[pair[1]].date or "")
    # An archived note is not in force anyway, so nothing is lost by naming a successor that is undecided.
    of_archived = [(old, new) for old, new in whole if known[old].lifecycle is Lifecycle.ARCHIVED]
    undecided = {old: new for old, new in of_archived if not is_void(snapshot, new)}
    return undecided | {old: new for old, new in whole if known[new].lifecycle in decided}


def successor(snapshot: Snapshot, main: str) -> str | None:
    """Return the path of the note that wholly replaced the note at `main`, or None."""
    return _successors(snapshot).get(main)


def successor_chain(snapshot: Snapshot, main: str) -> list[str]:
    """Return the paths of the note's successor, of that note's successor, and so on."""
    found = [main]
    while (following := successor(snapshot, found[-1])) and following not in found:
        found.append(following)
    return found[1:]


def is_void(snapshot: Snapshot, new: str) -> bool:
    """Return whether this would-be successor was rejected, and so replaces nothing."""
    return places.notes(snapshot)[new].lifecycle is Lifecycle.REJECTED


class _NoteClaims(NamedTuple):
    note: Note
    claims: list[Claim]


def _read_claims(snapshot: Snapshot, path: str) -> _NoteClaims | None:
    """Return the note or translation at `path` with its claims, or None if archived or it can have none."""
    place = places.filed(snapshot).get(companions.main_file(snapshot, path))
    if not place or place.lifecycle is Lifecycle.ARCHIVED or not may_claim(snapshot.data(path) or b""):
        return None
    note = notes.read(snapshot, path)
    return _NoteClaims(note, list(claims(note))) if note else None


RULES = FileRules(_read_claims)


@RULES.rule("links/one-sided", "warning")
def one_sided(file: _NoteClaims) -> Iterator[Finding]:
    """One note says that it supersedes another, or is superseded by it, and the other is silent.

    A reader of the older note takes it as in force, or a reader of the newer misses why things changed.
    `an supersede OLD --by NEW` writes the side that is missing.

        > Superseded by [the new way](2026-05-01-new.md).
    """
    note, snapshot = file.note, file.note.snapshot
    if note.path != note.place.path:
        return  # The main files speak for their translations.
    for claim in file.claims:
        other = notes.read_active(snapshot, claim.new if claim.old == note.path else claim.old)
        if other and not is_void(snapshot, claim.new) and not _confirms(other, note.path):
            partial = ["--partial"] if claim.is_partial else []
            remedy = command("supersede", paths.name(claim.old), "--by", paths.name(claim.new), *partial)
            message = f"`{paths.name(other.path)}` does not say so too; run {remedy}"
            yield Finding(claim.span, message, key=paths.name(other.path))


@RULES.rule("links/rejected-successor", "warning")
def rejected_successor(file: _NoteClaims) -> Iterator[Finding]:
    """A note says that it is superseded by a note that was rejected.

    A rejected proposal replaces nothing, so a reader would set aside a decision that is still in force.
    Remove the line, or reword it. `an reject` removes the lines that `an supersede` wrote.

        > Superseded by [the new way](../../rejected/feature/2026-05-01-new.md).
    """
    snapshot = file.note.snapshot
    for claim in file.claims:
        is_note = claim.new in places.filed(snapshot)
        if claim.old == file.note.place.path and is_note and is_void(snapshot, claim.new):
            name = paths.name(claim.new)
            message = f"`{name}` was rejected, and so supersedes nothing; remove or reword this line"
            yield Finding(claim.span, message, key=name)


def _confirms(note: Note, other: str) -> bool:
    """Return whether a line of `note` links to the note `other` and speaks of replacing, in any words."""
    document = note.document
    links = (link for link in document.facts.links if targets.target(note.path, link) == other)
    return any(re.search("(?i)supersed|replac|取代|替代", document.lines[link.span.line]) for link in links)
