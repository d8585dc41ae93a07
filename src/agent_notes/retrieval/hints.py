"""The hint that a proposal was turned down before."""

from collections.abc import Iterator

from agent_notes.base.wording import shortened
from agent_notes.config.dialect import PROBLEM, PROPOSAL, Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import FileRules, Finding, Related
from agent_notes.markdown import destinations
from agent_notes.retrieval import excerpts, ranking, rejections
from agent_notes.retrieval.ranking import Hit, Steps

# The idea is in a proposal's first sentences. Its details would only dilute the query.
_LONGEST_QUERY = 500
_MOST_HINTS = 3


def _proposal(snapshot: Snapshot, path: str) -> Note | None:
    note = notes.read(snapshot, path)
    return note if note and note.lifecycle is Lifecycle.PROPOSED else None


def likely(snapshot: Snapshot, path: str) -> Steps[list[Hit]]:
    """The likely rejections of the proposal at `path`, less those that it links to."""
    key = (likely, path)
    if key not in snapshot.memo:
        note, hits = _proposal(snapshot, path), []
        if note:
            linked = {
                companions.main_file(snapshot, targets.target(path, link))
                for link in note.document.facts.links
            }
            ranked = yield from ranking.rejections(snapshot, _query(note))
            others = [hit for hit in ranked if hit.place != note.place][:_MOST_HINTS]
            hits = [hit for hit in others if hit.score >= ranking.LIKELY and hit.place.path not in linked]
        snapshot.memo[key] = hits
    return snapshot.memo[key]  # type: ignore[return-value]


RULES = FileRules(_proposal, prepare=likely)


def _query(note: Note) -> str:
    sections = filter(None, (rejections.section(note, name) for name in (PROPOSAL, PROBLEM)))
    texts = (excerpts.plain(note.document.body(heading), _LONGEST_QUERY) for heading in sections)
    return f"{note.title}\n{next(filter(None, texts), '')}"


@RULES.rule("format/already-rejected", "hint")
def already_rejected(note: Note) -> Iterator[Finding]:
    """A proposal resembles an idea that was rejected before.

    Read why it lost. If things have changed, say so and link to that note, which also dismisses
    the hint. The match is by words, so it finds the topic more surely than the idea.

        an recall "Keep a generated index of the notes"
    """
    heading = rejections.section(note, PROPOSAL)
    span = heading.span if heading else note.document.line_span(note.title_line)
    for hit in ranking.finish(likely(note.snapshot, note.path)):
        earlier = notes.read(note.snapshot, hit.path)
        if earlier and hit.passage:
            line, text = excerpts.of_rejection(earlier, hit.passage)
            link = destinations.between(note.path, hit.path)
            message = (
                f"this may have been rejected before: “{shortened(text, 200)}”; "
                f"read {link}, and link to it if this differs"
            )
            yield Finding(span, message, related=Related(hit.path, earlier.document.line_span(line), text))
