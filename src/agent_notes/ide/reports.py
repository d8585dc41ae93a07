"""The review and the stale mentions, as lists of places that an editor can jump to."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.steps import finish
from agent_notes.base.wording import count, printable
from agent_notes.drift import report, stale, telling
from agent_notes.drift.stale import Mention
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.mentions import Quote
from agent_notes.guards import listing, rules
from agent_notes.guards.preview import Preview
from agent_notes.lint.rules import START
from agent_notes.markdown.text import Span, searchable
from agent_notes.retrieval import queries
from agent_notes.source import edits, files, renamed_names
from agent_notes.source.edits import FileEdit

_LISTED_IN_FULL = ("drift/objection", "drift/stale-mention")


class Entry(NamedTuple):
    path: str
    span: Span
    message: str
    title: str = ""
    """That of the note concerned."""


class Report(NamedTuple):
    summary: str
    entries: list[Entry]


def review(snapshot: Snapshot) -> Report:
    found = finish(report.build_review(snapshot, None, with_related=False))
    entries = [
        Entry(breach.path, breach.span, rules.as_reported(breach).message, breach.guard.title)
        for breach, is_frozen in listing.unallowed(snapshot)
        if not is_frozen
    ]
    entries += (
        Entry(one.file, Span.at(one.file_line - 1), telling.at_its_line(one), one.title)
        for one in telling.standing(found)
    )
    entries += _mentions(snapshot, found.stale)
    for section in telling.sections(found):
        if section.rule in _LISTED_IN_FULL:
            continue
        for item in section.items:
            said = " ".join(filter(None, (item.text or section.title, item.quote, *item.details)))
            if item.path and snapshot.exists(item.path):
                title = notes.title_of(snapshot, item.path) if notes.read(snapshot, item.path) else ""
                entries.append(Entry(item.path, Span.at((item.line or 1) - 1), said, title))
            elif item.path:  # What is deleted cannot be opened, and must still be seen.
                found.advice.append(f"{said} ({item.path}).")
    return Report(" ".join([telling.verdict(found), *found.advice]), entries)


def stale_mentions(snapshot: Snapshot) -> Report:
    queries.check(snapshot)
    found, advice = finish(stale.everywhere(snapshot))
    # What was just lost comes first, since that is what the notice has announced.
    entries = list(
        _mentions(snapshot, stale.mentions_of(snapshot, sorted(found, key=lambda one: bool(one.commit))))
    )
    summary = f"{count(len(entries), 'stale mention')}." if entries else "No mention is stale."
    return Report(" ".join([summary, *advice]), entries)


def _mentions(snapshot: Snapshot, found: Iterable[Mention]) -> Iterator[Entry]:
    head = git.commit_id(snapshot.root, "HEAD") if snapshot.checkout.has_git else None
    changed = edits.with_unsaved(snapshot, edits.since(snapshot, head)) if head else []
    for one in (_with_new_name(one, changed) for one in found):
        document = snapshot.document(one.path)
        column = document.line(one.line - 1).find(f"`{one.mention}`") + 1 if document else 0
        yield Entry(one.path, Span.at(one.line - 1, column), telling.mention(one).text, one.title)


def _with_new_name(mention: Mention, changed: Sequence[FileEdit]) -> Mention:
    if mention.commit or mention.renamed_to:
        return mention
    quote = Quote(mention.mention, START)
    for old in quote.names:
        if new := renamed_names.in_edits(changed, old):
            return structs.replace(mention, renamed_to=quote.with_name(old, new))
    return mention


def matches(snapshot: Snapshot, preview: Preview) -> Report:
    """Return the places that break a guard, each with its line of code."""
    texts = {path: searchable(files.read(snapshot, path)).split("\n") for path in dict(preview.places)}
    entries = []
    for path, span in preview.places:
        line = "".join(texts[path][span.line : span.line + 1]).strip() if span != Span.at(0) else path
        entries.append(Entry(path, span, printable(line[:200])))
    return Report(f"{preview.summary}.", entries)
