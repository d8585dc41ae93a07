"""This module finds the stale mentions and the idle proposals, and plans the fix for renamed paths."""

import datetime
from collections.abc import Collection

from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, decision_records, packages, scope, tails, targets
from agent_notes.drift import claims, stale
from agent_notes.drift.blame import StaleQuote
from agent_notes.drift.stale import Mention
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, places
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.places import Place
from agent_notes.markdown import destinations
from agent_notes.markdown.facts import Link
from agent_notes.markdown.text import Edit
from agent_notes.retrieval import excerpts, queries, results
from agent_notes.retrieval.results import Result
from agent_notes.source import history

IDLE_DAYS = 60

_RECENT_COMMITS = 25


class Idle(Result, frozen=True):
    """A proposal that nobody has touched for a while."""

    days: int = 0


class Staleness(Struct, frozen=True):
    stale: list[Mention]
    idle: list[Idle]
    """The idle proposals, the longest idle first."""
    advice: list[str] = []


def find_stale_and_idle(
    snapshot: Snapshot, idle_days: int, today: datetime.date, *, fork: bool = False
) -> Steps[Staleness]:
    """Return all stale mentions, and the proposals that nobody has touched for `idle_days` or more."""
    queries.validate_query(snapshot)
    if idle_days < 0:
        raise CannotRun("the number of idle days cannot be negative")
    found, advice = yield from stale.find_all(snapshot, fork=fork)
    advice += packages.advice(snapshot)
    advice += results.describe_unreadable(snapshot, stale.notes_that_can_go_stale(snapshot))
    idle = [proposal for proposal in _proposals_with_idle_days(snapshot, today) if proposal.days >= idle_days]
    idle.sort(key=lambda proposal: -proposal.days)
    return Staleness(stale.to_mentions(snapshot, found), idle, advice)


def _proposals_with_idle_days(snapshot: Snapshot, today: datetime.date) -> list[Idle]:
    proposed = [place for place in places.notes(snapshot).values() if place.lifecycle is Lifecycle.PROPOSED]
    idle: list[Idle] = []
    for folder in (snapshot.dialect.folder_of(Lifecycle.PROPOSED), *decision_records.folders(snapshot)):
        chosen = [place for place in proposed if paths.within(place.path, folder)]
        proposed = [place for place in proposed if not paths.within(place.path, folder)]
        idle += _with_idle_days(snapshot, folder or ".", chosen, today)
    return idle


def _with_idle_days(snapshot: Snapshot, folder: str, chosen: list[Place], today: datetime.date) -> list[Idle]:
    """Return each chosen proposal with the days since its last commit or, without history, its own date."""
    root = snapshot.root
    unchanged = git.unchanged(root, folder) if chosen and not git.is_shallow(root) else None
    dates: dict[str, datetime.date] = {}
    if unchanged:
        for _, seconds, files in git.history(root, folder):
            for path in files:
                dates.setdefault(path, datetime.date.fromtimestamp(seconds))
    idle = []
    for place in chosen:
        last = place.day
        if unchanged is not None:
            last = dates.get(place.path) if place.path in unchanged else today
        if last and (note := notes.read(snapshot, place.path)):
            result = results.build_result(note, excerpts.quote_opening(note), 0)
            idle.append(Idle(**structs.asdict(result), days=max(0, (today - last).days)))
    return idle


def advise_on_renamed(snapshot: Snapshot, within: Collection[str], *, fork: bool) -> Steps[list[str]]:
    """Return a sentence on the paths that `plan_path_rewrites` would mend in the notes `within`, if any."""
    if not scope.has_decisions(snapshot) or not snapshot.checkout.has_git:
        return []
    # To read a long history for the first time would take far longer than the fixes do.
    depth = None if history.is_mostly_cached(snapshot) else _RECENT_COMMITS
    found, _ = yield from stale.find_all(snapshot, depth=depth, fork=fork)
    renamed = [
        lost for lost in found if lost.renamed_to and any(paths.within(lost.note, top) for top in within)
    ]
    if not renamed:
        return []
    return [f"{command('stale --fix')} rewrites {count(len(renamed), 'mention')} of code that has moved."]


def plan_path_rewrites(snapshot: Snapshot) -> Steps[Change]:
    """Plan a change that rewrites each stale path whose file has moved, in every language of its note."""
    queries.validate_query(snapshot)
    found, advice = yield from stale.find_all(snapshot)
    draft, renamed = Draft(snapshot), [lost for lost in found if lost.renamed_to]
    for main in dict.fromkeys(lost.note for lost in renamed):
        in_note = [lost for lost in renamed if lost.note == main]
        for path in filter(paths.is_markdown, companions.family(snapshot, main)):
            by_quote = {quote: lost for lost in in_note for quote in _matching_quotes(snapshot, lost, path)}
            if by_quote:
                edits = [Edit(quote.span, rewrite_path(snapshot, lost)) for quote, lost in by_quote.items()]
                links = _retarget_dead_links(draft.require_document(path), in_note)
                replaced = [*(quote.text for quote in by_quote), *(link.written for link in links)]
                edits += (destinations.edit_path(link, path, target) for link, target in links.items())
                draft.edit(path, edits, replacing=" ".join(replaced), mechanical=True)
    draft.advice += advice
    if left := len(found) - len(renamed):
        others = count(left, "other stale mention")
        draft.advice.append(f"An author must mend {others}, which {command('stale')} lists.")
    return draft.finish("Rewrite the renamed paths")


def _retarget_dead_links(document: Document, renamed: list[StaleQuote]) -> dict[Link, str]:
    """Return the new target of each link to a moved file. A stale path is often the label of such a link."""
    moves = {lost.old_path: lost.renamed_to or "" for lost in renamed}
    ends = ((link, targets.target(document.path, link)) for link in document.facts.links if link.path)
    return {link: moves[target] for link, target in ends if target in moves}


def _matching_quotes(snapshot: Snapshot, lost: StaleQuote, path: str) -> list[Quote]:
    """Return the code spans that match a stale mention in `path`, its note's main file or a translation.

    The same text may also stand in a sentence about the renaming, so spans are matched by their order.
    """
    main, edition = notes.read(snapshot, lost.note), notes.read(snapshot, path)
    if not main or not edition:
        return []
    in_main, in_edition = (
        [quote for quote in mentions.quotes(note.document) if quote.text == lost.quote.text]
        for note in (main, edition)
    )
    if len(in_main) == len(in_edition):
        return [in_edition[in_main.index(lost.quote)]]
    return [quote for quote in claims.find_claims(edition) if quote.text == lost.quote.text]


def rewrite_path(snapshot: Snapshot, lost: StaleQuote) -> str:
    """Return a stale code span's text with its file's new path."""
    written = lost.quote.path or ""
    respelled = tails.respell_after_move(snapshot, written, lost.old_path or "", lost.renamed_to or "")
    return lost.quote.text.replace(written, respelled, 1)
