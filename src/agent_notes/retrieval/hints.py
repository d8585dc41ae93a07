"""This module holds the hint that a proposal is on a topic where an idea was rejected before."""

from collections.abc import Iterator

from agent_notes.base.steps import Steps, finish
from agent_notes.config.dialect import PROPOSAL, Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import FileRules, Finding, Related
from agent_notes.markdown import destinations
from agent_notes.retrieval import excerpts, ranking, rejections
from agent_notes.retrieval.ranking import Hit

_MAX_HINTS = 3


def _read_note_if_proposed(snapshot: Snapshot, path: str) -> Note | None:
    note = notes.read(snapshot, path)
    return note if note and note.lifecycle is Lifecycle.PROPOSED else None


def find_nearest_rejections(note: Note, *, fork: bool = False) -> Steps[list[Hit]]:
    """Return the few rejections nearest to a note's idea, less those that the note already links to."""
    snapshot, links = note.snapshot, note.document.facts.links
    linked = {companions.main_file(snapshot, targets.target(note.path, link)) for link in links}
    is_implemented = note.lifecycle is Lifecycle.IMPLEMENTED
    idea = excerpts.quote_decision(note)[1] if is_implemented else excerpts.quote_proposal(note)
    ranked = yield from ranking.rank_rejections(snapshot, f"{note.title}\n{idea}", fork=fork)
    others = [hit for hit in ranked if hit.place != note.place][:_MAX_HINTS]
    return [hit for hit in others if hit.place.path not in linked]


def _find_close_rejections(snapshot: Snapshot, path: str) -> Steps[list[Hit]]:
    """Return the unlinked rejections on the topic of the proposal at `path`. Any other file has none."""
    key = (_find_close_rejections, path)
    if key not in snapshot.memo:
        note = _read_note_if_proposed(snapshot, path)
        hits = (yield from find_nearest_rejections(note)) if note else []
        snapshot.memo[key] = [hit for hit in hits if hit.is_close]
    return snapshot.memo[key]  # type: ignore[return-value]


RULES = FileRules(_read_note_if_proposed, prepare=_find_close_rejections)


@RULES.rule("format/already-rejected", "hint")
def already_rejected(note: Note) -> Iterator[Finding]:
    """A proposal is on a topic where an idea was rejected before.

    The match is by words, which find the topic and cannot tell whether the idea is the same. Read the
    rejection, and judge. A link to its note dismisses the hint.

        an recall "Keep a generated index of the notes"
    """
    heading = rejections.section(note, PROPOSAL)
    span = heading.span if heading else note.document.line_span(note.title_line)
    for hit in finish(_find_close_rejections(note.snapshot, note.path)):
        earlier = notes.read(note.snapshot, hit.path)
        if earlier and hit.passage:
            line, text = excerpts.quote_rejection(earlier, hit.passage)
            kind = "alternative" if hit.passage.start else "proposal"
            message = (
                f"a rejected {kind} is on a close topic: “{excerpts.cut_to_sentences(text)}”; "
                f"read {destinations.between(note.path, hit.path)}, and link to it if this differs"
            )
            yield Finding(span, message, related=Related(hit.path, earlier.document.line_span(line), text))
