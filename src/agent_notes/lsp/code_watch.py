"""What a project's worker process has last said of the code, and the asking of it."""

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
        self,
        session: Session,
        client: Client,
        on_update: Callable[[Collection[str]], Awaitable[None]],
    ) -> None:
        """`on_update` takes the files whose marks have changed."""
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
        self._asked = 0
        self._answered = dict.fromkeys(("guards", "previews", "names"), 0)
        self._news = asyncio.Condition()

    def ask(self, delay: float = 0) -> None:
        """Have the open files held against the code, once no other call has come for `delay` seconds."""
        self._asked += 1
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

    async def has_answered(self, part: str, patience: float) -> None:
        """Wait until `guards`, `previews` or `names` are those of the open files as they are now."""
        wanted = self._asked
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience), self._news:
                await self._news.wait_for(lambda: self._answered[part] >= wanted)

    def paths(self) -> set[str]:
        return {path for by_path in self._marks.values() for path in by_path}

    def findings(self, path: str, buffer: Document | None) -> list[Finding]:
        """Return a file's findings, at their places in its buffer if it is open."""
        guards, objections, mentions = (list(self._placed(kind, path, buffer)) for kind in _KINDS)
        # A guard's error says all that an objection of the same note to the same line would.
        guarded = {(one.span.line, one.related.path) for one in guards if one.related}
        unsaid = [
            one for one in objections if one.related and (one.span.line, one.related.path) not in guarded
        ]
        return [*guards, *unsaid, *mentions] if buffer else guards

    def _placed(self, kind: str, path: str, buffer: Document | None) -> Iterator[Finding]:
        if own := self._marks[kind].get(path):
            yield from marks.placed(own, buffer.lines) if buffer else own.findings

    async def report(self, name: ReportName) -> Report:
        """It gets a process of its own, since reading a long history would hold up the marks."""
        worker = await Worker.start(self._session.root)
        try:
            worker.send(self._request(name))
            async for update in worker.updates():
                if update.report:
                    return update.report
                raise CannotRun(update.refusal or "")
            raise CannotRun("the process that reads the code ended early; the server's log may say why")
        finally:
            worker.stop()

    def _request(self, report: ReportName | None = None) -> Request:
        client = self._client
        return Request(
            self._asked,
            self._session.buffers_that_count(),
            client.wants_sources,
            client.names_commands,
            report,
        )

    def _send(self) -> None:
        if self._worker:
            self._worker.send(self._request())
        elif not self.is_running:
            self._listening = asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        """A process that has ended is started again by the next request."""
        worker = await Worker.start(self._session.root)
        try:
            self._worker = worker
            self._send()
            async for update in worker.updates():
                await self._take(update)
            logger.error("the process that reads the code of %s has ended", self._session.root)
            await self._take(Update(self._asked, is_last=True))
        finally:
            self._worker = None
            worker.stop()

    async def _take(self, update: Update) -> None:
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
        async with self._news:
            for part in self._answered:
                if update.is_last or getattr(update, part) is not None:
                    self._answered[part] = update.number
            self._news.notify_all()
