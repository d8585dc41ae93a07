"""A statement is a sentence with which a note binds the code, split into what it keeps and refuses."""

import os
import re
from collections.abc import Collection, Iterator
from enum import IntEnum

from msgspec import Struct

from agent_notes.base.patterns import lazy_regex
from agent_notes.config.dialect import CONSEQUENCES, DECISION, PROPOSAL, Lifecycle
from agent_notes.files.document import Document
from agent_notes.formats.notes import mentions, passages
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.passages import Paragraph, Sentence
from agent_notes.objections import negation, phrases
from agent_notes.retrieval import rejections, terms
from agent_notes.retrieval.store import Store

_MAX_QUOTE_LENGTH = 500
_MAX_QUOTE_LINES = 7

_BOLD_LEAD = lazy_regex(r"(\*\*|__).+?\1(?:.{0,60}?(?:\*\*.+?\*\*))?")
_END_OF_LEAD = lazy_regex(r" [—–-]+ |——|[：:|]\s*(?=\S)|[.。](?:\s|\Z)")
_FOUR_LETTERS = lazy_regex(r"(?:[\W_]*[^\W_]){4}")
"""A sentence with fewer letters or digits, such as "So:" or the end of a table's row, is not quoted."""
_CHOSEN = lazy_regex(r"\W*(?:chosen|accepted|adopted|selected|采纳|采用|选用|选定|胜出)\b", re.IGNORECASE)
_NOT_BINDING = lazy_regex(
    r"(?i)problem|context|background|test|verif|validat|evidence|related|referenc|see also|follow|defer"
    r"|future|open q|问题|背景|测试|验证|相关|参考|后续|遗留"
)
NAME = lazy_regex(r"(?<=[\w,][ /])[A-Z][\w-]+|\b[A-Za-z][a-z]*[A-Z\d][\w-]*", re.ASCII)
CHINESE = lazy_regex("[\u3040-\u30ff\u3400-\u9fff]+")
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
    """The number of the statement's terms, as the length by which a match is weighed."""
    kept_quotes: tuple[str, ...]
    refused_quotes: tuple[str, ...]
    refused_names: bytes
    """The terms of the names in a rejected idea, such as Redis, known by their capitals or digits."""

    @property
    def is_idea(self) -> bool:
        """Return whether the statement is about a rejected idea, and not about what was decided."""
        return self.role in (Role.ALTERNATIVE, Role.REJECTED_PROPOSAL)


class Decision(Struct, frozen=True, array_like=True, gc=False):
    """A `Decision` holds the title and the statements of one note."""

    title: str
    rejection: str
    """Why the note was rejected, if it was."""
    statements: tuple[Statement, ...]


def extract_statements(note: Note) -> Decision:
    found = _parse_rejected_note(note) if note.lifecycle is Lifecycle.REJECTED else _parse_decision(note)
    return Decision(note.title, passages.strip_markup(note.reason), tuple(found))


STORE = Store("statements", Decision, extract_statements, os.path.dirname(__file__))


def _parse_decision(note: Note) -> Iterator[Statement]:
    """Yield a statement for each binding sentence and each alternative of a note that was not rejected."""
    undecided, consequences = rejections.undecided_lines(note), rejections.section(note, CONSEQUENCES)
    effects = range(consequences.line, note.document.section_end(consequences)) if consequences else ()
    for start, end in _find_binding_ranges(note):
        for sentence in _read_sentences(note, start, end, undecided):
            kept, refused = negation.split_sentence(passages.strip_markup(sentence.text))
            role = Role.CONSEQUENCE if sentence.line in effects else Role.DECISION
            yield _build_statement(role, [sentence], kept, refused)
    for start, end in rejections.alternatives(note):
        if alternative := _extract_alternative(note, start, end):
            yield alternative


def _find_binding_ranges(note: Note) -> Iterator[tuple[int, int]]:
    """Yield the line ranges in which a note may say what it decides."""
    document = note.document
    binding = [rejections.section(note, name) for name in (DECISION, CONSEQUENCES)]
    if note.record and not note.sections:
        yield note.title_line, len(document.lines)
    for heading in note.sections:
        end = document.section_end(heading)
        holds_decision = any(section and heading.line <= section.line < end for section in binding)
        if holds_decision or not _NOT_BINDING.search(heading.title):
            yield heading.end_line, end


def _read_sentences(note: Note, start: int, end: int, skipped: Collection[int]) -> Iterator[Sentence]:
    """Yield the quotable sentences from line `start` to `end`, less paragraphs that start in `skipped`."""
    for paragraph in passages.paragraphs(note.document, start, end):
        if not paragraph.is_heading and paragraph.start not in skipped:
            sentences = passages.sentences(note.document, paragraph)
            yield from (sentence for sentence in sentences if _FOUR_LETTERS.match(sentence.text))


def _extract_alternative(note: Note, start: int, end: int) -> Statement | None:
    """Return the statement for the alternative on these lines, or None if it is empty or was chosen.

    An alternative is matched by the words that name it, and is quoted with the reason why it lost.
    """
    if not (entry := rejected_entry(note, start, end)):
        return None
    idea, sentences = entry
    kept, refused = negation.split_rejected_idea(idea)
    also_names_winner = rejections.losing_option_names(note, start)
    reason = "" if also_names_winner else join_quotation(sentences).text[len(idea) :]
    return _build_statement(Role.ALTERNATIVE, sentences, f"{kept}\n{reason}", refused, idea, quotable=kept)


def rejected_entry(note: Note, start: int, end: int) -> tuple[str, list[Sentence]] | None:
    """Return the words that name an entry's idea, and its sentences, or None if it is empty or was chosen."""
    document = note.document
    paragraphs = passages.paragraphs(document, start, end)
    sentences = list(passages.sentences(document, paragraphs[0])) if paragraphs else []
    if not sentences:
        return None
    if names := rejections.losing_option_names(note, start):
        return names, sentences
    written = " ".join(sentence.text for sentence in sentences).lstrip("| ")
    if paragraphs[0].is_heading:
        lead = written
    elif bold := _BOLD_LEAD.match(written):
        lead = bold[0]
    else:
        stop = _END_OF_LEAD.search(mentions.blank_out_code(written))
        lead = written[: stop.start()] if stop else written
    if len(lead) >= len(written) - 1 and paragraphs[1:] and _can_quote_together(document, *paragraphs[:2]):
        sentences += passages.sentences(document, paragraphs[1])
    idea = passages.strip_markup(lead)
    return None if _CHOSEN.match(join_quotation(sentences).text[len(idea) :]) else (idea, sentences)


def _can_quote_together(document: Document, first: Paragraph, second: Paragraph) -> bool:
    """Return whether two paragraphs can be quoted as one, with no code or item's number between them."""
    between = [*document.lines[first.end : second.start], document.lines[second.start][: second.indent]]
    return not any(map(str.isalnum, "".join(between)))


def _parse_rejected_note(note: Note) -> Iterator[Statement]:
    """Yield statements for the reason and the proposal. The alternatives are often what the team kept."""
    line = note.in_header_dialect().status_line
    reason = Sentence(note.reason, line, line) if note.reason and line is not None else None
    if reason and note.reason in note.document.line(reason.line):
        kept, refused = negation.split_rejected_idea(note.title)
        kept_with_reason = f"{kept}\n{note.reason}"
        yield _build_statement(Role.REJECTED_PROPOSAL, [reason], kept_with_reason, refused, quotable=kept)
    if heading := rejections.section(note, PROPOSAL):
        end = note.document.section_end(heading)
        for sentence in _read_sentences(note, heading.end_line, end, rejections.alternative_lines(note)):
            kept, refused = negation.split_rejected_idea(passages.strip_markup(sentence.text))
            yield _build_statement(Role.REJECTED_PROPOSAL, [sentence], kept, refused)


def join_quotation(sentences: list[Sentence]) -> Sentence:
    """Return the sentences joined into one quotation, cut to a few lines and a limited length."""
    near = [sentence for sentence in sentences if sentence.last_line < sentences[0].line + _MAX_QUOTE_LINES]
    return passages.join_sentences(near or [sentences[0].cut_to(_MAX_QUOTE_LINES)], _MAX_QUOTE_LENGTH)


def _build_statement(
    role: Role, source: list[Sentence], kept: str, refused: str, idea: str = "", quotable: str | None = None
) -> Statement:
    """Return a statement that quotes `source`, with the terms and code spans of `kept` and `refused`.

    `idea` names an alternative. `quotable` is the part of `kept` whose code spans must stay, if not all.
    """
    shown = join_quotation(source)
    kept_terms, refused_terms = _extract_terms(kept), _extract_terms(refused)
    size = len(_extract_terms(idea) if idea else kept_terms | refused_terms)
    if not (matched := idea or kept + refused).isascii():
        size += sum(map(len, CHINESE.findall(matched))) // _CHINESE_CHARACTERS_IN_A_TERM
    return Statement(
        role,
        shown.line,
        shown.last_line,
        shown.text,
        terms.pack_keys(kept_terms),
        terms.pack_keys(refused_terms),
        size,
        _find_distinct_code_spans(kept if quotable is None else quotable),
        _find_distinct_code_spans(refused),
        terms.pack_keys(_extract_terms(" ".join(NAME.findall(refused)))) if idea else b"",
    )


def _extract_terms(text: str) -> set[int]:
    """Return the keys of a text's terms. Chinese words are left out, since code is written in English."""
    if not text.strip():
        return set()
    prose = terms.prose(text)
    return phrases.distinct_terms(prose if prose.isascii() else CHINESE.sub(" ", prose))


def _find_distinct_code_spans(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mentions.code_spans_in(text))) if "`" in text else ()
