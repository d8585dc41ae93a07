"""This module builds the overview of the decisions: the open, the recent and the most cited ones."""

import datetime
from collections import Counter

from msgspec import Struct, structs

from agent_notes.config.dialect import FILED_LIFECYCLES, Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, succession
from agent_notes.formats.notes.places import Place
from agent_notes.retrieval import excerpts, ranking, results
from agent_notes.retrieval.results import Result


class Entry(Result, frozen=True):
    """One note in a list of the overview."""

    days: int | None = None
    """The number of days since the note's date."""
    date: str | None = None
    citations: int = 0
    """The number of other notes that link to the note."""


class Overview(Struct, frozen=True):
    counts: dict[str, int]
    """The number of notes in each lifecycle."""
    open: list[Entry]
    """Every proposal, the newest first."""
    recent: list[Entry]
    """The latest notes that were implemented or rejected."""
    cited: list[Entry]
    """The decisions in force that most other notes link to."""


def build_overview(snapshot: Snapshot, today: datetime.date, limit: int) -> Overview:
    """Return the overview of the notes, with at most `limit` recent ones and as many cited ones."""
    all_notes = places.notes(snapshot).values()
    newest_first = sorted(all_notes, key=lambda place: (place.date or "", place.path), reverse=True)
    # A link to a note that the linking note replaces is no citation.
    citations = Counter(
        target
        for place in newest_first
        if place.lifecycle in ranking.ACTIVE
        for target in linked_notes(snapshot, place.path)
        if (target, place.path) not in succession.all_successions(snapshot)
    )

    def build_entries(chosen: list[Place]) -> list[Entry]:
        return [
            Entry(
                **structs.asdict(results.build_result(note, excerpts.quote_opening(note), 0)),
                days=max(0, (today - place.day).days) if place.day else None,
                date=place.date,
                citations=citations[place.path],
            )
            for place in chosen
            if (note := notes.read(snapshot, place.path))
        ]

    current = [place for place in newest_first if not succession.successor(snapshot, place.path)]
    decided = [place for place in current if place.lifecycle in (Lifecycle.IMPLEMENTED, Lifecycle.REJECTED)]
    cited = [place for place in decided if place.lifecycle is Lifecycle.IMPLEMENTED and citations[place.path]]
    counts = Counter(place.lifecycle for place in newest_first)
    return Overview(
        {str(state): counts[state] for state in Lifecycle if state in FILED_LIFECYCLES or counts[state]},
        build_entries([place for place in current if place.lifecycle is Lifecycle.PROPOSED]),
        build_entries(decided[:limit]),
        build_entries(sorted(cited, key=lambda place: -citations[place.path])[:limit]),
    )


@per_snapshot
def linked_notes(snapshot: Snapshot, main: str) -> list[str]:
    """Return the main files of the other notes that the note at `main` links to."""
    document = snapshot.document(main)
    links = document.facts.links if document else ()
    ends = (targets.source_of_page(snapshot, targets.target(main, link)) for link in links)
    mains = dict.fromkeys(companions.main_file(snapshot, end) for end in ends)
    return [other for other in mains if other != main and other in places.notes(snapshot)]
