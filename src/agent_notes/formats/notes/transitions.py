"""This module plans the moves of notes between lifecycles. It writes nothing to the disk."""

import datetime
from collections.abc import Iterator, Sequence

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import count
from agent_notes.config.dialect import ALTERNATIVES, DECISION, PROPOSAL, Lifecycle
from agent_notes.documents import companions, scope, seals
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import (
    guard_blocks,
    languages,
    outdated,
    places,
    promotion,
    sealing,
    sections,
    skeleton,
    status,
    superseding,
)
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import ARCHIVED_KEY, Note
from agent_notes.formats.notes.places import Place
from agent_notes.lint.rules import START, Finding
from agent_notes.markdown import escaping, front_matter, slugs

PLAN_RULE = "format/reads-as-plan"

_SOURCES = {
    Lifecycle.PROPOSED: (Lifecycle.REJECTED, "only a rejected note can be reopened"),
    Lifecycle.IMPLEMENTED: (Lifecycle.PROPOSED, "only a proposal can be promoted"),
    Lifecycle.REJECTED: (Lifecycle.PROPOSED, "only a proposal can be rejected"),
    Lifecycle.ARCHIVED: (Lifecycle.IMPLEMENTED, "only an implemented note can be archived"),
}


def promote(snapshot: Snapshot, chosen: Sequence[Place]) -> Change:
    """Plan to move proposals to `implemented/`, with status and sections rewritten in every language."""
    draft, unmatched = Draft(snapshot), set()
    for place in chosen:
        main, *translations = _relocate(draft, place, Lifecycle.IMPLEMENTED)
        parts = promotion.plan_outline(main)
        for edition in (main, *translations):
            if promotion.has_same_outline(main.document, edition.document):
                _restructure(draft, edition, parts, companions.language(snapshot, edition.path))
            else:
                unmatched.add(draft.relocation.destination(edition.path))
            _set_status(draft, edition, Lifecycle.IMPLEMENTED)
    moved = _settle_moves(draft, chosen, Lifecycle.IMPLEMENTED)
    for path in moved:
        draft.review += _find_plan_passages(draft.snapshot, path, unmatched)
    draft.proofread += moved
    return draft.finish(_format_title("Promote", snapshot, chosen), moved[0])


def reject(snapshot: Snapshot, chosen: Sequence[Place], reason: str) -> Change:
    """Plan to move proposals to `rejected/`, where they supersede nothing and their guards are off."""
    if reason != status.UNGIVEN_REASON:
        reason = escaping.as_text(reason)
    if not reason:
        raise CannotRun("give a reason: it is what readers of a rejected note come for")
    draft = Draft(snapshot)
    for place in chosen:
        for edition in _relocate(draft, place, Lifecycle.REJECTED):
            _set_status(draft, edition, Lifecycle.REJECTED, reason)
            _disarm_guards(draft, edition)
    superseding.remove_claims_of_rejected(draft, chosen)
    moved = _settle_moves(draft, chosen, Lifecycle.REJECTED)
    draft.review += superseding.report_remaining_claims(draft.snapshot, moved)
    draft.proofread += moved
    return draft.finish(_format_title("Reject", snapshot, chosen), moved[0])


def _disarm_guards(draft: Draft, edition: Note) -> None:
    """Turn a proposal's guards into plain code, since in a rejected note they would enforce the idea."""
    if edits := guard_blocks.disarming_edits(draft.require_document(edition.path)):
        draft.overwrite(edition.path, edits)
        if edition.path == edition.place.path:
            advice = f"The guards of “{edition.title}” are now plain code, since they enforce the lost idea."
            draft.advice.append(advice)


def reopen(snapshot: Snapshot, place: Place) -> Change:
    """Plan to move a rejection to `proposed/`, with its reason as a paragraph and any missing section."""
    draft, dialect = Draft(snapshot), snapshot.dialect
    main, *translations = _relocate(draft, place, Lifecycle.PROPOSED)
    required = (name for name in dialect.required[Lifecycle.PROPOSED] if name != ALTERNATIVES)
    missing = [name for name in required if not main.section(name)]
    for edition in (main, *translations):
        edition_dialect = languages.dialect_of(edition)
        label = languages.phrase(edition_dialect, "rejected-before")
        _set_status(draft, edition, Lifecycle.PROPOSED, remark_label=label)
        if missing:
            added = (skeleton.format_section(edition_dialect, Lifecycle.PROPOSED, name) for name in missing)
            edit = draft.require_document(edition.path).append_block(None, "\n".join(added).rstrip("\n"))
            draft.edit(edition.path, [edit])
    moved = _settle_moves(draft, [place], Lifecycle.PROPOSED)
    draft.proofread += moved
    return draft.finish(_format_title("Reopen", snapshot, [place]), moved[0])


def _settle_moves(draft: Draft, chosen: Sequence[Place], goal: Lifecycle) -> list[str]:
    """Settle the draft's moves, list the sentences that they outdate, and return the notes' new paths."""
    draft.settle()
    moved = [place.path_under(draft.base.dialect, goal) for place in chosen]
    linking = map(draft.relocation.destination, draft.relocation.mentions)
    draft.review += outdated.report_sentences(draft.snapshot, linking, set(moved), goal)
    return moved


def archive(snapshot: Snapshot, chosen: Sequence[Place], date: datetime.date) -> Change:
    """Plan to move implemented notes to `archived/`, date them, and seal them once all else is final."""
    draft, dialect = Draft(snapshot), snapshot.dialect
    for place in chosen:
        for edition in _relocate(draft, place, Lifecycle.ARCHIVED):
            draft.relocation.archived.add(edition.path)
            if dialect.sealed:
                draft.relocation.frozen.add(edition.path)
            if edition.path == place.path and (unwritten := sections.unwritten_sections(edition)):
                names = ", ".join(section.title for section in unwritten.values())
                draft.cautions.append(f"{place.path} has sections that are still to be written: {names}.")
            if dialect.archived_label:
                _add_archive_date(draft, edition.in_header_dialect(), date)
    moved = _settle_moves(draft, chosen, Lifecycle.ARCHIVED)
    if dialect.sealed or seals.seals(snapshot).manifests:
        sealing.add_seals(draft, [path for main in moved for path in companions.family(draft.snapshot, main)])
        unsealed = (path for path in moved if not scope.is_checked(draft.snapshot, path))
        draft.advice += (f"git ignores {path}, so it is not sealed." for path in unsealed)
    return draft.finish(_format_title("Archive", snapshot, chosen), moved[0])


def move_back(snapshot: Snapshot, place: Place, home: Lifecycle, title: str) -> Change:
    """Plan to move a note to the folder of `home`, which its status names, in a change called `title`.

    If the note has a proposal and no decision, links to its `#decision` are pointed at the proposal.
    """
    draft, folder = Draft(snapshot), paths.parent(place.path_under(snapshot.dialect, home))
    for path in companions.family(snapshot, place.path):
        draft.move(path, f"{folder}/{paths.name(path)}")
        note = notes.read(snapshot, path)
        if note and (proposal := note.section(PROPOSAL)) and not note.section(DECISION):
            decisions = map(slugs.github_slug, snapshot.dialect.spellings(DECISION))
            draft.relocation.fragments[path] = dict.fromkeys(decisions, proposal.slug)
    return draft.finish(title, place.path_under(snapshot.dialect, home))


def find_obstacle(snapshot: Snapshot, place: Place, goal: Lifecycle) -> str | None:
    """Return why the note cannot go to `goal`, or None. One moved there by hand can finish the step."""
    source, rule = _SOURCES[goal]
    if place.fault(snapshot.dialect):
        pattern = places.note_pattern(snapshot.dialect)
        return f"{place.path} is not at `{pattern}`; put it there with {command('move')} first"
    if seals.is_sealed(snapshot, place.path):
        advice = "to revive the decision, write a new note that links to it"
        return f"{place.path} is archived and sealed; {advice}"
    note = notes.read(snapshot, place.path)
    stated = note.status.lifecycle if note and note.status else None
    if place.lifecycle is source:
        if goal is Lifecycle.ARCHIVED and stated not in (source, None):
            return f"{place.path} still says it is {stated}; finish that with {command('promote')} first"
        return None
    if place.lifecycle is not goal:
        return f"{place.path} is {place.lifecycle}; {rule}"
    headings = note.document.sections if note and goal is Lifecycle.IMPLEMENTED else []
    keeps_plan = any(snapshot.dialect.banned_as(heading.title) for heading in headings)
    return None if stated is source or keeps_plan else f"{place.path} is already {goal}"


def _relocate(draft: Draft, place: Place, goal: Lifecycle) -> list[Note]:
    """Move all of a note's files to `goal`, and return it in each language, the main one first."""
    snapshot, dialect = draft.base, draft.base.dialect
    if why := find_obstacle(snapshot, place, goal):
        raise Refused(why)
    files, folder = companions.family(snapshot, place.path), paths.parent(place.path_under(dialect, goal))
    if place.lifecycle is goal:
        old, strays = _find_left_behind(snapshot, place, _SOURCES[goal][0])
        if not snapshot.layout.entry(old):
            draft.relocation.came_from |= {file: f"{paths.parent(old)}/{paths.name(file)}" for file in files}
            files += strays
    for path in files:
        if paths.parent(path) != folder:
            draft.move(path, f"{folder}/{paths.name(path)}")
    return [Note(snapshot, place, draft.require_document(path)) for path in files if paths.is_markdown(path)]


def _find_left_behind(snapshot: Snapshot, place: Place, source: Lifecycle) -> tuple[str, list[str]]:
    """Return a note's path in `source` before it was moved by hand, and the companions still there."""
    dialect, name = snapshot.dialect, paths.name(place.path)
    old_paths = [place.path_under(dialect, source)]
    old_paths += (f"{dialect.folder_of(source)}/{other}/{name}" for other in dialect.classes)
    for old_path in old_paths:
        folder = paths.parent(old_path)
        listing = snapshot.layout.listing(folder) or ()
        strays = [f"{folder}/{other}" for other in listing if other.startswith(name[:-2])]
        if strays:
            return old_path, sorted(strays)
    return old_paths[0], []


def _restructure(draft: Draft, edition: Note, parts: list[promotion.Part], language: str | None) -> None:
    """Rewrite one language of a note in the outline `parts`, and make links follow its headings."""
    data, order = promotion.apply_outline(edition, parts, language)
    after = Document(edition.path, data)
    if len(after.facts.headings) != len(order):
        problem = f"{edition.path} ends in an open code fence or comment"
        raise Refused(f"{problem}, so its sections cannot move; close it")
    draft.relocation.follow_headings(edition.document, after, order)
    renamed = (edition.sections[part.base].title for part in parts if part.name and part.base is not None)
    draft.write(edition.path, data, replacing=" ".join(renamed))


def _set_status(
    draft: Draft, edition: Note, lifecycle: Lifecycle, reason: str = "", *, remark_label: str = ""
) -> None:
    """Rewrite the status of one language of a note in the draft, with a rejection's `reason`."""
    note = Note(draft.snapshot, edition.place, draft.require_document(edition.path)).in_header_dialect()
    edits, replaced = status.restate(note, lifecycle, reason, remark_label=remark_label)
    draft.edit(note.path, edits, replacing=replaced)


def _add_archive_date(draft: Draft, note: Note, date: datetime.date) -> None:
    """Write the date of archiving beside the note's status. Refuse a main file that has no status."""
    if note.status_line is None and note.path == note.place.path:
        raise Refused(f"{note.path} has no status line, and cannot be mended once sealed; add it first")
    if note.has_status_in_front_matter:
        edit = front_matter.edit_field(note.document.lines, ARCHIVED_KEY, date.isoformat())
        draft.overwrite(note.path, [edit])
    elif note.status_line is not None:
        document, label, line = note.document, note.dialect.archived_label, note.status_line
        if not document.line(line + 1).startswith(label):
            draft.edit(note.path, [document.insert_after_line(line, label + date.isoformat())])


def _find_plan_passages(snapshot: Snapshot, path: str, unmatched: set[str]) -> Iterator[Finding]:
    """Yield a warning for each plan-like passage of a promoted note, or each `unmatched` translation."""
    if not (main := notes.read(snapshot, path)):
        return
    for edition in filter(None, (notes.read(snapshot, file) for file in companions.family(snapshot, path))):
        if edition.path in unmatched:
            message = f"these sections do not mirror `{paths.name(path)}`; rewrite them to match it"
            findings = [Finding(START, message)]
        else:
            findings = list(promotion.report_plan_wording(main, edition))
        for finding in findings:
            yield structs.replace(finding, path=edition.path, rule=PLAN_RULE, severity="warning")


def _format_title(verb: str, snapshot: Snapshot, chosen: Sequence[Place]) -> str:
    """Return the title of a change: the verb, and the note's title or the number of notes."""
    note = notes.read(snapshot, chosen[0].path)
    return f"{verb} “{note.title}”" if note and len(chosen) == 1 else f"{verb} {count(len(chosen), 'note')}"
