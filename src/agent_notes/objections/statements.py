"""The sentences with which a note binds the code, each parted into what it keeps and what it refuses."""

import os
import re
from collections.abc import Collection, Iterator
from enum import IntEnum

from msgspec import Struct

from agent_notes.config.dialect import CONSEQUENCES, DECISION, PROPOSAL, Lifecycle
from agent_notes.files.document import Document
from agent_notes.formats.notes import mentions, passages
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.passages import Paragraph, Sentence
from agent_notes.objections import negation, phrases
from agent_notes.retrieval import rejections, terms
from agent_notes.retrieval.store import Store

_LONGEST, _MOST_LINES = 500, 7
"""Of what is quoted."""

_BOLD_LEAD = re.compile(r"(\*\*|__).+?\1(?:.{0,60}?(?:\*\*.+?\*\*))?")
_END_OF_LEAD = re.compile(r" [—–-]+ |——|[：:|]\s*(?=\S)|[.。](?:\s|\Z)")
_SAYS_SOMETHING = re.compile(r"(?:[\W_]*[^\W_]){4}")
"""Less than this, as in "So:" or at the end of a table's row, is nothing to quote."""
_CHOSEN = re.compile(r"\W*(?:chosen|accepted|adopted|selected|采纳|采用|选用|选定|胜出)\b", re.IGNORECASE)
_NOT_BINDING = re.compile(
    r"(?i)problem|context|background|test|verif|validat|evidence|related|referenc|see also|follow|defer"
    r"|future|open q|问题|背景|测试|验证|相关|参考|后续|遗留"
)
NAME = re.compile(r"(?<=[\w,][ /])[A-Z][\w-]+|\b[A-Za-z][a-z]*[A-Z\d][\w-]*", re.ASCII)
_CHINESE = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_CHINESE_CHARACTERS_IN_A_TERM = 4


class Role(IntEnum):
    DECISION = 0
    CONSEQUENCE = 1
    ALTERNATIVE = 2
    REJECTED_PROPOSAL = 3


class Statement(Struct, frozen=True, array_like=True, gc=False):
    role: Role
    line: int
    last_line: int
    text: str
    kept: bytes
    """The terms of what must stay."""
    refused: bytes
    size: int
    """How many terms it has, as the length by which a match is weighed."""
    kept_quotes: tuple[str, ...]
    refused_quotes: tuple[str, ...]
    refused_names: bytes
    """The terms of the names in a rejected idea, such as Redis, known by their capitals or digits."""

    @property
    def is_idea(self) -> bool:
        """Whether it tells of something that was turned down, and not of what was decided."""
        return self.role in (Role.ALTERNATIVE, Role.REJECTED_PROPOSAL)


class Decision(Struct, frozen=True, array_like=True, gc=False):
    """What one note says."""

    title: str
    rejection: str
    """Why the note was rejected, if it was."""
    statements: tuple[Statement, ...]


def read(note: Note) -> Decision:
    found = _of_rejection(note) if note.lifecycle is Lifecycle.REJECTED else _of_decision(note)
    return Decision(note.title, passages.plain(note.reason), tuple(found))


STORE = Store("statements", Decision, read, os.path.dirname(__file__))


def _of_decision(note: Note) -> Iterator[Statement]:
    undecided, consequences = rejections.undecided(note), rejections.section(note, CONSEQUENCES)
    following = range(consequences.line, note.document.section_end(consequences)) if consequences else ()
    for start, end in _binding(note):
        for sentence in _sentences(note, start, end, undecided):
            kept, refused = negation.parted(passages.plain(sentence.text))
            role = Role.CONSEQUENCE if sentence.line in following else Role.DECISION
            yield _statement(role, [sentence], kept, refused)
    for start, end in rejections.alternatives(note):
        if alternative := _alternative(note, start, end):
            yield alternative


def _binding(note: Note) -> Iterator[tuple[int, int]]:
    """Yield the line ranges in which a note may say what it decides."""
    document, own = note.document, [rejections.section(note, name) for name in (DECISION, CONSEQUENCES)]
    if note.record and not note.sections:
        yield note.title_line, len(document.lines)
    for heading in note.sections:
        end = document.section_end(heading)
        if any(one and heading.line <= one.line < end for one in own) or not _NOT_BINDING.search(
            heading.title
        ):
            yield heading.end_line, end


def _sentences(note: Note, start: int, end: int, skipped: Collection[int]) -> Iterator[Sentence]:
    for paragraph in passages.paragraphs(note.document, start, end):
        if not paragraph.is_heading and paragraph.start not in skipped:
            said = passages.sentences(note.document, paragraph)
            yield from (sentence for sentence in said if _SAYS_SOMETHING.match(sentence.text))


def _alternative(note: Note, start: int, end: int) -> Statement | None:
    """An alternative is matched by the words that name it, and is quoted with the reason why it lost."""
    if not (entry := rejected_entry(note, start, end)):
        return None
    idea, said = entry
    kept, refused = negation.parted_idea(idea)
    reason = "" if rejections.named_in(note, start) else quoted(said).text[len(idea) :]
    return _statement(Role.ALTERNATIVE, said, f"{kept}\n{reason}", refused, idea, quotable=kept)


def rejected_entry(note: Note, start: int, end: int) -> tuple[str, list[Sentence]] | None:
    """Return the words that name an entry's idea, and its sentences. None if that idea was chosen."""
    document = note.document
    paragraphs = passages.paragraphs(document, start, end)
    said = list(passages.sentences(document, paragraphs[0])) if paragraphs else []
    if not said:
        return None
    if names := rejections.named_in(note, start):
        return names, said
    written = " ".join(sentence.text for sentence in said).lstrip("| ")
    if paragraphs[0].is_heading:
        lead = written
    elif bold := _BOLD_LEAD.match(written):
        lead = bold[0]
    else:
        stop = _END_OF_LEAD.search(mentions.without_code(written))
        lead = written[: stop.start()] if stop else written
    if len(lead) >= len(written) - 1 and paragraphs[1:] and _reads_on(document, *paragraphs[:2]):
        said += passages.sentences(document, paragraphs[1])
    idea = passages.plain(lead)
    return None if _CHOSEN.match(quoted(said).text[len(idea) :]) else (idea, said)


def _reads_on(document: Document, first: Paragraph, second: Paragraph) -> bool:
    """Return whether two paragraphs can be quoted as one, with no code or item's number between them."""
    between = (
        "".join(document.lines[first.end : second.start]) + document.lines[second.start][: second.indent]
    )
    return not any(map(str.isalnum, between))


def _of_rejection(note: Note) -> Iterator[Statement]:
    """Its alternatives are left out, since they are often what the team kept."""
    line = note.as_headed().status_line
    said = Sentence(note.reason, line, line) if note.reason and line is not None else None
    if said and note.reason in note.document.line(said.line):
        kept, refused = negation.parted_idea(note.title)
        yield _statement(Role.REJECTED_PROPOSAL, [said], f"{kept}\n{note.reason}", refused, quotable=kept)
    if heading := rejections.section(note, PROPOSAL):
        end = note.document.section_end(heading)
        for sentence in _sentences(note, heading.end_line, end, rejections.weighing(note)):
            kept, refused = negation.parted_idea(passages.plain(sentence.text))
            yield _statement(Role.REJECTED_PROPOSAL, [sentence], kept, refused)


def quoted(said: list[Sentence]) -> Sentence:
    near = [sentence for sentence in said if sentence.last_line < said[0].line + _MOST_LINES]
    return passages.joined(near or [said[0].cut_to(_MOST_LINES)], _LONGEST)


def _statement(
    role: Role, said: list[Sentence], kept: str, refused: str, idea: str = "", quotable: str | None = None
) -> Statement:
    """`quotable` is the part of `kept` whose code spans must stay, if that is not all of it."""
    shown = quoted(said)
    matched = idea or f"{kept}\n{refused}"
    chinese = len(_CHINESE.findall(matched)) // _CHINESE_CHARACTERS_IN_A_TERM
    return Statement(
        role,
        shown.line,
        shown.last_line,
        shown.text,
        terms.packed(_terms(kept)),
        terms.packed(_terms(refused)),
        len(_terms(matched)) + chinese,
        _quotes(kept if quotable is None else quotable),
        _quotes(refused),
        terms.packed(_terms(" ".join(NAME.findall(refused)))) if idea else b"",
    )


def _terms(text: str) -> Collection[int]:
    """Chinese words are left out, since code is written in English ones."""
    return phrases.counted(_CHINESE.sub(" ", terms.prose(text))).keys()


def _quotes(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mentions.in_text(text)))
