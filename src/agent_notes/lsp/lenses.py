"""Code lenses, and the command that one runs."""

import asyncio

from lsprotocol import types

from agent_notes.ide import lenses
from agent_notes.ide.lenses import Lens
from agent_notes.lsp.requests import Target, source, target
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import in_slices
from agent_notes.markdown.text import Span

_OPEN = "an.open"


def register(server: NotesServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)
    server.command(_OPEN)(open_note)


async def code_lenses(ls: NotesServer, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    if found := ls.find(uri):
        await found[0].settled()
    if at := target(ls, uri):
        return [
            _converted(at, lens)
            for lens in lenses.of_note(at.snapshot, at.path, at.project.hints.get(at.path, ()))
        ]
    if at := source(ls, uri):
        # An editor cancels this at each keystroke, and the first reading of the code must outlast that.
        return await asyncio.shield(_of_source(at))
    return None


async def _of_source(at: Target) -> list[types.CodeLens]:
    async with at.project.reading_code:
        found = await in_slices(lenses.of_source(at.snapshot, at.path))
    return [_converted(at, lens) for lens in found]


def _converted(at: Target, lens: Lens) -> types.CodeLens:
    arguments = [at.project.uri(lens.target.path), lens.target.span.line]
    command = types.Command(title=lens.title, command=_OPEN, arguments=arguments)
    return types.CodeLens(range=at.mapper.range(Span.at(lens.line)), command=command)


def open_note(ls: NotesServer, uri: str, line: int = 0) -> None:
    if not ls.client.shows_documents or not ls.find(uri):
        ls.say(f"The note is {uri}")
        return
    start = types.Position(line=line, character=0)
    ls.window_show_document(
        types.ShowDocumentParams(uri=uri, take_focus=True, selection=types.Range(start, start))
    )
