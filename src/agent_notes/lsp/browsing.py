"""These commands serve an editor's own list of notes. docs/protocol.md gives their results."""

from typing import Any

from msgspec import to_builtins

from agent_notes.base.steps import Steps
from agent_notes.ide import browsing, commands
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import require_project, with_error_response
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import run_in_slices

Rows = list[dict[str, Any]]


def register(server: NotesServer) -> None:
    server.command("an.list")(with_error_response(list_notes))
    server.command("an.others")(with_error_response(list_possible_successors))
    server.command("an.why")(with_error_response(list_notes_behind_file))
    server.command("an.actions")(with_error_response(list_command_names))
    server.command("an.root")(project_root_uri)


def project_root_uri(ls: NotesServer, uri: str) -> str | None:
    found = ls.find(uri)
    return found[0].uri("") if found else None


async def list_notes(ls: NotesServer, uri: str, *words: str) -> Rows:
    project, _ = await _locate_once_checked(ls, uri)
    return await _collect_rows(project, browsing.list_notes(project.session.snapshot(), " ".join(words)))


async def list_possible_successors(ls: NotesServer, uri: str) -> Rows:
    project, path = await _locate_once_checked(ls, uri)
    return await _collect_rows(project, browsing.list_possible_successors(project.session.snapshot(), path))


async def list_notes_behind_file(ls: NotesServer, uri: str, *lines: int | None) -> Rows:
    """Answer `an.why` with the notes behind a file or, if a line is given, behind that line."""
    line = lines[0] if lines else None  # pygls has no optional arguments.
    project, path = await _locate_once_checked(ls, uri)
    async with project.reading_code:
        snapshot = project.session.snapshot_for(path)
        return await _collect_rows(project, browsing.list_notes_behind(snapshot, path, line))


async def list_command_names(ls: NotesServer, uri: str) -> list[str]:
    project, path = await _locate_once_checked(ls, uri)
    return list(commands.menu(project.session.snapshot(), path))


async def _locate_once_checked(ls: NotesServer, uri: str) -> tuple[ServedProject, str]:
    """Return a URI's project and path, once the project has caught up with the disk and is checked."""
    project, path = require_project(ls, uri)
    project.refresh()
    await project.wait_until_checked()
    return project, path


async def _collect_rows(project: ServedProject, steps: Steps[list[browsing.Item]]) -> Rows:
    return [to_builtins(item) | {"uri": project.uri(item.source)} for item in await run_in_slices(steps)]
