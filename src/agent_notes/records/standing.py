"""Reads a status: the words that open it, and any later lines that are nothing but a status."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_notes.records import dates, lines
from agent_notes.records.lines import Line
from agent_notes.records.words import STANDINGS, Vocabulary

UNKNOWN = "unknown"
_PUNCTUATION = re.compile(r"(?::[a-z_]+:|[\W_]|(?:19|20)\d\d(?![\d年/.-])|(?:19|20)\d\d-\d\d(?![\d-]))+?")
_OR = re.compile(r"(?i)[|/／]|\b(?:or|o|ou|oder)\b")
_FULL_STOP = re.compile(r"[.。!]")
_REASON_EDGES = " ,.:;，：。；–—-)）|"


class Status(NamedTuple):
    standing: str
    """One of `STANDINGS`, or `UNKNOWN`."""
    line: Line
    """Where it is said."""
    rest: str = ""
    """What follows on that line."""
    day: datetime.date | None = None


class _Opening(NamedTuple):
    """The statuses, dates and empty words with which a line opens."""

    statuses: list[Status]
    is_dated: bool
    """Whether they have a date, and any words after them are a remark, not the rest of a sentence."""
    is_whole_line: bool
    is_choice: bool
    """Whether they are set out as in a template, to choose from."""


def read(value: Sequence[Line], words: Vocabulary) -> Status | None:
    """Return what a status's lines come to. None if they hold nothing that could be a status."""
    history, is_choice, follows_status = list[Status](), False, False
    for line in lines.unwrapped(value):
        opening = _opening(line, words)
        if not history and not opening.statuses and not opening.is_whole_line and not _is_aside(line, words):
            return Status(UNKNOWN, line)
        is_status = opening.is_whole_line or opening.is_dated
        if opening.statuses and (not history or (is_status and (line.opens or follows_status))):
            history += opening.statuses
            is_choice |= opening.is_choice
        follows_status = bool(opening.statuses)
    if not history:
        return None
    if is_choice or (len({one.standing for one in history}) > 2 and not _is_history(history)):
        picked = [one for one in history if words.kind_of(one.line.stressed, STANDINGS) == one.standing]
        return picked[0]._replace(rest="") if len(picked) == 1 else Status(UNKNOWN, history[0].line)
    return _latest(history)


def alone(line: Line, words: Vocabulary) -> bool:
    """Return whether a line with no label is a status: that alone, or with its date, or as a banner."""
    opening = _opening(line, words)
    if not opening.statuses or opening.is_whole_line or opening.is_dated:
        return bool(opening.statuses)
    first, (label, _, rest) = opening.statuses[0], line.text.partition(": ")
    is_label = bool(words.kind_of(re.sub(r"^\W+", "", label), STANDINGS))
    return is_label and len(rest.split()) > 3 and first.standing not in ("accepted", "proposed")


def _is_aside(line: Line, words: Vocabulary) -> bool:
    """Return whether a line above the status speaks of something else, as `Supersedes ADR-2` does."""
    is_field = re.match(r"[^\W\d][\w ]{0,30}[:：]", line.text) and not words.pattern(*STANDINGS).search(
        line.text
    )
    return bool(is_field or words.pattern("supersedes").match(line.text))


def _is_history(statuses: list[Status]) -> bool:
    has_arrows = any(re.search("→|->|=>", one.line.text) for one in statuses)
    return has_arrows or any(one.day for one in statuses)


def _latest(history: list[Status]) -> Status:
    """Dates tell the order. Without them the last counts, but a proposal never follows a decision."""
    if all(one.day for one in history):
        latest = max(one.day or datetime.date.min for one in history)
        history = [one for one in history if one.day == latest]
    return next((one for one in reversed(history) if one.standing != "proposed"), history[-1])


def _opening(line: Line, words: Vocabulary) -> _Opening:
    text = lines.without_destinations(line.text)
    found, days, position = list[tuple[str, int, int]](), list[datetime.date | None](), 0
    is_partial = False
    while position < len(text):
        if date := dates.pattern(words).match(text, position):
            days.append(dates.from_match(date, words).day())
            position = date.end()
        elif skipped := _PUNCTUATION.match(text, position):
            position = skipped.end()
        elif status := _status_at(text, position, words, is_first=not found):
            found.append(status)
            position = status[2]
        elif skipped := words.pattern("filler", "partly").match(text, position):
            is_partial |= bool(words.pattern("partly").fullmatch(skipped[0]))
            position = skipped.end()
        else:
            break
    is_whole_line = position == len(text)
    if not is_whole_line:
        found = _before_prose(text, found, position, words)
    statuses = []
    for number, (standing, start, end) in enumerate(found):
        if is_partial or words.pattern("partly").search(text, start, end):
            # What is superseded or deprecated only in part is still in force.
            standing = {"proposed": "proposed", "rejected": UNKNOWN}.get(standing, "accepted")
        day = days[number] if len(days) == len(found) else None
        statuses.append(Status(standing, line, _rest(text[end:], words), day))
    between = text[found[0][2] : found[-1][1]] if len({one[0] for one in found} - {"deprecated"}) > 1 else ""
    is_choice = bool(_OR.search(dates.pattern(words).sub("", between)))
    after = dates.pattern(words).sub("", text[found[-1][2] : position]) if found else ""
    is_set_off = is_whole_line or bool(re.search(r"[^\w\s]", after) or words.pattern("because").search(after))
    is_remark = is_set_off or bool(words.pattern("because", "remark").match(text, position))
    return _Opening(statuses, bool(days) and is_remark, is_whole_line, is_choice)


def _status_at(text: str, position: int, words: Vocabulary, *, is_first: bool) -> tuple[str, int, int] | None:
    found = words.pattern(*STANDINGS).match(text, position)
    if not found:
        return None
    standing = words.kind_of(found[0], STANDINGS) or "superseded"  # Only those have a name in the middle.
    # German says “is superseded” and “supersedes” with one word. A record's name follows only the second.
    is_active = words.pattern("supersedes").fullmatch(found[0]) and re.match(
        r":? +\W*(?:ADR|\d+\b(?![.-]\d))", text[found.end() :]
    )
    is_other_claim = not is_first and standing == "superseded" and text[found.end() :].strip(" .。)")
    # Whether a later “superseded by” names a record, and how much of it, is for the claims to say.
    return None if is_active or is_other_claim else (standing, found.start(), found.end())


def _before_prose(
    text: str, found: list[tuple[str, int, int]], end: int, words: Vocabulary
) -> list[tuple[str, int, int]]:
    """Return the statuses that are no part of the prose at `end`, as “open” is of “open questions”."""
    for number, (_, start, stop) in enumerate(found[1:], 1):
        is_in_next_sentence = _FULL_STOP.search(dates.pattern(words).sub("", text[found[0][2] : start]))
        is_followed_by_noun = not text[stop:end].strip() and not words.pattern("because").match(text, end)
        follows_directly = not text[found[number - 1][2] : start].strip()
        if is_in_next_sentence or (is_followed_by_noun and not follows_directly):
            return found[:number]
    return found


def _rest(text: str, words: Vocabulary) -> str:
    """Return what follows a status word, less its date and its brackets."""
    date = dates.pattern(words).search(text)
    if date and not words.pattern("filler").sub("", text[: date.start()]).strip(f"{_REASON_EDGES}(（"):
        text = text[date.end() :]
    text = text.lstrip(_REASON_EDGES + "]}`").rstrip("| ")
    if enclosed := re.fullmatch(r"[(（]([^()（）]*)[)）]\.?", text):
        text = enclosed[1]
    return text if re.search(r"\w", words.pattern("filler", *STANDINGS).sub("", text)) else ""
