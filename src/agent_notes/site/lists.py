"""This module renders the pages that list notes: the overview, all notes, and the rejected ideas."""

import datetime
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.wording import encodable
from agent_notes.config.dialect import FILED_LIFECYCLES, Lifecycle
from agent_notes.drift import overview
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import places
from agent_notes.site import addresses, standing, timeline
from agent_notes.site.cards import Card
from agent_notes.site.templating import Templates

NAMES = ("index", "all", "rejected")

_MAX_LISTED = 7
_PAGE_SIZE = 40


class Group(NamedTuple):
    """The notes of one class that rejected an alternative."""

    note_class: str
    ideas: int
    pages: dict[str, list[Card]]
    """The cards on each page, by the page's name."""


def render_pages(
    templates: Templates, snapshot: Snapshot, cards: list[Card], tag: str | None, today: datetime.date
) -> dict[str, bytes]:
    """Return the HTML of each list in one language, by its address. `cards` has the newest note first."""
    # A note that lacks the language is listed in its main one.
    chosen = {card.note: card for card in cards if not card.tag}
    chosen |= {card.note: card for card in cards if card.tag == tag}
    lists, summary = _Lists(templates, tag, chosen), overview.build_overview(snapshot, today, _MAX_LISTED)
    return dict([lists.overview(snapshot, summary), lists.all_notes(), *lists.rejected_ideas()])


class _Lists:
    """A `_Lists` renders the list pages of one language. Each method gives a page's address and its HTML."""

    def __init__(self, templates: Templates, tag: str | None, cards: dict[str, Card]) -> None:
        self._templates = templates
        self._tag = tag
        self._cards = cards

    def overview(self, snapshot: Snapshot, summary: overview.Overview) -> tuple[str, bytes]:
        cards = self._cards
        counts = Counter(word for card in cards.values() for word in card.standings)
        in_force = [card for card in cards.values() if card.standings == [Lifecycle.IMPLEMENTED]]
        dated = [
            (place.day, cards[main].standings[0])
            for path, place in places.notes(snapshot).items()
            if place.day and (main := encodable(path)) in cards
        ]
        return self._render(
            "index.html",
            "index",
            counts={word: counts[word] for word in standing.ALL if counts[word] or word in FILED_LIFECYCLES},
            classes=sorted({card.note_class for card in cards.values() if card.note_class}),
            timeline=timeline.build_timeline(dated),
            cited=[(cards[entry.path], entry.citations) for entry in summary.cited],
            earliest=in_force[::-1][:_MAX_LISTED],
            open=[cards[entry.path] for entry in summary.open],
            recent=[cards[entry.path] for entry in summary.recent],
            listed=_MAX_LISTED,
        )

    def all_notes(self) -> tuple[str, bytes]:
        groups: dict[str, list[Card]] = {word: [] for word in standing.ALL}
        for card in self._cards.values():
            is_archived = Lifecycle.ARCHIVED in card.standings
            groups[Lifecycle.ARCHIVED if is_archived else card.standings[0]].append(card)
        filled = {word: group for word, group in groups.items() if group}
        return self._render("all.html", "all", groups=filled)

    def rejected_ideas(self) -> Iterator[tuple[str, bytes]]:
        """Yield the page of rejected ideas and, if they are too many for it, the pages of each class."""
        active = [card for card in self._cards.values() if Lifecycle.ARCHIVED not in card.standings]
        proposals = [card for card in active if Lifecycle.REJECTED in card.standings]
        deciding = [card for card in active if card.ideas]
        names = sorted({card.note_class for card in deciding})
        groups = [_paginate(name, [card for card in deciding if card.note_class == name]) for name in names]
        is_paged = len(deciding) > _PAGE_SIZE
        classes = sorted({card.note_class for card in (*proposals, *deciding) if card.note_class})
        values = {"proposals": proposals, "groups": groups, "is_paged": is_paged, "classes": classes}
        yield self._render("rejected.html", "rejected", **values)
        if is_paged:
            for group in groups:
                for name in group.pages:
                    yield self._render("alternatives.html", name, group=group, own=name)

    def _render(self, template: str, name: str, **values: object) -> tuple[str, bytes]:
        page, languages = addresses.of_list(name, self._tag), []
        for tag in (None, *self._templates.tags):
            if tag != self._tag:
                # Another language may have other pages of alternatives, but it has the first of all.
                url = addresses.relative_url(page, addresses.of_list(name.partition("/")[0], tag))
                languages.append(self._templates.language_link(tag, url, self._tag))
        values |= {"cards": self._cards, "languages": languages}
        return page, self._templates.fill(template, page, self._tag, **values)


def _paginate(note_class: str, cards: list[Card]) -> Group:
    pages = {
        f"{paths.join('rejected', note_class).rstrip('/')}/{number}": cards[start : start + _PAGE_SIZE]
        for number, start in enumerate(range(0, len(cards), _PAGE_SIZE), 1)
    }
    return Group(note_class, sum(len(card.ideas) for card in cards), pages)
