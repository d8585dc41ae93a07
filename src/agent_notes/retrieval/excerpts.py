"""The words of a note that a result quotes."""

import re
from itertools import groupby, pairwise, takewhile
from operator import itemgetter

from agent_notes.base.wording import shortened
from agent_notes.config.dialect import DECISION, PROBLEM, PROPOSAL, Lifecycle
from agent_notes.formats.notes import guard_blocks, passages, skeleton
from agent_notes.formats.notes.note import Note
from agent_notes.markdown import escaping, inline
from agent_notes.retrieval import compounds, rejections, terms
from agent_notes.retrieval.index import Passage

REJECTED = "Rejected: "
"""Opens the excerpt that is a rejected note's reason."""

_LONGEST_REJECTION = 900
_LONGEST_IDEA = 500
_LONGEST = 280
_MARKUP_TIMES = 16
"""A line is read up to this many times an excerpt's length, since links may make up most of it."""
_OPENS_A_PART = re.compile(r"\s*(?:(?:#+|[-*+]|\d+[.)])\s|\||```|~~~|$)")
_BLOCK_MARK = r"(?:#+|[-*+>]|\d+[.)])"
_NESTED_MARKS = re.compile(rf"\s*(?:{_BLOCK_MARK}(?:\s+|$))+(?:\[(?:[ xX]|![A-Z]+)\](?!\S))?")
"""Matches the marks of blocks at the start of a line, with that of a task or an alert."""
_FENCE = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*(?P<language>[^`\s]*)[^`]*")


def plain(lines: list[str], longest: int = _LONGEST) -> str:
    """Return the lines as one, as a reader sees them but for code spans, and `cut` to that length."""
    parts: list[tuple[bool, str]] = []
    language = None
    for line in lines:
        if fence := _FENCE.fullmatch(line := line[: _MARKUP_TIMES * longest]):
            language = fence["language"] if language is None else None
        elif language is None:
            is_written = not skeleton.is_unwritten(line)
            parts.append((is_written, _without_marks(_as_sentence(line)) if is_written else ""))
        elif language != "mermaid":  # A diagram's source says nothing in one line.
            parts.append((False, line))
    # A paragraph is read as a whole, since its markup may be wrapped.
    runs = ((is_prose, " ".join(text for _, text in run)) for is_prose, run in groupby(parts, itemgetter(0)))
    read = (inline.as_read(text) if is_prose else text for is_prose, text in runs)
    return cut(escaping.one_line(" ".join(read)), longest)


def joined(lines: list[str]) -> str:
    """Return the lines as one line of Markdown, which keeps all their words and escapes, and has no link."""
    written = (_as_sentence(line) for line in lines if not skeleton.is_unwritten(line))
    return escaping.one_line(
        " ".join(re.sub(rf"^\s*{_BLOCK_MARK}\s+|{inline.BOLD_OR_LINK}", "", line) for line in written)
    )


def _without_marks(line: str) -> str:
    marks = _NESTED_MARKS.match(line)
    return line[marks.end() :] if marks else line


def cut(text: str, longest: int = _LONGEST) -> str:
    """Return as many whole sentences as fit. Only a first sentence that is too long ends in an ellipsis."""
    if len(text) <= longest:
        return text
    ends = [end for end in passages.sentence_ends(text[: 2 * longest]) if end <= longest]
    return text[: ends[-1]] if ends else shortened(text, longest)


def _sentences(line: str) -> list[str]:
    return [line[start:end] for start, end in pairwise([0, *passages.sentence_ends(line), len(line)])]


def _as_sentence(line: str) -> str:
    """A heading would otherwise run into the text below it, and a table's row into the next."""
    if line.startswith("|"):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line) if cell.strip(" :-")]
        row = ", ".join(cells)
        return f"{row}." if row and not row.endswith((".", "。")) else row
    return f"{line}:" if line.startswith("#") and line[-1].isalnum() else line


def of_rejection(note: Note, passage: Passage) -> tuple[int, str]:
    """The line and text of an alternative, or of a rejected note's verdict."""
    if passage.start == 0:
        verdict = REJECTED + note.reason if note.reason else f"Rejected. {opening(note)[1]}"
        title = plain([f"{note.title}."])  # It is cut apart, so that it never stands without the verdict.
        said = plain([verdict], _LONGEST_REJECTION - len(title) - 1)
        return note.as_headed().status_line or 0, f"{title} {said}"
    return passage.start, of_entry(note, passage.start, passage.end, _LONGEST_REJECTION)


def of_entry(note: Note, start: int, end: int, longest: int = _LONGEST) -> str:
    """Return the text of one of a note's alternatives."""
    names = rejections.named_in(note, start)
    return plain(
        [*([f"{names}:"] if names else []), *guard_blocks.other_lines(note.document, start, end)], longest
    )


def as_idea(note: Note, passage: Passage) -> str:
    """What was turned down, with its note's title, for a model to compare."""
    said = proposed(note) if passage.start == 0 else of_rejection(note, passage)[1]
    return f"{note.title}. {said}"


def proposed(note: Note) -> str:
    """The idea is in a proposal's first sentences. Its details would only dilute it."""
    sections = filter(None, (rejections.section(note, name) for name in (PROPOSAL, PROBLEM)))
    return next(
        filter(
            None,
            (plain(guard_blocks.prose_under(note.document, heading), _LONGEST_IDEA) for heading in sections),
        ),
        "",
    )


def of_topic(note: Note, query: str) -> tuple[int, str]:
    """The line that holds the most of the query, from just before its first match."""
    wanted, lines = set[str]().union(*compounds.needs(query)), note.document.lines

    def held(text: str) -> int:
        return len(
            wanted.intersection([*terms.split(text), *compounds.split(text), *compounds.characters(text)])
        )

    body = range(note.sections[0].line if note.sections else 1, len(lines))
    best = max(body, key=lambda n: held(lines[n]), default=0)
    sentences = _sentences(lines[best])
    matches = list(map(held, sentences))
    if not any(matches):
        return opening(note)
    return best, _from(note, best, sentences[matches.index(max(matches)) :])


def naming(note: Note, needle: str) -> tuple[int, str]:
    """The first place that holds `needle`, from that sentence on. One outside the Problem is preferred."""
    document, problem = note.document, rejections.section(note, PROBLEM)
    past_problem = document.section_end(problem) if problem else 0
    lines = sorted(document.lines_with(needle), key=lambda line: line < past_problem) if needle else []
    if not lines:
        return opening(note)
    sentences = _sentences(document.lines[lines[0]])
    first = next((n for n, sentence in enumerate(sentences) if needle in sentence), 0)
    return lines[0], _from(note, lines[0], sentences[first:])


def _from(note: Note, line: int, sentences: list[str]) -> str:
    """A heading says too little alone, and so brings the text below it."""
    lines = note.document.lines
    if not lines[line].startswith("#"):
        return plain(["".join(sentences).lstrip(), *_rest_of_sentence(note, line)])
    blocks = (lines[start:end] for start, end in note.document.blocks(line + 1))
    below = next((block for block in blocks if not block[0].startswith("#") and plain(block)), None)
    return plain([lines[line], *below]) if below else opening(note)[1]


def _rest_of_sentence(note: Note, line: int) -> list[str]:
    """Return the text below a line that ends its last sentence, where a paragraph is wrapped."""
    document, rest = note.document, list[str]()
    text = document.lines[line].rstrip()
    if document.in_code(line) or text.startswith("|") or len(text) in passages.sentence_ends(f"{text} "):
        return rest
    for following in takewhile(lambda below: not _OPENS_A_PART.match(below), document.lines[line + 1 :]):
        if ends := passages.sentence_ends(f"{following} "):
            return [*rest, following[: ends[0]]]
        rest.append(following)
    return rest


def verdict(note: Note) -> tuple[int, str]:
    """The start of what the note decides or proposes."""
    found = rejections.section(note, DECISION) or rejections.section(note, PROPOSAL)
    if not found or note.lifecycle is Lifecycle.REJECTED:
        return opening(note)
    text = plain(guard_blocks.prose_under(note.document, found)[:20])
    return (found.line, text) if text else opening(note)


def opening(note: Note) -> tuple[int, str]:
    if note.lifecycle is Lifecycle.REJECTED and note.reason:
        return 0, plain([REJECTED + note.reason])
    problem = rejections.section(note, PROBLEM) or next(iter(note.sections), None)
    return 0, plain(note.document.body(problem)[:20]) if problem else ""
