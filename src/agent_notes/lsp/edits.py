"""This module turns a change into an edit that the client can apply, and writes the rest to disk."""

import uuid
from collections.abc import Collection, Sequence

from lsprotocol import types

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import encodable
from agent_notes.edits import journal
from agent_notes.edits.change import Change, FileChange
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide import delivery
from agent_notes.lsp.client import Client
from agent_notes.lsp.convert import Mapper
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.protocol import GuardedEdit
from agent_notes.lsp.server import NotesServer
from agent_notes.markdown import text

Step = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


async def with_unsaved(server: NotesServer, project: ServedProject, path: str = "") -> Snapshot:
    """Return the snapshot to plan a change on: the current disk, with all the client's buffers over it."""
    buffers = {}
    if server.client.guards_edits:
        for buffer in await server.protocol.send_request_async("an/unsavedBuffers", {}) or ():
            if (found := server.find(buffer["uri"])) and found[0] is project:
                buffers[found[1]] = buffer["text"]
    project.refresh()
    return project.session.with_unsaved(project.session.snapshot_for(path), buffers)


def prepare(
    server: NotesServer,
    project: ServedProject,
    snapshot: Snapshot,
    change: Change,
    moved_by_editor: Collection[str] = (),
) -> types.WorkspaceEdit:
    """Return the client's part of `change` as an edit, and keep any rest for `write_pending`."""
    client = server.client
    delivery.require_deliverable(snapshot, change)
    sent, written = (change.files, []) if client.guards_edits else delivery.split(change, project.open)
    moves = [(file.old_path or "", file.new_path or "") for file in sent if file.is_move]
    moves = [(old, new) for old, new in moves if not any(paths.within(old, top) for top in moved_by_editor)]
    steps = _build_steps(client, project, snapshot, sent, moves)
    if not delivery.is_local(change):
        project.pending_write = (uuid.uuid4().hex, Change(change.title, tuple(written))) if written else None
        project.session.recent.append(Change(change.title, change.files))
    server.own_renames = set(moves) or server.own_renames
    if client.guards_edits:
        edited = (file for file in sent if file.old_path and file.after is not None)
        digests = {project.uri(file.old_path or ""): delivery.digest(file.before or b"") for file in edited}
        return GuardedEdit(document_changes=steps, planned_on=digests)
    if client.takes_document_changes:
        return types.WorkspaceEdit(document_changes=steps)
    changes = {
        step.text_document.uri: [edit for edit in step.edits if isinstance(edit, types.TextEdit)]
        for step in steps
        if isinstance(step, types.TextDocumentEdit)
    }
    return types.WorkspaceEdit(changes=changes)


def write_pending(project: ServedProject) -> list[str]:
    """Write the files that the client was not sent, once it has applied its edit, and return their paths."""
    awaiting, project.pending_write = project.pending_write, None
    if awaiting:
        with journal.locked(project.session.root):
            journal.recover(project.session.root)
            journal.apply(project.session.root, awaiting[1], "")
    project.poll_soon()
    return [file.new_path or "" for file in awaiting[1].files] if awaiting else []


def _build_steps(
    client: Client,
    project: ServedProject,
    snapshot: Snapshot,
    files: Sequence[FileChange],
    moves: list[tuple[str, str]],
) -> list[Step]:
    """Return the steps of a workspace edit, or refuse if the client cannot do one of them.

    Text edits go first, under the old names, and renames after them. VS Code asks for link repair in the
    middle of any rename, ours too, and Neovim saves a file as it renames it. Both need the final text.
    """
    steps: list[Step] = []
    for file in sorted(files, key=lambda file: not file.is_move):
        document = project.versioned_identifier(file.old_path or file.new_path or "")
        if not file.old_path:
            steps.append(types.CreateFile(uri=document.uri))
        if edits := _text_edits(file, project.encoding):
            steps.append(types.TextDocumentEdit(text_document=document, edits=edits))
    new_folders = {paths.parent(new) for _, new in moves if not snapshot.exists(paths.parent(new))}
    if not client.guards_edits and {"create", "delete"} <= client.file_operations:
        for folder in sorted(new_folders):  # Helix makes no folder for a rename, but does for a new file.
            placeholder = project.uri(f"{folder}/.an-placeholder")
            steps += [types.CreateFile(uri=placeholder), types.DeleteFile(uri=placeholder)]
    steps += (types.RenameFile(old_uri=project.uri(old), new_uri=project.uri(new)) for old, new in moves)
    steps += (types.DeleteFile(uri=project.uri(file.old_path or "")) for file in files if not file.new_path)
    needed = {step.kind for step in steps if not isinstance(step, types.TextDocumentEdit)}
    if missing := needed - client.file_operations:
        raise Refused(f"this editor cannot {min(missing)} files for a language server; use the `an` command")
    return steps


def _text_edits(file: FileChange, encoding: str) -> list[types.TextEdit]:
    try:
        edits, newline = file.edits(), text.newline(file.before or b"")
    except UnicodeDecodeError:
        path = encodable(file.old_path or "")
        raise Refused(f"{path} must change too but is not UTF-8; save it as UTF-8 first") from None
    mapper = Mapper(file.before, encoding)
    return [types.TextEdit(mapper.range(edit.span), edit.text.replace("\n", newline)) for edit in edits]
