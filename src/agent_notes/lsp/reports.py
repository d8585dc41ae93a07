"""These commands give a list of places. docs/protocol.md gives their result."""

from typing import Any

from agent_notes.base.errors import Refused
from agent_notes.base.wording import printable
from agent_notes.ide import lenses, reports
from agent_notes.ide.reports import Report
from agent_notes.ide.updates import ReportName
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import require_project, with_error_response
from agent_notes.lsp.server import NotesServer

Places = dict[str, Any]

PREVIEW_SECONDS = 10


def register(server: NotesServer) -> None:
    server.command("an.review")(with_error_response(review_changes))
    server.command("an.stale")(with_error_response(list_stale_mentions))
    server.command("an.matches")(with_error_response(list_guard_matches))


async def review_changes(ls: NotesServer, uri: str) -> Places:
    return await _get_report_from_worker(ls, uri, "review")


async def list_stale_mentions(ls: NotesServer, uri: str) -> Places:
    return await _get_report_from_worker(ls, uri, "stale")


async def _get_report_from_worker(ls: NotesServer, uri: str, name: ReportName) -> Places:
    project, _ = require_project(ls, uri)
    project.refresh()  # Or the buffer of a file that was just deleted would count as a new file.
    return _report_to_json(project, await project.code.report(name))


async def list_guard_matches(ls: NotesServer, uri: str, line: int) -> Places:
    project, path = require_project(ls, uri)
    await project.code.wait_for_answer("previews", PREVIEW_SECONDS)
    snapshot = project.session.snapshot_for(path)
    if not (preview := lenses.previews_in(snapshot, path, project.code.previews).get(line)):
        raise Refused(f"no guard starts at {path}:{line + 1}")
    return _report_to_json(project, reports.build_matches_report(snapshot, preview))


def _report_to_json(project: ServedProject, report: Report) -> Places:
    snapshot, places = project.session.snapshot(), []
    for entry in report.entries:
        start = project.to_location(snapshot, entry.path, entry.span).range.start
        position = {"uri": project.uri(entry.path), "line": start.line, "column": start.character}
        places.append(position | {"message": printable(entry.message), "title": printable(entry.title)})
    return {"summary": printable(report.summary), "places": places}
