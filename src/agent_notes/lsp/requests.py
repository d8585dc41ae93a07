"""What request handlers share: finding the file that is meant, and answering a refusal."""

import functools
from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from agent_notes.base import paths
from agent_notes.base.errors import Error, Refused
from agent_notes.edits.change import Change
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.lsp import convert
from agent_notes.lsp.convert import Mapper
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.server import NotesServer

P = ParamSpec("P")
T = TypeVar("T")


class Target(NamedTuple):
    """A readable Markdown file in a project that has notes."""

    project: ServedProject
    snapshot: Snapshot
    document: Document
    mapper: Mapper

    @property
    def path(self) -> str:
        return self.document.path


def target(server: NotesServer, uri: str, *, fresh: bool = False) -> Target | None:
    """`fresh` first catches up with the disk, for a request that will change files."""
    if not (found := server.find(uri)):
        return None
    project, path = found
    if fresh:
        project.refresh()
    snapshot = project.snapshot()
    document = snapshot.document(path) if snapshot and paths.is_markdown(path) else None
    return (
        Target(project, snapshot, document, project.mapper(snapshot, path)) if snapshot and document else None
    )


def as_edit(server: NotesServer, at: Target, change: Change) -> types.WorkspaceEdit:
    """No editor applies an edit atomically, so all that can be refused is refused before this returns."""
    if at.snapshot.layout.entry(paths.JOURNAL):
        raise Refused("an earlier change was interrupted; run `an fix` to complete it")
    moves = [(it.old_path or "", it.new_path or "") for it in change.files if it.is_move]
    workspace = server.client_capabilities.workspace
    operations = workspace and workspace.workspace_edit and workspace.workspace_edit.resource_operations
    if moves and types.ResourceOperationKind.Rename not in (operations or ()):
        raise Refused("this editor cannot move files for a language server; use the `an` command")
    server.own_renames = set(moves) or server.own_renames
    return convert.workspace_edit(at.snapshot, change, at.project.encoding, at.project.identify)


def failure(error: Error) -> JsonRpcException:
    return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed)


def answering(handler: Callable[P, T]) -> Callable[P, T]:
    """Turns a refusal into an error response that says why."""

    @functools.wraps(handler)
    def answer(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return handler(*args, **kwargs)
        except Error as error:
            raise failure(error) from None

    return answer
