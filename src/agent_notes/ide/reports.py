"""This module gives the review, the stale mentions and a guard's matches as lists of places to jump to."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.steps import finish
from agent_notes.base.wording import count, printable
from agent_notes.drift import report, review_text, stale
from agent_notes.drift.stale import Mention
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.mentions import Quote
from agent_notes.guards import listing, rules
from agent_notes.guards.preview import Preview
from agent_notes.lint.rules import START
from agent_notes.markdown.text import Span, decode_for_search
from agent_notes.retrieval import queries
from agent_notes.source import edits, files, renamed_names
from agent_notes.source.edits import FileEdit

_LISTED_IN_FULL = ("drift/objection", "drift/stale-mention")


class Row(NamedTuple):
    path: str
    span: Span
    message: str
    title: str = ""
    """The title of the note concerned."""


class Report(NamedTuple):
    summary: str
    entries: list[Row]


def build_review_report(snapshot: Snapshot) -> Report:
    result = finish(report.build_review(snapshot, None, with_related=False))
    entries = [
        Row(breach.path, breach.span, rules.as_reported(breach).message, breach.guard.title)
        for breach, is_frozen in listing.unallowed_breaches(snapshot)
        if not is_frozen
    ]
    for objection in review_text.undismissed_objections(result):
        message = review_text.format_inline_objection(objection)
        entries.append(Row(objection.file, Span.at(objection.file_line - 1), message, objection.title))
    entries += _mention_rows(snapshot, result.stale)
    for section in review_text.build_sections(result):
        if section.rule in _LISTED_IN_FULL:
            continue
        for item in section.items:
            message = " ".join(filter(None, (item.text or section.title, item.quote, *item.details)))
            if item.path and snapshot.exists(item.path):
                title = note.title if (note := notes.read(snapshot, item.path)) else ""
                entries.append(Row(item.path, Span.at((item.line or 1) - 1), message, title))
            elif item.path:  # What is deleted cannot be opened, and must still be seen.
                result.advice.append(f"{message} ({item.path}).")
    return Report(" ".join([review_text.format_summary(result), *result.advice]), entries)


def build_stale_report(snapshot: Snapshot) -> Report:
    queries.validate_query(snapshot)
    found, advice = finish(stale.find_all(snapshot))
    # What was just lost comes first, since that is what the notice has announced.
    found = sorted(found, key=lambda mention: bool(mention.commit))
    entries = list(_mention_rows(snapshot, stale.to_mentions(snapshot, found)))
    summary = f"{count(len(entries), 'stale mention')}." if entries else "No mention is stale."
    return Report(" ".join([summary, *advice]), entries)


def _mention_rows(snapshot: Snapshot, found: Iterable[Mention]) -> Iterator[Row]:
    head = git.commit_id(snapshot.root, "HEAD") if snapshot.checkout.has_git else None
    changed = edits.with_unsaved(snapshot, edits.since(snapshot, head)) if head else []
    for mention in found:
        mention = _with_new_name(mention, changed)
        document = snapshot.document(mention.path)
        column = document.line(mention.line - 1).find(f"`{mention.mention}`") + 1 if document else 0
        span = Span.at(mention.line - 1, column)
        yield Row(mention.path, span, review_text.mention_item(mention).text, mention.title)


def _with_new_name(mention: Mention, changed: Sequence[FileEdit]) -> Mention:
    """Return the mention with `renamed_to` set, if the uncommitted edits renamed a name in it."""
    if mention.commit or mention.renamed_to:
        return mention
    quote = Quote(mention.mention, START)
    for old in quote.names:
        if new := renamed_names.in_edits(changed, old):
            return structs.replace(mention, renamed_to=quote.with_name(old, new))
    return mention


def build_matches_report(snapshot: Snapshot, preview: Preview) -> Report:
    """Return the places that break a guard, each with its line of code."""
    texts = {path: decode_for_search(files.read(snapshot, path)).split("\n") for path in dict(preview.places)}
    entries = []
    for path, span in preview.places:
        line = "".join(texts[path][span.line : span.line + 1]).strip() if span != START else path
        entries.append(Row(path, span, printable(line[:200])))
    return Report(f"{preview.summary}.", entries)
