"""Rewrites what a note says of its status, everywhere that it says it, and keeps all its other words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.config.dialect import Lifecycle
from agent_notes.formats.notes.note import PLACEHOLDER, Note
from agent_notes.markdown import escaping
from agent_notes.markdown.text import Edit, Span

UNGIVEN_REASON = f"{PLACEHOLDER} say why, in one line -->"

# A word that is no status of ours, alone or set off from the rest, as in `rejeced — too costly`.
_OTHER_WORD = re.compile(r"[*_`]*(\w+)[*_`]*(?:[.。]?$|\s*[–—:：,，]+\s*|\s+-+\s+)")


class Restatement(NamedTuple):
    edits: list[Edit]
    replaced: str
    """The old status words."""


def restated(note: Note, lifecycle: Lifecycle, reason: str = "") -> Restatement:
    """The rest of the old line becomes a rejection's reason if it needs one, or else a paragraph."""
    document, dialect = note.document, note.dialect
    word, remark = _parts(note)
    if lifecycle is Lifecycle.REJECTED and reason in ("", UNGIVEN_REASON):
        reason, remark = remark or UNGIVEN_REASON, ""
    status, echoes = dialect.status_line(lifecycle, reason), list(_echoes(note))
    edits = [Edit(span, dialect.statuses[lifecycle][0]) for span, _ in echoes]
    if note.status_line is None:
        edits.append(document.after_line(note.title_line, f"\n{status}"))
    else:
        edits.append(Edit(document.line_span(note.status_line), status))
        last = note.status_line
        while dialect.is_header_line(document.line(last + 1)) and document.line(last + 1).strip():
            last += 1
        if remark and remark not in reason and remark != UNGIVEN_REASON:
            edits.append(document.after_line(last, f"\n{escaping.opening_no_block(remark)}"))
    prompt = UNGIVEN_REASON if remark == UNGIVEN_REASON else ""
    return Restatement(edits, " ".join([word, prompt, *(old for _, old in echoes)]))


def _parts(note: Note) -> tuple[str, str]:
    """The status line's word, and the rest of it."""
    if note.status:
        return note.status.word, note.status.rest
    line = "" if note.status_line is None else note.document.line(note.status_line)
    label = note.dialect.loose_status_label.match(line)
    said = line[label.end() :].strip() if label else ""
    found = _OTHER_WORD.match(said)
    return (found[1], said[found.end() :]) if found else ("", said)


def _echoes(note: Note) -> Iterator[tuple[Span, str]]:
    """The status's word where the note repeats it: in front matter, a header line, a table or a section."""
    document, dialect = note.document, note.dialect
    label = re.escape(dialect.status_label.strip(" :：*_>-"))
    words = "|".join(re.escape(word) for spellings in dialect.statuses.values() for word in spellings)
    known = rf"[\W_]*?({words})(?![A-Za-z0-9])"
    labelled = re.compile(rf"[\W_]*(?:{label}|status)[*_ ]*[:：|]{known}", re.IGNORECASE)
    places = [(number, labelled) for number in range(len(document.head)) if number != note.status_line]
    if section := document.section_named(dialect.status_label.strip(" :：*_>-")):
        blocks = document.blocks(section.end_line, document.section_end(section))
        places += [(start, re.compile(known, re.IGNORECASE)) for start, _ in blocks][:1]
    for number, pattern in places:
        if (found := pattern.match(document.line(number))) and not document.in_code(number):
            yield Span.on(number, *found.span(1)), found[1]
