"""The notes that need care because time has passed: those with stale mentions, and idle proposals."""

import datetime

from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command
from agent_notes.base.steps import Steps
from agent_notes.base.wording import count
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, decision_records, packages, tails, targets
from agent_notes.drift import claims, stale
from agent_notes.drift.stale import Found, Mention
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

IDLE_DAYS = 60


class Idle(Result, frozen=True):
    """A proposal that nobody has touched for a while."""

    days: int = 0


class Staleness(Struct, frozen=True):
    stale: list[Mention]
    idle: list[Idle]
    """The longest idle first."""
    advice: list[str] = []


def survey(snapshot: Snapshot, idle_days: int, today: datetime.date) -> Steps[Staleness]:
    queries.check(snapshot)
    if idle_days < 0:
        raise CannotRun("the number of idle days cannot be negative")
    found, advice = yield from stale.everywhere(snapshot)
    advice += packages.advice(snapshot)
    advice += results.unread(snapshot, stale.in_force(snapshot))
    idle = [proposal for proposal in _proposals(snapshot, today) if proposal.days >= idle_days]
    idle.sort(key=lambda proposal: -proposal.days)
    return Staleness(stale.mentions_of(snapshot, found), idle, advice)


def _proposals(snapshot: Snapshot, today: datetime.date) -> list[Idle]:
    """Each with the days since its last commit or, where that is not known, since the date in its name."""
    proposed = [place for place in places.notes(snapshot).values() if place.lifecycle is Lifecycle.PROPOSED]
    found: list[Idle] = []
    for folder in (snapshot.dialect.folder_of(Lifecycle.PROPOSED), *decision_records.folders(snapshot)):
        chosen = [place for place in proposed if paths.within(place.path, folder)]
        proposed = [place for place in proposed if not paths.within(place.path, folder)]
        found += _in_folder(snapshot, folder or ".", chosen, today)
    return found


def _in_folder(snapshot: Snapshot, folder: str, chosen: list[Place], today: datetime.date) -> list[Idle]:
    root = snapshot.root
    unchanged = git.unchanged(root, folder) if chosen and not git.is_shallow(root) else None
    dates: dict[str, datetime.date] = {}
    for _, seconds, files in git.history(root, folder) if unchanged else ():
        for path in files:
            dates.setdefault(path, datetime.date.fromtimestamp(seconds))
    found = []
    for place in chosen:
        last = place.day if unchanged is None else dates.get(place.path) if place.path in unchanged else today
        if last and (note := notes.read(snapshot, place.path)):
            result = results.of_note(note, excerpts.opening(note), 0)
            found.append(Idle(**structs.asdict(result), days=max(0, (today - last).days)))
    return found


def renaming(snapshot: Snapshot) -> Steps[Change]:
    """Rewrites each stale path whose file is known to be elsewhere now, in every language of its note."""
    queries.check(snapshot)
    found, advice = yield from stale.everywhere(snapshot)
    draft, renamed = Draft(snapshot), [one for one in found if one.renamed_to]
    for main in dict.fromkeys(one.note for one in renamed):
        own = [one for one in renamed if one.note == main]
        for path in filter(paths.is_markdown, companions.family(snapshot, main)):
            spots = {quote: one for one in own for quote in _counterparts(snapshot, one, path)}
            if spots:
                edits = [Edit(quote.span, respelled(snapshot, one)) for quote, one in spots.items()]
                links = _dead_links(draft.readable(path), own)
                replaced = [*(quote.text for quote in spots), *(link.written for link in links)]
                edits += (destinations.with_path(link, path, target) for link, target in links.items())
                draft.edit(path, edits, replacing=" ".join(replaced), mechanical=True)
    draft.advice += advice
    if left := len(found) - len(renamed):
        draft.advice.append(
            f"An author must mend {count(left, 'other stale mention')}, which {command('stale')} lists."
        )
    return draft.finish("Rewrite the renamed paths")


def _dead_links(document: Document, found: list[Found]) -> dict[Link, str]:
    """Those to the same files, whose labels the paths often are."""
    moves = {one.was: one.renamed_to or "" for one in found}
    ends = ((link, targets.target(document.path, link)) for link in document.facts.links if link.path)
    return {link: moves[target] for link, target in ends if target in moves}


def _counterparts(snapshot: Snapshot, one: Found, path: str) -> list[Quote]:
    """The path may also stand in a sentence on its renaming, so a translation's is found by its order."""
    main, edition = notes.read(snapshot, one.note), notes.read(snapshot, path)
    if not main or not edition:
        return []
    first, second = (
        [quote for quote in mentions.quotes(note.document) if quote.text == one.quote.text]
        for note in (main, edition)
    )
    if len(first) == len(second):
        return [second[first.index(one.quote)]]
    return [quote for quote in claims.of(edition) if quote.text == one.quote.text]


def respelled(snapshot: Snapshot, one: Found) -> str:
    """Return a stale code span's text with its file's new path."""
    written = one.quote.path or ""
    return one.quote.text.replace(
        written, tails.respelled(snapshot, written, one.was or "", one.renamed_to or ""), 1
    )
