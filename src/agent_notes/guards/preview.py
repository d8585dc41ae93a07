"""What a guard would find in the code, for the author who is writing it."""

from typing import NamedTuple

from agent_notes.base.steps import Steps
from agent_notes.base.wording import count
from agent_notes.files.snapshot import Snapshot
from agent_notes.guards import breaches
from agent_notes.guards.guard import Condition
from agent_notes.guards.matching import Matcher, Source
from agent_notes.markdown.text import Span, is_binary, searchable
from agent_notes.source import files

_MOST_PLACES = 200


class Preview(NamedTuple):
    summary: str
    places: list[tuple[str, Span]]
    """The first of those that would break it."""


def try_out(snapshot: Snapshot, condition: Condition) -> Steps[Preview]:
    covered = breaches.covered(snapshot, condition)
    if condition.kind == "forbid-path":
        summary = f"Matches {count(len(covered), 'file')}" if covered else "Matches no file"
        return Preview(summary, [(path, Span.at(0)) for path in covered[:_MOST_PLACES]])
    if not covered:
        return Preview("No file is in its scope", [])
    matcher, found = Matcher(condition), list[tuple[str, Span]]()
    for path in covered:
        data = files.read(snapshot, path)
        try:
            if data is not None and not is_binary(data):
                found += ((path, span) for span, _ in matcher.breaches(Source(path, searchable(data))))
        except TimeoutError:
            return Preview(f"Backtracks without end on {path}", [(path, Span.at(0))])
        if len(found) > _MOST_PLACES:
            what = "Matches over {} lines" if condition.kind == "forbid" else "Missing from over {} files"
            return Preview(what.format(_MOST_PLACES), found[:_MOST_PLACES])
        yield None
    scope, broken = count(len(covered), "file"), len({path for path, _ in found})
    if condition.kind == "require":
        return Preview(f"Found in {len(covered) - broken:,} of {scope}", found)
    if not found:
        return Preview(f"Matches nothing in {scope}", [])
    return Preview(f"Matches {count(len(found), 'line')} in {broken:,} of {scope}", found)
