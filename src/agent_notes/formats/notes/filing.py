"""This module names new notes, and plans how notes and other files are moved and deleted."""

import datetime
import re
from collections.abc import Mapping

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command, option
from agent_notes.base.wording import count, listing, one_of, suggest
from agent_notes.config import settings
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.documents import citations, companions, scope, seals, targets
from agent_notes.edits import leftovers
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import lookup, places, quoted_paths, refs, tree
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes.places import Place
from agent_notes.lint import baseline
from agent_notes.markdown import escaping

_COMMANDS = {
    Lifecycle.PROPOSED: "reopen",
    Lifecycle.IMPLEMENTED: "promote",
    Lifecycle.REJECTED: "reject",
    Lifecycle.ARCHIVED: "archive",
}


def new_path(
    snapshot: Snapshot,
    title: str,
    note_class: str,
    lifecycle: Lifecycle,
    slug: str | None,
    today: datetime.date,
) -> str:
    """Return the path for a new note, named by `slug` or else by its title. Refuse a name that is taken."""
    if not escaping.one_line(title):
        raise CannotRun("give the note a title")
    topic = (escaping.slug(title) or "note") if slug is None else slug
    new = path_for(snapshot.dialect, note_class, lifecycle, topic, today)
    if not topic or topic.lower().replace("_", "-") != escaping.slug(topic, len(topic)):
        example = escaping.slug(topic) or "cache"
        raise CannotRun(f"the slug `{slug}` must be words joined by `-`, such as `{example}`")
    for path in places.candidates(snapshot):
        if paths.name(path).casefold() == paths.name(new).casefold():
            note = notes.read(snapshot, path)
            rejection = f", and was rejected: “{note.reason}”" if note and note.reason else ""
            raise Refused(f"{path} already has this name{rejection}; choose another title, or give a slug")
    return new


def path_for(dialect: Dialect, note_class: str, lifecycle: Lifecycle, topic: str, day: datetime.date) -> str:
    """Return the path of a note with this class, lifecycle, topic and date. Raise for a wrong class."""
    if dialect.classes and not note_class:
        raise CannotRun(f"give the note a class: {one_of(dialect.classes)}")
    if note_class and note_class not in dialect.classes:
        raise CannotRun(f"`{note_class}` is not a class; {_suggest_class(dialect, note_class)}")
    name = f"{day.isoformat()}-{topic}.md" if dialect.dated_names else f"{topic}.md"
    return "/".join(filter(None, (dialect.folder_of(lifecycle), note_class, name)))


def _suggest_class(dialect: Dialect, unknown: str) -> str:
    """Return the end of a message about an unknown class: a guess, the choices, or that there are none."""
    return suggest(unknown, dialect.classes) if dialect.classes else "this project has none"


def move(snapshot: Snapshot, old: str, new: str, *, names_folder: bool = False) -> Change:
    """Plan to move a file with its companions, or a folder with all that it holds, and repair links.

    A file goes into `new` if that is a folder already, or if `names_folder` says that it is meant as one.
    """
    draft, layout = Draft(snapshot), snapshot.layout
    # On a disk that ignores case, `DOCS` is the folder `docs`, and links must spell it so.
    old, into = layout.as_listed(old), layout.as_listed(new)
    is_other_folder = snapshot.is_folder(into) and into != old
    new = into if is_other_folder else paths.join(paths.parent(into), paths.name(new))
    if snapshot.layout.entry(old) is EntryKind.FOLDER:
        draft.move_folder(old, new)
    else:
        new = paths.join(new, paths.name(old)) if names_folder or snapshot.is_folder(new) else new
        for source, destination in moves_with_companions(snapshot, old, new).items():
            draft.move(source, destination)
    moves = draft.relocation.moves
    quoted_paths.follow_moves(draft)
    draft.settle()
    for source, destination in moves.items():
        _check_filing(snapshot, draft.snapshot, source, destination)
        is_new_note = destination in places.filed(draft.snapshot) and source not in places.filed(snapshot)
        if is_new_note or source not in scope.page_set(snapshot):
            draft.imported.add(destination)
    known = places.notes(draft.snapshot)
    if lost := [path for path in places.records(snapshot) if moves.get(path, path) not in known]:
        draft.advice.append(
            f"This takes {count(len(lost), 'decision record')} to where none is read. Name the new folder in "
            f"`records.folders` of {settings.PATH}, or use {command('import')} in place of a move."
        )
    if left := [path for path in places.filed(snapshot) if moves.get(path, path) not in known]:
        folder = snapshot.dialect.folder
        draft.advice.append(f"This takes {count(len(left), 'note')} out of those that are read in {folder}.")
    return draft.finish(f"Move {old} to {new}", new)


def renamed_path(snapshot: Snapshot, note: str, name: str) -> str:
    """Return the path of `note` once renamed to `name`. It keeps its date, unless `name` has one."""
    place = places.filed(snapshot).get(note)
    date = place and place.date
    prefix = f"{date}-" if date and not re.match(r"\d{4}-\d\d-\d\d-", name) else ""
    return paths.join(paths.parent(note), f"{prefix}{name.removesuffix('.md')}.md")


def reclassify(snapshot: Snapshot, place: Place, note_class: str) -> Change:
    """Plan to move a note to the folder of another class, within its lifecycle."""
    dialect = snapshot.dialect
    if note_class not in dialect.classes:
        advice = _suggest_class(dialect, note_class)
        raise Refused(f"`{note_class}` is not one of this project's classes; {advice}")
    new = "/".join([dialect.folder, place.folders[0], note_class, paths.name(place.path)])
    if new == place.path:
        raise Refused(f"{place.path} is in that class already")
    return move(snapshot, place.path, new)


def follow_renames(snapshot: Snapshot, renames: Mapping[str, str]) -> Change:
    """Plan the user's own renames, from old paths to new, with their companions and link repair."""
    draft, moves = Draft(snapshot), dict(renames)  # Unlike those of `move`, these cannot be refused.
    draft.moved_by_user.update(renames)
    for old, new in renames.items():
        if snapshot.layout.entry(old) is EntryKind.FOLDER:
            draft.move_folder(old, moves.pop(old))
        elif paths.is_markdown(new) and companions.main_file(snapshot, old) == old:
            moves = moves_with_companions(snapshot, old, new) | moves
    for old, new in moves.items():
        draft.move(old, new)
    quoted_paths.follow_moves(draft)
    return draft.finish("Repair links")


def moves_with_companions(snapshot: Snapshot, old: str, new: str) -> dict[str, str]:
    """Return the new path, by old path, of a file that moves and of each of its companions."""
    main = companions.main_file(snapshot, old)
    stem = main.removesuffix(".md")
    suffix = old.removeprefix(stem)
    family = companions.family(snapshot, main) if paths.is_markdown(main) else []
    if len(family) < 2 or old not in family:
        return {old: new}
    if not new.endswith(suffix):
        raise Refused(f"{old} moves together with its companions, so the new path must end in `{suffix}` too")
    return {path: new.removesuffix(suffix) + path.removeprefix(stem) for path in family}


def _check_filing(before: Snapshot, after: Snapshot, old: str, new: str) -> None:
    """Refuse a move that would do a lifecycle transition's job, or put a note where none belongs."""
    dialect = before.dialect
    if paths.within(new, dialect.archive) and not paths.within(old, dialect.archive):
        archive = command("archive")
        raise Refused(f"only {archive} puts files in the archive, since it also dates and seals them")
    if old in places.filed(before) and not paths.is_markdown(new):
        raise Refused(f"a note's name ends in `.md`; if {new} is a new folder, end it with a slash")
    if old in places.records(before) and paths.within(new, dialect.folder):
        raise Refused(lookup.why_unmovable(before, old))
    place = places.would_be_note(after, new)
    if not place:
        return
    if fault := place.fault(dialect):
        raise Refused(f"{new} is no place for a note: {tree.explain_fault(dialect, fault, place)}")
    source, note = places.filed(before).get(old), notes.read(after, new)
    status_agrees = note and note.status and note.status.lifecycle is place.lifecycle
    if source and place.lifecycle and source.lifecycle is not place.lifecycle and not status_agrees:
        has_command = place.lifecycle is not Lifecycle.PROPOSED or source.lifecycle is Lifecycle.REJECTED
        advice = f"use {command(_COMMANDS[place.lifecycle])}" if has_command else "change its status first"
        raise Refused(f"a move does not change a note from {source.lifecycle} to {place.lifecycle}; {advice}")


def delete(snapshot: Snapshot, place: Place) -> Change:
    """Plan to delete a note and its companions. Refuse while an unsealed file links to the note."""
    draft, family = Draft(snapshot), companions.family(snapshot, place.path)
    for path in family:
        draft.delete(path)

    def is_mendable(path: str) -> bool:
        """Return whether the file is neither deleted too nor sealed, so that its links can be mended."""
        return path not in family and not seals.is_sealed(snapshot, path)

    references = [
        (document.path, link.span.line)
        for document, link in targets.links_to(snapshot, set(family))
        if is_mendable(document.path)
    ]
    for path, data in targets.files_mentioning(snapshot, {paths.name(place.path)}):
        if not is_mendable(path):
            continue
        for citation in citations.find_note_citations(snapshot.dialect, data, path):
            if citation.path in family and not citation.is_foreign and path in refs.source_files(snapshot):
                references.append((path, citation.span.line))
            elif citation.path in family and path != baseline.PATH:
                message = f"`{citation.path}` was deleted; remove or replace this citation"
                draft.review.append(leftovers.unrepaired_warning(path, citation.span, message))
    if references := sorted(set(references)):
        listed = listing([f"{path}:{line + 1}" for path, line in references])
        raise Refused(
            f"{place.path} is linked from {count(len(references), 'place')}; remove those links first, "
            f"or redirect them with {option('--into')}:{listed}"
        )
    prefix = snapshot.checkout.prefix
    paths_in_repository = [prefix + path for path in family]
    if prefix and (outside := git.grep_outside_project(snapshot.root, prefix, paths_in_repository)):
        listed = listing(outside)
        raise Refused(f"{place.path} is named outside {prefix}; remove those mentions first:{listed}")
    return draft.finish(f"Delete {place.path}")
