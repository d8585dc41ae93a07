"""This module writes the data that a page's search needs in order to answer as `an search` does."""

from collections.abc import Iterable

import msgspec

from agent_notes.retrieval import compounds, counting, ranking, scripts, terms
from agent_notes.site.cards import Card


def script(cards: list[Card], chunks: Iterable[str]) -> bytes:
    """Return the search data as JavaScript, since a page that is opened from a folder may fetch nothing."""
    data = {
        "cards": cards,
        # With these the page needs no stemmer, which could differ from the one that made the terms.
        "stems": list(counting.stems(chunks).items()),
        "stopWords": sorted(terms.STOP_WORDS),
        "plainLetters": scripts.PLAIN_LETTERS,
        "patterns": {"compound": compounds.TOKEN.pattern, **terms.patterns(), **scripts.patterns()},
        "weights": ranking.WEIGHTS,
    }
    return b"window.notes = %b;\n" % msgspec.json.encode(data)
