"""Rewrites what a note says of its status, everywhere that it says it, and keeps all its other words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.config.dialect import Lifecycle
from agent_notes.formats.notes.note import PLACEHOLDER, REASON_KEY, STATUS_KEY, Note
from agent_notes.markdown import escaping, front_matter
from agent_notes.markdown.text import Edit, Span

UNGIVEN_REASON = f"{PLACEHOLDER} say why, in one line -->"

# A status that is none of ours, alone or set off from the rest, as in `rejeced — too costly` or `in review`.
_PHRASE = r"(?i:(?:work in|ready for|open for|in|under|on|needs|pending|awaiting|to be) )?\w+"
_OTHER_WORD = re.compile(rf"[*_`]*({_PHRASE})[*_`]*(?:[.。]?$|\s*[–—:：,，]+\s*|\s+-+\s+)")


class Restatement(NamedTuple):
    edits: list[Edit]
    replaced: str
    """The old status words."""


def restated(note: Note, lifecycle: Lifecycle, reason: str = "", *, remark_label: str = "") -> Restatement:
    """The rest of the old line becomes a rejection's reason if it needs one, or else a paragraph."""
    document, dialect = note.document, note.dialect
    word, remark = _parts(note)
    if lifecycle is Lifecycle.REJECTED and reason in ("", UNGIVEN_REASON):
        reason, remark = remark or UNGIVEN_REASON, ""
    status, echoes = dialect.status_line(lifecycle, reason), list(_echoes(note))
    edits, last = [Edit(span, dialect.statuses[lifecycle][0]) for span, _ in echoes], note.status_line
    if note.has_status_in_front_matter or (last is None and dialect.status_in_front_matter):
        edits += _in_front_matter(note, lifecycle, reason)
        escapes = re.findall(r"\\\w+", "\n".join(document.lines[: document.facts.body_line]))
        word, last = " ".join([word, REASON_KEY, *escapes]), _below_the_title(note)
    elif last is None:
        edits.append(document.after_line(note.title_line, f"\n{status}"))
    else:
        edits.append(Edit(document.line_span(last), status))
        while dialect.is_header_line(document.line(last + 1)) and document.line(last + 1).strip():
            last += 1
    if last is not None and remark and remark not in reason and remark != UNGIVEN_REASON:
        edits.append(document.after_line(last, f"\n{escaping.opening_no_block(remark_label + remark)}"))
    prompt = UNGIVEN_REASON if remark == UNGIVEN_REASON else ""
    return Restatement(edits, " ".join([word, prompt, *(old for _, old in echoes)]))


def _in_front_matter(note: Note, lifecycle: Lifecycle, reason: str) -> list[Edit]:
    """The status stays one word there, for the other programs that read it, so a reason gets a key."""
    lines, word, own = note.document.lines, note.dialect.statuses[lifecycle][0], note.fields.get(STATUS_KEY)
    old = note.fields[REASON_KEY] if note.reason and note.reason == note.field(REASON_KEY) else None
    if reason and (
        not own or (REASON_KEY in note.fields and not old)
    ):  # The key may be taken for something else.
        word, reason = _quoted(word + note.dialect.reason_separators[0] + reason), ""
    edits = [Edit(own.span, word) if own and own.text else front_matter.setting(lines, STATUS_KEY, word)]
    if own and (reason or old):
        place = Span.lines(old.span.line, old.end_line) if old else Span.at(own.end_line)
        edits.append(Edit(place, f"{REASON_KEY}: {_quoted(reason)}\n" if reason else ""))
    return edits


def _quoted(text: str) -> str:
    return front_matter.quoted(text, only_for_yaml=True)


def _below_the_title(note: Note) -> int:
    facts = note.document.facts
    title = next((heading for heading in facts.headings[:1] if heading.level == 1), None)
    return (title.end_line if title else max(1, facts.body_line)) - 1


def _parts(note: Note) -> tuple[str, str]:
    """The status line's word, and the rest of it."""
    if note.status:
        return note.status.word, note.status.rest
    said = note.status_text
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
