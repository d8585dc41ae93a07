"""This module warns an agent when its user asks for an idea that was rejected."""

from collections.abc import Iterator

from agent_notes.agent.contexts import Context, Item
from agent_notes.base.steps import finish
from agent_notes.base.wording import printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import passages
from agent_notes.formats.notes.note import Note
from agent_notes.lint.rules import fingerprint
from agent_notes.objections import ideas, limits, requests, statements
from agent_notes.retrieval import excerpts

_HEAD = "This request may ask for an idea that the project's Agent Notes have rejected:"
_TAIL = (
    "The match is by words. If the idea is the same, tell your user why it lost before you plan, "
    "and let them choose. If it is not, go on."
)
_MAX_REASON_LENGTH = 500


def tell(snapshot: Snapshot, request: str, context: Context, *, fork: bool) -> str | None:
    """Return a message with the unheard rejected ideas that a user's request names, or None."""
    if context.is_spent("rejections"):
        return None
    items = []
    for match in finish(requests.find_named_rejections(snapshot, request, fork=fork)):
        if note := notes.read(snapshot, match.path):
            lines = list(map(printable, _describe_rejection(note, match.line)))
            key = fingerprint(snapshot.root, "request", lines[0])
            if not context.has_heard(key):
                items.append(Item([key], "\n  ".join(lines)))
    return context.tell("rejections", _HEAD, items, [_TAIL])


def _describe_rejection(note: Note, line: int) -> Iterator[str]:
    """Yield the lines that quote the idea rejected at `line`, and say why it lost or what was chosen."""
    idea = next(idea for start, _, idea in ideas.find_rejected_ideas(note) if start == line)
    place = f"{note.path}:{line + 1}"
    if note.lifecycle is Lifecycle.REJECTED:
        ending = f", and with it: {idea}" if line else "."
        yield f"- The proposal “{note.title}” lost{ending} ({place})"
        if reason := passages.strip_markup(note.reason):
            yield f"The reason: {excerpts.cut_to_sentences(reason, _MAX_REASON_LENGTH)}"
        return
    yield f"- “{note.title}” rejected: {idea} ({place})"
    if chosen := limits.first_decided(statements.extract_statements(note).statements):
        yield f"Chosen instead: {excerpts.cut_to_sentences(chosen.text, limits.MAX_SENTENCE_LENGTH)}"
