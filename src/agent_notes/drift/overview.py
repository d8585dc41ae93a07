"""The decisions at a glance: what is open, what is new, and what the others lean on."""

import datetime
from collections import Counter

from msgspec import Struct, structs

from agent_notes.config.dialect import FILED, Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, succession
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import excerpts, ranking, results
from agent_notes.retrieval.results import Result


class Entry(Result, frozen=True):
    days: int | None = None
    """Since its date."""
    date: str | None = None
    citations: int = 0
    """How many other notes link to it."""


class Overview(Struct, frozen=True):
    counts: dict[str, int]
    """By lifecycle."""
    open: list[Entry]
    """Every proposal, the newest first."""
    recent: list[Entry]
    """The latest that were implemented or rejected."""
    cited: list[Entry]
    """The decisions in force that most other notes link to."""


def of(snapshot: Snapshot, today: datetime.date, most: int) -> Overview:
    known = sorted(
        places.notes(snapshot).values(), key=lambda place: (place.date or "", place.path), reverse=True
    )
    # A note does not lean on one that it replaces.
    citations = Counter(
        target
        for place in known
        if place.lifecycle in ranking.ACTIVE
        for target in linked(snapshot, place.path)
        if (target, place.path) not in succession.everything(snapshot)
    )

    def entries(chosen: list[Place]) -> list[Entry]:
        return [
            Entry(
                **structs.asdict(results.of_note(note, excerpts.opening(note), 0)),
                days=max(0, (today - place.day).days) if place.day else None,
                date=place.date,
                citations=citations[place.path],
            )
            for place in chosen
            if (note := notes.read(snapshot, place.path))
        ]

    standing = [place for place in known if not succession.successor(snapshot, place.path)]
    decided = [place for place in standing if place.lifecycle in (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)]
    cited = [place for place in decided if place.lifecycle is Lifecycle.IMPLEMENTED and citations[place.path]]
    counts = Counter(place.lifecycle for place in known)
    return Overview(
        {str(one): counts[one] for one in Lifecycle if one in FILED or counts[one]},
        entries([place for place in standing if place.lifecycle is Lifecycle.PROPOSED]),
        entries(decided[:most]),
        entries(sorted(cited, key=lambda place: -citations[place.path])[:most]),
    )


@per_snapshot
def linked(snapshot: Snapshot, main: str) -> list[str]:
    """The other notes that a note's main file links to."""
    document = snapshot.document(main)
    links = document.facts.links if document else ()
    ends = (targets.source_of_page(snapshot, targets.target(main, link)) for link in links)
    mains = dict.fromkeys(companions.main_file(snapshot, end) for end in ends)
    return [other for other in mains if other != main and other in places.notes(snapshot)]
