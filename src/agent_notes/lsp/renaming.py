"""Renaming a heading, a file or a folder, with the links that name it."""

from lsprotocol import types

from agent_notes.base.errors import Error
from agent_notes.edits.change import Change
from agent_notes.ide import delivery, navigation
from agent_notes.ide.edits import following
from agent_notes.lsp import edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.protocol import GuardedEdit
from agent_notes.lsp.requests import answering, target, target_of_change
from agent_notes.lsp.server import NotesServer


def register(server: NotesServer) -> None:
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(rename)
    everything = types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern(glob="**/*"))
    renames = types.FileOperationRegistrationOptions(filters=[everything])
    server.feature(types.WORKSPACE_WILL_RENAME_FILES, renames)(will_rename)
    server.feature(types.WORKSPACE_DID_RENAME_FILES, renames)(did_rename)


@answering
async def prepare_rename(
    ls: NotesServer, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    if found := ls.find(params.text_document.uri):
        found[0].refresh()  # The note may have been sealed a moment ago.
    at = target(ls, params.text_document.uri)
    heading = at and navigation.renameable(at.snapshot, at.document, at.mapper.span(params.position))
    return (
        types.PrepareRenamePlaceholder(range=at.mapper.range(heading.span), placeholder=heading.title)
        if at and heading
        else None
    )


@answering
async def rename(ls: NotesServer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if not target(ls, params.text_document.uri):
        return None
    at = await target_of_change(ls, params.text_document.uri)
    change = navigation.rename(at.snapshot, at.document, at.mapper.span(params.position), params.new_name)
    edit = edits.prepare(ls, at.project, at.snapshot, change)
    at.project.awaiting = None  # Only a pair's record can be waiting, and no client reports this edit done.
    _remark(ls, change)
    return edit


async def will_rename(ls: NotesServer, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    """The editor will rename whatever we answer, so a refusal is a warning, with no edit."""
    renames: dict[ServedProject, dict[str, str]] = {}
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new and old[0] is new[0] and (old[1], new[1]) not in ls.own_renames and old[0].snapshot():
            renames.setdefault(old[0], {})[old[1]] = new[1]
    found = []
    for project, moves in renames.items():
        try:
            snapshot = await edits.with_unsaved(ls, project)
            change = following(snapshot, moves)
            found.append(edits.prepare(ls, project, snapshot, change, moved_by_editor=moves))
            _remark(ls, change)
        except Error as error:
            ls.say(f"The links were not repaired: {error}", types.MessageType.Warning)
    return _merged([edit for edit in found if edit.document_changes or edit.changes])


def _merged(found: list[types.WorkspaceEdit]) -> types.WorkspaceEdit | None:
    if not found:
        return None
    whole, *others = found
    for edit in others:
        if whole.changes and edit.changes:
            whole.changes = {**whole.changes, **edit.changes}
        if whole.document_changes and edit.document_changes:
            whole.document_changes = [*whole.document_changes, *edit.document_changes]
        if isinstance(whole, GuardedEdit) and isinstance(edit, GuardedEdit):
            whole.planned_on |= edit.planned_on
    return whole


def did_rename(ls: NotesServer, params: types.RenameFilesParams) -> None:
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new:
            old[0].poll_soon()
            if (old[1], new[1]) in ls.own_renames:
                ls.own_renames.discard((old[1], new[1]))
                continue
            try:
                edits.finish(old[0])
            except Error as error:
                ls.say(f"Not every citation was repaired: {error}", types.MessageType.Warning)


def _remark(ls: NotesServer, change: Change) -> None:
    if remarks := delivery.remarks(change):
        ls.say("\n".join(remarks))
