"""A `CodeWatch` sends requests to a project's worker process, and keeps its latest answers."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Collection, Iterator

from agent_notes.base.errors import CannotRun
from agent_notes.files.document import Document
from agent_notes.guards.guard import Condition
from agent_notes.guards.preview import Preview
from agent_notes.ide import marks
from agent_notes.ide.marks import Marks
from agent_notes.ide.reports import Report
from agent_notes.ide.session import Session
from agent_notes.ide.updates import ReportName, Request, Update
from agent_notes.lint.rules import Finding
from agent_notes.lsp.client import Client
from agent_notes.lsp.worker import Worker
from agent_notes.source.vocabulary import Names

logger = logging.getLogger(__name__)

_KINDS = ("guards", "objections", "mentions")


class CodeWatch:
    def __init__(
        self, session: Session, client: Client, on_update: Callable[[Collection[str]], Awaitable[None]]
    ) -> None:
        """Start no process yet. `on_update` is called with the files whose marks an update changed."""
        self.previews: dict[Condition, Preview] = {}
        self.names: Names | None = None
        self.notice = ""
        self._session = session
        self._client = client
        self._on_update = on_update
        self._marks: dict[str, dict[str, Marks]] = {kind: {} for kind in _KINDS}
        self._worker: Worker | None = None
        self._listening: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._request_number = 0
        self._answered = dict.fromkeys(("guards", "previews", "names"), 0)
        self._updated = asyncio.Condition()

    def request_check(self, delay: float = 0) -> None:
        """Have the worker check the open files, once no other call has come for `delay` seconds."""
        self._request_number += 1
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(delay, self._send)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._listening:
            self._listening.cancel()
        self._marks = {kind: {} for kind in _KINDS}

    @property
    def is_running(self) -> bool:
        return self._listening is not None and not self._listening.done()

    async def wait_for_answer(self, part: str, timeout: float) -> None:
        """Wait up to `timeout` seconds for the worker's current `guards`, `previews` or `names`."""
        wanted = self._request_number
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout), self._updated:
                await self._updated.wait_for(lambda: self._answered[part] >= wanted)

    def marked_paths(self) -> set[str]:
        return {path for by_path in self._marks.values() for path in by_path}

    def findings(self, path: str, buffer: Document | None) -> list[Finding]:
        """Return a file's findings at their places in its buffer, or only its guards' if it is not open."""
        guards, objections, mentions = (list(self._findings_of_kind(kind, path, buffer)) for kind in _KINDS)
        # A guard's error says all that an objection of the same note to the same line would.
        guarded = {(mark.span.line, mark.related.path) for mark in guards if mark.related}
        objections = [
            mark for mark in objections if mark.related and (mark.span.line, mark.related.path) not in guarded
        ]
        return [*guards, *objections, *mentions] if buffer else guards

    def _findings_of_kind(self, kind: str, path: str, buffer: Document | None) -> Iterator[Finding]:
        if file_marks := self._marks[kind].get(path):
            yield from marks.relocate(file_marks, buffer.lines) if buffer else file_marks.findings

    async def report(self, name: ReportName) -> Report:
        """Return a report from a separate worker, since reading a long history would hold up the marks."""
        worker = await Worker.start(self._session.root)
        try:
            worker.send(self._build_request(name))
            update = await anext(worker.updates(), None)
            if update is None:
                raise CannotRun("the process that reads the code ended early; the server's log may say why")
            if not update.report:
                raise CannotRun(update.refusal or "")
            return update.report
        finally:
            worker.stop()

    def _build_request(self, report: ReportName | None = None) -> Request:
        client, buffers = self._client, self._session.live_buffers()
        return Request(self._request_number, buffers, client.wants_sources, client.names_commands, report)

    def _send(self) -> None:
        """Send the open buffers to the worker, and start it if it is not running."""
        if self._worker:
            self._worker.send(self._build_request())
        elif not self.is_running:
            self._listening = asyncio.create_task(self._run_worker())

    async def _run_worker(self) -> None:
        """Start the worker and apply its updates until it ends. The next request then starts another."""
        worker = await Worker.start(self._session.root)
        try:
            self._worker = worker
            self._send()
            async for update in worker.updates():
                await self._apply_update(update)
            logger.error("the process that reads the code of %s has ended", self._session.root)
            await self._apply_update(Update(self._request_number, is_last=True))
        finally:
            self._worker = None
            worker.stop()

    async def _apply_update(self, update: Update) -> None:
        """Take in what the worker found, tell the project which files that changes, and wake any waiters."""
        changed = set[str]()
        for kind in _KINDS:
            if (new := getattr(update, kind)) is not None:
                old, self._marks[kind] = self._marks[kind], new
                changed.update(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
        if update.names is not None:
            self.names = update.names
        if update.previews is not None:
            self.previews = update.previews
        if update.notice is not None:
            self.notice = update.notice
        await self._on_update(changed)
        async with self._updated:
            for part in self._answered:
                if update.is_last or getattr(update, part) is not None:
                    self._answered[part] = update.number
            self._updated.notify_all()
