"""This module finds what a change does to each note that it touches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Literal

from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import encodable, printable
from agent_notes.config import settings
from agent_notes.config.dialect import DECISION, PROBLEM, Lifecycle
from agent_notes.documents import companions, decision_records, note_names
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, passages, places, skeleton, succession
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.note import Note
from agent_notes.formats.notes.places import Place
from agent_notes.lint import baseline
from agent_notes.retrieval import excerpts, rejections, terms
from agent_notes.source.edits import FileEdit, undo_overlay

Kind = Literal[
    "added", "edited", "promoted", "rejected", "reopened", "superseded", "archived", "moved", "deleted"
]

_KIND_BY_NEW_LIFECYCLE: dict[Lifecycle | None, Kind] = {
    Lifecycle.PROPOSED: "reopened",
    Lifecycle.IMPLEMENTED: "promoted",
    Lifecycle.REJECTED: "rejected",
    Lifecycle.ARCHIVED: "archived",
    Lifecycle.UNKNOWN: "edited",
}
_DESTINATION = lazy_regex(r"\]\([^)]*\)")
_MAX_QUOTE_LENGTH = 160
_MIN_SHARE_KEPT = 1 / 3
"""An edit that keeps this share of a decision's words is a correction, and not another decision."""


class NoteChange(Struct, frozen=True):
    path: str
    """The note's main file after the change or, if the note is deleted, before it."""
    title: str
    change: Kind
    old_path: str | None = None
    """The note's path before the change, if that differs."""
    undoes: str = ""
    """A few words on the decision or the rejection that this change takes back or rewords."""
    links_only: bool = False
    """Whether only the destinations of its links changed, as when a note that it links to moves."""


def snapshot_before(after: Snapshot, edits: Sequence[FileEdit]) -> Snapshot:
    """Return the project with its notes, its settings and its baseline as they were before the edits."""
    control_files = {settings.PATH, baseline.PATH}
    old_settings = undo_overlay([edit for edit in edits if {edit.old_path, edit.new_path} & control_files])
    try:
        earlier = after.after(old_settings) if old_settings else after
    except BadFile:  # The change mends the settings.
        earlier = after
    pages = _note_edits(edits, after, earlier)
    return earlier.after(undo_overlay(pages)) if pages else earlier


def _note_edits(edits: Sequence[FileEdit], *snapshots: Snapshot) -> list[FileEdit]:
    """Return the edits to notes and records, and to the files that symlinks among the notes lead to."""
    folders = {snapshot.dialect.folder for snapshot in snapshots}
    folders.update(folder for snapshot in snapshots for folder in decision_records.folders(snapshot))
    with_symlinks = (snapshot for snapshot in snapshots if snapshot.checkout.symlinks)
    linked = {snapshot.layout.real(path) for snapshot in with_symlinks for path in places.notes(snapshot)}

    def is_note_file(path: str | None) -> bool:
        is_inside = any(paths.within(path or "", folder) for folder in folders)
        # A change may take the last record out of its folder, which is then no longer found.
        is_inside |= decision_records.is_in_usual_folder(path or "")
        return path in linked or (is_inside and paths.is_markdown(path or ""))

    return [edit for edit in edits if is_note_file(edit.old_path) or is_note_file(edit.new_path)]


def rethought_paths(before: Snapshot, after: Snapshot, changes: Sequence[NoteChange]) -> set[str]:
    """Return the paths of the changed notes that say something new, which answers their objections."""
    return {note.path for note in changes if _is_rethought(before, after, note)}


def _is_rethought(before: Snapshot, after: Snapshot, note: NoteChange) -> bool:
    """Return whether a change says anything new of a decision. Moving its note or adding a guard does not."""
    if note.change not in ("edited", "moved"):
        return True
    return _prose_words(before, note.old_path or note.path) != _prose_words(after, note.path)


def _prose_words(snapshot: Snapshot, main: str) -> list[list[str]]:
    """Return a note's words in each language, without the Problem, the guards and link destinations."""
    editions = []
    for path in companions.family(snapshot, main):
        if note := notes.read(snapshot, path):
            document, problem = note.document, rejections.section(note, PROBLEM)
            skipped = guard_blocks.guard_line_numbers(document)
            if problem:
                skipped |= set(range(problem.line, document.section_end(problem)))
            text = "\n".join(line for number, line in enumerate(document.lines) if number not in skipped)
            editions.append(_DESTINATION.sub("", text).split())
    return editions


def find_note_changes(
    before: Snapshot, after: Snapshot, edits: Sequence[FileEdit], weakened: Mapping[str, str]
) -> list[NoteChange]:
    """Return how the edits change each note. Changes that undo something come first, led by deletions.

    `weakened` maps a note's path to a description of the guard that the note loses.
    """
    pages = _note_edits(edits, after, before)
    compared = (_compare_note(before, after, old, new) for old, new in _pair_versions(before, after, pages))
    changes = [structs.replace(note, undoes=note.undoes or weakened.get(note.path, "")) for note in compared]
    changes.sort(key=lambda note: (not note.undoes, note.change != "deleted", note.links_only, note.path))
    return changes


def _pair_versions(
    before: Snapshot, after: Snapshot, pages: list[FileEdit]
) -> Iterator[tuple[Place | None, Place | None]]:
    """Yield each touched note's place before and after the edits, with None where it is added or deleted."""
    touched = [path for edit in pages for path in (edit.old_path, edit.new_path)]

    def touched_notes(snapshot: Snapshot) -> dict[str, Place]:
        wanted = {companions.main_file(snapshot, path) for path in touched if path}
        known = places.candidates(snapshot) | places.records(snapshot)
        return {path: place for path, place in known.items() if path in wanted}

    old, new = touched_notes(before), touched_notes(after)
    for path in sorted(old.keys() & new.keys()):
        yield old.pop(path), new.pop(path)
    renames = {edit.old_path: edit.new_path for edit in pages}
    has_lost_records = any(place.is_record for place in old.values())
    by_title = {notes.title_of(after, path): path for path in new} if has_lost_records else {}
    for path, place in old.items():
        # A note keeps its file's name through every transition.
        namesake = next((other for other in new if _is_same_name(path, other)), None)
        renamed = renames.get(path) or ""
        # Notes are short and share a skeleton, so git may take an unrelated new one for a deleted one.
        is_renamed = renamed in new and _is_same_note(notes.read(before, path), notes.read(after, renamed))
        # An import renames a record and rewrites its form, but keeps its title.
        imported = by_title.get(notes.title_of(before, path), "") if place.is_record else ""
        yield place, new.pop(namesake or (renamed if is_renamed else imported), None)
    yield from ((None, place) for place in new.values())


def _is_same_name(old: str, new: str) -> bool:
    """Return whether two paths share a file name and a slug. Records that have a folder each share a name."""
    return paths.name(old) == paths.name(new) and note_names.slug(old) == note_names.slug(new)


def _is_same_note(old: Note | None, new: Note | None) -> bool:
    """Return whether two notes share their title or their decision, or either of them could not be read."""
    if not old or not new or old.title == new.title:
        return True
    _, decision = excerpts.quote_decision(old)
    return bool(decision) and decision == excerpts.quote_decision(new)[1]


def _compare_note(before: Snapshot, after: Snapshot, old: Place | None, new: Place | None) -> NoteChange:
    """Return what became of one note between two snapshots, and whether that undoes its decision."""
    was, now = old and notes.read(before, old.path), new and notes.read(after, new.path)
    place, shown = new or old, now or was
    assert place
    path, title = encodable(place.path), printable(shown.title if shown else paths.name(place.path))
    if not old:
        return NoteChange(path, title, "added")
    if not new:
        return NoteChange(path, title, "deleted", undoes=_describe_deletion(was))
    old_path = encodable(old.path) if old.path != new.path else None
    change: Kind = "moved" if old_path else "edited"
    if old.lifecycle is not new.lifecycle:
        change = _KIND_BY_NEW_LIFECYCLE.get(new.lifecycle, "moved")
    elif now and _successor_file_names(now) - (_successor_file_names(was) if was else set()):
        change = "superseded"
    undoes = _describe_undoing(was, now) if was and now else ""
    links_only = change == "edited" and _unlinked_texts(before, old.path) == _unlinked_texts(after, new.path)
    return NoteChange(path, title, change, old_path, printable(undoes), links_only)


def _describe_deletion(note: Note | None) -> str:
    """Return a phrase on the decision or rejection that a deleted note recorded, or "" if it had none."""
    if not note or note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.UNKNOWN):
        return ""
    if note.lifecycle is Lifecycle.REJECTED:
        return printable(f"it recorded a rejection: {_quote_excerpt(note.reason)}")
    return printable(f"it recorded a decision: {_quote_excerpt(excerpts.quote_decision(note)[1])}")


def _successor_file_names(note: Note) -> set[str]:
    return {paths.name(claim.new) for claim in succession.claims(note) if claim.old == note.place.path}


def _describe_undoing(was: Note, now: Note) -> str:
    """Return a phrase on the decision or rejection that an edit takes back or rewords, or "" for none."""
    reason, later_reason = passages.strip_markup(was.reason), passages.strip_markup(now.reason)
    if was.lifecycle is Lifecycle.REJECTED and now.lifecycle is not Lifecycle.REJECTED:
        return f"it had been rejected: {_quote_excerpt(reason)}"
    if was.lifecycle is Lifecycle.IMPLEMENTED and now.lifecycle in (Lifecycle.PROPOSED, Lifecycle.REJECTED):
        return "it had been implemented"
    if was.lifecycle is Lifecycle.IMPLEMENTED and now.lifecycle is Lifecycle.UNKNOWN:
        return "it was in force, and now its status cannot be read"
    if reason and not later_reason.startswith(reason):
        return f"its reason was {_quote_excerpt(reason)}, and is now {_quote_excerpt(later_reason)}"
    if was.lifecycle is Lifecycle.PROPOSED:
        return ""  # A proposal is still being argued.
    old_terms, new_terms = (set(terms.split(_decision_text(note))) for note in (was, now))
    if len(old_terms & new_terms) < _MIN_SHARE_KEPT * len(old_terms):
        first, second = (_quote_excerpt(excerpts.quote_decision(note)[1]) for note in (was, now))
        return f"its decision was {first}, and is now {second}"
    # A rename in the code, a moved note or a rewrapping does not count as a rewording.
    kept = _normalize("\n".join(guard_blocks.lines_without_guards(now.document, 0, len(now.document.lines))))
    alternatives = rejections.rejected_alternatives(was)
    entries = (guard_blocks.lines_without_guards(was.document, *entry) for entry in alternatives)
    lost = [lines for lines in entries if _normalize("\n".join(lines)) not in kept]
    if not lost:
        return ""
    more = f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
    first_lost = _quote_excerpt(excerpts.to_plain_text(lost[0]))
    return f"rewords or drops the rejected alternative {first_lost}{more}"


def _decision_text(note: Note) -> str:
    heading = note.section(DECISION)
    if not heading:
        return ""
    return "\n".join(filterfalse(skeleton.is_unwritten, guard_blocks.prose_under(note.document, heading)))


def _normalize(text: str) -> str:
    """Return a text's letters and digits, without code spans, link destinations, spaces or punctuation."""
    return "".join(re.findall(r"\w+", re.sub(r"`[^`\n]*`", "", _DESTINATION.sub("", text))))


def _unlinked_texts(snapshot: Snapshot, main: str) -> list[str]:
    """Return a note's text in each language, without the destinations of its links."""
    documents = map(snapshot.document, filter(paths.is_markdown, companions.family(snapshot, main)))
    return [_DESTINATION.sub("", document.text) if document else main for document in documents]


def _quote_excerpt(text: str) -> str:
    return f"“{excerpts.cut_to_sentences(text, _MAX_QUOTE_LENGTH)}”"
