"""What the search in a page needs in order to answer as `an search` does."""

from collections.abc import Iterable

import msgspec

from agent_notes.retrieval import compounds, counting, ranking, scripts, terms
from agent_notes.site.cards import Card
from agent_notes.site.folder import SEARCH_DATA


def files(cards: list[Card], chunks: Iterable[str]) -> dict[str, bytes]:
    """Return the data as a script, since a page that is opened from a folder may fetch nothing."""
    data = {
        "cards": cards,
        # With these the page needs no stemmer, which could differ from the one that made the terms.
        "stems": list(counting.stems(chunks).items()),
        "stopWords": sorted(terms.STOP_WORDS),
        "plainLetters": scripts.PLAIN_LETTERS,
        "patterns": {"compound": compounds.TOKEN.pattern, **terms.patterns(), **scripts.patterns()},
        "weights": ranking.WEIGHTS,
    }
    # A browser reads JSON much faster than the same data in JavaScript.
    quoted = msgspec.json.encode(msgspec.json.encode(data).decode())
    return {SEARCH_DATA: b"window.notes = JSON.parse(%b);\n" % quoted}
