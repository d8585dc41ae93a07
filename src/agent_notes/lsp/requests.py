"""This module helps request handlers to find the file that is meant, and to answer a refusal."""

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


def find_markdown(server: NotesServer, uri: str) -> Target | None:
    """Return the readable Markdown file at `uri`, or None if it is not one in a project with notes."""
    if not (found := server.find(uri)):
        return None
    project, path = found
    return _markdown_target(project, project.snapshot(path), path)


def find_source(server: NotesServer, uri: str) -> Target | None:
    """Return the readable source file at `uri`, or None if it is not one or source files are turned off."""
    if not server.client.wants_sources or not (found := server.find(uri)):
        return None
    project, path = found
    return _source_target(project, project.snapshot(path), path)


def _source_target(project: ServedProject, snapshot: Snapshot | None, path: str) -> Target | None:
    if snapshot and files.is_source(snapshot, path) and isinstance(file := snapshot.file(path), Document):
        return Target(project, snapshot, file, project.mapper(snapshot, path))
    return None


async def target_of_change(server: NotesServer, uri: str) -> Target:
    """Return the Markdown or source file at `uri`, caught up with the disk and unsaved text, or refuse."""
    project, path = require_project(server, uri)
    snapshot = await edits.with_unsaved(server, project, path)
    if found := _markdown_target(project, snapshot, path) or _source_target(project, snapshot, path):
        return found
    problem = snapshot.problem(path) if paths.is_markdown(path) else None
    raise Refused(f"{path} {problem.cause}" if problem else "this file is not a note")


def require_project(server: NotesServer, uri: str) -> tuple[ServedProject, str]:
    """Return the project that holds `uri` and the file's path in it, or raise `CannotRun`."""
    if not (found := server.find(uri)):
        raise CannotRun("this file is in no open project")
    return found


def _markdown_target(project: ServedProject, snapshot: Snapshot | None, path: str) -> Target | None:
    if snapshot and paths.is_markdown(path) and (document := snapshot.document(path)):
        return Target(project, snapshot, document, project.mapper(snapshot, path))
    return None


def with_error_response(handler: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
    """Wrap a handler so that a refusal becomes an error response that says why."""

    @functools.wraps(handler)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await handler(*args, **kwargs)
        except Error as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None

    return answer
