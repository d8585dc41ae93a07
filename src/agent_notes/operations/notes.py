"""The operations that move, retire and record notes, and those that write the notes folder's skeleton."""

import os
from typing import Annotated, ClassVar

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, seals
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import (
    filing,
    lookup,
    places,
    recording,
    scaffold,
    sealing,
    status,
    succession,
    superseding,
    transitions,
)
from agent_notes.formats.notes import note as notes
from agent_notes.operations.declaration import Context, NoteName, Shell, nowhere
from agent_notes.operations.writing import FOR_PEOPLE, Ask, MoreNotes, Write

OldPath = Annotated[str, Meta(min_length=1, description="A path, or a part of a note's name.")]
NewPath = Annotated[str, Meta(min_length=1, description="The new path, or a folder.")]
MergedInto = Annotated[str, Meta(description="The note that now holds its text, and gets its links.")]
Side = Annotated[str, Meta(min_length=1, description="Either language's path, or a part of a note's name.")]

_IN_FORCE = (Lifecycle.IMPLEMENTED, Lifecycle.PROPOSED)
_ACTIVE = (*_IN_FORCE, Lifecycle.REJECTED)
_SLASH = lazy_regex(r"[/\\]")


class _OnNote(Write):
    """An operation on one note, which an editor lists in that note's menu."""

    subject: ClassVar[str | None] = "note"
    goal: ClassVar[Lifecycle | None] = None
    """The lifecycle that the operation moves the note to."""
    moves: ClassVar[bool] = True
    """Whether the operation takes the note from its place, which is never done to a decision record."""

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        """Return why the file is no note that this operation applies to, or None if it is one."""
        main = companions.main_file(snapshot, path)
        place = places.candidates(snapshot).get(main) or places.records(snapshot).get(main)
        if not place:
            return f"{path} is not a note"
        if place.is_record and cls.moves:
            return lookup.why_unmovable(snapshot, path)
        if problem := snapshot.problem(place.path):
            return f"{place.path} {problem.cause}"
        if cls.goal:
            return transitions.find_obstacle(snapshot, place, cls.goal)
        if place.lifecycle not in cls.lifecycles:
            return f"{place.path} is {place.lifecycle or 'misplaced'}, so this does not apply to it"
        return None


class Promote(_OnNote):
    """Turn a proposal that has shipped into an implemented note, and repair every link to it.
    Then put the passages that it lists into the present tense."""

    name = "notes-promote"
    label = "Promote to Implemented"
    lifecycles = (Lifecycle.PROPOSED,)
    goal = Lifecycle.IMPLEMENTED
    note: NoteName
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        chosen = lookup.find_all(context.snapshot, [self.note, *self.also], [Lifecycle.PROPOSED])
        return transitions.promote(context.snapshot, chosen)


class Reject(_OnNote):
    """Reject a proposal, record why, and repair every link to it."""

    name = "notes-reject"
    label = "Reject Proposal"
    lifecycles = (Lifecycle.PROPOSED,)
    goal = Lifecycle.REJECTED
    asks = (Ask("reason", "Why is this proposal rejected?"),)
    note: NoteName
    reason: Annotated[str, Meta(min_length=1, description="Why it lost, in one line.")]
    also: MoreNotes = ()

    @classmethod
    def answered_requests(cls, snapshot: Snapshot, path: str) -> dict[str, Write]:
        return {cls.label: cls(path, status.UNGIVEN_REASON)}

    def plan(self, context: Context) -> Change:
        chosen = lookup.find_all(context.snapshot, [self.note, *self.also], [Lifecycle.PROPOSED])
        return transitions.reject(context.snapshot, chosen, self.reason)


class Reopen(_OnNote):
    """Make a rejection a proposal again. It keeps the reason why it was rejected."""

    name = "notes-reopen"
    label = "Reopen Rejected Note"
    lifecycles = (Lifecycle.REJECTED,)
    goal = Lifecycle.PROPOSED
    note: NoteName

    def plan(self, context: Context) -> Change:
        place = lookup.find_filed(context.snapshot, self.note, [Lifecycle.REJECTED])
        return transitions.reopen(context.snapshot, place)


class Supersede(_OnNote):
    """Record that a newer decision replaces an older one, with a link in each."""

    name = "notes-supersede"
    label = "Mark as Superseded"
    lifecycles = _IN_FORCE
    moves = False
    asks = (Ask("by", "The note that replaces this one", is_note=True),)
    note: NoteName
    by: NoteName
    partial: Annotated[bool, Meta(description="The rest of the old decision stays in force.")] = False

    def plan(self, context: Context) -> Change:
        old, new = (lookup.find(context.snapshot, name, _IN_FORCE) for name in (self.note, self.by))
        return superseding.supersede(context.snapshot, old, new, is_partial=self.partial)


class SupersedePartly(Supersede):
    """Record that a newer decision replaces a part of an older one."""

    name = "notes-supersede-partly"
    label = "Mark as Superseded in Part"
    withheld: ClassVar = {Shell.AGENT: "`notes-supersede` takes `partial`. Only an editor has no flags."}
    asks = (Ask("by", "The note that replaces a part of this one", is_note=True),)
    partial: bool = True


class Withdraw(_OnNote):
    """Take back a supersession, in both notes. The older decision is then in force again."""

    name = "notes-withdraw"
    label = "Withdraw Supersession"
    moves = False
    lifecycles = _ACTIVE
    withheld: ClassVar = {Shell.AGENT: "It is two lines, which an agent removes as it edits any text."}
    may_add_errors = True  # The older note's guards are in force again.
    note: NoteName
    by: NoteName | None = None

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        note = notes.read(snapshot, path)
        if note and not any(succession.claims(note)):
            return f"{path} does not say that it is superseded, or that it supersedes a note"
        return super().obstacle(snapshot, path)

    def plan(self, context: Context) -> Change:
        snapshot = context.snapshot
        by = lookup.find(snapshot, self.by).path if self.by else None
        return superseding.take_back(snapshot, lookup.find(snapshot, self.note).path, by)


class Archive(_OnNote):
    """Retire an implemented note and seal it. It can never be edited or moved again."""

    name = "notes-archive"
    label = "Archive Note"
    lifecycles = (Lifecycle.IMPLEMENTED,)
    goal = Lifecycle.ARCHIVED
    finality = "An archived note is history, and cannot be brought back or edited."
    destructive = True
    bypasses_editor = True  # A format-on-save would break the seal at birth.
    note: NoteName
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        chosen = lookup.find_all(context.snapshot, [self.note, *self.also], [Lifecycle.IMPLEMENTED])
        return transitions.archive(context.snapshot, chosen, context.now.date())


class Reclassify(_OnNote):
    """Move a note to another class, and repair every link to it."""

    name = "notes-reclassify"
    label = "Reclassify Note"
    lifecycles = _ACTIVE
    asks = (Ask("class", "Class", is_class=True),)
    note: NoteName
    note_class: Annotated[str, Meta(description="Such as `architecture`.")] = field(name="class")

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        return super().obstacle(snapshot, path) if snapshot.dialect.classes else "this project has no classes"

    @classmethod
    def answered_requests(cls, snapshot: Snapshot, path: str) -> dict[str, Write]:
        class_folders = places.candidates(snapshot)[path].folders[1:]
        others = (other for other in snapshot.dialect.classes if (other,) != class_folders)
        return {f"Reclassify as {other}": cls(path, other) for other in others}

    def plan(self, context: Context) -> Change:
        place = lookup.find_filed(context.snapshot, self.note, lookup.UNSEALED)
        return filing.reclassify(context.snapshot, place, self.note_class)


class Move(Write):
    """Rename a note, or move any other file or folder, and repair every link."""

    name = "notes-move"
    label = "Move File and Repair Links"
    subject = "source"
    asks = (Ask("to", "The new path, from the project's root", starts_as_path=True),)
    source: OldPath = field(name="from")
    destination: NewPath = field(name="to")

    @classmethod
    def obstacle(cls, snapshot: Snapshot, path: str) -> str | None:
        if seals.is_sealed(snapshot, path):
            return f"{path} is sealed in the archive, and cannot be moved"
        return None

    def plan(self, context: Context) -> Change:
        return self._plan_from(context.snapshot, context.root)

    def _plan_from(self, snapshot: Snapshot, folder: str) -> Change:
        """Plan the move, with relative paths starting from the absolute `folder`.

        A source with no slash, that exists neither there nor in the root, is a part of a note's name. A
        destination with no slash, that is no folder, is then that note's new name.
        """
        if not self.destination:
            raise CannotRun("the destination is empty; name a path or a folder")
        old = paths.from_root(snapshot.root, os.path.join(folder, self.source))
        new = paths.from_root(snapshot.root, os.path.join(folder, self.destination))
        exists = any(map(snapshot.layout.entry, (old, self.source)))
        if old and not exists and not _SLASH.search(self.source):
            try:
                old = lookup.find(snapshot, self.source, lookup.UNSEALED).path
            except Refused as refusal:
                raise Refused(f"{self.source} does not exist, and {refusal}") from None
            if not _SLASH.search(self.destination) and not snapshot.is_folder(new):
                new = filing.renamed_path(snapshot, old, self.destination)
        return filing.move(snapshot, old, new, names_folder=self.destination.endswith(("/", "\\")))


class MoveFromFolder(Move):
    """This is `Move` for a caller with a working directory. It has no name of its own, and so is no tool."""

    start: str

    def plan(self, context: Context) -> Change:
        return self._plan_from(context.snapshot, os.path.join(context.root, self.start))


class Delete(_OnNote):
    """Remove a note with its translations. Refused while anything links to it, unless it was merged
    `into` another. Ask the user first."""

    name = "notes-delete"
    label = "Delete Note"
    lifecycles = _ACTIVE
    finality = "Its files are deleted, and the editor cannot undo that."
    destructive = True
    bypasses_editor = True
    note: NoteName
    into: MergedInto | None = None

    def plan(self, context: Context) -> Change:
        snapshot = context.snapshot
        old = lookup.find_filed(snapshot, self.note, lookup.UNSEALED)
        if self.into is None:
            return filing.delete(snapshot, old)
        return superseding.merge(snapshot, old, lookup.find_filed(snapshot, self.into, lookup.UNSEALED))


class Merge(Delete):
    """Remove a note that was merged into another, and redirect what named it."""

    name = "notes-merge"
    label = "Delete Note, Merged into Another"
    withheld: ClassVar = {Shell.AGENT: "`notes-delete` takes `into`. Only an editor must know what to ask."}
    asks = (Ask("into", "The note that now holds this one's text", is_note=True),)


class Pair(Write):
    """Record that a document and its translation say the same, once you have updated both."""

    name = "notes-pair"
    label = "Record Translation as in Sync"
    subject = "file"
    bypasses_editor = True  # The record holds the hashes of the files as they are saved.
    repeatable = True
    file: Side
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        return recording.pair(context.snapshot, [self.file, *self.also])


class Seal(Write):
    """Seal the files that are already in the archive, and resolve a merge conflict in its manifest."""

    name = "notes-seal"
    label = "Seal the Archive"
    finality = "A sealed file can never be edited, moved or deleted."
    destructive = True
    bypasses_editor = True

    def plan(self, context: Context) -> Change:
        return sealing.seal(context.snapshot)


class AmendSeal(Write):
    """Renew one edited file's seal, and record why."""

    name = "notes-amend"
    withheld = nowhere("To change history is a person's decision, and is meant to take a deliberate step.")
    file: str
    reason: str

    def plan(self, context: Context) -> Change:
        path = paths.from_root(context.root, self.file)
        return sealing.amend(context.snapshot, path, self.reason, context.now.date())


class Migrate(Write):
    """Refresh the skeleton to this version."""

    name = "notes-migrate"
    label = "Refresh the Skeleton"
    withheld = FOR_PEOPLE
    bypasses_editor = True
    repeatable = True
    may_add_errors = True
    force: bool = False

    def plan(self, context: Context) -> Change:
        return scaffold.migrate(context.snapshot, force=self.force)
