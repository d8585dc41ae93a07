"""An editor, played by pytest-lsp's client against a real `an lsp` process."""

import asyncio
import contextlib
import re
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest_lsp
from lsprotocol import types

from drivers.project import AN

PROFILES = ("neovim", "visual_studio_code")
PATIENCE = 60


class Editor:
    """Its buffers are saved as soon as a workspace edit has changed them."""

    def __init__(self, client, project):
        self.client, self.project = client, project
        self.buffers, self.version, self.codec = {}, 0, "utf-16-le"
        self.unsent, self.questions, self.capabilities = {}, [], None
        """Buffers that the server was never sent, and what it has asked the user."""
        self.answer, self.notices = "Yes", []
        """While the answer is None, a question stays open."""

    def uri(self, path):
        return (self.project / path).as_uri()

    def path(self, uri):
        return Path(url2pathname(urlparse(uri).path)).relative_to(self.project.root).as_posix()

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def open(self, path, text=None):
        self.buffers[path] = self.project.read(path) if text is None else text
        item = types.TextDocumentItem(self.uri(path), "markdown", self.version, self.buffers[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, path, text):
        self.buffers[path], self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri(path))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, path):
        del self.buffers[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def saved(self):
        """Tells the server to look at the disk now."""
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([]))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document("README.md")))

    def position(self, path, after):
        """The place just after the first `after` in an open file."""
        text = self.buffers[path]
        *above, line = text[: text.index(after) + len(after)].split("\n")
        return types.Position(len(above), len(line.encode(self.codec)) // len("a".encode(self.codec)))

    def at(self, path, after):
        return {"text_document": self.document(path), "position": self.position(path, after)}

    def shown(self, *, hints=False):
        """The diagnostics on screen, by path."""
        found = {
            uri: [it for it in items if hints is (it.severity == types.DiagnosticSeverity.Hint)]
            for uri, items in self.client.diagnostics.items()
        }
        return {self.path(uri): items for uri, items in found.items() if items}

    def rules(self, **options):
        return {path: [it.code for it in items] for path, items in self.shown(**options).items()}

    async def sees(self, expected, **options):
        await until(lambda: self.rules(**options) == expected)
        assert self.rules(**options) == expected

    async def agrees_with_verify(self):
        def shown():
            return sorted(
                (path, it.range.start.line + 1, it.code, it.message)
                for path, items in self.shown().items()
                for it in items
            )

        expected = sorted((it.path, it.line, it.rule, it.message) for it in self.project.violations())
        await until(lambda: shown() == expected)
        assert shown() == expected

    async def actions(self, path, after, only=None):
        place = types.Range(self.position(path, after), self.position(path, after))
        params = types.CodeActionParams(self.document(path), place, types.CodeActionContext([], only))
        return {it.title: it for it in await self.client.text_document_code_action_async(params)}

    async def run(self, action, *answers):
        """Returns the result of the action's command, if it has one."""
        if action.command and action.command.command == "an.client.ask":
            [call] = action.command.arguments
            assert len(answers) == len(call["asks"])
            return await self.command(call["command"], *call["arguments"], *answers)
        if action.data:
            action = await self.client.code_action_resolve_async(action)
        if action.edit:
            self.apply(action.edit)
        return action.command and await self.command(action.command.command, *action.command.arguments)

    async def command(self, name, *arguments):
        return await self.client.workspace_execute_command_async(types.ExecuteCommandParams(name, arguments))

    def apply(self, edit):
        for uri, edits in (edit.changes or {}).items():
            self.edit(self.path(uri), edits)
        for change in edit.document_changes or ():
            match change:
                case types.TextDocumentEdit():
                    self.edit(self.path(change.text_document.uri), change.edits)
                case types.CreateFile():
                    self.project.write(self.path(change.uri), "")
                case types.DeleteFile():
                    (self.project / self.path(change.uri)).unlink()
                case types.RenameFile():
                    old, new = self.path(change.old_uri), self.path(change.new_uri)
                    (self.project / new).parent.mkdir(parents=True, exist_ok=True)
                    (self.project / old).rename(self.project / new)
                    if old in self.buffers:
                        self.close(old)
                        self.open(new)

    def edit(self, path, edits):
        held = self.buffers | self.unsent
        text = held[path] if path in held else self.project.read(path)
        lines, unit = [it.encode(self.codec) for it in text.split("\n")], len("a".encode(self.codec))

        def offset(position):
            return sum(len(it) + unit for it in lines[: position.line]) + position.character * unit

        data = text.encode(self.codec)
        for it in sorted(edits, key=lambda it: offset(it.range.start), reverse=True):
            data = (
                data[: offset(it.range.start)] + it.new_text.encode(self.codec) + data[offset(it.range.end) :]
            )
        if path in self.unsent:
            self.unsent[path] = data.decode(self.codec)
            return
        self.project.write(path, data.decode(self.codec))
        if path in self.buffers:
            self.type(path, data.decode(self.codec))


def plain_drive(uri):
    """The protocol leaves the case of a drive letter to each side. The rest of the URI stays as it is."""
    return re.sub("^file:///[a-z]:", lambda found: f"file:///{found[0][-2:].upper()}", uri)


async def until(condition):
    """Waits for what the server pushes. The caller asserts, so that a failure shows the values."""
    for _ in range(PATIENCE * 50):
        if condition():
            return
        await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def editing(
    project,
    profile="visual_studio_code",
    *,
    encoding=None,
    folders=("",),
    guards=False,
    declares=None,
    cwd=None,
    **options,
):
    """`declares` may change the capabilities. A client that `guards` also shows its `unsent` buffers."""
    client = pytest_lsp.make_test_lsp_client()
    editor = Editor(client, project)
    # lsprotocol reads every code action that has a command as a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda it, _: converter.structure(
            it, types.Command if isinstance(it.get("command"), str) else types.CodeAction
        ),
    )

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params):
        editor.apply(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    @client.feature("an/unsavedBuffers")
    def unsaved_buffers(params):
        return [{"uri": editor.uri(path), "text": text} for path, text in editor.unsent.items()]

    @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    async def ask(params):
        editor.questions.append(params.message)
        await until(lambda: editor.answer)
        return next(it for it in params.actions if it.title == editor.answer)

    @client.feature("an/notice")
    def notice(params):
        editor.notices.append(params.message)

    capabilities = pytest_lsp.client_capabilities(profile)
    if declares:
        declares(capabilities)
    if encoding:
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    # As with the installed command, the working folder is not on Python's path.
    await client.start_io(AN[0], "-P", *AN[1:], "lsp", "--stdio", cwd=cwd)
    try:
        workspace = [types.WorkspaceFolder(editor.uri(it), it) for it in folders]
        result = await client.initialize_session(
            types.InitializeParams(
                capabilities,
                workspace_folders=workspace,
                initialization_options={"guardsEdits": guards, **options},
            )
        )
        editor.capabilities = result.capabilities
        editor.codec = {"utf-8": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}[
            result.capabilities.position_encoding
        ]
        yield editor
    finally:
        await asyncio.wait_for(client.shutdown_session(), PATIENCE)
        await client.stop()


async def check_faults(project, faults):
    """Each fault, made alone on a committed project, fails just its rule, in `verify` and in the editor."""
    async with editing(project) as editor:
        for rule, fault in faults.items():
            fault(project)
            assert project.rules() == [rule]
            editor.saved()
            await editor.agrees_with_verify()
            project.git("stash", "--include-untracked")
