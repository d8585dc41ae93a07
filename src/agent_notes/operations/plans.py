"""The changes to notes, planned on a snapshot. The shell applies them, and the server sends them as edits."""

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import count, one_of
from agent_notes.check.runner import Checker, order
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, pairs, seals
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import filing, lookup, places, transitions
from agent_notes.formats.notes.places import Place
from agent_notes.lint.rules import Finding
from agent_notes.markdown import text
from agent_notes.markdown.text import Edit

# One fix can uncover another, as a mended header does a wrapped line. Real files settle in two rounds.
_MOST_ROUNDS = 10


def new(
    snapshot: Snapshot, title: str, note_class: str, lifecycle: str, slug: str | None, today: datetime.date
) -> Change:
    if lifecycle not in (Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED):
        raise CannotRun(
            f"a new note is {one_of((Lifecycle.PROPOSED, Lifecycle.IMPLEMENTED))}, not `{lifecycle}`"
        )
    draft = Draft(snapshot)
    path = filing.new_path(snapshot, title, note_class, Lifecycle(lifecycle), slug, today)
    filing.start(draft, path, title, Lifecycle(lifecycle), {})
    return reviewed(draft.finish(f"Start {paths.name(path)}", path), [path], warnings=True)


def promote(snapshot: Snapshot, notes: Iterable[str]) -> Change:
    chosen = _find(snapshot, notes)
    change = transitions.promote(snapshot, chosen)
    moved = [place.under(snapshot.dialect, Lifecycle.IMPLEMENTED) for place in chosen]
    return reviewed(change, moved, warnings=True)


def reject(snapshot: Snapshot, note: str, reason: str) -> Change:
    change = transitions.reject(snapshot, lookup.find(snapshot, note), reason)
    return reviewed(change, [change.subject or ""])


def archive(snapshot: Snapshot, notes: Iterable[str], date: datetime.date) -> Change:
    return transitions.archive(snapshot, _find(snapshot, notes), date)


def move(snapshot: Snapshot, source: str, destination: str) -> Change:
    old, new = paths.from_root(snapshot.root, source), paths.from_root(snapshot.root, destination)
    if destination.endswith(("/", "\\")) and not snapshot.is_folder(old):
        raise Refused(
            f"{new}/ names a folder; give the full new path, such as {paths.join(new, paths.name(old))}"
        )
    change = filing.move(snapshot, old, new)
    becomes_note = places.place(snapshot.dialect, new) and old not in places.notes(snapshot)
    return reviewed(change, [new]) if becomes_note else change


def follow_renames(snapshot: Snapshot, renames: Mapping[str, str]) -> Change:
    """What must change with renames that an editor is about to make, wise or not."""
    return filing.follow(snapshot, renames)


def reclassify(snapshot: Snapshot, note: str, note_class: str) -> Change:
    place, dialect = lookup.find(snapshot, note), snapshot.dialect
    if note_class not in dialect.classes:
        raise Refused(f"`{note_class}` is not one of this project's classes")
    return filing.move(
        snapshot, place.path, "/".join([dialect.folder, place.folders[0], note_class, paths.name(place.path)])
    )


def delete(snapshot: Snapshot, note: str) -> Change:
    return filing.delete(snapshot, lookup.find(snapshot, note))


def pair(snapshot: Snapshot, files: Iterable[str]) -> Change:
    """Record translation pairs as in sync. A pair without a record gets one, in the blob shape."""
    draft = Draft(snapshot)
    given = [snapshot.layout.real(paths.from_root(snapshot.root, it)) for it in files]
    mains = [
        companions.main_file(snapshot, it if snapshot.exists(it) else lookup.find(snapshot, it).path)
        for it in given
    ]
    for main in dict.fromkeys(mains):
        record = pairs.record_path(main)
        known = pairs.read(snapshot, main)
        if not known and snapshot.layout.entry(record):
            raise Refused(f"{record} is of a shape that `an` does not know, so it is left alone")
        sides = (
            known.sides
            if known
            else [it for it in companions.family(snapshot, main) if paths.is_markdown(it)]
        )
        if len(sides) != 2 or sides[0] != main:
            raise Refused(
                f"{main} needs exactly one translation beside it, "
                f"such as {companions.in_language(main, 'zh')}"
            )
        for side in sides:
            draft.readable(side)
        if not known:
            draft.create(record, pairs.blank_record(*sides))
    for main in draft.record_pairs(dict.fromkeys(mains, False)):
        raise Refused(
            f"{main} and its translation have different numbers of headings; make them mirror each other"
        )
    return draft.finish(f"Record {count(len(set(mains)), 'pair')}")


def fix(
    snapshot: Snapshot, within: Collection[str], select: Collection[str] = (), *, workers: bool = False
) -> Change:
    """Apply the safe fixes until none is left. What the baseline excuses is mended too."""
    found = Checker(snapshot, select).everything(within, workers=workers)
    draft, files, fixed = Draft(snapshot), {it.path for it in found if it.fix and it.fix.is_safe}, 0
    for _ in range(_MOST_ROUNDS):
        current = draft.snapshot
        checker = Checker(current, select)
        found = [it for path in files for it in checker.file(path)]
        found += (it for it in checker.project() if it.path in files)
        edits = _compatible(it for it in sorted(found, key=order) if not seals.is_sealed(current, it.path))
        for path, fixes in edits.items():
            draft.write(path, text.apply(current.data(path) or b"", (edit for it in fixes for edit in it)))
            fixed += len(fixes)
        if not (files := set(edits)):
            break
    draft.settle()
    checker = Checker(draft.snapshot, select)
    draft.review += checker.unexcused(checker.everything(within, workers=workers))
    return draft.finish(f"Fix {count(fixed, 'finding')}", next(iter(within), None))


def _compatible(findings: Iterable[Finding]) -> dict[str, list[tuple[Edit, ...]]]:
    """The safe fixes that can be applied together. One that meets an earlier one waits for the next round."""
    chosen: dict[str, list[tuple[Edit, ...]]] = {}
    reached: dict[str, tuple[int, int]] = {}
    for finding in findings:
        if finding.fix and finding.fix.is_safe:
            spans = sorted(edit.span for edit in finding.fix.edits)
            if spans[0].start > reached.get(finding.path, (-1, -1)):
                chosen.setdefault(finding.path, []).append(finding.fix.edits)
                reached[finding.path] = spans[-1].end
    return chosen


def edit(
    snapshot: Snapshot, title: str, path: str, edits: Sequence[Edit], *, mechanical: bool = False
) -> Change:
    """Edit one file. If that renames headings, the links to them follow.

    Unless the edit is `mechanical`, the other language has not had it, so the pair is not re-recorded.
    """
    draft = Draft(snapshot)
    if not mechanical:
        draft.unrecorded.add(companions.main_file(snapshot, path))
    before = draft.readable(path)
    draft.edit(path, edits)
    after = draft.readable(path)
    if len(before.facts.headings) == len(after.facts.headings):
        draft.relocation.follow_headings(before, after, list(range(len(before.facts.headings))))
    return draft.finish(title, path)


def reviewed(change: Change, files: list[str], *, warnings: bool = False) -> Change:
    """`change`, with what the gates will then find in `files` and their companions added to its review."""
    after = change.result
    assert after
    checker = Checker(after)
    found = [it for main in files for path in companions.family(after, main) for it in checker.file(path)]
    shown = (it for it in checker.unexcused(found) if warnings or it.severity == "error")
    return structs.replace(change, review=(*change.review, *shown))


def _find(snapshot: Snapshot, notes: Iterable[str]) -> list[Place]:
    chosen = list(dict.fromkeys(lookup.find(snapshot, it) for it in notes))
    if not chosen:
        raise CannotRun("name at least one note")
    return chosen
