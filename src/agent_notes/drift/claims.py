"""The code spans in which a note says what the code has now, as opposed to what it had or might have had."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from agent_notes.config.dialect import ALTERNATIVES, PROBLEM
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.formats.notes.note import Note
from agent_notes.retrieval import rejections

IGNORE_LINE = "<!-- an: ignore-stale -->"
IGNORE_NOTE = "<!-- an: ignore-stale-note -->"

_IGNORE = re.compile(r"<!--\s*an:\s*ignore-stale(-note)?\s*-->")
_SENTENCE_END = re.compile(r"[.!?;][*_)\"”]*\s|[。！？；]")
_OF_THE_PAST = re.compile(
    r"""\b(?: removed|deleted|dropped|renamed|replaced|retired|superseded|moved\ (?:from|to|into|out)|gone
            | removal|deletion|former(?:ly)?|previous(?:ly)?|originally|no\ longer|used\ to|became|becomes
            | was|were|had|(?:the|an|its)\ (?:old|earlier|legacy) )\b
        | → | \ ->\  | 更名|改名|取代|退役|不再|原先|此前|曾|旧
        | [已被](?:删除|移除|重命名|替换) | (?:删除|移除|去掉|替换)了 | 重命名为""",
    re.IGNORECASE | re.VERBOSE,
)
# After a name, as in "`evict` removes the oldest", these only say what it does.
_TAKES_AWAY = re.compile(
    r"\b(?:(?:remov|delet|renam|replac|retir)(?:e|es|ing)|drop(?:s|ping)?|instead of|rather than|without)\b"
    r"|\b(?:no|not|nor) \Z|删除|移除|去掉|重命名|替换",
    re.IGNORECASE,
)


def of(note: Note) -> Iterator[Quote]:
    document = note.document
    ignored = {
        line: _IGNORE.search(mentions.without_code(document.lines[line]))
        for line in document.lines_with("ignore-stale")
    }
    if any(found and found[1] for found in ignored.values()):
        return
    skipped = {line for line, found in ignored.items() if found}
    for heading in filter(None, (rejections.section(note, name) for name in (PROBLEM, ALTERNATIVES))):
        skipped.update(range(heading.line, document.section_end(heading)))
    for start, end in document.blocks():
        yield from _in_block(note, start, end, skipped)


def _in_block(note: Note, start: int, end: int, skipped: set[int]) -> Iterator[Quote]:
    """A block is read as a whole, since in some projects a sentence is wrapped over several lines."""
    lines = note.document.lines[start:end]
    if not any("`" in line for number, line in enumerate(lines, start) if number not in skipped):
        return
    # An item or a row starts a sentence of its own.
    prose = "".join(("。" if re.match(r"\s*(?:[-*+|]|\d+[.)])\s", line) else " ") + line for line in lines)
    prose, offset = mentions.without_code(prose), 1
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(prose)), len(prose)]
    for number, line in enumerate(lines, start):
        is_read = number not in skipped and not line.lstrip().startswith("|")
        for quote in mentions.on_line(note.document, number) if is_read else ():
            at = offset + quote.span.column
            sentence = bisect_right(ends, at)
            first, last = ends[sentence - 1], ends[sentence]
            if not _OF_THE_PAST.search(prose, first, last) and not _TAKES_AWAY.search(prose, first, at - 1):
                yield quote
        offset += len(line) + 1
