"""The commands behind an editor's palette. docs/editors.md lists their arguments and results."""

import datetime
from collections.abc import Callable
from typing import Any

from lsprotocol import types

import agent_notes
from agent_notes.base.errors import CannotRun, Error, Refused
from agent_notes.edits.change import Change
from agent_notes.lsp import editing
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import Target, answering, as_edit, failure, target
from agent_notes.lsp.server import NotesServer
from agent_notes.operations import plans

Result = dict[str, Any]


def register(server: NotesServer) -> None:
    for command in (promote, reject, reclassify, archive, new, classes, apply):
        server.command(f"an.{command.__name__}")(command)


async def promote(ls: NotesServer, uri: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.promote(at.snapshot, [at.path]))


async def reject(ls: NotesServer, uri: str, reason: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.reject(at.snapshot, at.path, reason))


async def reclassify(ls: NotesServer, uri: str, note_class: str) -> Result:
    return await _through_editor(ls, uri, lambda at: plans.reclassify(at.snapshot, at.path, note_class))


async def apply(ls: NotesServer, data: Any) -> Result:
    """A code action, for a client that cannot resolve one."""

    def plan(_: Target) -> Change:
        action = editing.planned(ls, data)[1]
        assert action.plan
        return action.plan()

    return await _through_editor(ls, data["uri"], plan)


@answering
def archive(ls: NotesServer, uri: str) -> Result:
    """Written straight to the disk, since a format-on-save would break the seal at birth."""
    at = _note(ls, uri)
    session = at.project.session
    change = plans.archive(at.snapshot, [at.path], datetime.date.today())
    for path in (it.old_path for it in change.files):
        if path and session.is_unsaved(path):
            raise Refused(f"{path} has unsaved changes; save it, then archive")
    done = agent_notes.archive(session.root, [at.path])
    moved = next((it.destination for it in done.moved if it.source == at.path), at.path)
    return _written(ls, at.project, done, moved)


@answering
def new(ls: NotesServer, uri: str, title: str, note_class: str, lifecycle: Any) -> Result:
    project = _project(ls, uri)
    done = agent_notes.new(project.session.root, title, note_class, lifecycle=lifecycle)
    return _written(ls, project, done, done.created[0])


@answering
def classes(ls: NotesServer, uri: str) -> list[str]:
    return list(_project(ls, uri).session.snapshot().dialect.classes)


def _project(ls: NotesServer, uri: str) -> ServedProject:
    if not (found := ls.find(uri)):
        raise CannotRun("this file is in no open project")
    return found[0]


def _note(ls: NotesServer, uri: str) -> Target:
    _project(ls, uri).session.snapshot()  # Broken settings are the better message.
    if not (at := target(ls, uri, fresh=True)):
        raise Refused("this file is not a note")
    return at


async def _through_editor(ls: NotesServer, uri: str, plan: Callable[[Target], Change]) -> Result:
    try:
        at = _note(ls, uri)
        change = plan(at)
        edit = as_edit(ls, at, change)
        # Marked as a refactoring, the edit is saved by VS Code.
        metadata = types.WorkspaceEditMetadata(is_refactoring=True)
        answer = await ls.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit=edit, label=change.title, metadata=metadata)
        )
        if not answer.applied:
            raise Refused(
                f"the editor did not apply the change: {answer.failure_reason or 'it gave no reason'}"
            )
    except Error as error:
        raise failure(error) from None
    at.project.poll_soon()
    moved = next((it.new_path for it in change.files if it.old_path == at.path), None) or at.path
    return {
        "message": change.title,
        "uri": at.project.uri(moved),
        "edited": editing.to_save(at, change),
        "reload": [],
    }


def _written(ls: NotesServer, project: ServedProject, done: agent_notes.Outcome, subject: str) -> Result:
    project.refresh()
    window = ls.client_capabilities.window
    if window and window.show_document and window.show_document.support:
        ls.window_show_document(types.ShowDocumentParams(uri=project.uri(subject), take_focus=True))
    stale = [*done.changed, *(it.source for it in done.moved)]
    message = "\n".join([done.title, *done.advice])
    return {
        "message": message,
        "uri": project.uri(subject),
        "edited": [],
        "reload": list(map(project.uri, stale)),
    }
