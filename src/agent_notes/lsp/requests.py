"""What request handlers share: finding the file that is meant, and answering a refusal."""

import functools
from collections.abc import Awaitable, Callable
from typing import NamedTuple, ParamSpec, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Error, Refused
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.lsp import edits
from agent_notes.lsp.convert import Mapper
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.server import NotesServer
from agent_notes.source import files

P = ParamSpec("P")
T = TypeVar("T")


class Target(NamedTuple):
    """A readable file in a project that has notes."""

    project: ServedProject
    snapshot: Snapshot
    document: Document
    mapper: Mapper

    @property
    def path(self) -> str:
        return self.document.path


def target(server: NotesServer, uri: str) -> Target | None:
    found = server.find(uri)
    return _target(found[0], found[0].snapshot(found[1]), found[1]) if found else None


def source(server: NotesServer, uri: str) -> Target | None:
    """Like `target`, for a file of code."""
    found = server.find(uri) if server.client.wants_sources else None
    return _source(found[0], found[0].snapshot(found[1]), found[1]) if found else None


def _source(project: ServedProject, snapshot: Snapshot | None, path: str) -> Target | None:
    if (
        not snapshot
        or not files.is_source(snapshot, path)
        or not isinstance(file := snapshot.file(path), Document)
    ):
        return None
    return Target(project, snapshot, file, project.mapper(snapshot, path))


async def target_of_change(server: NotesServer, uri: str) -> Target:
    """Like `target`, but caught up with the disk and with all that is unsaved."""
    project, path = located(server, uri)
    snapshot = await edits.with_unsaved(server, project, path)
    if found := _target(project, snapshot, path) or _source(project, snapshot, path):
        return found
    problem = snapshot.problem(path) if paths.is_markdown(path) else None
    raise Refused(f"{path} {problem.cause}" if problem else "this file is not a note")


def located(server: NotesServer, uri: str) -> tuple[ServedProject, str]:
    if not (found := server.find(uri)):
        raise CannotRun("this file is in no open project")
    return found


def _target(project: ServedProject, snapshot: Snapshot | None, path: str) -> Target | None:
    document = snapshot.document(path) if snapshot and paths.is_markdown(path) else None
    return (
        Target(project, snapshot, document, project.mapper(snapshot, path)) if snapshot and document else None
    )


def answering(handler: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
    """Turns a refusal into an error response that says why."""

    @functools.wraps(handler)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await handler(*args, **kwargs)
        except Error as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None

    return answer
