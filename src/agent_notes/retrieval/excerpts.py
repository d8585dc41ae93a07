"""The words of a note that a result quotes."""

import re

from agent_notes.base.wording import shortened
from agent_notes.config.dialect import PROBLEM, Lifecycle
from agent_notes.formats.notes import skeleton
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import escaping
from agent_notes.retrieval import rejections, terms
from agent_notes.retrieval.index import Passage

_LONGEST_REJECTION = 900
_LONGEST = 280
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[.!?]) ")
_MARKUP = re.compile(r"^\s*(?:#+|[-*+>]|\d+[.)])\s+|\*\*|!?\[(?=[^\[\]]*\]\()|\]\([^\])\s]*\)")


def plain(lines: list[str], longest: int = _LONGEST) -> str:
    written = (line[: 4 * longest] for line in lines if not skeleton.is_unwritten(line))
    return shortened(escaping.one_line(" ".join(_MARKUP.sub("", line) for line in written)), longest)


def of_rejection(note: Note, passage: Passage) -> tuple[int, str]:
    """The line and text of an alternative, or of a rejected note's verdict."""
    if passage.start == 0:
        verdict = f"{note.title}. Rejected: {note.reason}" if note.reason else f"{note.title}. Rejected."
        return note.as_headed().status_line or 0, plain([verdict], _LONGEST_REJECTION)
    return passage.start, plain(note.document.lines[passage.start : passage.end], _LONGEST_REJECTION)


def of_topic(note: Note, query: str) -> tuple[int, str]:
    """The line that holds the most of the query, from just before its first match."""
    wanted, lines = set(terms.split(query)), note.document.lines
    body = range(note.document.sections[0].line if note.document.sections else 1, len(lines))
    best = max(body, key=lambda n: len(wanted.intersection(terms.split(lines[n]))), default=0)
    sentences = _SENTENCE_END.split(lines[best])
    matches = [len(wanted.intersection(terms.split(sentence))) for sentence in sentences]
    if not any(matches):
        return opening(note)
    return best, plain(sentences[matches.index(max(matches)) :])


def around(note: Note, line: int, path: str) -> str:
    """A line from the sentence on in which it names `path`, or else that path's folder."""
    sentences = _SENTENCE_END.split(note.document.line(line))
    names = reversed(path.split("/"))
    first = next((n for name in names for n, sentence in enumerate(sentences) if name in sentence), 0)
    return plain(sentences[first:])


def opening(note: Note) -> tuple[int, str]:
    if note.lifecycle is Lifecycle.REJECTED and note.reason:
        return 0, plain([f"Rejected: {note.reason}"])
    problem = rejections.section(note, PROBLEM) or next(iter(note.document.sections), None)
    return 0, plain(note.document.body(problem)[:20]) if problem else ""
