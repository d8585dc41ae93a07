"""The commands behind an editor's own list of notes. docs/protocol.md gives their results."""

from typing import Any

from msgspec import to_builtins

from agent_notes.base.steps import Steps
from agent_notes.ide import browsing, commands
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import answering, located
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import in_slices

Rows = list[dict[str, Any]]


def register(server: NotesServer) -> None:
    server.command("an.list")(answering(list_notes))
    server.command("an.others")(answering(others))
    server.command("an.why")(answering(why))
    server.command("an.actions")(answering(actions))
    server.command("an.root")(root)


def root(ls: NotesServer, uri: str) -> str | None:
    found = ls.find(uri)
    return found[0].uri("") if found else None


async def list_notes(ls: NotesServer, uri: str, *words: str) -> Rows:
    project, _ = await _caught_up(ls, uri)
    return await _rows(project, browsing.listed(project.session.snapshot(), " ".join(words)))


async def others(ls: NotesServer, uri: str) -> Rows:
    project, path = await _caught_up(ls, uri)
    return await _rows(project, browsing.others(project.session.snapshot(), path))


async def why(ls: NotesServer, uri: str, *lines: int | None) -> Rows:
    line = lines[0] if lines else None  # pygls has no optional arguments.
    project, path = await _caught_up(ls, uri)
    async with project.reading_code:
        return await _rows(project, browsing.behind(project.session.seen_from(path), path, line))


async def actions(ls: NotesServer, uri: str) -> list[str]:
    project, path = await _caught_up(ls, uri)
    return list(commands.menu(project.session.snapshot(), path))


async def _caught_up(ls: NotesServer, uri: str) -> tuple[ServedProject, str]:
    project, path = located(ls, uri)
    project.refresh()
    await project.settled()
    return project, path


async def _rows(project: ServedProject, steps: Steps[list[browsing.Item]]) -> Rows:
    return [to_builtins(item) | {"uri": project.uri(item.source)} for item in await in_slices(steps)]
