"""This module renames a heading, and repairs the links to a renamed heading, file or folder."""

from lsprotocol import types

from agent_notes.base.errors import Error
from agent_notes.edits.change import Change
from agent_notes.ide import delivery, navigation
from agent_notes.ide.edits import plan_rename_repairs
from agent_notes.lsp import edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.protocol import GuardedEdit
from agent_notes.lsp.requests import find_markdown, target_of_change, with_error_response
from agent_notes.lsp.server import NotesServer


def register(server: NotesServer) -> None:
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(rename)
    everything = types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern(glob="**/*"))
    renames = types.FileOperationRegistrationOptions(filters=[everything])
    server.feature(types.WORKSPACE_WILL_RENAME_FILES, renames)(will_rename)
    server.feature(types.WORKSPACE_DID_RENAME_FILES, renames)(did_rename)


@with_error_response
async def prepare_rename(
    ls: NotesServer, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    if found := ls.find(params.text_document.uri):
        found[0].refresh()  # The note may have been sealed a moment ago.
    at = find_markdown(ls, params.text_document.uri)
    heading = at and navigation.heading_to_rename(at.snapshot, at.document, at.mapper.span(params.position))
    if not at or not heading:
        return None
    return types.PrepareRenamePlaceholder(range=at.mapper.range(heading.span), placeholder=heading.title)


@with_error_response
async def rename(ls: NotesServer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    """Return the edit that rewords the heading at the cursor, and repairs the links to it."""
    if not find_markdown(ls, params.text_document.uri):
        return None
    at = await target_of_change(ls, params.text_document.uri)
    change = navigation.rename(at.snapshot, at.document, at.mapper.span(params.position), params.new_name)
    edit = edits.prepare(ls, at.project, at.snapshot, change)
    # Only a pair's record can be waiting, and no client reports this edit done.
    at.project.pending_write = None
    _show_remarks(ls, change)
    return edit


async def will_rename(ls: NotesServer, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    """Return the edit that repairs links, or None. The editor renames anyway, so a refusal only warns."""
    renames: dict[ServedProject, dict[str, str]] = {}
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new:
            (project, old_path), (new_project, new_path) = old, new
            if project is new_project and (old_path, new_path) not in ls.own_renames and project.snapshot():
                renames.setdefault(project, {})[old_path] = new_path
    workspace_edits = []
    for project, moves in renames.items():
        try:
            snapshot = await edits.with_unsaved(ls, project)
            change = plan_rename_repairs(snapshot, moves)
            workspace_edits.append(edits.prepare(ls, project, snapshot, change, moved_by_editor=moves))
            _show_remarks(ls, change)
        except Error as error:
            ls.show_message(f"The links were not repaired: {error}", types.MessageType.Warning)
    return _merge_edits([edit for edit in workspace_edits if edit.document_changes or edit.changes])


def _merge_edits(workspace_edits: list[types.WorkspaceEdit]) -> types.WorkspaceEdit | None:
    if not workspace_edits:
        return None
    whole, *others = workspace_edits
    for edit in others:
        if whole.changes and edit.changes:
            whole.changes = {**whole.changes, **edit.changes}
        if whole.document_changes and edit.document_changes:
            whole.document_changes = [*whole.document_changes, *edit.document_changes]
        if isinstance(whole, GuardedEdit) and isinstance(edit, GuardedEdit):
            whole.planned_on |= edit.planned_on
    return whole


def did_rename(ls: NotesServer, params: types.RenameFilesParams) -> None:
    """Write the repairs that the client was not sent, once it has renamed the files."""
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new:
            (project, old_path), (_, new_path) = old, new
            project.poll_soon()
            if (old_path, new_path) in ls.own_renames:
                ls.own_renames.discard((old_path, new_path))
                continue
            try:
                edits.write_pending(project)
            except Error as error:
                ls.show_message(f"Not every citation was repaired: {error}", types.MessageType.Warning)


def _show_remarks(ls: NotesServer, change: Change) -> None:
    if remarks := delivery.remarks(change):
        ls.show_message("\n".join(remarks))
