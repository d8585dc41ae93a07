"""After a transition: the sentences that link to the note, and still speak of it as it was."""

import re
from collections.abc import Iterable, Iterator, Set

from agent_notes.base import paths
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, seals, targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes import note as notes
from agent_notes.lint.rules import Finding
from agent_notes.markdown.facts import Link

RULE = "links/outdated-sentence"

_OPEN = r"\b(?:propos(?:ed|als?|es)|planned|pending|not yet|upcoming|future)\b|提案|提议|拟议|计划|尚未|待定"
_REJECTED = r"\b(?:reject(?:ed|ion|s)|declined|turned down)\b|否决|拒绝"
_RETIRED = (
    r"\b(?:archiv\w+|supersed\w+|retired|replac\w+|earlier|former|previous|historical)\b|归档|取代|[此先]前"
)
# For each new lifecycle: the words that are now false, and those that show that the sentence knows.
_WORDS = {
    Lifecycle.IMPLEMENTED: (_OPEN, r"\b(?:implemented|shipped)\b|已实现"),
    Lifecycle.REJECTED: (rf"{_OPEN}|\bwill\b|将会", _REJECTED),
    Lifecycle.PROPOSED: (_REJECTED, r"\breopened\b|重开"),
    Lifecycle.ARCHIVED: ("", _RETIRED),
}
_SENTENCE_END = re.compile(r"[.!?][*_)\"”]*\s|[。！？|]")
_DESTINATION = re.compile(r"(?<=\]\()[^)\s]*")


def sentences(
    snapshot: Snapshot, sources: Iterable[str], moved: Set[str], goal: Lifecycle
) -> Iterator[Finding]:
    """Among the files `sources`, of the notes whose main files are now `moved`."""
    false, aware = _WORDS[goal]
    for path in filter(paths.is_markdown, sources):
        note, document = notes.read(snapshot, path), snapshot.document(path)
        is_active = note and note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)
        if not document or companions.main_file(snapshot, path) in moved or seals.is_sealed(snapshot, path):
            continue
        for link in document.facts.links if false or is_active else ():
            if companions.main_file(snapshot, targets.target(path, link)) in moved:
                sentence = _around(document.lines[link.span.line], link)
                if (word := re.search(false, sentence, re.IGNORECASE)) and not re.search(
                    aware, sentence, re.IGNORECASE
                ):
                    message = (
                        f"this sentence says `{word[0]}` of a note that is now {goal}"
                        if false
                        else "this leans on a note that is now archived; say here what still holds"
                    )
                    yield Finding(link.span, message, path=path, rule=RULE, severity="warning")


def _around(line: str, link: Link) -> str:
    """The sentence, less its destinations and code, in which a folder's name is no claim."""
    prose = _DESTINATION.sub(lambda found: "_" * len(found[0]), mentions.without_code(line))
    ends = [found.end() for found in _SENTENCE_END.finditer(prose)]
    start = max((end for end in ends if end <= link.span.column), default=0)
    return prose[start : next((end for end in ends if end > link.span.column), None)]
