"""This module holds the server's state: which projects it serves, and which documents are open in them."""

import asyncio
import logging
import os
from typing import Any

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from agent_notes.base import paths, spelling
from agent_notes.base.version import VERSION
from agent_notes.ide import commands
from agent_notes.lsp.client import Client
from agent_notes.lsp.project import OpenDocument, ServedProject
from agent_notes.lsp.protocol import Protocol, converter

_CLIENT_POLL_SECONDS = 2

logger = logging.getLogger(__name__)


class NotesServer(LanguageServer):
    protocol: Protocol

    def __init__(self, root: str | None) -> None:
        # pygls applies incremental changes by `str.splitlines`, which a form feed or U+2028 throws off.
        sync = types.TextDocumentSyncKind.Full
        super().__init__(
            "an", VERSION, text_document_sync_kind=sync, protocol_cls=Protocol, converter_factory=converter
        )
        self.protocol.on_change = self.on_edit
        self.projects: dict[str, ServedProject] = {}
        self.client = Client()
        self.changing = asyncio.Lock()
        """This is held from the planning of a command's change until the client has applied it."""
        self.own_renames: set[tuple[str, str]] = set()
        """The renames in the edit that we last sent, which the editor will ask us about again."""
        self._fixed_root = root
        self._documents: dict[str, tuple[ServedProject, str]] = {}
        self._client_watch: asyncio.Task[None] | None = None

    def begin(self, params: types.InitializeParams) -> None:
        """Record the client's capabilities, and arrange to exit when its process ends."""
        self.client = Client.from_params(params)
        if self.client.names_commands:
            spelling.use_editors_names(commands.names_in(self.client.names_commands))
        # A client in another container has a process that we never see, and so must not miss.
        if params.process_id and psutil.pid_exists(params.process_id):
            self._client_watch = asyncio.create_task(_exit_when_client_ends(params.process_id))

    def show_message(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(type=kind, message=message))

    def report_server_error(self, error: Exception, source: Any) -> None:
        if not isinstance(error, JsonRpcException) or error.code != types.LSPErrorCodes.RequestFailed:
            logger.error("%s %s", error, getattr(error, "data", None) or "")

    def sync_projects(self) -> None:
        """Serve the project of each workspace folder and of each open document, and no other."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        if self._fixed_root:
            client_roots = [self._fixed_root]
        else:
            client_roots = [_find_project_root(folder) or folder for folder in map(_fs_path, uris) if folder]
            opened = (_fs_path(document.uri) for document in self.workspace.text_documents.values())
            around_opened = (_find_project_root(os.path.dirname(file)) for file in opened if file)
            client_roots += filter(None, around_opened)
        wanted = {paths.real(folder): os.path.abspath(folder) for folder in reversed(client_roots)}
        for root in self.projects.keys() - wanted.keys():
            self.projects.pop(root).stop()
        for root in wanted.keys() - self.projects.keys():
            self.projects[root] = ServedProject(self, self.client, root, wanted[root])
        for document in list(self.workspace.text_documents.values()):
            if self._documents.get(document.uri) != (found := self.find(document.uri)):
                self.on_close(document.uri)
                if found:
                    self._documents[document.uri] = found
                    self.on_edit(document.uri, document.version or 0, document.source)

    def find(self, uri: str, *, follow: bool = True) -> tuple[ServedProject, str] | None:
        """Return a file's project and its path there, or None. `follow` resolves symlinks first."""
        if not (file := _fs_path(uri)):
            return None
        for root in sorted(self.projects, key=len, reverse=True):
            path = paths.from_root(root, paths.real(file) if follow else file)
            if not paths.leaves_root(path):
                return self.projects[root], path
        return None

    def on_edit(self, uri: str, version: int, text: str) -> None:
        if found := self._documents.get(uri):
            found[0].on_edit(found[1], OpenDocument(uri, version), text)

    def on_close(self, uri: str) -> None:
        if found := self._documents.pop(uri, None):
            found[0].on_close(found[1])


async def _exit_when_client_ends(client_pid: int) -> None:
    while psutil.pid_exists(client_pid):
        await asyncio.sleep(_CLIENT_POLL_SECONDS)
    os._exit(1)


def _fs_path(uri: str) -> str | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return path if path and "\0" not in path else None


def _find_project_root(folder: str) -> str | None:
    """Return the root of the project around a folder, in the client's spelling if that has one for it."""
    root = paths.project_around(folder)
    ancestors = paths.ancestors(os.path.abspath(folder))
    return next((above for above in ancestors if paths.real(above) == root), root)


def register(server: NotesServer) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.begin(params)

    @server.feature(types.INITIALIZED)
    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def sync_folders(params: types.InitializedParams | types.DidChangeWorkspaceFoldersParams) -> None:
        server.sync_projects()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.on_close(params.text_document.uri)
        server.sync_projects()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        server.on_close(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def poll_soon(params: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
        for project in server.projects.values():
            project.poll_soon()
