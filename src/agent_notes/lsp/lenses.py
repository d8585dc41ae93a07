"""This module serves code lenses, and the command that opens a lens's note."""

import asyncio

from lsprotocol import types

from agent_notes.ide import lenses
from agent_notes.ide.lenses import Lens
from agent_notes.lsp.reports import PREVIEW_SECONDS
from agent_notes.lsp.requests import Target, find_markdown, find_source
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import run_in_slices
from agent_notes.markdown.text import Span

OPEN = "an.open"
_SHOW_PLACES = "an.client.places"


def register(server: NotesServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)
    server.command(OPEN)(open_note)


async def code_lenses(ls: NotesServer, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    """Return the lenses of a note or a source file once it has been checked, and None for other files."""
    uri = params.text_document.uri
    if found := ls.find(uri):
        await found[0].wait_until_checked()
    if (at := find_markdown(ls, uri)) and lenses.may_have_guards(at.document):
        await at.project.code.wait_for_answer("previews", PREVIEW_SECONDS)
    if at := find_markdown(ls, uri):
        hints = at.project.hints.get(at.path, ())
        shown = lenses.note_lenses(at.snapshot, at.path, hints, at.project.code.previews)
        return [_to_code_lens(ls, at, lens) for lens in shown]
    if at := find_source(ls, uri):
        # An editor cancels this at each keystroke, and the first reading of the code must outlast that.
        return await asyncio.shield(_source_lenses(ls, at))
    return None


async def _source_lenses(ls: NotesServer, at: Target) -> list[types.CodeLens]:
    async with at.project.reading_code:
        found = await run_in_slices(lenses.source_lenses(at.snapshot, at.path))
    return [_to_code_lens(ls, at, lens) for lens in found]


def _to_code_lens(ls: NotesServer, at: Target, lens: Lens) -> types.CodeLens:
    if lens.target:
        name, arguments = OPEN, [at.project.uri(lens.target.path), lens.target.span.line]
    elif _SHOW_PLACES in ls.client.commands:
        name, arguments = _SHOW_PLACES, ["an.matches", at.project.uri(at.path), lens.line]
    else:
        name, arguments = "an.matches", [at.project.uri(at.path), lens.line]
    command = types.Command(title=lens.title, command=name, arguments=arguments)
    return types.CodeLens(range=at.mapper.range(Span.at(lens.line)), command=command)


def open_note(ls: NotesServer, uri: str, line: int = 0) -> None:
    """Have the client show a note at a line, or else tell the user its URI."""
    if not ls.client.shows_documents or not ls.find(uri):
        ls.show_message(f"The note is {uri}")
        return
    start = types.Position(line=line, character=0)
    selection = types.Range(start, start)
    ls.window_show_document(types.ShowDocumentParams(uri=uri, take_focus=True, selection=selection))
