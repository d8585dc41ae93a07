"""This module holds the hints, which only an editor shows, and only in open files."""

from collections.abc import Iterator

from agent_notes.base.wording import shortened
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, targets
from agent_notes.documents.scope import Page, page
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places, promotion
from agent_notes.lint.rules import FileRules, Finding

RULES = FileRules(page)


@RULES.rule("links/retired-note", "hint")
def retired_note(file: Page) -> Iterator[Finding]:
    """A link leads to a rejected or archived note.

    That is often intended. The hint keeps a reader from taking the note as what is true today.

        See [the index](../../rejected/process/2026-03-01-index.md).
    """
    snapshot, source = file.snapshot, file.document.path
    source_main = companions.main_file(snapshot, source)
    for link in file.document.facts.links:
        target = targets.target(source, link)
        place = places.parse_place(snapshot.dialect, target)
        is_retired = place and place.lifecycle in (Lifecycle.REJECTED, Lifecycle.ARCHIVED)
        note = notes.read(snapshot, target) if is_retired else None
        if note and note.place.path != source_main:
            why = f": {shortened(note.reason, 160)}" if note.reason else ""
            yield Finding(link.span, f"this note is {note.lifecycle}{why}")


@RULES.rule("format/reads-as-plan", "hint")
def reads_as_plan(file: Page) -> Iterator[Finding]:
    """A promoted note still reads as a plan.

    Promotion changes the headings, and only an author can change the tense. `an promote` lists these
    passages under `review`. An editor shows them for as long as a folded heading such as
    `### Acceptance criteria` remains.

        The cache will be keyed by content.   a plan
        The cache is keyed by content.        a decision
    """
    note = notes.read(file.snapshot, file.document.path)
    main = note and notes.read(file.snapshot, note.place.path)
    if not note or not main or note.lifecycle is not Lifecycle.IMPLEMENTED:
        return
    subheadings = (heading for heading in main.document.facts.headings if heading.level == 3)
    has_plan_heading = any(main.dialect.banned_as(heading.title) for heading in subheadings)
    if has_plan_heading and promotion.has_same_outline(main.document, note.document):
        yield from promotion.report_plan_wording(main, note)
