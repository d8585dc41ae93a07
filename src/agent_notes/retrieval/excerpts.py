"""This module picks the words of a note that a result quotes. Line numbers count from 0."""

import re
from itertools import groupby, pairwise, takewhile
from operator import itemgetter

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import shortened
from agent_notes.config.dialect import DECISION, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.formats.notes import guard_blocks, passages, skeleton
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import escaping, inline
from agent_notes.retrieval import compounds, rejections, terms
from agent_notes.retrieval.index import Passage

REJECTED = "Rejected: "
"""The prefix of an excerpt that is a rejected note's reason."""

_MAX_REJECTION_LENGTH = 900
_MAX_IDEA_LENGTH = 500
_MAX_LENGTH = 280
_MARKUP_FACTOR = 16
"""A line is read up to this many times an excerpt's length, since links may make up most of it."""
_BLOCK_START = lazy_regex(r"\s*(?:(?:#+|[-*+]|\d+[.)])\s|\||```|~~~|$)")
_BLOCK_MARK = r"(?:#+|[-*+>]|\d+[.)])"
_NESTED_MARKS = lazy_regex(rf"\s*(?:{_BLOCK_MARK}(?:\s+|$))+(?:\[(?:[ xX]|![A-Z]+)\](?!\S))?")
"""The pattern of the block marks at the start of a line, with the mark of a task or an alert."""
_FENCE = lazy_regex(r"[\s>]*(?:`{3,}|~{3,})\s*(?P<language>[^`\s]*)[^`]*")


def to_plain_text(lines: list[str], longest: int = _MAX_LENGTH) -> str:
    """Return Markdown lines as one line of plain text that keeps its code spans, cut to `longest`."""
    parts: list[tuple[bool, str]] = []
    language = None
    for line in lines:
        if fence := _FENCE.fullmatch(line := line[: _MARKUP_FACTOR * longest]):
            language = fence["language"] if language is None else None
        elif language is None:
            is_written = not skeleton.is_unwritten(line)
            parts.append((is_written, _strip_block_marks(_punctuate(line)) if is_written else ""))
        elif language != "mermaid":  # A diagram's source says nothing in one line.
            parts.append((False, line))
    # A paragraph is read as a whole, since its markup may be wrapped.
    runs = ((is_prose, " ".join(text for _, text in run)) for is_prose, run in groupby(parts, itemgetter(0)))
    read = (inline.strip_markup(text) if is_prose else text for is_prose, text in runs)
    return cut_to_sentences(escaping.one_line(" ".join(read)), longest)


def join_markdown(lines: list[str]) -> str:
    """Return the lines as one line of Markdown, which keeps all their words and escapes, and has no link."""
    written = (_punctuate(line) for line in lines if not skeleton.is_unwritten(line))
    unmarked = (re.sub(rf"^\s*{_BLOCK_MARK}\s+|{inline.BOLD_OR_LINK}", "", line) for line in written)
    return escaping.one_line(" ".join(unmarked))


def _strip_block_marks(line: str) -> str:
    marks = _NESTED_MARKS.match(line)
    return line[marks.end() :] if marks else line


def cut_to_sentences(text: str, longest: int = _MAX_LENGTH) -> str:
    """Return as many whole sentences as fit. Only a first sentence that is too long ends in an ellipsis."""
    if len(text) <= longest:
        return text
    ends = [end for end in passages.sentence_ends(text[: 2 * longest]) if end <= longest]
    return text[: ends[-1]] if ends else shortened(text, longest)


def split_sentences(line: str) -> list[str]:
    return [line[start:end] for start, end in pairwise([0, *passages.sentence_ends(line), len(line)])]


def _punctuate(line: str) -> str:
    """Return a table row as a sentence, and a heading with a colon, so neither runs into the next line."""
    if line.startswith("|"):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line) if cell.strip(" :-")]
        row = ", ".join(cells)
        return f"{row}." if row and not row.endswith((".", "。")) else row
    return f"{line}:" if line.startswith("#") and line[-1].isalnum() else line


def quote_rejection(note: Note, passage: Passage) -> tuple[int, str]:
    """Return the line number and excerpt of a rejected alternative, or of a rejected note's verdict."""
    if passage.start == 0:
        verdict = REJECTED + note.reason if note.reason else f"Rejected. {quote_opening(note)[1]}"
        # The title is cut on its own, so that it never stands without the verdict.
        title = to_plain_text([f"{note.title}."])
        reason = to_plain_text([verdict], _MAX_REJECTION_LENGTH - len(title) - 1)
        return note.in_header_dialect().status_line or 0, f"{title} {reason}"
    return passage.start, quote_alternative(note, passage.start, passage.end, _MAX_REJECTION_LENGTH)


def quote_alternative(note: Note, start: int, end: int, longest: int = _MAX_LENGTH) -> str:
    """Return the text of one of a note's alternatives."""
    names = rejections.losing_option_names(note, start)
    lines = guard_blocks.lines_without_guards(note.document, start, end)
    return to_plain_text([f"{names}:", *lines] if names else lines, longest)


def describe_idea(note: Note, passage: Passage) -> str:
    """Return the note's title and the text of the rejected idea, for a sentence model to compare."""
    idea = quote_proposal(note) if passage.start == 0 else quote_rejection(note, passage)[1]
    return f"{note.title}. {idea}"


def quote_proposal(note: Note) -> str:
    """Return the start of the Proposal, else of the Problem, else "". Details would dilute the idea."""
    for name in (PROPOSAL, PROBLEM):
        heading = rejections.section(note, name)
        lines = guard_blocks.prose_under(note.document, heading) if heading else []
        if text := to_plain_text(lines, _MAX_IDEA_LENGTH):
            return text
    return ""


def quote_best_match(note: Note, query: str) -> tuple[int, str]:
    """Return the number and an excerpt of the line with most of the query, or else the note's opening."""
    wanted, lines = set[str]().union(*compounds.required_term_sets(query)), note.document.lines

    def count_query_terms(text: str) -> int:
        present = [*terms.split(text), *compounds.split(text), *compounds.character_terms(text)]
        return len(wanted.intersection(present))

    body = range(note.sections[0].line if note.sections else 1, len(lines))
    best = max(body, key=lambda n: count_query_terms(lines[n]), default=0)
    sentences = split_sentences(lines[best])
    matches = list(map(count_query_terms, sentences))
    if not any(matches):
        return quote_opening(note)
    return best, _quote_sentences(note, best, sentences[matches.index(max(matches)) :])


def quote_mention(note: Note, needle: str) -> tuple[int, str]:
    """Return the line number and an excerpt where `needle` occurs, or else the note's opening."""
    document, problem = note.document, rejections.section(note, PROBLEM)
    past_problem = document.section_end(problem) if problem else 0
    # A mention after the Problem section is preferred.
    lines = sorted(document.lines_with(needle), key=lambda line: line < past_problem) if needle else []
    if not lines:
        return quote_opening(note)
    sentences = split_sentences(document.lines[lines[0]])
    first = next((n for n, sentence in enumerate(sentences) if needle in sentence), 0)
    return lines[0], _quote_sentences(note, lines[0], sentences[first:])


def _quote_sentences(note: Note, line: int, sentences: list[str]) -> str:
    """Return an excerpt of these last sentences of a line. A heading comes with the text below it."""
    lines = note.document.lines
    if not lines[line].startswith("#"):
        return to_plain_text(["".join(sentences).lstrip(), *_find_rest_of_sentence(note, line)])
    blocks = (lines[start:end] for start, end in note.document.blocks(line + 1))
    below = next((block for block in blocks if not block[0].startswith("#") and to_plain_text(block)), None)
    return to_plain_text([lines[line], *below]) if below else quote_opening(note)[1]


def _find_rest_of_sentence(note: Note, line: int) -> list[str]:
    """Return the text below a line that ends its last sentence, where a paragraph is wrapped."""
    document, rest = note.document, list[str]()
    text = document.lines[line].rstrip()
    if document.in_code(line) or text.startswith("|") or len(text) in passages.sentence_ends(f"{text} "):
        return rest
    for following in takewhile(lambda below: not _BLOCK_START.match(below), document.lines[line + 1 :]):
        if ends := passages.sentence_ends(f"{following} "):
            return [*rest, following[: ends[0]]]
        rest.append(following)
    return rest


def quote_decision(note: Note) -> tuple[int, str]:
    """Return the line and the first words of the Decision or Proposal, or else the note's opening."""
    heading = rejections.section(note, DECISION) or rejections.section(note, PROPOSAL)
    if not heading or note.lifecycle is Lifecycle.REJECTED:
        return quote_opening(note)
    text = to_plain_text(guard_blocks.prose_under(note.document, heading)[:20])
    return (heading.line, text) if text else quote_opening(note)


def quote_opening(note: Note) -> tuple[int, str]:
    """Return line 0, with a rejected note's reason or else the start of the Problem or first section."""
    if note.lifecycle is Lifecycle.REJECTED and note.reason:
        return 0, to_plain_text([REJECTED + note.reason])
    problem = rejections.section(note, PROBLEM) or next(iter(note.sections), None)
    return 0, to_plain_text(note.document.body(problem)[:20]) if problem else ""
