"""What a change does to each note that it touches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Literal

from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import BadFile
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
from agent_notes.source.edits import FileEdit, undoing

Kind = Literal[
    "added", "edited", "promoted", "rejected", "reopened", "superseded", "archived", "moved", "deleted"
]

_ARRIVALS: dict[Lifecycle | None, Kind] = {
    Lifecycle.PROPOSED: "reopened",
    Lifecycle.IMPLEMENTED: "promoted",
    Lifecycle.REJECTED: "rejected",
    Lifecycle.ARCHIVED: "archived",
    Lifecycle.UNKNOWN: "edited",
}
_DESTINATION = re.compile(r"\]\([^)]*\)")
_QUOTED = 160
_LEAST_KEPT = 1 / 3
"""Of a decision's words, for an edit to be a correction and not another decision."""


class NoteChange(Struct, frozen=True):
    path: str
    """Its main file now or, if it is deleted, before."""
    title: str
    change: Kind
    old_path: str | None = None
    """Where it was, if that differs."""
    undoes: str = ""
    """In a few words, the decision or the rejection that this change takes back or rewords."""
    links_only: bool = False
    """Only the destinations of its links changed, as when a note that it links to moves."""


def before(after: Snapshot, edits: Sequence[FileEdit]) -> Snapshot:
    """Return the project with its notes, its settings and its baseline as they were before the edits."""
    steering = undoing(
        [edit for edit in edits if {edit.old_path, edit.new_path} & {settings.PATH, baseline.PATH}]
    )
    try:
        then = after.after(steering) if steering else after
    except BadFile:  # The change mends the settings.
        then = after
    pages = _pages(edits, after, then)
    return then.after(undoing(pages)) if pages else then


def _pages(edits: Sequence[FileEdit], *snapshots: Snapshot) -> list[FileEdit]:
    """Return the edits to notes and records, and to the files that symlinks among the notes lead to."""
    folders = {snapshot.dialect.folder for snapshot in snapshots}
    folders.update(folder for snapshot in snapshots for folder in decision_records.folders(snapshot))
    linked = {
        snapshot.layout.real(path)
        for snapshot in snapshots
        if snapshot.checkout.symlinks
        for path in places.notes(snapshot)
    }

    def is_page(path: str | None) -> bool:
        is_inside = any(paths.within(path or "", folder) for folder in folders)
        # A change may take the last record out of its folder, which is then no longer found.
        is_inside |= decision_records.is_in_usual_folder(path or "")
        return path in linked or (is_inside and paths.is_markdown(path or ""))

    return [edit for edit in edits if is_page(edit.old_path) or is_page(edit.new_path)]


def is_rethought(before: Snapshot, after: Snapshot, note: NoteChange) -> bool:
    """Return whether a change says anything new of a decision. To move or guard its note does not."""
    if note.change not in ("edited", "moved"):
        return True
    return _prose(before, note.old_path or note.path) != _prose(after, note.path)


def _prose(snapshot: Snapshot, main: str) -> list[list[str]]:
    """Return the words of each language, less the Problem, the guards and the destinations of links."""
    found = []
    for path in companions.family(snapshot, main):
        if note := notes.read(snapshot, path):
            document, problem = note.document, rejections.section(note, PROBLEM)
            skipped = guard_blocks.lines(document)
            if problem:
                skipped |= set(range(problem.line, document.section_end(problem)))
            text = "\n".join(line for number, line in enumerate(document.lines) if number not in skipped)
            found.append(_DESTINATION.sub("", text).split())
    return found


def notes_in(
    before: Snapshot, after: Snapshot, edits: Sequence[FileEdit], weakened: Mapping[str, str]
) -> list[NoteChange]:
    """Those that undo something come first, deletions before all. `weakened` says what a note loses."""
    pages = _pages(edits, after, before)
    compared = (_compared(before, after, old, new) for old, new in _pairs(before, after, pages))
    found = [structs.replace(note, undoes=note.undoes or weakened.get(note.path, "")) for note in compared]
    return sorted(
        found, key=lambda note: (not note.undoes, note.change != "deleted", note.links_only, note.path)
    )


def _pairs(
    before: Snapshot, after: Snapshot, pages: list[FileEdit]
) -> Iterator[tuple[Place | None, Place | None]]:
    """Each note as it was and as it is. A note keeps its file's name through every transition."""
    touched = [path for edit in pages for path in (edit.old_path, edit.new_path)]

    def mains(
        snapshot: Snapshot,
    ) -> dict[str, Place]:
        wanted = {companions.main_file(snapshot, path) for path in touched if path}
        known = places.candidates(snapshot) | places.records(snapshot)
        return {path: place for path, place in known.items() if path in wanted}

    old, new = mains(before), mains(after)
    for path in sorted(old.keys() & new.keys()):
        yield old.pop(path), new.pop(path)
    renames = {edit.old_path: edit.new_path for edit in pages}
    for path, place in old.items():
        namesake = next((other for other in new if _is_same_name(path, other)), None)
        renamed = renames.get(path) or ""
        # Notes are short and share a skeleton, so git may take an unrelated new one for a deleted one.
        is_renamed = renamed in new and _is_one_note(notes.read(before, path), notes.read(after, renamed))
        yield place, new.pop(namesake or (renamed if is_renamed else ""), None)
    yield from ((None, place) for place in new.values())


def _is_same_name(old: str, new: str) -> bool:
    """Records that have a folder each all have one file name."""
    return paths.name(old) == paths.name(new) and note_names.slug(old) == note_names.slug(new)


def _is_one_note(old: Note | None, new: Note | None) -> bool:
    if not old or not new or old.title == new.title:
        return True
    return bool(excerpts.verdict(old)[1]) and excerpts.verdict(old)[1] == excerpts.verdict(new)[1]


def _compared(before: Snapshot, after: Snapshot, old: Place | None, new: Place | None) -> NoteChange:
    was, now = old and notes.read(before, old.path), new and notes.read(after, new.path)
    place, shown = new or old, now or was
    assert place
    path, title = encodable(place.path), printable(shown.title if shown else paths.name(place.path))
    if not old:
        return NoteChange(path, title, "added")
    if not new:
        return NoteChange(path, title, "deleted", undoes=_what_it_held(was))
    old_path = encodable(old.path) if old.path != new.path else None
    change: Kind = "moved" if old_path else "edited"
    if old.lifecycle is not new.lifecycle:
        change = _ARRIVALS.get(new.lifecycle, "moved")
    elif now and _successors(now) - (_successors(was) if was else set()):
        change = "superseded"
    undoes = _reworded(was, now) if was and now else ""
    links_only = change == "edited" and _words(before, old.path) == _words(after, new.path)
    return NoteChange(path, title, change, old_path, printable(undoes), links_only)


def _what_it_held(note: Note | None) -> str:
    if not note or note.lifecycle in (Lifecycle.PROPOSED, Lifecycle.UNKNOWN):
        return ""
    if note.lifecycle is Lifecycle.REJECTED:
        return printable(f"it recorded a rejection: {_quoted(note.reason)}")
    return printable(f"it recorded a decision: {_quoted(excerpts.verdict(note)[1])}")


def _successors(note: Note) -> set[str]:
    return {paths.name(claim.new) for claim in succession.claims(note) if claim.old == note.place.path}


def _reworded(was: Note, now: Note) -> str:
    reason, later_reason = passages.plain(was.reason), passages.plain(now.reason)
    if was.lifecycle is Lifecycle.REJECTED and now.lifecycle is not Lifecycle.REJECTED:
        return f"it had been rejected: {_quoted(reason)}"
    if was.lifecycle is Lifecycle.IMPLEMENTED and now.lifecycle in (Lifecycle.PROPOSED, Lifecycle.REJECTED):
        return "it had been implemented"
    if was.lifecycle is Lifecycle.IMPLEMENTED and now.lifecycle is Lifecycle.UNKNOWN:
        return "it was in force, and now its status cannot be read"
    if reason and not later_reason.startswith(reason):
        return f"its reason was {_quoted(reason)}, and is now {_quoted(later_reason)}"
    if was.lifecycle is Lifecycle.PROPOSED:
        return ""  # A proposal is still being argued.
    said, says = (set(terms.split(_decision(note))) for note in (was, now))
    if len(said & says) < _LEAST_KEPT * len(said):
        first, second = (_quoted(excerpts.verdict(note)[1]) for note in (was, now))
        return f"its decision was {first}, and is now {second}"
    kept = _comparable("\n".join(guard_blocks.other_lines(now.document, 0, len(now.document.lines))))
    entries = (guard_blocks.other_lines(was.document, *entry) for entry in rejections.turned_down(was))
    lost = [lines for lines in entries if _comparable("\n".join(lines)) not in kept]
    more = f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
    return (
        f"rewords or drops the rejected alternative {_quoted(excerpts.plain(lost[0]))}{more}" if lost else ""
    )


def _decision(note: Note) -> str:
    heading = note.section(DECISION)
    return (
        "\n".join(filterfalse(skeleton.is_unwritten, guard_blocks.prose_under(note.document, heading)))
        if heading
        else ""
    )


def _comparable(text: str) -> str:
    """Its words, less what a rename in the code, a moved note or a rewrapping changes."""
    return "".join(re.findall(r"\w+", re.sub(r"`[^`\n]*`", "", _DESTINATION.sub("", text))))


def _words(snapshot: Snapshot, main: str) -> list[str]:
    documents = (
        snapshot.document(path) for path in companions.family(snapshot, main) if paths.is_markdown(path)
    )
    return [_DESTINATION.sub("", document.text) if document else main for document in documents]


def _quoted(text: str) -> str:
    return f"“{excerpts.cut(text, _QUOTED)}”"
