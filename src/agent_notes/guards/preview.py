"""This module previews what a guard would find in the code, for the author who is writing it."""

from typing import NamedTuple

from agent_notes.base.steps import Steps
from agent_notes.base.wording import count
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import breaches
from agent_notes.guards.guard import Condition
from agent_notes.guards.matching import Matcher, Source
from agent_notes.markdown.text import Span, decode_for_search, is_binary
from agent_notes.source import files

_MAX_PLACES = 200


class Preview(NamedTuple):
    summary: str
    places: list[tuple[str, Span]]
    """The first places that would break the guard."""


def try_out(snapshot: Snapshot, condition: Condition) -> Steps[Preview]:
    """Return a summary of what the condition finds, and the places that break it. Each file is one step."""
    covered = breaches.covered_files(snapshot, condition)
    if condition.kind == "forbid-path":
        summary = f"Matches {count(len(covered), 'file')}" if covered else "Matches no file"
        return Preview(summary, [(path, Span.at(0)) for path in covered[:_MAX_PLACES]])
    if not covered:
        return Preview("No file is in its scope", [])
    matcher, places = Matcher(condition), list[tuple[str, Span]]()
    for path in covered:
        data = files.read(snapshot, path)
        try:
            if data is not None and not is_binary(data):
                hits = matcher.breaches(Source(path, decode_for_search(data)))
                places += ((path, span) for span, _ in hits)
        except TimeoutError:
            return Preview(f"Backtracks without end on {path}", [(path, Span.at(0))])
        if len(places) > _MAX_PLACES:
            what = "Matches over {} lines" if condition.kind == "forbid" else "Missing from over {} files"
            return Preview(what.format(_MAX_PLACES), places[:_MAX_PLACES])
        yield None
    scope, broken = count(len(covered), "file"), len({path for path, _ in places})
    if condition.kind == "require":
        return Preview(f"Found in {len(covered) - broken:,} of {scope}", places)
    if not places:
        return Preview(f"Matches nothing in {scope}", [])
    return Preview(f"Matches {count(len(places), 'line')} in {broken:,} of {scope}", places)
