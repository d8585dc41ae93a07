"""The commands behind an editor's palette. docs/editors.md lists their arguments and results."""

import datetime
from collections.abc import Callable, Iterable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

import agent_notes
from agent_notes.base.errors import Refused
from agent_notes.edits.change import Change
from agent_notes.ide import delivery
from agent_notes.lsp import editing, edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import Target, answering, located, target_of_change
from agent_notes.lsp.server import NotesServer
from agent_notes.operations import plans

Result = dict[str, Any]


def register(server: NotesServer) -> None:
    commands: list[Any] = [promote, reject, reclassify, archive, new, classes, apply, finish]
    for command in commands:
        server.command(f"an.{command.__name__}")(answering(command))


async def promote(ls: NotesServer, uri: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.promote(at.snapshot, [at.path]))


async def reject(ls: NotesServer, uri: str, reason: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.reject(at.snapshot, at.path, reason))


async def reclassify(ls: NotesServer, uri: str, note_class: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.reclassify(at.snapshot, at.path, note_class))


async def apply(ls: NotesServer, data: Any) -> Result:
    """A code action that came as a command."""
    return await _through_editor(ls, data["uri"], lambda at: editing.planned(at, data))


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
        "edited": [it for it in edited if it not in written],
        "reload": written,
    }


async def archive(ls: NotesServer, uri: str) -> Result:
    """Written straight to the disk, since a format-on-save would break the seal at birth."""
    async with ls.changing:
        at = await target_of_change(ls, uri)
        session = at.project.session
        change = plans.archive(at.snapshot, [at.path], datetime.date.today())
        for path in (file.old_path for file in change.files):
            if path and session.is_unsaved(at.snapshot, path):
                raise Refused(f"{path} has unsaved changes; save it, then archive")
        delivery.check(at.snapshot, change)
        await _confirm(ls, change)
        done = agent_notes.archive(session.root, [at.path])
    moved = next((move.destination for move in done.moved if move.source == at.path), at.path)
    return _written(ls, at.project, done, moved)


async def new(ls: NotesServer, uri: str, title: str, note_class: str, lifecycle: Any) -> Result:
    project, _ = located(ls, uri)
    done = agent_notes.new(project.session.root, title, note_class, lifecycle=lifecycle)
    return _written(ls, project, done, done.created[0])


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


async def _through_editor(ls: NotesServer, uri: str, plan: Callable[[Target], Change]) -> Result:
    if not ls.client.applies_edits:
        raise Refused("this editor takes no edits from a language server; use the `an` command")
    async with ls.changing:
        at = await target_of_change(ls, uri)
        change = plan(at)
        edit = edits.prepare(ls, at.project, at.snapshot, change)
        answer = await ls.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit=edit, label=change.title)
        )
        if not answer.applied:
            at.project.awaiting, ls.own_renames = None, set()
            raise Refused(
                f"the editor did not apply the change: {answer.failure_reason or 'it gave no reason'}"
            )
        written = edits.finish(at.project)
    moved = next((file.new_path for file in change.files if file.old_path == at.path), None) or at.path
    edited = [path for path in delivery.to_save(change) if path not in written]
    return _result(
        at.project,
        [change.title, *delivery.remarks(change, in_full=ls.client.guards_edits)],
        moved,
        edited,
        written,
    )


def _written(ls: NotesServer, project: ServedProject, done: agent_notes.Outcome, subject: str) -> Result:
    project.refresh()
    if ls.client.shows_documents:
        ls.window_show_document(types.ShowDocumentParams(uri=project.uri(subject), take_focus=True))
    stale = [*done.changed, *(move.source for move in done.moved)]
    return _result(project, [done.title, *done.advice], subject, (), stale)


def _result(
    project: ServedProject, lines: list[str], subject: str, edited: Iterable[str], reload: Iterable[str]
) -> Result:
    return {
        "message": "\n".join(lines),
        "uri": project.uri(subject),
        "edited": list(map(project.uri, edited)),
        "reload": list(map(project.uri, reload)),
    }
