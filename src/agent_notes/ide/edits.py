"""This module plans the changes that only an editor asks for, as each goes with what the user does there."""

from collections.abc import Mapping

from msgspec import structs

from agent_notes.config.dialect import Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft, overlay_for
from agent_notes.files.disk import EntryKind
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import filing, lookup, transitions
from agent_notes.lint.rules import Fix
from agent_notes.markdown.text import Edit
from agent_notes.operations import commit
from agent_notes.operations.declaration import Context
from agent_notes.operations.writing import Write


def plan_operation(snapshot: Snapshot, operation: Write) -> Change:
    return commit.plan_and_check(operation, Context(snapshot.root, snapshot))


class EditText(Write):
    """Edit one file. If that renames headings, the links to them follow."""

    may_add_errors = True
    title: str
    path: str
    edits: tuple[Edit, ...]
    safe_fix: Fix | None = None
    """The safe fix that the edits come from, which may lose no word. Any other edit is the user's own."""

    def plan(self, context: Context) -> Change:
        draft = Draft(context.snapshot)
        before = draft.require_document(self.path)
        if fix := self.safe_fix:
            draft.edit(self.path, self.edits, replacing=fix.replaces, mechanical=fix.is_mechanical)
        else:
            draft.overwrite(self.path, self.edits)
        draft.relocation.follow_headings(before, draft.require_document(self.path))
        return draft.finish(self.title, self.path)


class FollowRenames(Write):
    """Make the changes that must go with an editor's renames, whether or not the renames are wise."""

    may_add_errors = True
    renames: dict[str, str]

    def plan(self, context: Context) -> Change:
        return filing.follow_renames(context.snapshot, self.renames)


def plan_rename_repairs(snapshot: Snapshot, renames: Mapping[str, str]) -> Change:
    """Plan what must change with an editor's renames. Some file explorers ask only after the move."""
    layout = snapshot.layout
    already_made = {old: new for old, new in renames.items() if not layout.entry(old) and layout.entry(new)}
    if not already_made:
        return plan_operation(snapshot, FollowRenames(dict(renames)))
    old_paths, folders = dict[str, str](), list[str]()
    for old, new in already_made.items():
        inside = layout.walk(new) if layout.entry(new) is EntryKind.FOLDER else ()
        for path, kind in [(new, layout.entry(new)), *inside]:
            if kind is EntryKind.FOLDER:
                folders.append(path)
            else:
                old_paths[path] = old + path.removeprefix(new)
    before_move = snapshot.after(overlay_for(snapshot, old_paths) | dict.fromkeys(folders))
    change = plan_operation(before_move, FollowRenames(dict(renames)))
    remaining = (
        structs.replace(file, old_path=file.new_path) if file.new_path in old_paths else file
        for file in change.files
    )
    files = tuple(file for file in remaining if file.is_move or file.after is not None)
    return structs.replace(change, files=files)


class MoveBack(Write):
    """Move a note to the folder that its status names."""

    may_add_errors = True
    title: str
    note: str
    home_lifecycle: Lifecycle

    def plan(self, context: Context) -> Change:
        place = lookup.find(context.snapshot, self.note)
        return transitions.move_back(context.snapshot, place, self.home_lifecycle, self.title)
