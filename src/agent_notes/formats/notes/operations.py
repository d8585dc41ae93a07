"""The operations on notes that need nothing but the notes."""

from typing import Annotated

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.edits.change import Change
from agent_notes.formats.notes import filing, lookup, recording, scaffold, sealing, transitions
from agent_notes.formats.operation import SET_UP, Ask, Context, MoreNotes, NoteName, Write, nowhere


class Promote(Write):
    """Turn a proposal that has shipped into an implemented note, and repair every link to it.
    Then put the passages that it lists into the present tense."""

    name = "notes-promote"
    label = "Promote to Implemented"
    subject = "note"
    note: NoteName
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        return transitions.promote(context.snapshot, lookup.find_all(context.snapshot, self.note, *self.also))


class Reject(Write):
    """Reject a proposal, record why, and repair every link to it."""

    name = "notes-reject"
    label = "Reject Proposal"
    subject = "note"
    asks = (Ask("reason", "Why is this proposal rejected?"),)
    note: NoteName
    reason: Annotated[str, Meta(min_length=1, description="Why it lost, in one line.")]

    def plan(self, context: Context) -> Change:
        return transitions.reject(context.snapshot, lookup.find(context.snapshot, self.note), self.reason)


class Archive(Write):
    """Retire an implemented note and seal it. It can never be edited or moved again."""

    name = "notes-archive"
    label = "Archive Note"
    subject = "note"
    destructive = True
    bypasses_editor = True  # A format-on-save would break the seal at birth.
    note: NoteName
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        chosen = lookup.find_all(context.snapshot, self.note, *self.also)
        return transitions.archive(context.snapshot, chosen, context.now.date())


class Reclassify(Write):
    """Move a note to another class, and repair every link to it."""

    name = "notes-reclassify"
    label = "Reclassify Note"
    subject = "note"
    asks = (Ask("class", "Class", is_class=True),)
    note: NoteName
    note_class: Annotated[str, Meta(description="Such as `architecture`.")] = field(name="class")

    def plan(self, context: Context) -> Change:
        return filing.reclassify(context.snapshot, lookup.find(context.snapshot, self.note), self.note_class)


class Move(Write):
    """Rename a note, or move any other file or folder, and repair every link."""

    name = "notes-move"
    label = "Move File and Repair Links"
    subject = "source"
    asks = (Ask("to", "The new path, from the project's root", starts_as_path=True),)
    source: Annotated[str, Meta(min_length=1, description="The path from the root.")] = field(name="from")
    destination: Annotated[str, Meta(min_length=1, description="The full new path.")] = field(name="to")

    def plan(self, context: Context) -> Change:
        old, new = (paths.from_root(context.root, path) for path in (self.source, self.destination))
        return filing.move(context.snapshot, old, new, names_folder=self.destination.endswith(("/", "\\")))


class Delete(Write):
    """Remove a note with its translations. Refused while anything links to it. Ask the user first."""

    name = "notes-delete"
    label = "Delete Note"
    subject = "note"
    destructive = True
    bypasses_editor = True
    note: NoteName

    def plan(self, context: Context) -> Change:
        return filing.delete(context.snapshot, lookup.find(context.snapshot, self.note))


class Pair(Write):
    """Record that a document and its translation say the same, once you have updated both."""

    name = "notes-pair"
    label = "Record Translation as in Sync"
    subject = "file"
    bypasses_editor = True  # The record holds the hashes of the files as they are saved.
    repeatable = True
    file: Annotated[
        str, Meta(min_length=1, description="Either language's path, or a part of a note's name.")
    ]
    also: MoreNotes = ()

    def plan(self, context: Context) -> Change:
        return recording.pair(context.snapshot, [self.file, *self.also])


class Seal(Write):
    """Seal the files that are already in the archive, and resolve a merge conflict in its manifest."""

    name = "notes-seal"
    label = "Seal the Archive"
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


class Init(Write):
    """Set up the notes folder."""

    name = "notes-init"
    withheld = SET_UP
    may_add_errors = True
    preset: str | None = None
    force: bool = False

    def plan(self, context: Context) -> Change:
        return scaffold.init(context.snapshot, self.preset, context.now.date(), force=self.force)


class Migrate(Write):
    """Refresh the skeleton to this version."""

    name = "notes-migrate"
    withheld = SET_UP
    repeatable = True
    may_add_errors = True
    force: bool = False

    def plan(self, context: Context) -> Change:
        return scaffold.migrate(context.snapshot, force=self.force)
