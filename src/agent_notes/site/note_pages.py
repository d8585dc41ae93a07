"""This module renders the page of one language of a note."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, tails, targets
from agent_notes.drift import overview
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import mentions, places, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.guards import guard
from agent_notes.markdown import shorthand
from agent_notes.retrieval.store import editions
from agent_notes.site import addresses, headers, hosts, standing
from agent_notes.site.bodies import Body
from agent_notes.site.cards import Card
from agent_notes.site.pictures import Pictures
from agent_notes.site.standing import Neighbour
from agent_notes.site.templating import Language, Templates

_MAX_FILES = 30


class Page(NamedTuple):
    html: bytes
    pictures: Pictures
    advice: list[str]


class Link(NamedTuple):
    """A link to another note."""

    title: str
    address: str
    standings: list[str]
    date: str
    is_partial: bool = False
    """Whether the succession that the link shows concerns only a part of a note."""


class File(NamedTuple):
    path: str
    address: str | None


def render_page(templates: Templates, note: Note, card: Card) -> Page:
    snapshot, main = note.snapshot, note.place.path
    header, body = headers.read(note), Body(note, templates.phrases(card.tag))
    before, after = standing.chain(snapshot, main)
    main_note, headings = notes.read(snapshot, main), note.document.facts.headings
    html = templates.fill(
        "note.html",
        addresses.page(snapshot, note.path),
        card.tag,
        card=card,
        header=header,
        title_id=headings[0].slug if headings and headings[0].line in header.lines else "",
        reason=body.render_snippet(header.reason) if header.reason else "",
        body=body.render_note(header.lines, {idea.line: idea.fragment for idea in card.ideas}),
        contents=[(part.slug, shorthand.with_emoji(part.text)) for part in note.sections if part.slug],
        languages=list(_links_to_other_languages(templates, note)),
        successors=_links_to_notes(note, succession.successor_chain(snapshot, main)),
        partial_successors=_links_to_notes(note, standing.partial_successors(snapshot, main)),
        before=_links_for_succession(note, before),
        after=_links_for_succession(note, after),
        guards=[written.condition for written in guard.in_note(main_note)] if main_note else [],
        guards_are=_state_of_guards(note),
        links_in=_links_to_notes(note, backlinks(snapshot).get(main, [])),
        links_out=_links_to_notes(note, overview.linked_notes(snapshot, main)),
        code=_mentioned_code_files(snapshot, main),
        source=File(note.path, hosts.address(snapshot, note.path)),
    )
    return Page(html, body.pictures, body.advice)


def render_forwarding_page(templates: Templates, snapshot: Snapshot, address: str, meant: list[str]) -> bytes:
    """Return the HTML for a former address, which forwards to the note or lists the notes it may mean."""
    files = [File(path, addresses.relative_url(address, addresses.page(snapshot, path))) for path in meant]
    return templates.fill("moved.html", address, companions.language(snapshot, meant[0]), files=files)


@per_snapshot
def backlinks(snapshot: Snapshot) -> dict[str, list[str]]:
    """Return, for each note, the notes that link to it."""
    found: dict[str, list[str]] = {}
    for path in places.notes(snapshot):
        for target in overview.linked_notes(snapshot, path):
            found.setdefault(target, []).append(path)
    return found


def _links_to_notes(origin: Note, mains: Iterable[str]) -> list[Link]:
    return [link for main in mains if (link := _link(origin, main))]


def _links_for_succession(origin: Note, steps: list[list[Neighbour]]) -> list[list[Link]]:
    linked = ([_link(origin, *neighbour) for neighbour in step] for step in steps)
    return [shown for step in linked if (shown := list(filter(None, step)))]


def _link(origin: Note, main: str, is_partial: bool = False) -> Link | None:
    """Return a link from `origin` to a note, in the same language if possible, or None if it has no page."""
    snapshot = origin.snapshot
    if not (link := _link_from_top(snapshot, main, companions.language(snapshot, origin.path))):
        return None
    address = addresses.relative_url(addresses.page(snapshot, origin.path), link.address)
    return link._replace(address=address, is_partial=is_partial)


@per_snapshot
def _link_from_top(snapshot: Snapshot, main: str, tag: str | None) -> Link | None:
    """Return a link from the site's top to a note's page, in the language `tag` if possible, or None."""
    wanted = [companions.translation_path(main, tag), main] if tag else [main]
    path = next((path for path in wanted if path in editions(snapshot) and snapshot.document(path)), None)
    if not path:
        return None
    title, date = shorthand.with_emoji(notes.title_of(snapshot, path)), places.notes(snapshot)[main].date
    return Link(title, addresses.page(snapshot, path), standing.standings(snapshot, main), date or "")


def _links_to_other_languages(templates: Templates, note: Note) -> Iterator[Language]:
    snapshot, page_tag = note.snapshot, companions.language(note.snapshot, note.path)
    for path in companions.family(snapshot, note.place.path):
        if path != note.path and path in editions(snapshot) and snapshot.document(path):
            url = addresses.relative_url(addresses.page(snapshot, note.path), addresses.page(snapshot, path))
            yield templates.language_link(companions.language(snapshot, path), url, page_tag)


def _state_of_guards(note: Note) -> str:
    """Return the name of the phrase that says whether the note's guards bind the code."""
    if guard.is_in_force(note.snapshot, note.place.path):
        return "guards-in-force"
    return "guards-proposed" if note.lifecycle is Lifecycle.PROPOSED else "guards-not-in-force"


@per_snapshot
def _mentioned_code_files(snapshot: Snapshot, main: str) -> list[File]:
    """Return the files and folders that a note links to or quotes, where they exist and are no notes."""
    if not (document := snapshot.document(main)):
        return []
    linked = (targets.target(main, link) for link in document.facts.links if link.path)
    meant = (tails.ending_in(snapshot, quote.path) for quote in mentions.quotes(document) if quote.path)
    found = dict.fromkeys([*linked, *(ends[0] for ends in meant if len(ends) == 1)])
    in_project = (path for path in found if path and not paths.leaves_root(path))
    outside_notes = (path for path in in_project if not paths.within(path, snapshot.dialect.folder))
    existing = [path for path in outside_notes if snapshot.exists(path) and path not in editions(snapshot)]
    return [File(path, hosts.address(snapshot, path)) for path in existing[:_MAX_FILES]]
