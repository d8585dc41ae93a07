"""The commands behind an editor's own list of notes. docs/editors.md gives their results."""

from typing import Any

from msgspec import to_builtins

from agent_notes.ide import browsing
from agent_notes.lsp.requests import answering, located
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import in_slices


def register(server: NotesServer) -> None:
    server.command("an.list")(answering(list_notes))
    server.command("an.why")(answering(why))


async def list_notes(ls: NotesServer, uri: str, query: str = "") -> list[dict[str, Any]]:
    project, _ = located(ls, uri)
    await project.settled()
    found = await in_slices(browsing.listed(project.session.snapshot(), query))
    return [to_builtins(item) | {"uri": project.uri(item.source)} for item in found]


async def why(ls: NotesServer, uri: str, line: int | None = None) -> list[dict[str, Any]]:
    project, path = located(ls, uri)
    await project.settled()
    async with project.reading_code:
        found = await in_slices(browsing.behind(project.session.seen_from(path), path, line))
    return [to_builtins(item) | {"uri": project.uri(item.source)} for item in found]
