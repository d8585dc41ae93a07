"""This module parses a status: the word that opens it, and later ones that tell what became of the record."""

import datetime
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_notes.base.patterns import lazy_regex
from agent_notes.records import dates, lines
from agent_notes.records.lines import Line
from agent_notes.records.words import STATUSES, UNSPACED, Vocabulary

UNKNOWN = "unknown"

_NEXT_STEPS = {
    "proposed": ("accepted", "rejected", "deprecated", "superseded"),
    "accepted": ("rejected", "deprecated", "superseded"),
    "deprecated": ("superseded",),
}
"""The statuses that a record can go on to without being reopened."""
_BREAK = lazy_regex(
    r"(?i)([,;，；。!(（)）|/／&但]|\.(?!\w)|→|->|=>|\s[-–—]\s|\b(?:or|ou|oder|and|but)\b|(?=\bthen\b))"
)
_OR = ("|", "/", "／", "or", "ou", "oder")
_ARROWS = ("→", "->", "=>")
_NAME = lazy_regex(r"[:：]?\s*(?:ADR\W*\d|\[[^\]]*\]\(|0\d\d)")
_NO_WORD = lazy_regex(r":[a-z_]+:|v?\d+|[\W_]")
_REASON_EDGES = " ,.:;，：。；–—-)）|"


class Status(NamedTuple):
    kind: str
    """One of `STATUSES`, or `UNKNOWN`."""
    line: Line
    """The line that gives the status."""
    rest: str = ""
    """The text after the status word on that line."""
    day: datetime.date | None = None
    """When the record was proposed or decided, if the status says that."""


class _Clause(NamedTuple):
    """A part of a line, between two marks of punctuation."""

    status: Status | None
    is_bare: bool
    """Whether it has no words but a status, a date and fillers."""
    is_remark: bool
    """Whether any other words are only a remark, such as who decided."""
    is_set_off: bool
    """Whether a filler or a mark follows the status word, which then describes no noun."""
    opener: str
    """The mark before it."""
    day: datetime.date | None


def read(value: Sequence[Line], words: Vocabulary) -> Status | None:
    """Return the status that the lines of a field come to, or None if nothing in them could be one."""
    counted: list[_Clause] = []
    unread: list[_Clause] = []
    aside, follows_status = None, False
    for line in lines.join_wrapped(value):
        if _is_about_another(line, words, follows=bool(counted)):
            continue
        clauses = _parse_clauses(line, words)
        opening = next((clause for clause in clauses if clause.status or not clause.is_bare), None)
        if opening and opening.status:
            is_plain = all(clause.is_bare for clause in clauses) or (opening.is_remark and opening.day)
            if not counted or (is_plain and (line.opens or follows_status) and not _is_label(line)):
                counted += _status_clauses(clauses[clauses.index(opening) :])
                unread += (clause for clause in clauses if clause not in counted)
        elif opening and not counted and not words.pattern("supersedes").match(line.text):
            aside = aside or line
            if not re.match(r"[^\W\d][\w ]{0,30}[:：]", line.text):  # A field may stand above the status.
                break
        follows_status = bool(opening and opening.status)
    if not counted:
        return Status(UNKNOWN, aside) if aside else None
    status = _pick_from_template(counted, words) or _latest_status(counted)
    return Status(UNKNOWN, status.line) if any(_puts_in_doubt(other, status) for other in unread) else status


def is_status_line(line: Line, words: Vocabulary) -> bool:
    """Return whether a line with no label is a status: that alone, or with its date, or as a banner."""
    clauses = _parse_clauses(line, words)
    opening = next((clause for clause in clauses if clause.status or not clause.is_bare), None)
    if not opening or not opening.status or _is_label(line):
        return False
    if all(clause.is_bare for clause in clauses) or (opening.is_remark and opening.day):
        return True
    label, _, rest = line.text.partition(": ")
    is_banner = bool(words.kind_of(re.sub(r"^\W+", "", label), STATUSES)) and len(rest.split()) > 3
    return is_banner and opening.status.kind not in ("accepted", "proposed")


def _is_about_another(line: Line, words: Vocabulary, *, follows: bool) -> bool:
    """Return whether a record's name opens a line or follows its first word, as in `Deprecated ADR-2`.

    `follows` is whether a status stands above it. German has one word for “supersedes” and “is superseded”.
    """
    verb = (words.pattern(*STATUSES) if follows else words.pattern("supersedes")).match(line.text)
    return bool(verb or follows) and bool(_NAME.match(line.text, verb.end() if verb else 0))


def _is_label(line: Line) -> bool:
    """Return whether a line only opens a list or an empty field, as `Rejected:` does."""
    return bool(re.search(r"[^\W\d][:：][\s–—-]*$", line.text))


def _status_clauses(clauses: list[_Clause]) -> Iterator[_Clause]:
    """Yield the first clause, and the later ones that are statuses. After any prose, those need a date."""
    yield clauses[0]
    is_in_prose = not clauses[0].is_bare
    for clause in clauses[1:]:
        if clause.status and clause.is_remark and (clause.day or (clause.is_bare and not is_in_prose)):
            yield clause
        is_in_prose |= not clause.is_bare


def _puts_in_doubt(clause: _Clause, status: Status) -> bool:
    """Return whether prose on a status's own line may tell its next step, as “reverted in PR 12” does."""
    later = clause.status
    next_steps = _NEXT_STEPS.get(status.kind, ())
    if not later or later.line is not status.line or later.kind not in next_steps:
        return False
    if clause.opener in ("(", "（", ".", "。") and later.kind != "deprecated":
        return False
    return clause.is_remark or clause.is_set_off


def _pick_from_template(clauses: list[_Clause], words: Vocabulary) -> Status | None:
    """Return the bold status in a template's list, else an unknown one. None if there is no such list."""
    statuses = [clause.status for clause in clauses if clause.status]
    kinds = {status.kind for status in statuses}
    is_either = len(kinds - {"deprecated"}) > 1 and any(clause.opener in _OR for clause in clauses[1:])
    is_history = any(clause.day or clause.opener in _ARROWS for clause in clauses)
    if is_history or not (is_either or len(kinds) > 2):
        return None
    bold = [status for status in statuses if words.kind_of(status.line.stressed, STATUSES) == status.kind]
    return bold[0]._replace(rest="") if len(bold) == 1 else Status(UNKNOWN, statuses[0].line)


def _latest_status(clauses: list[_Clause]) -> Status:
    """Return the first status, or a later one that is the next step in a record's life or is dated so."""
    (current, _), *others = ((clause.status, clause) for clause in clauses if clause.status)
    decided = current.day if current.kind in ("proposed", "accepted", "rejected") else None
    for later, clause in others:
        is_step = later.kind in _NEXT_STEPS.get(current.kind, ())
        is_aside = clause.opener in ("(", "（")
        if current.day and later.day:
            is_reopened = clause.is_bare and not is_aside and later.kind != "proposed"
            is_taken = later.day >= current.day if is_step else is_reopened and later.day > current.day
        else:
            is_taken = is_step and (not is_aside or later.kind in ("deprecated", "superseded"))
            is_own_line = clause.is_bare and later.line is not current.line
            if (current.kind, later.kind) == ("rejected", "accepted") and is_own_line:
                return Status(UNKNOWN, current.line._replace(text=f"{current.line.text} {later.line.text}"))
        if is_taken or clause.opener in _ARROWS:
            current = later
        if later.day and later.kind in ("accepted", "rejected") and (current is later or not decided):
            decided = later.day
    return current._replace(day=decided)


def _parse_clauses(line: Line, words: Vocabulary) -> list[_Clause]:
    text = lines.without_destinations(line.text)
    undated = dates.pattern(words).sub(lambda date: "0" * len(date[0]), text)
    pieces, start, clauses = _BREAK.split(undated), 0, list[_Clause]()
    for opener, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        start += len(opener)
        if piece.strip():
            first = next((clause.status.kind for clause in clauses if clause.status), "")
            clause = _parse_clause(line, text, range(start, start + len(piece)), words, first)
            clauses.append(clause._replace(opener=opener.strip().lower()))
        start += len(piece)
    return list(_attach_dates(clauses))


def _attach_dates(clauses: list[_Clause]) -> Iterator[_Clause]:
    """Yield the clauses, giving each status the date that stands alone before it or else after it."""
    days = [clause.day if clause.is_bare and not clause.status else None for clause in clauses]
    for number, clause in enumerate(clauses):
        for beside in (number - 1, number + 1):
            if clause.status and not clause.day and 0 <= beside < len(days) and days[beside]:
                clause = clause._replace(day=days[beside], status=clause.status._replace(day=days[beside]))
                days[beside] = None
        yield clause


def _parse_clause(line: Line, text: str, within: range, words: Vocabulary, first: str) -> _Clause:
    """Parse the part of a line's `text` that is `within` the range, for its status, date and other words.

    `first` is the kind of status that an earlier clause of the line gives, or "".
    """
    kind, day, is_partial = "", None, False
    position, status_end = within.start, within.start
    filler = words.pattern("filler", "partly")
    while position < within.stop:
        if date := dates.pattern(words).match(text, position):
            day, position = day or dates.from_match(date, words).day(), date.end()
        elif word := _match_status(text, position, within.stop, words, first):
            word_kind = words.kind_of(word[0], STATUSES) or "superseded"
            # “Proposal rejected” and “Final: rejected” are rejections, and “Current draft” is in doubt.
            if not kind or word_kind in _NEXT_STEPS.get(kind, ()):
                kind, status_end = word_kind, word.end()
            elif (kind, word_kind) == ("accepted", "proposed"):
                kind = UNKNOWN
            is_partial |= bool(words.pattern("partly").search(word[0]))
            position = word.end()
        elif skipped := _NO_WORD.match(text, position) or filler.match(text, position):
            is_partial |= bool(words.pattern("partly").fullmatch(skipped[0]))
            position = skipped.end()
        else:
            break
    prose, is_set_off = text[position : within.stop], bool(text[status_end:position].strip())
    is_remark = not prose or bool(words.pattern("because", "remark").match(prose))
    is_remark |= text[:position].rstrip().endswith((":", "：", " of"))
    if is_partial and kind != "proposed" and kind:
        # What is superseded or deprecated only in part is still in force.
        kind = UNKNOWN if kind == "rejected" else "accepted"
    if kind == "accepted" and words.pattern("doubt").fullmatch(prose.strip()):
        kind = UNKNOWN
    if not is_set_off and not is_remark:
        # In a script without spaces, the word may go on to mean something else.
        runs_on = re.match(f"[{UNSPACED}]", prose)
        is_denied = kind == "accepted" and (runs_on or words.pattern("doubt").match(prose))
        is_sentence = kind == "proposed" and len(prose.split()) > 2  # As “Open questions are kept here”.
        is_adjective = words.pattern("adjectives").fullmatch(text[within.start : status_end].strip())
        if is_denied or is_sentence or is_adjective:
            kind = UNKNOWN
    status = Status(kind, line, _text_after_status(text[status_end:], words), day) if kind else None
    return _Clause(status, not prose, is_remark, is_set_off, "", day)


def _match_status(text: str, position: int, end: int, words: Vocabulary, first: str) -> re.Match[str] | None:
    """Return the status word at `position`, or None if there is none or it cannot follow the kind `first`."""
    word = words.pattern(*STATUSES).match(text, position)
    if word and first == "proposed" and words.pattern("doubt").match(word[0]):
        return None  # “Proposed, not approved” is no rejection.
    if not word or words.kind_of(word[0], STATUSES) not in (None, "superseded"):
        return word
    following = text[word.end() : end]
    # Whether a later “superseded by” names a record, and how much of it, is for the claims to say.
    return word if not first or not re.search(r"[^\W\d]", following) else None


def _text_after_status(text: str, words: Vocabulary) -> str:
    """Return the text that follows a status word, less its date and brackets, or "" if it says nothing."""
    date = dates.pattern(words).search(text)
    if date and not words.pattern("filler").sub("", text[: date.start()]).strip(f"{_REASON_EDGES}(（"):
        text = text[date.end() :]
    text = text.lstrip(_REASON_EDGES + "]}`").rstrip("| ")
    if enclosed := re.fullmatch(r"[(（]([^()（）]*)[)）]\.?", text):
        text = enclosed[1]
    other_words = words.pattern("filler", *STATUSES).sub("", dates.remove_all(text, words))
    return text if re.search(r"\w", other_words) else ""
