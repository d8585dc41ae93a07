"""The commands behind an editor's palette. docs/editors.md lists their arguments and results."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from agent_notes.base.errors import Refused
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.operation import Write
from agent_notes.ide import commands, delivery
from agent_notes.ide.edits import planned
from agent_notes.lsp import editing, edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import answering, located
from agent_notes.lsp.server import NotesServer
from agent_notes.operations import commit

Result = dict[str, Any]


def register(server: NotesServer) -> None:
    handlers: dict[str, Any] = {
        name: _handler(declared) for name, declared in commands.declarations().items()
    }
    handlers.update(classes=classes, apply=apply, finish=finish)
    for name, handler in handlers.items():
        server.command(f"an.{name}")(answering(handler))


def _handler(declaration: type[Write]) -> Callable[..., Awaitable[Result]]:
    async def handle(ls: NotesServer, uri: str, *answers: Any) -> Result:
        operation = commands.request(declaration, located(ls, uri)[1], answers)
        if operation.bypasses_editor:
            return await _through_disk(ls, uri, operation)
        return await _through_editor(ls, uri, lambda snapshot: planned(snapshot, operation))

    return handle


async def apply(ls: NotesServer, data: Any) -> Result:
    """A code action that came as a command."""
    project, path = located(ls, data["uri"])
    return await _through_editor(
        ls, data["uri"], lambda snapshot: editing.planned(project, snapshot, path, data)
    )


async def finish(ls: NotesServer, uri: str, name: str, edited: list[str]) -> Result:
    """Follows a code action's edit, to write the files that the client was not sent."""
    project, _ = located(ls, uri)
    if not project.awaiting or project.awaiting[0] != name:
        raise Refused("another change came between; run `an fix` to repair what is left")
    title = project.awaiting[1].title
    written = list(map(project.uri, edits.finish(project)))
    return {
        "message": title,
        "uri": uri,
        "edited": [edited_uri for edited_uri in edited if edited_uri not in written],
        "reload": written,
    }


async def _through_disk(ls: NotesServer, uri: str, operation: Write) -> Result:
    project, path = located(ls, uri)
    async with ls.changing:
        snapshot = await edits.with_unsaved(ls, project, path)
        change = planned(snapshot, operation)
        for concerned in delivery.to_be_saved_first(snapshot, change):
            if project.session.is_unsaved(snapshot, concerned):
                raise Refused(f"{concerned} has unsaved changes; save it first")
        delivery.check(snapshot, change)
        await _confirm(ls, change)
        done = commit.perform(project.session.root, operation, yes=bool(change.losses))
    project.refresh()
    subject = next((move.destination for move in done.moved if move.source == path), path)
    subject = done.created[0] if done.created and not operation.subject and change.subject else subject
    if ls.client.shows_documents and subject != path:
        ls.window_show_document(types.ShowDocumentParams(uri=project.uri(subject), take_focus=True))
    stale = [*done.changed, *done.deleted, *(move.source for move in done.moved)]
    remarks = delivery.remarks(change, in_full=ls.client.guards_edits) if operation.subject else change.advice
    return _result(project, [done.title, *remarks], subject, (), stale)


async def classes(ls: NotesServer, uri: str) -> list[str]:
    return list(located(ls, uri)[0].session.snapshot().dialect.classes)


async def _confirm(ls: NotesServer, change: Change) -> None:
    if change.cautions:
        question = types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=" ".join([*change.cautions, f"{change.title} anyway?"]),
            actions=[types.MessageActionItem(title="Yes"), types.MessageActionItem(title="No")],
        )
        answer = await ls.window_show_message_request_async(question)
        if not answer or answer.title != "Yes":
            raise JsonRpcException("nothing was changed", types.LSPErrorCodes.RequestCancelled)


async def _through_editor(ls: NotesServer, uri: str, plan: Callable[[Snapshot], Change]) -> Result:
    if not ls.client.applies_edits:
        raise Refused("this editor takes no edits from a language server; use the `an` command")
    project, path = located(ls, uri)
    async with ls.changing:
        snapshot = await edits.with_unsaved(ls, project, path)
        change = plan(snapshot)
        if not change.files:
            return _result(project, [f"{change.title}: nothing to change"], path, (), ())
        edit = edits.prepare(ls, project, snapshot, change)
        answer = await ls.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit=edit, label=change.title)
        )
        if not answer.applied:
            project.awaiting, ls.own_renames = None, set()
            raise Refused(
                f"the editor did not apply the change: {answer.failure_reason or 'it gave no reason'}"
            )
        written = edits.finish(project)
    moved = next((file.new_path for file in change.files if file.old_path == path), None) or path
    edited = [file for file in delivery.to_save(change) if file not in written]
    return _result(
        project,
        [change.title, *delivery.remarks(change, in_full=ls.client.guards_edits)],
        moved,
        edited,
        written,
    )


def _result(
    project: ServedProject, lines: list[str], subject: str, edited: Iterable[str], reload: Iterable[str]
) -> Result:
    return {
        "message": "\n".join(lines),
        "uri": project.uri(subject),
        "edited": list(map(project.uri, edited)),
        "reload": list(map(project.uri, reload)),
    }
