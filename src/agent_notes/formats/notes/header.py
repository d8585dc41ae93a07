"""This module holds the `format` gate's rules for a note's first lines."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec import structs

from agent_notes.base.spelling import command
from agent_notes.base.wording import shortened
from agent_notes.config.dialect import Lifecycle
from agent_notes.formats.notes import lost_headings
from agent_notes.formats.notes.note import STATUS_KEY, Note, read_active
from agent_notes.lint import logs
from agent_notes.lint.rules import FileRules, Finding, Fix
from agent_notes.markdown.text import Edit, Span

RULES = FileRules(read_active)

_MAX_DROPPED_WORDS = 3


@RULES.rule("format/title")
def title(note: Note) -> Iterator[Finding]:
    """A note does not open with `# Agent Note: <title>`.

    The fixed first line tells a note from any other page, in a search result as well.

        # Cache by content               wrong
        # Agent Note: Cache by content   right
    """
    document, start = note.document, f"# {note.dialect.title_prefix}"
    line = document.line(note.title_line)
    if line.startswith(start) and line[len(start) : len(start) + 1].strip():
        return
    if note.dialect.status_in_front_matter and note.field("title"):
        return
    fix, heading = None, note.title_heading
    if heading and not "".join(document.lines[note.title_line : heading.line]).strip():
        prefix = "".join(re.escape(c) + r"\s*" for c in note.dialect.title_prefix.rstrip(" :：") if c != " ")
        written = re.match(rf"{prefix}[:：—–-]\s*" if prefix else "", heading.title, re.IGNORECASE)
        if words := " ".join(heading.title[written.end() if written else 0 :].split("\n")):
            old = Span(note.title_line, 0, *document.line_span(heading.end_line - 1).end)
            # Adding the prefix changes the title's fragment, which other pages may link to.
            label, edit = f"Write `{shortened(start + words)}`", Edit(old, start + words)
            fix = Fix.safe(label, edit, replaces=written[0]) if written else Fix.needs_review(label, edit)
    elif not heading and note.title_line >= document.facts.body_line:
        fix = lost_headings.fix_missing_title(note)
    message = f"the first line must be `{start}<title>`{_explain_invisible_difference(line, start)}"
    yield Finding(note.title_span, message, fix, evidence=logs.comparable_text([line]) or "missing")


def _explain_invisible_difference(line: str, start: str) -> str:
    """Return a clause for a message if `line` only looks as if it began with `start`, or else ""."""
    visible_line, visible_start = _visible_characters(line), _visible_characters(start)
    if not visible_line.startswith(visible_start) or visible_line == visible_start:
        return ""
    for character in line[: len(start) + 1]:
        if character != " " and not _visible_characters(character):
            name = unicodedata.name(character, "tab" if character == "\t" else "control character").lower()
            return f"; this one has U+{ord(character):04X} ({name}) where only plain spaces may stand"
    return ", with its spaces just so"


def _visible_characters(text: str) -> str:
    return "".join(char for char in text if unicodedata.category(char) not in ("Zs", "Cc", "Cf"))


@RULES.rule("format/header-spacing")
def header_spacing(note: Note) -> Iterator[Finding]:
    """The title and the status are not on lines 1 and 3, each followed by a blank line.

    Scripts and agents read the status from line 3 without parsing the note. To allow other lines
    there, such as `Created:`, list them under `header-lines` in the `[notes]` settings.

        # Agent Note: Cache by content

        Status: proposed

        ## Problem
    """
    document, dialect, status = note.document, note.dialect, note.status_line
    heading = note.title_heading
    if status is None or not heading or heading.end_line > status:
        return
    lines, gap = document.head, range(heading.end_line, status)
    between = [n for n in gap if lines[n].strip()]
    if stray := [n for n in between if not dialect.is_header_line(lines[n])]:
        start = status if document.lines[status - 1].strip() else status - 1  # A blank line above goes too.
        insertion = Edit(Span.at(heading.end_line), f"\n{lines[status]}\n")
        message = "only a blank line may stand between the title and the status; move this below the status"
        fix = Fix.needs_review("Move the status up", insertion, Edit(Span.lines(start, status + 1), ""))
        evidence = " ".join(logs.comparable_text([lines[n]]) for n in stray)
        yield Finding(document.line_span(stray[0]), message, fix, evidence=evidence)
        return
    first = between[0] if between else status
    if lines[heading.end_line : first] != [""]:
        fix = Fix.safe("Leave one blank line", Edit(Span.lines(heading.end_line, first), "\n"))
        message = "one blank line must follow the title"
        yield Finding(document.line_span(heading.end_line), message, fix, key="title")
    # The head is tested first, since `document.lines` decodes the whole note.
    is_last_line = status + 1 >= len(lines) and status + 1 >= len(document.lines)
    following = None if is_last_line else document.line(status + 1)
    if following != "" and not (following and following.strip() and dialect.is_header_line(following)):
        if following is None or following.strip():
            edit = Edit(Span.at(status + 1), "\n")
        else:
            edit = Edit(document.line_span(status + 1), "")
        fix = Fix.safe("Leave a blank line", edit)
        yield Finding(document.line_span(status + 1), "a blank line must follow the status", fix, "status")


def _is_valid_status_line(note: Note, line: str) -> bool:
    """Return whether the note's status line, `line`, is exactly as its folder and the dialect require."""
    dialect = note.dialect
    if note.has_status_in_front_matter:
        stated = note.status
        if not stated or stated.lifecycle is not note.lifecycle:
            return False
        return dialect.allows_front_matter and (not stated.rest or stated.lifecycle is Lifecycle.REJECTED)
    starts = [dialect.status_label + word for word in dialect.statuses[note.lifecycle]]
    if note.lifecycle is not Lifecycle.REJECTED:
        return line in starts
    openings = (start + separator for start in starts for separator in dialect.reason_separators)
    return any(line.startswith(opening) and line[len(opening) :].strip() for opening in openings)


@RULES.rule("format/status")
def status(note: Note) -> Iterator[Finding]:
    """A note's status line is missing, malformed, or at odds with its folder.

    The folder and the line must tell readers the same thing. A status carries no date or remark,
    and a rejection gives its reason after an em dash. `an fix` mends punctuation; `an promote` and
    `an reject` change the status and the folder together.

        Status: proposed
        Status: implemented
        Status: rejected — the index would go stale
    """
    document = note.document
    if note.status_line is not None and _is_valid_status_line(note, document.head[note.status_line]):
        return
    line = "missing" if note.status_line is None else document.head[note.status_line]
    yield structs.replace(_report_wrong_status(note), evidence=logs.comparable_text([line]))


def _report_wrong_status(note: Note) -> Finding:
    """Return the finding, with its fixes, for a note whose status is missing or wrong."""
    from agent_notes.formats.notes.status import restate  # It takes 2 ms to import, which a clean run saves.

    document, dialect = note.document, note.dialect
    expected = dialect.status_line(note.lifecycle, "<reason>")
    edits = restate(note, note.lifecycle).edits
    if note.has_status_in_front_matter or (note.status_line is None and dialect.status_in_front_matter):
        return _report_front_matter_status(note, edits)
    if note.status_line is None:
        below_title = min(note.title_line + 1, len(document.lines) - 1)
        fix = Fix.needs_review(f"Add `{expected}`", *edits)
        message = f"the status is missing; put `{expected}` on line 3"
        return Finding(document.line_span(below_title), message, fix)
    span, stated = document.line_span(note.status_line), note.status
    fix = Fix.needs_review(f"Write `{expected}`", *edits)
    message = f"the status must be `{expected}`"
    if stated and stated.lifecycle is not note.lifecycle:
        message = _describe_folder_mismatch(note)
    elif stated and bool(stated.rest) is (note.lifecycle is Lifecycle.REJECTED):
        mended = dialect.status_line(note.lifecycle, stated.rest, stated.word)
        label = dialect.loose_status_label.match(document.head[note.status_line])
        fix = Fix.safe(f"Write `{shortened(mended)}`", Edit(span, mended), replaces=label[0] if label else "")
        if document.head[note.status_line].split() == mended.split():
            message += ", with single plain spaces and none at the end"
    elif stated and stated.rest:
        message += f", with nothing after it; move `{shortened(stated.rest)}` into the body"
        fix = Fix.needs_review("Move the remark below the status", *edits)
        bare_status = dialect.status_line(note.lifecycle, word=stated.word)
        dropping = Fix.needs_review(f"Write `{expected}`", Edit(span, bare_status))
        return _offer_both_fixes(span, message, stated.rest, keeping=fix, dropping=dropping)
    elif not stated and note.lifecycle is not Lifecycle.REJECTED and len(edits) > 1:
        keeping = Fix.needs_review(f"Write `{expected}`, and keep these words below it", *edits)
        status_edits = (edit for edit in edits if not edit.text.startswith("\n"))
        dropping = Fix.needs_review(f"Write `{expected}`", *status_edits)
        return _offer_both_fixes(span, message, note.status_text, keeping=keeping, dropping=dropping)
    return Finding(span, message, fix)


def _offer_both_fixes(span: Span, message: str, remark: str, *, keeping: Fix, dropping: Fix) -> Finding:
    """Return a finding with a fix that keeps the remark after a status, and a fix that drops it.

    Dropping comes first for a few words, such as `in review`, which would be a stray paragraph if kept.
    """
    first, second = (dropping, keeping) if len(remark.split()) <= _MAX_DROPPED_WORDS else (keeping, dropping)
    return Finding(span, message, first, other_fixes=(second,))


def _report_front_matter_status(note: Note, edits: list[Edit]) -> Finding:
    """Return the finding for a wrong or missing status in front matter, with `edits` as its fix."""
    span, stated = note.document.line_span(note.status_line or 0), note.status
    if not note.dialect.allows_front_matter:
        advice = f"if this project keeps it in front matter, run {command('adopt')}"
        return Finding(span, f"the status belongs on line 3; {advice}")
    expected = f"{STATUS_KEY}: {note.dialect.statuses[note.lifecycle][0]}"
    message = f"the front matter must say `{expected}`"
    if stated and stated.lifecycle is not note.lifecycle:
        message = _describe_folder_mismatch(note)
    return Finding(span, message, Fix.needs_review(f"Write `{expected}`", *edits))


def _describe_folder_mismatch(note: Note) -> str:
    """Return the message, with advice, for a note whose status names another lifecycle than its folder."""
    stated = note.status
    assert stated
    if stated.lifecycle is not Lifecycle.PROPOSED:
        expected = note.dialect.status_line(note.lifecycle, "<reason>")
        advice = f"write `{expected}`, or move the note with {command('move')}"
    else:
        transition = "promote" if note.lifecycle is Lifecycle.IMPLEMENTED else "reject"
        advice = f"finish the move with {command(transition)}"
    return f"the status says {stated.word}, but the note is in `{note.place.folders[0]}/`; {advice}"


@RULES.rule("format/second-status")
def second_status(note: Note) -> Iterator[Finding]:
    """A line besides the header's starts with `Status:`.

    A search for `^Status:` must find one answer in each note. Reword the line, or show it as code.

        Status: blocked on the vendor   wrong
        This is blocked on the vendor.  right
    """
    label = note.dialect.status_label.rstrip()
    if note.status_line is not None and note.document.data.count(label.encode()) < 2:
        return
    for line in note.document.lines_with(label):
        text = note.document.lines[line]
        if line != note.status_line and text.startswith(label):
            message = f"only the header may have a `{label}` line; reword this one or put it in a code block"
            yield Finding(note.document.line_span(line), message, key=shortened(text))
