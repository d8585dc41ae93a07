"""These commands serve an editor's palette. docs/protocol.md lists their arguments and results."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import as_done
from agent_notes.documents import companions
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide import commands, delivery, on_disk, snippets, source_actions
from agent_notes.ide.edits import plan_operation
from agent_notes.lsp import editing, edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import require_project, with_error_response
from agent_notes.lsp.server import NotesServer
from agent_notes.operations.fix import Fix
from agent_notes.operations.writing import Write

Result = dict[str, Any]


def register(server: NotesServer) -> None:
    declarations = commands.declarations()
    handlers: dict[str, Any] = {name: _build_handler(declared) for name, declared in declarations.items()}
    handlers.update(classes=classes, apply=apply, finish=finish, precheck=precheck, allow=allow, start=start)
    for name, handler in handlers.items():
        server.command(f"an.{name}")(with_error_response(handler))


def _build_handler(declaration: type[Write]) -> Callable[..., Awaitable[Result]]:
    """Return the handler of the editor's command for a declared operation."""

    async def handle(ls: NotesServer, uri: str, *answers: Any) -> Result:
        """Carry out the operation on the file at `uri`, with `answers` as its other fields."""
        project, path = require_project(ls, uri)
        project.refresh()
        commands.require_possible(project.session.snapshot_for(path), declaration, path)
        operation = commands.request(declaration, path, answers)
        if isinstance(operation, Fix):
            on_disk.complete_interrupted(project.session.root)
        if operation.bypasses_editor:
            return await _write_to_disk(ls, uri, operation)
        return await _apply_in_editor(ls, uri, lambda snapshot: plan_operation(snapshot, operation))

    return handle


async def apply(ls: NotesServer, data: Any) -> Result:
    """Plan and apply the code action that `data` identifies, for a client that runs it as a command."""
    project, path = require_project(ls, data["uri"])
    return await _apply_in_editor(
        ls, data["uri"], lambda snapshot: editing.plan_action(project, snapshot, path, data)
    )


async def finish(ls: NotesServer, uri: str, name: str, edited: list[str]) -> Result:
    """Write the files of the pending change `name` that the client was not sent, after its own edit."""
    project, _ = require_project(ls, uri)
    if not project.pending_write or project.pending_write[0] != name:
        raise Refused(f"another change came between; run {command('fix')} to repair what is left")
    title = project.pending_write[1].title
    written = list(map(project.uri, edits.write_pending(project)))
    to_save = [edited_uri for edited_uri in edited if edited_uri not in written]
    return {"message": as_done(title), "uri": uri, "edited": to_save, "reload": written}


async def classes(ls: NotesServer, uri: str) -> list[str]:
    """Return the classes that a note may have in the project of `uri`."""
    return list(require_project(ls, uri)[0].session.snapshot().dialect.classes)


async def precheck(ls: NotesServer, uri: str, name: str) -> None:
    """Refuse a command that no answers could make possible, before the user is asked for them."""
    project, path = require_project(ls, uri)
    if name not in commands.declarations():
        raise CannotRun(f"`{name}` is not a command")
    declaration, snapshot = commands.declarations()[name], await edits.with_unsaved(ls, project, path)
    commands.require_possible(snapshot, declaration, path)
    if declaration.bypasses_editor and declaration.subject:
        _require_saved(project, snapshot, companions.family(snapshot, companions.main_file(snapshot, path)))


async def allow(ls: NotesServer, uri: str, line: int, note: str, reason: str) -> Result:
    """Add the comment that lets a line of a source file go against a note."""
    operation = source_actions.Allow(require_project(ls, uri)[1], line, note, reason)
    return await _apply_in_editor(ls, uri, lambda snapshot: plan_operation(snapshot, operation))


async def start(ls: NotesServer, uri: str, line: int, supersedes: str, *answers: Any) -> Result:
    """Create a note about the code at a line, which supersedes the note `supersedes` if that is given."""
    project, path = require_project(ls, uri)
    snapshot = project.session.snapshot_for(path)
    operation = source_actions.build_note_request(snapshot, path, line, supersedes, answers)
    return await _write_to_disk(ls, uri, operation)


async def _write_to_disk(ls: NotesServer, uri: str, operation: Write) -> Result:
    """Carry out an operation on disk, asking the user first if need be, and return the command's result."""
    project, path = require_project(ls, uri)
    agreed = ""
    while True:  # No lock is held while the user is asked, so after the answer the change is planned again.
        async with ls.changing:
            snapshot = await edits.with_unsaved(ls, project, path)
            change = plan_operation(snapshot, operation)
            _require_saved(project, snapshot, delivery.files_to_save_first(snapshot, operation, change))
            delivery.require_deliverable(snapshot, change)
            if (question := delivery.confirmation_question(operation, change)) in ("", agreed):
                done, advice = on_disk.perform(snapshot, operation, change)
                break
        await _confirm(ls, question)
        agreed = question
    project.refresh()
    subject = next((move.destination for move in done.moved if move.source == path), path)
    if change.subject and (not operation.subject or path in done.deleted):
        subject = change.subject
    if ls.client.shows_documents and subject != path:
        ls.window_show_document(types.ShowDocumentParams(uri=project.uri(subject), take_focus=True))
    stale = [*done.changed, *done.deleted, *(move.source for move in done.moved)]
    remarks = delivery.remarks(change, in_full=ls.client.guards_edits) if operation.subject else advice
    result = _build_result(project, [as_done(done.title), *remarks], subject, (), stale)
    if subject in done.created and (document := project.session.snapshot().document(subject)):
        result["snippet"] = snippets.with_stops(document)
    return result


def _require_saved(project: ServedProject, snapshot: Snapshot, paths: Iterable[str]) -> None:
    for path in paths:
        if project.session.is_unsaved(snapshot, path):
            raise Refused(f"{path} has unsaved changes; save it first")


async def _confirm(ls: NotesServer, question: str) -> None:
    """Ask the user a yes-or-no question, and cancel the request unless the answer is yes."""
    choices = [types.MessageActionItem(title="Yes"), types.MessageActionItem(title="No")]
    params = types.ShowMessageRequestParams(type=types.MessageType.Warning, message=question, actions=choices)
    answer = await ls.window_show_message_request_async(params)
    if not answer or answer.title != "Yes":
        raise JsonRpcException("nothing was changed", types.LSPErrorCodes.RequestCancelled)


async def _apply_in_editor(ls: NotesServer, uri: str, plan: Callable[[Snapshot], Change]) -> Result:
    """Plan a change on the unsaved text, have the editor apply it, and return the command's result."""
    if not ls.client.applies_edits:
        raise Refused("this editor takes no edits from a language server; use the `an` command")
    project, path = require_project(ls, uri)
    async with ls.changing:
        snapshot = await edits.with_unsaved(ls, project, path)
        change = plan(snapshot)
        if not change.files:
            return _build_result(project, [f"{change.title}: nothing to change"], path, (), ())
        edit = edits.prepare(ls, project, snapshot, change)
        params = types.ApplyWorkspaceEditParams(edit=edit, label=change.title)
        answer = await ls.workspace_apply_edit_async(params)
        if not answer.applied:
            project.pending_write, ls.own_renames = None, set()
            reason = answer.failure_reason or "it gave no reason"
            raise Refused(f"the editor did not apply the change: {reason}")
        written = edits.write_pending(project)
    moved = next((file.new_path for file in change.files if file.old_path == path), None) or path
    edited = [file for file in delivery.files_to_save(change) if file not in written]
    remarks = delivery.remarks(change, in_full=ls.client.guards_edits)
    return _build_result(project, [as_done(change.title), *remarks], moved, edited, written)


def _build_result(
    project: ServedProject, lines: list[str], subject: str, edited: Iterable[str], reload: Iterable[str]
) -> Result:
    """Return a command's result: its message, the file to show, and the files to save and to reload."""
    return {
        "message": "\n".join(lines),
        "uri": project.uri(subject),
        "edited": list(map(project.uri, edited)),
        "reload": list(map(project.uri, reload)),
    }
