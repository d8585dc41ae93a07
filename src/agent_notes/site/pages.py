"""Fills the site's templates."""

import datetime
import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

import jinja2
import msgspec
from markupsafe import Markup, escape

from agent_notes.base import paths, resources
from agent_notes.base.wording import encodable
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, tails, targets
from agent_notes.drift import overview
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions, places, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval.store import editions
from agent_notes.site import addresses, bodies, timeline
from agent_notes.site.cards import Card

_ASSETS = ("site.css", "search.js")
WHOLE = ("index.html", "all.html", "rejected.html", "cards.js", *_ASSETS)
"""The files besides the notes' own pages."""

_LISTED = 7
_MOST_FILES = 30
_LANGUAGES = {
    "en": "English",
    "zh": "中文",
    "ja": "日本語",
    "ko": "한국어",
    "de": "Deutsch",
    "fr": "Français",
    "es": "Español",
}


class Link(NamedTuple):
    text: str
    address: str | None
    standing: str = ""


class Pages:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        loader = jinja2.FileSystemLoader(os.path.join(resources.folder("templates"), "site"))
        self._templates = jinja2.Environment(
            loader=loader,
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
            auto_reload=False,
        )
        remote = paths.name((git.remote_url(snapshot.root) or "").rstrip("/")).removesuffix(".git")
        name = (
            remote
            if re.fullmatch(r"[\w.-]+", remote) and not snapshot.checkout.prefix
            else os.path.basename(snapshot.root)
        )
        icon = f"data:image/svg+xml,{quote(resources.template('site/icon.svg'))}"
        self._templates.globals.update(project=name, icon=icon)
        self._templates.filters["with_code"] = _with_code
        self._linking: dict[str, list[str]] = {}
        for path in places.notes(snapshot):
            for target in overview.linked(snapshot, path):
                self._linking.setdefault(target, []).append(path)
        self._replaced: dict[str, list[tuple[str, bool]]] = {}
        self._replacing: dict[str, list[str]] = {}
        for (old, new), is_partial in succession.everything(snapshot).items():
            if succession.is_void(snapshot, new):
                continue
            self._replaced.setdefault(new, []).append((old, is_partial))
            self._replacing.setdefault(old, []).extend([new] * is_partial)

    def of_note(self, note: Note, card: Card) -> bytes:
        snapshot, main, page = self._snapshot, note.place.path, addresses.page(self._snapshot, note.path)

        def links(mains: list[str]) -> list[Link]:
            return list(filter(None, (self._link(note, other) for other in mains)))

        headings = note.document.facts.headings
        return self._filled(
            "note.html",
            page,
            card=card,
            title_id=next((heading.slug for heading in headings[:1] if heading.level == 1), ""),
            body=bodies.of(note),
            contents=[heading for heading in note.sections if heading.slug],
            languages=list(self._languages(note)),
            successors=links(succession.chain(snapshot, main)),
            partial_successors=links(self._replacing.get(main, [])),
            predecessors=links([old for old, _ in self._replaced.get(main, [])]),
            links_in=links(self._linking.get(main, [])),
            links_out=links(overview.linked(snapshot, main)),
            code=[Link(path, addresses.on_host(snapshot, path)) for path in _code_named(note)],
            source=Link(note.path, addresses.on_host(snapshot, note.path)),
        )

    def _link(self, origin: Note, main: str) -> Link | None:
        """In the language of the page that it is on, if the other note has that."""
        snapshot, tag = self._snapshot, companions.language(self._snapshot, origin.path)
        other = (tag and notes.read(snapshot, companions.in_language(main, tag))) or notes.read(
            snapshot, main
        )
        if not other:
            return None
        address = addresses.between(
            addresses.page(snapshot, origin.path), addresses.page(snapshot, other.path)
        )
        return Link(
            other.title,
            address,
            "superseded" if succession.successor(snapshot, main) else str(other.lifecycle),
        )

    def _languages(self, note: Note) -> Iterator[Link]:
        snapshot = self._snapshot
        for path in companions.family(snapshot, note.place.path):
            if path != note.path and paths.is_markdown(path) and snapshot.document(path):
                tag = companions.language(snapshot, path) or snapshot.dialect.language
                address = addresses.between(
                    addresses.page(snapshot, note.path), addresses.page(snapshot, path)
                )
                yield Link(_LANGUAGES.get(tag, tag), address, tag)

    def of_the_whole(self, cards: list[Card], today: datetime.date) -> Iterator[tuple[str, bytes]]:
        """`cards` has the newest note first, and each main file before its translations."""
        snapshot = self._snapshot
        at_a_glance = overview.of(snapshot, today, _LISTED)
        mains = {card.note: card for card in reversed(cards)}
        active = [card for card in reversed(mains.values()) if card.lifecycle != Lifecycle.ARCHIVED]
        yield (
            "index.html",
            self._filled(
                "index.html",
                "index.html",
                overview=at_a_glance,
                cards=mains,
                listed=_LISTED,
                classes=sorted({card.note_class for card in cards if card.note_class}),
                timeline=timeline.of(places.notes(snapshot).values()),
            ),
        )
        yield (
            "all.html",
            self._filled(
                "all.html",
                "all.html",
                cards=list(reversed(mains.values())),
                lifecycles=list(at_a_glance.counts),
            ),
        )
        yield "rejected.html", self._filled("rejected.html", "rejected.html", cards=active)
        # As a script, since a page that is opened from a folder may not fetch anything.
        yield "cards.js", b"window.cards = %b;\n" % msgspec.json.encode(cards)
        for name in _ASSETS:
            yield name, resources.template(f"site/{name}").encode()

    def _filled(self, template: str, page: str, **values: object) -> bytes:
        text = self._templates.get_template(template).render(top="../" * page.count("/"), page=page, **values)
        return encodable(text).encode()


def _code_named(note: Note) -> list[str]:
    """The files and folders that it links to or quotes, where they exist, and are no notes."""
    snapshot, document = note.snapshot, note.document
    linked = (targets.target(note.path, link) for link in document.facts.links if link.path)
    meant = (tails.ending_in(snapshot, quote.path) for quote in mentions.quotes(document) if quote.path)
    found = dict.fromkeys([*linked, *(ends[0] for ends in meant if len(ends) == 1)])
    outside = (
        path
        for path in found
        if path and not paths.leaves_root(path) and not paths.within(path, snapshot.dialect.folder)
    )
    return [path for path in outside if snapshot.exists(path) and path not in editions(snapshot)][
        :_MOST_FILES
    ]


def _with_code(text: str) -> Markup:
    """Plain text, in which only code spans are marked up."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
