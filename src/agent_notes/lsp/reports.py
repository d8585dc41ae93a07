"""The commands that give a list of places. docs/protocol.md gives their result."""

from typing import Any

from agent_notes.base.errors import Refused
from agent_notes.base.wording import printable
from agent_notes.ide import lenses, reports
from agent_notes.ide.reports import Report
from agent_notes.ide.updates import ReportName
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import answering, located
from agent_notes.lsp.server import NotesServer

Places = dict[str, Any]

PREVIEW_SECONDS = 10


def register(server: NotesServer) -> None:
    for handler in (review, stale, matches):
        server.command(f"an.{handler.__name__}")(answering(handler))


async def review(ls: NotesServer, uri: str) -> Places:
    return await _report(ls, uri, "review")


async def stale(ls: NotesServer, uri: str) -> Places:
    return await _report(ls, uri, "stale")


async def _report(ls: NotesServer, uri: str, name: ReportName) -> Places:
    project, _ = located(ls, uri)
    project.refresh()  # Or the buffer of a file that was just deleted would count as a new file.
    return _places(project, await project.code.report(name))


async def matches(ls: NotesServer, uri: str, line: int) -> Places:
    project, path = located(ls, uri)
    await project.code.has_answered("previews", PREVIEW_SECONDS)
    snapshot = project.session.seen_from(path)
    if not (preview := lenses.previews_in(snapshot, path, project.code.previews).get(line)):
        raise Refused(f"no guard starts at {path}:{line + 1}")
    return _places(project, reports.matches(snapshot, preview))


def _places(project: ServedProject, report: Report) -> Places:
    snapshot, places = project.session.snapshot(), []
    for entry in report.entries:
        start = project.locate(snapshot, entry.path, entry.span).range.start
        places.append(
            {
                "uri": project.uri(entry.path),
                "line": start.line,
                "column": start.character,
                "message": printable(entry.message),
                "title": printable(entry.title),
            }
        )
    return {"summary": printable(report.summary), "places": places}
