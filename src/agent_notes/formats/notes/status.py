"""This module rewrites a note's status wherever the note gives it, and keeps all its other words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.config.dialect import Lifecycle
from agent_notes.formats.notes.note import PLACEHOLDER, REASON_KEY, STATUS_KEY, Note
from agent_notes.markdown import escaping, front_matter
from agent_notes.markdown.text import Edit, Span

UNGIVEN_REASON = f"{PLACEHOLDER} say why, in one line -->"

# These match an unknown status, alone or set off from the rest, as in `rejeced — too costly` or `in review`.
_PHRASE = r"(?i:(?:work in|ready for|open for|in|under|on|needs|pending|awaiting|to be) )?\w+"
_OTHER_WORD = lazy_regex(rf"[*_`]*({_PHRASE})[*_`]*(?:[.。]?$|\s*[–—:：,，]+\s*|\s+-+\s+)")


class Restatement(NamedTuple):
    edits: list[Edit]
    replaced: str
    """The old status words."""


def restate(note: Note, lifecycle: Lifecycle, reason: str = "", *, remark_label: str = "") -> Restatement:
    """Return the edits that set the note's status to `lifecycle`, and the words that they replace.

    The rest of the old line becomes a rejection's reason if none is given, or else a paragraph that opens
    with `remark_label`.
    """
    document, dialect = note.document, note.dialect
    word, remark = _split_status(note)
    if lifecycle is Lifecycle.REJECTED and reason in ("", UNGIVEN_REASON):
        reason, remark = remark or UNGIVEN_REASON, ""
    status, repeats = dialect.status_line(lifecycle, reason), list(_find_repeats(note))
    edits, last = [Edit(span, dialect.statuses[lifecycle][0]) for span, _ in repeats], note.status_line
    if note.has_status_in_front_matter or (last is None and dialect.status_in_front_matter):
        edits += _front_matter_edits(note, lifecycle, reason)
        escapes = re.findall(r"\\\w+", "\n".join(document.lines[: document.facts.body_line]))
        word, last = " ".join([word, REASON_KEY, *escapes]), _last_title_line(note)
    elif last is None:
        edits.append(document.insert_after_line(note.title_line, f"\n{status}"))
    else:
        edits.append(Edit(document.line_span(last), status))
        while dialect.is_header_line(document.line(last + 1)) and document.line(last + 1).strip():
            last += 1
    if last is not None and remark and remark not in reason and remark != UNGIVEN_REASON:
        paragraph = escaping.escape_block_start(remark_label + remark)
        edits.append(document.insert_after_line(last, f"\n{paragraph}"))
    prompt = UNGIVEN_REASON if remark == UNGIVEN_REASON else ""
    return Restatement(edits, " ".join([word, prompt, *(old for _, old in repeats)]))


def _front_matter_edits(note: Note, lifecycle: Lifecycle, reason: str) -> list[Edit]:
    """Return the edits that set the status in front matter. A reason gets a key of its own if it can."""
    lines, text, field = note.document.lines, note.dialect.statuses[lifecycle][0], note.fields.get(STATUS_KEY)
    old = note.fields[REASON_KEY] if note.reason and note.reason == note.field(REASON_KEY) else None
    # Other programs expect a status of one word, but the reason's key may be taken for something else.
    if reason and (not field or (REASON_KEY in note.fields and not old)):
        text, reason = _quote_for_yaml(text + note.dialect.reason_separators[0] + reason), ""
    edits = [
        Edit(field.span, text) if field and field.text else front_matter.edit_field(lines, STATUS_KEY, text)
    ]
    if field and (reason or old):
        place = Span.lines(old.span.line, old.end_line) if old else Span.at(field.end_line)
        edits.append(Edit(place, f"{REASON_KEY}: {_quote_for_yaml(reason)}\n" if reason else ""))
    return edits


def _quote_for_yaml(text: str) -> str:
    return front_matter.quoted(text, only_for_yaml=True)


def _last_title_line(note: Note) -> int:
    """Return the number of the title's last line or, without a title, of the front matter's."""
    title = note.title_heading
    return (title.end_line if title else max(1, note.document.facts.body_line)) - 1


def _split_status(note: Note) -> tuple[str, str]:
    """Return the status word, known or not, and the rest of the status line. Either may be empty."""
    if note.status:
        return note.status.word, note.status.rest
    text = note.status_text
    found = _OTHER_WORD.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def _find_repeats(note: Note) -> Iterator[tuple[Span, str]]:
    """Yield the span and text of each repeat of the status word: in the header or a Status section."""
    document, dialect = note.document, note.dialect
    label = dialect.status_label.strip(" :：*_>-")
    words = "|".join(re.escape(word) for spellings in dialect.statuses.values() for word in spellings)
    known = rf"[\W_]*?({words})(?![A-Za-z0-9])"
    labelled = re.compile(rf"[\W_]*(?:{re.escape(label)}|status)[*_ ]*[:：|]{known}", re.IGNORECASE)
    candidates = [(number, labelled) for number in range(len(document.head)) if number != note.status_line]
    if section := document.section_named(label):
        first_block = next(document.blocks(section.end_line, document.section_end(section)), None)
        if first_block:
            candidates.append((first_block[0], re.compile(known, re.IGNORECASE)))
    for number, pattern in candidates:
        if (found := pattern.match(document.line(number))) and not document.in_code(number):
            yield Span.on(number, *found.span(1)), found[1]
