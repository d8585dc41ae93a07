"""This module writes a guard into a note, below the words that give its reason."""

import json
import re
from typing import Any

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import option
from agent_notes.base.wording import count, listing
from agent_notes.config.dialect import PROBLEM, Lifecycle
from agent_notes.documents import companions, seals
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, passages, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.passages import Paragraph
from agent_notes.formats.notes.places import Place
from agent_notes.guards import breaches, guard, rules
from agent_notes.guards.guard import Condition
from agent_notes.lint import baseline
from agent_notes.markdown import escaping
from agent_notes.markdown.text import Edit


def add(snapshot: Snapshot, place: Place, table: dict[str, Any], *, freeze: bool) -> Change:
    """Plan to add the guard with the keys `table` to a note. `freeze` puts its breaches in the baseline."""
    try:
        condition = guard.from_table(table)
    except guard.Invalid as error:
        raise CannotRun(str(error)) from None
    if place.lifecycle is Lifecycle.ARCHIVED or seals.is_sealed(snapshot, place.path):
        raise Refused(f"{place.path} is archived, so a guard in it would not be in force")
    if place.lifecycle is Lifecycle.UNKNOWN:
        raise Refused(f"the status of {place.path} cannot be read, so a guard in it would not be in force")
    if successor := succession.successor(snapshot, place.path):
        raise Refused(f"{place.path} is superseded, so a guard in it would not be in force; use {successor}")
    draft = Draft(snapshot)
    main, *translations = (
        notes.read(snapshot, path) or Note(snapshot, place, draft.require_document(path))
        for path in companions.family(snapshot, place.path)
        if paths.is_markdown(path)
    )
    if any(existing.condition == condition for existing in guard.in_note(main)):
        raise Refused(f"{place.path} has that guard already")
    for edition in (main, *translations):
        draft.edit(edition.path, [_insertion_edit(main, edition, condition, _format_block(table))])
    if place.lifecycle is Lifecycle.PROPOSED:
        draft.advice.append("The note is a proposal, so its guard is not in force until it is promoted.")
    else:
        _refuse_or_freeze(draft, place.path, condition, freeze)
    return draft.finish(f"Guard “{main.title}”", place.path)


def _format_block(table: dict[str, Any]) -> list[str]:
    return ["```guard", *(f"{key} = {_format_toml_value(value)}" for key, value in table.items()), "```"]


def _format_toml_value(value: str | list[str]) -> str:
    if isinstance(value, list):
        return json.dumps(value[0] if len(value) == 1 else value, ensure_ascii=False)
    # In single quotes an expression needs no second backslash.
    return f"'{value}'" if "'" not in value and value.isprintable() else json.dumps(value, ensure_ascii=False)


def _insertion_edit(main: Note, edition: Note, condition: Condition, block: list[str]) -> Edit:
    """Return the edit that puts the block into one language of a note, below the most relevant paragraph."""
    document = edition.document
    if edition.lifecycle is Lifecycle.REJECTED and main.reason:
        # Its sections argue for the idea that lost, so none of their paragraphs is the reason.
        reason = escaping.as_prose(edition.reason or main.reason)
        return document.append_block(None, "\n".join([reason, "", *block]))
    in_main, in_edition = _candidate_paragraphs(main), _candidate_paragraphs(edition)
    if not in_main or not in_edition:
        return document.append_block(None, "\n".join(block))
    # Of equal paragraphs the first counts, which is the decision's.
    best = max(in_main, key=lambda paragraph: _count_shared_words(main, paragraph, condition))
    # The block must stand at the same place among the headings in each language.
    section = _section_number(main, best)
    peers = [peer for peer in in_edition if _section_number(edition, peer) == section] or in_edition
    position = sum(_section_number(main, earlier) == section for earlier in in_main[: in_main.index(best)])
    chosen = peers[min(position, len(peers) - 1)]
    end = chosen.end
    for existing in guard_blocks.find_blocks(document):
        if existing.info.line >= end and not "".join(document.lines[end : existing.info.line]).strip():
            end = existing.end
    if chosen.indent:
        lines = [" " * chosen.indent + line for line in block]
    else:
        lines = ["", *block, ""] if document.line(end).strip() else ["", *block]
    return document.insert_after_line(end - 1, "\n".join(lines))


def _candidate_paragraphs(note: Note) -> list[Paragraph]:
    """Return the paragraphs and list items that a block can follow, from the end of the Problem on."""
    document, first = note.document, next(iter(note.sections), None)
    if not first:
        return []
    opens_with_problem = note.section(PROBLEM) == first or note.path != note.place.path
    start = document.section_end(first) if opens_with_problem else first.line
    skipped = note.record.asides.union(*note.record.options.weighing) if note.record else set()
    return [
        paragraph
        for paragraph in passages.paragraphs(document, start, len(document.lines))
        if not paragraph.is_heading
        and paragraph.start not in skipped
        and not document.lines[paragraph.end - 1].rstrip().endswith((":", "："))
        and not document.lines[paragraph.start].lstrip().startswith(("|", ">", "<"))
    ]


def _section_number(note: Note, paragraph: Paragraph) -> int:
    return sum(heading.line < paragraph.start for heading in note.document.facts.headings)


def _count_shared_words(note: Note, paragraph: Paragraph, condition: Condition) -> int:
    """Count the words of the guard's longest `|` branch or glob whose words are all in the paragraph."""
    present = _words(" ".join(note.document.lines[paragraph.start : paragraph.end]))
    expression = condition.expression
    choices = re.sub(r"\\[a-zA-Z]", " ", expression).split("|") if expression else condition.scope
    return max((len(words) for words in map(_words, choices) if words <= present), default=0)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]{3,}", text.lower()))


def _refuse_or_freeze(draft: Draft, note: str, condition: Condition, freeze: bool) -> None:
    """Refuse a guard that cannot hold, or with `freeze` put what breaks it into the baseline."""
    snapshot = draft.snapshot
    guards = guard.in_force(snapshot)
    added = next(active for active in guards if (active.path, active.condition) == (note, condition))
    if path := breaches.timed_out_on(snapshot, condition):
        raise Refused(f"the expression backtracks without end on {path}; take out repeats within repeats")
    if condition.kind != "forbid-path" and not breaches.covers_any(snapshot, condition):
        hint = "globs start at the project's root, and only `**/` goes into folders"
        raise Refused(f"this {condition}, where there is no file; {hint}")
    broken = [breach for breach in breaches.find_unallowed(snapshot) if breach.guard == added]
    if broken and not freeze:
        places = [f"{breach.path}:{breach.span.line + 1}" for breach in broken]
        raise Refused(
            f"the code breaks this guard already, in {count(len(broken), 'place')}. Mend that or narrow the "
            f"guard, or give {option('--freeze')}, so that only a further breach fails:{listing(places)}"
        )
    if broken:
        for path in {note, *(breach.path for breach in broken)}:
            draft.record_copy(path, baseline.PATH)
        entries = list(baseline.read(snapshot).elements())
        entries += (baseline.entry_for(rules.as_reported(breach)) for breach in broken)
        draft.replace(baseline.PATH, baseline.serialize(snapshot, entries))
        draft.advice.append(f"The baseline excuses the {count(len(broken), 'place')} where it is broken now.")
    draft.advice.append(f"Its errors give this reason: {added.reason or added.title}")
