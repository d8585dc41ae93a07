"""This module finds the sentences that link to a note and still speak of the lifecycle that it has left."""

import re
from collections.abc import Iterable, Iterator, Set

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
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
# For each new lifecycle: the words that are now false, and those that show a sentence to be up to date.
_WORDS = {
    Lifecycle.IMPLEMENTED: (_OPEN, r"\b(?:implemented|shipped)\b|已实现"),
    Lifecycle.REJECTED: (rf"{_OPEN}|\bwill\b|将会", _REJECTED),
    Lifecycle.PROPOSED: (_REJECTED, r"\breopened\b|重开"),
    Lifecycle.ARCHIVED: ("", _RETIRED),
}
_SENTENCE_END = lazy_regex(r"[.!?][*_)\"”]*\s|[。！？|]")
_DESTINATION = lazy_regex(r"(?<=\]\()[^)\s]*")


def report_sentences(
    snapshot: Snapshot, sources: Iterable[str], moved: Set[str], goal: Lifecycle
) -> Iterator[Finding]:
    """Yield a warning for each outdated sentence in the files `sources` that links to a moved note.

    `moved` holds the new paths of the notes' main files, and `goal` is their new lifecycle.
    """
    outdated_words, current_words = _WORDS[goal]
    for path in filter(paths.is_markdown, sources):
        note, document = notes.read(snapshot, path), snapshot.document(path)
        is_active = note and note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED)
        if not document or companions.main_file(snapshot, path) in moved or seals.is_sealed(snapshot, path):
            continue
        if not outdated_words and not is_active:
            continue
        for link in document.facts.links:
            if companions.main_file(snapshot, targets.target(path, link)) in moved:
                sentence = _sentence_around(document.lines[link.span.line], link)
                word = re.search(outdated_words, sentence, re.IGNORECASE)
                if word and not re.search(current_words, sentence, re.IGNORECASE):
                    if outdated_words:
                        message = f"this sentence says `{word[0]}` of a note that is now {goal}"
                    else:
                        message = "this leans on a note that is now archived; say here what still holds"
                    yield Finding(link.span, message, path=path, rule=RULE, severity="warning")


def _sentence_around(line: str, link: Link) -> str:
    """Return the link's sentence with destinations and code blanked, since a folder's name is no claim."""
    prose = _DESTINATION.sub(lambda found: "_" * len(found[0]), mentions.blank_out_code(line))
    ends = [found.end() for found in _SENTENCE_END.finditer(prose)]
    start = max((end for end in ends if end <= link.span.column), default=0)
    return prose[start : next((end for end in ends if end > link.span.column), None)]
